#include "movement/pursuit.h"

#include "movement/drive.h"

/* Gives back to `left` what it had `before` along `toward`, up to `limit`, and never more speed than it had. */
static Vec2 regained(Vec2 left, Vec2 before, Vec2 toward, double limit) {
    Vec2 sum = flat_along(left, toward, greater(0, lesser(flat_dot(before, toward), limit) - flat_dot(left, toward)));
    return flat_limit(sum, greater(flat_length(before), flat_length(left)));
}

void keep_pace_with_wall(PawnState *state, const Plan *plan, const StartState *start, Vec3 wall) {
    Vec3 normal = state->rare.wall.normal;
    double lean = flat_length(flat(normal));
    if (lean < SLACK) return;
    Vec2 toward = flat_scale(flat(normal), -1 / lean);
    bool inherits = !flat_is_zero(start->inherited);
    /* Another pawn may be blocked in its turn, so its velocity counts only if this one has made headway after it. */
    bool made_way = inherits || flat_dot(flat(sub(state->feet, start->feet)), toward) > SKIN;
    if (is_zero(wall) || (tag_is_obstacle(state->rare.wall.tag) && !made_way)) return;
    Vec2 carried = flat_add(flat(plan->floor), plan->surface_velocity), own = flat_add(start->drive, start->momentum);
    double speed = flat_dot(flat(state_from_world(state, wall)), toward), room = speed - flat_dot(carried, toward);
    state->velocity = with_z(regained(flat(state->velocity), flat_add(own, carried), toward, speed), state->velocity.z);
    state->momentum = regained(state->momentum, start->momentum, toward, room);
    drive_keep(state, regained(state->drive, start->drive, toward, room - flat_dot(state->momentum, toward)));
    Vec3 *inherited = &state->rare.floor_velocity;
    if (inherits) *inherited = with_z(regained(flat(*inherited), start->inherited, toward, speed), inherited->z);
}
