/* Decides who takes each triangle: a node, an OBJ group that several lines list, a material, or the level's body.
 *
 * Groups, and the faces of one material in one object, are added to the reader's nodes after the file's own. So
 * whatever takes triangles is a node, and becomes a part in the same way. */
#include "level/reader.h"

#include <stdlib.h>
#include <string.h>

#define MATERIAL_PREFIX "material:"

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

/* The part of a pattern that names materials, or NULL if it names nodes. */
static const char *material_pattern(const char *pattern) {
    return strncmp(pattern, MATERIAL_PREFIX, strlen(MATERIAL_PREFIX)) == 0 ? pattern + strlen(MATERIAL_PREFIX) : NULL;
}

/* Of two rules that match, the one of higher rank wins. To have no rule ranks lowest. */
static size_t rank(const gait_level_def *def, size_t rule) {
    if (rule == GAIT_LEVEL_NONE) return 0;
    size_t letters = 0;
    for (const char *c = def->rules[rule].pattern; *c; c++) letters += *c != '*';
    return 1 + letters;
}

static size_t best_rule(const gait_level_def *def, const char *name, bool of_material) {
    size_t best = GAIT_LEVEL_NONE;
    for (size_t i = 0; i < def->rule_count; i++) {
        const char *pattern = def->rules[i].pattern, *material = material_pattern(pattern);
        if (of_material != (material != NULL) || !matches(material ? material : pattern, name)) continue;
        if (rank(def, i) > rank(def, best)) best = i;
    }
    return best;
}

static bool check_name(LevelReader *reader, const char *kind, const char *name, const char *const *names,
                       size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0) return true;
    const char *nearest = gait_nearest_name(name, names, count);
    if (nearest) return LEVEL_FAIL(reader, "no %s '%.255s'; did you mean '%s'?", kind, name, nearest);
    return LEVEL_FAIL(reader, "no %s '%.255s'", kind, name);
}

/* A pattern with no `*` must name something in the file, so that a misspelling is an error. */
static bool check_names(LevelReader *reader) {
    const char **nodes = level_allocate(reader, reader->nodes.count, sizeof *nodes);
    if (!nodes) return false;
    for (size_t i = 0; i < reader->nodes.count; i++) nodes[i] = reader->nodes.items[i].listed.name;
    const char *const *materials = (const char *const *)reader->materials.items;
    bool found = true;
    for (size_t i = 0; found && i < reader->def.rule_count; i++) {
        const char *pattern = reader->def.rules[i].pattern, *material = material_pattern(pattern);
        if (strchr(pattern, '*')) continue;
        found = material ? check_name(reader, "material", material, materials, reader->materials.count)
                         : check_name(reader, "node", pattern, nodes, reader->nodes.count);
    }
    free(nodes);
    return found;
}

static Bounds bounds_with_run(const LevelReader *reader, Bounds bounds, const LevelRun *run) {
    for (size_t t = run->first; t < run->first + run->count; t++)
        for (size_t k = 0; k < 3; k++)
            bounds = bounds_with(bounds, reader->vertices.items[reader->triangles.items[t][k]]);
    return bounds;
}

static void measure_nodes(LevelReader *reader) {
    LevelNode *nodes = reader->nodes.items;
    for (size_t i = 0; i < reader->nodes.count; i++) nodes[i].listed.bounds = NO_BOUNDS;
    for (size_t r = 0; r < reader->runs.count; r++) {
        const LevelRun *run = &reader->runs.items[r];
        if (run->source.node == GAIT_LEVEL_NONE) continue;
        Bounds *bounds = &nodes[run->source.node].listed.bounds;
        *bounds = bounds_with_run(reader, *bounds, run);
    }
    for (size_t i = reader->nodes.count; i-- > 0;) {
        if (nodes[i].parent == GAIT_LEVEL_NONE) continue;
        Bounds *outer = &nodes[nodes[i].parent].listed.bounds;
        *outer = bounds_union(*outer, nodes[i].listed.bounds);
    }
}

/* A node with no origin of its own stands at the middle of the bottom of its bounds. */
static void place_nodes(LevelReader *reader) {
    for (size_t i = 0; i < reader->nodes.count; i++) {
        gait_level_node *node = &reader->nodes.items[i].listed;
        Vec3 min = node->bounds.min, max = node->bounds.max;
        if (min.x > max.x) node->bounds = (Bounds){node->position, node->position};
        else if (!reader->nodes.items[i].has_origin)
            node->position = (Vec3){(min.x + max.x) / 2, (min.y + max.y) / 2, min.z};
    }
}

/* Finds the node that `index` holds under `key`, or adds one that has no triangles so far. */
static bool find_or_add(LevelReader *reader, json_t *index, const char *key, const char *name, size_t *node) {
    *node = level_look_up(index, key);
    if (*node != GAIT_LEVEL_NONE) return true;
    *node = reader->nodes.count;
    if (!level_add_node(reader, name, strlen(name), GAIT_LEVEL_NONE)) return false;
    reader->nodes.items[*node].listed.bounds = NO_BOUNDS;
    return level_remember(reader, index, key, *node);
}

/* Copies the next word of a line that lists groups, and moves past it. False if there is none. */
static bool next_group(const char **line, char name[GAIT_MAX_NAME + 1]) {
    if (!*line) return false;
    *line += strspn(*line, " ");
    size_t length = strcspn(*line, " ");
    level_clean_text(name, GAIT_MAX_NAME + 1, *line, length);
    *line += length;
    return length > 0;
}

static void join_group(LevelNode *group, const LevelNode *member) {
    group->listed.bounds = bounds_union(group->listed.bounds, member->listed.bounds);
    group->member_count++;
}

/* A group's members are the nodes whose line lists it, and those that have just its name. */
static bool add_groups(LevelReader *reader, json_t *groups) {
    char name[GAIT_MAX_NAME + 1];
    for (size_t i = 0; i < reader->own_node_count; i++) {
        for (const char *line = reader->nodes.items[i].groups; next_group(&line, name);) {
            size_t group;
            if (!find_or_add(reader, groups, name, name, &group)) return false;
            join_group(&reader->nodes.items[group], &reader->nodes.items[i]);
        }
    }
    reader->group_count = reader->nodes.count - reader->own_node_count;
    for (size_t i = 0; i < reader->own_node_count; i++) {
        size_t group = level_look_up(groups, reader->nodes.items[i].listed.name);
        if (group != GAIT_LEVEL_NONE) join_group(&reader->nodes.items[group], &reader->nodes.items[i]);
    }
    return true;
}

/* The group that takes a node, or GAIT_LEVEL_NONE. Its rule must outrank one that matches the node's whole line. Of
 * several the innermost wins, which is the one with fewest members, and then the first, as SketchUp lists them. */
static size_t taking_group(const LevelReader *reader, const json_t *groups, const LevelNode *node) {
    const LevelNode *nodes = reader->nodes.items;
    size_t best = GAIT_LEVEL_NONE, own_rank = rank(&reader->def, node->rule);
    char name[GAIT_MAX_NAME + 1];
    for (const char *line = node->groups; next_group(&line, name);) {
        size_t group = level_look_up(groups, name);
        if (rank(&reader->def, nodes[group].rule) <= own_rank) continue;
        if (best == GAIT_LEVEL_NONE || nodes[group].member_count < nodes[best].member_count) best = group;
    }
    return best;
}

static void choose_takers(LevelReader *reader, const json_t *groups) {
    LevelNode *nodes = reader->nodes.items;
    for (size_t i = 0; i < reader->nodes.count; i++)
        nodes[i].rule = best_rule(&reader->def, nodes[i].listed.name, false);
    for (size_t i = 0; i < reader->nodes.count; i++) {
        LevelNode *node = &nodes[i];
        size_t namesake = level_look_up(groups, node->listed.name), group = taking_group(reader, groups, node);
        if (group != GAIT_LEVEL_NONE) node->taker = group;
        else if (node->rule != GAIT_LEVEL_NONE) node->taker = namesake != GAIT_LEVEL_NONE ? namesake : i;
        else if (node->parent != GAIT_LEVEL_NONE) node->taker = nodes[node->parent].taker;
    }
    for (size_t r = 0; r < reader->runs.count; r++) {
        LevelRun *run = &reader->runs.items[r];
        run->taker = run->source.node == GAIT_LEVEL_NONE ? GAIT_LEVEL_NONE : nodes[run->source.node].taker;
    }
}

/* Each object's faces of a material are taken apart from other objects', or two pools would share one hull. */
static bool take_by_material(LevelReader *reader, const size_t *rules, json_t *pieces) {
    for (size_t r = 0; r < reader->runs.count; r++) {
        LevelRun *run = &reader->runs.items[r];
        size_t material = run->source.material;
        if (material == GAIT_LEVEL_NONE || rules[material] == GAIT_LEVEL_NONE) continue;
        bool skipped = reader->def.rules[rules[material]].use == GAIT_NODE_SKIP;
        char key[48];
        snprintf(key, sizeof key, "%zu %zu", material, skipped ? 0 : run->source.object);
        if (!find_or_add(reader, pieces, key, reader->materials.items[material], &run->taker)) return false;
        LevelNode *piece = &reader->nodes.items[run->taker];
        piece->rule = rules[material];
        piece->taker = run->taker;
        piece->listed.bounds = bounds_with_run(reader, piece->listed.bounds, run);
    }
    return true;
}

static bool apply_material_rules(LevelReader *reader) {
    size_t *rules = level_allocate(reader, reader->materials.count, sizeof *rules);
    if (!rules) return false;
    for (size_t i = 0; i < reader->materials.count; i++)
        rules[i] = best_rule(&reader->def, reader->materials.items[i], true);
    json_t *pieces = json_object();
    bool applied = take_by_material(reader, rules, pieces);
    json_decref(pieces);
    free(rules);
    return applied;
}

bool level_apply_rules(LevelReader *reader) {
    reader->own_node_count = reader->nodes.count;
    measure_nodes(reader);
    json_t *groups = json_object();
    bool named = add_groups(reader, groups) && check_names(reader);
    if (named) choose_takers(reader, groups);
    json_decref(groups);
    if (!named || !apply_material_rules(reader)) return false;
    place_nodes(reader);
    return true;
}
