/* A world's whole state: pawns, colliders, tuning, layers and the tick. Restoring and stepping gives the first run's
 * bits.
 *
 * A snapshot is bytes, for a file or another process. It names shapes by their hashes, and keeps none alive. It holds
 * its schema and the parameters' defaults, so every later gait opens it, and the same rules go on from it to the bit.
 * A checkpoint is a snapshot that holds its shapes, for undo and rewind within a process.
 *
 * After a restore, the handles of all that existed then are good again, and no other is.
 */
#ifndef GAIT_SNAPSHOT_H
#define GAIT_SNAPSHOT_H

#include <gait/shape.h>

/* Equal for worlds that will behave alike. Threads, caches and the handles' generations play no part. */
GAIT_API uint64_t gait_world_hash(gait_world *world);

/* The bytes are the world's, and valid until its next snapshot, checkpoint, hash or state of a pawn or collider. */
GAIT_API gait_status gait_world_snapshot(gait_world *world, const void **bytes, size_t *size);

/* Fails with GAIT_BAD_DATA if the snapshot is damaged, newer than this library, of another tick rate, or names a shape
 * that none of the world's colliders has and that was not given to gait_world_keep_shape. */
GAIT_API gait_status gait_world_restore(gait_world *world, const void *bytes, size_t size);

/* Lets snapshots that name `shape` be restored, for as long as the world lives. */
GAIT_API gait_status gait_world_keep_shape(gait_world *world, gait_shape *shape);

typedef struct gait_checkpoint gait_checkpoint;

/* The caller destroys it. It may outlive its world, and be given to any other of the same tick rate. */
GAIT_API gait_status gait_world_checkpoint(gait_world *world, gait_checkpoint **checkpoint);
GAIT_API gait_status gait_world_roll_back(gait_world *world, const gait_checkpoint *checkpoint);
GAIT_API void gait_checkpoint_destroy(gait_checkpoint *checkpoint); /* NULL is allowed */

/* Its pointers are valid while the checkpoint is. */
typedef struct gait_checkpoint_info {
    uint64_t tick;
    const void *bytes; /* the snapshot */
    size_t size;
    gait_shape *const *shapes; /* each once */
    size_t shape_count;
} gait_checkpoint_info;

GAIT_API gait_checkpoint_info gait_checkpoint_describe(const gait_checkpoint *checkpoint);

/* The state of one pawn, for a saved game or another process: its movement and input, its overrides, its modifiers
 * with the time that they have left, and its profile and layers by name. Its own name is no part of it.
 *
 * The bytes are the world's, like a snapshot's. They hold no id, so `followed` tells which pawn this one is walking
 * after, if any. It may be NULL. */
GAIT_API gait_status gait_pawn_get_state(gait_world *world, gait_pawn pawn, const void **bytes, size_t *size,
                                         gait_pawn *followed);

/* Gives a pawn such a state, in a world of any level, tuning and tick rate. Set the colliders first, since its floor is
 * looked for at once. If it is inside something, the next tick moves it to a free place nearby.
 *
 * If it was walking after a pawn it now walks after `followed`, or stops if that is none. If the world lacks its
 * profile, an empty one is made. Fails with GAIT_BAD_DATA if the bytes are damaged or newer than this library. */
GAIT_API gait_status gait_pawn_set_state(gait_world *world, gait_pawn pawn, const void *bytes, size_t size,
                                         gait_pawn followed);

/* The same for a collider's pose, velocity, spin and gait_collider_move_to. Like a teleport, it carries nobody. */
GAIT_API gait_status gait_collider_get_state(gait_world *world, gait_collider collider, const void **bytes,
                                             size_t *size);
GAIT_API gait_status gait_collider_set_state(gait_world *world, gait_collider collider, const void *bytes, size_t size);

#endif
