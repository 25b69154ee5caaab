/* This file changes the properties of a collider that is in a world. */
#include "world/world.h"

#include <stdlib.h>

gait_status gait_collider_set_properties(gait_world *world, gait_collider handle, const gait_collider_def *def) {
    Collider *collider;
    Properties properties;
    int layer_count = world->layers.count;
    TRY(collider_find(world, handle, &collider));
    TRY(collider_properties_of(world, collider->body.shape, def, &properties));
    gait_factor *surface = surface_copy(def->surface, def->surface_count);
    if (def->surface_count && !surface) {
        world->layers.count = layer_count;
        return FAIL_NO_MEMORY(&world->error);
    }
    /* The journal comes first, because `def` may point at the surface that is about to be freed. */
    NOTE(world, collider_properties, handle.id, def);
    Motion motion = collider->motion;
    if (collider_is_prop(collider) && properties.mass == 0) motion = (Motion){motion.pose};
    collider_leave(world, collider);
    free(collider->surface);
    collider_take_properties(collider, &properties, surface);
    collider_enter(world, collider, &motion);
    world_note_change(world, &collider->body);
    return GAIT_OK;
}
