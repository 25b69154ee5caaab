/* Rays, sweeps and overlaps over whole worlds, and colliders that come and go. */
#include "support/oracle.h"
#include "support/scene.h"

#define EXACT 1e-5 /* cm */

enum { THINGS = 40 };

static const char *const LAYERS[] = {"static", "dynamic", "pawn"};

/* A round collider or a pawn. What a cast does at other shapes is tested on them alone. */
typedef struct Thing {
    Piece piece;
    gait_collider collider;
    gait_pawn pawn;
    uint32_t layer_bit;
    bool trigger, seen;
} Thing;

typedef struct Setting {
    gait_world *world;
    Thing things[THINGS];
    gait_filter filter;
    gait_pawn ignored_pawns[THINGS];
    gait_collider ignored_colliders[THINGS];
} Setting;

static Thing any_thing(gait_world *world, Random *random, Vec origin) {
    const char *layer = LAYERS[below(random, LENGTH_OF(LAYERS))];
    Thing thing = {.layer_bit = 1U << gait_world_find_layer(world, layer)};
    Vec at = v_add(origin, in_cube(random, 400));
    if (one_in(random, 2)) {
        thing.pawn = spawn_at(world, at);
        assert_ok(gait_pawn_set_layer(world, thing.pawn, layer));
        assert_ok(gait_pawn_launch(world, thing.pawn, in_cube(random, 2000)));
        if (one_in(random, 3)) assert_ok(gait_pawn_set_up(world, thing.pawn, any_direction(random)));
        return thing;
    }
    gait_collider_def def = gait_collider_defaults();
    def.layer = layer;
    def.trigger = thing.trigger = one_in(random, 3);
    Vec half_axis = in_cube(random, 100);
    gait_shape *shape = gait_shape_capsule(half_axis, between(random, 5, 60), NULL);
    thing.collider = add_shape(world, shape, any_pose(random, at), &def);
    if (one_in(random, 3)) assert_ok(gait_collider_set_velocity(world, thing.collider, in_cube(random, 2000)));
    return thing;
}

static Piece piece_of(gait_world *world, const Thing *thing) {
    if (thing->pawn.id) {
        gait_pawn_info is = look_at(world, thing->pawn);
        Vec top = v_step(is.position, is.up, is.height - is.radius);
        return (Piece){{v_step(is.position, is.up, is.radius), top, top}, is.radius};
    }
    gait_collider_info info;
    assert_ok(gait_collider_get(world, thing->collider, &info));
    const gait_shape_info *shape = gait_shape_describe(info.shape);
    Frame frame = frame_of_pose(info.def.pose);
    Vec end = point_out_of(&frame, shape->half_axis);
    return (Piece){{point_out_of(&frame, v_times(shape->half_axis, -1)), end, end}, shape->radius};
}

/* A query comes first, so that whatever it sets up is out of date by the one that is judged. */
static void stir(Setting *setting, Random *random, Vec origin) {
    gait_world *world = setting->world;
    assert_ok(gait_world_raycast(world, origin, v_all(0), NULL, &(gait_hit){0}));
    step(world, (int)below(random, 3));
    for (Thing *thing = setting->things; thing < setting->things + THINGS; thing++) {
        Vec at = v_add(origin, in_cube(random, 400));
        switch (below(random, 8) + 8 * !thing->pawn.id) {
        case 0: assert_ok(gait_pawn_teleport(world, thing->pawn, at)); break;
        case 1: assert_ok(gait_pawn_move_by(world, thing->pawn, in_cube(random, 200), GAIT_MOVE_THROUGH, NULL)); break;
        case 2: assert_ok(gait_pawn_set_up(world, thing->pawn, any_direction(random))); break;
        case 3: assert_ok(gait_pawn_remove(world, thing->pawn)), *thing = any_thing(world, random, origin); break;
        case 8: assert_ok(gait_collider_teleport(world, thing->collider, any_pose(random, at))); break;
        case 9:
            assert_ok(gait_collider_remove(world, thing->collider)), *thing = any_thing(world, random, origin);
            break;
        default: break;
        }
    }
}

static void choose_filter(Setting *setting, Random *random) {
    gait_filter *filter = &setting->filter;
    bool by_layer = one_in(random, 2);
    *filter =
        (gait_filter){by_layer, (uint32_t)below(random, 8), setting->ignored_pawns, 0, setting->ignored_colliders};
    for (Thing *thing = setting->things; thing < setting->things + THINGS; thing++) {
        bool ignored = one_in(random, 5);
        if (ignored && thing->pawn.id) setting->ignored_pawns[filter->ignored_pawn_count++] = thing->pawn;
        else if (ignored) setting->ignored_colliders[filter->ignored_collider_count++] = thing->collider;
        thing->seen = !ignored && (by_layer ? filter->layers & thing->layer_bit : !thing->trigger);
        thing->piece = piece_of(setting->world, thing);
    }
}

/* Up to `time`, the axis sweeps a parallelogram. */
static double least_gap(const Mover *mover, double time, const Piece *piece) {
    Vec from = v_step(mover->from, mover->way, time), to = v_step(mover->to, mover->way, time);
    Pair one = pair_with_triangle(piece->corner[0], piece->corner[1], (Vec[]){mover->from, mover->to, from});
    Pair other = pair_with_triangle(piece->corner[0], piece->corner[1], (Vec[]){mover->to, to, from});
    return min_of(one.distance, other.distance) - mover->radius - piece->radius;
}

static void check_hit(const Setting *setting, const Mover *mover, const gait_hit *hit) {
    int named = 0;
    for (const Thing *thing = setting->things; thing < setting->things + THINGS; thing++) {
        if (thing->seen && !hit->started_inside)
            assert_at_least(least_gap(mover, hit->fraction, &thing->piece), -EXACT);
        if (thing->pawn.id != hit->pawn.id || thing->collider.id != hit->collider.id) continue;
        named += thing->seen;
        double gap = oracle_gap_at(mover, hit->fraction, &thing->piece);
        if (hit->started_inside) assert_at_most(gap, 0);
        else assert_near(fabs(gap) + fabs(oracle_point_gap(hit->point, &thing->piece)), 0, EXACT);
    }
    assert_int_equal(named, gait_hit_found(hit));
    assert_near(hit->distance, hit->fraction * v_size(mover->way), EXACT);
    Vec feet = v_add(v_step(mover->from, mover->way, hit->fraction), (Vec){0, 0, -mover->radius});
    assert_at_most(v_distance(hit->position, feet), EXACT);
}

static void check_overlaps(const Setting *setting, const Mover *mover, const gait_overlaps *found) {
    size_t listed = 0;
    for (const Thing *thing = setting->things; thing < setting->things + THINGS; thing++) {
        int times = 0;
        for (size_t i = 0; i < found->pawn_count; i++) times += found->pawns[i].id == thing->pawn.id;
        for (size_t i = 0; i < found->collider_count; i++) times += found->colliders[i].id == thing->collider.id;
        assert_int_equal(times, thing->seen && least_gap(mover, 0, &thing->piece) < 0);
        listed += (size_t)times;
    }
    assert_int_equal(listed, found->pawn_count + found->collider_count);
    for (size_t i = 1; i < found->pawn_count; i++) assert_true(found->pawns[i - 1].id < found->pawns[i].id);
    for (size_t i = 1; i < found->collider_count; i++) assert_true(found->colliders[i - 1].id < found->colliders[i].id);
}

PROPERTY(queries_see_what_their_filter_lets_them_where_it_now_is, 150) {
    Setting setting = {new_world(60)};
    Vec origin = one_in(random, 3) ? in_cube(random, 1.1e6) : v_all(0);
    for (int i = 0; i < THINGS; i++) setting.things[i] = any_thing(setting.world, random, origin);
    for (int i = 0; i < 30; i++) {
        if (i % 10 == 5) stir(&setting, random, origin);
        choose_filter(&setting, random);
        double radius = i % 2 ? of_any_size(random, 1, 200) : 0, height = between(random, 0, 5) * radius;
        Vec from = v_add(origin, in_cube(random, 500)), to = v_add(origin, in_cube(random, 500));
        Mover mover = {v_add(from, (Vec){0, 0, radius}), v_add(from, (Vec){0, 0, max_of(height - radius, radius)}),
                       radius, v_sub(to, from)};
        gait_hit hit;
        gait_overlaps found;
        if (radius > 0)
            assert_ok(gait_world_sweep(setting.world, (gait_capsule){radius, height}, from, to, &setting.filter, &hit));
        else assert_ok(gait_world_raycast(setting.world, from, to, &setting.filter, &hit));
        check_hit(&setting, &mover, &hit);
        assert_ok(gait_world_overlap(setting.world, (gait_capsule){radius, height}, from, &setting.filter, &found));
        check_overlaps(&setting, &mover, &found);
    }
    gait_world_destroy(setting.world);
}

static gait_hit ray(gait_world *world, Vec from, Vec to) {
    gait_hit hit;
    assert_ok(gait_world_raycast(world, from, to, NULL, &hit));
    return hit;
}

TEST(of_hits_equally_far_a_collider_comes_first_and_then_the_lower_id) {
    gait_world *world = new_world(60);
    gait_pawn first = spawn_at(world, (Vec){134.1, 0, -50});
    spawn_at(world, (Vec){134.1, 0, -70});
    Vec from = {0.3, 0, 0}, to = {700, 0, 0};
    for (int i = 1; i < 20; i++) add_box(world, (Vec){100.1, -i * 0.7, -50}, (Vec){100.1 + 3.3 * (i * 7 % 20), 50, 50});
    for (uint32_t id = 1; id < 20; id++) {
        assert_int_equal(ray(world, from, to).collider.id, id);
        assert_ok(gait_collider_remove(world, gait_world_collider_by_id(world, id)));
    }
    assert_int_equal(ray(world, from, to).pawn.id, first.id);
    gait_world_destroy(world);
}

TEST(a_capsule_that_touches_does_not_overlap_but_one_inside_a_solid_does) {
    gait_world *world = new_world(60);
    gait_collider floor = add_floor(world);
    const struct {
        gait_capsule capsule;
        double z;
        size_t overlaps;
    } cases[] = {{{34, 176}, 0, 0}, {{34, 176}, -0.001, 1}, {{5, 0}, -50, 1}, {{0, 0}, -50, 1}, {{0, 0}, 0, 0}};
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        gait_overlaps found;
        assert_ok(gait_world_overlap(world, cases[i].capsule, (Vec){0, 0, cases[i].z}, NULL, &found));
        assert_int_equal(found.collider_count, cases[i].overlaps);
    }
    gait_hit hit = ray(world, (Vec){0, 0, -10}, (Vec){0, 0, 500});
    assert_true(hit.started_inside && hit.fraction == 0 && hit.collider.id == floor.id);
    assert_vec(hit.normal, 0, 0, 0, 1);
    gait_world_destroy(world);
}

TEST(a_ray_between_two_boxes_that_abut_hits_them) {
    gait_world *world = new_world(60);
    add_box(world, (Vec){-100.3, -100, -50}, (Vec){0.1, 100, 0});
    add_box(world, (Vec){0.1, -100, -50}, (Vec){77.7, 100, 0});
    gait_hit hit = ray(world, (Vec){0.1, 0, 100}, (Vec){0.1, 0, -100});
    assert_near(hit.fraction, 0.5, 1e-9);
    assert_vec(hit.face_normal, 0, 0, 0, 1);
    gait_world_destroy(world);
}

TEST(a_hundred_thousand_colliders_come_and_go_under_a_walker) {
    enum { SIDE = 317, TILE = 100 };
    gait_world *world = new_world(60);
    gait_shape *tile = gait_shape_box((Vec){TILE, TILE, 20}, NULL);
    gait_pawn walker = {0}, sitter = {0};
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++)
            add_shape(world, gait_shape_retain(tile), (gait_pose){{row * TILE, column * TILE, -10}}, NULL);
        if (row == 1) walk(world, walker = spawn_at(world, (Vec){0, 7 * TILE, 0}), 0);
        if (row == 1) sitter = spawn_at(world, (Vec){0, 8 * TILE, 0});
        step(world, 1);
    }
    gait_shape_release(tile);
    for (uint32_t id = 1; id <= SIDE * SIDE; id++) {
        if ((id - 1) % SIDE != 7) assert_ok(gait_collider_remove(world, gait_world_collider_by_id(world, id)));
        if (id % SIDE == 0) step(world, 1);
        if (id % SIDE == 0) assert_int_equal(look_at(world, walker).mode, GAIT_WALKING);
    }
    assert_int_equal(gait_world_collider_count(world), SIDE);
    assert_at_least(position_of(world, walker).x, 6000);
    assert_at_most(position_of(world, sitter).z, -1000);
    assert_int_equal(ray(world, (Vec){300 * TILE, 1e6, -5}, (Vec){300 * TILE, 0, -5}).collider.id, 300 * SIDE + 8);
    gait_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        property_test(queries_see_what_their_filter_lets_them_where_it_now_is),
        cmocka_unit_test(of_hits_equally_far_a_collider_comes_first_and_then_the_lower_id),
        cmocka_unit_test(a_capsule_that_touches_does_not_overlap_but_one_inside_a_solid_does),
        cmocka_unit_test(a_ray_between_two_boxes_that_abut_hits_them),
        cmocka_unit_test(a_hundred_thousand_colliders_come_and_go_under_a_walker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
