/* Primitives that are compressed by KHR_draco_mesh_compression. Each is unpacked into plain arrays, which the rest of
 * the reader sees as ordinary accessors. */
#include "level/draco_shim.h"
#include "level/gltf.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "accessors read the unpacked arrays as little-endian");

/* Gives the accessor new memory for `count` elements in place of its own, and returns that memory or NULL. */
static void *replace_accessor(Gltf *g, const GltfItem *extension, const GltfAccessor **accessor, size_t count,
                              size_t width, GltfComponent component) {
    const size_t stride = width * sizeof(uint32_t);
    GltfAccessor *plain = gltf_allocate_unpacked(g, extension, 1, sizeof *plain);
    uint8_t *bytes = plain ? gltf_allocate_unpacked(g, extension, count, stride) : NULL;
    if (!bytes) return NULL;
    *plain = (GltfAccessor){*accessor ? (*accessor)->index : 0, count, width, component, false, bytes, stride};
    *accessor = plain;
    return bytes;
}

/* An attribute that the extension does not list is stored in the usual way. */
static bool unpack_attribute(Gltf *g, const GltfItem *extension, DracoMesh *mesh, size_t count, const char *name,
                             const GltfAccessor **accessor) {
    GltfItem ids;
    size_t id;
    if (!gltf_object(g, extension, "attributes", &ids)) return false;
    if (!*accessor || ((*accessor)->bytes && !gltf_has(&ids, name))) return true;
    if (!gltf_whole(g, &ids, name, GLTF_REQUIRED, &id)) return false;
    GltfAccessor declared = **accessor;
    float *values = replace_accessor(g, extension, accessor, count, declared.width, GLTF_FLOAT);
    return values && (draco_copy_attribute(mesh, (uint32_t)id, declared.width, declared.normalized, values) ||
                      GLTF_FAIL(g, &ids, name, "the compressed data has no such attribute %zu", id));
}

/* The decoder allocates what the data's header asks for, so that is held against the file's own word and the limits. */
static bool check_header(Gltf *g, const GltfItem *extension, const GltfBytes *packed, const GltfPrimitive *p) {
    DracoCounts counts;
    if (!draco_measure(packed->bytes, packed->size, &counts))
        return GLTF_FAIL(g, extension, NULL, "the data is not a mesh in Draco's format 2.2");
    size_t corners = (p->indices ? p->indices : p->positions)->count;
    if (counts.triangles > corners || counts.vertices > p->positions->count + corners)
        return GLTF_FAIL(g, extension, NULL, "its %u triangles and %u vertices are more than its accessors count",
                         counts.triangles, counts.vertices);
    g->draco_triangles += counts.triangles;
    g->draco_vertices += counts.vertices;
    if (g->draco_triangles > GAIT_MAX_TRIANGLES)
        return GLTF_FAIL(g, extension, NULL, "too many triangles: the limit is %d", GAIT_MAX_TRIANGLES);
    return g->draco_vertices <= GAIT_LEVEL_MAX_VERTICES ||
           GLTF_FAIL(g, extension, NULL, "too many vertices: the limit is %d", GAIT_LEVEL_MAX_VERTICES);
}

bool gltf_unpack_draco(Gltf *g, const GltfItem *extension, GltfPrimitive *p) {
    GltfItem view;
    GltfBytes packed;
    if (!gltf_follow(g, extension, "bufferView", "bufferViews", &view) || !gltf_open_view(g, &view, &packed) ||
        !check_header(g, extension, &packed, p))
        return false;
    DracoCounts counts;
    DracoMesh *mesh = draco_decode(packed.bytes, packed.size, &counts);
    if (!mesh) return GLTF_FAIL(g, extension, NULL, "the compressed data is damaged");

    p->mode = GLTF_TRIANGLES; /* also for a strip, which Draco holds as its triangles */
    uint32_t *indices = replace_accessor(g, extension, &p->indices, 3 * (size_t)counts.triangles, 1, GLTF_UNSIGNED_INT);
    if (indices) draco_copy_indices(mesh, indices);
    bool unpacked = indices && unpack_attribute(g, extension, mesh, counts.vertices, "POSITION", &p->positions);
    for (size_t i = 0; unpacked && i < GLTF_JOINT_SETS; i++)
        unpacked = unpack_attribute(g, extension, mesh, counts.vertices, gltf_joints_name(i), &p->joints[i]) &&
                   unpack_attribute(g, extension, mesh, counts.vertices, gltf_weights_name(i), &p->weights[i]);
    draco_free(mesh);
    return unpacked;
}
