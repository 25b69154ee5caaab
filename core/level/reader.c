#include "level/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const double quiet_seconds = 0.5; /* a shorter load shows no progress */
static const double report_seconds = 0.1;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

LevelReader level_reader_make(const char *path, const gait_level_def *def, gait_error *error) {
    return (LevelReader){.path = path, .def = *def, .error = error, .began = now()};
}

void level_reader_free(LevelReader *reader) {
    for (size_t i = 0; i < reader->nodes.count; i++) free((char *)reader->nodes.items[i].listed.name);
    for (size_t i = 0; i < reader->files.count; i++) free(reader->files.items[i]);
    free(reader->vertices.items);
    free(reader->triangles.items);
    free(reader->runs.items);
    free(reader->nodes.items);
    free(reader->files.items);
}

/* The length of the well-formed sequence of two to four bytes at `text`, or 0. */
static size_t utf8_length(const unsigned char *text, size_t left) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = text[0] >= 0xf8 ? 0 : text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : text[0] >= 0xc0 ? 2 : 0;
    if (length == 0 || length > left) return 0;
    uint32_t code = text[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

void level_clean_text(char *out, size_t capacity, const char *text, size_t length) {
    const unsigned char *at = (const unsigned char *)text, *end = at + length;
    size_t used = 0;
    while (at < end) {
        unsigned char letter[4] = {*at};
        size_t taken = *at < 0x80 ? 1 : utf8_length(at, (size_t)(end - at)), size = taken;
        if (taken) {
            memcpy(letter, at, taken);
        } else {
            letter[0] = 0xc0 | *at >> 6;
            letter[1] = 0x80 | (*at & 0x3f);
            taken = 1;
            size = 2;
        }
        if (letter[0] < ' ' || letter[0] == 0x7f || (letter[0] == 0xc2 && letter[1] < 0xa0)) {
            letter[0] = letter[0] == '\t' ? ' ' : '?';
            size = 1;
        }
        if (used + size >= capacity) break;
        memcpy(out + used, letter, size);
        used += size;
        at += taken;
    }
    out[used] = '\0';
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

uint32_t *level_add_triangles(LevelReader *reader, size_t node, size_t count) {
    size_t first = reader->triangles.count;
    if (count > GAIT_MAX_TRIANGLES - first) {
        level_refuse(reader, "too many triangles: the limit is %d", GAIT_MAX_TRIANGLES);
        return NULL;
    }
    if (!LEVEL_RESERVE(reader, &reader->triangles, first + count)) return NULL;
    bool continues = reader->runs.count > 0 && reader->runs.items[reader->runs.count - 1].node == node;
    if (!continues && !LEVEL_PUSH(reader, &reader->runs, (LevelRun){node, first, 0})) return NULL;
    reader->runs.items[reader->runs.count - 1].count += count;
    reader->triangles.count += count;
    return reader->triangles.items[first];
}

bool level_add_node(LevelReader *reader, const char *name, size_t length, size_t parent) {
    if (reader->nodes.count == GAIT_LEVEL_MAX_NODES)
        return LEVEL_FAIL(reader, "too many nodes: the limit is %d", GAIT_LEVEL_MAX_NODES);
    if (!LEVEL_RESERVE(reader, &reader->nodes, reader->nodes.count + 1)) return false;
    char clean[GAIT_MAX_NAME + 1];
    level_clean_text(clean, sizeof clean, name, length);
    char *copy = or_no_memory(reader, strdup(clean));
    if (!copy) return false;
    reader->nodes.items[reader->nodes.count++] = (LevelNode){{.name = copy, .part = GAIT_LEVEL_NONE}, parent, false};
    return true;
}

bool level_add_file(LevelReader *reader, const char *path) {
    if (!LEVEL_RESERVE(reader, &reader->files, reader->files.count + 1)) return false;
    char *copy = or_no_memory(reader, strdup(path));
    if (copy) reader->files.items[reader->files.count++] = copy;
    return copy != NULL;
}

FILE *level_open(const char *path, size_t *size, const char **cause) {
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    FILE *file = NULL;
    *cause = NULL;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0) {
        *size = (size_t)status.st_size;
        if (S_ISREG(status.st_mode)) file = fdopen(descriptor, "rb");
        else *cause = S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file";
    }
    if (file) return file;
    if (!*cause) *cause = strerror(errno);
    if (descriptor >= 0) close(descriptor);
    return NULL;
}

bool level_read_bytes(LevelReader *reader, FILE *file, void *bytes, size_t size) {
    if (fread(bytes, 1, size, file) == size) return true;
    return LEVEL_FAIL(reader, "%s", ferror(file) ? strerror(errno) : "the file shrank while it was being read");
}
