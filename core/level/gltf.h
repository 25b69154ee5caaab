/* glTF 2.0, in three layers: the document and its fields, the binary data behind accessors, and the scene. */
#ifndef GAIT_LEVEL_GLTF_H
#define GAIT_LEVEL_GLTF_H

#include "level/gltf_transform.h"
#include "level/reader.h"

typedef struct GltfBytes {
    const uint8_t *bytes;
    size_t size;
} GltfBytes;

typedef struct GltfBuffer {
    const uint8_t *bytes; /* NULL until an accessor needs them */
    size_t size;
    uint8_t *owned;
} GltfBuffer;

typedef enum GltfComponent {
    GLTF_BYTE = 5120,
    GLTF_UNSIGNED_BYTE = 5121,
    GLTF_SHORT = 5122,
    GLTF_UNSIGNED_SHORT = 5123,
    GLTF_UNSIGNED_INT = 5125,
    GLTF_FLOAT = 5126
} GltfComponent;

/* Checked against its buffers, so that any element under `count` can be read. */
typedef struct GltfAccessor {
    size_t index, count;
    size_t width; /* components to an element; 0 until the accessor is opened */
    GltfComponent component;
    bool normalized;
    const uint8_t *bytes; /* NULL where all elements are zero but the sparse ones */
    size_t stride;
    size_t sparse_count;
    GltfComponent sparse_component;
    const uint8_t *sparse_indices, *sparse_values;
} GltfAccessor;

enum { GLTF_TRIANGLES = 4, GLTF_STRIP = 5, GLTF_FAN = 6 };
enum { GLTF_JOINT_SETS = 2 }; /* of four joints each, that move one vertex */

typedef struct GltfPrimitive {
    const GltfAccessor *positions, *indices;
    const GltfAccessor *joints[GLTF_JOINT_SETS], *weights[GLTF_JOINT_SETS];
    size_t mode, corner_count, triangle_count;
    size_t material; /* among the reader's */
} GltfPrimitive;

static inline const char *gltf_joints_name(size_t set) { return set ? "JOINTS_1" : "JOINTS_0"; }
static inline const char *gltf_weights_name(size_t set) { return set ? "WEIGHTS_1" : "WEIGHTS_0"; }

typedef struct Gltf {
    LevelReader *reader;
    json_t *root;
    const uint8_t *binary; /* a GLB's own chunk */
    size_t binary_size;
    GltfBuffer *buffers;
    GltfAccessor *accessors;
    size_t sparse_total;
    GltfBytes *views;       /* each is empty until it is opened */
    ARRAY(void *) unpacked; /* the memory that compressed data has grown to */
    uint64_t unpacked_bytes, draco_triangles, draco_vertices;
} Gltf;

/* A JSON object and where it is, for messages such as "meshes[2].primitives[0].mode: ...". */
typedef struct GltfItem {
    json_t *json;
    const struct GltfItem *parent; /* NULL at the top */
    const char *key;
    size_t index; /* in the list `key`, or GAIT_LEVEL_NONE */
} GltfItem;

#define GLTF_REQUIRED (SIZE_MAX - 1) /* as a field's default */

/* `key` may be NULL, to blame the item itself. */
__attribute__((format(printf, 4, 5))) void gltf_refuse(Gltf *g, const GltfItem *item, const char *key,
                                                       const char *format, ...);
#define GLTF_FAIL(g, item, key, ...) (gltf_refuse(g, item, key, __VA_ARGS__), false)

static inline GltfItem gltf_top(const Gltf *g) { return (GltfItem){.json = g->root}; }

/* Each refuses a field of the wrong type. One that is absent gives NULL for JSON, and leaves `numbers` as they are. */
bool gltf_object(Gltf *g, const GltfItem *item, const char *key, GltfItem *object);
bool gltf_list(Gltf *g, const GltfItem *item, const char *key, json_t **list);
bool gltf_whole(Gltf *g, const GltfItem *item, const char *key, size_t absent, size_t *value);
bool gltf_numbers(Gltf *g, const GltfItem *item, const char *key, size_t count, double *numbers);

/* The object in the top-level list `list` whose index is `value`, found in the item's field `key`. */
bool gltf_resolve(Gltf *g, const GltfItem *item, const char *key, const json_t *value, const char *list,
                  GltfItem *target);

/* The same for the field's own value, which must be there. */
bool gltf_follow(Gltf *g, const GltfItem *item, const char *key, const char *list, GltfItem *target);

static inline bool gltf_has(const GltfItem *item, const char *key) { return json_object_get(item->json, key) != NULL; }
static inline size_t gltf_count(const Gltf *g, const char *list) {
    return json_array_size(json_object_get(g->root, list));
}

static inline uint32_t gltf_u32(const uint8_t *bytes) {
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* Refuses buffers that are too large together, before any is read. */
bool gltf_measure_buffers(Gltf *g);

/* The bytes that the item's buffer, byteOffset and byteLength name. */
bool gltf_slice_buffer(Gltf *g, const GltfItem *item, GltfBytes *slice);

/* A buffer view's bytes, unpacked if they are compressed. */
bool gltf_open_view(Gltf *g, const GltfItem *view, GltfBytes *bytes);

/* Zeroed memory that lasts as long as the document, within GAIT_LEVEL_MAX_UNPACKED in all. NULL after an error. */
void *gltf_allocate_unpacked(Gltf *g, const GltfItem *item, size_t count, size_t size);

/* Each takes its extension's object. The second replaces the primitive's accessors. */
bool gltf_unpack_meshopt(Gltf *g, const GltfItem *extension, GltfBytes *view);
bool gltf_unpack_draco(Gltf *g, const GltfItem *extension, GltfPrimitive *primitive);

/* The accessor that the field names, which must have elements of `width` components. NULL in `accessor` if absent. */
bool gltf_open_accessor(Gltf *g, const GltfItem *item, const char *key, size_t width, const GltfAccessor **accessor);
void gltf_read_element(const GltfAccessor *accessor, size_t index, double *components);

/* Sets g->root. It may change the text, which must have a zero after it. */
bool gltf_parse_json(Gltf *g, char *text, size_t size);

/* For each joint of a skin, the map from a vertex as it is stored to the scene. */
typedef struct GltfSkin {
    Transform *joints;
    size_t count;
} GltfSkin;

/* Opens a primitive's joints and weights, for a node that has a skin. */
bool gltf_open_joints(Gltf *g, const GltfItem *attributes, GltfPrimitive *primitive);

/* `to_scene` has a map for each node of the file. The caller frees the joints. */
bool gltf_open_skin(Gltf *g, const GltfItem *item, const Transform *to_scene, GltfSkin *skin);

/* Moves the primitive's vertex `index` from where it is stored to where its joints hold it. */
bool gltf_skin_vertex(Gltf *g, const GltfSkin *skin, const GltfPrimitive *primitive, size_t index, Vec3 *point);

bool gltf_read_scene(Gltf *g);

#endif
