/* A glTF scene, in two passes. The first walks the nodes and counts what their meshes would make, so that a small file
 * cannot ask for endless memory. The second writes the triangles. */
#include "level/gltf.h"
#include "math/trig.h"

#include <stdlib.h>
#include <string.h>

enum { TRIANGLES_PER_REPORT = 1 << 16 };

typedef struct Mesh {
    bool opened;
    size_t first, count; /* of the scene's primitives */
    uint64_t triangle_count;
} Mesh;

/* A node that has a mesh, once or for each of its instances. */
typedef struct Placement {
    Transform to_scene;
    const Mesh *mesh;
    size_t index;   /* among the file's nodes */
    size_t owner;   /* the nearest node with a name, among the reader's */
    size_t repeats; /* 1 without instances */
    const GltfAccessor *translations, *rotations, *scales;
    GltfSkin *skin; /* or NULL */
} Placement;

typedef struct Scene {
    Gltf *g;
    bool *visited;
    Mesh *meshes;        /* two for each of the file's: as it is, and with its joints */
    Transform *to_scene; /* for each node, if the file has skins */
    GltfSkin *skins;
    size_t *materials; /* the reader's, for each of the file's */
    size_t objects_written;
    ARRAY(GltfPrimitive) primitives;
    ARRAY(Placement) placements;
    uint64_t instance_count, triangle_count;
} Scene;

static bool read_transform(Gltf *g, const GltfItem *node, Transform *local) {
    double m[16] = {0}, translation[3] = {0, 0, 0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    if (!gltf_numbers(g, node, "matrix", 16, m) || !gltf_numbers(g, node, "translation", 3, translation) ||
        !gltf_numbers(g, node, "rotation", 4, rotation) || !gltf_numbers(g, node, "scale", 3, scale))
        return false;
    *local = gltf_has(node, "matrix") ? from_matrix(m) : from_parts(translation, rotation, scale);
    return true;
}

/* Rounded to what a file's floats can tell apart, so that a quarter turn is 90 and not 89.999998. */
static double yaw_of(const LevelReader *reader, const Transform *t) {
    const double steps_per_degree = 1e4, upright = 1e-6;
    Vec3 forward = level_to_world(reader, t->x);
    if (fabs(forward.x) + fabs(forward.y) <= upright * fabs(forward.z)) {
        Vec3 side = reader->def.up == GAIT_Y_UP ? (Vec3){0, 0, 1} : (Vec3){0, -1, 0};
        Vec3 right = level_to_world(reader, map_direction(t, side));
        forward = (Vec3){right.y, -right.x, 0};
    }
    double yaw = round(angle_of(flat(forward)) * steps_per_degree) / steps_per_degree;
    return yaw == -180 ? 180 : fabs(yaw) > 0 ? yaw : 0;
}

static bool list_materials(Scene *s) {
    const json_t *materials = json_object_get(s->g->root, "materials");
    for (size_t i = 0; i < json_array_size(materials); i++) {
        const json_t *name = json_object_get(json_array_get(materials, i), "name");
        if (!level_find_material(s->g->reader, json_string_value(name), json_string_length(name), &s->materials[i]))
            return false;
    }
    return true;
}

/* A level does not need its materials, so a primitive that names one wrongly just has none. */
static size_t material_of(const Scene *s, const GltfItem *primitive) {
    const json_t *field = json_object_get(primitive->json, "material");
    double index = json_is_number(field) ? json_number_value(field) : -1;
    return index >= 0 && index < (double)gltf_count(s->g, "materials") ? s->materials[(size_t)index] : GAIT_LEVEL_NONE;
}

static bool open_primitive(Scene *s, const GltfItem *item, bool skinned, Mesh *m) {
    Gltf *g = s->g;
    GltfItem attributes, extensions, draco;
    GltfPrimitive p = {.material = material_of(s, item)};
    if (!gltf_whole(g, item, "mode", GLTF_TRIANGLES, &p.mode) || !gltf_object(g, item, "attributes", &attributes) ||
        !gltf_object(g, item, "extensions", &extensions) ||
        !gltf_object(g, &extensions, "KHR_draco_mesh_compression", &draco))
        return false;
    if (!attributes.json) return GLTF_FAIL(g, item, "attributes", "is missing");
    if (p.mode > GLTF_FAN) return GLTF_FAIL(g, item, "mode", "%zu is not a mode of glTF", p.mode);
    if (p.mode < GLTF_TRIANGLES) return true; /* points and lines */
    if (!gltf_open_accessor(g, &attributes, "POSITION", 3, &p.positions) ||
        !gltf_open_accessor(g, item, "indices", 1, &p.indices))
        return false;
    if (!p.positions) return true;
    if (skinned && !gltf_open_joints(g, &attributes, &p)) return false;
    if (draco.json && !p.positions->bytes && !gltf_unpack_draco(g, &draco, &p)) return false;

    p.corner_count = (p.indices ? p.indices : p.positions)->count;
    p.triangle_count = p.mode == GLTF_TRIANGLES ? p.corner_count / 3 : p.corner_count < 3 ? 0 : p.corner_count - 2;
    if (p.mode == GLTF_TRIANGLES && p.corner_count % 3 != 0 && p.triangle_count <= GAIT_MAX_TRIANGLES)
        return GLTF_FAIL(g, item, NULL, "its count of %zu corners is not whole triangles", p.corner_count);
    if (p.triangle_count == 0) return true;
    if (!LEVEL_PUSH(g->reader, &s->primitives, p)) return false;
    m->count++;
    m->triangle_count += p.triangle_count;
    return true;
}

static bool open_mesh(Scene *s, const GltfItem *item, bool skinned, Mesh *m) {
    json_t *primitives;
    if (!gltf_list(s->g, item, "primitives", &primitives)) return false;
    if (!primitives) return GLTF_FAIL(s->g, item, "primitives", "is missing");
    *m = (Mesh){.opened = true, .first = s->primitives.count};
    for (size_t i = 0; i < json_array_size(primitives); i++)
        if (!open_primitive(s, &(GltfItem){json_array_get(primitives, i), item, "primitives", i}, skinned, m))
            return false;
    return true;
}

static bool open_instances(Gltf *g, const GltfItem *node, Placement *p) {
    GltfItem extensions, instancing, attributes;
    if (!gltf_object(g, node, "extensions", &extensions) ||
        !gltf_object(g, &extensions, "EXT_mesh_gpu_instancing", &instancing) ||
        !gltf_object(g, &instancing, "attributes", &attributes) ||
        !gltf_open_accessor(g, &attributes, "TRANSLATION", 3, &p->translations) ||
        !gltf_open_accessor(g, &attributes, "ROTATION", 4, &p->rotations) ||
        !gltf_open_accessor(g, &attributes, "SCALE", 3, &p->scales))
        return false;
    const GltfAccessor *given[] = {p->translations, p->rotations, p->scales}, *first = NULL;
    for (size_t i = 0; i < 3; i++) {
        if (!first) first = given[i];
        if (given[i] && given[i]->count != first->count)
            return GLTF_FAIL(g, &attributes, NULL, "their accessors must have the same count");
    }
    p->repeats = first ? first->count : 1;
    return true;
}

static bool place_mesh(Scene *s, const GltfItem *node, const Transform *to_scene, size_t owner) {
    Gltf *g = s->g;
    GltfItem item;
    if (!gltf_follow(g, node, "mesh", "meshes", &item)) return false;
    bool skinned = gltf_has(node, "skin");
    Mesh *m = &s->meshes[2 * item.index + skinned];
    Placement p = {skinned ? identity : *to_scene, m, node->index, owner};
    if (skinned) {
        GltfItem skin;
        if (!gltf_follow(g, node, "skin", "skins", &skin)) return false;
        p.skin = &s->skins[skin.index];
    }
    if ((!m->opened && !open_mesh(s, &item, skinned, m)) || !open_instances(g, node, &p)) return false;
    if (m->count == 0) return true;

    s->instance_count += (uint64_t)p.repeats * m->count;
    if (s->instance_count > GAIT_LEVEL_MAX_INSTANCES)
        return GLTF_FAIL(g, node, NULL, "too many instances: the limit is %d", GAIT_LEVEL_MAX_INSTANCES);
    s->triangle_count += p.repeats * m->triangle_count;
    if (s->triangle_count > GAIT_MAX_TRIANGLES)
        return GLTF_FAIL(g, node, NULL, "too many triangles, instances included: the limit is %d", GAIT_MAX_TRIANGLES);
    if (!LEVEL_PUSH(g->reader, &s->placements, p)) return false;
    return true;
}

/* Lists the node if it has a name, and then makes it the owner. */
static bool list_node(Gltf *g, const GltfItem *node, const Transform *to_scene, size_t *owner) {
    LevelReader *reader = g->reader;
    const json_t *name = json_object_get(node->json, "name");
    Vec3 position = level_to_world(reader, to_scene->origin);
    if (!within_limit(position, GAIT_MAX_COORDINATE))
        return GLTF_FAIL(g, node, NULL, "at scale %g it is not within the limit of %g cm from the origin",
                         reader->def.scale, GAIT_MAX_COORDINATE);
    if (json_string_length(name) == 0) return true;
    if (!level_add_node(reader, json_string_value(name), json_string_length(name), *owner)) return false;
    *owner = reader->nodes.count - 1;
    LevelNode *listed = &reader->nodes.items[*owner];
    listed->has_origin = true;
    listed->listed.position = position;
    listed->listed.yaw = yaw_of(reader, to_scene);
    return true;
}

static bool visit_list(Scene *s, const GltfItem *parent, const char *key, const Transform *to_scene, size_t owner,
                       int depth);

static bool visit(Scene *s, const GltfItem *node, const Transform *parent_to_scene, size_t owner, int depth) {
    Gltf *g = s->g;
    if (s->visited[node->index]) return GLTF_FAIL(g, node, NULL, "is in a cycle, or has more than one parent");
    if (depth > GAIT_LEVEL_MAX_DEPTH)
        return GLTF_FAIL(g, node, NULL, "is nested too deep: the limit is %d", GAIT_LEVEL_MAX_DEPTH);
    s->visited[node->index] = true;
    Transform local;
    if (!read_transform(g, node, &local)) return false;
    Transform to_scene = compose(parent_to_scene, &local);
    if (s->to_scene) s->to_scene[node->index] = to_scene;
    if (!list_node(g, node, &to_scene, &owner)) return false;
    if (gltf_has(node, "mesh") && !place_mesh(s, node, &to_scene, owner)) return false;
    return visit_list(s, node, "children", &to_scene, owner, depth + 1);
}

static bool visit_list(Scene *s, const GltfItem *parent, const char *key, const Transform *to_scene, size_t owner,
                       int depth) {
    json_t *list;
    if (!gltf_list(s->g, parent, key, &list)) return false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        GltfItem node;
        if (!gltf_resolve(s->g, parent, key, json_array_get(list, i), "nodes", &node) ||
            !visit(s, &node, to_scene, owner, depth))
            return false;
    }
    return true;
}

static bool visit_default_scene(Scene *s) {
    GltfItem top = gltf_top(s->g), chosen = {json_array_get(json_object_get(top.json, "scenes"), 0), NULL, "scenes", 0};
    if (gltf_has(&top, "scene") && !gltf_follow(s->g, &top, "scene", "scenes", &chosen)) return false;
    if (!chosen.json) return GLTF_FAIL(s->g, &top, "scenes", "there is none, so the file has no triangles");
    if (!visit_list(s, &chosen, "nodes", &identity, GAIT_LEVEL_NONE, 1)) return false;
    return s->triangle_count > 0 || GLTF_FAIL(s->g, &chosen, NULL, "has no triangles");
}

static bool add_vertex(Gltf *g, const Placement *at, const Transform *t, const GltfPrimitive *p, size_t index) {
    double v[3] = {0};
    gltf_read_element(p->positions, index, v);
    Vec3 point = {v[0], v[1], v[2]};
    if (at->skin && !gltf_skin_vertex(g, at->skin, p, index, &point)) return false;
    point = map_point(t, point);
    if (within_limit(level_to_world(g->reader, point), GAIT_MAX_COORDINATE)) return level_add_vertex(g->reader, point);
    return LEVEL_FAIL(g->reader,
                      "accessors[%zu]: vertex %zu, placed by nodes[%zu] at scale %g, is not finite or not "
                      "within the limit of %g cm from the origin",
                      p->positions->index, index, at->index, g->reader->def.scale, GAIT_MAX_COORDINATE);
}

static bool write_primitive(Scene *s, const Placement *at, const Transform *t, const GltfPrimitive *p) {
    Gltf *g = s->g;
    LevelReader *reader = g->reader;
    /* Many small primitives may share one long array of vertices. Each then takes just its own. */
    bool takes_all = p->positions->count <= p->corner_count;
    size_t base = reader->vertices.count, done = reader->triangles.count;
    for (size_t i = 0; takes_all && i < p->positions->count; i++)
        if (!add_vertex(g, at, t, p, i)) return false;
    uint32_t *out =
        level_add_triangles(reader, (LevelSource){at->owner, p->material, s->objects_written}, p->triangle_count);
    if (!out) return false;

    uint32_t first = 0, previous = 0; /* the other two corners of the triangle that the next one completes */
    for (size_t i = 0; i < p->corner_count; i++) {
        double index = (double)i;
        if (p->indices) gltf_read_element(p->indices, i, &index);
        if (index >= (double)p->positions->count)
            return LEVEL_FAIL(reader, "accessors[%zu]: index %.0f is out of range: accessors[%zu] has %zu vertices",
                              (p->indices ? p->indices : p->positions)->index, index, p->positions->index,
                              p->positions->count);
        if (!takes_all && !add_vertex(g, at, t, p, (size_t)index)) return false;
        uint32_t corner = (uint32_t)(base + (takes_all ? (size_t)index : i));
        if (p->mode == GLTF_TRIANGLES ? i % 3 == 2 : i >= 2) {
            *out++ = first;
            *out++ = previous;
            *out++ = corner;
            if (++done % TRIANGLES_PER_REPORT == 0)
                level_report(reader, "reading", (double)done / (double)s->triangle_count, false);
        }
        if (p->mode != GLTF_FAN || i == 1) first = previous;
        previous = corner;
    }
    return true;
}

static bool write_placement(Scene *s, const Placement *at) {
    if (at->skin && !at->skin->joints) {
        size_t index = (size_t)(at->skin - s->skins);
        GltfItem skin = {json_array_get(json_object_get(s->g->root, "skins"), index), NULL, "skins", index};
        if (!gltf_open_skin(s->g, &skin, s->to_scene, at->skin)) return false;
    }
    for (size_t i = 0; i < at->repeats; i++, s->objects_written++) {
        double translation[4] = {0, 0, 0}, rotation[4] = {0, 0, 0, 1}, scale[4] = {1, 1, 1};
        if (at->translations) gltf_read_element(at->translations, i, translation);
        if (at->rotations) gltf_read_element(at->rotations, i, rotation);
        if (at->scales) gltf_read_element(at->scales, i, scale);
        Transform instance = from_parts(translation, rotation, scale), t = compose(&at->to_scene, &instance);
        for (size_t k = 0; k < at->mesh->count; k++)
            if (!write_primitive(s, at, &t, &s->primitives.items[at->mesh->first + k])) return false;
    }
    return true;
}

static bool allocate_scene(Scene *s) {
    Gltf *g = s->g;
    size_t node_count = gltf_count(g, "nodes"), skin_count = gltf_count(g, "skins");
    s->visited = level_allocate(g->reader, node_count, sizeof *s->visited);
    s->meshes = level_allocate(g->reader, 2 * gltf_count(g, "meshes"), sizeof *s->meshes);
    s->materials = level_allocate(g->reader, gltf_count(g, "materials"), sizeof *s->materials);
    s->skins = level_allocate(g->reader, skin_count, sizeof *s->skins);
    if (skin_count > 0) {
        s->to_scene = level_allocate(g->reader, node_count, sizeof *s->to_scene);
        if (!s->to_scene) return false;
        for (size_t i = 0; i < node_count; i++) s->to_scene[i] = identity;
    }
    return s->visited && s->meshes && s->materials && s->skins;
}

bool gltf_read_scene(Gltf *g) {
    if (gltf_count(g, "nodes") > GAIT_LEVEL_MAX_NODES)
        return LEVEL_FAIL(g->reader, "nodes: too many: the limit is %d", GAIT_LEVEL_MAX_NODES);
    Scene s = {.g = g};
    bool read = allocate_scene(&s) && list_materials(&s) && visit_default_scene(&s);
    for (size_t i = 0; read && i < s.placements.count; i++) read = write_placement(&s, &s.placements.items[i]);
    for (size_t i = 0; s.skins && i < gltf_count(g, "skins"); i++) free(s.skins[i].joints);
    free(s.skins);
    free(s.to_scene);
    free(s.materials);
    free(s.visited);
    free(s.meshes);
    free(s.primitives.items);
    free(s.placements.items);
    return read;
}
