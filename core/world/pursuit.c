/* A move is solved against walls that stand still, and they take all of the velocity that goes into them. A wall that
 * is drawing away, as another pawn or a moving collider may be, should take only what outruns it. */
#include "movement/drive.h"
#include "world/turn.h"

/* In the world's frame. Another pawn may be blocked in its turn, so it counts only for one that has made way after it.
 */
static Vec3 wall_velocity(const gait_world *world, const PawnState *state, bool made_way) {
    const Contact *wall = &state->rare.wall;
    if (tag_is_pawn(wall->tag)) {
        size_t slot = made_way ? roster_find(&world->pawn_roster, wall->tag.owner) : NO_SLOT;
        if (slot == NO_SLOT) return (Vec3){0, 0, 0};
        const float *velocity = world->crowd.members.items[slot].velocity;
        return (Vec3){velocity[0], velocity[1], velocity[2]};
    }
    const Collider *collider = world_collider(world, wall->tag.owner);
    if (!collider || !collider->body.moving) return (Vec3){0, 0, 0};
    return scale(body_pace_at(&collider->body, state_to_world(state, wall->point)), 1 / world->dt);
}

/* Gives back to `left` what it had `before` along `toward`, up to `limit`, and never more speed than it had. */
static Vec2 regained(Vec2 left, Vec2 before, Vec2 toward, double limit) {
    Vec2 sum = flat_along(left, toward, greater(0, lesser(flat_dot(before, toward), limit) - flat_dot(left, toward)));
    return flat_limit(sum, greater(flat_length(before), flat_length(left)));
}

void keep_pace_with_wall(const gait_world *world, PawnState *state, const Plan *plan, const Outset *outset) {
    Vec3 normal = state->rare.wall.normal;
    double lean = flat_length(flat(normal));
    if (lean < SLACK) return;
    Vec2 toward = flat_scale(flat(normal), -1 / lean);
    bool drifts = !flat_is_zero(outset->drift);
    Vec3 wall = wall_velocity(world, state, drifts || flat_dot(flat(sub(state->feet, outset->feet)), toward) > SKIN);
    if (is_zero(wall)) return;
    Vec2 carried = flat_add(flat(plan->floor), plan->belt), own = flat_add(outset->drive, outset->momentum);
    double speed = flat_dot(flat(state_from_world(state, wall)), toward), room = speed - flat_dot(carried, toward);
    state->velocity = with_z(regained(flat(state->velocity), flat_add(own, carried), toward, speed), state->velocity.z);
    state->momentum = regained(state->momentum, outset->momentum, toward, room);
    drive_keep(state, regained(state->drive, outset->drive, toward, room - flat_dot(state->momentum, toward)));
    Vec3 *drift = &state->rare.floor_velocity;
    if (drifts) *drift = with_z(regained(flat(*drift), outset->drift, toward, speed), drift->z);
}
