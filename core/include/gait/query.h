/* Exact questions about a world as it stands, or as a player saw it.
 * They change nothing that a tick or a hash can see. */
#ifndef GAIT_QUERY_H
#define GAIT_QUERY_H

#include <gait/base.h>

/* It names a collider or a pawn. With neither id set, nothing was hit. */
typedef struct gait_hit {
    double fraction, distance; /* of the way, and in cm */
    gait_vec position;         /* where the ray's end, or the capsule's feet, came to */
    gait_vec point;            /* on what was hit */
    gait_vec normal;           /* from the point toward what hit it */
    gait_vec face_normal;      /* of the face that holds the point, on the same side; on a round shape, `normal` */
    bool started_inside;
    gait_collider collider;
    gait_pawn pawn;
} gait_hit;

static inline bool gait_hit_found(const gait_hit *hit) { return hit->collider.id != 0 || hit->pawn.id != 0; }

#define GAIT_MAX_PAST_SECONDS 10

/* What a player had on its screen. Its ticks count as gait_world_tick does. */
typedef struct gait_view {
    uint64_t from_tick, to_tick; /* other pawns were drawn on the line between their places at these two ticks, */
    double share;                /* this far along it, from 0 to 1 */
    double collider_tick;        /* colliders were drawn at this time, which may lie between two ticks */
    gait_pawn viewer;            /* its own pawn, if any, which is seen where it is now */
} gait_view;

/* Has the world remember poses for so long, for `as_seen_by`. It starts at 0, which costs nothing. A view that is older
 * than what is remembered sees the oldest poses, and one of the future sees the present. A restore forgets the past. */
GAIT_API gait_status gait_world_keep_past(gait_world *world, double seconds);

/* NULL, or all zeros, sees solids and pawns on every layer, and no triggers. */
typedef struct gait_filter {
    bool by_layer;   /* see all that is on `layers`, triggers too, and nothing else */
    uint32_t layers; /* bit n for the layer of index n: see gait_world_find_layer */
    const gait_pawn *ignored_pawns;
    size_t ignored_pawn_count;
    const gait_collider *ignored_colliders;
    size_t ignored_collider_count;
    /* Or NULL for the present. Only poses go back: what has been removed since is not seen, nor is a pawn that has been
     * spawned since, while a collider that has been added since is. */
    const gait_view *as_seen_by;
} gait_filter;

/* Upright along +Z, and placed by its feet. A height under 2 * radius counts as that: a sphere. */
typedef struct gait_capsule {
    double radius, height;
} gait_capsule;

/* The first thing in the way. Of hits equally far, a collider comes before a pawn, and then the lower id. */
GAIT_API gait_status gait_world_raycast(gait_world *world, gait_vec from, gait_vec to, const gait_filter *filter,
                                        gait_hit *hit);
GAIT_API gait_status gait_world_sweep(gait_world *world, gait_capsule capsule, gait_vec from, gait_vec to,
                                      const gait_filter *filter, gait_hit *hit);

/* In order of id. The lists are the world's, and valid until the next call on it. */
typedef struct gait_overlaps {
    const gait_pawn *pawns;
    size_t pawn_count;
    const gait_collider *colliders;
    size_t collider_count;
} gait_overlaps;

GAIT_API gait_status gait_world_overlap(gait_world *world, gait_capsule capsule, gait_vec position,
                                        const gait_filter *filter, gait_overlaps *overlaps);

#endif
