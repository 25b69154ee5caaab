/* This file holds a pawn while it is being moved: its state, its tuning, its view of the scene and what has happened to
 * it in this tick. Every rule of movement works on a Mover. */
#ifndef GAIT_MOVEMENT_MOVER_H
#define GAIT_MOVEMENT_MOVER_H

#include "collision/capsule_query.h"
#include "movement/one_way.h"
#include "movement/state.h"
#include "tuning/tuning.h"

#define LONGEST_MOVE 1000   /* radii in one tick */
#define LADDER_STRETCH 0.25 /* of the radius: how far a climber reaches, so that an edge does not shoulder it off */

enum { SWEPT_PATH_POINTS = 16 };

/* The volumes that a pawn is in as the tick begins. */
typedef struct Volumes {
    double immersion;   /* the share of its standing height that is under water */
    const Body *ladder; /* or NULL */
    Vec3 to_ladder;     /* the shortest way from its axis */
} Volumes;

/* This is the collider that a pawn stands on as the tick begins. It is filled in only if colliders move or have
 * surfaces, or the pawn is riding. The point of contact is in GroundState. */
typedef struct Ground {
    const Body *body;      /* or NULL */
    Vec3 surface_velocity; /* the velocity of its surface, in the world's frame */
} Ground;

/* A plan is what a pawn would do in this tick if nothing were in its way. */
typedef struct Plan {
    Vec3 move;
    Vec2 surface_velocity; /* the part of its velocity that a conveyor adds */
    Vec3 floor;            /* and the part that a moving floor does */
    bool fast_path_failed; /* the fast path has been tried, so it need not be again */
    Vec3 inherited;        /* how far it went while planning: along with a floor that it left, or down to one */
} Plan;

enum {
    DID_JUMP = 1,
    DID_HIT = 2,
    DID_ARRIVE = 4,
    DID_COME_TO_LINK = 8,
    WAS_CRUSHED = 16,
    WAS_PUSHED = 32,
    DID_LAND = 64,
    WAS_PLACED = 128,
    DID_WALL_JUMP = 256,
    DID_MANTLE = 512,
    DID_ACT = 1024 /* an action started or ended */
};

/* A report collects what happens to a pawn in one tick. tick/events.c turns it into events. */
typedef struct Report {
    uint32_t events;
    uint32_t crusher;                        /* a body's id */
    uint8_t reason;                          /* gait_arrive_reason, with DID_ARRIVE */
    uint16_t started_actions, ended_actions; /* with DID_ACT */
    double landing_speed;
    Contact hit;
    Vec3 hit_feet;
    double hit_speed, hit_fraction, hit_distance;
    Contact landing; /* the last, for a pawn that is off that floor again when the tick ends */
    Vec3 landing_feet;
    Contact pusher; /* a wall that has come against the pawn, or that it was carried against */
} Report;

/* The swept path lists where the feet started and each place where they turned. Triggers are tested along it. */
typedef struct SweptPath {
    int count;
    Vec3 feet[SWEPT_PATH_POINTS];
} SweptPath;

/* What a pawn with a goal has to allow for. */
typedef struct Course {
    Vec3 left;    /* the way to where it stops or turns next */
    Vec3 retreat; /* the goal's velocity, less that of the pawn's floor */
    Vec2 surface_velocity;
    bool stops;       /* at the end of `left` */
    bool is_indirect; /* its input does not lead straight there, so it does not brake for it */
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
    const struct Route *route;     /* see goal_has_route */
    const struct Actions *actions; /* the world's; set only with PAWN_ACTING */
    Trajectory trajectory;
    const Body *const *ladders; /* those that it could touch in this tick */
    size_t ladder_count;
} Mover;

/* Copies the pawn's position and size from its state into the mover. */
static inline void mover_load(Mover *mover) {
    const PawnState *state = mover->state;
    mover->at = raised(state->feet, state->radius);
    mover->query.frame = state_frame(state);
    mover->query.radius = state->radius + SKIN;
    mover->query.height = state->height - 2 * state->radius;
}

/* Writes the mover's position back to the pawn. A change of no more than `least` cm is undone instead, so that a pawn
 * at rest stays exactly where it is. The mover ends as a load would leave it, to the bit, because a pawn in the crowd
 * is loaded again between its plan and its move, and one that is alone is not. */
static inline void mover_store(Mover *mover, double least) {
    PawnState *state = mover->state;
    Vec3 before = raised(state->feet, state->radius);
    if (length2(sub(mover->at, before)) > square(least)) state->feet = raised(mover->at, -state->radius);
    mover->at = raised(state->feet, state->radius);
}

/* A solver is good for one sub-step from where the mover is now. */
static inline Solver solver_of(Mover *mover) {
    if (mover->query.scene->one_way_count) one_way_choose_floors(mover, mover->state->mode == GAIT_WALKING);
    return (Solver){&mover->query, mover->tuning, mover->query.radius, mover->query.height};
}

static inline bool mover_fits(Mover *mover, Vec3 at) {
    Solver solver = solver_of(mover);
    return solver_fits(&solver, at);
}

/* The solver moves a Walker, which these two take from the pawn and give back to it. */

static inline Walker walker_of(Mover *mover) {
    PawnState *state = mover->state;
    return (Walker){mover->at, &state->ground, state->flags & PAWN_ON_FACE, state->flags & PAWN_ON_STEP_EDGE};
}

static inline void mover_take_walker(Mover *mover, const Walker *walker) {
    mover->at = walker->at;
    set_flag(mover->state, PAWN_ON_FACE, walker->on_face);
    set_flag(mover->state, PAWN_ON_STEP_EDGE, walker->on_step_edge);
}

/* Cuts a move into equal sub-steps, and returns how many they are. */
static inline int split_into_substeps(Mover *mover, Vec3 move, Vec3 *step) {
    double across = mover->query.radius * SUBSTEP_ACROSS, upward = mover->query.radius * SUBSTEP_UP,
           across2 = flat_length2(flat(move));
    *step = move;
    mover->query.tick_move = move;
    if (mover->state->mode == GAIT_WALKING)
        mover->query.tick_move.z = flat_dot(mover->state->ground.gradient, flat(move));
    if (across2 <= square(across) && fabs(move.z) <= upward) return 1;
    int count = 1 + (int)greater(sqrt(across2) / across, fabs(move.z) / upward);
    *step = scale(move, 1.0 / count);
    return count;
}

/* Whether the pawn could stand on this contact alone. */
static inline bool is_floor_contact(const Mover *mover, const Contact *contact) {
    return contact->normal.z >= mover->tuning->cos_slope && tag_can_step(contact->tag);
}

#endif
