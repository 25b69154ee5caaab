/* This file follows a route: it says where a pawn heads now, takes it over links, and notices when it needs a new
 * route. The waypoints never change within a tick. How far along them the pawn has come is in its Goal. */
#ifndef GAIT_MOVEMENT_ROUTE_H
#define GAIT_MOVEMENT_ROUTE_H

#include "movement/mover.h"

#include <gait/route.h>

/* Files hold these numbers. */
typedef enum RouteStage {
    ROUTE_UNUSED, /* the pawn walks straight to its goal, or has none */
    ROUTE_AWAITED,
    ROUTE_WALKING,
    ROUTE_LINK_BEGUN,
    ROUTE_LINK_IN_AIR, /* or on a ladder */
    ROUTE_LINK_HELD,   /* until a script lets it go on */
    ROUTE_STAGE_COUNT
} RouteStage;

/* Its points are in the world's frame. */
typedef struct Route {
    Vec3 goal; /* where that was when the route was given */
    uint32_t count, room;
    double *lengths; /* from each waypoint to the last; they lie behind the waypoints */
    gait_waypoint waypoints[];
} Route;

/* A pawn keeps the memory of its last route, which means nothing unless this is true. */
static inline bool goal_has_route(const Goal *goal) { return goal->stage >= ROUTE_WALKING; }
static inline bool goal_is_on_link(const Goal *goal) { return goal->stage >= ROUTE_LINK_BEGUN; }

/* Makes room for `count` waypoints, and keeps those that it has. `*route` may be NULL. False when memory runs out. */
bool route_reserve(Route **route, size_t count);

/* Works out `lengths`. */
void route_measure(Route *route);

/* The straight stretch that a pawn with a goal is on. */
typedef struct Leg {
    Vec3 way;      /* from its feet to the end, in its own frame */
    double within; /* cm from the end that are near enough */
    double beyond; /* cm of the route that come after the end */
    bool stops;    /* at the end, which is otherwise a corner to pass at speed */
    bool is_last;
    bool ends_at_goal; /* and so moves with it */
} Leg;

Leg current_leg(const PawnState *state, const Route *route);

static inline double leg_length_left(const Leg *leg) { return flat_length(flat(leg->way)) + leg->beyond; }

/* To the nearest place that is near enough to the leg's end. Only a flyer steers along up. */
static inline Vec3 leg_way_left(const PawnState *state, const Leg *leg) {
    Vec3 way = state->mode == GAIT_FLYING ? leg->way : with_z(flat(leg->way), 0);
    double distance = length(way);
    return distance > leg->within ? scale(way, (distance - leg->within) / distance) : (Vec3){0, 0, 0};
}

/* Whether the route ends as near to its goal as the pawn can be expected to come. */
bool route_reaches_goal(const PawnState *state, const Route *route);

/* Before the move of a pawn on a link: presses jump or drop when it is time. On a ladder it also turns the pawn and
 * sets its input, and then it is true. */
bool route_steer_on_link(Mover *mover);

/* After the move: passes waypoints, begins and ends links, and asks for a new route if this one no longer serves. */
void route_advance(Mover *mover);

/* Its headway is measured afresh from here. */
static inline void goal_start_stage(PawnState *state, RouteStage stage) {
    Goal *goal = &state->rare.goal;
    goal->stage = (uint8_t)stage;
    goal->mark = state_to_world(state, state->feet);
    goal->mark_left = 0;
    goal->idle_ticks = 0;
}

static inline void goal_ask_for_route(Goal *goal, gait_route_need need) {
    if (goal->need == GAIT_NEED_NONE) goal->need = (uint8_t)need;
}

#endif
