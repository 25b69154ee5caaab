/* What a format's reader fills in, and the services that all readers share. Every function here that returns a bool
 * returns false after it has set the error. */
#ifndef GAIT_LEVEL_READER_H
#define GAIT_LEVEL_READER_H

#include "math/vec.h"
#include "support/array.h"

#include <gait/level.h>
#include <stdio.h>

typedef uint32_t LevelTriangle[3];

typedef struct LevelNode {
    gait_level_node listed; /* owns its name */
    size_t parent;          /* an earlier node, or GAIT_LEVEL_NONE */
    bool has_origin;
} LevelNode;

/* Triangles that follow each other and belong to one node, or to GAIT_LEVEL_NONE. */
typedef struct LevelRun {
    size_t node, first, count;
} LevelRun;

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
    ARRAY(char *) files;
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

/* Returns room for `count` more triangles of `node`, which the caller fills, or NULL. */
uint32_t *level_add_triangles(LevelReader *reader, size_t node, size_t count);

/* The new node is the last. */
bool level_add_node(LevelReader *reader, const char *name, size_t length, size_t parent);
bool level_add_file(LevelReader *reader, const char *path);

/* Copies text as printable UTF-8, cut to fit. A byte that is not part of UTF-8 is taken for Latin-1. */
void level_clean_text(char *out, size_t capacity, const char *text, size_t length);

/* Opens a regular file. Returns NULL, and why in `cause`, without setting the error. */
FILE *level_open(const char *path, size_t *size, const char **cause);
bool level_read_bytes(LevelReader *reader, FILE *file, void *bytes, size_t size);

/* Each reads a whole file of `size` bytes. The first tells the format, and calls one of the others. */
bool level_read(LevelReader *reader, FILE *file, size_t size);
bool level_read_obj(LevelReader *reader, FILE *file, size_t size);
bool level_read_gltf(LevelReader *reader, FILE *file, size_t size);

/* Applies the rules and builds the shapes. It takes the reader's names and files, and spoils its triangles. */
gait_level *level_assemble(LevelReader *reader);

#endif
