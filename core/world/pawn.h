/* A pawn as its world holds it. */
#ifndef GAIT_WORLD_PAWN_H
#define GAIT_WORLD_PAWN_H

#include "movement/fast_path.h"
#include "support/thread_pool.h"
#include "tuning/profiles.h"
#include "world/collider.h"

#define FOR_GOOD UINT64_MAX

typedef struct Modifier {
    uint64_t end_tick; /* the world's tick at which it is gone, or FOR_GOOD */
    Settings factors;
    char *name;
} Modifier;

/* The tuning of a pawn that has overrides or modifiers. */
typedef struct OwnTuning {
    Tuning tuning;
    double values[GAIT_PARAMETER_COUNT]; /* before they are brought into range */
    uint64_t next_end_tick;
    Settings overrides;
    ARRAY(Modifier) modifiers; /* in order of name */
} OwnTuning;

enum { FEW_TRIGGERS = 4 };

/* The ids of the triggers that a pawn is in, in order. */
typedef struct Occupancy {
    uint32_t count;
    uint32_t room; /* of `many`; 0 while they are `few` */
    union {
        uint32_t few[FEW_TRIGGERS];
        uint32_t *many;
    };
} Occupancy;

static inline uint32_t *occupancy_ids(Occupancy *occupancy) {
    return occupancy->room ? occupancy->many : occupancy->few;
}
bool occupancy_reserve(Occupancy *occupancy, size_t count);

/* What every tick reads comes first. */
typedef struct Pawn {
    const Tuning *tuning; /* its profile's or its own, without the surface that it stands on */
    OwnTuning *own;       /* or NULL */
    uint32_t id, generation;
    uint32_t ignores;
    uint16_t profile;
    uint8_t layer;
    bool collides; /* with other pawns */
    Occupancy occupancy;
    TriangleCache cache;
    SteadyWalk steady_walk;
    PawnState state;
    uint32_t leaf;       /* in the world's index of pawns, or 0 */
    bool jump_is_let_go; /* only so that a journal need not note it twice; no part of a snapshot */
    char *name;
} Pawn;

/* Pawns that go through each stage of a turn together. A processor gets through many alike at once, and memory can be
 * asked for ahead. */
typedef struct Batch {
    size_t count;
    Pawn *pawns[LONGEST_SPAN];
} Batch;

static inline void batch_add(Batch *batch, Pawn *pawn) {
    prefetch(pawn, offsetof(Pawn, state.rare));
    batch->pawns[batch->count++] = pawn;
}

/* Without a branch. There must be room for the pawn either way. */
static inline void batch_add_if(Batch *batch, Pawn *pawn, bool condition) {
    batch->pawns[batch->count] = pawn;
    batch->count += condition;
}

/* The pawn at `place`, whose cache is about to be read. */
static inline Pawn *batch_take(const Batch *batch, size_t place) {
    if (place + 1 < batch->count) cache_prefetch(&batch->pawns[place + 1]->cache);
    return batch->pawns[place];
}

static inline gait_pawn pawn_handle(const Pawn *pawn) { return (gait_pawn){pawn->id, pawn->generation}; }
static inline Capsule pawn_capsule(const Pawn *pawn) { return (Capsule){state_axis(&pawn->state), pawn->state.radius}; }
static inline Vec3 pawn_position(const Pawn *pawn) { return state_to_world(&pawn->state, pawn->state.feet); }

static inline bool pawns_block(const Pawn *a, const Pawn *b) {
    return a->collides && b->collides && !(a->ignores >> b->layer & 1) && !(b->ignores >> a->layer & 1);
}

static inline void pawn_invalidate_cache(Pawn *pawn) {
    cache_invalidate(&pawn->cache);
    pawn->steady_walk.ticks = 0;
}

/* Frees what it owns, but for its cache. */
void pawn_free(Pawn *pawn);

/* Points the pawn at the tuning that its profile, overrides and modifiers give. */
void pawn_resolve_tuning(Pawn *pawn, const Profiles *profiles);

/* Drops the modifiers that are gone at `tick`. */
void pawn_expire_modifiers(Pawn *pawn, const Profiles *profiles, uint64_t tick);

/* The tuning in force on `floor`, which may be NULL. If that has a surface, it is worked out in `room`. */
const Tuning *pawn_tuning_on(const Pawn *pawn, const Profiles *profiles, const Collider *floor, Tuning *room);

#endif
