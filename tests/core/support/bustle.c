#include "support/scene.h"

#define HALF 2400.0 /* cm; of the yard's width */

enum { SAMPLES = 25, CLUTTER = 60, TICKS_PER_TURN = 20 };

static Vec any_spot(Random *random, double height) {
    return in_box(random, (Vec){100 - HALF, 100 - HALF, 0}, (Vec){HALF - 100, HALF - 100, height});
}

static void add_ground(gait_world *world, Random *random) {
    double heights[SAMPLES * SAMPLES], spacing = 2 * HALF / (SAMPLES - 1);
    for (size_t i = 0; i < LENGTH_OF(heights); i++) heights[i] = between(random, -120, 0);
    gait_heightfield field = {{-HALF, -HALF, 0}, spacing, spacing, heights, SAMPLES, SAMPLES};
    add_shape(world, gait_shape_heightfield(&field, NULL), (gait_pose){0}, NULL);
    Vec walls[36];
    box_corners((Vec){2 * HALF, 2 * HALF, 1600}, walls);
    add_shape(world, gait_shape_mesh(walls, 36, NULL, 12, NULL), (gait_pose){{0, 0, 600}}, NULL);
}

static gait_shape *any_shape(Random *random, int kind) {
    Vec points[9];
    for (size_t i = 0; i < LENGTH_OF(points); i++) points[i] = in_cube(random, 150);
    switch (kind) {
    case 0: return gait_shape_box(in_box(random, v_all(30), v_all(300)), NULL);
    case 1: return gait_shape_sphere(between(random, 20, 120), NULL);
    case 2: return gait_shape_capsule(points[0], between(random, 10, 60), NULL);
    case 3: return gait_shape_hull(points, LENGTH_OF(points), NULL);
    default: return gait_shape_mesh(points, LENGTH_OF(points), NULL, 3, NULL);
    }
}

static void add_clutter(gait_world *world, Random *random) {
    for (int i = 0; i < CLUTTER; i++) {
        gait_shape *shape = any_shape(random, i % 5);
        gait_collider collider = add_shape(world, shape, any_pose(random, any_spot(random, 100)), NULL);
        if (i % 12 == 0) assert_ok(gait_collider_set_spin(world, collider, in_cube(random, 60)));
    }
}

static void add_fitting(gait_world *world, Random *random, const char *name, Vec size, gait_collider_def def) {
    def.name = name;
    add_shape(world, gait_shape_box(size, NULL), (gait_pose){v_times(any_spot(random, 0), 0.7)}, &def);
}

static void add_fittings(gait_world *world, Random *random) {
    const gait_factor slippery = {GAIT_DECELERATION, 0.1};
    const Vec slab = {700, 700, 20};
    gait_collider_def plain = gait_collider_defaults(), ice = plain, belt = plain, zone = plain, pool = plain,
                      ladder = plain;
    ice.surface = &slippery;
    ice.surface_count = 1;
    belt.surface_velocity = (Vec){150, 40, 0};
    zone.trigger = true;
    zone.layer = "zones";
    pool.volume = GAIT_WATER;
    ladder.volume = GAIT_LADDER;
    add_fitting(world, random, "lift", slab, plain);
    add_fitting(world, random, "turntable", slab, plain);
    add_fitting(world, random, "ice", slab, ice);
    add_fitting(world, random, "belt", slab, belt);
    add_fitting(world, random, "zone", v_all(1200), zone);
    add_fitting(world, random, "pool", (Vec){1000, 1000, 500}, pool);
    add_fitting(world, random, "ladder", (Vec){40, 1500, 900}, ladder);
    assert_ok(gait_collider_set_spin(world, gait_world_collider_by_name(world, "turntable"), (Vec){0, 0, 45}));
}

static const char *const ACTIONS[] = {"sprint", "dash", "leap"};

static void declare_moves(gait_world *world) {
    const gait_setting acrobat[] = {
        {GAIT_FALL_GRAVITY, 1.6},   {GAIT_APEX_GRAVITY, 0.5},     {GAIT_APEX_SPEED, 150},
        {GAIT_AIR_DRAG, 800},       {GAIT_WALL_SLIDE_SPEED, 150}, {GAIT_WALL_JUMP_SPEED, 800},
        {GAIT_WALL_JUMP_PUSH, 500}, {GAIT_MANTLE_HEIGHT, 150},    {GAIT_JUMP_BUFFER, 1},
        {GAIT_FACE_MOVEMENT, 1},    {GAIT_TURN_RATE, 400}};
    const gait_profile_change profiles[] = {{"acrobat", NULL, acrobat, LENGTH_OF(acrobat)},
                                            {"strafer", "acrobat", &(gait_setting){GAIT_STEERING, GAIT_QUAKE}, 1}};
    assert_ok(gait_world_tune(world, profiles, LENGTH_OF(profiles)));
    const gait_action_def actions[] = {
        {ACTIONS[0], &(gait_factor){GAIT_MAX_SPEED, 1.5}, 1},
        {ACTIONS[1], .velocity = {1200, 0, 0}, .has_velocity = true, .seconds = 0.21, .cooldown = 1},
        {ACTIONS[2], .launch = {400, 0, 900}, .has_launch = true, .cooldown = 2}};
    for (size_t i = 0; i < LENGTH_OF(actions); i++) assert_ok(gait_world_set_action(world, &actions[i]));
}

void bustle_build(gait_world *world, int pawns) {
    Random random = {7};
    add_ground(world, &random);
    add_clutter(world, &random);
    add_fittings(world, &random);
    declare_moves(world);
    const gait_setting nimble[] = {{GAIT_STEERING, GAIT_PLANAR}, {GAIT_RADIUS, 20}, {GAIT_MAX_JUMPS, 2}};
    assert_ok(gait_world_tune(world, &(gait_profile_change){"scout", NULL, nimble, LENGTH_OF(nimble)}, 1));
    for (int i = 0; i < pawns; i++) {
        gait_pawn_def def = gait_pawn_defaults();
        def.position = any_spot(&random, 300);
        if (i == 0) def.name = "hero";
        if (i % 3 == 1) def.profile = "scout";
        if (i % 3 == 2) def.profile = i % 4 ? "acrobat" : "strafer";
        if (i % 7 == 2) def.layer = "ghost";
        def.ignores = (const char *[]){"ghost"};
        def.ignore_count = i % 2;
        gait_pawn pawn;
        assert_ok(gait_world_spawn(world, &def, &pawn));
        if (i % 11 == 3) tune_pawn(world, pawn, GAIT_MAX_SPEED, 1500);
        if (i % 29 == 4) assert_ok(gait_pawn_set_up(world, pawn, (Vec){0.2, 0.1, 1}));
    }
}

static gait_status send_on_route(gait_world *world, gait_pawn pawn, Vec goal, gait_route_action action) {
    Vec start = position_of(world, pawn);
    gait_waypoint route[] = {{start}, {v_mix(start, goal, 0.1), 20, action}, {goal}};
    assert_ok(gait_pawn_go_to(world, pawn, &(gait_goal){goal}));
    return gait_pawn_set_route(world, pawn, route, LENGTH_OF(route));
}

static gait_status steer(gait_world *world, gait_pawn pawn, Random *random) {
    const gait_factor haste = {GAIT_MAX_SPEED, 1.5};
    Vec way = in_cube(random, 1);
    switch (below(random, 30)) {
    case 0:
    case 1: return gait_pawn_jump(world, pawn);
    case 2: return gait_pawn_crouch(world, pawn, way.x > 0);
    case 3: return gait_pawn_launch(world, pawn, v_times(way, 900));
    case 4: return gait_pawn_modify(world, pawn, "haste", &haste, 1, 1);
    case 5: return gait_pawn_walk_to(world, pawn, &(gait_goal){any_spot(random, 0), .within = 50});
    case 6:
        return gait_pawn_walk_to(world, pawn, &(gait_goal){.pawn = gait_world_pawn_by_id(world, 1 + (pawn.id == 1))});
    case 7:
        return gait_pawn_set_mode(world, pawn, way.x > 0.6 ? GAIT_FLYING : way.x > 0.4 ? GAIT_CUSTOM : GAIT_FALLING);
    case 8: return gait_pawn_move_by(world, pawn, v_times(way, 60), GAIT_MOVE_SLIDE, NULL);
    case 9:
        return send_on_route(world, pawn, any_spot(random, 0), (gait_route_action)(pawn.id % GAIT_ROUTE_ACTION_COUNT));
    case 10:
    case 11: return gait_pawn_move(world, pawn, 0, 0, 0);
    case 12:
    case 13:
    case 14: return gait_pawn_set_yaw(world, pawn, 180 * way.x);
    case 15:
    case 16: return gait_pawn_steer(world, pawn, way);
    case 17:
    case 18: return gait_pawn_act(world, pawn, ACTIONS[below(random, LENGTH_OF(ACTIONS))], way.x > -0.5);
    case 19: return gait_pawn_deny(world, pawn, ACTIONS[below(random, LENGTH_OF(ACTIONS))], way.x > 0.5);
    case 20: return gait_pawn_set_jumps_left(world, pawn, (int)below(random, 3));
    default: return gait_pawn_move(world, pawn, 2 * way.x, way.y, way.z);
    }
}

static void work_lift(gait_world *world, uint64_t tick) {
    gait_collider lift = gait_world_collider_by_name(world, "lift");
    gait_collider_info info;
    assert_ok(gait_collider_get(world, lift, &info));
    info.def.pose.position.z = tick % 200 ? -60 : 300;
    assert_ok(gait_collider_move_to(world, lift, info.def.pose, 1.5));
}

void bustle_step(gait_world *world, int ticks) {
    for (int i = 0; i < ticks; i++) {
        uint64_t tick = gait_world_describe(world).tick;
        Random random = {tick << 32};
        if (tick % 100 == 0) work_lift(world, tick);
        for (gait_pawn pawn = {0}; (pawn = gait_world_next_pawn(world, pawn)).id;)
            if ((tick + pawn.id) % TICKS_PER_TURN == 0) assert_ok(steer(world, pawn, &random));
        step(world, 1);
    }
}
