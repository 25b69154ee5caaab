/* What the library allocates, and what it does when it cannot. The linker sends its allocations through this file. */
#include "support/scene.h"

#include <stdatomic.h>

static atomic_long allocations, first_to_fail = -1;

static bool granted(void) {
    long number = allocations++;
    return first_to_fail < 0 || number < first_to_fail;
}

#define WRAP(name, parameters, arguments)                                                                              \
    void *__real_##name parameters, *__wrap_##name parameters;                                                         \
    void *__wrap_##name parameters { return granted() ? __real_##name arguments : NULL; }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))

/* Buffers grow to the most that a world has needed, so a steady tick is one like those that have been. */
static void assert_steady_ticks_allocate_nothing(int threads) {
    enum { PAWNS = 600, WARM_UP = 600, TICKS = 300, MOST_GROWTHS = 3 };
    gait_world *world = new_world_on(threads, false);
    long at_first = allocations;
    bustle_build(world, PAWNS);
    assert_true(allocations > at_first);
    bustle_step(world, 100);
    for (gait_pawn pawn = {0}; (pawn = gait_world_next_pawn(world, pawn)).id;) walk(world, pawn, 0);
    int growths = 0;
    for (int tick = 0; tick < WARM_UP + TICKS; tick++) {
        long before = allocations;
        for (uint32_t id = 1 + tick % 30; id <= PAWNS; id += 30) {
            gait_pawn pawn = gait_world_pawn_by_id(world, id);
            walk(world, pawn, id * 37.0 + tick * tick);
            if ((id + tick) % 7 == 0) assert_ok(gait_pawn_jump(world, pawn));
        }
        step(world, 1);
        growths += tick >= WARM_UP && allocations > before;
    }
    assert_in_range(growths, 0, MOST_GROWTHS);
    gait_world_destroy(world);
}

TEST(a_steady_tick_allocates_nothing) { assert_steady_ticks_allocate_nothing(1); }
TEST(a_steady_tick_on_threads_allocates_nothing) { assert_steady_ticks_allocate_nothing(2); }

TEST(rays_and_sweeps_allocate_nothing) {
    gait_world *world = new_world(60);
    bustle_build(world, 100);
    Random random = {0};
    long before = 0;
    for (int i = 0; i < 1000; i++) {
        gait_hit hit;
        Vec from = in_cube(&random, 2000), to = in_cube(&random, 2000);
        assert_ok(gait_world_raycast(world, from, to, NULL, &hit));
        assert_ok(gait_world_sweep(world, (gait_capsule){34, 176}, from, to, NULL, &hit));
        if (i == 0) before = allocations;
    }
    assert_int_equal(allocations, before);
    gait_world_destroy(world);
}

/* The pawn is in more triggers than it has room for at first, and its modifier ends within every replay. */
TEST(replaying_one_pawn_allocates_nothing) {
    gait_world *world = new_world(60);
    add_floor(world);
    for (int i = 0; i < 6; i++)
        add_shape(world, gait_shape_sphere(900, NULL), (gait_pose){0}, &(gait_collider_def){.trigger = true});
    gait_collider lift = add_box(world, (Vec){-300, -300, 0}, (Vec){300, 300, 10});
    assert_ok(gait_collider_set_velocity(world, lift, v_all(20)));
    gait_pawn pawn = spawn_at(world, (Vec){0, 0, 10});
    spawn_at(world, (Vec){90, 0, 10});
    walk(world, pawn, 0);
    step(world, 3);
    assert_ok(gait_pawn_modify(world, pawn, "slow", &(gait_factor){GAIT_MAX_SPEED, 0.5}, 1, 0.05));
    gait_saved_pawn *start = gait_saved_pawn_create(), *end = gait_saved_pawn_create();
    gait_motion motion;
    assert_ok(gait_pawn_save(world, pawn, start));
    assert_ok(gait_collider_get_motion(world, lift, &motion));
    long before = 0;
    for (int replay = 0; replay < 20; replay++) {
        const void *bytes;
        size_t size;
        if (replay == 3) before = allocations;
        assert_ok(gait_world_set_tick(world, 3));
        assert_ok(gait_collider_set_motion(world, lift, &motion));
        assert_ok(gait_pawn_load(world, pawn, start));
        for (int tick = 0; tick < 10; tick++) assert_ok(gait_world_step_pawn(world, pawn));
        assert_ok(gait_pawn_save(world, pawn, end));
        assert_ok(gait_saved_pawn_encode(end, start, &bytes, &size, NULL));
        assert_ok(gait_saved_pawn_decode(end, start, bytes, size, NULL));
    }
    assert_int_equal(allocations, before);
    gait_saved_pawn_destroy(start);
    gait_saved_pawn_destroy(end);
    gait_world_destroy(world);
}

static gait_shape *make_shape(int which, gait_error *error) {
    static const Vec POINTS[] = {{0, 0, 0}, {90, 0, 0}, {0, 90, 0}, {0, 0, 90}, {80, 80, 80}, {-5, 40, 40}};
    static const double HEIGHTS[] = {0, 1, 2, 3};
    switch (which) {
    case 0: return gait_shape_box(v_all(10), error);
    case 1: return gait_shape_sphere(10, error);
    case 2: return gait_shape_hull(POINTS, 6, error);
    case 3: return gait_shape_mesh(POINTS, 6, NULL, 2, error);
    default: return gait_shape_heightfield(&(gait_heightfield){{0}, 10, 10, HEIGHTS, 2, 2}, error);
    }
}

TEST(a_shape_or_a_world_that_finds_no_memory_says_so) {
    for (int which = 0; which <= 5; which++) {
        void *made = NULL;
        for (long allowed = 0; !made; allowed++) {
            gait_error error = {GAIT_OK};
            first_to_fail = allocations + allowed;
            made = which < 5 ? (void *)make_shape(which, &error) : (void *)gait_world_create(NULL, &error);
            first_to_fail = -1;
            assert_int_equal(error.status, made ? GAIT_OK : GAIT_NO_MEMORY);
            assert_true(allowed > 0 || !made);
        }
        if (which < 5) gait_shape_release(made);
        else gait_world_destroy(made);
    }
}

typedef struct Props {
    gait_world *world;
    gait_shape *shape;
    gait_checkpoint *bustle;
    gait_saved_pawn *slowed;
} Props;

enum { CHANGES = 10 };

static gait_status change(const Props *props, int which) {
    static const gait_factor SLOW = {GAIT_MAX_SPEED, 0.5};
    static const gait_setting WIDE = {GAIT_RADIUS, 50};
    gait_world *world = props->world;
    gait_pawn pawn = gait_world_pawn_by_id(world, 1), spawned;
    gait_pawn_def def = {{0, 0, 500}, 0, "guard", "default", "guards", (const char *[]){"doors"}, 1};
    gait_collider_def mud = {.name = "mud", .layer = "bogs", .surface = &SLOW, .surface_count = 1};
    const gait_profile_change changes[] = {{"giant", "ogre", &WIDE, 1}, {"ogre", NULL, &WIDE, 1}};
    switch (which) {
    case 0: return gait_world_spawn(world, &def, &spawned);
    case 1: return gait_world_add_collider(world, props->shape, &mud, NULL);
    case 2: return gait_world_tune(world, changes, 2);
    case 3: return gait_pawn_tune(world, pawn, &WIDE, 1);
    case 4: return gait_pawn_modify(world, pawn, "slow", &SLOW, 1, 3);
    case 5: return gait_pawn_set_ignores(world, pawn, (const char *[]){"red", "blue"}, 2);
    case 6: return gait_collider_set_velocity(world, gait_world_collider_by_id(world, 1), v_all(1));
    case 7: return gait_pawn_remove(world, pawn);
    case 8: return gait_pawn_load(world, pawn, props->slowed);
    default: return gait_world_roll_back(world, props->bustle);
    }
}

/* Returns whether the change was made. */
static bool try_change(Props props, int which, long allowed) {
    props.world = new_world(60);
    add_floor(props.world);
    spawn_at(props.world, v_all(0));
    uint64_t before = gait_world_hash(props.world);
    first_to_fail = allocations + allowed;
    gait_status status = change(&props, which);
    first_to_fail = -1;
    if ((gait_world_hash(props.world) == before) != (status != GAIT_OK))
        fail_msg("change %d, allowed %ld allocations, gave status %d, which the hash belies", which, allowed, status);
    if (status != GAIT_OK) assert_int_equal(status, GAIT_NO_MEMORY);
    step(props.world, 2);
    gait_world_destroy(props.world);
    return status == GAIT_OK;
}

TEST(a_change_that_finds_no_memory_changes_nothing) {
    Props props = {new_world(60), gait_shape_box(v_all(100), NULL)};
    bustle_build(props.world, 20);
    bustle_step(props.world, 60);
    assert_ok(gait_world_checkpoint(props.world, &props.bustle));
    gait_pawn hero = gait_world_pawn_by_name(props.world, "hero");
    assert_ok(gait_pawn_modify(props.world, hero, "slow", &(gait_factor){GAIT_MAX_SPEED, 0.5}, 1, 3));
    props.slowed = gait_saved_pawn_create();
    assert_ok(gait_pawn_save(props.world, hero, props.slowed));
    gait_world_destroy(props.world);
    for (int which = 0; which < CHANGES; which++)
        for (long allowed = 0; !try_change(props, which, allowed);) assert_in_range(++allowed, 1, 10000);
    gait_checkpoint_destroy(props.bustle);
    gait_saved_pawn_destroy(props.slowed);
    gait_shape_release(props.shape);
}

TEST(a_tick_that_finds_no_memory_is_still_taken_and_drops_nobody) {
    gait_status status = GAIT_NO_MEMORY;
    for (long allowed = 0; status != GAIT_OK; allowed++) {
        gait_world *world = new_world(60);
        add_floor(world);
        gait_pawn pawn = spawn_at(world, v_all(0));
        spawn_at(world, (Vec){70, 0, 0});
        assert_ok(gait_pawn_launch(world, pawn, (Vec){0, 0, -5000}));
        first_to_fail = allocations + allowed;
        status = gait_world_step(world);
        first_to_fail = -1;
        if (status != GAIT_OK) assert_int_equal(status, GAIT_NO_MEMORY);
        assert_int_equal(gait_world_describe(world).tick, 1);
        assert_at_least(position_of(world, pawn).z, -0.1);
        step(world, 10);
        assert_near(position_of(world, pawn).z, 0, 0.5);
        gait_world_destroy(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_tick_allocates_nothing),
        cmocka_unit_test(a_steady_tick_on_threads_allocates_nothing),
        cmocka_unit_test(rays_and_sweeps_allocate_nothing),
        cmocka_unit_test(replaying_one_pawn_allocates_nothing),
        cmocka_unit_test(a_shape_or_a_world_that_finds_no_memory_says_so),
        cmocka_unit_test(a_change_that_finds_no_memory_changes_nothing),
        cmocka_unit_test(a_tick_that_finds_no_memory_is_still_taken_and_drops_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
