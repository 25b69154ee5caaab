/* One pawn while it is being moved, and the tolerances of the method.
 *
 * The method is to move, then correct. A move is cut into sub-steps too short to cross a triangle. Each goes to its
 * target, takes the deepest primitive that touches there, adds one constraint and solves again. Because the deepest
 * comes first, the seams between primitives are never felt. */
#ifndef GAIT_MOVEMENT_MOVER_H
#define GAIT_MOVEMENT_MOVER_H

#include "collision/capsule_query.h"
#include "movement/state.h"
#include "tuning/tuning.h"

#define SKIN 0.05 /* cm added to the radius; contacts are solved to this distance */
#define SLACK                                                                                                          \
    0.01 /* cm of the skin that may be lost before a primitive touches, so solved contacts and their coplanar          \
            neighbours drop out */
#define LEAST_MOVE 1e-4          /* cm; a shorter move is none, so that rest is exact */
#define SUBSTEP_ACROSS (1.0 / 3) /* of the radius: the longest sub-step across. It cuts a corner by under a fiftieth   \
                                  */
#define SUBSTEP_UP 0.5           /* of the radius: the longest sub-step along up */
#define LONGEST_MOVE 1000        /* radii in one tick */
#define LADDER_STRETCH 0.25 /* of the radius: how far a climber reaches, so that an edge does not shoulder it off */
#define PARALLEL 1e-9       /* a sine below which two directions are one */

enum { MAX_PLANES = 6, SWEPT_PATH_POINTS = 16 };

/* The volumes that a pawn is in as the tick begins. */
typedef struct Volumes {
    double immersion;   /* the share of its standing height that is under water */
    const Body *ladder; /* or NULL */
    Vec3 to_ladder;     /* the shortest way from its axis */
} Volumes;

/* What it stands on as the tick begins. */
typedef struct Ground {
    const Body *body;      /* or NULL */
    Vec3 surface_velocity; /* the velocity of its surface, in the world's frame */
} Ground;

/* What a pawn means to do in this tick. */
typedef struct Plan {
    Vec3 move;
    Vec2 surface_velocity; /* the part of its velocity that a conveyor adds */
    Vec3 floor;            /* and the part that a moving floor does */
    bool fast_path_failed; /* as has been found already */
    Vec3 inherited;        /* its own move in catching up: with a floor that it has left, or down to one */
} Plan;

enum {
    DID_JUMP = 1,
    DID_HIT = 2,
    DID_ARRIVE = 4,
    DID_REACH = 8,
    WAS_CRUSHED = 16,
    WAS_PUSHED = 32,
    DID_LAND = 64,
    WAS_PLACED = 128
};

/* What happened in this tick. */
typedef struct Report {
    uint32_t events;
    uint32_t crusher; /* a body's id */
    double landing_speed;
    Contact hit;
    Vec3 hit_feet;
    double hit_speed, hit_fraction, hit_distance;
    Contact landing; /* the last, for a pawn that is off that floor again when the tick ends */
    Vec3 landing_feet;
    Contact pusher; /* a wall that has come against the pawn, or that it was carried against */
} Report;

/* Where the feet went: the start, and each bend. */
typedef struct SweptPath {
    int count;
    Vec3 feet[SWEPT_PATH_POINTS];
} SweptPath;

/* What a pawn with a goal has to allow for. */
typedef struct Course {
    Vec3 retreat; /* the goal's velocity, less that of the pawn's floor */
    Vec2 surface_velocity;
} Course;

/* The move of this tick as it would go with nothing in the way. Its velocity changes evenly from start to end. */
typedef struct Trajectory {
    Vec3 end; /* of the centre of the lower sphere */
    Vec3 start_velocity, end_velocity;
} Trajectory;

typedef struct Mover {
    PawnState *state;
    const Tuning *tuning;
    CapsuleQuery query;
    Vec3 at; /* the centre of the lower sphere */
    double dt, gravity;
    bool drives_steadily; /* its drive would make the same move again, and has not changed to make this one */
    Report *report;
    SweptPath *swept; /* or NULL */
    Course course;
    Trajectory trajectory;
    const Body *const *ladders; /* those that it could touch in this tick */
    size_t ladder_count;
} Mover;

/* Takes up the state's place and size. */
static inline void mover_load(Mover *mover) {
    const PawnState *state = mover->state;
    mover->at = raised(state->feet, state->radius);
    mover->query.frame = state_frame(state);
    mover->query.radius = state->radius + SKIN;
    mover->query.height = state->height - 2 * state->radius;
    mover->query.depth = mover->tuning->step_down + mover->query.radius;
}

/* Stores the place, unless it differs by less than `least`. */
static inline void mover_store(Mover *mover, double least) {
    PawnState *state = mover->state;
    Vec3 before = raised(state->feet, state->radius);
    if (length2(sub(mover->at, before)) > square(least)) state->feet = raised(mover->at, -state->radius);
    else mover->at = before;
}

/* The deepest primitive that touches the capsule when its lower sphere is at `at`. */
static inline bool mover_penetration(Mover *mover, Vec3 at, Penetration *touch) {
    return query_deepest(&mover->query, at, mover->query.height, mover->query.radius - SLACK, touch);
}

static inline bool mover_fits(Mover *mover, Vec3 at) {
    Penetration touch;
    return !mover_penetration(mover, at, &touch);
}

/* Whether a sub-step that rises or falls so far could skip over something. */
static inline bool is_leap(const Mover *mover, double rise) {
    return fabs(rise) > mover->query.height + mover->query.radius * SUBSTEP_UP;
}

/* Cuts a move into equal sub-steps, and returns how many they are. */
static inline int mover_divide(Mover *mover, Vec3 move, Vec3 *step) {
    double across = mover->query.radius * SUBSTEP_ACROSS, upward = mover->query.radius * SUBSTEP_UP,
           across2 = flat_length2(flat(move));
    *step = mover->query.pace = move;
    if (across2 <= square(across) && fabs(move.z) <= upward) return 1;
    int count = 1 + (int)greater(sqrt(across2) / across, fabs(move.z) / upward);
    *step = scale(move, 1.0 / count);
    return count;
}

static inline bool is_walkable(const Mover *mover, Vec3 normal) { return normal.z >= mover->tuning->cos_slope; }

#endif
