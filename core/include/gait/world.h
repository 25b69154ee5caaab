/* A world, its tick, and the events that a tick reports. */
#ifndef GAIT_WORLD_H
#define GAIT_WORLD_H

#include <gait/pawn.h>

typedef struct gait_world_def {
    double tick_rate; /* 60 Hz */
    int threads;      /* 1; any number gives the same bits */
    double gravity;   /* 980 cm/s², against each pawn's up */
    double kill_z;    /* -INFINITY */
    bool portable;    /* false; true leaves the processor's vector instructions unused, for the same bits more slowly */
} gait_world_def;

GAIT_API gait_world_def gait_world_defaults(void);

/* `def` may be NULL. Returns NULL with `error` filled in. */
GAIT_API gait_world *gait_world_create(const gait_world_def *def, gait_error *error);
GAIT_API void gait_world_destroy(gait_world *world); /* NULL is allowed */

/* Why the last call that failed on this world did. */
GAIT_API const gait_error *gait_world_error(const gait_world *world);

typedef struct gait_world_info {
    gait_world_def def; /* with the present gravity and kill_z */
    uint64_t tick;      /* ticks taken */
    double dt, time;
    const char *vector_path; /* "avx2", "neon" or "portable" */
    size_t pawn_bytes;       /* the memory of all pawns, caches included */
    uint64_t collider_edits; /* rises when a collider is added, removed or teleported, or a restore may have done so */
    uint64_t identity_edits; /* rises when a restore or a journal may have given an id or a name to another thing */
    uint64_t motion_edits;   /* rises when a collider starts or stops moving */
} gait_world_info;

GAIT_API gait_world_info gait_world_describe(const gait_world *world);
GAIT_API gait_status gait_world_set_gravity(gait_world *world, double gravity);
GAIT_API gait_status gait_world_set_kill_z(gait_world *world, double kill_z);

/* A layer exists from the first time that a pawn or a collider names it. "static", "dynamic" and "pawn" always do. */
GAIT_API int gait_world_find_layer(const gait_world *world, const char *name);  /* its index, or -1 */
GAIT_API const char *gait_world_layer_name(const gait_world *world, int index); /* or NULL */

typedef enum gait_event_type {
    GAIT_EVENT_JUMP,
    GAIT_EVENT_FALL,         /* lost the floor without jumping */
    GAIT_EVENT_LAND,         /* `speed`, downward; `hit` is the floor */
    GAIT_EVENT_HIT,          /* first touch of a wall, ceiling or pawn: `hit`, and `speed` into it */
    GAIT_EVENT_ENTER,        /* `collider` */
    GAIT_EVENT_EXIT,         /* `collider`; it or the pawn may have been removed since the tick before */
    GAIT_EVENT_CRUSH,        /* `collider`; in every tick that the pawn is squeezed */
    GAIT_EVENT_OUT_OF_WORLD, /* once for each crossing of kill_z */
    GAIT_EVENT_ARRIVE,       /* `reached`, and if not, `reason` */
    GAIT_EVENT_MODE,         /* `from`, `to` */
    GAIT_EVENT_LINK,         /* the pawn waits at a script's link on its route: `link` */
    GAIT_EVENT_WALL_JUMP,    /* follows the GAIT_EVENT_JUMP of a jump off a wall */
    GAIT_EVENT_MANTLE,       /* it pulls up onto a ledge by mantle_height */
    GAIT_EVENT_ACTION,       /* `action` has started */
    GAIT_EVENT_ACTION_END,   /* `action` */
    GAIT_EVENT_TYPE_COUNT
} gait_event_type;

/* "jump" and so on; NULL past the last type. */
GAIT_API const char *gait_event_name(gait_event_type type);

/* Why a pawn did not reach its goal. Files hold these numbers. */
typedef enum gait_arrive_reason {
    GAIT_REASON_NONE,
    GAIT_REASON_BLOCKED,        /* it made no headway */
    GAIT_REASON_NO_PATH,        /* no way leads there */
    GAIT_REASON_GOAL_REMOVED,   /* the pawn that it went after is gone */
    GAIT_REASON_CROWDED,        /* it stands with those who took the room round the goal first */
    GAIT_REASON_START_OFF_MESH, /* the planner knows no floor where the pawn is */
    GAIT_REASON_GOAL_OFF_MESH,  /* or none near the goal */
    GAIT_REASON_TOO_FAR,        /* the search passed the planner's limits */
    GAIT_REASON_COUNT
} gait_arrive_reason;

/* "blocked", "no_path" and so on; NULL for none, and past the last reason. */
GAIT_API const char *gait_arrive_reason_name(gait_arrive_reason reason);

typedef struct gait_event {
    gait_event_type type;
    gait_pawn pawn;
    gait_collider collider;
    gait_mode from, to;
    bool reached;
    gait_arrive_reason reason;
    uint32_t link;
    int action; /* its index: see gait/action.h */
    double speed;
    gait_hit hit;
} gait_event;

/* Takes one tick. It fails only for want of memory; the tick is still taken, but some pawns may have stood still. */
GAIT_API gait_status gait_world_step(gait_world *world);

/* The last tick's events, in order of pawn id. They are valid until the next step or restore, whatever else is called.
 */
GAIT_API const gait_event *gait_world_events(const gait_world *world, size_t *count);

typedef struct gait_trigger_pair {
    gait_pawn pawn;
    gait_collider trigger;
} gait_trigger_pair;

/* The pairs whose GAIT_EVENT_ENTER has been reported and whose GAIT_EVENT_EXIT has not. A restore changes them without
 * any event. It returns how many there are, and fills in at most `room`. */
GAIT_API size_t gait_world_trigger_pairs(const gait_world *world, gait_trigger_pair *pairs, size_t room);

#endif
