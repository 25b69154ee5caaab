/* From a reader's triangles and nodes to a level: each node that the rules gave triangles to gets a shape. */
#include "level/reader.h"
#include "math/trig.h"

#include <stdlib.h>
#include <string.h>

enum { LONG_BUILD_TRIANGLES = 500000 }; /* so many take about half a second */

/* The triangles that a node takes. */
typedef struct Claim {
    size_t triangle_count;
    Vec3 *corners; /* if it becomes a part */
    size_t corner_count;
} Claim;

typedef struct Assembly {
    LevelReader *reader;
    Claim *claims; /* by node */
    gait_level *level;
    gait_level_part *parts;
    json_t *names; /* of the parts so far, each with the last number that was put after it */
} Assembly;

/* Copies each part's corners out, and closes the body's triangles up over the gaps. */
static bool deal_triangles(Assembly *a) {
    LevelReader *reader = a->reader;
    for (size_t r = 0; r < reader->runs.count; r++) {
        LevelRun run = reader->runs.items[r];
        if (run.taker != GAIT_LEVEL_NONE) a->claims[run.taker].triangle_count += run.count;
    }
    size_t kept = 0;
    for (size_t r = 0; r < reader->runs.count; r++) {
        LevelRun run = reader->runs.items[r];
        if (run.taker == GAIT_LEVEL_NONE) {
            memmove(reader->triangles.items + kept, reader->triangles.items + run.first,
                    run.count * sizeof *reader->triangles.items);
            kept += run.count;
        } else if (reader->def.rules[reader->nodes.items[run.taker].rule].use != GAIT_NODE_SKIP) {
            Claim *taker = &a->claims[run.taker];
            if (!taker->corners) taker->corners = level_allocate(reader, 3 * taker->triangle_count, sizeof(Vec3));
            if (!taker->corners) return false;
            for (size_t t = run.first; t < run.first + run.count; t++)
                for (size_t k = 0; k < 3; k++)
                    taker->corners[taker->corner_count++] = reader->vertices.items[reader->triangles.items[t][k]];
        }
    }
    reader->triangles.count = kept;
    return true;
}

static int by_coordinates(const void *left, const void *right) {
    const Vec3 *a = left, *b = right;
    double difference = a->x != b->x ? a->x - b->x : a->y != b->y ? a->y - b->y : a->z - b->z;
    return (difference > 0) - (difference < 0);
}

static gait_shape *make_hull(Vec3 *corners, size_t count, gait_error *error) {
    qsort(corners, count, sizeof *corners, by_coordinates);
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        if (!same(corners[i], corners[distinct - 1])) corners[distinct++] = corners[i];
    return gait_shape_hull(corners, distinct, error);
}

static void move_into_frame(Vec3 *corners, size_t count, gait_pose pose) {
    Vec2 heading = direction_of(pose.yaw);
    for (size_t i = 0; i < count; i++) {
        Vec3 offset = sub(corners[i], pose.position);
        corners[i] = with_z(flat_unturn(flat(offset), heading), offset.z);
    }
}

static char *unique_name(Assembly *a, const char *name) {
    enum { SUFFIX_BYTES = 16 };
    char *unique = level_allocate(a->reader, GAIT_MAX_NAME + 1, 1), stem[GAIT_MAX_NAME + 1 - SUFFIX_BYTES];
    if (!unique) return NULL;
    snprintf(unique, GAIT_MAX_NAME + 1, "%s", name);
    level_clean_text(stem, sizeof stem, name, strlen(name));
    json_t *last = json_object_get(a->names, name);
    while (json_object_get(a->names, unique)) {
        json_integer_set(last, json_integer_value(last) + 1);
        snprintf(unique, GAIT_MAX_NAME + 1, "%s#%d", stem, (int)json_integer_value(last));
    }
    if (json_object_set_new(a->names, unique, json_integer(1)) == 0) return unique;
    free(unique);
    level_no_memory(a->reader);
    return NULL;
}

/* Whatever a shape's maker finds wrong is a fault of the file here. */
static bool refuse_shape(LevelReader *reader, size_t node, const gait_error *error) {
    const char *kind = node < reader->own_node_count + reader->group_count ? "node" : "material";
    if (node != GAIT_LEVEL_NONE)
        level_refuse(reader, "%s '%s': %s", kind, reader->nodes.items[node].listed.name, error->message);
    else level_refuse(reader, "%s", error->message);
    if (error->status == GAIT_NO_MEMORY) reader->error->status = GAIT_NO_MEMORY;
    return false;
}

static bool build_part(Assembly *a, size_t index) {
    LevelReader *reader = a->reader;
    gait_level_node *node = &reader->nodes.items[index].listed;
    Claim *c = &a->claims[index];
    if (reader->nodes.items[index].taker != index) return true;
    size_t rule_index = reader->nodes.items[index].rule;
    gait_node_rule rule = reader->def.rules[rule_index];
    if (rule.use == GAIT_NODE_SKIP) return true;
    if (!c->corners)
        return strchr(rule.pattern, '*') ||
               LEVEL_FAIL(reader, "node '%s' has no triangles to collide with", node->name);

    gait_pose pose = {.position = node->position, .yaw = node->yaw};
    move_into_frame(c->corners, c->corner_count, pose);
    gait_error error;
    gait_shape *shape = rule.use == GAIT_NODE_HULL
                            ? make_hull(c->corners, c->corner_count, &error)
                            : gait_shape_mesh(c->corners, c->corner_count, NULL, c->triangle_count, &error);
    if (!shape) return refuse_shape(reader, index, &error);
    node->part = a->level->part_count++;
    a->parts[node->part] = (gait_level_part){shape, pose, unique_name(a, node->name), rule_index};
    return a->parts[node->part].name != NULL;
}

static bool build_parts(Assembly *a) {
    LevelReader *reader = a->reader;
    if (reader->triangles.count > 0) {
        gait_error error;
        gait_shape *body = gait_shape_mesh(reader->vertices.items, reader->vertices.count, *reader->triangles.items,
                                           reader->triangles.count, &error);
        if (!body) return refuse_shape(reader, GAIT_LEVEL_NONE, &error);
        a->parts[a->level->part_count++] = (gait_level_part){.shape = body, .rule = GAIT_LEVEL_NONE};
    }
    for (size_t i = 0; i < reader->nodes.count; i++) {
        if (!build_part(a, i)) return false;
        if (a->claims[i].corners) level_report(reader, "building", (double)i / (double)reader->nodes.count, false);
    }
    return a->level->part_count > 0 || LEVEL_FAIL(reader, "no triangles are left once its nodes are skipped");
}

/* A node that has its group's name stands for that group, so it shares its part. */
static size_t part_of(const LevelReader *reader, const LevelNode *node) {
    if (node->taker == GAIT_LEVEL_NONE || node->rule == GAIT_LEVEL_NONE) return GAIT_LEVEL_NONE;
    const gait_level_node *taker = &reader->nodes.items[node->taker].listed;
    return strcmp(taker->name, node->listed.name) == 0 ? taker->part : GAIT_LEVEL_NONE;
}

static bool hand_over(LevelReader *reader, gait_level *level) {
    size_t count = reader->own_node_count + reader->group_count;
    gait_level_node *nodes = level_allocate(reader, count, sizeof *nodes);
    if (!nodes) return false;
    for (size_t i = 0; i < count; i++) {
        nodes[i] = reader->nodes.items[i].listed;
        nodes[i].part = part_of(reader, &reader->nodes.items[i]);
    }
    for (size_t i = 0; i < count; i++) reader->nodes.items[i].listed.name = NULL;
    level->nodes = nodes;
    level->node_count = reader->own_node_count;
    level->groups = nodes + level->node_count;
    level->group_count = reader->group_count;
    level->files = (const char *const *)reader->files.items;
    level->stamps = reader->stamps.items;
    level->file_count = reader->files.count;
    reader->files.items = NULL;
    reader->stamps.items = NULL;
    reader->files.count = reader->stamps.count = 0;
    return true;
}

gait_level *level_assemble(LevelReader *reader) {
    if (!level_apply_rules(reader)) return NULL;
    gait_level *level = level_allocate(reader, 1, sizeof *level);
    if (!level) return NULL;
    level_report(reader, "building", 0, reader->reported > 0 || reader->triangles.count >= LONG_BUILD_TRIANGLES);

    size_t node_count = reader->nodes.count;
    Assembly a = {reader, level_allocate(reader, node_count, sizeof *a.claims), level,
                  level_allocate(reader, node_count + 1, sizeof *a.parts), json_object()};
    level->parts = a.parts;
    bool built = a.claims && a.parts && deal_triangles(&a) && build_parts(&a) && hand_over(reader, level);
    for (size_t i = 0; a.claims && i < node_count; i++) free(a.claims[i].corners);
    free(a.claims);
    json_decref(a.names);
    if (built) return level;
    gait_level_destroy(level);
    return NULL;
}

void gait_level_destroy(gait_level *level) {
    if (!level) return;
    for (size_t i = 0; i < level->part_count; i++) {
        gait_shape_release(level->parts[i].shape);
        free((char *)level->parts[i].name);
    }
    for (size_t i = 0; i < level->node_count + level->group_count; i++) free((char *)level->nodes[i].name);
    for (size_t i = 0; i < level->file_count; i++) {
        free((char *)level->files[i]);
        free(level->stamps[i].path);
    }
    free((void *)level->parts);
    free((void *)level->nodes);
    free((void *)level->files);
    free((void *)level->stamps);
    free(level);
}
