/* Routes. A pawn that is sent to a goal asks for a route, a planner outside the core answers, and the tick walks the
 * pawn along it. The route is part of the pawn's state and enters through the journal, so a replay needs no planner. */
#ifndef GAIT_ROUTE_H
#define GAIT_ROUTE_H

#include <gait/world.h>

enum { GAIT_MAX_WAYPOINTS = 4096 };

/* How a pawn gets to a waypoint from the one before it. All but the first are links. Files hold these numbers. */
typedef enum gait_route_action {
    GAIT_ROUTE_WALK,
    GAIT_ROUTE_DROP,   /* walks off an edge, or drops through a one-way floor to a waypoint straight below */
    GAIT_ROUTE_JUMP,   /* starts from rest, runs `run_up` cm, jumps, and steers for the waypoint in the air */
    GAIT_ROUTE_LADDER, /* up or down a ladder that lies between the two waypoints, seen from above */
    GAIT_ROUTE_SCRIPT, /* stops, raises GAIT_EVENT_LINK, and waits: see gait_pawn_finish_link */
    GAIT_ROUTE_ACTION_COUNT
} gait_route_action;

typedef struct gait_waypoint {
    gait_vec position; /* of the feet */
    double run_up;     /* of a jump */
    gait_route_action action;
    uint32_t link; /* of a script's link: any number, which the event gives back */
} gait_waypoint;

/* Sends the pawn to a goal. It waits for a route, or keeps to the one that it has meanwhile. GAIT_EVENT_ARRIVE tells
 * how it ended. Whatever ends a gait_pawn_walk_to ends this too. */
GAIT_API gait_status gait_pawn_go_to(gait_world *world, gait_pawn pawn, const gait_goal *goal);

/* Why a pawn wants a route. Files hold these numbers. */
typedef enum gait_route_need {
    GAIT_NEED_NONE,
    GAIT_NEED_NEW_GOAL,
    GAIT_NEED_GOAL_MOVED,
    GAIT_NEED_BLOCKED,   /* it makes no headway */
    GAIT_NEED_OFF_ROUTE, /* it was pushed off its way, or a link failed */
    GAIT_NEED_REPLAN     /* see gait_pawn_replan */
} gait_route_need;

typedef struct gait_route_info {
    gait_pawn pawn;
    gait_goal goal; /* `position` is set for a pawn too */
    gait_route_need need;
    uint32_t waited;                /* ticks for which it has had that need */
    const gait_waypoint *waypoints; /* valid until the next change to the world */
    size_t count, next;             /* `next` is the index of the waypoint that it heads for */
    bool is_on_link;                /* so a new route should wait, or start at the next waypoint */
} gait_route_info;

/* GAIT_NOT_FOUND if the pawn is not under a gait_pawn_go_to. */
GAIT_API gait_status gait_pawn_get_route(gait_world *world, gait_pawn pawn, gait_route_info *info);

/* The first pawn after `pawn`, in order of id, that is under a gait_pawn_go_to; or none. A planner goes through them
 * between ticks. A need lasts until it is answered, also across a restore. */
GAIT_API gait_pawn gait_world_next_routed_pawn(const gait_world *world, gait_pawn pawn);

/* Gives a route to a pawn that is under a gait_pawn_go_to, whether it has asked or not. The first waypoint is where the
 * route starts, and its action is not read. The last is the goal, or the nearest place to it that a pawn can stand. */
GAIT_API gait_status gait_pawn_set_route(gait_world *world, gait_pawn pawn, const gait_waypoint *waypoints,
                                         size_t count);

/* Makes the pawn want a new route, as when its way has closed. It keeps to the old one meanwhile. */
GAIT_API gait_status gait_pawn_replan(gait_world *world, gait_pawn pawn);

/* Answers that there is no route. The next tick raises GAIT_EVENT_ARRIVE with this reason. */
GAIT_API gait_status gait_pawn_refuse_route(gait_world *world, gait_pawn pawn, gait_arrive_reason reason);

/* Lets a pawn that waits at a script's link walk on to the link's end. A teleport while it waits does so too. */
GAIT_API gait_status gait_pawn_finish_link(gait_world *world, gait_pawn pawn);

#endif
