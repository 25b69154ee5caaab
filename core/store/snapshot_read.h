/* This file is the first half of a restore. A snapshot is read and checked, and gets all the memory that it needs,
 * while the world stays as it is. So a restore that fails changes nothing. */
#ifndef GAIT_STORE_SNAPSHOT_READ_H
#define GAIT_STORE_SNAPSHOT_READ_H

#include "store/snapshot.h"

/* The world's own collider if that has not changed but for its motion, or else a new one. */
typedef struct StagedCollider {
    Collider *collider;
    bool is_new;
    Motion motion;
} StagedCollider;

/* Its pawns are the world's `spare_pawns`, as many as `pawn_handles` has. */
typedef struct StagedWorld {
    gait_world *world;
    gait_shape *const *shapes; /* in order of hash */
    size_t shape_count;
    Table present_shapes; /* of the world's colliders; filled only if one is needed */
    uint32_t version;     /* of the format */
    Unpacker unpacker;

    WorldState state;
    Layers layers;
    Profiles profiles;
    Actions actions;
    HandleTable pawn_handles, collider_handles;
    ARRAY(StagedCollider) colliders;
    size_t trigger_count;
    const void *pending_exits; /* in the snapshot */
} StagedWorld;

/* `staged` has to be freed whether this fails or not. */
gait_status snapshot_read(StagedWorld *staged, const uint8_t *bytes, size_t size);

#endif
