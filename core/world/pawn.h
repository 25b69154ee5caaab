/* This file shows what a world keeps of a pawn: its state of movement, its tuning, the triggers that it is in, and its
 * caches. */
#ifndef GAIT_WORLD_PAWN_H
#define GAIT_WORLD_PAWN_H

#include "movement/fast_path.h"
#include "movement/route.h"
#include "tuning/modifiers.h"
#include "world/collider.h"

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

static inline bool occupancy_has(Occupancy *occupancy, uint32_t id) {
    for (uint32_t i = 0; i < occupancy->count; i++)
        if (occupancy_ids(occupancy)[i] == id) return true;
    return false;
}

/* See tick/safe_region.h. */
typedef struct SafeRegion {
    FloatBounds box;
    uint64_t stamp; /* the workers' trigger_stamp when it was found, or 0 if there is none */
} SafeRegion;

/* A client draws colliders ahead of the server and other pawns behind it, so it moves a pawn on with the collider that
 * carries it. The share of that grows and fades, so that a pawn that steps on or off is not seen to jump. */
typedef struct Carrier {
    uint32_t id;    /* of the collider, or 0 */
    uint32_t share; /* of WHOLE_SHARE */
} Carrier;

enum { WHOLE_SHARE = 1024 };

/* The members that every tick reads come first, so that they share cache lines. */
typedef struct Pawn {
    const Tuning *tuning; /* its profile's or its own, without the surface that it stands on */
    OwnTuning *own;       /* or NULL */
    uint32_t id, generation;
    uint32_t ignores;
    uint16_t profile;
    uint8_t layer;
    bool collides; /* with other pawns */
    Occupancy occupancy;
    SafeRegion safe_region;
    TriangleCache cache;
    SteadyWalk steady_walk;
    PawnState state;
    uint32_t leaf;       /* in the world's index of pawns, or 0 */
    bool jump_is_let_go; /* only so that a journal need not note it twice; no part of a snapshot */
    uint8_t turns;       /* counts gait_pawn_set_yaw, so that a player is told; no part of a snapshot */
    Carrier carrier;     /* no part of a snapshot */
    char *name;
    Route *route; /* or NULL; see goal_has_route */
} Pawn;

static inline gait_pawn pawn_handle(const Pawn *pawn) { return (gait_pawn){pawn->id, pawn->generation}; }
static inline Capsule pawn_capsule(const Pawn *pawn) { return (Capsule){state_axis(&pawn->state), pawn->state.radius}; }
static inline Vec3 pawn_position(const Pawn *pawn) { return state_to_world(&pawn->state, pawn->state.feet); }

/* The route that it is on, or NULL. */
static inline const Route *pawn_route(const Pawn *pawn) {
    return goal_has_route(&pawn->state.rare.goal) ? pawn->route : NULL;
}

static inline bool pawns_block(const Pawn *a, const Pawn *b) {
    return a->collides && b->collides && !(a->ignores >> b->layer & 1) && !(b->ignores >> a->layer & 1);
}

static inline void pawn_invalidate_cache(Pawn *pawn) {
    cache_invalidate(&pawn->cache);
    pawn->steady_walk.ticks = 0;
}

/* Frees what the pawn owns, except for its cache, which belongs to the world's pool. */
void pawn_free(Pawn *pawn);

/* Points the pawn at the tuning that its profile, overrides and modifiers give. */
void pawn_resolve_tuning(Pawn *pawn, const Profiles *profiles);

/* Drops the modifiers that are gone at `tick`. */
void pawn_expire_modifiers(Pawn *pawn, const Profiles *profiles, uint64_t tick);

/* The tuning in force on `floor`, which may be NULL. If that has a surface, it is worked out in `room`. */
const Tuning *pawn_tuning_on(const Pawn *pawn, const Profiles *profiles, const Collider *floor, Tuning *room);

#endif
