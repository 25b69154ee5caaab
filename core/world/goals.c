/* This file has the calls that send a pawn to a goal, and those by which a planner gives it a route. */
#include "world/world.h"

#include <string.h>

static gait_status set_goal(gait_world *world, gait_pawn handle, const gait_goal *wanted, Change change) {
    Pawn *pawn, *leader = NULL;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_number(&world->error, "within", wanted->within, 0, GAIT_MAX_COORDINATE));
    if (wanted->pawn.id) TRY(pawn_find(world, wanted->pawn, &leader));
    else TRY(check_vector(&world->error, "the goal", wanted->position, GAIT_MAX_COORDINATE));
    if (leader == pawn) return FAIL(&world->error, GAIT_INVALID, "a pawn cannot walk to itself");

    /* A script may name the goal anew in every tick, so the pawn goes on avoiding others, and keeps to its route. */
    Goal *goal = &pawn->state.rare.goal, old = *goal;
    Vec3 position = leader ? pawn_position(leader) : wanted->position;
    bool stays_routed = change == CHANGE_GO_TO && old.stage != ROUTE_UNUSED;
    bool is_same = stays_routed && old.pawn_id == wanted->pawn.id && (leader || same(position, old.position));
    if (!stays_routed)
        *goal = (Goal){.detour = old.detour,
                       .push = old.push,
                       .priority = old.priority,
                       .avoids = old.avoids,
                       .hops = old.hops,
                       .hindrance = old.hindrance,
                       .stage = change == CHANGE_GO_TO ? ROUTE_AWAITED : ROUTE_UNUSED};
    goal->position = position;
    goal->within = wanted->within;
    if (!is_same) {
        goal->pawn_id = wanted->pawn.id;
        goal->velocity = (Vec3){0, 0, 0};
        goal->queued_ticks = goal->failures = goal->refusal = 0;
        goal->need = change == CHANGE_GO_TO ? GAIT_NEED_NEW_GOAL : GAIT_NEED_NONE;
        goal_start_stage(&pawn->state, goal->stage);
    }
    pawn->state.flags |= PAWN_HAS_GOAL;
    state_stop_steering(&pawn->state);
    world->has_goals = true;
    pawn_wake(world, pawn);
    NOTE_NUMBERS(world, change, handle.id, XYZ(position), wanted->pawn.id, wanted->within);
    return GAIT_OK;
}

gait_status gait_pawn_walk_to(gait_world *world, gait_pawn handle, const gait_goal *goal) {
    return set_goal(world, handle, goal, CHANGE_WALK_TO);
}

gait_status gait_pawn_go_to(gait_world *world, gait_pawn handle, const gait_goal *goal) {
    return set_goal(world, handle, goal, CHANGE_GO_TO);
}

static gait_status find_routed_pawn(gait_world *world, gait_pawn handle, Pawn **pawn) {
    TRY(pawn_find(world, handle, pawn));
    if ((*pawn)->state.rare.goal.stage != ROUTE_UNUSED) return GAIT_OK;
    return FAIL(&world->error, GAIT_NOT_FOUND, "pawn %u has not been sent anywhere with go_to", handle.id);
}

gait_status gait_pawn_get_route(gait_world *world, gait_pawn handle, gait_route_info *info) {
    Pawn *pawn;
    TRY(find_routed_pawn(world, handle, &pawn));
    const Goal *goal = &pawn->state.rare.goal;
    const Route *route = pawn_route(pawn);
    *info = (gait_route_info){.pawn = handle,
                              .goal = {goal->position, gait_world_pawn_by_id(world, goal->pawn_id), goal->within},
                              .need = goal->need,
                              .waited = goal->waited_ticks,
                              .waypoints = route ? route->waypoints : NULL,
                              .count = route ? route->count : 0,
                              .next = goal->next,
                              .is_on_link = goal_is_on_link(goal)};
    return GAIT_OK;
}

gait_pawn gait_world_next_routed_pawn(const gait_world *world, gait_pawn after) {
    gait_pawn first = world->has_goals ? gait_world_next_pawn(world, after) : (gait_pawn){0};
    if (!first.id) return first;
    for (size_t slot = handles_find(&world->pawn_handles, first.id); slot < world_slot_count(world); slot++) {
        const Pawn *pawn = &world->pawns.items[slot];
        if (world->sleep_states.items[slot] == AWAKE && pawn->state.rare.goal.stage != ROUTE_UNUSED)
            return pawn_handle(pawn);
    }
    return (gait_pawn){0};
}

gait_status check_waypoints(gait_error *error, const gait_waypoint *waypoints, size_t count) {
    if (count < 1 || count > GAIT_MAX_WAYPOINTS)
        return FAIL(error, GAIT_INVALID, "a route has 1 to %d waypoints, not %zu", GAIT_MAX_WAYPOINTS, count);
    for (const gait_waypoint *waypoint = waypoints; waypoint < waypoints + count; waypoint++) {
        TRY(check_vector(error, "a waypoint", waypoint->position, GAIT_MAX_COORDINATE));
        TRY(check_number(error, "run_up", waypoint->run_up, 0, GAIT_MAX_COORDINATE));
        if ((unsigned)waypoint->action >= GAIT_ROUTE_ACTION_COUNT)
            return FAIL(error, GAIT_INVALID, "no route action number %d", waypoint->action);
    }
    return GAIT_OK;
}

gait_status gait_pawn_set_route(gait_world *world, gait_pawn handle, const gait_waypoint *waypoints, size_t count) {
    Pawn *pawn;
    TRY(find_routed_pawn(world, handle, &pawn));
    TRY(check_waypoints(&world->error, waypoints, count));
    /* The waypoints may be a part of the pawn's own route. Then there is room for them already. */
    if (!route_reserve(&pawn->route, count)) return FAIL_NO_MEMORY(&world->error);
    Goal *goal = &pawn->state.rare.goal;
    Route *route = pawn->route;
    memmove(route->waypoints, waypoints, count * sizeof *waypoints);
    route->count = (uint32_t)count;
    route->goal = goal->position;
    route_measure(route);

    /* Failures are forgiven once the pawn has come nearer than it was at any of them, or the goal has changed. */
    bool has_failed = goal->need == GAIT_NEED_BLOCKED || goal->need == GAIT_NEED_OFF_ROUTE;
    if (!has_failed || route->lengths[0] < goal->least_left - 2 * pawn->state.radius) goal->failures = 0;
    if (goal->failures == 0) goal->least_left = route->lengths[0];

    /* A pawn that keeps straying must still run out of patience, so its time without headway goes on. */
    if (goal->need != GAIT_NEED_OFF_ROUTE) goal_start_stage(&pawn->state, ROUTE_WALKING);
    goal->stage = ROUTE_WALKING;
    goal->next = count > 1 && route->waypoints[1].action == GAIT_ROUTE_WALK;
    goal->waited_ticks = goal->need = goal->refusal = 0;
    NOTE(world, route, handle.id, route->waypoints, count);
    return GAIT_OK;
}

gait_status gait_pawn_replan(gait_world *world, gait_pawn handle) {
    Pawn *pawn;
    TRY(find_routed_pawn(world, handle, &pawn));
    goal_ask_for_route(&pawn->state.rare.goal, GAIT_NEED_REPLAN);
    NOTE(world, bare, CHANGE_REPLAN, handle.id);
    return GAIT_OK;
}

gait_status gait_pawn_refuse_route(gait_world *world, gait_pawn handle, gait_arrive_reason reason) {
    Pawn *pawn;
    TRY(find_routed_pawn(world, handle, &pawn));
    if (reason == GAIT_REASON_NONE || (unsigned)reason >= GAIT_REASON_COUNT)
        return FAIL(&world->error, GAIT_INVALID, "no reason number %d", reason);
    Goal *goal = &pawn->state.rare.goal;
    goal->refusal = (uint8_t)reason;
    goal->stage = ROUTE_AWAITED;
    goal->waited_ticks = goal->next = goal->need = 0;
    NOTE_NUMBERS(world, CHANGE_REFUSE_ROUTE, handle.id, reason);
    return GAIT_OK;
}

gait_status gait_pawn_finish_link(gait_world *world, gait_pawn handle) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    if (pawn->state.rare.goal.stage != ROUTE_LINK_HELD) return GAIT_OK;
    goal_start_stage(&pawn->state, ROUTE_WALKING);
    NOTE(world, bare, CHANGE_FINISH_LINK, handle.id);
    return GAIT_OK;
}
