/* Level files: OBJ, glTF and GLB, read into shapes and named nodes.
 *
 * This is a library of its own, libgait-level, and the only part of gait's core that opens files. It touches no world:
 * the caller adds each part with gait_world_add_collider, so a file that is refused changes nothing.
 */
#ifndef GAIT_LEVEL_H
#define GAIT_LEVEL_H

#include <gait/shape.h>

/* A level also has at most GAIT_MAX_TRIANGLES, instances included. */
#define GAIT_LEVEL_MAX_BYTES 4000000000u    /* of a file, and of its buffers together */
#define GAIT_LEVEL_MAX_JSON 1000000000u     /* bytes of a glTF file's JSON */
#define GAIT_LEVEL_MAX_VALUES 20000000      /* numbers, strings, lists and objects in that JSON */
#define GAIT_LEVEL_MAX_VERTICES 60000000    /* instances included */
#define GAIT_LEVEL_MAX_UNPACKED 2000000000u /* bytes that compressed geometry grows to */
#define GAIT_LEVEL_MAX_NODES 1000000        /* and as many materials, and as many groups and parts by material */
#define GAIT_LEVEL_MAX_INSTANCES 5000000    /* of primitives, over all nodes */
#define GAIT_LEVEL_MAX_DEPTH 256            /* of nodes inside nodes, and of JSON */
#define GAIT_LEVEL_MAX_CORNERS 100000       /* of one OBJ polygon */
#define GAIT_LEVEL_MAX_LINE 16000000        /* bytes in one OBJ line */

/* Which of the file's axes is up. A point (x, y, z) becomes scale * (x, z, y), or scale * (x, -y, z). */
typedef enum gait_level_up { GAIT_Y_UP, GAIT_Z_UP } gait_level_up;

typedef enum gait_node_use {
    GAIT_NODE_SKIP, /* its triangles are left out; it is still listed */
    GAIT_NODE_MESH, /* a part of its own */
    GAIT_NODE_HULL  /* a part of its own, the convex hull of its vertices: it has an inside, as a trigger needs */
} gait_node_use;

/* Applies to the nodes whose name matches, with all that is inside them but for nodes that match a rule themselves.
 * Of several rules that match, the one with most characters other than `*` wins, and then the earlier.
 * A pattern with no `*` must match something, so that a misspelling is an error.
 *
 * Where an OBJ line lists several groups, a rule may also match one of them, and takes all that lists it as one part.
 * A pattern "material:NAME" takes the faces of the materials that match, whatever rule their node has. They make one
 * part for each object and material. */
typedef struct gait_node_rule {
    const char *pattern; /* a name, in which `*` stands for any text */
    gait_node_use use;
} gait_node_rule;

typedef struct gait_level_progress {
    const char *path;
    const char
        *stage;      /* "reading", then "building"; NULL in the last call, which comes whether or not the load failed */
    double fraction; /* of the stage */
    double seconds;  /* since the load began */
} gait_level_progress;

typedef struct gait_level_def {
    double scale;     /* 100 cm to the file's unit */
    gait_level_up up; /* GAIT_Y_UP */
    const gait_node_rule *rules;
    size_t rule_count;
    /* NULL, or called now and then during a load that takes over half a second or so. */
    void (*progress)(const gait_level_progress *progress, void *context);
    void *context;
} gait_level_def;

GAIT_API gait_level_def gait_level_defaults(void);

/* A ready-made `progress`: keeps one line up to date on standard error if that is a terminal, and clears it at the end.
 */
GAIT_API void gait_level_show_progress(const gait_level_progress *progress, void *context);

#define GAIT_LEVEL_NONE SIZE_MAX

/* What becomes one collider. */
typedef struct gait_level_part {
    gait_shape *shape; /* the level's reference */
    gait_pose pose;    /* its node's position and yaw, so a door turns about its hinge; all zeros for the body */
    const char *name;  /* its node's or material's, with "#2" and so on for repeats; NULL for the body */
    size_t rule;       /* the index of the rule that made it; GAIT_LEVEL_NONE for the body */
} gait_level_part;

/* A glTF node that has a name, or an OBJ object or group. Places are in the world's units and axes. */
typedef struct gait_level_node {
    const char *name;   /* UTF-8, cut to GAIT_MAX_NAME bytes; nodes may share one */
    gait_vec position;  /* its origin. OBJ has none, so there it is the middle of the bottom of `bounds` */
    double yaw;         /* of its own X axis, in -180..180; 0 in OBJ */
    gait_bounds bounds; /* of its triangles and those inside it, skipped ones too; with none, just `position` */
    size_t part;        /* the index of the part that it became, or GAIT_LEVEL_NONE */
} gait_level_node;

/* Read only. There is at least one part. The first is the body, which is all that no rule took, unless that is nothing.
 */
typedef struct gait_level {
    const gait_level_part *parts;
    size_t part_count;
    const gait_level_node *nodes; /* in the file's order, each before those inside it */
    size_t node_count;
    const char *const *files; /* the paths that were read, for a caller that watches them: the file, then its buffers */
    size_t file_count;
    const gait_level_node *groups; /* each name on an OBJ line that lists several, with all that lists it */
    size_t group_count;
    const struct gait_level_stamp *stamps; /* private */
} gait_level;

/* The format is told by the content. `def` may be NULL. Returns NULL with `error` filled in: GAIT_INVALID for a mistake
 * in `def` itself, and GAIT_BAD_DATA, with the path and the line or field, for a file that is missing, malformed, past
 * a limit or without a node or material that a rule names. Several threads may load at once. */
GAIT_API gait_level *gait_level_load(const char *path, const gait_level_def *def, gait_error *error);
GAIT_API void gait_level_destroy(gait_level *level); /* NULL is allowed */

/* Whether loading it again with the same `def` would give the same level. It goes by the files' sizes and times and
 * reads none of them. It is false for a file that was saved just as it was read, since that leaves room for doubt. */
GAIT_API bool gait_level_is_current(const gait_level *level);

#endif
