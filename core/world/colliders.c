/* This file adds, removes and finds colliders. */
#include "world/world.h"

#include <stdlib.h>
#include <string.h>

gait_collider_def gait_collider_defaults(void) { return (gait_collider_def){.layer = "static", .can_step_up = true}; }

gait_factor *surface_copy(const gait_factor *surface, size_t count) {
    gait_factor *copy = surface && count ? malloc(count * sizeof *copy) : NULL;
    return copy ? memcpy(copy, surface, count * sizeof *copy) : NULL;
}

void collider_take_properties(Collider *collider, const Properties *properties, gait_factor *surface) {
    collider->properties = *properties;
    collider->surface = surface;
    collider->body.can_step = properties->can_step;
    collider->body.one_way = properties->one_way;
    collider->body.layer_bit = properties->disabled ? 0 : 1U << properties->layer;
}

Collider *collider_create(gait_shape *shape, const Properties *properties, const char *name,
                          const gait_factor *surface) {
    size_t name_size = name ? strlen(name) + 1 : 0;
    Collider *collider = calloc(1, sizeof *collider + name_size);
    if (!collider) return NULL;
    collider->body.shape = gait_shape_retain(shape);
    collider_take_properties(collider, properties, surface_copy(surface, properties->surface_count));
    if (name) collider->name = memcpy(collider + 1, name, name_size);
    if (collider->surface || !properties->surface_count) return collider;
    collider_destroy(collider);
    return NULL;
}

void collider_destroy(Collider *collider) {
    if (!collider) return;
    gait_shape_release(collider->body.shape);
    free(collider->surface);
    free(collider);
}

bool colliders_reserve(gait_world *world, size_t solids, size_t triggers) {
    return box_tree_reserve(&world->scene.solids, solids) && box_tree_reserve(&world->scene.triggers, triggers) &&
           ARRAY_RESERVE(&world->moving, solids + triggers);
}

static void count(gait_world *world, const Properties *properties, size_t step) {
    world->trigger_count += properties->trigger * step;
    world->volume_count += (properties->volume != GAIT_NO_VOLUME) * step;
    world->surface_count += properties_have_surface(properties) * step;
    world->scene.one_way_count += properties->one_way * step;
    world->prop_count += (properties->mass > 0) * step;
    world->props_are_listed &= properties->mass == 0;
    world->collider_edits++;
    world->trigger_edits += properties->trigger;
}

void collider_enter(gait_world *world, Collider *collider, const Motion *motion) {
    count(world, &collider->properties, 1);
    body_place(&collider->body, &motion->pose);
    collider->body.leaf = box_tree_insert(world_tree_of(world, collider), body_bounds(&collider->body), collider);
    collider->motion.pose = motion->pose;
    collider_set_motion(world, collider, motion);
}

void collider_leave(gait_world *world, Collider *collider) {
    collider_set_motion(world, collider, &(Motion){collider->motion.pose});
    box_tree_remove(world_tree_of(world, collider), collider->body.leaf);
    count(world, &collider->properties, (size_t)-1);
}

gait_status check_mass(gait_error *error, const Properties *properties, const gait_shape *shape) {
    const double least_size = 1, least_mass = 1e-3, most_mass = 1e9; /* cm and kg */
    if (properties->mass == 0) return GAIT_OK;
    TRY(check_number(error, "mass", properties->mass, least_mass, most_mass));
    if (shape->info.kind != GAIT_BOX) return FAIL(error, GAIT_INVALID, "only a box can have a mass");
    if (properties->trigger || properties->one_way)
        return FAIL(error, GAIT_INVALID, "a trigger, a volume or a one-way floor cannot have a mass");
    Vec3 size = shape->info.size;
    if (lesser(size.x, lesser(size.y, size.z)) >= least_size) return GAIT_OK;
    return FAIL(error, GAIT_INVALID, "a box with a mass must be at least %g cm thick", least_size);
}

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
                               .mass = def->mass,
                               .disabled = def->disabled,
                               .one_way = def->one_way};
    TRY(check_mass(error, properties, shape));
    size_t solids = world->collider_handles.living - world->trigger_count;
    if (!colliders_reserve(world, solids + 1, world->trigger_count + 1)) return FAIL_NO_MEMORY(error);
    TRY(world_expect_changes(world, 1));
    return layers_take(&world->layers, def->layer ? def->layer : "static", &properties->layer, error);
}

static gait_status make(gait_world *world, gait_shape *shape, const gait_collider_def *def, Collider **made) {
    gait_error *error = &world->error;
    Properties properties;
    if (!shape) return FAIL(error, GAIT_INVALID, "the shape is NULL");
    TRY(check_pose(error, &def->pose));
    TRY(handles_prepare(&world->collider_handles, "collider", GAIT_MAX_COLLIDERS, def->id, world->generation, def->name,
                        error));
    TRY(collider_properties_of(world, shape, def, &properties));
    if (!ARRAY_RESERVE(&world->colliders, world->collider_handles.slots.count + 1)) return FAIL_NO_MEMORY(error);
    *made = collider_create(shape, &properties, def->name, def->surface);
    return *made ? GAIT_OK : FAIL_NO_MEMORY(error);
}

gait_status gait_world_add_collider(gait_world *world, gait_shape *shape, const gait_collider_def *def,
                                    gait_collider *handle) {
    gait_collider_def chosen = def ? *def : gait_collider_defaults();
    Collider *collider;
    int layer_count = world->layers.count;
    gait_status status = make(world, shape, &chosen, &collider);
    if (status != GAIT_OK) {
        world->layers.count = layer_count;
        return status;
    }
    HandleTable *handles = &world->collider_handles;
    size_t slot =
        handles_add(handles, chosen.id, &world->generation, collider->name, world->colliders.items, sizeof(Collider *));
    world->colliders.items[slot] = collider;
    collider->body.id = handles->slots.items[slot].id;
    collider->generation = world->generation;
    collider_enter(world, collider, &(Motion){chosen.pose});
    world_note_change(world, &collider->body);
    if (handle) *handle = collider_handle(collider);
    NOTE(world, collider, collider_handle(collider), shape, &chosen);
    return GAIT_OK;
}

gait_status gait_collider_remove(gait_world *world, gait_collider handle) {
    Collider *collider;
    HandleTable *handles = &world->collider_handles;
    TRY(collider_find(world, handle, &collider));
    TRY(world_expect_changes(world, 1));
    world_note_change(world, &collider->body);
    size_t slot = handles_find(handles, handle.id);
    handles_remove(handles, slot, collider->name);
    world->colliders.items[slot] = NULL;
    collider_leave(world, collider);
    collider_destroy(collider);
    if (handles_is_sparse(handles)) handles_close_gaps(handles, world->colliders.items, sizeof(Collider *));
    NOTE(world, bare, CHANGE_REMOVE_COLLIDER, handle.id);
    return GAIT_OK;
}

static gait_collider handle_of(HandleEntry entry) { return (gait_collider){entry.id, entry.generation}; }

bool gait_collider_exists(const gait_world *world, gait_collider collider) {
    return handles_find_handle(&world->collider_handles, collider.id, collider.generation) != NO_SLOT;
}

gait_collider gait_world_collider_by_id(const gait_world *world, uint32_t id) {
    return handle_of(handles_by_id(&world->collider_handles, id));
}

gait_collider gait_world_collider_by_name(const gait_world *world, const char *name) {
    return handle_of(handles_by_name(&world->collider_handles, name));
}

gait_collider gait_world_next_collider(const gait_world *world, gait_collider collider) {
    return handle_of(handles_after(&world->collider_handles, collider.id));
}

size_t gait_world_collider_count(const gait_world *world) { return world->collider_handles.living; }

static Bounds exact_bounds(const Body *body) {
    const gait_shape *shape = body->shape;
    if (shape->info.kind == GAIT_CAPSULE)
        return capsule_bounds(capsule_axis(shape, &body->transform), shape->info.radius);
    if (body->unmoved) return shape->info.bounds;
    if (shape->info.kind != GAIT_HULL) return transform_bounds(&body->transform, shape->info.bounds);
    Vec3 first = transform_point(&body->transform, shape->info.points[0]);
    Bounds bounds = {first, first};
    for (size_t i = 1; i < shape->info.point_count; i++)
        bounds = bounds_with(bounds, transform_point(&body->transform, shape->info.points[i]));
    return bounds;
}

gait_collider_def collider_def_of(const gait_world *world, const Properties *properties, const gait_factor *surface) {
    return (gait_collider_def){.layer = world->layers.names[properties->layer],
                               .can_step_up = properties->can_step,
                               .trigger = properties->trigger,
                               .volume = properties->volume,
                               .surface = surface,
                               .surface_count = properties->surface_count,
                               .surface_velocity = properties->surface_velocity,
                               .disabled = properties->disabled,
                               .one_way = properties->one_way,
                               .launch = properties->launch,
                               .mass = properties->mass};
}

gait_status gait_collider_get(gait_world *world, gait_collider handle, gait_collider_info *info) {
    Collider *collider;
    TRY(collider_find(world, handle, &collider));
    const Motion *motion = &collider->motion;
    gait_collider_def def = collider_def_of(world, &collider->properties, collider->surface);
    def.pose = motion->pose;
    def.name = collider->name;
    *info = (gait_collider_info){def,          collider->body.shape,  exact_bounds(&collider->body), motion->velocity,
                                 motion->spin, motion_goes_on(motion)};
    return GAIT_OK;
}
