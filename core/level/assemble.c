/* From a reader's triangles and nodes to a level: the rules choose who takes each triangle, and each taker gets a
 * shape.
 */
#include "level/reader.h"
#include "math/trig.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { LONG_BUILD_TRIANGLES = 500000 }; /* so many take about half a second */

/* What the rules made of a node. */
typedef struct Claim {
    size_t rule;           /* its own, or GAIT_LEVEL_NONE */
    size_t taker;          /* the node whose rule takes its triangles; GAIT_LEVEL_NONE for the body */
    size_t triangle_count; /* that it takes */
    Vec3 *corners;         /* of those, if it becomes a part */
    size_t corner_count;
} Claim;

typedef struct Assembly {
    LevelReader *reader;
    Claim *claims; /* by node */
    gait_level *level;
    gait_level_part *parts;
    json_t *names; /* of the parts so far, each with the last number that was put after it */
} Assembly;

static bool matches(const char *pattern, const char *name) {
    const char *star = NULL, *resume = NULL;
    while (*name) {
        if (*pattern == '*') {
            star = ++pattern;
            resume = name;
        } else if (*pattern == *name) {
            pattern++;
            name++;
        } else if (star) {
            pattern = star;
            name = ++resume;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

static size_t best_rule(const gait_level_def *def, const char *name) {
    size_t best = GAIT_LEVEL_NONE, most = 0;
    for (size_t i = 0; i < def->rule_count; i++) {
        if (!matches(def->rules[i].pattern, name)) continue;
        size_t letters = 0;
        for (const char *c = def->rules[i].pattern; *c; c++) letters += *c != '*';
        if (best == GAIT_LEVEL_NONE || letters > most) {
            best = i;
            most = letters;
        }
    }
    return best;
}

static bool refuse_missing_node(LevelReader *reader, const char *name) {
    const char **names = level_allocate(reader, reader->nodes.count, sizeof *names);
    if (!names) return false;
    for (size_t i = 0; i < reader->nodes.count; i++) names[i] = reader->nodes.items[i].listed.name;
    const char *nearest = gait_nearest_name(name, names, reader->nodes.count);
    free(names);
    if (nearest) return LEVEL_FAIL(reader, "no node '%.255s'; did you mean '%s'?", name, nearest);
    return LEVEL_FAIL(reader, "no node '%.255s'", name);
}

static bool check_named_nodes(LevelReader *reader) {
    for (size_t i = 0; i < reader->def.rule_count; i++) {
        const char *pattern = reader->def.rules[i].pattern;
        bool found = strchr(pattern, '*') != NULL;
        for (size_t k = 0; !found && k < reader->nodes.count; k++)
            found = strcmp(pattern, reader->nodes.items[k].listed.name) == 0;
        if (!found) return refuse_missing_node(reader, pattern);
    }
    return true;
}

static void measure_nodes(LevelReader *reader) {
    const Bounds empty = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    LevelNode *nodes = reader->nodes.items;
    for (size_t i = 0; i < reader->nodes.count; i++) nodes[i].listed.bounds = empty;
    for (size_t r = 0; r < reader->runs.count; r++) {
        LevelRun run = reader->runs.items[r];
        if (run.node == GAIT_LEVEL_NONE) continue;
        Bounds *bounds = &nodes[run.node].listed.bounds;
        for (size_t t = run.first; t < run.first + run.count; t++)
            for (size_t k = 0; k < 3; k++)
                *bounds = bounds_with(*bounds, reader->vertices.items[reader->triangles.items[t][k]]);
    }
    for (size_t i = reader->nodes.count; i-- > 0;) {
        gait_level_node *node = &nodes[i].listed;
        Vec3 min = node->bounds.min, max = node->bounds.max;
        gait_level_node *parent = nodes[i].parent == GAIT_LEVEL_NONE ? NULL : &nodes[nodes[i].parent].listed;
        if (parent) parent->bounds = bounds_union(parent->bounds, node->bounds);
        if (min.x > max.x) node->bounds = (Bounds){node->position, node->position};
        else if (!nodes[i].has_origin) node->position = (Vec3){(min.x + max.x) / 2, (min.y + max.y) / 2, min.z};
    }
}

static Claim *taker_of(const Assembly *a, size_t node) {
    size_t taker = node == GAIT_LEVEL_NONE ? node : a->claims[node].taker;
    return taker == GAIT_LEVEL_NONE ? NULL : &a->claims[taker];
}

static void apply_rules(Assembly *a) {
    LevelReader *reader = a->reader;
    for (size_t i = 0; i < reader->nodes.count; i++) {
        size_t rule = best_rule(&reader->def, reader->nodes.items[i].listed.name),
               parent = reader->nodes.items[i].parent;
        a->claims[i].rule = rule;
        a->claims[i].taker = rule != GAIT_LEVEL_NONE ? i : parent != GAIT_LEVEL_NONE ? a->claims[parent].taker : parent;
    }
    for (size_t r = 0; r < reader->runs.count; r++) {
        Claim *taker = taker_of(a, reader->runs.items[r].node);
        if (taker) taker->triangle_count += reader->runs.items[r].count;
    }
}

/* Copies each part's corners out, and closes the body's triangles up over the gaps. */
static bool deal_triangles(Assembly *a) {
    LevelReader *reader = a->reader;
    size_t kept = 0;
    for (size_t r = 0; r < reader->runs.count; r++) {
        LevelRun run = reader->runs.items[r];
        Claim *taker = taker_of(a, run.node);
        if (!taker) {
            memmove(reader->triangles.items + kept, reader->triangles.items + run.first,
                    run.count * sizeof *reader->triangles.items);
            kept += run.count;
        } else if (reader->def.rules[taker->rule].use != GAIT_NODE_SKIP) {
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
static bool refuse_shape(LevelReader *reader, const char *node, const gait_error *error) {
    if (node) level_refuse(reader, "node '%s': %s", node, error->message);
    else level_refuse(reader, "%s", error->message);
    if (error->status == GAIT_NO_MEMORY) reader->error->status = GAIT_NO_MEMORY;
    return false;
}

static bool build_part(Assembly *a, size_t index) {
    LevelReader *reader = a->reader;
    gait_level_node *node = &reader->nodes.items[index].listed;
    Claim *c = &a->claims[index];
    if (c->rule == GAIT_LEVEL_NONE) return true;
    gait_node_rule rule = reader->def.rules[c->rule];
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
    if (!shape) return refuse_shape(reader, node->name, &error);
    node->part = a->level->part_count++;
    a->parts[node->part] = (gait_level_part){shape, pose, unique_name(a, node->name), c->rule};
    return a->parts[node->part].name != NULL;
}

static bool build_parts(Assembly *a) {
    LevelReader *reader = a->reader;
    if (reader->triangles.count > 0) {
        gait_error error;
        gait_shape *body = gait_shape_mesh(reader->vertices.items, reader->vertices.count, *reader->triangles.items,
                                           reader->triangles.count, &error);
        if (!body) return refuse_shape(reader, NULL, &error);
        a->parts[a->level->part_count++] = (gait_level_part){.shape = body, .rule = GAIT_LEVEL_NONE};
    }
    for (size_t i = 0; i < reader->nodes.count; i++) {
        if (!build_part(a, i)) return false;
        if (a->claims[i].corners) level_report(reader, "building", (double)i / (double)reader->nodes.count, false);
    }
    return a->level->part_count > 0 || LEVEL_FAIL(reader, "no triangles are left once its nodes are skipped");
}

static bool hand_over(LevelReader *reader, gait_level *level) {
    gait_level_node *nodes = level_allocate(reader, reader->nodes.count, sizeof *nodes);
    if (!nodes) return false;
    for (size_t i = 0; i < reader->nodes.count; i++) nodes[i] = reader->nodes.items[i].listed;
    level->nodes = nodes;
    level->node_count = reader->nodes.count;
    level->files = (const char *const *)reader->files.items;
    level->file_count = reader->files.count;
    reader->files.items = NULL;
    reader->nodes.count = reader->files.count = 0;
    return true;
}

gait_level *level_assemble(LevelReader *reader) {
    if (!check_named_nodes(reader)) return NULL;
    gait_level *level = level_allocate(reader, 1, sizeof *level);
    if (!level) return NULL;
    level_report(reader, "building", 0, reader->reported > 0 || reader->triangles.count >= LONG_BUILD_TRIANGLES);

    size_t node_count = reader->nodes.count;
    Assembly a = {reader, level_allocate(reader, node_count, sizeof *a.claims), level,
                  level_allocate(reader, node_count + 1, sizeof *a.parts), json_object()};
    level->parts = a.parts;
    bool built = a.claims && a.parts;
    if (built) {
        measure_nodes(reader);
        apply_rules(&a);
        built = deal_triangles(&a) && build_parts(&a) && hand_over(reader, level);
    }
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
    for (size_t i = 0; i < level->node_count; i++) free((char *)level->nodes[i].name);
    for (size_t i = 0; i < level->file_count; i++) free((char *)level->files[i]);
    free((void *)level->parts);
    free((void *)level->nodes);
    free((void *)level->files);
    free(level);
}
