/* Compressed glTF against the plain files that it was made from. The samples named _meshopt came from `gltfpack -cc`,
 * and those named _draco from `draco_transcoder -qp 16`. */
#include "fixture.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define SAMPLE(name) SAMPLES "/gltf/" name

enum { MOST_BYTES = 8000 };

static size_t read_sample(const char *path, char bytes[MOST_BYTES]) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, MOST_BYTES, file);
    assert_in_range(size, 1, MOST_BYTES - 1);
    fclose(file);
    return size;
}

/* A copy of a sample with some bytes overwritten where `text` first occurs. */
static const char *altered(const char *path, const char *text, const char *replacement) {
    char bytes[MOST_BYTES];
    size_t size = read_sample(path, bytes);
    char *at = memmem(bytes, size, text, strlen(text));
    assert_non_null(at);
    for (size_t i = 0; replacement[i]; i++) at[i] = replacement[i];
    return write_bytes("altered.glb", bytes, size);
}

static double distance(gait_vec a, gait_vec b) { return hypot(hypot(a.x - b.x, a.y - b.y), a.z - b.z); }

static void assert_same_level(const char *plain_path, const char *path, gait_node_rule rule, double centimetres) {
    gait_level_def def = {100, GAIT_Y_UP, &rule, 1};
    gait_level *plain = gait_level_load(plain_path, &def, NULL);
    assert_non_null(plain);
    const gait_level *level = load(path, &def);
    assert_true(plain->part_count == 2 && level->part_count == 2);
    for (size_t i = 0; i < 2; i++) {
        const gait_shape_info *wanted = gait_shape_describe(plain->parts[i].shape),
                              *found = gait_shape_describe(level->parts[i].shape);
        assert_int_equal(found->triangle_count, wanted->triangle_count);
        assert_true(fabs(found->area / wanted->area - 1) < 0.005);
        assert_true(distance(level->parts[i].pose.position, plain->parts[i].pose.position) < centimetres);
        assert_true(distance(found->bounds.min, wanted->bounds.min) < centimetres);
        assert_true(distance(found->bounds.max, wanted->bounds.max) < centimetres);
    }
    gait_level_destroy(plain);
}

static void compressed_levels_are_their_plain_ones(void **state) {
    (void)state;
    gait_node_rule door = {"Door", GAIT_NODE_MESH}, statue = {"material:bronze", GAIT_NODE_MESH};
    assert_same_level(SAMPLE("yard.gltf"), SAMPLE("yard_meshopt.glb"), door, 0.1);
    assert_same_level(SAMPLE("yard.gltf"), SAMPLE("yard_draco.glb"), door, 0.1);
    /* This one has a skin, whose weights gltfpack cuts to 8 bits, and instances, which go through meshopt's filters. */
    assert_same_level(SAMPLE("statue.gltf"), SAMPLE("statue_meshopt.glb"), statue, 0.5);
    assert_same_level(SAMPLE("statue.gltf"), SAMPLE("statue_draco.glb"), statue, 0.1);
}

static void a_skinned_mesh_is_placed_by_its_joints_alone(void **state) {
    (void)state;
    gait_node_rule rule = {"material:rock", GAIT_NODE_SKIP};
    const gait_level *level = load(SAMPLE("statue.gltf"), &(gait_level_def){1, GAIT_Z_UP, &rule, 1});
    gait_bounds bounds = gait_shape_describe(level->parts[0].shape)->bounds;
    assert_vec(bounds.min, 2, -1, 0);
    assert_vec(bounds.max, 3, 0, 3);
    assert_refused(altered(SAMPLE("statue.gltf"), "[1,2],", "[1]  "), NULL, "joint 1 is out of range: the skin has 1");
}

static void faults_in_meshopt_are_refused(void **state) {
    (void)state;
    static const char *const faults[][3] = {
        {"8,\"mode\"", "6", "EXT_meshopt_compression.byteStride: must be a multiple of 4"},
        {"2,\"mode\"", "3", "byteStride: must be 2 or 4"},
        {"108}", "107", "count: 107 is not whole triangles"},
        {"TRIANGLES", "QUAD", "mode: must be ATTRIBUTES"},
        {"137,", "100", "bufferViews[0].extensions.EXT_meshopt_compression: the compressed data is damaged"},
        {"137,", "999", "run past the 196 bytes of buffers[0]"},
        {"\"byteOffset\":0,\"byteLength\":137", "\"filter\":\"ODD\"", "filter: is not a filter"},
        {"\xa0", "\xa1", "meshoptimizer is too old"},
        {"108}", "3e9", "the compressed data is too large"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        assert_refused(altered(SAMPLE("yard_meshopt.glb"), faults[i][0], faults[i][1]), NULL, faults[i][2]);
}

static void faults_in_draco_are_refused(void **state) {
    (void)state;
    const char *path = SAMPLE("yard_draco.glb");
    assert_refused(altered(path, "DRACO", "DRACO\3"), NULL, "not a mesh in Draco's format 2.2");

    /* After the header and the kind of traversal come the counts of vertices and of triangles. */
    char bytes[MOST_BYTES];
    size_t size = read_sample(path, bytes);
    char *counts = (char *)memmem(bytes, size, "DRACO", 5) + 12;
    assert_true(counts[0] == 8 && counts[1] == 12);
    counts[1] = 11;
    assert_refused(write_bytes("altered.glb", bytes, size), NULL, "the compressed data is damaged");
    memcpy(counts + 1, (char[]){-1, -1, -1, 0x7f}, 4);
    assert_refused(write_bytes("altered.glb", bytes, size), NULL, "268435455 triangles and 8 vertices are more than");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compressed_levels_are_their_plain_ones),
        cmocka_unit_test(a_skinned_mesh_is_placed_by_its_joints_alone),
        cmocka_unit_test(faults_in_meshopt_are_refused),
        cmocka_unit_test(faults_in_draco_are_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
