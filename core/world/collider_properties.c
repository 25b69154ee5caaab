/* This file checks the properties that a collider is given, and changes them while it is in a world. */
#include "world/world.h"

#include <stdlib.h>

gait_status collider_properties_of(gait_world *world, const gait_shape *shape, const gait_collider_def *def,
                                   Properties *properties) {
    gait_error *error = &world->error;
    Settings surface;
    if ((unsigned)def->volume > GAIT_LADDER) return FAIL(error, GAIT_INVALID, "no volume number %d", def->volume);
    if (def->volume == GAIT_WATER && shape->info.kind == GAIT_MESH)
        return FAIL(error, GAIT_INVALID, "water needs a shape with an inside: a box, a sphere, a capsule or a hull");
    if (def->one_way && shape->info.kind == GAIT_CAPSULE)
        return FAIL(error, GAIT_INVALID, "one_way needs a shape with flat faces: a box, a hull or a mesh");
    TRY(check_vector(error, "surface_velocity", def->surface_velocity, GAIT_MAX_VELOCITY));
    TRY(check_vector(error, "launch", def->launch, GAIT_MAX_VELOCITY));
    TRY(settings_of_factors(&surface, def->surface, def->surface_count, error));
    *properties = (Properties){.shape_hash = shape->info.hash,
                               .surface_velocity = def->surface_velocity,
                               .launch = def->launch,
                               .can_step = def->can_step_up,
                               .trigger = def->trigger || def->volume != GAIT_NO_VOLUME,
                               .volume = (uint8_t)def->volume,
                               .surface_count = (uint32_t)def->surface_count,
                               .disabled = def->disabled,
                               .one_way = def->one_way};
    size_t solids = world->collider_handles.living - world->trigger_count;
    if (!colliders_reserve(world, solids + 1, world->trigger_count + 1)) return FAIL_NO_MEMORY(error);
    TRY(world_expect_changes(world, 1));
    return layers_take(&world->layers, def->layer ? def->layer : "static", &properties->layer, error);
}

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
    collider_leave(world, collider);
    free(collider->surface);
    collider_take_properties(collider, &properties, surface);
    collider_enter(world, collider, &motion);
    world_note_change(world, &collider->body);
    return GAIT_OK;
}
