/* What a format's reader fills in, and the services that all readers share. Every function here that returns a bool
 * returns false after it has set the error. */
#ifndef GAIT_LEVEL_READER_H
#define GAIT_LEVEL_READER_H

#include "math/vec.h"
#include "support/array.h"

#include <gait/level.h>
#include <jansson.h>
#include <stdio.h>
#include <sys/stat.h>

typedef uint32_t LevelTriangle[3];

typedef struct LevelNode {
    gait_level_node listed; /* owns its name */
    size_t parent;          /* an earlier node, or GAIT_LEVEL_NONE */
    bool has_origin;
    char *groups; /* the whole of an OBJ line that lists several groups, or NULL */

    /* These are set by level_apply_rules. */
    size_t rule;         /* that matches its name, or GAIT_LEVEL_NONE */
    size_t taker;        /* the node whose rule takes its triangles; GAIT_LEVEL_NONE for the body */
    size_t member_count; /* of a group */
} LevelNode;

/* Where triangles come from. The node and the material may be GAIT_LEVEL_NONE. */
typedef struct LevelSource {
    size_t node, material;
    size_t object; /* any number that tells one placed mesh from another, even where they have no names */
} LevelSource;

/* Triangles that follow each other and have one source. */
typedef struct LevelRun {
    LevelSource source;
    size_t first, count;
    size_t taker; /* as a node's, but it also follows the rules for materials */
} LevelRun;

/* A file as it was when it was opened. */
struct gait_level_stamp {
    char *path; /* with its links unresolved, so that one that is swapped shows */
    struct stat status;
    bool settled; /* it was old enough that any later change must show in its time */
};

typedef struct LevelReader {
    const char *path;
    gait_level_def def;
    gait_error *error;
    size_t line; /* for messages; 0 for none */
    double began, reported;

    ARRAY(Vec3) vertices; /* in the world's units and axes */
    ARRAY(LevelTriangle) triangles;
    ARRAY(LevelRun) runs;
    ARRAY(LevelNode) nodes;
    size_t own_node_count, group_count; /* level_apply_rules adds groups after the file's nodes, and then more */
    ARRAY(char *) materials;
    json_t *materials_by_name;
    ARRAY(char *) files;
    ARRAY(struct gait_level_stamp) stamps; /* one for each file */
} LevelReader;

LevelReader level_reader_make(const char *path, const gait_level_def *def, gait_error *error);
void level_reader_free(LevelReader *reader);

/* The message is "PATH:LINE: " and then this. */
__attribute__((format(printf, 2, 3))) void level_refuse(LevelReader *reader, const char *format, ...);
#define LEVEL_FAIL(reader, ...) (level_refuse(reader, __VA_ARGS__), false)

/* Zeroed memory, or NULL with the error set. */
void *level_allocate(LevelReader *reader, size_t count, size_t size);

void level_no_memory(LevelReader *reader);
#define LEVEL_RESERVE(reader, array, wanted) (ARRAY_RESERVE(array, wanted) || (level_no_memory(reader), false))
#define LEVEL_PUSH(reader, array, ...) (ARRAY_PUSH(array, __VA_ARGS__) || (level_no_memory(reader), false))

/* Tells the caller's `progress` when that is due, or at once before a step that is known to be long. */
void level_report(LevelReader *reader, const char *stage, double fraction, bool at_once);
void level_report_end(LevelReader *reader);

/* From the file's units and axes to the world's. */
static inline Vec3 level_to_world(const LevelReader *reader, Vec3 v) {
    double scale = reader->def.scale;
    if (reader->def.up == GAIT_Y_UP) return (Vec3){scale * v.x, scale * v.z, scale * v.y};
    return (Vec3){scale * v.x, 0 - scale * v.y, scale * v.z};
}

bool level_add_vertex(LevelReader *reader, Vec3 in_file);

/* Returns room for `count` more triangles, which the caller fills, or NULL. */
uint32_t *level_add_triangles(LevelReader *reader, LevelSource source, size_t count);

/* The new node is the last. */
bool level_add_node(LevelReader *reader, const char *name, size_t length, size_t parent);

/* Gives the index of the material with this name, which it adds if it is new. An empty name is GAIT_LEVEL_NONE. */
bool level_find_material(LevelReader *reader, const char *name, size_t length, size_t *material);

/* A JSON object serves as a table from text to indices. A key that is missing gives GAIT_LEVEL_NONE. */
size_t level_look_up(const json_t *table, const char *key);
bool level_remember(LevelReader *reader, json_t *table, const char *key, size_t index);

/* Copies text as printable UTF-8, cut to fit. A byte that is not part of UTF-8 is taken for Latin-1. */
void level_clean_text(char *out, size_t capacity, const char *text, size_t length);

/* Opens a regular file. Returns NULL, and why in `cause`, without setting the error. */
FILE *level_open(const char *path, struct stat *status, const char **cause);

/* Notes a file that is open and about to be read. */
bool level_add_file(LevelReader *reader, const char *path, const char *real_path, const struct stat *status);
bool level_read_bytes(LevelReader *reader, FILE *file, void *bytes, size_t size);

/* Each reads the `size` bytes that are left of a file. The first tells the encoding and the format, and calls one of
 * the others, which take text as UTF-8 with no byte order mark. */
bool level_read(LevelReader *reader, FILE *file, size_t size);
bool level_read_obj(LevelReader *reader, FILE *file, size_t size);
bool level_read_gltf(LevelReader *reader, FILE *file, size_t size);

/* Measures the nodes, and gives each node and each run its taker. */
bool level_apply_rules(LevelReader *reader);

/* Applies the rules and builds the shapes. It takes the reader's names and files, and spoils its triangles. */
gait_level *level_assemble(LevelReader *reader);

#endif
