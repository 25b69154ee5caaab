/* Any bytes give a sound level, or a message that names the file. LEVEL_PATH is in no folder, so no file is opened. */
#include "fuzz.h"
#include "level/reader.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BUILT = 10000 }; /* triangles; building more would only slow the search */

static void check_triangles(const LevelReader *reader) {
    for (size_t i = 0; i < reader->triangles.count; i++)
        for (int k = 0; k < 3; k++)
            if (reader->triangles.items[i][k] >= reader->vertices.count) abort();
}

static void check_level(const gait_level *level) {
    if (level->part_count == 0) abort();
    for (size_t i = 0; i < level->node_count + level->group_count; i++) {
        const gait_level_node *node = &level->nodes[i];
        if (!*node->name || !within_limit(node->position, GAIT_MAX_COORDINATE) || !(fabs(node->yaw) <= 180)) abort();
        if (node->part != GAIT_LEVEL_NONE && node->part >= level->part_count) abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const gait_node_rule rules[] = {{"D*r*", GAIT_NODE_MESH},
                                           {"Pool*", GAIT_NODE_HULL},
                                           {"*x", GAIT_NODE_SKIP},
                                           {"material:*water*", GAIT_NODE_HULL},
                                           {"material:*o*n*", GAIT_NODE_MESH}};
    FILE *file = fmemopen((void *)data, size, "rb");
    if (!file) return 0;
    gait_error error = {0};
    gait_level_def def = {100, size % 2 ? GAIT_Z_UP : GAIT_Y_UP, rules, COUNT_OF(rules)};
    LevelReader reader = level_reader_make(LEVEL_PATH, &def, &error);

    bool sound = level_read(&reader, file, size);
    if (sound) check_triangles(&reader);
    if (sound && reader.triangles.count <= MOST_BUILT) {
        gait_level *level = level_assemble(&reader);
        sound = level != NULL;
        if (level) check_level(level);
        gait_level_destroy(level);
    }
    if (!sound && strncmp(error.message, LEVEL_PATH ":", strlen(LEVEL_PATH ":")) != 0) abort();
    level_reader_free(&reader);
    fclose(file);
    return 0;
}
