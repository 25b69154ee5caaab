/* Buffer views that are compressed by EXT_meshopt_compression. meshoptimizer asserts what the extension requires of
 * strides and counts, so all of that is checked here first. */
#include "level/gltf.h"

#include <meshoptimizer.h>
#include <string.h>

enum { MAX_STRIDE = 256, NEWER_VERTEX_CODEC = 0xa1 };

typedef int Decoder(void *out, size_t count, size_t stride, const unsigned char *bytes, size_t size);
typedef void Filter(void *elements, size_t count, size_t stride);

static bool is_word(const GltfItem *item, const char *key, const char *word) {
    const char *value = json_string_value(json_object_get(item->json, key));
    return value && strcmp(value, word) == 0;
}

static bool choose_decoder(Gltf *g, const GltfItem *item, size_t count, size_t stride, Decoder **decode) {
    if (is_word(item, "mode", "ATTRIBUTES")) {
        *decode = meshopt_decodeVertexBuffer;
        return (stride > 0 && stride % 4 == 0 && stride <= MAX_STRIDE) ||
               GLTF_FAIL(g, item, "byteStride", "must be a multiple of 4, from 4 to %d", MAX_STRIDE);
    }
    bool triangles = is_word(item, "mode", "TRIANGLES");
    if (!triangles && !is_word(item, "mode", "INDICES"))
        return GLTF_FAIL(g, item, "mode", "must be ATTRIBUTES, TRIANGLES or INDICES");
    if (triangles && count % 3 != 0) return GLTF_FAIL(g, item, "count", "%zu is not whole triangles", count);
    *decode = triangles ? meshopt_decodeIndexBuffer : meshopt_decodeIndexSequence;
    return stride == 2 || stride == 4 || GLTF_FAIL(g, item, "byteStride", "must be 2 or 4 for indices");
}

static bool choose_filter(Gltf *g, const GltfItem *item, size_t stride, Filter **filter) {
    *filter = NULL;
    if (!gltf_has(item, "filter") || is_word(item, "filter", "NONE")) return true;
    if (is_word(item, "filter", "OCTAHEDRAL") && (stride == 4 || stride == 8)) *filter = meshopt_decodeFilterOct;
    if (is_word(item, "filter", "QUATERNION") && stride == 8) *filter = meshopt_decodeFilterQuat;
    if (is_word(item, "filter", "EXPONENTIAL") && stride % 4 == 0) *filter = meshopt_decodeFilterExp;
    return *filter || GLTF_FAIL(g, item, "filter", "is not a filter for a byteStride of %zu", stride);
}

bool gltf_unpack_meshopt(Gltf *g, const GltfItem *extension, GltfBytes *view) {
    size_t count, stride;
    Decoder *decode;
    Filter *filter;
    GltfBytes packed;
    if (!gltf_whole(g, extension, "count", GLTF_REQUIRED, &count) ||
        !gltf_whole(g, extension, "byteStride", GLTF_REQUIRED, &stride) ||
        !choose_decoder(g, extension, count, stride, &decode) || !choose_filter(g, extension, stride, &filter) ||
        !gltf_slice_buffer(g, extension, &packed))
        return false;
    uint8_t *elements = gltf_allocate_unpacked(g, extension, count, stride);
    if (!elements) return false;
    if (decode(elements, count, stride, packed.bytes, packed.size) != 0) {
        if (packed.size > 0 && packed.bytes[0] == NEWER_VERTEX_CODEC)
            return GLTF_FAIL(g, extension, NULL,
                             "this build's meshoptimizer is too old for it; export with EXT_meshopt_compression");
        return GLTF_FAIL(g, extension, NULL, "the compressed data is damaged");
    }
    if (filter) filter(elements, count, stride);
    *view = (GltfBytes){elements, count * stride};
    return true;
}
