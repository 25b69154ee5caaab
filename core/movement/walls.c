#include "movement/walls.h"

#include "movement/impact.h"
#include "movement/modes/modes.h"

#define MOST_LEAN 0.35      /* the sine of 20 degrees: a face that leans further from upright is a slope or a ceiling */
#define FACING (-0.7)       /* a cosine: two walls that face each other more than this make a shaft, not a corner */
#define PRESSING 0.3        /* the share of the input that must point at a wall */
#define PRESSING_REACH 0.03 /* of the radius: how far ahead the input feels for a wall */
#define JUMPING_REACH 0.25  /* of the radius. A player often turns from the wall a moment before the jump */

/* Finds what would be nearest, and within `margin` of the pawn's skin, if the pawn were shifted. */
static bool find_contact(Mover *mover, Vec3 shift, double margin, Contact *contact) {
    CapsuleQuery *query = &mover->query;
    Penetration found;
    if (!query_deepest(query, add(mover->at, shift), query->height, query->radius + margin, &found)) return false;
    *contact = (Contact){found.nearest.normal, found.nearest.point, found.primitive.tag};
    return true;
}

static bool find_pressed_contact(Mover *mover, Contact *contact) {
    const PawnState *state = mover->state;
    Vec2 input = flat_turn(flat(state->input), state->heading);
    double amount = flat_length(input);
    if (amount < EPSILON) return false;
    Vec3 ahead = scale(with_z(input, 0), (PRESSING_REACH * state->radius + SKIN) / amount);
    return find_contact(mover, ahead, 0, contact) && !is_floor_contact(mover, contact) &&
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

static Vec2 level_normal(const Contact *contact) { return flat(unit(with_z(flat(contact->normal), 0))); }

/* Finds the way off the nearest wall within reach, and its velocity. In a corner rounding would decide which wall is
 * the nearest, so the search is repeated with the pawn shifted a hair off all that it has found, and the mean is taken.
 */
static bool find_way_off_walls(Mover *mover, Vec2 *away, Vec3 *velocity) {
    enum { PROBES = 3 };             /* for two walls and a ceiling */
    const double same_wall = 0.9999; /* a cosine */
    Contact found[PROBES];
    Vec3 shift = {1e-3, 7e-4, 3e-4}; /* cm, and askew, so that it breaks ties the same way however a wall is cut */
    Vec3 velocities = {0, 0, 0};
    Vec2 ways = {0, 0};
    int walls = 0;
    for (int i = 0; i < PROBES && find_contact(mover, shift, JUMPING_REACH * mover->state->radius, &found[i]); i++) {
        const Contact *contact = &found[i];
        bool counts = is_upright(contact);
        for (const Contact *earlier = found; earlier < contact; earlier++) {
            double cosine = dot(earlier->normal, contact->normal);
            counts &= cosine < same_wall && (cosine > FACING || !is_upright(earlier));
        }
        shift = along(shift, contact->normal, 4 * SKIN);
        if (!counts) continue;
        ways = flat_add(ways, level_normal(contact));
        velocities = add(velocities, contact_velocity(mover, contact));
        walls++;
    }
    if (flat_length(ways) < EPSILON) return false;
    *away = flat_scale(ways, 1 / flat_length(ways));
    *velocity = scale(velocities, 1.0 / walls);
    return true;
}

OUT_OF_LINE bool jump_off_wall(Mover *mover) {
    PawnState *state = mover->state;
    const Tuning *tuning = mover->tuning;
    Vec2 away;
    Vec3 wall_velocity;
    if (tuning->wall_jump_speed == 0 || state->mode != GAIT_FALLING ||
        !find_way_off_walls(mover, &away, &wall_velocity))
        return false;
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
