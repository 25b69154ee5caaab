/* A snapshot that has been read and checked, with all the memory that it needs, but is not yet the world's state. */
#ifndef GAIT_WORLD_DRAFT_H
#define GAIT_WORLD_DRAFT_H

#include "world/snapshot.h"

/* The world's own collider if that has not changed but for its motion, or else a new one. */
typedef struct DraftCollider {
    Collider *collider;
    bool is_new;
    const void *motion; /* in the snapshot */
} DraftCollider;

/* Its pawns are the world's `spare_pawns`, as many as its roster has. */
typedef struct Draft {
    gait_world *world;
    gait_shape *const *shapes; /* in order of hash */
    size_t shape_count;
    Table present_shapes; /* of the world's colliders; filled only if one is needed */

    SnapshotWorld head;
    Layers layers;
    Profiles profiles;
    Roster pawn_roster, collider_roster;
    ARRAY(DraftCollider) colliders;
    size_t trigger_count;
    const void *partings; /* in the snapshot */
} Draft;

/* The draft has to be freed whether this fails or not. */
gait_status draft_read(Draft *draft, const uint8_t *bytes, size_t size);

#endif
