#include "movement/walls.h"

#include "movement/impact.h"
#include "movement/modes/modes.h"

#define MOST_LEAN 0.35      /* the sine of 20 degrees: a face that leans further from upright is a slope or a ceiling */
#define PRESSING 0.3        /* the share of the input that must point at a wall */
#define PRESSING_REACH 0.03 /* of the radius: how far ahead the input feels for a wall */
#define JUMPING_REACH 0.25  /* of the radius. A player often turns from the wall a moment before the jump */

static bool find_contact(Mover *mover, Vec3 at, double reach, Contact *contact) {
    Penetration found;
    if (!query_deepest(&mover->query, at, mover->query.height, reach, &found)) return false;
    *contact = (Contact){found.nearest.normal, found.nearest.point, found.primitive.tag};
    return !is_floor_contact(mover, contact) && flat_length(flat(contact->normal)) > EPSILON;
}

static bool find_pressed_contact(Mover *mover, Contact *contact) {
    const PawnState *state = mover->state;
    Vec2 input = flat_turn(flat(state->input), state->heading);
    double amount = flat_length(input);
    if (amount < EPSILON) return false;
    Vec3 ahead = along(mover->at, with_z(input, 0), (PRESSING_REACH * state->radius + SKIN) / amount);
    return find_contact(mover, ahead, mover->query.radius, contact) &&
           -flat_dot(input, flat(contact->normal)) > PRESSING * amount * flat_length(flat(contact->normal));
}

static bool is_upright(const Contact *contact) { return fabs(contact->normal.z) <= MOST_LEAN; }

OUT_OF_LINE Vec3 falling_plan_by_walls(Mover *mover) {
    PawnState *state = mover->state;
    const Tuning *tuning = mover->tuning;
    double fastest = tuning->max_fall_speed;
    Contact wall;
    if ((tuning->mantle_height > 0 || tuning->wall_slide_speed > 0) && find_pressed_contact(mover, &wall)) {
        if (tuning->mantle_height > 0) mantle_from_air(mover, &wall);
        /* The slide is measured against the wall, which may itself be going down. */
        if (tuning->wall_slide_speed > 0 && is_upright(&wall))
            fastest = clamp(tuning->wall_slide_speed - contact_velocity(mover, &wall).z, 0, fastest);
    }
    /* A mantle has to carry the pawn over the edge, however little it can steer in the air. */
    if (state->rise <= 0) state->rare.is_mantling = false;
    double control = state->rare.is_mantling ? greater(tuning->air_control, 1) : tuning->air_control;
    return falling_plan_with(mover, fastest, control);
}

OUT_OF_LINE bool jump_off_wall(Mover *mover) {
    PawnState *state = mover->state;
    const Tuning *tuning = mover->tuning;
    Contact wall;
    if (tuning->wall_jump_speed == 0 || state->mode != GAIT_FALLING ||
        !find_contact(mover, mover->at, mover->query.radius + JUMPING_REACH * state->radius, &wall) ||
        !is_upright(&wall))
        return false;
    Vec2 away = flat(unit(with_z(flat(wall.normal), 0)));
    Vec3 wall_velocity = contact_velocity(mover, &wall);
    double wall_speed = flat_dot(flat(wall_velocity), away), leaving = flat_dot(state->momentum, away) - wall_speed;
    /* A wall that has just thrown the pawn is still within reach, but gives no second jump. */
    if (state->flags & PAWN_THROWN && leaving > tuning->wall_jump_push / 2 + EPSILON) return false;

    /* The pawn keeps its speed along the wall. */
    state_set_drive(state, flat_along(state->drive, away, -flat_dot(state->drive, away)));
    state->momentum = flat_along(state->momentum, away, tuning->wall_jump_push - leaving);
    set_flag(state, PAWN_THROWN, !flat_is_zero(state->momentum));
    state->rise = tuning->wall_jump_speed + wall_velocity.z;
    state->flags |= PAWN_JUMPING;
    state->rare.is_mantling = false;
    mover->report->events |= DID_JUMP | DID_WALL_JUMP;
    return true;
}
