/* Rules that name OBJ groups and materials. SAMPLES is the folder of the fuzzers' seeds. */
#include "fixture.h"

#include <stdio.h>
#include <string.h>

#define CORNERS "v 0 0 0\nv 2 0 0\nv 0 2 0\nv 0 0 2\nv 8 0 0\nv 10 0 0\nv 8 2 0\nv 8 0 2\n"
#define FACE "f 1 2 3\n"
#define SOLID "f 1 2 3\nf 1 2 4\n"
#define FAR_SOLID "f 5 6 7\nf 5 6 8\n"
#define RULES(...)                                                                                                     \
    (&(gait_level_def){1, GAIT_Z_UP, (gait_node_rule[]){__VA_ARGS__},                                                  \
                       sizeof(gait_node_rule[]){__VA_ARGS__} / sizeof(gait_node_rule)})
#define MESH(pattern)                                                                                                  \
    { pattern, GAIT_NODE_MESH }
#define HULL(pattern)                                                                                                  \
    { pattern, GAIT_NODE_HULL }
#define SKIP(pattern)                                                                                                  \
    { pattern, GAIT_NODE_SKIP }

/* Each part as NAME=TRIANGLES, with "body" for the one that has no name. */
static const char *parts_of(const char *path, const gait_level_def *def) {
    static char text[1000];
    const gait_level *level = load(path, def);
    size_t used = 0;
    for (size_t i = 0; i < level->part_count; i++)
        used += (size_t)snprintf(text + used, sizeof text - used, "%s%s=%zu", i ? ", " : "",
                                 level->parts[i].name ? level->parts[i].name : "body",
                                 gait_shape_describe(level->parts[i].shape)->triangle_count);
    return text;
}

static void a_group_takes_all_that_lists_it(void **state) {
    (void)state;
    const char *path = SAMPLES "/obj/sketchup_groups.obj";
    assert_string_equal(parts_of(path, RULES(MESH("Door"))), "body=12, Door=24");
    assert_string_equal(parts_of(path, RULES(MESH("Do*"))), "body=12, Door=24");
    assert_string_equal(parts_of(path, RULES(MESH("Door"), SKIP("Knob"))), "body=12, Door=12");
    assert_string_equal(parts_of(path, RULES(MESH("Door"), SKIP("*"))), "Door=24");
    assert_string_equal(parts_of(path, RULES(MESH("Model"), MESH("Door"))), "Model=12, Door=24");
    assert_refused(path, RULES(MESH("Dor")), "no node 'Dor'; did you mean 'Door'?");

    /* The inner group wins in whatever order a line lists them. */
    path = write_text("level.obj", CORNERS "g House Wall\n" FACE "g House Door\n" FAR_SOLID "g Door\nf 6 7 8\n");
    assert_string_equal(parts_of(path, RULES(MESH("House"), MESH("Wall"))), "body=1, House=2, Wall=1");
    const gait_level *level = load(path, RULES(MESH("Door")));
    assert_true(level->node_count == 3 && level->group_count == 3 && level->part_count == 2);
    assert_true(level->nodes[1].part == GAIT_LEVEL_NONE && level->nodes[2].part == 1 && level->groups[2].part == 1);
    assert_vec(level->parts[1].pose.position, 9, -1, 0);
    assert_vec(level->groups[0].bounds.max, 10, 0, 2);
}

static void a_group_is_found_at_the_end_of_a_long_line(void **state) {
    (void)state;
    char text[2000];
    snprintf(text, sizeof text, CORNERS FACE "g Mesh1 %0300d\tDoor\n" FACE "g Mesh1 %0300d Wall\n" FACE, 0, 0);
    assert_string_equal(parts_of(write_text("level.obj", text), RULES(MESH("Door"))), "body=2, Door=1");
}

static void a_name_with_spaces_is_still_one_name(void **state) {
    (void)state;
    const char *path =
        write_text("level.obj", CORNERS "g Door Left\n" FACE "g Door Right\n" SOLID "o Trap Door\n" FACE);
    assert_string_equal(parts_of(path, RULES(MESH("Door Left"))), "body=3, Door Left=1");
    assert_string_equal(parts_of(path, RULES(MESH("Door*"))), "body=1, Door Left=1, Door Right=2");
    assert_string_equal(parts_of(path, RULES(MESH("Door"))), "body=1, Door=3");
}

static void materials_take_faces_in_obj(void **state) {
    (void)state;
    const char *path = SAMPLES "/obj/trenchbroom_tools.obj";
    assert_string_equal(parts_of(path, RULES(SKIP("material:common/*"), HULL("material:*water*"))),
                        "body=12, *water1=12");
    assert_refused(path, RULES(SKIP("material:base/flor")), "no material 'base/flor'; did you mean 'base/floor'?");
    assert_refused(path, RULES(SKIP("base/floor")), "no node 'base/floor'");

    /* A material lasts until the next `usemtl`, and outranks its node's rule. */
    path = write_text("level.obj", CORNERS FACE "usemtl eau sal\xe9"
                                                "e \r\no A\n" SOLID "o B\n" FAR_SOLID "o Door\nusemtl wood\n" FACE
                                                "usemtl clip\n" SOLID "usemtl\n" FACE);
    assert_string_equal(parts_of(path, RULES(MESH("Door"), SKIP("material:clip"))), "body=5, Door=2");
    assert_string_equal(parts_of(path, RULES(SKIP("material:*"), MESH("material:wood"))), "body=2, wood=1");
    const gait_level *level = load(path, RULES(HULL("material:eau salée")));
    assert_int_equal(level->part_count, 3);
    assert_string_equal(level->parts[2].name, "eau salée#2");
    assert_vec(level->parts[2].pose.position, 9, -1, 0);
    assert_vec(gait_shape_describe(level->parts[2].shape)->bounds.max, 1, 1, 2);
    assert_refused(path, RULES(HULL("material:wood")), "material 'wood': ");
}

static void materials_take_faces_in_gltf(void **state) {
    (void)state;
    static const char *const paths[] = {SAMPLES "/gltf/statue.gltf", SAMPLES "/gltf/statue_meshopt.glb",
                                        SAMPLES "/gltf/statue_draco.glb"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        assert_string_equal(parts_of(paths[i], RULES(SKIP("material:bronze"))), "body=12");
        assert_string_equal(parts_of(paths[i], RULES(HULL("material:r*"))), "body=4, rock=4, rock#2=4, rock#3=4");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_takes_all_that_lists_it),
        cmocka_unit_test(a_group_is_found_at_the_end_of_a_long_line),
        cmocka_unit_test(a_name_with_spaces_is_still_one_name),
        cmocka_unit_test(materials_take_faces_in_obj),
        cmocka_unit_test(materials_take_faces_in_gltf),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
