/* C leaves open the order in which arguments and initializers are worked out, so each draw has a statement of its own.
 */
#include "fair.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(items) (sizeof(items) / sizeof *(items))

enum { HALF_WIDTH = 2000, HILL_SAMPLES = 24, STAIRS = 10 };

static const char *const LAYERS[] = {"static", "dynamic", "pawn", "ghosts", "glass"};
static const char *const PROFILES[] = {"default", "scout", "brute"};
static const char *const NAMES[] = {"ash", "birch", "cedar", "elm", "fir", "hazel"};

uint32_t fair_draw(Fair *fair, uint32_t count) {
    fair->random = fair->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((fair->random >> 32) * count >> 32);
}

static double between(Fair *fair, double low, double high) {
    return low + (high - low) * fair_draw(fair, 99991) / 99990;
}

static gait_vec within(Fair *fair, double width, double low, double high) {
    gait_vec vec;
    vec.x = between(fair, -width, width);
    vec.y = between(fair, -width, width);
    vec.z = between(fair, low, high);
    return vec;
}

static gait_vec any_place(Fair *fair) { return within(fair, HALF_WIDTH, 0, 400); }

static gait_pose any_pose(Fair *fair) {
    gait_pose pose = {any_place(fair)};
    pose.yaw = between(fair, -360, 360);
    pose.pitch = between(fair, -30, 30);
    pose.roll = between(fair, -30, 30);
    return pose;
}

static void must(const Fair *fair, gait_status status) {
    if (status == GAIT_OK) return;
    fprintf(stderr, "the fair cannot be built: %s\n", gait_world_error(fair->world)->message);
    exit(EXIT_FAILURE);
}

static gait_collider place(Fair *fair, gait_shape *shape, gait_collider_def def, gait_vec position) {
    gait_collider collider;
    def.pose.position = position;
    must(fair, gait_world_add_collider(fair->world, shape, &def, &collider));
    gait_shape_release(shape);
    fair->fixtures = collider.id;
    return collider;
}

static gait_shape *box(double x, double y, double z) { return gait_shape_box((gait_vec){x, y, z}, NULL); }

static gait_shape *hills(Fair *fair) {
    double heights[HILL_SAMPLES * HILL_SAMPLES];
    for (size_t i = 0; i < COUNT_OF(heights); i++) heights[i] = between(fair, -20, 90);
    return gait_shape_heightfield(&(gait_heightfield){{0, 0, 0}, 80, 85, heights, HILL_SAMPLES, HILL_SAMPLES}, NULL);
}

static gait_shape *stairs(void) {
    gait_vec corners[12 * STAIRS];
    static const int QUADS[12][3] = {{0, 0, 0}, {0, 1, 0}, {0, 1, 1}, {0, 0, 0}, {0, 1, 1}, {0, 0, 1},
                                     {0, 0, 1}, {0, 1, 1}, {1, 1, 1}, {0, 0, 1}, {1, 1, 1}, {1, 0, 1}};
    for (int step = 0; step < STAIRS; step++)
        for (int i = 0; i < 12; i++)
            corners[12 * step + i] =
                (gait_vec){45 * (step + QUADS[i][0]), 700 * QUADS[i][1], 18 * (step + QUADS[i][2])};
    return gait_shape_mesh(corners, COUNT_OF(corners), NULL, COUNT_OF(corners) / 3, NULL);
}

static gait_shape *any_shape(Fair *fair) {
    gait_vec points[40];
    uint32_t kind = fair_draw(fair, 6);
    for (size_t i = 0; i < COUNT_OF(points); i++) points[i] = within(fair, 150, -80, 80);
    double size = between(fair, 20, 120);
    switch (kind) {
    case 0: return box(2 * size, 200, size);
    case 1: return gait_shape_sphere(size, NULL);
    case 2: return gait_shape_capsule(points[0], size / 2, NULL);
    case 3: return gait_shape_hull(points, 8, NULL);
    case 4: return gait_shape_hull(points, COUNT_OF(points), NULL);
    default: return gait_shape_mesh(points, 9, NULL, 3, NULL);
    }
}

static void build_ground(Fair *fair) {
    const gait_collider_def solid = gait_collider_defaults();
    place(fair, box(2 * HALF_WIDTH + 400, 2 * HALF_WIDTH + 400, 100), solid, (gait_vec){0, 0, -50});
    place(fair, hills(fair), solid, (gait_vec){100, 50, 0});
    place(fair, stairs(), solid, (gait_vec){-1500, 200, 0});
    gait_collider_def def = solid;
    def.pose.pitch = 25;
    place(fair, box(700, 400, 30), def, (gait_vec){-700, 1500, 120});
    def.pose = (gait_pose){.yaw = 40, .pitch = 58};
    place(fair, box(500, 400, 30), def, (gait_vec){-1500, 1500, 150});
    def = solid;
    def.surface = (const gait_factor[]){{GAIT_DECELERATION, 0.05}, {GAIT_ACCELERATION, 0.3}};
    def.surface_count = 2;
    place(fair, box(700, 700, 8), def, (gait_vec){500, -500, 4});
    def = solid;
    def.surface_velocity = (gait_vec){0, 240, 0};
    place(fair, box(300, 1200, 12), def, (gait_vec){1200, -700, 6});
    for (int i = 0; i < 24; i++) {
        def = solid;
        def.pose = any_pose(fair);
        def.can_step_up = i % 6 != 0;
        place(fair, any_shape(fair), def, (gait_vec){def.pose.position.x, def.pose.position.y, 20});
    }
}

static void build_rides(Fair *fair) {
    gait_collider_def def = gait_collider_defaults();
    def.volume = GAIT_WATER;
    place(fair, box(1000, 1000, 400), def, (gait_vec){-1400, -1400, 200});
    def.volume = GAIT_LADDER;
    place(fair, box(60, 1500, 500), def, (gait_vec){1850, -1000, 250});
    def = gait_collider_defaults();
    place(fair, box(120, 1500, 480), def, (gait_vec){1940, -1000, 240});
    def.trigger = true;
    place(fair, gait_shape_sphere(400, NULL), def, (gait_vec){0, 0, 0});

    def = gait_collider_defaults();
    def.layer = "dynamic";
    gait_world *world = fair->world;
    gait_collider carousel = place(fair, box(800, 800, 30), def, (gait_vec){-600, -400, 15});
    must(fair, gait_collider_set_spin(world, carousel, (gait_vec){0, 0, 70}));
    gait_collider lift = place(fair, box(500, 500, 20), def, (gait_vec){0, -1500, 0});
    must(fair, gait_collider_set_velocity(world, lift, (gait_vec){20, 0, 35}));
    gait_collider press = place(fair, box(900, 900, 600), def, (gait_vec){900, -1500, 520});
    must(fair, gait_collider_move_to(world, press, (gait_pose){{900, -1500, 310}}, 1));
    gait_collider paddle = place(fair, box(900, 40, 200), def, (gait_vec){-500, 700, 100});
    must(fair, gait_collider_set_spin(world, paddle, (gait_vec){3, 0, -100}));
}

static gait_status spawn(Fair *fair, const char *name, gait_pawn *pawn) {
    gait_pawn_def def = gait_pawn_defaults();
    def.position = any_place(fair);
    def.yaw = between(fair, 0, 360);
    def.name = name;
    def.profile = PROFILES[fair_draw(fair, COUNT_OF(PROFILES))];
    def.layer = fair_draw(fair, 8) ? "pawn" : "ghosts";
    def.ignores = &LAYERS[2];
    def.ignore_count = fair_draw(fair, 8) ? 0 : 2;
    return gait_world_spawn(fair->world, &def, pawn);
}

void fair_build(Fair *fair, int pawns) {
    const gait_setting scout[] = {{GAIT_STEERING, GAIT_PLANAR}, {GAIT_MAX_JUMPS, 2},
                                  {GAIT_COYOTE_TIME, 0.1},      {GAIT_JUMP_CUT, 0.5},
                                  {GAIT_FALL_GRAVITY, 1.5},     {GAIT_WALL_SLIDE_SPEED, 200},
                                  {GAIT_WALL_JUMP_SPEED, 700},  {GAIT_WALL_JUMP_PUSH, 400},
                                  {GAIT_MANTLE_HEIGHT, 250},    {GAIT_JUMP_BUFFER, 1}};
    const gait_setting brute[] = {{GAIT_RADIUS, 50}, {GAIT_INTEGRATION, GAIT_EULER}, {GAIT_AIR_CONTROL, 0.2}};
    const gait_profile_change profiles[] = {{"scout", NULL, scout, COUNT_OF(scout)}, {"brute", "scout", brute, 3}};
    must(fair, gait_world_tune(fair->world, profiles, 2));
    must(fair, gait_world_set_kill_z(fair->world, -300));
    build_ground(fair);
    build_rides(fair);
    for (int i = 0; i < pawns; i++) {
        gait_pawn pawn;
        must(fair, spawn(fair, NULL, &pawn));
        must(fair, gait_pawn_move(fair->world, pawn, i % 5 != 0, 0, 0));
        if (i % 4 == 1) must(fair, gait_pawn_jump(fair->world, pawn)); /* which waits for a floor or a wall */
    }
}

static gait_pawn any_pawn(Fair *fair) {
    uint32_t count = (uint32_t)gait_world_pawn_count(fair->world);
    return gait_world_next_pawn(fair->world, (gait_pawn){fair_draw(fair, count + 1)});
}

static gait_setting any_setting(Fair *fair) {
    gait_setting setting = {(gait_parameter)fair_draw(fair, GAIT_PARAMETER_COUNT)};
    const gait_parameter_info *info = gait_parameter_describe(setting.parameter);
    setting.inherit = fair_draw(fair, 4) == 0;
    setting.value = between(fair, info->default_value / 2, (info->default_value + info->usual_max) / 2);
    if (info->type != GAIT_NUMBER) setting.value = fair_draw(fair, setting.parameter == GAIT_STEERING ? 3 : 2);
    return setting;
}

static void use_action(Fair *fair, gait_pawn pawn, gait_vec way) {
    uint32_t kind = fair_draw(fair, 3), choice = fair_draw(fair, 16);
    const char *name = (const char *[]){"sprint", "dash", "leap"}[kind];
    gait_action_def def = {name,
                           &(gait_factor){GAIT_MAX_SPEED, 1.5},
                           kind == 0,
                           .velocity = {900 * way.x, 0, 0},
                           .launch = {0, 300 * way.y, 600},
                           .has_velocity = kind == 1,
                           .has_launch = kind == 2,
                           .seconds = kind / 7.0,
                           .cooldown = 0.5};
    if (choice == 0 || gait_world_find_action(fair->world, name) < 0) gait_world_set_action(fair->world, &def);
    else if (choice < 3) gait_pawn_deny(fair->world, pawn, name, way.z > 0);
    else gait_pawn_act(fair->world, pawn, name, way.z > -0.5);
}

static void steer(Fair *fair, gait_pawn pawn) {
    gait_world *world = fair->world;
    gait_vec input = within(fair, 1.5, -1, 1);
    switch (fair_draw(fair, 12)) {
    case 0: gait_pawn_move(world, pawn, input.x, input.y, input.z); break;
    case 1: gait_pawn_move(world, pawn, input.x > -1, 0, 0); break;
    case 2:
    case 3: gait_pawn_jump(world, pawn); break;
    case 4: gait_pawn_stop_jump(world, pawn); break;
    case 5: gait_pawn_crouch(world, pawn, input.x > 0.5); break;
    case 6: gait_pawn_steer(world, pawn, input); break;
    case 7: use_action(fair, pawn, input); break;
    case 8: gait_pawn_drop(world, pawn); break;
    case 9: gait_pawn_set_jumps_left(world, pawn, input.x > 0 ? 2 : 0); break;
    default: gait_pawn_set_yaw(world, pawn, 300 * input.x);
    }
}

static void displace(Fair *fair, gait_pawn pawn) {
    gait_world *world = fair->world;
    gait_vec vec = any_place(fair);
    gait_pawn other = any_pawn(fair);
    uint32_t choice = fair_draw(fair, 60);
    switch (fair_draw(fair, 8)) {
    case 0: gait_pawn_teleport(world, pawn, vec); break;
    case 1: gait_pawn_launch(world, pawn, (gait_vec){vec.x / 2, vec.y / 2, 3 * vec.z}); break;
    case 2: gait_pawn_set_mode(world, pawn, (gait_mode)(choice % (GAIT_MODE_COUNT + 1))); break;
    case 3: gait_pawn_set_up(world, pawn, choice % 3 ? (gait_vec){0, 0, 1} : (gait_vec){vec.x, vec.y, 5000}); break;
    case 4: {
        gait_goal goal = {.position = {vec.x, vec.y, 0}, .within = choice};
        gait_waypoint route[] = {{.link = 0},
                                 {goal.position, 20, (gait_route_action)(choice / 2 % GAIT_ROUTE_ACTION_COUNT)}};
        gait_pawn_get_position(world, pawn, &route[0].position);
        if (choice % 2) gait_pawn_walk_to(world, pawn, &goal);
        else if (gait_pawn_go_to(world, pawn, &goal) == GAIT_OK) gait_pawn_set_route(world, pawn, route, 2);
        break;
    }
    case 5: gait_pawn_walk_to(world, pawn, &(gait_goal){.pawn = other, .within = choice}); break;
    case 6:
        gait_pawn_move_by(world, pawn, (gait_vec){vec.x / 9, vec.y / 9, -5}, (gait_move_kind)(choice % 3), NULL);
        break;
    default: gait_pawn_teleport(world, pawn, (gait_vec){NAN, 0, 0});
    }
}

static void retune(Fair *fair, gait_pawn pawn) {
    gait_world *world = fair->world;
    gait_setting settings[2];
    settings[0] = any_setting(fair);
    settings[1] = any_setting(fair);
    const gait_factor factor = {settings[0].parameter, between(fair, 0.5, 1.5)};
    uint32_t choice = fair_draw(fair, 60);
    const char *profile = PROFILES[choice % COUNT_OF(PROFILES)], *name = NAMES[choice % 2];
    switch (fair_draw(fair, 9)) {
    case 0: gait_pawn_set_profile(world, pawn, profile); break;
    case 1: gait_pawn_tune(world, pawn, settings, 2); break;
    case 2: gait_pawn_modify(world, pawn, name, &factor, 1, choice % 5 ? choice / 50.0 : INFINITY); break;
    case 3: gait_pawn_unmodify(world, pawn, name); break;
    case 4: gait_pawn_set_layer(world, pawn, LAYERS[choice % COUNT_OF(LAYERS)]); break;
    case 5: gait_pawn_set_ignores(world, pawn, &LAYERS[1 + choice % 2], choice % 3); break;
    case 6: gait_world_set_gravity(world, 950 + choice); break;
    case 7: gait_world_set_kill_z(world, -200.0 - choice); break;
    default: gait_world_tune(world, &(gait_profile_change){profile, choice % 7 ? NULL : "default", settings, 2}, 1);
    }
}

static void add_prop(Fair *fair) {
    gait_collider_def def = gait_collider_defaults();
    uint32_t choice = fair_draw(fair, 420);
    def.pose = any_pose(fair);
    def.name = choice % 4 ? NULL : NAMES[choice % COUNT_OF(NAMES)];
    def.layer = LAYERS[choice % COUNT_OF(LAYERS)];
    def.trigger = choice % 7 == 0;
    def.volume = choice % 7 == 1 ? (gait_volume)(choice % 3) : GAIT_NO_VOLUME;
    def.can_step_up = choice % 7 != 2;
    def.surface = &(gait_factor){GAIT_MAX_SPEED, 0.7};
    def.surface_count = choice % 7 == 3;
    def.surface_velocity = choice % 7 == 4 ? (gait_vec){100, -50, 0} : (gait_vec){0, 0, 0};
    gait_shape *shape = any_shape(fair);
    gait_world_add_collider(fair->world, shape, &def, NULL);
    gait_shape_release(shape);
}

static void rearrange(Fair *fair, gait_pawn pawn) {
    gait_world *world = fair->world;
    uint32_t props = (uint32_t)gait_world_collider_count(world) - fair->fixtures;
    gait_collider prop =
        gait_world_next_collider(world, (gait_collider){fair->fixtures + fair_draw(fair, 2 * props + 1)});
    gait_pose pose = any_pose(fair);
    gait_vec velocity = within(fair, 120, -30, 30);
    uint32_t choice = fair_draw(fair, 2 * COUNT_OF(NAMES));
    switch (fair_draw(fair, 9)) {
    case 0: gait_collider_remove(world, prop); break;
    case 1: gait_collider_set_velocity(world, prop, velocity); break;
    case 2: gait_collider_set_spin(world, prop, velocity); break;
    case 3: gait_collider_move_to(world, prop, pose, choice); break;
    case 4: gait_collider_teleport(world, prop, pose); break;
    case 5: gait_pawn_remove(world, pawn); break;
    case 6: spawn(fair, choice < COUNT_OF(NAMES) ? NAMES[choice] : NULL, &pawn); break;
    default: add_prop(fair);
    }
}

void fair_copy_state(Fair *fair) {
    gait_world *world = fair->world;
    gait_pawn pawn = any_pawn(fair), source = any_pawn(fair), followed;
    gait_collider prop = gait_world_next_collider(world, (gait_collider){fair->fixtures});
    const void *bytes;
    size_t size;
    if (fair_draw(fair, 2)) {
        if (gait_pawn_get_state(world, source, &bytes, &size, &followed) == GAIT_OK)
            gait_pawn_set_state(world, pawn, bytes, size, followed);
    } else if (gait_collider_get_state(world, prop, &bytes, &size) == GAIT_OK) {
        gait_collider_set_state(world, gait_world_next_collider(world, prop), bytes, size);
    }
}

void fair_call(Fair *fair) {
    gait_pawn pawn = any_pawn(fair);
    switch (fair_draw(fair, 12)) {
    case 0:
    case 1: displace(fair, pawn); break;
    case 2: retune(fair, pawn); break;
    case 3: rearrange(fair, pawn); break;
    default: steer(fair, pawn);
    }
}

void fair_keep_shapes(Fair *fair) {
    gait_collider_info info;
    for (gait_collider at = {0}; (at = gait_world_next_collider(fair->world, at)).id;)
        if (gait_collider_get(fair->world, at, &info) == GAIT_OK) gait_world_keep_shape(fair->world, info.shape);
}
