/* Where a glTF file's bytes are: in its own chunk, in a data URI, or in a file, which must be inside its own folder. */
#include "level/gltf.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool gltf_measure_buffers(Gltf *g) {
    GltfItem top = gltf_top(g);
    json_t *buffers;
    if (!gltf_list(g, &top, "buffers", &buffers)) return false;
    uint64_t total = 0;
    for (size_t i = 0; i < json_array_size(buffers); i++) {
        GltfItem buffer = {json_array_get(buffers, i), NULL, "buffers", i};
        size_t size;
        if (!gltf_whole(g, &buffer, "byteLength", GLTF_REQUIRED, &size)) return false;
        total += size;
        if (total > GAIT_LEVEL_MAX_BYTES)
            return GLTF_FAIL(g, &buffer, "byteLength", "the buffers are too large: the limit is %u bytes in all",
                             GAIT_LEVEL_MAX_BYTES);
    }
    return true;
}

static bool check_size(Gltf *g, const GltfItem *item, const char *source, size_t found, size_t wanted) {
    return found >= wanted ||
           GLTF_FAIL(g, item, "byteLength", "%.200s is truncated, at %zu of %zu bytes", source, found, wanted);
}

static bool decode_data_uri(Gltf *g, const GltfItem *item, const char *uri, GltfBuffer *buffer) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    static const char marker[] = ";base64,";
    const char *text = strstr(uri, marker);
    if (!text) return GLTF_FAIL(g, item, "uri", "a data URI must be base64");
    text += strlen(marker);
    size_t length = strcspn(text, "=");
    if (!check_size(g, item, "the data URI", length * 6 / 8, buffer->size)) return false;
    buffer->owned = level_allocate(g->reader, buffer->size, 1);
    if (!buffer->owned) return false;

    uint8_t values[UCHAR_MAX + 1];
    memset(values, UCHAR_MAX, sizeof values);
    for (uint8_t i = 0; alphabet[i]; i++) values[(unsigned char)alphabet[i]] = i;
    uint32_t bits = 0, held = 0;
    for (size_t i = 0, written = 0; written < buffer->size; i++) {
        uint8_t value = values[(unsigned char)text[i]];
        if (value == UCHAR_MAX) return GLTF_FAIL(g, item, "uri", "character %zu of the data is not base64", i + 1);
        bits = bits << 6 | value;
        held += 6;
        if (held < 8) continue;
        held -= 8;
        buffer->owned[written++] = (uint8_t)(bits >> held);
    }
    return true;
}

/* Exporters also write names unescaped, and with Windows' backslashes. False if it is too long or holds a zero. */
static bool uri_to_path(const char *uri, size_t length, char path[PATH_MAX]) {
    size_t used = 0;
    for (size_t i = 0; i < length; i++) {
        char c = uri[i];
        if (c == '%' && isxdigit((unsigned char)uri[i + 1]) && isxdigit((unsigned char)uri[i + 2])) {
            c = (char)strtol((char[]){uri[i + 1], uri[i + 2], '\0'}, NULL, 16);
            i += 2;
        }
        if (c == '\0' || used + 1 == PATH_MAX) return false;
        path[used++] = c == '\\' ? '/' : c;
    }
    path[used] = '\0';
    return true;
}

/* Judged by its text alone, so that the answer tells nothing of what exists outside. */
static bool leaves_folder(const char *path) {
    if (path[0] == '/' || path[strcspn(path, ":/")] == ':') return true;
    for (size_t depth = 0; *path; path += strspn(path, "/")) {
        size_t length = strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", 2) == 0) {
            if (depth-- == 0) return true;
        } else if (length != 1 || *path != '.') {
            depth++;
        }
        path += length;
    }
    return false;
}

/* Writes the path with every link resolved, since a link may lead outside too. */
static bool locate(Gltf *g, const GltfItem *item, const json_t *uri, char real[PATH_MAX]) {
    char name[PATH_MAX], folder[PATH_MAX], joined[2 * PATH_MAX];
    if (!uri_to_path(json_string_value(uri), json_string_length(uri), name))
        return GLTF_FAIL(g, item, "uri", "is not a file's name");
    if (!leaves_folder(name)) {
        if (!realpath(g->reader->path, folder)) return LEVEL_FAIL(g->reader, "%s", strerror(errno));
        strrchr(folder, '/')[1] = '\0';
        snprintf(joined, sizeof joined, "%s%s", folder, name);
        if (!realpath(joined, real))
            return GLTF_FAIL(g, item, "uri", "cannot read '%.200s': %s", name, strerror(errno));
        if (strncmp(real, folder, strlen(folder)) == 0) return true;
    }
    return GLTF_FAIL(g, item, "uri", "'%.200s' is outside the level's own folder", name);
}

static bool read_buffer_file(Gltf *g, const GltfItem *item, const json_t *uri, GltfBuffer *buffer) {
    char path[PATH_MAX];
    if (!locate(g, item, uri, path)) return false;
    size_t size = 0;
    const char *cause = NULL;
    FILE *file = level_open(path, &size, &cause);
    if (!file) return GLTF_FAIL(g, item, "uri", "cannot read '%.200s': %s", json_string_value(uri), cause);
    if (check_size(g, item, json_string_value(uri), size, buffer->size))
        buffer->owned = level_allocate(g->reader, buffer->size, 1);
    bool read = buffer->owned && level_read_bytes(g->reader, file, buffer->owned, buffer->size);
    fclose(file);
    return read && level_add_file(g->reader, path);
}

static bool fill_buffer(Gltf *g, const GltfItem *item, GltfBuffer *buffer) {
    if (!gltf_whole(g, item, "byteLength", GLTF_REQUIRED, &buffer->size)) return false;
    const json_t *uri = json_object_get(item->json, "uri");
    if (!uri && item->index == 0 && g->binary) {
        buffer->bytes = g->binary;
        return check_size(g, item, "the binary chunk", g->binary_size, buffer->size);
    }
    if (!json_is_string(uri)) return GLTF_FAIL(g, item, "uri", "is missing or not a string");
    bool embedded = strncasecmp(json_string_value(uri), "data:", strlen("data:")) == 0;
    bool filled =
        embedded ? decode_data_uri(g, item, json_string_value(uri), buffer) : read_buffer_file(g, item, uri, buffer);
    buffer->bytes = buffer->owned;
    return filled;
}

const GltfBuffer *gltf_open_buffer(Gltf *g, const GltfItem *buffer) {
    GltfBuffer *opened = &g->buffers[buffer->index];
    return opened->bytes || fill_buffer(g, buffer, opened) ? opened : NULL;
}
