/* This tests the judge. Each scene is played twice: as it is, when it must break no promise, and with a fault planted
 * in the mover, which the judge must report under the right property. A fault is planted through the public API alone,
 * by moving the pawn after a step, or by giving the library another tuning or geometry than the judge knows of. */
#include "soak/run.h"
#include "support/check.h"

#include <string.h>

/* The scenes are put together from these lines of a case file. Solid 0 is the floor and pawn 0 is the one to watch. */
#define HEAD(twin, rate, ground_slope) "trial " twin " 120 " rate " " ground_slope " 1e5 0 0 0\n"
#define BOX(index, role, centre, size) "solid box " role " 0 " centre " 0 0 0 0\npoints " size "\nat 0 add " index "\n"
#define FLOOR BOX("0", "plain", "0 0 -50", "9000 9000 100") "at 0 spawn 0 0 0 0.05\n"
#define GROUND HEAD("none", "60", "-1") FLOOR
#define WALL BOX("1", "plain", "101 0 0", "2 8000 8000")
#define CRATE BOX("1", "prop", "900 0 50", "100 100 100")
#define PLATFORM "at 0 velocity 0 30 100 20\n"
#define WALK "at 1 move 0 1 0 0\n"
#define MOUSE_HAND "at 1 mouse 0 1 0.1\n"
#define GOAL "at 1 walk_to 0 3000 0 0 10\n"
#define HOP "at 30 jump 0\n"
#define WALL_JUMPS "at 0 tune 0 wall_jump_speed 800\nat 0 tune 0 wall_jump_push 1500\n" HOP "at 70 jump 0\n"
#define BYSTANDER "at 0 spawn 1 -70 0 0.05\n"
#define PASSER_BY "at 0 spawn 1 0 -70 0.05\nat 0 tune 1 max_speed 10\nat 1 move 1 1 0 0\n"

static gait_pawn_info pawn_of(const Driver *driver) {
    gait_pawn_info info;
    gait_pawn_get(driver->world, driver->pawns[0], &info);
    return info;
}

static gait_status step_and_shift(const Driver *driver, bool when, Vec shift) {
    gait_status status = gait_world_step(driver->world);
    return when ? gait_pawn_move_by(driver->world, driver->pawns[0], shift, GAIT_MOVE_THROUGH, NULL) : status;
}

static gait_status step_with(const Driver *driver, gait_parameter parameter, double value) {
    gait_pawn_tune(driver->world, driver->pawns[0], &(gait_setting){parameter, value}, 1);
    return gait_world_step(driver->world);
}

static gait_collider add_unknown_box(const Driver *driver, Vec centre, Vec size) {
    gait_collider_def def = gait_collider_defaults();
    def.pose.position = centre;
    gait_shape *shape = gait_shape_box(size, NULL);
    gait_collider collider;
    assert_int_equal(gait_world_add_collider(driver->world, shape, &def, &collider), GAIT_OK);
    gait_shape_release(shape);
    return collider;
}

static gait_status fails(const Driver *driver, int tick) {
    return tick == 60 ? gait_pawn_set_yaw(driver->world, driver->pawns[0], NAN) : gait_world_step(driver->world);
}

static gait_status sinks(const Driver *driver, int tick) {
    return step_and_shift(driver, tick == 60, (Vec){0, 0, -0.2});
}
static gait_status creeps(const Driver *driver, int tick) {
    return step_and_shift(driver, tick > 60, (Vec){0, 0.02, 0});
}
static gait_status jerks(const Driver *driver, int tick) {
    return step_and_shift(driver, tick == 70, (Vec){0, 0.6, 0});
}
static gait_status tunnels(const Driver *driver, int tick) {
    return step_and_shift(driver, tick == 60, (Vec){72, 0, 0});
}

static gait_status sinks_through(const Driver *driver, int tick) {
    return step_and_shift(driver, tick == 60, (Vec){0, 0, -5});
}

static gait_status step_and_shift_prop(const Driver *driver, bool when, Vec shift) {
    gait_status status = gait_world_step(driver->world);
    gait_motion motion;
    gait_collider_get_motion(driver->world, driver->colliders[1], &motion);
    motion.pose.position = v_add(motion.pose.position, shift);
    return when ? gait_collider_set_motion(driver->world, driver->colliders[1], &motion) : status;
}

static gait_status prop_sinks(const Driver *driver, int tick) {
    return step_and_shift_prop(driver, tick == 60, (Vec){0, 0, -0.2});
}
static gait_status prop_tunnels(const Driver *driver, int tick) {
    return step_and_shift_prop(driver, tick == 60, (Vec){0, 0, -300});
}
static gait_status prop_creeps(const Driver *driver, int tick) {
    return step_and_shift_prop(driver, tick > 60, (Vec){0.001, 0, 0});
}

static gait_status shakes(const Driver *driver, int tick) {
    return step_and_shift(driver, tick > 60, (Vec){0, tick % 2 ? 1 : -1, 0});
}

static gait_status gains_in_the_air(const Driver *driver, int tick) {
    return step_and_shift(driver, tick == 50, (Vec){0.5, 0, 0});
}

static gait_status climbs_walls(const Driver *driver, int tick) {
    return step_and_shift(driver, tick > 35 && tick < 45, (Vec){0, 0, 0.2});
}

static gait_status hops(const Driver *driver, int tick) {
    if (tick > 40 && pawn_of(driver).mode == GAIT_WALKING)
        gait_pawn_move_by(driver->world, driver->pawns[0], (Vec){0, 0, 2}, GAIT_MOVE_THROUGH, NULL);
    return step_with(driver, GAIT_STEP_DOWN, 0);
}

#define MISTUNED(name, parameter, value)                                                                               \
    static gait_status name(const Driver *driver, int tick) {                                                          \
        return tick > 0 ? step_with(driver, parameter, value) : gait_world_step(driver->world);                        \
    }

MISTUNED(runs_too_fast, GAIT_MAX_SPEED, 595)
MISTUNED(crouches_too_fast, GAIT_CROUCH_SPEED, 320)
MISTUNED(flies_too_fast, GAIT_FLY_SPEED, 595)
MISTUNED(gains_on_a_diagonal, GAIT_MAX_INPUT, 2)
MISTUNED(jumps_too_high, GAIT_JUMP_SPEED, 935)
MISTUNED(steps_too_high, GAIT_STEP_UP, 100)
MISTUNED(floats, GAIT_GRAVITY_SCALE, 0)
MISTUNED(never_starts, GAIT_MAX_SPEED, 0)
MISTUNED(hangs_too_long, GAIT_APEX_GRAVITY, 0.45)
MISTUNED(kicks_too_high, GAIT_WALL_JUMP_SPEED, 810)
MISTUNED(kicks_too_far, GAIT_WALL_JUMP_PUSH, 1550)
MISTUNED(mantles_too_high, GAIT_MANTLE_HEIGHT, 250)
MISTUNED(has_no_friction, GAIT_FRICTION, 0)
MISTUNED(ignores_pawns, GAIT_COLLIDE_PAWNS, 0)

static gait_status stops_for_good(const Driver *driver, int tick) {
    return step_with(driver, GAIT_MAX_SPEED, tick < 30 ? 584 : 0);
}

static gait_status misses_solid_1(const Driver *driver, int tick) {
    if (tick == 0) gait_collider_remove(driver->world, driver->colliders[1]);
    return gait_world_step(driver->world);
}

static gait_status hovers(const Driver *driver, int tick) {
    if (tick == 0) add_unknown_box(driver, (Vec){0, 0, -4}, (Vec){500, 500, 10});
    return gait_world_step(driver->world);
}

static gait_status feels_a_wall(const Driver *driver, int tick) {
    if (tick == 0) add_unknown_box(driver, (Vec){101, 0, 0}, (Vec){2, 8000, 8000});
    return gait_world_step(driver->world);
}

static gait_status dashes_too_fast(const Driver *driver, int tick) {
    gait_action_def dash = {"dash", .velocity = {1.02 * DASH_SPEED}, .has_velocity = true, .seconds = 0.2};
    if (tick == 0) gait_world_set_action(driver->world, &dash);
    return gait_world_step(driver->world);
}

static gait_status crushes(const Driver *driver, int tick) {
    if (tick == 0)
        gait_collider_set_velocity(driver->world, add_unknown_box(driver, (Vec){0, 0, 300}, (Vec){8000, 8000, 100}),
                                   (Vec){0, 0, -100});
    return gait_world_step(driver->world);
}

static gait_status never_steps_aside(const Driver *driver, int tick) {
    for (int side = -1; side <= 1 && tick == 0; side += 2)
        add_unknown_box(driver, (Vec){0, side * 84.1, 0}, (Vec){2000, 100, 1000});
    return gait_world_step(driver->world);
}

static gait_status throws_too_far(Driver *driver, const Action *action) {
    Action changed = *action;
    if (action->verb == LAUNCH || action->verb == SET_VELOCITY) changed.value[0] *= 1.01;
    return driver_do(driver, &changed);
}

static gait_status teleports_to_a_stop(Driver *driver, const Action *action) {
    Action changed = *action;
    if (action->verb == TELEPORT_MOVING) changed.verb = TELEPORT;
    return driver_do(driver, &changed);
}

typedef struct Plant {
    const char *name;
    Property property;
    const char *scene;
    gait_status (*step)(const Driver *driver, int tick);
    gait_status (*act)(Driver *driver, const Action *action);
} Plant;

static const Plant PLANTS[] = {
    {"a call that fails", REFUSED, GROUND, fails},
    {"sinking into the floor", OVERLAP, GROUND WALK, sinks},
    {"a crush with no cause", CRUSH, GROUND, crushes},
    {"passing through a wall", TUNNEL, GROUND WALL WALK, tunnels},
    {"sinking through a one-way floor", ONE_WAY_FLOOR,
     GROUND BOX("1", "one_way", "0 0 290", "900 700 20") "at 1 teleport 0 100 0 320\n", sinks_through},
    {"flying through a corner", GRAZE,
     HEAD("none", "10", "-1") FLOOR BOX("1", "plain", "1000 80 0", "2 100 1000") "at 1 mode 0 2\n" WALK,
     misses_solid_1},
    {"a prop that sinks", PROP_OVERLAP, GROUND CRATE, prop_sinks},
    {"a prop that passes through the floor", PROP_TUNNEL, GROUND CRATE, prop_tunnels},
    {"a prop that creeps", PROP_REST, GROUND CRATE, prop_creeps},
    {"running too fast", SPEED, GROUND WALK, runs_too_fast},
    {"crouching too fast", SPEED, GROUND WALK "at 1 crouch 0 1\n", crouches_too_fast},
    {"a faster diagonal", SPEED, GROUND "at 1 move 0 1 1 0\n", gains_on_a_diagonal},
    {"gaining speed in a jump", AIR_SPEED, GROUND WALK HOP, gains_in_the_air},
    {"gaining speed in a jump along a wall", AIR_SPEED, GROUND BOX("1", "plain", "0 35.1 0", "8000 2 8000") WALK HOP,
     gains_in_the_air},
    {"input that adds to a launch", AIR_SPEED, GROUND WALK "at 30 launch 0 900 0 900\n", gains_in_the_air},
    {"flying too fast", AIR_SPEED, GROUND "at 1 mode 0 2\n" WALK, flies_too_fast},
    {"a launch that is too strong", SET_SPEED, GROUND "at 30 launch 0 900 0 900\n", .act = throws_too_far},
    {"an assigned velocity that is too high", SET_SPEED, GROUND WALK "at 30 set_velocity 0 900 0 0\n",
     .act = throws_too_far},
    {"a teleport that loses the velocity", SET_SPEED, GROUND WALK "at 30 teleport_moving 0 0 0 500\n",
     .act = teleports_to_a_stop},
    {"jumping too high", JUMP_HEIGHT, GROUND HOP, jumps_too_high},
    {"jumping too high beside a pawn", JUMP_HEIGHT, GROUND PASSER_BY HOP, jumps_too_high},
    {"a boost from a wall", JUMP_HEIGHT, GROUND WALL "at 1 face 0 45\n" WALK HOP, climbs_walls},
    {"a boost from a steep face", JUMP_HEIGHT,
     GROUND "solid box plain 0 100 0 0 0 -10 0 0\npoints 2 8000 8000\nat 0 add 1\nat 1 face 0 45\n" WALK HOP,
     climbs_walls},
    {"hanging too long at the apex", JUMP_HEIGHT,
     GROUND "at 0 tune 0 apex_gravity 0.5\nat 0 tune 0 apex_speed 300\n" HOP, hangs_too_long},
    {"a wall jump that is too high", JUMP_HEIGHT, GROUND WALL WALK WALL_JUMPS, kicks_too_high},
    {"a wall jump that is too far", AIR_SPEED, GROUND WALL WALK WALL_JUMPS "at 70 move 0 -1 0 0\n", kicks_too_far},
    {"a wall jump with no wall", WALL_MOVE, GROUND WALK WALL_JUMPS, feels_a_wall},
    {"a mantle from too far below", JUMP_HEIGHT,
     GROUND BOX("1", "plain", "1100 0 0", "2000 2000 800") "at 0 tune 0 mantle_height 100\n" WALK HOP,
     mantles_too_high},
    {"sprinting too fast", SPEED, GROUND WALK "at 0 tune 0 acceleration 9000\nat 9 act 0 0 1\n", runs_too_fast},
    {"dashing too fast", SPEED, GROUND "at 30 act 0 1 1\n", dashes_too_fast},
    {"a quake shove that never slows", SPEED, GROUND "at 0 tune 0 steering 2\nat 30 launch 0 2000 0 0\n",
     has_no_friction},
    {"stepping too high", STEP_HEIGHT, GROUND BOX("1", "plain", "1200 0 0", "2000 2000 160") WALK, steps_too_high},
    {"creeping", REST, GROUND, creeps},
    {"creeping while it turns", REST, GROUND MOUSE_HAND, creeps},
    {"creeping beside a walker", REST, GROUND PASSER_BY, creeps},
    {"creeping near a moving solid", REST, GROUND BOX("1", "plain", "0 -160 100", "200 200 50") "at 0 spin 1 0 10 0\n",
     creeps},
    {"hovering", SUPPORT, GROUND, hovers},
    {"shaking", SHAKE, GROUND WALL WALK, shakes},
    {"shaking under a mouse", SHAKE, GROUND WALL WALK MOUSE_HAND, shakes},
    {"shaking on the way to a goal", SHAKE, GROUND WALL "at 20 walk_to 0 3000 100 0 10\n", shakes},
    {"shaking on a platform", SHAKE, GROUND PLATFORM "at 0 tune 0 max_speed 10\n" WALK, shakes},
    {"shaking beside a walker", SHAKE, GROUND PASSER_BY "at 0 tune 0 max_speed 10\n" WALK, shakes},
    {"flickering", FLICKER, GROUND, hops},
    {"flickering under a mouse", FLICKER, GROUND WALL WALK "at 1 mouse 0 0 0.1\n", hops},
    {"flickering on a platform", FLICKER, GROUND "at 0 velocity 0 0 30 0\n", hops},
    {"flickering beside a walker", FLICKER, GROUND PASSER_BY, hops},
    {"losing level ground", FOOTING, HEAD("none", "60", "0") FLOOR WALK, hops},
    {"hanging in the air", HANG, GROUND "at 5 teleport 0 0 0 500\n", floats},
    {"sticking", STUCK, GROUND WALK, never_starts},
    {"sticking under a mouse", STUCK, GROUND WALK MOUSE_HAND, never_starts},
    {"sticking on the way to a goal", STUCK, GROUND GOAL, never_starts},
    {"sticking on a platform", STUCK, GROUND PLATFORM WALK, never_starts},
    {"sticking beside a pawn", STUCK, GROUND BYSTANDER WALK, never_starts},
    {"a deadlock of two walkers", HEAD_ON, GROUND "at 0 spawn 1 300 0 0.05\nat 1 move 1 -1 0 0\n" WALK,
     never_steps_aside},
    {"no way back", WAY_BACK, GROUND "at 0 tune 0 collide_pawns 0\n" WALK "at 30 go_back 0\n", stops_for_good},
    {"slipping on a platform", SLIP, GROUND PLATFORM, creeps},
    {"walking into a pawn", PAWN_OVERLAP, GROUND "at 0 spawn 1 300 10 0.05\n" WALK, ignores_pawns},
    {"a trigger that is missed", TRIGGERS, GROUND BOX("1", "trigger", "300 0 0", "100 500 500") WALK, misses_solid_1},
    {"a restored world that differs", RESTORE, HEAD("restored", "60", "-1") FLOOR WALK, jerks},
    {"a seam that is felt", SEAMS, HEAD("seamed", "60", "-1") FLOOR WALK, jerks},
    {"a seam that is felt on a platform beside a pawn", SEAMS,
     HEAD("seamed_clutter", "60", "-1") FLOOR PLATFORM BYSTANDER, jerks},
};

static void catches(void **state) {
    const Plant *plant = *state;
    Trial trial;
    FILE *file = fmemopen((void *)plant->scene, strlen(plant->scene), "r");
    assert_true(trial_parse(file, plant->name, &trial));
    fclose(file);
    Verdict sound = trial_run(&trial, &(RunOptions){0});
    RunOptions options = {.step = plant->step, .act = plant->act, .trace = getenv("GAIT_TRACE") ? stdout : NULL};
    Verdict faulty = trial_run(&trial, &options);
    trial_free(&trial);
    for (int i = 0; i < PROPERTY_COUNT; i++) assert_string_equal(sound.faults[i].message, "");
    assert_true(faulty.faults[plant->property].count > 0);
}

static void every_property_has_a_planted_fault(void **state) {
    (void)state;
    bool planted[PROPERTY_COUNT] = {0};
    for (size_t i = 0; i < LENGTH_OF(PLANTS); i++) planted[PLANTS[i].property] = true;
    for (int i = 0; i < PROPERTY_COUNT; i++) assert_true(planted[i]);
}

/* An argument picks faults by name, with * for any text. GAIT_TRACE=1 prints every tick of the faulty run. */
int main(int argc, char **argv) {
    struct CMUnitTest tests[LENGTH_OF(PLANTS) + 1] = {cmocka_unit_test(every_property_has_a_planted_fault)};
    for (size_t i = 0; i < LENGTH_OF(PLANTS); i++)
        tests[i + 1] = (struct CMUnitTest){PLANTS[i].name, catches, .initial_state = (void *)&PLANTS[i]};
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
