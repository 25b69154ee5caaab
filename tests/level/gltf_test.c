#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A square of 4 by 2, as floats and as normalized shorts, with its indices. */
static const struct {
    float points[4][3];
    uint16_t indices[6];
    int16_t packed[4][4];
} square = {{{0, 0, 0}, {4, 0, 0}, {4, 2, 0}, {0, 2, 0}},
            {0, 1, 2, 0, 2, 3},
            {{0, 0, 0}, {-32768, 0, 0}, {-32767, 32767, 0}, {0, 32767, 0}}};

/* A key that comes again in `more` replaces the one here. */
#define DOCUMENT                                                                                                       \
    "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}],\n"                                      \
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1}]}],\n"                                         \
    "'accessors':[" POINTS "," INDICES "],\n"                                                                          \
    "'bufferViews':[{'buffer':0,'byteLength':48},{'buffer':0,'byteOffset':48,'byteLength':12},\n"                      \
    "{'buffer':0,'byteOffset':60,'byteLength':32,'byteStride':8}],\n"                                                  \
    "'buffers':[{'byteLength':92,'uri':'square.bin'}],'extras':0%s%s}"
#define POINTS "{'bufferView':0,'componentType':5126,'type':'VEC3','count':4}"
#define INDICES "{'bufferView':1,'componentType':5123,'type':'SCALAR','count':6}"
#define PRIMITIVE(fields) "'meshes':[{'primitives':[{'attributes':{'POSITION':0}," fields "}]}]"
#define INSTANCED(accessor)                                                                                            \
    "'nodes':[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':" #accessor "}}}}]"

static const char *gltf(const char *more) {
    write_bytes("square.bin", &square, sizeof square);
    return write_json("level.gltf", DOCUMENT, *more ? "," : "", more);
}

static const char *with_uri(const char *path, const char *uri) {
    char buffers[5000];
    snprintf(buffers, sizeof buffers, "'buffers':[{'byteLength':92,'uri':'%s'}]", uri);
    return write_json(path, DOCUMENT, ",", buffers);
}

static void geometry_in_all_its_forms(void **state) {
    (void)state;
    static const struct {
        const char *more;
        size_t triangles;
        double area, max_x;
    } cases[] = {
        {"", 2, 8, 4},
        {PRIMITIVE("'mode':6"), 2, 8, 4},
        {PRIMITIVE("'mode':5"), 2, 8, 4},
        {"'nodes':[{'children':[1],'scale':[-2,1,1]},{'mesh':0,'translation':[-9,0,0]}]", 2, 16, 18},
        {"'nodes':[{'mesh':0,'rotation':[0,0,-0.7071,0.7071]}]", 2, 8, 2},
        {"'nodes':[{'mesh':0,'matrix':[0,3,0,0, 1,0,0,0, 0,0,1,0, 5,0,0,1]}]", 2, 24, 7},
        {"'scene':1,'scenes':[{'nodes':[0]},{'nodes':[1]}],'nodes':[{'mesh':0},{'mesh':0,'scale':[2,1,1]}]", 2, 16, 8},
        {INSTANCED(0), 8, 32, 8},
        {"'extensionsRequired':['KHR_mesh_quantization'],'accessors':[{'bufferView':2,'componentType':5122,"
         "'normalized':true,'type':'VEC3','count':4}," INDICES "]",
         2, 1, 0},
        {"'accessors':[{'componentType':5126,'type':'VEC3','count':900000000,'sparse':{'count':2,'indices':{"
         "'bufferView':1,'byteOffset':2,'componentType':5123},'values':{'bufferView':0,'byteOffset':12}}}," INDICES "]",
         1, 4, 4},
        {"'extensionsRequired':['KHR_materials_unlit','KHR_texture_basisu','KHR_lights_punctual'],"
         "'extensionsUsed':['ACME_anything'],'images':[{'uri':'missing.png'}]",
         2, 8, 4},
        {"'asset':{'version':'2.1','minVersion':'2.0'}", 2, 8, 4},
        {"'nodes':[{'children':[1],'scale':[5,5,5]},{'mesh':0,'skin':0,'translation':[9,0,0]},{}],"
         "'skins':[{'joints':[2]}]",
         2, 8, 4},
        {"'extras':[1e999,-1E+999,1e-999,NaN,-Infinity,{'\\u0000':'\\\\ud800'}]", 2, 8, 4},
        {"'materials':[{'name':'a\\ud800'},{'name':'\\udc00\\ud800\\n'},{'name':'\xed\xa0\x80\xe9'},7]," PRIMITIVE(
             "'mode':6,'material':9"),
         2, 8, 4},
        {"'buffers':[{'byteLength':92,'uri':'square.bin'},{'byteLength':9,'uri':'missing-animation.bin'}]", 2, 8, 4},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const gait_shape_info *shape = body_of(gltf(cases[i].more));
        assert_int_equal(shape->triangle_count, cases[i].triangles);
        assert_near(shape->area, cases[i].area);
        assert_near(shape->bounds.max.x, cases[i].max_x);
    }
}

static void data_uri(void **state) {
    (void)state;
    const char *document = "'buffers':[{'byteLength':48,'uri':'data:application/octet-stream;base64,"
                           "AAAAAAAAAAAAAAAAAACAQAAAAAAAAAAAAACAQAAAAEAAAAAAAAAAAAAAAEAAAAAA'}]," PRIMITIVE("'mode':6");
    assert_near(body_of(gltf(document))->area, 8);
}

static void faults_are_refused_by_field(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"oops", ":6: bad JSON at column"},
        {"'asset':{'version':'1.0'}", "asset.version: glTF 1.0"},
        {"'asset':{'version':'2.1','minVersion':'2.1'}", "asset.minVersion: the file needs glTF 2.1"},
        {"'asset':{'version':'2.0','minVersion':2}", "asset.minVersion: must be a version"},
        {"'nodes':[{'mesh':0,'scale':[1e999,1,1]}]", "nodes[0].scale: must hold only finite numbers"},
        {"'asset':{}", "asset.version: is missing"},
        {"'extensionsRequired':['ACME_voxels']", "ACME_voxels is not read"},
        {"'scene':3", "scene: 3 is out of range"},
        {"'scenes':[]", "scenes: there is none"},
        {"'nodes':[{}]", "scenes[0]: has no triangles"},
        {"'nodes':[7]", "nodes[0]: must be an object"},
        {"'nodes':[{'mesh':'0'}]", "nodes[0].mesh: must be a whole number"},
        {"'nodes':[{'mesh':-1}]", "nodes[0].mesh: must be a whole number"},
        {"'nodes':[{'mesh':0,'translation':[1,5,0,0]}]", "nodes[0].translation: must have 3 numbers, and has 4; was it "
                                                         "written with decimal commas"},
        {"'nodes':[{'mesh':0,'scale':[1e300,1,1]}]", "accessors[0]: vertex 1, placed by nodes[0]"},
        {"'nodes':[{'children':[1]},{'children':[0]}]", "nodes[0]: is in a cycle"},
        {"'nodes':[{'children':[1,1]},{'mesh':0}]", "nodes[1]: is in a cycle, or has more than one parent"},
        {PRIMITIVE("'mode':7"), "meshes[0].primitives[0].mode: 7 is not"},
        {PRIMITIVE("'mode':4"), "meshes[0].primitives[0]: its count of 4 corners"},
        {PRIMITIVE("'indices':0"), "accessors[0].type: must be SCALAR"},
        {"'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':3}," INDICES "]",
         "accessors[1]: index 3 is out of range"},
        {"'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':5}]", "accessors[0]: with its count"},
        {"'accessors':[{'bufferView':0,'componentType':5124,'type':'VEC3','count':1}]", "componentType: 5124"},
        {"'accessors':[{'componentType':5126,'type':'VEC3','count':4,'sparse':{'count':4,'indices':{'bufferView':1,"
         "'componentType':5123},'values':{'bufferView':0}}}]",
         "accessors[0].sparse.indices: they must rise"},
        {"'bufferViews':[{'buffer':0,'byteOffset':48,'byteLength':48}]", "bufferViews[0]: its byteOffset"},
        {"'bufferViews':[{'buffer':0,'byteStride':4,'byteLength':48}]", "bufferViews[0].byteStride: 4"},
        {"'buffers':[{'byteLength':93,'uri':'square.bin'}]", "buffers[0].byteLength: square.bin is truncated"},
        {"'buffers':[{'byteLength':92}]", "buffers[0].uri: is missing"},
        {"'buffers':[{'byteLength':92,'uri':'gone.bin'}]", "buffers[0].uri: cannot read 'gone.bin'"},
        {"'buffers':[{'byteLength':3,'uri':'data:;base64,AA!A'}]", "character 3 of the data"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) assert_refused(gltf(faults[i][0]), NULL, faults[i][1]);
}

static void a_small_file_cannot_ask_for_much(void **state) {
    (void)state;
    static const char *const bombs[][2] = {
        {"'accessors':[" POINTS ",{'componentType':5125,'type':'SCALAR','count':3000000000}]", "too many triangles"},
        {"'accessors':[" POINTS "," INDICES ",{'componentType':5126,'type':'VEC3','count':4e9}]," INSTANCED(2),
         "too many instances"},
        {"'accessors':[" POINTS ",{'componentType':5125,'type':'SCALAR','count':30000},"
         "{'componentType':5126,'type':'VEC3','count':10000}]," INSTANCED(2),
         "too many triangles, instances included"},
        {"'accessors':[{'componentType':5126,'type':'VEC3','count':1e30}]", "accessors[0].count: 1e+30 is too large"},
        {"'buffers':[{'byteLength':3e9},{'byteLength':3e9}]", "buffers[1].byteLength: the buffers are too large"},
    };
    for (size_t i = 0; i < sizeof bombs / sizeof *bombs; i++) assert_refused(gltf(bombs[i][0]), NULL, bombs[i][1]);

    char text[10000] = "'extras':";
    memset(text + strlen(text), '[', GAIT_LEVEL_MAX_DEPTH);
    assert_refused(gltf(text), NULL, ":6: the JSON is nested too deep");

    int used = sprintf(text, "'nodes':[");
    for (int i = 1; i <= GAIT_LEVEL_MAX_DEPTH; i++) used += sprintf(text + used, "{'children':[%d]},", i);
    sprintf(text + used, "{'mesh':0}]");
    assert_refused(gltf(text), NULL, "nodes[256]: is nested too deep");
}

static void buffers_stay_inside_the_folder(void **state) {
    (void)state;
    assert_int_equal(mkdir("map", 0700) + mkdir("map/data", 0700) + mkdir("map2", 0700), 0);
    write_bytes("square.bin", &square, sizeof square);
    write_bytes("map2/square.bin", &square, sizeof square);
    write_bytes("map/data/é 100%.bin", &square, sizeof square);
    assert_int_equal(symlink("../square.bin", "map/link.bin") + symlink("../map2", "map/door"), 0);

    static const char *const inside[] = {"data/é 100%.bin", "./data/%C3%A9%20100%25.bin", "data\\\\é 100%.bin",
                                         "data/../data/é 100%.bin"};
    for (size_t i = 0; i < sizeof inside / sizeof *inside; i++) {
        const gait_level *level = load(with_uri("map/level.gltf", inside[i]), NULL);
        assert_int_equal(level->file_count, 2);
        assert_non_null(strstr(level->files[1], "/map/data/é 100%.bin"));
    }

    char *absolute = realpath("square.bin", NULL);
    const char *const outside[] = {"../square.bin",         "%2e%2e%2fsquare.bin", "..\\\\square.bin",
                                   "data/../../square.bin", "../absent.bin",       "link.bin",
                                   "door/square.bin",       "file:square.bin",     absolute};
    for (size_t i = 0; i < sizeof outside / sizeof *outside; i++)
        assert_refused(with_uri("map/level.gltf", outside[i]), NULL, "is outside the level's own folder");
    free(absolute);
    assert_refused(with_uri("level.gltf", "square.bin%00.png"), NULL, "is not a file's name");
}

static void a_linked_level_finds_its_buffer_beside_the_link_or_the_target(void **state) {
    (void)state;
    assert_int_equal(mkdir("game", 0700) + mkdir("store", 0700), 0);
    with_uri("store/level.gltf", "data.bin");
    assert_int_equal(symlink("../store/level.gltf", "game/level.gltf"), 0);
    write_bytes("store/data.bin", &square, sizeof square);
    assert_non_null(strstr(load("game/level.gltf", NULL)->files[1], "/store/data.bin"));
    assert_int_equal(symlink("../store/data.bin", "game/data.bin"), 0);
    assert_non_null(strstr(load("game/level.gltf", NULL)->files[1], "/store/data.bin"));
    assert_int_equal(unlink("game/data.bin"), 0);
    write_bytes("game/data.bin", &square, sizeof square);
    assert_non_null(strstr(load("game/level.gltf", NULL)->files[1], "/game/data.bin"));
}

/* Files that were written a moment ago are in doubt, so this loads until they no longer are. */
static const gait_level *load_current(const char *path) {
    for (int tries = 0; tries < 5000; tries++, usleep(1000)) {
        const gait_level *level = load(path, NULL);
        if (gait_level_is_current(level)) return level;
    }
    fail_msg("%s is never current", path);
    abort();
}

static void a_level_is_current_until_any_of_its_files_changes(void **state) {
    (void)state;
    const gait_level *level = load_current(gltf(""));
    write_bytes("square.bin", &square, sizeof square);
    assert_false(gait_level_is_current(level));

    write_bytes("other.bin", &square, sizeof square);
    assert_int_equal(symlink("square.bin", "chosen.bin"), 0);
    level = load_current(with_uri("level.gltf", "chosen.bin"));
    assert_int_equal(unlink("chosen.bin"), 0);
    assert_false(gait_level_is_current(level));
    assert_int_equal(symlink("other.bin", "chosen.bin"), 0);
    assert_false(gait_level_is_current(level));

    for (int i = 0; i < 40; i++) { /* several saves fall within one step of the file system's clock */
        level = load(gltf(""), NULL);
        gltf("");
        assert_false(gait_level_is_current(level));
    }
}

static void names_keep_all_that_is_sound(void **state) {
    (void)state;
    const gait_level *level = load(gltf("'nodes':[{'mesh':0,'name':'\\ud83c\\udfc3é\\ud83c 1e999\\u0000'}]"), NULL);
    assert_string_equal(level->nodes[0].name, "🏃é? 1e999?");
}

static void a_glb_loads_whole_and_is_refused_at_every_cut(void **state) {
    (void)state;
    struct {
        uint32_t header[3], json_header[2];
        char json[1000];
        uint32_t binary_header[2];
        char binary[sizeof square];
    } glb = {{0x46546c67, 2, sizeof glb}, {sizeof glb.json, 0x4e4f534a}, "", {sizeof square, 0x004e4942}};
    FILE *file = fopen(gltf("'buffers':[{'byteLength':92}]"), "r");
    assert_in_range(fread(glb.json, 1, sizeof glb.json, file), 1, sizeof glb.json - 1);
    fclose(file);
    memcpy(glb.binary, &square, sizeof square);

    assert_near(body_of(write_bytes("LEVEL.GLB", &glb, sizeof glb))->area, 8);
    assert_near(body_of(write_bytes("misnamed.obj", &glb, sizeof glb))->area, 8);
    for (size_t size = 1; size < sizeof glb; size++) assert_refused(write_bytes("cut.glb", &glb, size), NULL, "header");
    for (size_t size = 1; size < strlen(glb.json); size++)
        assert_refused(write_bytes("cut.gltf", glb.json, size), NULL, "JSON at column");
    glb.json_header[0] = UINT32_MAX;
    assert_refused(write_bytes("bad.glb", &glb, sizeof glb), NULL, "chunk length");
}

static const char *const village =
    "'scenes':[{'nodes':[0,1,3,4]}],'nodes':[{'name':'Ground','mesh':0},"
    "{'name':'Door','mesh':0,'translation':[10,1,20],'rotation':[0,0.70710677,0,0.70710677],'children':[2]},"
    "{'name':'Knob','mesh':0,'translation':[0,0,1]},"
    "{'name':'Spawn','translation':[1,2,3],'rotation':[0,1,0,0]},{'name':'Door','mesh':0}]";

static const gait_level *load_village(gait_node_rule first, gait_node_rule second) {
    gait_node_rule rules[] = {first, second};
    return load(gltf(village), &(gait_level_def){100, GAIT_Y_UP, rules, first.pattern ? second.pattern ? 2 : 1 : 0});
}

static size_t triangles_of(const gait_level *level, size_t part) {
    return gait_shape_describe(level->parts[part].shape)->triangle_count;
}

static void nodes_come_back_with_place_and_yaw(void **state) {
    (void)state;
    const gait_level *level = load_village((gait_node_rule){0}, (gait_node_rule){0});
    assert_int_equal(level->part_count, 1);
    assert_int_equal(level->node_count, 5);
    assert_string_equal(level->nodes[2].name, "Knob");
    assert_vec(level->nodes[2].position, 1100, 2000, 100);
    assert_true(level->nodes[1].yaw == -90 && level->nodes[3].yaw == 180);
    assert_vec(level->nodes[1].bounds.min, 1000, 1600, 100);
    assert_vec(level->nodes[1].bounds.max, 1100, 2000, 300);
    assert_vec(level->nodes[3].bounds.max, 100, 300, 200);
}

static void rules_skip_nodes_and_make_parts(void **state) {
    (void)state;
    const gait_level *level = load_village((gait_node_rule){"D*r", GAIT_NODE_MESH}, (gait_node_rule){0});
    assert_int_equal(level->part_count, 3);
    assert_true(triangles_of(level, 0) == 2 && triangles_of(level, 1) == 4 && level->nodes[4].part == 2);
    assert_string_equal(level->parts[2].name, "Door#2");
    assert_vec(level->parts[1].pose.position, 1000, 2000, 100);
    assert_near(level->parts[1].pose.yaw, -90);
    assert_vec(gait_shape_describe(level->parts[1].shape)->bounds.min, 0, 0, 0);
    assert_vec(gait_shape_describe(level->parts[1].shape)->bounds.max, 400, 100, 200);

    level = load_village((gait_node_rule){"*", GAIT_NODE_SKIP}, (gait_node_rule){"Knob", GAIT_NODE_MESH});
    assert_true(level->part_count == 1 && level->node_count == 5 && level->parts[0].rule == 1);
    assert_string_equal(level->parts[0].name, "Knob");

    level = load_village((gait_node_rule){"Door", GAIT_NODE_SKIP}, (gait_node_rule){"Tree*", GAIT_NODE_MESH});
    assert_true(level->part_count == 1 && triangles_of(level, 0) == 2);

    gait_node_rule rule = {"door", GAIT_NODE_MESH};
    gait_level_def def = {1, GAIT_Y_UP, &rule, 1};
    assert_refused("level.gltf", &def, "no node 'door'; did you mean 'Door'?");
    rule = (gait_node_rule){"Spawn", GAIT_NODE_MESH};
    assert_refused("level.gltf", &def, "node 'Spawn' has no triangles");
    rule = (gait_node_rule){"Ground", GAIT_NODE_HULL};
    assert_refused("level.gltf", &def, "node 'Ground': ");
    rule = (gait_node_rule){"*", GAIT_NODE_SKIP};
    assert_refused("level.gltf", &def, "no triangles are left");
}

static void obj_objects_and_groups_are_nodes_too(void **state) {
    (void)state;
    write_text("level.obj", "v 0 0 1\nv 2 0 1\nv 0 2 1\nv 0 0 3\ng default\no Ground\nf 1 2 3\n"
                            "o  Caf\xe9 pool \r\ng a\nf 1 2 3\ng b\nf 1 2 4\ng a\nf 2 3 4\n");
    gait_node_rule rule = {"Café pool", GAIT_NODE_HULL};
    const gait_level *level = load("level.obj", &(gait_level_def){1, GAIT_Z_UP, &rule, 1});
    assert_int_equal(level->node_count, 4);
    assert_vec(level->nodes[1].position, 1, -1, 1);
    assert_int_equal(gait_shape_describe(level->parts[1].shape)->kind, GAIT_HULL);
    assert_int_equal(triangles_of(level, 1), 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(geometry_in_all_its_forms),
        cmocka_unit_test(data_uri),
        cmocka_unit_test(faults_are_refused_by_field),
        cmocka_unit_test(a_small_file_cannot_ask_for_much),
        cmocka_unit_test(buffers_stay_inside_the_folder),
        cmocka_unit_test(a_linked_level_finds_its_buffer_beside_the_link_or_the_target),
        cmocka_unit_test(a_level_is_current_until_any_of_its_files_changes),
        cmocka_unit_test(names_keep_all_that_is_sound),
        cmocka_unit_test(a_glb_loads_whole_and_is_refused_at_every_cut),
        cmocka_unit_test(nodes_come_back_with_place_and_yaw),
        cmocka_unit_test(rules_skip_nodes_and_make_parts),
        cmocka_unit_test(obj_objects_and_groups_are_nodes_too),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
