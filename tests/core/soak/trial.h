/* A trial is plain data: some solids, and what is done to them and to pawns at which tick. So one can be made from a
 * seed, cut down to what a fault needs, written to a file and read again. */
#ifndef GAIT_SOAK_TRIAL_H
#define GAIT_SOAK_TRIAL_H

#include "support/random.h"

#include <gait/gait.h>
#include <stdio.h>

enum { MAX_SOLIDS = 96, MAX_PAWNS = 200 };

typedef enum Role { PLAIN, UNSTEPPABLE, ONE_WAY, PROP, ICE, CONVEYOR, TRIGGER, WATER, LADDER, ROLE_COUNT } Role;

typedef struct Solid {
    gait_shape_kind kind;
    Role role;
    bool sealed; /* a convex mesh with no opening, anticlockwise from outside */
    gait_pose pose;
    double radius;
    Vec *points; /* a box's size, a capsule's half axis, a hull's points, or the corners of a mesh's triangles */
    size_t count;
} Solid;

/* The actions that every trial's world declares, in this order. */
typedef enum Move { SPRINT, DASH, LEAP, MOVE_COUNT } Move;

#define SPRINT_FACTOR 2 /* on max_speed */
#define DASH_SPEED 1500 /* cm/s */
#define LEAP_VELOCITY ((Vec){400, 0, 700})

/* X(verb, name, how many numbers it takes). Those before ADD are done to a pawn, and the rest to a solid. */
#define VERBS(X)                                                                                                       \
    X(SPAWN, "spawn", 3)                                                                                               \
    X(TUNE, "tune", 2)                                                                                                 \
    X(MOVE, "move", 3)                                                                                                 \
    X(FACE, "face", 1)                                                                                                 \
    X(MOUSE, "mouse", 2) /* from now on, turn by these degrees/s, with a tremor of these degrees */                    \
    X(CROUCH, "crouch", 1)                                                                                             \
    X(SET_UP, "up", 3)                                                                                                 \
    X(SET_MODE, "mode", 1)                                                                                             \
    X(MOVE_BY, "move_by", 4) /* from now on, move_by this in each tick: delta and kind */                              \
    X(JUMP, "jump", 0)                                                                                                 \
    X(STOP_JUMP, "stop_jump", 0)                                                                                       \
    X(DROP, "drop", 0)                                                                                                 \
    X(STEER, "steer", 3)                                                                                               \
    X(ACT, "act", 2) /* which Move, and whether it is on */                                                            \
    X(LAUNCH, "launch", 3)                                                                                             \
    X(TELEPORT, "teleport", 3)                                                                                         \
    X(TELEPORT_MOVING, "teleport_moving", 3)                                                                           \
    X(SET_VELOCITY, "set_velocity", 3)                                                                                 \
    X(WALK_TO, "walk_to", 4)                                                                                           \
    X(GO_BACK, "go_back", 0) /* the way that it came */                                                                \
    X(ADD, "add", 0)                                                                                                   \
    X(REMOVE, "remove", 0)                                                                                             \
    X(VELOCITY, "velocity", 3)                                                                                         \
    X(SPIN, "spin", 3)                                                                                                 \
    X(MOVE_TO, "move_to", 4) /* its first pose shifted by this, and seconds */                                         \
    X(PLACE, "place", 3)     /* likewise, at once */

#define VERB_ITSELF(verb, name, numbers) verb,
typedef enum Verb { VERBS(VERB_ITSELF) VERB_COUNT } Verb;

typedef struct Action {
    int tick; /* before which it is done, from 0 */
    Verb verb;
    int target;
    double value[4];
} Action;

/* A second world that is run beside the first and must agree with it. */
typedef enum Twin {
    NO_TWIN,
    RESTORED_TWIN,      /* made from a snapshot halfway, on other threads and kernels: the same bits */
    SEAMED_TWIN,        /* its meshes cut into many triangles, in a convex room: the same paths */
    SEAMED_CLUTTER_TWIN /* the same in any other world: paths that never part suddenly */
} Twin;

typedef struct Trial {
    double rate;
    int ticks;
    Twin twin;
    double ground_slope; /* degrees; if not negative, no pawn that can walk such a slope has cause to fall */
    Vec centre;
    double range; /* a pawn that strays further from the centre is put back where it was spawned */
    Solid solids[MAX_SOLIDS];
    int solid_count;
    Action *actions; /* in order of tick */
    size_t action_count;
} Trial;

static inline Vec vector_of(const Action *action) {
    return (Vec){action->value[0], action->value[1], action->value[2]};
}

/* The soak has nothing to save when memory runs out, so this ends it. */
void *resized(void *items, size_t count, size_t size);

void solid_append(Solid *solid, const Vec *points, size_t count);
void append_box(Solid *mesh, gait_pose pose, Vec size);
void append_quad(Solid *mesh, Vec a, Vec b, Vec c, Vec d);

/* After any others of its tick. */
void trial_act(Trial *trial, Action action);

void trial_copy(Trial *copy, const Trial *trial);
void trial_free(Trial *trial);

void action_write(FILE *file, const Action *action);
void trial_write(FILE *file, const Trial *trial);

/* Says what is wrong on standard error. */
bool trial_read(const char *path, Trial *trial);

/* The same from an open file, which a message calls `name`. */
bool trial_parse(FILE *file, const char *name, Trial *trial);

#endif
