#include "movement/facing.h"

Vec3 steered_input(const PawnState *state) {
    Vec3 way = state_from_world(state, state->rare.steer);
    /* Only a flier or a swimmer shares its speed between across and up. */
    bool goes_every_way = state->mode == GAIT_FLYING || state->mode == GAIT_SWIMMING;
    if (goes_every_way && length2(way) > 1) way = unit(way);
    Vec2 across = flat_unturn(flat_limit(flat(way), 1), state->heading);
    return (Vec3){clamp(across.x, -1, 1) + 0, clamp(across.y, -1, 1) + 0, clamp(way.z, -1, 1) + 0};
}

/* The yaw that one tick's turn toward `target` gives, the shorter way round. */
static double turned_toward(const Mover *mover, double yaw, double target) {
    double most = mover->tuning->turn_rate * mover->dt, left = angle_wrapped(target - yaw);
    if (most == 0 || fabs(left) <= most) return target;
    /* A turn right about goes to the right, so that rounding does not choose the side. */
    return angle_wrapped(yaw + (left > 0 || left < EPSILON - 180 ? most : -most));
}

void follow_steer(Mover *mover) {
    PawnState *state = mover->state;
    Vec2 way = flat(state_from_world(state, state->rare.steer));
    /* A climber keeps facing its ladder. */
    if (mover->tuning->face_movement != 0 && flat_length(way) > EPSILON && state->mode != GAIT_CLIMBING)
        state_face(state, turned_toward(mover, state->yaw, angle_of(way)));
    state->input = steered_input(state);
}

void limit_turn_to_goal(Mover *mover, double yaw_before) {
    PawnState *state = mover->state;
    if (mover->tuning->turn_rate > 0) state->yaw = turned_toward(mover, yaw_before, angle_of(state->heading));
}
