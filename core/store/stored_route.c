#include "store/stored_route.h"

_Static_assert(sizeof(gait_waypoint) == 40 && offsetof(gait_waypoint, link) == 36, "files hold these as they are");

void write_route(Writer *writer, const Route *route) {
    write_bytes(writer, &route->goal, sizeof route->goal);
    write_u32(writer, route->count);
    write_bytes(writer, route->waypoints, route->count * sizeof(gait_waypoint));
}

bool read_route(Reader *reader, Route **place) {
    Vec3 goal;
    read_bytes(reader, &goal, sizeof goal);
    size_t count = reader_bound(reader, read_u32(reader), sizeof(gait_waypoint));
    if (!route_reserve(place, count)) return false;
    Route *route = *place;
    route->goal = goal;
    route->count = (uint32_t)count;
    read_bytes(reader, route->waypoints, count * sizeof(gait_waypoint));
    reader_require(reader, within_limit(goal, 1e100) && check_waypoints(NULL, route->waypoints, count) == GAIT_OK);
    route_measure(route);
    return true;
}

bool route_fits_state(const Route *route, const PawnState *state) {
    const Goal *goal = &state->rare.goal;
    if (goal->stage >= ROUTE_STAGE_COUNT || goal->need > GAIT_NEED_REPLAN || goal->refusal >= GAIT_REASON_COUNT ||
        (goal->stage != ROUTE_UNUSED && !(state->flags & PAWN_HAS_GOAL)))
        return false;
    return !goal_has_route(goal) || (route && goal->next < route->count && (goal->next > 0 || !goal_is_on_link(goal)));
}

void route_copy(Route *to, const Route *from) {
    to->goal = from->goal;
    to->count = from->count;
    memcpy(to->waypoints, from->waypoints, from->count * sizeof(gait_waypoint));
    route_measure(to);
}

bool route_equal(const Route *a, const Route *b) {
    return same(a->goal, b->goal) && a->count == b->count &&
           memcmp((const void *)a->waypoints, (const void *)b->waypoints, a->count * sizeof(gait_waypoint)) == 0;
}
