/* The way in: checks the request, opens the file and tells its encoding and its format. */
#include "level/encoding.h"
#include "level/reader.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define EXPORT_IT "; export it as glTF, GLB or OBJ"

enum { HEAD_BYTES = 1024 }; /* that tell the format */

/* What people hand over by mistake, by how it starts. */
static const struct {
    const char *start, *what;
} other_formats[] = {
    {"BLENDER", "a Blender file" EXPORT_IT},
    {"Kaydara FBX", "an FBX file" EXPORT_IT},
    {"; FBX", "an FBX file" EXPORT_IT},
    {"// Game:", "a TrenchBroom map" EXPORT_IT},
    {"[gd_scene", "a Godot scene" EXPORT_IT},
    {"<?xml", "XML" EXPORT_IT},
    {"solid ", "an STL file" EXPORT_IT},
    {"ply\n", "a PLY file" EXPORT_IT},
    {"ply\r", "a PLY file" EXPORT_IT},
    {"PK\3\4", "a zip archive; unpack it first"},
    {"\x1f\x8b", "compressed with gzip; unpack it first"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd, as Blender's own files are" EXPORT_IT},
    {"version https://git-lfs", "a Git LFS pointer; fetch the real file with `git lfs pull`"},
};

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

/* Copies what comes next in the file, and leaves it to be read again. */
static bool peek(LevelReader *reader, FILE *file, size_t size, char head[HEAD_BYTES + 1], size_t *head_size) {
    *head_size = size < HEAD_BYTES ? size : HEAD_BYTES;
    head[*head_size] = '\0';
    if (!level_read_bytes(reader, file, head, *head_size)) return false;
    return fseek(file, -(long)*head_size, SEEK_CUR) == 0 || LEVEL_FAIL(reader, "the file cannot be read twice");
}

static bool read_by_format(LevelReader *reader, FILE *file, size_t size) {
    char head[HEAD_BYTES + 1];
    size_t head_size;
    if (size == 0) return LEVEL_FAIL(reader, "the file is empty");
    if (!peek(reader, file, size, head, &head_size)) return false;
    for (size_t i = 0; i < COUNT_OF(other_formats); i++)
        if (starts_with(head, other_formats[i].start)) return LEVEL_FAIL(reader, "this is %s", other_formats[i].what);

    if (starts_with(head, "glTF") || head[strspn(head, " \t\r\n")] == '{') return level_read_gltf(reader, file, size);
    if (has_extension(reader->path, "glb")) return LEVEL_FAIL(reader, "header: a GLB file starts with 'glTF'");
    if (has_extension(reader->path, "gltf")) return level_read_gltf(reader, file, size);
    return level_read_obj(reader, file, size);
}

/* UTF-16 and UTF-32 are converted whole, and then read from memory as any other file. */
static bool read_converted(LevelReader *reader, FILE *file, size_t size, const char *encoding) {
    char *bytes = level_allocate(reader, size, 1), *text = NULL;
    if (bytes && level_read_bytes(reader, file, bytes, size)) {
        text = encoding_convert(encoding, "UTF-8", bytes, size, &size);
        if (!text) level_refuse(reader, "the file is %s that %s", encoding, encoding_fault(errno));
    }
    free(bytes);
    if (!text) return false;
    FILE *converted = fmemopen(text, size, "rb");
    if (!converted) level_no_memory(reader);
    bool read = converted && read_by_format(reader, converted, size);
    if (converted) fclose(converted);
    free(text);
    return read;
}

bool level_read(LevelReader *reader, FILE *file, size_t size) {
    if (size > GAIT_LEVEL_MAX_BYTES)
        return LEVEL_FAIL(reader, "the file is too large: %zu bytes, and the limit is %u", size, GAIT_LEVEL_MAX_BYTES);
    char head[HEAD_BYTES + 1];
    size_t head_size;
    if (!peek(reader, file, size, head, &head_size)) return false;
    Encoding encoding = encoding_of(head, head_size);
    if (!level_read_bytes(reader, file, head, encoding.mark_size)) return false;
    size -= encoding.mark_size;
    if (encoding.unit_size > 1 && size > 0) return read_converted(reader, file, size, encoding.name);
    return read_by_format(reader, file, size);
}

gait_level_def gait_level_defaults(void) { return (gait_level_def){.scale = 100, .up = GAIT_Y_UP}; }

static const char *mistake_in(const char *path, const gait_level_def *def) {
    if (!path) return "a level needs a path";
    if (!(def->scale > 0 && isfinite(def->scale))) return "scale must be a finite number above 0";
    if (def->up != GAIT_Y_UP && def->up != GAIT_Z_UP) return "up must be the Y or the Z axis";
    if (def->rule_count && !def->rules) return "rules is NULL";
    for (size_t i = 0; i < def->rule_count; i++) {
        if (!def->rules[i].pattern || !*def->rules[i].pattern) return "a node's name or pattern must not be empty";
        if ((unsigned)def->rules[i].use > GAIT_NODE_HULL) return "a rule's use is not a gait_node_use";
    }
    return NULL;
}

static bool read_path(LevelReader *reader) {
    struct stat status;
    const char *cause = NULL;
    FILE *file = level_open(reader->path, &status, &cause);
    if (!file) return LEVEL_FAIL(reader, "%s", cause);
    bool read =
        level_add_file(reader, reader->path, reader->path, &status) && level_read(reader, file, (size_t)status.st_size);
    fclose(file);
    return read;
}

gait_level *gait_level_load(const char *path, const gait_level_def *def, gait_error *error) {
    gait_level_def defaults = gait_level_defaults();
    gait_error unwanted;
    if (!def) def = &defaults;
    if (!error) error = &unwanted;
    const char *mistake = mistake_in(path, def);
    if (mistake) {
        error->status = GAIT_INVALID;
        snprintf(error->message, sizeof error->message, "%s", mistake);
        return NULL;
    }

    /* Numbers in files have a decimal point whatever the host's locale says. This touches only the calling thread. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), host = uselocale(plain);
    LevelReader reader = level_reader_make(path, def, error);
    gait_level *level = read_path(&reader) ? level_assemble(&reader) : NULL;
    level_report_end(&reader);
    level_reader_free(&reader);
    uselocale(host);
    if (plain) freelocale(plain);
    return level;
}

void gait_level_show_progress(const gait_level_progress *progress, void *context) {
    (void)context;
    if (!isatty(STDERR_FILENO)) return;
    fputs("\r\x1b[K", stderr);
    if (!progress->stage) return;
    const char *slash = strrchr(progress->path, '/'), *name = slash ? slash + 1 : progress->path;
    char shown[50]; /* a line that wraps cannot be redrawn */
    level_clean_text(shown, sizeof shown, name, strlen(name));
    fprintf(stderr, "%s: %s", shown, progress->stage);
    if (progress->fraction > 0) fprintf(stderr, " %.0f%%", 100 * progress->fraction);
    fputs("...", stderr);
}
