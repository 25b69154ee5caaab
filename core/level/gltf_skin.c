/* Skinned meshes. By glTF's specification such a mesh ignores its own node's transform, and is placed by its joints
 * alone. A level takes it as the joints stand in the scene, with no animation. */
#include "level/gltf.h"

bool gltf_open_joints(Gltf *g, const GltfItem *attributes, GltfPrimitive *p) {
    for (size_t set = 0; set < GLTF_JOINT_SETS; set++)
        if (!gltf_open_accessor(g, attributes, gltf_joints_name(set), 4, &p->joints[set]) ||
            !gltf_open_accessor(g, attributes, gltf_weights_name(set), 4, &p->weights[set]))
            return false;
    return true;
}

bool gltf_open_skin(Gltf *g, const GltfItem *item, const Transform *to_scene, GltfSkin *skin) {
    json_t *joints;
    const GltfAccessor *inverse_binds;
    if (!gltf_list(g, item, "joints", &joints) ||
        !gltf_open_accessor(g, item, "inverseBindMatrices", 16, &inverse_binds))
        return false;
    skin->count = json_array_size(joints);
    if (inverse_binds && inverse_binds->count < skin->count)
        return GLTF_FAIL(g, item, "inverseBindMatrices", "there are fewer than its %zu joints", skin->count);
    skin->joints = level_allocate(g->reader, skin->count, sizeof *skin->joints);
    if (!skin->joints) return false;
    for (size_t i = 0; i < skin->count; i++) {
        GltfItem node;
        if (!gltf_resolve(g, item, "joints", json_array_get(joints, i), "nodes", &node)) return false;
        double matrix[16] = {0};
        if (inverse_binds) gltf_read_element(inverse_binds, i, matrix);
        Transform to_joint = inverse_binds ? from_matrix(matrix) : identity;
        skin->joints[i] = compose(&to_scene[node.index], &to_joint);
    }
    return true;
}

bool gltf_skin_vertex(Gltf *g, const GltfSkin *skin, const GltfPrimitive *p, size_t index, Vec3 *point) {
    Vec3 sum = {0};
    double total = 0;
    for (size_t set = 0; set < GLTF_JOINT_SETS && p->joints[set] && p->weights[set]; set++) {
        if (index >= p->joints[set]->count || index >= p->weights[set]->count)
            return LEVEL_FAIL(g->reader, "accessors[%zu]: vertex %zu has no joints or no weights", p->positions->index,
                              index);
        double joints[4] = {0}, weights[4] = {0};
        gltf_read_element(p->joints[set], index, joints);
        gltf_read_element(p->weights[set], index, weights);
        for (size_t k = 0; k < 4; k++) {
            if (weights[k] == 0) continue;
            if (!(joints[k] >= 0 && joints[k] < (double)skin->count))
                return LEVEL_FAIL(g->reader, "accessors[%zu]: joint %g is out of range: the skin has %zu",
                                  p->joints[set]->index, joints[k], skin->count);
            sum = along(sum, map_point(&skin->joints[(size_t)joints[k]], *point), weights[k]);
            total += weights[k];
        }
    }
    /* Weights that were stored in few bits do not quite add up to 1. A vertex with none stays where it is. */
    if (total != 0) *point = scale(sum, 1 / total);
    return true;
}
