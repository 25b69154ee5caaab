/* The table of fields lists every value in the state of a pawn, a collider and a world, each under a permanent id.
 *
 * Snapshots, recordings, hashes and the state of a single pawn all read this table and never a struct's bytes as such.
 * So a member can be added, moved or renamed without harm to a file or a hash. fields.c says how to add one. */
#ifndef GAIT_STORE_FIELDS_H
#define GAIT_STORE_FIELDS_H

#include "world/world.h"

#include <string.h>

/* What a snapshot holds of the world itself. */
typedef struct WorldState {
    double tick_rate, gravity, kill_z;
    uint64_t tick;
    uint32_t last_pawn_id, last_collider_id;
    uint32_t layer_count, profile_count, collider_count, pawn_count;
    uint64_t pending_exit_count;
    uint64_t action_count;
} WorldState;

/* Any of the structs that the table describes. */
typedef union AnyState {
    WorldState world;
    Properties properties;
    Motion motion;
    PawnState pawn;
} AnyState;

/* The fields of a group are stored together. A pawn has two groups, since most pawns need only the first. Files hold
 * these numbers. */
typedef enum Group {
    GROUP_WORLD,     /* in a WorldState */
    GROUP_COLLIDER,  /* in a Properties */
    GROUP_MOTION,    /* in a Motion */
    GROUP_PAWN,      /* in a PawnState, like the next */
    GROUP_PAWN_RARE, /* left out while all of its fields have their defaults */
    GROUP_COUNT
} Group;

/* The first group of the struct that holds `group`. It stands for that struct. */
static inline Group struct_of(Group group) { return group < GROUP_PAWN ? group : GROUP_PAWN; }

/* A field is one or more elements of a type. A flag is one bit of a uint32_t. Files hold these numbers. */
typedef enum FieldType { TYPE_F64, TYPE_U64, TYPE_U32, TYPE_U16, TYPE_U8, TYPE_FLAG, TYPE_COUNT } FieldType;

#define TYPE_SIZE(type) ((type) <= TYPE_U64 ? 8U : (type) == TYPE_U16 ? 2U : (type) == TYPE_U8 ? 1U : 4U)

typedef enum FieldRole {
    ESSENTIAL,
    DURATION,  /* essential, and scaled when it goes to a world of another tick rate */
    REFERENCE, /* essential, but it names a pawn, a collider or an action by number, so it cannot go to another world */
    HINT       /* the solver can do without it. It is dropped under other rules, and on the way to another world */
} FieldRole;

typedef struct Field {
    uint16_t id;
    uint8_t group, type, role;
    uint16_t offset, size; /* in its struct, in bytes */
    uint32_t mask;         /* of a flag */
    double default_value;  /* of each element */
} Field;

/* In order of id. */
extern const Field FIELDS[];
extern const size_t FIELD_COUNT;

/* NULL if the table has no such id. */
const Field *field_find(uint16_t id);

/* Whether a flag is set in `state`. */
static inline bool field_flag(const Field *field, const void *state) {
    uint32_t flags;
    memcpy(&flags, (const uint8_t *)state + field->offset, sizeof flags);
    return (flags & field->mask) != 0;
}

/* Copies a stored value into `state`. The value of a flag is a uint32_t, in which `mask` is the flag's bit. */
void field_set(const Field *field, void *state, const void *value, uint32_t mask);

/* Sets every field of a struct to its default, and any other byte of it to zero. */
void fields_set_defaults(Group owner, AnyState *state);

/* By parameter: the value under which a file that is older than the parameter behaves as it did. */
extern const double ORIGINAL_VALUES[];

#endif
