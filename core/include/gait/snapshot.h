/* A world's whole state: pawns, colliders, tuning, layers and the tick. Restoring and stepping gives the first run's
 * bits.
 *
 * A snapshot is bytes, for a file or another process. It names shapes by their hashes instead of holding them.
 * A checkpoint is a snapshot that holds its shapes, for undo and rewind within a process.
 *
 * After a restore, the handles of all that existed then are good again, and no other is.
 */
#ifndef GAIT_SNAPSHOT_H
#define GAIT_SNAPSHOT_H

#include <gait/shape.h>

/* Equal for worlds that will behave alike. Threads, caches and the handles' generations play no part. */
GAIT_API uint64_t gait_world_hash(gait_world *world);

/* The bytes are the world's, and valid until its next snapshot, checkpoint or hash. Since they may be restored at any
 * time, the world keeps every shape that they name for as long as it lives. */
GAIT_API gait_status gait_world_snapshot(gait_world *world, const void **bytes, size_t *size);

/* Fails with GAIT_BAD_DATA if the snapshot is damaged, newer than this library, of another tick rate, or names a shape
 * that the world does not have. */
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

#endif
