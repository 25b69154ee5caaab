/* The migration from format 1, which held its structs byte for byte and had neither a schema nor its defaults.
 *
 * The rest of such a snapshot is laid out as today's are. So this is the schema that it would have held, in plain
 * numbers that do not follow today's structs and must never change. Its hints are left out, since its rules are gone.
 * Its defaults are ORIGINAL_VALUES. */
#include "store/snapshot.h"

#include <string.h>

/* id, offset, size, group, type, bit */
static const StoredField FORMAT_1_FIELDS[] = {
    {1, 0, 8, GROUP_WORLD, TYPE_F64},          /* tick_rate */
    {2, 8, 8, GROUP_WORLD, TYPE_F64},          /* gravity */
    {3, 16, 8, GROUP_WORLD, TYPE_F64},         /* kill_z */
    {4, 24, 8, GROUP_WORLD, TYPE_U64},         /* tick */
    {5, 32, 4, GROUP_WORLD, TYPE_U32},         /* last_pawn_id */
    {6, 36, 4, GROUP_WORLD, TYPE_U32},         /* last_collider_id */
    {7, 40, 4, GROUP_WORLD, TYPE_U32},         /* layer_count */
    {8, 44, 4, GROUP_WORLD, TYPE_U32},         /* profile_count */
    {9, 48, 4, GROUP_WORLD, TYPE_U32},         /* collider_count */
    {10, 52, 4, GROUP_WORLD, TYPE_U32},        /* pawn_count */
    {11, 56, 8, GROUP_WORLD, TYPE_U64},        /* parting_count */
    {100, 0, 8, GROUP_COLLIDER, TYPE_U64},     /* shape_hash */
    {101, 8, 24, GROUP_COLLIDER, TYPE_F64},    /* belt */
    {102, 32, 1, GROUP_COLLIDER, TYPE_U8},     /* layer */
    {103, 33, 1, GROUP_COLLIDER, TYPE_U8},     /* can_step */
    {104, 34, 1, GROUP_COLLIDER, TYPE_U8},     /* trigger */
    {105, 35, 1, GROUP_COLLIDER, TYPE_U8},     /* volume */
    {106, 36, 4, GROUP_COLLIDER, TYPE_U32},    /* surface_count */
    {200, 0, 48, GROUP_MOTION, TYPE_F64},      /* pose */
    {201, 48, 24, GROUP_MOTION, TYPE_F64},     /* velocity */
    {202, 72, 24, GROUP_MOTION, TYPE_F64},     /* spin */
    {203, 96, 48, GROUP_MOTION, TYPE_F64},     /* goal */
    {204, 144, 8, GROUP_MOTION, TYPE_U64},     /* ticks_left */
    {300, 0, 24, GROUP_PAWN, TYPE_F64},        /* feet */
    {301, 24, 24, GROUP_PAWN, TYPE_F64},       /* velocity */
    {302, 48, 24, GROUP_PAWN, TYPE_F64},       /* input */
    {303, 72, 16, GROUP_PAWN, TYPE_F64},       /* heading */
    {304, 88, 16, GROUP_PAWN, TYPE_F64},       /* axis_speeds */
    {305, 104, 16, GROUP_PAWN, TYPE_F64},      /* kept_speeds */
    {306, 120, 16, GROUP_PAWN, TYPE_F64},      /* drive */
    {307, 136, 16, GROUP_PAWN, TYPE_F64},      /* momentum */
    {308, 152, 8, GROUP_PAWN, TYPE_F64},       /* rise */
    {309, 160, 8, GROUP_PAWN, TYPE_F64},       /* radius */
    {310, 168, 8, GROUP_PAWN, TYPE_F64},       /* height */
    {311, 180, 1, GROUP_PAWN, TYPE_U8},        /* mode */
    {312, 181, 1, GROUP_PAWN, TYPE_U8},        /* reported_mode */
    {313, 182, 2, GROUP_PAWN, TYPE_U16},       /* jumps */
    {315, 280, 24, GROUP_PAWN, TYPE_F64},      /* ground.floor */
    {316, 304, 16, GROUP_PAWN, TYPE_F64},      /* ground.gradient */
    {317, 320, 24, GROUP_PAWN, TYPE_F64},      /* ground.support */
    {318, 344, 8, GROUP_PAWN, TYPE_U32},       /* ground.tag */
    {319, 352, 8, GROUP_PAWN, TYPE_F64},       /* yaw */
    {320, 360, 4, GROUP_PAWN, TYPE_U32},       /* air_ticks */
    {321, 364, 4, GROUP_PAWN, TYPE_U32},       /* jump_ticks */
    {405, 96, 24, GROUP_PAWN_RARE, TYPE_F64},  /* floor_velocity */
    {406, 120, 16, GROUP_PAWN_RARE, TYPE_F64}, /* toward_ladder */
    {407, 136, 24, GROUP_PAWN_RARE, TYPE_F64}, /* shifted_from */
    {410, 176, 24, GROUP_PAWN_RARE, TYPE_F64}, /* goal.position */
    {411, 200, 24, GROUP_PAWN_RARE, TYPE_F64}, /* goal.velocity */
    {412, 224, 24, GROUP_PAWN_RARE, TYPE_F64}, /* goal.mark */
    {413, 248, 8, GROUP_PAWN_RARE, TYPE_F64},  /* goal.within */
    {414, 256, 4, GROUP_PAWN_RARE, TYPE_U32},  /* goal.pawn_id */
    {415, 260, 4, GROUP_PAWN_RARE, TYPE_U32},  /* goal.idle_ticks */
    {416, 264, 72, GROUP_PAWN_RARE, TYPE_F64}, /* frame */
    {601, 176, 4, GROUP_PAWN, TYPE_FLAG, 1},   /* placed */
    {602, 176, 4, GROUP_PAWN, TYPE_FLAG, 2},   /* crushed */
    {604, 176, 4, GROUP_PAWN, TYPE_FLAG, 4},   /* perched */
    {607, 176, 4, GROUP_PAWN, TYPE_FLAG, 7},   /* wants_jump */
    {608, 176, 4, GROUP_PAWN, TYPE_FLAG, 8},   /* wants_cut */
    {609, 176, 4, GROUP_PAWN, TYPE_FLAG, 9},   /* jumping */
    {610, 176, 4, GROUP_PAWN, TYPE_FLAG, 10},  /* launched */
    {611, 176, 4, GROUP_PAWN, TYPE_FLAG, 11},  /* wants_crouch */
    {612, 176, 4, GROUP_PAWN, TYPE_FLAG, 12},  /* crouched */
    {613, 176, 4, GROUP_PAWN, TYPE_FLAG, 13},  /* tilted */
    {614, 176, 4, GROUP_PAWN, TYPE_FLAG, 14},  /* riding */
    {615, 176, 4, GROUP_PAWN, TYPE_FLAG, 15},  /* has_goal */
    {616, 176, 4, GROUP_PAWN, TYPE_FLAG, 16},  /* shifted */
    {618, 176, 4, GROUP_PAWN, TYPE_FLAG, 18},  /* let_go */
    {619, 176, 4, GROUP_PAWN, TYPE_FLAG, 19},  /* out_of_world */
};

void format1_schema(Schema *schema) {
    *schema = (Schema){.field_count = COUNT_OF(FORMAT_1_FIELDS), .group_sizes = {64, 40, 152, 368, 336}};
    memcpy(schema->fields, FORMAT_1_FIELDS, sizeof FORMAT_1_FIELDS);
}

size_t format1_trailing_hints(const Reader *pawn) {
    enum { FLAGS_OFFSET = 176, HAS_HINTS = 1 << 20, HINTS_SIZE = 72 };
    Reader ahead = *pawn;
    reader_skip(&ahead, FLAGS_OFFSET);
    return read_u32(&ahead) & HAS_HINTS ? HINTS_SIZE : 0;
}
