/* The way in: checks the request, opens the file and tells its format. */
#include "level/reader.h"

#include <locale.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define EXPORT_IT "; export it as glTF, GLB or OBJ"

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

/* Text in the Latin alphabet shows its encoding by its zeros, even without a byte order mark. */
static const char *wide_encoding(const char *head, size_t size) {
    if (size < 4) return NULL;
    bool marked = starts_with(head, "\xff\xfe") || starts_with(head, "\xfe\xff");
    bool first = head[0] || head[1], second = head[2] || head[3];
    if (first != second && (marked || size % 4 == 0)) return "UTF-32";
    if (marked || (!head[0] && head[1] && !head[2] && head[3]) || (head[0] && !head[1] && head[2] && !head[3]))
        return "UTF-16";
    return NULL;
}

bool level_read(LevelReader *reader, FILE *file, size_t size) {
    if (size == 0) return LEVEL_FAIL(reader, "the file is empty");
    if (size > GAIT_LEVEL_MAX_BYTES)
        return LEVEL_FAIL(reader, "the file is too large: %zu bytes, and the limit is %u", size, GAIT_LEVEL_MAX_BYTES);

    char head[1024] = {0};
    size_t head_size = size < sizeof head ? size : sizeof head - 1;
    if (!level_read_bytes(reader, file, head, head_size)) return false;
    if (fseek(file, 0, SEEK_SET) != 0) return LEVEL_FAIL(reader, "the file cannot be read twice");
    if (starts_with(head, "glTF")) return level_read_gltf(reader, file, size);

    const char *text = head + (starts_with(head, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    for (size_t i = 0; i < COUNT_OF(other_formats); i++)
        if (starts_with(text, other_formats[i].start)) return LEVEL_FAIL(reader, "this is %s", other_formats[i].what);
    const char *encoding = wide_encoding(head, size);
    if (encoding) return LEVEL_FAIL(reader, "the file is in %s; save it as UTF-8", encoding);

    text += strspn(text, " \t\r\n");
    if (*text == '{') return level_read_gltf(reader, file, size);
    if (has_extension(reader->path, "glb")) return LEVEL_FAIL(reader, "header: a GLB file starts with 'glTF'");
    if (has_extension(reader->path, "gltf")) return level_read_gltf(reader, file, size);
    return level_read_obj(reader, file, size);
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
    size_t size = 0;
    const char *cause = NULL;
    FILE *file = level_open(reader->path, &size, &cause);
    if (!file) return LEVEL_FAIL(reader, "%s", cause);
    bool read = level_add_file(reader, reader->path) && level_read(reader, file, size);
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
