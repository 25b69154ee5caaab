/* Exact questions about a world as it stands. They change nothing that a tick or a hash can see. */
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

/* NULL, or all zeros, sees solids and pawns on every layer, and no triggers. */
typedef struct gait_filter {
    bool by_layer;   /* see all that is on `layers`, triggers too, and nothing else */
    uint32_t layers; /* bit n for the layer of index n: see gait_world_find_layer */
    const gait_pawn *ignored_pawns;
    size_t ignored_pawn_count;
    const gait_collider *ignored_colliders;
    size_t ignored_collider_count;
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
