#include "movement/drive.h"

#include "movement/braking.h"
#include "movement/quake.h"

typedef struct Acceleration {
    Vec2 input;
    double top_speed, initial_speed;
    double fastest;    /* in any direction */
    double gain, loss; /* of speed in this tick, at full input and at none */
} Acceleration;

/* A wall does not drain an axis while input pushes that way. Once the input lets go, the blocked part is gone. */
static inline double axis_start(const Acceleration *rates, double input, double speed, double kept) {
    double start = input * speed > 0 ? speed : kept;
    return fabs(start) < EPSILON ? lesser(rates->initial_speed, rates->top_speed) * input : start;
}

static inline double axis_end(const Acceleration *rates, double input, double start) {
    double top = rates->top_speed * fabs(input);
    return input != 0 ? clamp(start + rates->gain * input, -top, top) : approach(start, 0, rates->loss);
}

/* Each returns the velocity at the tick's start. */

static inline Vec2 drive_axes(PawnState *state, const Acceleration *rates) {
    Vec2 start = {axis_start(rates, rates->input.x, state->axis_speeds.x, state->kept_speeds.x),
                  axis_start(rates, rates->input.y, state->axis_speeds.y, state->kept_speeds.y)};
    Vec2 end = {axis_end(rates, rates->input.x, start.x), axis_end(rates, rates->input.y, start.y)};
    /* One axis may still be slowing while the other gains, and the two together must not pass the top speed. */
    end = flat_limit(end, greater(flat_length(start), rates->fastest + EPSILON));
    state->axis_speeds = state->kept_speeds = end;
    state->drive = flat_turn(end, state->heading);
    return flat_turn(start, state->heading);
}

static Vec2 drive_in_plane(PawnState *state, const Acceleration *rates, bool *is_steady) {
    Vec2 aim = flat_turn(flat_limit(rates->input, 1), state->heading), start = state->drive;
    if (flat_length2(start) < square(EPSILON)) start = flat_scale(aim, lesser(rates->initial_speed, rates->top_speed));
    Vec2 change =
        flat_limit(flat_sub(flat_scale(aim, rates->top_speed), start), flat_is_zero(aim) ? rates->loss : rates->gain);
    *is_steady = flat_is_zero(change) && !flat_is_zero(state->drive);
    state_set_drive(state, flat_add(start, change));
    return start;
}

/* The velocity of a pawn that is steered in the world's frame does not turn with it. */
static bool drives_by_axes(const Mover *mover) {
    return mover->tuning->steering == GAIT_AXIAL && !(mover->state->flags & PAWN_STEERED);
}

OUT_OF_LINE static Vec2 change_speed(Mover *mover, double top_speed, double control) {
    PawnState *state = mover->state;
    const Tuning *tuning = mover->tuning;
    double seconds = mover->dt * control;
    Acceleration rates = {.input = flat(input_of(mover)),
                          .top_speed = top_speed,
                          .initial_speed = control > 0 ? tuning->initial_speed : 0,
                          .fastest = top_speed * tuning->max_input,
                          .gain = tuning->acceleration * seconds,
                          .loss = tuning->deceleration * seconds};
    if (state->flags & PAWN_HAS_GOAL && mover->course.is_indirect) {
        bool is_steady; /* which a pawn with a goal never counts as */
        state->drive = flat_turn(state->kept_speeds, state->heading);
        Vec2 start = drive_in_plane(state, &rates, &is_steady);
        return flat_travel(mover, start, state->drive);
    }
    if (state->flags & PAWN_HAS_GOAL) { /* which is walked to straight, whatever the steering */
        double pace = greater(top_speed, flat_length(state->drive)); /* which initial_speed does not add to */
        return goal_brake(mover, flat_limit(drive_axes(state, &rates), pace), top_speed);
    }
    Vec2 before =
        drives_by_axes(mover) ? drive_axes(state, &rates) : drive_in_plane(state, &rates, &mover->drives_steadily);
    return flat_travel(mover, before, state->drive);
}

/* Most pawns, most of the time, already have the speeds that their input asks for. */
static Vec2 follow_input(Mover *mover, double top_speed, double control) {
    PawnState *state = mover->state;
    Vec2 speeds = flat_scale(flat(input_of(mover)), top_speed);
    bool is_steady = speeds.x == state->axis_speeds.x && speeds.y == state->axis_speeds.y && drives_by_axes(mover) &&
                     !(state->flags & PAWN_HAS_GOAL);
    mover->drives_steadily = is_steady;
    if (!is_steady) return change_speed(mover, top_speed, control);
    Vec2 velocity = flat_turn(speeds, state->heading);
    state->kept_speeds = speeds;
    state->drive = velocity;
    return flat_scale(velocity, mover->dt);
}

/* Adds the momentum's way to that of the drive. After a launch the drive may turn the pawn, and keep it going as the
 * momentum fades, but may not add speed to it. */
OUT_OF_LINE static Vec2 add_momentum(Mover *mover, Vec2 driven, double top_speed, double friction) {
    PawnState *state = mover->state;
    Vec2 coasted = coasting_way(mover, friction), way = flat_add(driven, coasted);
    state->momentum = slowed(state->momentum, friction * mover->dt);
    mover->drives_steadily = false;
    if (!(state->flags & PAWN_THROWN)) return way;
    if (flat_is_zero(state->momentum)) state->flags &= ~PAWN_THROWN;
    double longest_input = drives_by_axes(mover) ? flat_length(flat(input_of(mover))) : 1;
    double by_input = top_speed * greater(1, longest_input);
    double fastest = greater(by_input, flat_length(state->momentum));
    Vec2 velocity = flat_add(state->drive, state->momentum);
    if (flat_length2(velocity) > square(fastest))
        drive_keep(state, flat_sub(flat_limit(velocity, fastest), state->momentum));
    return flat_limit(way, greater(by_input * mover->dt, flat_length(coasted)));
}

Vec2 drive(Mover *mover, double control, double friction) {
    const PawnState *state = mover->state;
    double top_speed = top_speed_of(mover);
    if (steers_as_in_quake(mover))
        return quake_drive(mover, flat_turn(flat_limit(flat(input_of(mover)), 1), state->heading), top_speed, control);
    Vec2 driven = follow_input(mover, top_speed, control);
    bool has_momentum = !flat_is_zero(state->momentum) || state->flags & PAWN_THROWN;
    return has_momentum ? add_momentum(mover, driven, top_speed, friction) : driven;
}

static double toward_zero(double value, double limit) { return clamp(value, lesser(limit, 0), greater(limit, 0)); }

void drive_keep(PawnState *state, Vec2 kept) {
    if (flat_length2(kept) < square(EPSILON))
        kept = (Vec2){0, 0}; /* so that rounding does not decide whether it is at rest */
    Vec2 speeds = flat_unturn(kept, state->heading);
    state->drive = kept;
    state->kept_speeds =
        (Vec2){toward_zero(speeds.x, state->axis_speeds.x), toward_zero(speeds.y, state->axis_speeds.y)};
}
