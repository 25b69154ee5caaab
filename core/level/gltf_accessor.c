/* Typed arrays in a glTF file's buffers. Elements are decoded where they lie, so an accessor takes no memory. */
#include "level/gltf.h"

#include <math.h>
#include <string.h>

enum { MAX_STRIDE = 252 }; /* by the standard */

static size_t component_size(size_t component) {
    switch (component) {
    case GLTF_BYTE:
    case GLTF_UNSIGNED_BYTE: return 1;
    case GLTF_SHORT:
    case GLTF_UNSIGNED_SHORT: return 2;
    case GLTF_UNSIGNED_INT:
    case GLTF_FLOAT: return 4;
    default: return 0;
    }
}

static double read_component(const uint8_t *bytes, GltfComponent component, bool normalized) {
    double value, most;
    switch (component) {
    case GLTF_BYTE: value = (int8_t)bytes[0], most = INT8_MAX; break;
    case GLTF_UNSIGNED_BYTE: value = bytes[0], most = UINT8_MAX; break;
    case GLTF_SHORT: value = (int16_t)(bytes[0] | bytes[1] << 8), most = INT16_MAX; break;
    case GLTF_UNSIGNED_SHORT: value = bytes[0] | bytes[1] << 8, most = UINT16_MAX; break;
    case GLTF_UNSIGNED_INT: return gltf_u32(bytes);
    default: {
        uint32_t bits = gltf_u32(bytes);
        float number;
        memcpy(&number, &bits, sizeof number);
        return number;
    }
    }
    return normalized ? fmax(value / most, -1) : value;
}

/* Indices, which are the only scalars that a level needs, are unsigned. */
static bool read_component_type(Gltf *g, const GltfItem *item, bool is_index, GltfComponent *component) {
    size_t type;
    if (!gltf_whole(g, item, "componentType", GLTF_REQUIRED, &type)) return false;
    if (component_size(type) == 0) return GLTF_FAIL(g, item, "componentType", "%zu is not a type of glTF", type);
    if (is_index && type != GLTF_UNSIGNED_BYTE && type != GLTF_UNSIGNED_SHORT && type != GLTF_UNSIGNED_INT)
        return GLTF_FAIL(g, item, "componentType", "indices must be unsigned integers");
    *component = (GltfComponent)type;
    return true;
}

/* Finds `count` elements by the item's bufferView and byteOffset. With NULL for `stride` they are packed. */
static bool find_elements(Gltf *g, const GltfItem *item, size_t count, size_t element_size, const uint8_t **bytes,
                          size_t *stride) {
    GltfItem view;
    GltfBytes opened;
    size_t offset, step = 0;
    if (!gltf_follow(g, item, "bufferView", "bufferViews", &view) || !gltf_whole(g, item, "byteOffset", 0, &offset) ||
        (stride && !gltf_whole(g, &view, "byteStride", 0, &step)))
        return false;
    if (step == 0) step = element_size;
    if (step < element_size || step > MAX_STRIDE)
        return GLTF_FAIL(g, &view, "byteStride", "%zu is not between %zu and %d", step, element_size, MAX_STRIDE);
    uint64_t needed = (uint64_t)offset + (count ? (uint64_t)(count - 1) * step + element_size : 0);
    if (!gltf_open_view(g, &view, &opened)) return false;
    if (needed > opened.size)
        return GLTF_FAIL(g, item, NULL,
                         "with its count and byteOffset it needs %llu bytes, and bufferViews[%zu] has %zu",
                         (unsigned long long)needed, view.index, opened.size);
    *bytes = opened.bytes + offset;
    if (stride) *stride = step;
    return true;
}

static size_t sparse_index(const GltfAccessor *a, size_t i) {
    const uint8_t *bytes = a->sparse_indices + i * component_size(a->sparse_component);
    return (size_t)read_component(bytes, a->sparse_component, false);
}

static bool open_sparse(Gltf *g, const GltfItem *item, GltfAccessor *a) {
    GltfItem sparse, indices, values;
    if (!gltf_object(g, item, "sparse", &sparse)) return false;
    if (!sparse.json) return true;
    if (!gltf_whole(g, &sparse, "count", GLTF_REQUIRED, &a->sparse_count)) return false;
    g->sparse_total += a->sparse_count;
    if (g->sparse_total > GAIT_LEVEL_MAX_VERTICES)
        return GLTF_FAIL(g, &sparse, "count", "too many sparse elements: the limit is %d", GAIT_LEVEL_MAX_VERTICES);
    if (!gltf_object(g, &sparse, "indices", &indices) || !gltf_object(g, &sparse, "values", &values) ||
        !read_component_type(g, &indices, true, &a->sparse_component) ||
        !find_elements(g, &indices, a->sparse_count, component_size(a->sparse_component), &a->sparse_indices, NULL) ||
        !find_elements(g, &values, a->sparse_count, a->width * component_size(a->component), &a->sparse_values, NULL))
        return false;
    for (size_t i = 0; i < a->sparse_count; i++)
        if (sparse_index(a, i) >= a->count || (i > 0 && sparse_index(a, i) <= sparse_index(a, i - 1)))
            return GLTF_FAIL(g, &indices, NULL, "they must rise, and stay under the accessor's count");
    return true;
}

bool gltf_open_accessor(Gltf *g, const GltfItem *item, const char *key, size_t width, const GltfAccessor **accessor) {
    static const char *const types[] = {[1] = "SCALAR", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    *accessor = NULL;
    if (!gltf_has(item, key)) return true;
    GltfItem found;
    if (!gltf_follow(g, item, key, "accessors", &found)) return false;
    const char *type = json_string_value(json_object_get(found.json, "type"));
    if (!type || strcmp(type, types[width]) != 0)
        return GLTF_FAIL(g, &found, "type", "must be %s for %s", types[width], key);

    GltfAccessor *a = &g->accessors[found.index];
    *accessor = a;
    if (a->width) return true;
    a->index = found.index;
    a->width = width;
    a->normalized = width > 1 && json_is_true(json_object_get(found.json, "normalized"));
    if (!gltf_whole(g, &found, "count", GLTF_REQUIRED, &a->count) ||
        !read_component_type(g, &found, width == 1, &a->component))
        return false;
    if (gltf_has(&found, "bufferView") &&
        !find_elements(g, &found, a->count, width * component_size(a->component), &a->bytes, &a->stride))
        return false;
    return open_sparse(g, &found, a);
}

static const uint8_t *find_sparse(const GltfAccessor *a, size_t index) {
    for (size_t low = 0, high = a->sparse_count; low < high;) {
        size_t middle = (low + high) / 2, found = sparse_index(a, middle);
        if (found == index) return a->sparse_values + middle * a->width * component_size(a->component);
        if (found < index) low = middle + 1;
        else high = middle;
    }
    return NULL;
}

void gltf_read_element(const GltfAccessor *accessor, size_t index, double *components) {
    const uint8_t *bytes = find_sparse(accessor, index);
    if (!bytes && accessor->bytes) bytes = accessor->bytes + index * accessor->stride;
    size_t size = component_size(accessor->component);
    for (size_t i = 0; i < accessor->width; i++)
        components[i] = bytes ? read_component(bytes + i * size, accessor->component, accessor->normalized) : 0;
}
