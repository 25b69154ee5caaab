/* A glTF file as a document: the GLB container, its version and extensions, and checked access to fields. */
#include "level/encoding.h"
#include "level/gltf.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { GLB_HEADER = 12, CHUNK_HEADER = 8, JSON_CHUNK = 0x4e4f534a, BINARY_CHUNK = 0x004e4942, PLACE_BYTES = 200 };

static void write_place(const GltfItem *item, char place[PLACE_BYTES]) {
    if (!item || !item->key) return;
    write_place(item->parent, place);
    size_t used = strlen(place);
    snprintf(place + used, PLACE_BYTES - used, "%s%s", used ? "." : "", item->key);
    used = strlen(place);
    if (item->index != GAIT_LEVEL_NONE) snprintf(place + used, PLACE_BYTES - used, "[%zu]", item->index);
}

void gltf_refuse(Gltf *g, const GltfItem *item, const char *key, const char *format, ...) {
    char place[PLACE_BYTES] = "", cause[400];
    write_place(key ? &(GltfItem){NULL, item, key, GAIT_LEVEL_NONE} : item, place);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    level_refuse(g->reader, "%s: %s", place, cause);
}

bool gltf_object(Gltf *g, const GltfItem *item, const char *key, GltfItem *object) {
    *object = (GltfItem){json_object_get(item->json, key), item, key, GAIT_LEVEL_NONE};
    return !object->json || json_is_object(object->json) || GLTF_FAIL(g, item, key, "must be an object");
}

bool gltf_list(Gltf *g, const GltfItem *item, const char *key, json_t **list) {
    *list = json_object_get(item->json, key);
    return !*list || json_is_array(*list) || GLTF_FAIL(g, item, key, "must be a list");
}

static bool to_whole(Gltf *g, const GltfItem *item, const char *key, const json_t *json, size_t *value) {
    if (!json) return GLTF_FAIL(g, item, key, "is missing");
    double number = json_number_value(json);
    if (!json_is_number(json) || number < 0 || number != floor(number))
        return GLTF_FAIL(g, item, key, "must be a whole number from 0 up");
    if (number > GAIT_LEVEL_MAX_BYTES)
        return GLTF_FAIL(g, item, key, "%.15g is too large: the limit is %u", number, GAIT_LEVEL_MAX_BYTES);
    *value = (size_t)number;
    return true;
}

bool gltf_whole(Gltf *g, const GltfItem *item, const char *key, size_t absent, size_t *value) {
    const json_t *json = json_object_get(item->json, key);
    *value = absent;
    return (!json && absent != GLTF_REQUIRED) || to_whole(g, item, key, json, value);
}

bool gltf_numbers(Gltf *g, const GltfItem *item, const char *key, size_t count, double *numbers) {
    json_t *list;
    if (!gltf_list(g, item, key, &list)) return false;
    if (!list) return true;
    size_t size = json_array_size(list);
    if (size != count)
        return GLTF_FAIL(g, item, key, "must have %zu numbers, and has %zu%s", count, size,
                         size > count ? "; was it written with decimal commas?" : "");
    for (size_t i = 0; i < count; i++) {
        if (!json_is_number(json_array_get(list, i))) return GLTF_FAIL(g, item, key, "must hold only finite numbers");
        numbers[i] = json_number_value(json_array_get(list, i));
    }
    return true;
}

bool gltf_resolve(Gltf *g, const GltfItem *item, const char *key, const json_t *value, const char *list,
                  GltfItem *target) {
    size_t index = 0;
    if (!to_whole(g, item, key, value, &index)) return false;
    *target = (GltfItem){json_array_get(json_object_get(g->root, list), index), NULL, list, index};
    if (!target->json)
        return GLTF_FAIL(g, item, key, "%zu is out of range: '%s' has %zu", index, list, gltf_count(g, list));
    return json_is_object(target->json) || GLTF_FAIL(g, target, NULL, "must be an object");
}

bool gltf_follow(Gltf *g, const GltfItem *item, const char *key, const char *list, GltfItem *target) {
    return gltf_resolve(g, item, key, json_object_get(item->json, key), list, target);
}

/* Reads one chunk into memory of its own, with a zero after it, and counts it off `left`. */
static bool read_chunk(Gltf *g, FILE *file, size_t *left, uint32_t *type, uint8_t **bytes, size_t *size) {
    uint8_t header[CHUNK_HEADER];
    if (*left < sizeof header) return LEVEL_FAIL(g->reader, "chunk header: truncated");
    if (!level_read_bytes(g->reader, file, header, sizeof header)) return false;
    *left -= sizeof header;
    *size = gltf_u32(header);
    *type = gltf_u32(header + 4);
    if (*size > *left) return LEVEL_FAIL(g->reader, "chunk length: %zu bytes, but only %zu are left", *size, *left);
    if (*type == JSON_CHUNK && *size > GAIT_LEVEL_MAX_JSON)
        return LEVEL_FAIL(g->reader, "chunk length: the JSON is too large: the limit is %u bytes", GAIT_LEVEL_MAX_JSON);
    *left -= *size;
    *bytes = level_allocate(g->reader, *size + 1, 1);
    return *bytes && level_read_bytes(g->reader, file, *bytes, *size);
}

static bool read_glb(Gltf *g, FILE *file, size_t size, const uint8_t header[GLB_HEADER], uint8_t **kept) {
    if (size < GLB_HEADER) return LEVEL_FAIL(g->reader, "header: the file is truncated");
    size_t version = gltf_u32(header + 4), length = gltf_u32(header + 8);
    if (version != 2) return LEVEL_FAIL(g->reader, "header version: GLB %zu; only version 2 is read", version);
    if (length > size)
        return LEVEL_FAIL(g->reader, "header length: the file is truncated, at %zu of %zu bytes", size, length);

    size_t left = length < GLB_HEADER ? 0 : length - GLB_HEADER, chunk_size = 0;
    uint32_t type = 0;
    uint8_t *text = NULL;
    bool parsed = read_chunk(g, file, &left, &type, &text, &chunk_size) &&
                  (type == JSON_CHUNK || LEVEL_FAIL(g->reader, "chunk type: the first chunk must be JSON"));
    if (parsed) {
        size_t mark = encoding_of((char *)text, chunk_size).mark_size;
        parsed = gltf_parse_json(g, (char *)text + mark, chunk_size - mark);
    }
    free(text);
    if (!parsed || left < CHUNK_HEADER) return parsed;
    if (!read_chunk(g, file, &left, &type, kept, &g->binary_size)) return false;
    if (type == BINARY_CHUNK) g->binary = *kept;
    return true;
}

static bool read_document(Gltf *g, FILE *file, size_t size, uint8_t **kept) {
    uint8_t header[GLB_HEADER] = {0};
    size_t head = size < sizeof header ? size : sizeof header;
    if (!level_read_bytes(g->reader, file, header, head)) return false;
    if (memcmp(header, "glTF", 4) == 0) return read_glb(g, file, size, header, kept);

    if (size > GAIT_LEVEL_MAX_JSON)
        return LEVEL_FAIL(g->reader, "the JSON is too large: the limit is %u bytes; use GLB", GAIT_LEVEL_MAX_JSON);
    char *text = level_allocate(g->reader, size + 1, 1);
    if (!text) return false;
    memcpy(text, header, head);
    bool parsed = level_read_bytes(g->reader, file, text + head, size - head) && gltf_parse_json(g, text, size);
    free(text);
    return parsed;
}

static bool check_version(Gltf *g) {
    GltfItem top = gltf_top(g), asset;
    if (!gltf_object(g, &top, "asset", &asset)) return false;
    const char *version = json_string_value(json_object_get(asset.json, "version"));
    if (!version) return GLTF_FAIL(g, &asset, "version", "is missing or not a string, so this is not glTF 2.0");
    if (version[0] != '2' || (version[1] != '.' && version[1] != '\0'))
        return GLTF_FAIL(g, &asset, "version", "glTF %.20s; only version 2 is read", version);

    /* A later 2.x may be read as 2.0, unless the file says that it needs more. */
    if (!gltf_has(&asset, "minVersion")) return true;
    const char *least = json_string_value(json_object_get(asset.json, "minVersion"));
    char *end = NULL;
    double number = least ? strtod(least, &end) : 0;
    if (end == least) return GLTF_FAIL(g, &asset, "minVersion", "must be a version, such as \"2.0\"");
    return number <= 2 || GLTF_FAIL(g, &asset, "minVersion", "the file needs glTF %.20s; only 2.0 is read", least);
}

/* Extensions are named for what they concern, so these words also cover the ones that are yet to come. */
static bool leaves_geometry_alone(const char *extension) {
    static const char *const topics[] = {"material",      "texture",      "image",     "light",   "technique",
                                         "shader",        "blend",        "animation", "audio",   "camera",
                                         "xmp",           "metadata",     "_lod",      "outline", "visibility",
                                         "selectability", "hoverability", "variant"};
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        if (strcasestr(extension, topics[i])) return true;
    return false;
}

static bool is_read(const char *extension) {
    static const char *const read[] = {"KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "EXT_meshopt_compression",
                                       "KHR_meshopt_compression", "KHR_draco_mesh_compression"};
    for (size_t i = 0; i < COUNT_OF(read); i++)
        if (strcmp(extension, read[i]) == 0) return true;
    return false;
}

static bool check_extensions(Gltf *g) {
    const char *key = "extensionsRequired";
    GltfItem top = gltf_top(g);
    json_t *required;
    if (!gltf_list(g, &top, key, &required)) return false;
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (!name) return GLTF_FAIL(g, &top, key, "must hold only strings");
        if (!is_read(name) && !leaves_geometry_alone(name))
            return GLTF_FAIL(g, &top, key, "%.100s is not read; export the level without it", name);
    }
    return true;
}

bool level_read_gltf(LevelReader *reader, FILE *file, size_t size) {
    Gltf g = {.reader = reader};
    uint8_t *binary = NULL;
    bool read =
        read_document(&g, file, size, &binary) && check_version(&g) && check_extensions(&g) && gltf_measure_buffers(&g);
    if (read) {
        g.buffers = level_allocate(reader, gltf_count(&g, "buffers"), sizeof *g.buffers);
        g.accessors = level_allocate(reader, gltf_count(&g, "accessors"), sizeof *g.accessors);
        g.views = level_allocate(reader, gltf_count(&g, "bufferViews"), sizeof *g.views);
        read = g.buffers && g.accessors && g.views && gltf_read_scene(&g);
    }
    for (size_t i = 0; g.buffers && i < gltf_count(&g, "buffers"); i++) free(g.buffers[i].owned);
    for (size_t i = 0; i < g.unpacked.count; i++) free(g.unpacked.items[i]);
    free(g.unpacked.items);
    free(g.views);
    free(g.buffers);
    free(g.accessors);
    free(binary);
    json_decref(g.root);
    return read;
}
