/* This file holds all that movement knows of a pawn, as one plain struct with no pointers. A new member needs a row in
 * store/fields.c, or it is not saved.
 *
 * Points and vectors are in the pawn's own frame, in which its up is +Z. For most pawns that is the world's. */
#ifndef GAIT_MOVEMENT_STATE_H
#define GAIT_MOVEMENT_STATE_H

#include "math/trig.h"
#include "solver/solver.h"

#include <gait/pawn.h>

enum {
    PAWN_DISTURBED = 1 << 0, /* it or its surroundings changed, so it may overlap or have lost its floor */
    PAWN_PLACED = 1 << 1,    /* it was spawned or teleported, so it has no path to here */
    PAWN_CRUSHED = 1 << 2,
    PAWN_ON_FACE = 1 << 3,      /* ground.face is a walkable triangle that it last stood on */
    PAWN_ON_STEP_EDGE = 1 << 4, /* on a step's edge, with its floor beneath */
    PAWN_TOUCHING = 1 << 5,     /* `wall` is set */
    PAWN_STALLED = 1 << 6,      /* `stalled_move` was wholly blocked, and would be again */
    PAWN_WANTS_JUMP = 1 << 7,
    PAWN_WANTS_CUT = 1 << 8, /* stop_jump was called */
    PAWN_JUMPING = 1 << 9,   /* on the rise of a jump */
    PAWN_LAUNCHED = 1 << 10, /* it was launched off a floor since the last tick */
    PAWN_WANTS_CROUCH = 1 << 11,
    PAWN_CROUCHED = 1 << 12,
    PAWN_TILTED = 1 << 13, /* `frame` is set */
    PAWN_RIDING = 1 << 14, /* `floor_velocity` is set */
    PAWN_HAS_GOAL = 1 << 15,
    PAWN_SHIFTED = 1 << 16, /* move_by has moved it from `shifted_from` since the last tick */
    PAWN_CROWDED = 1 << 17, /* it may overlap another pawn, or lie on one */
    PAWN_LET_GO = 1 << 18,  /* thrown clear of a ladder or of water, which do not hold it until it stops rising */
    PAWN_OUT_OF_WORLD = 1 << 19,
    PAWN_PROPPED = 1 << 20,    /* in a wedge of which another pawn may be one side */
    PAWN_THROWN = 1 << 21,     /* its momentum is from a launch, so input may not add speed to it */
    PAWN_CREEPING = 1 << 22,   /* it crouched on its last floor and has not stood up, so it goes at crouch_speed */
    PAWN_WANTS_DROP = 1 << 23, /* for one tick: it asks to drop through a one-way floor */
    PAWN_STEERED = 1 << 24,    /* its input follows from `steer` */
    PAWN_ACTING = 1 << 25,     /* one of its actions is pressed, running or cooling down */
    PAWN_KNOCKED = 1 << 26,    /* its momentum is from a pawn that pushes, so it passes that on to those that it hits */
    PAWN_ALL_FLAGS = (1 << 27) - 1
};

#define HUNG_AFTER 0.7 /* seconds of lying on other pawns; longer than it takes to slide off a head */

/* How other pawns keep one from its goal. */
typedef enum Hindrance {
    HINDRANCE_NONE,
    HINDRANCE_STANDING, /* one that is going nowhere is in its way */
    HINDRANCE_QUEUE,    /* one with a goal is in its way */
    HINDRANCE_YIELDING  /* it makes way for one */
} Hindrance;

typedef struct Goal {
    Vec3 position; /* in the world's frame */
    Vec3 velocity; /* of a pawn that is followed, in the world's frame */
    Vec3 mark;     /* where the pawn last made headway, in the world's frame */
    double within;
    double least_left; /* cm: the length of its route when it last had no failures */
    double mark_left;  /* cm of route that were left at the mark, or 0 if that is not known */
    Vec2 detour;       /* if it `avoids`: the velocity that it wants, as a share of its top speed */
    Vec2 push;         /* if it is yielding: the direction in which it needs room */
    double priority;   /* if it has `hops`: that of a pawn that it makes way for: see crowd/avoidance.h */
    uint32_t pawn_id;
    uint32_t idle_ticks; /* since the mark */
    uint32_t queued_ticks;
    uint32_t waited_ticks; /* since it asked for a route */
    uint16_t next;         /* the index of the waypoint that it heads for */
    uint8_t stage;         /* RouteStage */
    uint8_t need;          /* gait_route_need */
    uint8_t refusal;       /* gait_arrive_reason, once the planner has found no route */
    uint8_t failures;      /* of routes, since one brought it nearer */
    uint8_t avoids;
    uint8_t hops;      /* by which its priority came to it, or 0 */
    uint8_t hindrance; /* Hindrance */
} Goal;

/* Whether an action gives the pawn its velocity: see dash.h. */
typedef enum DashStage { DASH_NONE, DASH_ON, DASH_BROKEN /* by a launch, though the action still runs */ } DashStage;

/* Each set has bit n for the world's action of index n. */
typedef struct ActionState {
    uint32_t ticks[GAIT_MAX_ACTIONS]; /* since each began, while it runs or cools down; otherwise 0 */
    uint16_t held, pressed, running, denied;
} ActionState;

/* These members are kept apart because few pawns need them at a time, and most ticks never load them. A part that is
 * not in use is all zeros. */
typedef struct RareState {
    Contact wall;
    Vec3 other_wall_normal; /* in a corner */
    Vec2 stalled_move;
    Vec3 floor_velocity; /* of its floor; in the air, of the floor that it left, while moving colliders are near */
    Vec2 toward_ladder;
    Vec3 shifted_from;    /* in the world's frame */
    double lying_time;    /* seconds that other pawns have held it up */
    double settling_time; /* seconds before it may stand in a wedge against a pawn that has moved */
    double pressure;      /* what it passes on to the pawns around it: see crowd/crowd.c */
    Vec2 spread;          /* its velocity out of a heap, as a share of max_speed: see crowd/heap.h */
    double spread_time;   /* seconds that it has been in that heap */
    Goal goal;
    Vec3 steer;            /* in the world's frame */
    Rotation frame;        /* its axes in the world */
    uint32_t left_surface; /* in the air, the id of the collider whose surface it last walked on */
    int16_t extra_jumps;   /* that a script has given or taken, until the next floor */
    uint8_t is_mantling;   /* on the rise of a leap onto a ledge */
    uint8_t dash;          /* DashStage */
    ActionState actions;
} RareState;

typedef struct PawnState {
    Vec3 feet;
    Vec3 velocity; /* as it is reported; the tick works from the parts below */
    Vec3 input;
    Vec2 heading;     /* the cosine and sine of the yaw, or of the way to a goal: see state_facing */
    Vec2 axis_speeds; /* the speeds forward and right that input has built up, ignoring walls */
    Vec2 kept_speeds; /* the same speeds, less the part that walls blocked */
    Vec2 drive;       /* the horizontal velocity that comes from input */
    Vec2 momentum;    /* horizontal velocity from other causes; on a floor, it is relative to the floor */
    double rise;
    double radius, height;
    uint32_t flags;
    uint8_t mode, reported_mode; /* gait_mode */
    uint16_t jumps;              /* spent since the last floor */
    GroundState ground;
    double yaw;
    uint32_t air_ticks;  /* since the last floor, while coyote time may run */
    uint32_t jump_ticks; /* that a jump has waited */
    RareState rare;
} PawnState;

static inline void set_flag(PawnState *state, uint32_t flag, bool on) {
    state->flags = on ? state->flags | flag : state->flags & ~flag;
}

/* The tag of its ground then holds the id of a pawn, and not that of a collider. */
static inline bool state_stands_on_pawn(const PawnState *state) {
    return state->mode == GAIT_WALKING && tag_is_obstacle(state->ground.tag);
}

static inline bool state_is_hung(const PawnState *state) {
    return state->flags & PAWN_CROWDED && state->rare.lying_time > HUNG_AFTER;
}

/* Returns whether the contact belongs to a wall that the pawn already touched in the last tick, and so is no new
 * hit. */
static inline bool is_known_wall(const Contact *contact, const PawnState *state) {
    const double same_wall = 0.85; /* a cosine */
    const Contact *wall = &state->rare.wall;
    if (tag_is_obstacle(contact->tag) && tag_is_obstacle(wall->tag) && contact->tag.owner == wall->tag.owner)
        return true;
    Vec3 normal = contact->normal;
    return greater(dot(normal, wall->normal), dot(normal, state->rare.other_wall_normal)) >= same_wall;
}

static inline void state_stop_riding(PawnState *state) {
    state->rare.floor_velocity = (Vec3){0, 0, 0};
    state->flags &= ~PAWN_RIDING;
}

/* The way that the pawn faces. That is its heading, unless it goes to a goal and turn_rate holds its yaw back. */
static inline Vec2 state_facing(const PawnState *state) {
    return state->flags & PAWN_HAS_GOAL ? direction_of(state->yaw) : state->heading;
}

static inline bool state_is_dashing(const PawnState *state) {
    return state->flags & PAWN_ACTING && state->rare.dash == DASH_ON;
}

static inline const Rotation *state_frame(const PawnState *state) {
    return state->flags & PAWN_TILTED ? &state->rare.frame : NULL;
}

static inline Vec3 state_to_world(const PawnState *state, Vec3 v) {
    return state->flags & PAWN_TILTED ? rotate(&state->rare.frame, v) : v;
}

static inline Vec3 state_from_world(const PawnState *state, Vec3 v) {
    return state->flags & PAWN_TILTED ? unrotate(&state->rare.frame, v) : v;
}

/* The capsule's axis in the world's frame, were its feet at `feet`. */
static inline Segment state_axis_at(const PawnState *state, Vec3 feet) {
    return (Segment){state_to_world(state, raised(feet, state->radius)),
                     state_to_world(state, raised(feet, state->height - state->radius))};
}

static inline Segment state_axis(const PawnState *state) { return state_axis_at(state, state->feet); }

/* These functions change a pawn between ticks. Their vectors are in the world's frame. */
void state_place(PawnState *state, Vec3 feet);
void state_place_moving(PawnState *state, Vec3 feet);
void state_launch(PawnState *state, Vec3 velocity);
void state_set_velocity(PawnState *state, Vec3 velocity);
void state_face(PawnState *state, double yaw);
void state_turn_up(PawnState *state, Vec3 up);
void state_set_mode(PawnState *state, gait_mode mode);
void state_drop_goal(PawnState *state);
void state_stop_steering(PawnState *state);

/* Makes the pawn look at its surroundings afresh in the next tick. */
void state_disturb(PawnState *state);

/* Makes `drive` the whole of what input has built up. */
void state_set_drive(PawnState *state, Vec2 drive);

/* Takes away its drive, momentum and rise. */
void state_stop(PawnState *state);

void state_forget_walls(PawnState *state);
void state_forget_stall(PawnState *state);

/* Whether a tick can safely start from these bytes. Without `has_rare`, that part is known to be all zeros. */
bool state_is_sound(const PawnState *state, bool has_rare);

#endif
