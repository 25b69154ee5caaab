#include "movement/state.h"

#include <gait/tuning.h>
#include <string.h>

void state_forget_stall(PawnState *state) {
    if (state->flags & PAWN_STALLED) state->rare.stalled_move = (Vec2){0, 0};
    state->flags &= ~PAWN_STALLED;
}

void state_forget_walls(PawnState *state) {
    state_forget_stall(state);
    if (!(state->flags & PAWN_TOUCHING)) return;
    state->rare.wall = (Contact){0};
    state->rare.other_wall_normal = (Vec3){0, 0, 0};
    state->flags &= ~PAWN_TOUCHING;
}

void state_disturb(PawnState *state) {
    state_forget_stall(state);
    state->flags = (state->flags | PAWN_DISTURBED | PAWN_CROWDED) & ~PAWN_ON_FACE;
}

void state_set_drive(PawnState *state, Vec2 drive) {
    state->drive = drive;
    state->axis_speeds = state->kept_speeds = flat_unturn(drive, state->heading);
}

void state_drop_goal(PawnState *state) {
    if (!(state->flags & PAWN_HAS_GOAL)) return;
    state->rare.goal = (Goal){0};
    state->flags &= ~PAWN_HAS_GOAL;
    /* Its input counts from its yaw again, which may not have caught up with the way that it went. */
    Vec2 facing = direction_of(state->yaw);
    if (facing.x == state->heading.x && facing.y == state->heading.y) return;
    state->heading = facing;
    state_set_drive(state, state->drive);
}

void state_stop_steering(PawnState *state) {
    if (!(state->flags & PAWN_STEERED)) return;
    state->rare.steer = (Vec3){0, 0, 0};
    state->flags &= ~PAWN_STEERED;
}

/* Puts the pawn into the air, with its first jump spent and none of the floor's motion. */
static void take_off(PawnState *state) {
    state_forget_stall(state);
    state->mode = GAIT_FALLING;
    state->jumps = state->jumps ? state->jumps : 1;
    state->rare.left_surface = 0;
    state_stop_riding(state);
    state->flags &= ~PAWN_JUMPING;
    state->rare.is_mantling = false;
}

/* The part of a walker's velocity that is its floor's. */
static Vec3 ridden_velocity(const PawnState *state) {
    return state->flags & PAWN_RIDING && state->mode == GAIT_WALKING ? state->rare.floor_velocity : (Vec3){0, 0, 0};
}

/* A walker that is taken off a moving floor keeps that floor's velocity as its own. */
static void inherit_floor_velocity(PawnState *state) {
    Vec3 floor = ridden_velocity(state);
    state->momentum = flat_add(state->momentum, flat(floor));
    state->rise += floor.z;
}

void state_place_moving(PawnState *state, Vec3 feet) {
    inherit_floor_velocity(state);
    state->feet = state_from_world(state, feet);
    state->rare.shifted_from = (Vec3){0, 0, 0};
    state->rare.toward_ladder = (Vec2){0, 0};
    state_drop_goal(state);
    state_forget_walls(state);
    state_disturb(state);
    if (state->mode != GAIT_FLYING && state->mode != GAIT_CUSTOM) take_off(state);
    state->flags = (state->flags | PAWN_PLACED) & ~(PAWN_CRUSHED | PAWN_SHIFTED | PAWN_LET_GO | PAWN_LAUNCHED);
}

void state_place(PawnState *state, Vec3 feet) {
    state_place_moving(state, feet);
    state->velocity = (Vec3){0, 0, 0};
    state_stop(state);
}

void state_stop(PawnState *state) {
    state_set_drive(state, (Vec2){0, 0});
    state->momentum = (Vec2){0, 0};
    state->rise = 0;
    state->flags &= ~PAWN_THROWN;
}

/* Whether a pawn that is given this velocity stays on its feet: it is level, or it does not outrun the floor upward. */
static bool keeps_floor(const PawnState *state, Vec3 velocity) {
    return state->mode == GAIT_WALKING &&
           (fabs(velocity.z) <= EPSILON || velocity.z <= ridden_velocity(state).z + EPSILON);
}

/* Throws the pawn clear of its floor, its ladder or the water. */
static void throw_clear(PawnState *state) {
    state->flags |= PAWN_LET_GO | (state->mode == GAIT_WALKING ? PAWN_LAUNCHED : 0);
    take_off(state);
}

/* Splits `velocity` into the given drive, the floor's velocity if the pawn is on one, and momentum for the rest. */
static void share_out(PawnState *state, Vec2 velocity, Vec2 drive) {
    state_forget_stall(state);
    state_set_drive(state, drive);
    state->momentum = flat_sub(flat_sub(velocity, drive), flat(ridden_velocity(state)));
    set_flag(state, PAWN_THROWN, !flat_is_zero(state->momentum));
}

void state_launch(PawnState *state, Vec3 velocity) {
    if (state->rare.dash == DASH_ON) state->rare.dash = DASH_BROKEN;
    velocity = state_from_world(state, velocity);
    if (keeps_floor(state, velocity)) {
        velocity.z = state->velocity.z;
    } else {
        throw_clear(state);
        state->rise = velocity.z;
    }
    share_out(state, flat(velocity), (Vec2){0, 0});
    state->velocity = velocity;
}

/* Only what differs is changed, so a script can add to one part of the velocity in every tick and the pawn still
 * steers.
 */
void state_set_velocity(PawnState *state, Vec3 velocity) {
    velocity = state_from_world(state, velocity);
    bool turns = flat_length2(flat(sub(velocity, state->velocity))) > square(EPSILON);
    bool lifts = fabs(velocity.z - state->velocity.z) > EPSILON;
    if (!turns && !lifts) return;
    if (state->mode == GAIT_WALKING && (!lifts || keeps_floor(state, velocity))) {
        velocity.z = state->velocity.z;
    } else {
        if (state->mode == GAIT_WALKING || state->mode == GAIT_CLIMBING) {
            state->momentum = flat_sub(flat(state->velocity), state->drive);
            throw_clear(state);
        }
        if (lifts) state->flags &= ~PAWN_JUMPING;
        if (turns) state_stop_riding(state);
        state->rise = velocity.z;
    }
    if (turns) {
        /* The drive keeps as much of itself as the new velocity has, so a pawn that is stopped stays stopped. */
        Vec2 own = flat(sub(velocity, ridden_velocity(state)));
        double kept = clamp(flat_dot(own, state->drive) / (flat_length2(state->drive) + VANISHING), 0, 1);
        share_out(state, flat(velocity), flat_scale(state->drive, kept));
    }
    state->velocity = velocity;
}

void state_face(PawnState *state, double yaw) {
    state->yaw = yaw;
    state->heading = direction_of(yaw);
}

void state_set_mode(PawnState *state, gait_mode mode) {
    if (mode == state->mode) return;
    inherit_floor_velocity(state);
    take_off(state);
    state_disturb(state);
    state->mode = (uint8_t)mode;
    if (mode != GAIT_WALKING) return;
    /* It stands on nothing until the next tick has looked for a floor. */
    state->ground = (GroundState){.floor = state->feet, .support = state->feet};
    state->flags &= ~PAWN_ON_STEP_EDGE;
    state->rise = 0;
}

/* Undoes the drift that many turns leave in a frame. */
static Rotation frame_about(Vec3 up, Vec3 forward) {
    forward = unit(along(forward, up, -dot(forward, up)));
    return (Rotation){forward, cross(up, forward), up};
}

/* An upright pawn has the world's frame, so the twist that it picked up on its way goes into its yaw. */
static void stand_upright(PawnState *state, Vec2 twist) {
    const double least_twist = 1e-12;
    if (fabs(twist.y) > least_twist || twist.x < 0) state_face(state, angle_wrapped(state->yaw + angle_of(twist)));
    state->drive = flat_turn(state->drive, twist);
    state->rare.toward_ladder = flat_turn(state->rare.toward_ladder, twist);
}

/* The drive turns with the pawn. Momentum, a fall and what it stands on stay as they are in the world. */
void state_turn_up(PawnState *state, Vec3 up) {
    Rotation before = state->flags & PAWN_TILTED ? state->rare.frame : NO_ROTATION;
    if (same(up, before.z)) return;
    Rotation arc = rotation_of_turn(turn_between(before.z, up, rotate(&before, with_z(state->heading, 0))));
    Rotation after = frame_about(up, rotate(&arc, before.x));
    bool upright = same(up, (Vec3){0, 0, 1});
    if (upright) {
        stand_upright(state, flat(after.x));
        after = NO_ROTATION;
    }
    Rotation inverse = rotation_inverse(&after), change = rotation_then(&before, &inverse);
    Vec3 free_velocity = rotate(&change, with_z(state->momentum, state->rise));
    state->feet = raised(rotate(&change, raised(state->feet, state->height / 2)), -state->height / 2);
    state->velocity = rotate(&change, state->velocity);
    state->momentum = flat(free_velocity);
    state->rise = state->mode == GAIT_WALKING ? 0 : free_velocity.z;
    state->ground.floor = rotate(&change, state->ground.floor);
    state->ground.support = rotate(&change, state->ground.support);
    state->ground.gradient = (Vec2){0, 0};
    if (state->flags & PAWN_RIDING) state->rare.floor_velocity = rotate(&change, state->rare.floor_velocity);
    if (state->flags & PAWN_TOUCHING) {
        state->rare.wall.normal = rotate(&change, state->rare.wall.normal);
        state->rare.wall.point = rotate(&change, state->rare.wall.point);
        state->rare.other_wall_normal = rotate(&change, state->rare.other_wall_normal);
    }
    state->rare.frame = upright ? (Rotation){0} : after;
    set_flag(state, PAWN_TILTED, !upright);
    state_disturb(state);
}

/* Whether the doubles from `first` up to `end` are all far from overflow. A NaN among them makes the sum one. */
static inline bool are_moderate(const void *first, const void *end) {
    const double limit = 1e16;
    double sum = 0;
#pragma GCC unroll 32
    for (const char *at = first; at < (const char *)end; at += sizeof(double)) {
        double value;
        memcpy(&value, at, sizeof value);
        sum += fabs(value);
    }
    return sum <= limit;
}

static bool is_unit(Vec3 v) { return fabs(length2(v) - 1) < EPSILON; }

static bool is_within_range(double value, gait_parameter parameter) {
    const gait_parameter_info *info = gait_parameter_describe(parameter);
    return value >= info->min && value <= info->max;
}

static bool frame_is_sound(const Rotation *frame) {
    return is_unit(frame->x) && is_unit(frame->y) && is_unit(frame->z) &&
           fabs(dot(cross(frame->x, frame->y), frame->z) - 1) < EPSILON;
}

static bool rare_is_moderate(const RareState *rare) {
    return are_moderate(rare, &rare->wall.tag) && are_moderate(&rare->other_wall_normal, &rare->goal.pawn_id) &&
           are_moderate(&rare->steer, &rare->left_surface);
}

bool state_is_sound(const PawnState *s, bool has_rare) {
    const RareState *rare = &s->rare;
    const Triangle *face = &s->ground.face;
    return are_moderate(s, &s->flags) && are_moderate(&s->ground, &s->ground.tag) &&
           are_moderate(&s->yaw, &s->air_ticks) && (!has_rare || rare_is_moderate(rare)) && s->mode < GAIT_MODE_COUNT &&
           s->reported_mode < GAIT_MODE_COUNT && s->flags <= PAWN_ALL_FLAGS && within_limit(s->input, 1) &&
           is_unit(with_z(s->heading, 0)) && is_within_range(s->radius, GAIT_RADIUS) &&
           is_within_range(s->height, GAIT_HEIGHT) && s->height >= 2 * s->radius &&
           (!(s->flags & PAWN_ON_FACE) || is_unit(face->normal)) &&
           (!(s->flags & PAWN_TILTED) || frame_is_sound(&rare->frame));
}
