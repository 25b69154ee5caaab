#include "support/scene.h"

static gait_world *created(const gait_world_def *def) {
    gait_world *world = gait_world_create(def, NULL);
    assert_non_null(world);
    return world;
}

gait_world *new_world(double tick_rate) {
    gait_world_def def = gait_world_defaults();
    def.tick_rate = tick_rate;
    return created(&def);
}

gait_world *new_world_on(int threads, bool portable) {
    gait_world_def def = gait_world_defaults();
    def.threads = threads;
    def.portable = portable;
    return created(&def);
}

gait_collider add_shape(gait_world *world, gait_shape *shape, gait_pose pose, const gait_collider_def *def) {
    assert_non_null(shape);
    gait_collider_def placed = def ? *def : gait_collider_defaults();
    placed.pose = pose;
    gait_collider collider;
    assert_ok(gait_world_add_collider(world, shape, &placed, &collider));
    gait_shape_release(shape);
    return collider;
}

gait_collider add_box(gait_world *world, Vec min, Vec max) {
    return add_shape(world, gait_shape_box(v_sub(max, min), NULL), (gait_pose){v_mix(min, max, 0.5)}, NULL);
}

gait_collider add_floor(gait_world *world) { return add_box(world, (Vec){-1e5, -1e5, -100}, (Vec){1e5, 1e5, 0}); }

gait_pawn spawn_at(gait_world *world, Vec position) {
    gait_pawn_def def = gait_pawn_defaults();
    def.position = position;
    gait_pawn pawn;
    assert_ok(gait_world_spawn(world, &def, &pawn));
    return pawn;
}

void tune_pawn(gait_world *world, gait_pawn pawn, gait_parameter parameter, double value) {
    assert_ok(gait_pawn_tune(world, pawn, &(gait_setting){parameter, value}, 1));
}

void walk(gait_world *world, gait_pawn pawn, double yaw) {
    assert_ok(gait_pawn_set_yaw(world, pawn, yaw));
    assert_ok(gait_pawn_move(world, pawn, 1, 0, 0));
}

void step(gait_world *world, int ticks) {
    for (int i = 0; i < ticks; i++) assert_ok(gait_world_step(world));
}

gait_pawn_info look_at(gait_world *world, gait_pawn pawn) {
    gait_pawn_info info;
    assert_ok(gait_pawn_get(world, pawn, &info));
    return info;
}

Vec position_of(gait_world *world, gait_pawn pawn) { return look_at(world, pawn).position; }

size_t count_events(const gait_world *world, gait_event_type type) {
    size_t count, found = 0;
    const gait_event *events = gait_world_events(world, &count);
    for (size_t i = 0; i < count; i++) found += events[i].type == type;
    return found;
}
