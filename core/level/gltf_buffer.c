/* Where a glTF file's bytes are: in its own chunk, in a data URI, or in a file, which must be inside its own folder.
 * Buffer views are slices of those. */
#include "level/gltf.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { JOINED_BYTES = 2 * PATH_MAX }; /* for a folder and a name in it */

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

/* The folder that a file's path names, with every link resolved and a closing slash. */
static bool find_folder(const char *path, char folder[PATH_MAX + 1]) {
    const char *slash = strrchr(path, '/');
    char named[PATH_MAX];
    snprintf(named, sizeof named, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    if (!realpath(named, folder)) return false;
    size_t length = strlen(folder);
    if (length > 1) memcpy(folder + length, "/", 2);
    return true;
}

/* A level that is a symbolic link has two folders: the link's, which is tried first, and its target's. `real` gets the
 * buffer's path with every link resolved, since a link may lead outside them too. */
static bool locate(Gltf *g, const GltfItem *item, const json_t *uri, char path[JOINED_BYTES], char real[PATH_MAX]) {
    char name[PATH_MAX], folders[2][PATH_MAX + 1];
    if (!uri_to_path(json_string_value(uri), json_string_length(uri), name))
        return GLTF_FAIL(g, item, "uri", "is not a file's name");
    if (!leaves_folder(name)) {
        if (!find_folder(g->reader->path, folders[0]) || !realpath(g->reader->path, real) ||
            !find_folder(real, folders[1]))
            return LEVEL_FAIL(g->reader, "%s", strerror(errno));
        bool found = false;
        for (size_t i = 0; i < 2 && !found; i++) {
            snprintf(path, JOINED_BYTES, "%.*s%s", PATH_MAX, folders[i], name);
            found = realpath(path, real) != NULL;
        }
        if (!found) return GLTF_FAIL(g, item, "uri", "cannot read '%.200s': %s", name, strerror(errno));
        for (size_t i = 0; i < 2; i++)
            if (strncmp(real, folders[i], strlen(folders[i])) == 0) return true;
    }
    return GLTF_FAIL(g, item, "uri", "'%.200s' is outside the level's own folder", name);
}

static bool read_buffer_file(Gltf *g, const GltfItem *item, const json_t *uri, GltfBuffer *buffer) {
    char path[JOINED_BYTES], real[PATH_MAX];
    if (!locate(g, item, uri, path, real)) return false;
    struct stat status;
    const char *cause = NULL;
    FILE *file = level_open(real, &status, &cause);
    if (!file) return GLTF_FAIL(g, item, "uri", "cannot read '%.200s': %s", json_string_value(uri), cause);
    if (level_add_file(g->reader, path, real, &status) &&
        check_size(g, item, json_string_value(uri), (size_t)status.st_size, buffer->size))
        buffer->owned = level_allocate(g->reader, buffer->size, 1);
    bool read = buffer->owned && level_read_bytes(g->reader, file, buffer->owned, buffer->size);
    fclose(file);
    return read;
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

bool gltf_slice_buffer(Gltf *g, const GltfItem *item, GltfBytes *slice) {
    GltfItem named;
    size_t offset, size;
    if (!gltf_follow(g, item, "buffer", "buffers", &named) || !gltf_whole(g, item, "byteOffset", 0, &offset) ||
        !gltf_whole(g, item, "byteLength", GLTF_REQUIRED, &size))
        return false;
    GltfBuffer *buffer = &g->buffers[named.index];
    if (!buffer->bytes && !fill_buffer(g, &named, buffer)) return false;
    if ((uint64_t)offset + size > buffer->size)
        return GLTF_FAIL(g, item, NULL, "its byteOffset and byteLength run past the %zu bytes of buffers[%zu]",
                         buffer->size, named.index);
    *slice = (GltfBytes){buffer->bytes + offset, size};
    return true;
}

/* A compressed view may also name a buffer that holds it uncompressed, for readers without the extension. */
static bool has_plain_copy(Gltf *g, const GltfItem *view) {
    GltfItem buffer;
    return gltf_follow(g, view, "buffer", "buffers", &buffer) && gltf_has(&buffer, "uri");
}

bool gltf_open_view(Gltf *g, const GltfItem *view, GltfBytes *bytes) {
    GltfBytes *opened = &g->views[view->index];
    if (!opened->bytes) {
        GltfItem extensions, meshopt;
        if (!gltf_object(g, view, "extensions", &extensions) ||
            !gltf_object(g, &extensions, "EXT_meshopt_compression", &meshopt))
            return false;
        /* Its successor allows codecs that the library may lack, so there a plain copy is the safer choice. */
        if (!meshopt.json && !has_plain_copy(g, view) &&
            !gltf_object(g, &extensions, "KHR_meshopt_compression", &meshopt))
            return false;
        if (!(meshopt.json ? gltf_unpack_meshopt(g, &meshopt, opened) : gltf_slice_buffer(g, view, opened)))
            return false;
    }
    *bytes = *opened;
    return true;
}

void *gltf_allocate_unpacked(Gltf *g, const GltfItem *item, size_t count, size_t size) {
    g->unpacked_bytes += (uint64_t)count * size;
    if (g->unpacked_bytes > GAIT_LEVEL_MAX_UNPACKED) {
        gltf_refuse(g, item, NULL, "the compressed data is too large: the limit is %u bytes once unpacked",
                    GAIT_LEVEL_MAX_UNPACKED);
        return NULL;
    }
    if (!LEVEL_RESERVE(g->reader, &g->unpacked, g->unpacked.count + 1)) return NULL;
    return g->unpacked.items[g->unpacked.count++] = level_allocate(g->reader, count, size);
}
