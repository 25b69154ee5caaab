/* A snapshot that holds its shapes. */
#include "store/snapshot.h"

#include <stdlib.h>
#include <string.h>

/* One block: this, the shapes in order of hash, and the bytes. */
struct gait_checkpoint {
    gait_checkpoint_info info;
    gait_shape *shapes[];
};

static int compare_shapes(const void *first, const void *second) {
    uint64_t a = (*(gait_shape *const *)first)->info.hash, b = (*(gait_shape *const *)second)->info.hash;
    return (a > b) - (a < b);
}

/* Retains each different shape of the world's colliders, and returns how many they are. */
static size_t list_shapes(const gait_world *world, gait_shape **shapes) {
    size_t count = 0, different = 0;
    for (size_t slot = 0; slot < world->collider_handles.slots.count; slot++)
        if (world->colliders.items[slot]) shapes[count++] = world->colliders.items[slot]->body.shape;
    qsort(shapes, count, sizeof(gait_shape *), compare_shapes);
    for (size_t i = 0; i < count; i++)
        if (different == 0 || shapes[i]->info.hash != shapes[different - 1]->info.hash)
            shapes[different++] = gait_shape_retain(shapes[i]);
    return different;
}

gait_status checkpoint_of(gait_world *world, const void *snapshot, size_t size, gait_checkpoint **checkpoint) {
    size_t colliders = world->collider_handles.living;
    gait_checkpoint *made = malloc(sizeof *made + colliders * sizeof(gait_shape *) + size);
    if (!made) return FAIL_NO_MEMORY(&world->error);
    const void *bytes = memcpy(made->shapes + colliders, snapshot, size);
    made->info = (gait_checkpoint_info){world->tick, bytes, size, made->shapes, list_shapes(world, made->shapes)};
    *checkpoint = made;
    return GAIT_OK;
}

gait_status gait_world_checkpoint(gait_world *world, gait_checkpoint **checkpoint) {
    TRY(snapshot_write(world));
    return checkpoint_of(world, world->snapshot.items, world->snapshot.count, checkpoint);
}

void gait_checkpoint_destroy(gait_checkpoint *checkpoint) {
    for (size_t i = 0; checkpoint && i < checkpoint->info.shape_count; i++) gait_shape_release(checkpoint->shapes[i]);
    free(checkpoint);
}

gait_checkpoint_info gait_checkpoint_describe(const gait_checkpoint *checkpoint) { return checkpoint->info; }
