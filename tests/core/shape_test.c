/* Hulls, and the trees over triangles and over boxes. */
#include "collision/box_tree.h"
#include "collision/hull.h"
#include "collision/kernels.h"
#include "collision/shape.h"
#include "support/check.h"

#include <string.h>

static Vec awkward_point(Random *random, size_t kind) {
    double angle = 30 * DEGREE * (double)below(random, 12);
    switch (kind) {
    case 0: return in_cube(random, 1);
    case 1: return on_grid(random, 1);
    case 2: return any_direction(random);
    case 3: return (Vec){cos(angle), sin(angle), (double)below(random, 3)};
    case 4: return in_box(random, (Vec){-1, -1, 0}, (Vec){1, 1, 1e-4});
    default: {
        Vec noise = in_cube(random, 1e-11);
        return v_add(on_grid(random, 2), noise);
    }
    }
}

static size_t count_edge(const uint32_t *indices, size_t count, uint32_t from, uint32_t to) {
    size_t found = 0;
    for (size_t i = 0; i < 3 * count; i++) found += indices[i] == from && indices[i - i % 3 + (i + 1) % 3] == to;
    return found;
}

PROPERTY(a_hull_is_closed_and_holds_its_points, 1000) {
    Vec points[80];
    size_t kind = below(random, 6), count;
    double size = of_any_size(random, 1, 1e4);
    Vec origin = in_cube(random, of_any_size(random, 1, 2e6));
    Frame frame = frame_of_pose(one_in(random, 2) ? any_pose(random, origin) : (gait_pose){origin});
    for (size_t i = 0; i < LENGTH_OF(points); i++)
        points[i] = point_out_of(&frame, v_times(awkward_point(random, kind), size));
    uint32_t *indices;
    assert_ok(hull_build(points, LENGTH_OF(points), &indices, &count, NULL));
    for (size_t i = 0; i < 3 * count; i++) {
        const uint32_t *face = &indices[i - i % 3];
        assert_int_equal(count_edge(indices, count, face[(i + 1) % 3], face[i % 3]), 1);
        Vec normal = triangle_normal((Vec[]){points[face[0]], points[face[1]], points[face[2]]});
        for (size_t k = 0; k < LENGTH_OF(points); k++)
            assert_at_most(v_dot(normal, v_sub(points[k], points[face[0]])), 1e-6 * (v_size(normal) + size * size));
    }
    free(indices);
}

TEST(points_in_a_cubes_faces_and_edges_are_no_corners) {
    Vec points[250];
    for (int i = 0; i < 250; i++) points[i] = v_add((Vec){i % 5, i / 5 % 5, i / 25 % 5}, v_all(2e6));
    gait_shape *hull = gait_shape_hull(points, 250, NULL);
    assert_int_equal(gait_shape_describe(hull)->triangle_count, 12);
    assert_near(gait_shape_describe(hull)->area, 96, 1e-9);
    gait_shape_release(hull);
}

PROPERTY(points_in_a_plane_on_a_line_or_on_a_spot_are_no_hull, 100) {
    Vec points[20], extent = {100.0 * below(random, 2), 0, 0};
    extent.y = 100.0 * below(random, 2);
    Frame frame = frame_of_pose(any_pose(random, in_cube(random, 2e6)));
    for (size_t i = 0; i < LENGTH_OF(points); i++) points[i] = point_out_of(&frame, in_box(random, v_all(0), extent));
    gait_error error;
    assert_null(gait_shape_hull(points, LENGTH_OF(points), &error));
    assert_non_null(strstr(error.message, "one plane"));
}

TEST(a_hull_of_many_corners_has_them_all) {
    enum { COUNT = 2000 };
    static Vec points[COUNT];
    Random random = {1};
    for (int i = 0; i < COUNT; i++) points[i] = v_times(any_direction(&random), 1000);
    gait_shape *hull = gait_shape_hull(points, COUNT, NULL);
    assert_int_equal(gait_shape_describe(hull)->triangle_count, 2 * COUNT - 4);
    gait_shape_release(hull);
}

static Bounds any_bounds(Random *random) {
    Vec low = in_cube(random, 1000);
    return (Bounds){low, v_add(low, in_box(random, v_all(0), v_all(of_any_size(random, 1, 1000))))};
}

/* Scattered, all alike, or of sizes that double and double, which makes a tree as deep as it can be. */
static gait_shape *any_soup(Random *random, size_t count) {
    Vec *corners = calloc(3 * count, sizeof *corners);
    size_t kind = below(random, 3);
    for (size_t i = 0; i < count; i++) {
        double size = kind == 2 ? 1e-2 * pow(1e10, (double)i / (double)count) : 50;
        Vec at = kind == 0 ? in_cube(random, 1000) : v_all(size);
        for (size_t k = 0; k < 3; k++)
            corners[3 * i + k] = v_add(at, kind == 1 ? (Vec){k, k * k} : in_cube(random, size));
    }
    gait_shape *shape = gait_shape_mesh(corners, 3 * count, NULL, count, NULL);
    free(corners);
    return shape;
}

PROPERTY(a_mesh_tree_finds_every_triangle_in_a_box_once, 60) {
    enum { MOST = 3000 };
    static int32_t queue[MOST + LANES], found[MOST + LANES];
    gait_shape *shape = any_soup(random, (size_t)of_any_size(random, 1, MOST));
    for (int i = 0; i < 20; i++) {
        Bounds bounds = any_bounds(random);
        FloatBounds rounded = float_bounds(bounds);
        size_t count = (i % 2 ? best_kernels() : &PORTABLE_KERNELS)->search(shape->tree.nodes, &rounded, queue, found);
        int times[MOST] = {0};
        for (size_t k = 0; k < count; k++) times[found[k]]++;
        for (size_t k = 0; k < shape->info.triangle_count; k++) {
            Bounds own = triangle_bounds(&shape->triangles[k]), loose = bounds_grown(own, 0.01);
            assert_in_range(times[k], bounds_meet(&own, &bounds), bounds_meet(&loose, &bounds));
        }
    }
    gait_shape_release(shape);
}

typedef struct Leaf {
    Bounds bounds;
    uint32_t node;
    int times_found;
} Leaf;

static void check_search(const BoxTree *tree, Leaf *leaves, size_t count, Bounds bounds) {
    BoxSearch search;
    box_search_begin(&search, tree, bounds);
    for (Leaf *leaf; (leaf = box_search_next(&search));) leaf->times_found++;
    for (Leaf *leaf = leaves; leaf < leaves + count; leaf++) {
        assert_int_equal(leaf->times_found, leaf->node && bounds_meet(&leaf->bounds, &bounds));
        leaf->times_found = 0;
    }
}

PROPERTY(a_box_tree_keeps_up_with_boxes_that_come_go_and_move, 10) {
    Leaf leaves[500] = {0};
    BoxTree tree = {0};
    for (int i = 0; i < 5000; i++) {
        Leaf *leaf = &leaves[below(random, LENGTH_OF(leaves))];
        leaf->bounds = any_bounds(random);
        if (!leaf->node) {
            leaf->node = box_tree_insert(&tree, leaf->bounds, leaf);
        } else if (one_in(random, 2)) {
            box_tree_move(&tree, leaf->node, leaf->bounds, 0);
        } else {
            box_tree_remove(&tree, leaf->node);
            leaf->node = 0;
        }
        /* A tree that was flattened before its last change must not search by the old list. */
        if (one_in(random, 2)) box_tree_flatten(&tree, one_in(random, 2) ? best_kernels() : &PORTABLE_KERNELS);
        if (i < 100 || i % 10 == 0) check_search(&tree, leaves, LENGTH_OF(leaves), any_bounds(random));
    }
    box_tree_free(&tree);
}

TEST(a_flattened_box_tree_tells_apart_what_floats_cannot) {
    const double far = 1e8, gap = 1e-4;
    Leaf leaves[100] = {0};
    BoxTree tree = {0};
    for (int i = 0; i < 100; i++) {
        leaves[i].bounds = (Bounds){{far + 2 * i * gap, -far, 0}, {far + (2 * i + 1) * gap, -far + gap, 1}};
        leaves[i].node = box_tree_insert(&tree, leaves[i].bounds, &leaves[i]);
    }
    box_tree_flatten(&tree, best_kernels());
    assert_int_equal(tree.subtree_bounds.count, MAX_BOXES);
    for (int i = 0; i < 100; i++)
        check_search(&tree, leaves, 100, (Bounds){leaves[i].bounds.max, leaves[i].bounds.max});
    box_tree_free(&tree);
}

TEST(a_box_tree_stays_shallow_when_boxes_come_in_a_row) {
    BoxTree tree = {0};
    for (int i = 0; i < 1 << 15; i++) box_tree_insert(&tree, (Bounds){{i, 0, 0}, {i + 1, 1, 1}}, &tree);
    assert_in_range(tree.nodes.items[tree.root].height, 15, 22);
    box_tree_free(&tree);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        property_test(a_hull_is_closed_and_holds_its_points),
        cmocka_unit_test(points_in_a_cubes_faces_and_edges_are_no_corners),
        property_test(points_in_a_plane_on_a_line_or_on_a_spot_are_no_hull),
        cmocka_unit_test(a_hull_of_many_corners_has_them_all),
        property_test(a_mesh_tree_finds_every_triangle_in_a_box_once),
        property_test(a_box_tree_keeps_up_with_boxes_that_come_go_and_move),
        cmocka_unit_test(a_flattened_box_tree_tells_apart_what_floats_cannot),
        cmocka_unit_test(a_box_tree_stays_shallow_when_boxes_come_in_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
