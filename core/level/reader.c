#include "level/reader.h"
#include "level/encoding.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const double quiet_seconds = 0.5; /* a shorter load shows no progress */
static const double report_seconds = 0.1;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

LevelReader level_reader_make(const char *path, const gait_level_def *def, gait_error *error) {
    return (LevelReader){.path = path, .def = *def, .error = error, .began = now(), .materials_by_name = json_object()};
}

void level_reader_free(LevelReader *reader) {
    for (size_t i = 0; i < reader->nodes.count; i++) {
        free((char *)reader->nodes.items[i].listed.name);
        free(reader->nodes.items[i].groups);
    }
    for (size_t i = 0; i < reader->materials.count; i++) free(reader->materials.items[i]);
    for (size_t i = 0; i < reader->stamps.count; i++) free(reader->stamps.items[i].path);
    for (size_t i = 0; i < reader->files.count; i++) free(reader->files.items[i]);
    free(reader->vertices.items);
    free(reader->triangles.items);
    free(reader->runs.items);
    free(reader->nodes.items);
    free(reader->materials.items);
    json_decref(reader->materials_by_name);
    free(reader->files.items);
    free(reader->stamps.items);
}

void level_clean_text(char *out, size_t capacity, const char *text, size_t length) {
    Utf8Reader utf8 = {0};
    size_t used = 0;
    for (size_t at = 0; at < length;) {
        uint32_t character;
        size_t taken = utf8_read(&utf8, text + at, length - at, &character), size = taken;
        char *converted = taken ? NULL : encoding_convert("ISO-8859-1", "UTF-8", text + at, 1, &size);
        const char *letter = taken ? text + at : converted;
        if (!letter || character < ' ' || (character >= 0x7f && character < 0xa0)) {
            letter = character == '\t' ? " " : "?";
            size = 1;
        }
        bool fits = used + size < capacity;
        if (fits) memcpy(out + used, letter, size);
        free(converted);
        if (!fits) break;
        used += size;
        at += taken ? taken : 1;
    }
    out[used] = '\0';
    utf8_close(&utf8);
}

void level_refuse(LevelReader *reader, const char *format, ...) {
    enum { path_room = 400 }; /* of a longer path only the end is shown, so that the cause still fits */
    char text[sizeof reader->error->message];
    size_t length = strlen(reader->path), cut = length > path_room ? length - path_room : 0;
    int used = snprintf(text, sizeof text, "%s%s:", cut ? "..." : "", reader->path + cut);
    if (reader->line) used += snprintf(text + used, sizeof text - (size_t)used, "%zu:", reader->line);
    text[used++] = ' ';

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, sizeof text - (size_t)used, format, arguments);
    va_end(arguments);
    reader->error->status = GAIT_BAD_DATA;
    level_clean_text(reader->error->message, sizeof reader->error->message, text, strlen(text));
}

void level_no_memory(LevelReader *reader) {
    level_refuse(reader, "out of memory");
    reader->error->status = GAIT_NO_MEMORY;
}

static void *or_no_memory(LevelReader *reader, void *memory) {
    if (!memory) level_no_memory(reader);
    return memory;
}

void *level_allocate(LevelReader *reader, size_t count, size_t size) {
    return or_no_memory(reader, calloc(count ? count : 1, size));
}

static void report(LevelReader *reader, const char *stage, double fraction, double time) {
    reader->reported = time;
    gait_level_progress progress = {reader->path, stage, fraction, time - reader->began};
    reader->def.progress(&progress, reader->def.context);
}

void level_report(LevelReader *reader, const char *stage, double fraction, bool at_once) {
    if (!reader->def.progress) return;
    double time = now();
    if (at_once || (time - reader->began >= quiet_seconds && time - reader->reported >= report_seconds))
        report(reader, stage, fraction, time);
}

void level_report_end(LevelReader *reader) {
    if (reader->reported > 0) report(reader, NULL, 1, now());
}

bool level_add_vertex(LevelReader *reader, Vec3 in_file) {
    Vec3 point = level_to_world(reader, in_file);
    if (!within_limit(point, GAIT_MAX_COORDINATE))
        return LEVEL_FAIL(reader,
                          "the vertex (%g, %g, %g) at scale %g is not within the limit of %g cm from the origin",
                          in_file.x, in_file.y, in_file.z, reader->def.scale, GAIT_MAX_COORDINATE);
    if (reader->vertices.count == GAIT_LEVEL_MAX_VERTICES)
        return LEVEL_FAIL(reader, "too many vertices: the limit is %d", GAIT_LEVEL_MAX_VERTICES);
    return LEVEL_PUSH(reader, &reader->vertices, point);
}

uint32_t *level_add_triangles(LevelReader *reader, LevelSource source, size_t count) {
    size_t first = reader->triangles.count;
    if (count > GAIT_MAX_TRIANGLES - first) {
        level_refuse(reader, "too many triangles: the limit is %d", GAIT_MAX_TRIANGLES);
        return NULL;
    }
    if (!LEVEL_RESERVE(reader, &reader->triangles, first + count)) return NULL;
    bool continues = reader->runs.count > 0 &&
                     memcmp(&reader->runs.items[reader->runs.count - 1].source, &source, sizeof source) == 0;
    if (!continues && !LEVEL_PUSH(reader, &reader->runs, (LevelRun){source, first})) return NULL;
    reader->runs.items[reader->runs.count - 1].count += count;
    reader->triangles.count += count;
    return reader->triangles.items[first];
}

bool level_add_node(LevelReader *reader, const char *name, size_t length, size_t parent) {
    if (reader->nodes.count - reader->own_node_count == GAIT_LEVEL_MAX_NODES)
        return LEVEL_FAIL(reader, "too many nodes: the limit is %d", GAIT_LEVEL_MAX_NODES);
    if (!LEVEL_RESERVE(reader, &reader->nodes, reader->nodes.count + 1)) return false;
    char clean[GAIT_MAX_NAME + 1];
    level_clean_text(clean, sizeof clean, name, length);
    char *copy = or_no_memory(reader, strdup(clean));
    if (!copy) return false;
    reader->nodes.items[reader->nodes.count++] =
        (LevelNode){{.name = copy, .part = GAIT_LEVEL_NONE}, parent, .rule = GAIT_LEVEL_NONE, .taker = GAIT_LEVEL_NONE};
    return true;
}

bool level_find_material(LevelReader *reader, const char *name, size_t length, size_t *material) {
    char clean[GAIT_MAX_NAME + 1];
    level_clean_text(clean, sizeof clean, name, length);
    *material = level_look_up(reader->materials_by_name, clean);
    if (*material != GAIT_LEVEL_NONE || !*clean) return true;
    if (reader->materials.count == GAIT_LEVEL_MAX_NODES)
        return LEVEL_FAIL(reader, "too many materials: the limit is %d", GAIT_LEVEL_MAX_NODES);
    if (!LEVEL_RESERVE(reader, &reader->materials, reader->materials.count + 1)) return false;
    char *copy = or_no_memory(reader, strdup(clean));
    if (!copy) return false;
    *material = reader->materials.count++;
    reader->materials.items[*material] = copy;
    return level_remember(reader, reader->materials_by_name, clean, *material);
}

size_t level_look_up(const json_t *table, const char *key) {
    const json_t *index = json_object_get(table, key);
    return index ? (size_t)json_integer_value(index) : GAIT_LEVEL_NONE;
}

bool level_remember(LevelReader *reader, json_t *table, const char *key, size_t index) {
    if (json_object_set_new(table, key, json_integer((json_int_t)index)) == 0) return true;
    level_no_memory(reader);
    return false;
}
