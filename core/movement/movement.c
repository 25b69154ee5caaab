#include "movement/movement.h"

#include "movement/actions.h"
#include "movement/dash.h"
#include "movement/drive.h"
#include "movement/facing.h"
#include "movement/goal.h"
#include "movement/modes/modes.h"
#include "movement/recovery.h"
#include "movement/ride.h"
#include "movement/walls.h"

static void depenetrate_and_keep_ground(Mover *mover, Vec3 origin) {
    Vec3 start = mover->at;
    recover(mover, origin);
    ground_state_shift(&mover->state->ground, sub(mover->at, start));
}

/* When a moving floor is removed, its rider keeps the floor's velocity as momentum. Returns the vertical part. */
static double keep_removed_floor_velocity(PawnState *state) {
    if (!(state->flags & PAWN_RIDING)) return 0;
    Vec3 velocity = state->rare.floor_velocity;
    state->momentum = flat_add(state->momentum, flat(velocity));
    state_stop_riding(state);
    return velocity.z;
}

/* A pawn that has jumped off a moving floor is moved along with that floor here. Its momentum holds the same motion, so
 * the plan's move starts with that part subtracted. */
static void apply_moving_colliders(Mover *mover, const Ground *ground, Plan *plan) {
    Vec3 start = mover->at;
    plan->move = negate(ride(mover, ground, plan));
    if (!is_zero(plan->move)) plan->inherited = sub(mover->at, start);
}

void movement_catch_up(Mover *mover, const Ground *ground, bool near_moving_collider, Plan *plan) {
    PawnState *state = mover->state;
    CapsuleQuery *query = &mover->query;
    Vec3 origin = raised(mover->at, query->height / 2);
    /* The pawn is known to be clear of moving bodies only where they were when the tick began, so the queries start at
     * time 0. A crushed pawn is not carried: it waits for room. */
    bool rides = near_moving_collider && !(state->flags & PAWN_CRUSHED);
    if (rides) {
        query->time = 0;
        cache_invalidate(query->cache);
    }
    if (state->flags & PAWN_PLACED) mover->report->events |= WAS_PLACED;
    fit_capsule(mover);
    if (state->flags & (PAWN_DISTURBED | PAWN_CRUSHED)) depenetrate_and_keep_ground(mover, origin);
    if (rides) {
        if (!(state->flags & PAWN_CRUSHED)) apply_moving_colliders(mover, ground, plan);
        if (query->time < 1) cache_invalidate(query->cache);
        query->time = 1;
        if (!stay_on_face(mover, ground)) state_disturb(state);
    } else if (state->mode != GAIT_WALKING && state->flags & PAWN_RIDING) {
        state_stop_riding(state);
    }
    double lost_rise = state->mode == GAIT_WALKING && !ground->body ? keep_removed_floor_velocity(state) : 0;
    if (!(state->flags & PAWN_DISTURBED)) return;
    mover_store(mover, 0);
    if (state->flags & PAWN_CRUSHED) return;
    state->flags &= ~PAWN_DISTURBED;
    /* Ground that another pawn is part of is checked with the move, when the other pawns are obstacles. */
    if (state->mode != GAIT_WALKING || state_stands_on_pawn(state) || state->flags & PAWN_PROPPED) return;
    double height = mover->at.z;
    bool was_moved = !same(raised(mover->at, query->height / 2), origin);
    check_ground(mover);
    if (state->mode == GAIT_WALKING) enter_supported_mode(state, GAIT_WALKING);
    if (mover->at.z < height - SKIN) plan->inherited.z = mover->at.z - height;
    if (state->mode == GAIT_FALLING) state->rise = lost_rise;
    mover_store(mover, was_moved ? LEAST_MOVE : SLACK); /* A change nearby must not shift a pawn at rest. */
}

/* A pawn in the custom mode has the velocity of its moves since the last tick, and keeps it if it leaves the mode. */
static void follow_script(Mover *mover) {
    PawnState *state = mover->state;
    state_stop(state);
    if (!(state->flags & PAWN_SHIFTED)) return;
    Vec3 way = sub(state->feet, state_from_world(state, state->rare.shifted_from));
    state_set_drive(state, flat_scale(flat(way), 1 / mover->dt));
    state->rise = way.z / mover->dt;
}

static Vec3 plan_mode(Mover *mover, const Volumes *volumes) {
    if (state_is_dashing(mover->state)) return dash_plan(mover);
    switch (mover->state->mode) {
    case GAIT_WALKING: return walking_plan(mover);
    case GAIT_FALLING: return mover->tuning->has_wall_moves ? falling_plan_by_walls(mover) : falling_plan(mover);
    case GAIT_FLYING: return flying_plan(mover);
    case GAIT_SWIMMING: return swimming_plan(mover, volumes);
    case GAIT_CLIMBING: return climbing_plan(mover, volumes);
    default: follow_script(mover); return (Vec3){0, 0, 0};
    }
}

/* Slows the pawn along with its move, so that the velocity which it reports is the one that it had. */
OUT_OF_LINE static Vec3 slow_down(Mover *mover, Vec3 move, Vec2 *surface_velocity) {
    PawnState *state = mover->state;
    double share = LONGEST_MOVE * state->radius / length(move);
    drive_keep(state, flat_scale(state->drive, share));
    state->momentum = flat_scale(state->momentum, share);
    state->rise *= share;
    *surface_velocity = flat_scale(*surface_velocity, share);
    mover->drives_steadily = false;
    return scale(move, share);
}

static Vec3 limited(Mover *mover, Vec3 move, Vec2 *surface_velocity) {
    return length2(move) > square(LONGEST_MOVE * mover->state->radius) ? slow_down(mover, move, surface_velocity)
                                                                       : move;
}

void movement_hold_crushed(PawnState *state, Plan *plan) {
    state_stop(state);
    state->flags &= ~(PAWN_WANTS_JUMP | PAWN_WANTS_CUT);
    *plan = (Plan){0};
}

void movement_plan(Mover *mover, Volumes *volumes, Plan *plan) {
    PawnState *state = mover->state;
    if (state->flags & PAWN_CRUSHED) {
        movement_hold_crushed(state, plan);
        return;
    }
    if (state->flags & PAWN_HAS_GOAL) {
        double yaw = state->yaw;
        goal_aim(mover, plan);
        limit_turn_to_goal(mover, yaw);
    } else if (state->flags & PAWN_STEERED) {
        follow_steer(mover);
    }
    if (state->mode != GAIT_FLYING && state->mode != GAIT_CUSTOM) {
        find_ladder(mover, volumes);
        climbing_begin_or_end(mover, volumes);
        swimming_begin_or_end(mover, volumes);
    }
    if (state->flags & PAWN_ACTING) {
        dash_begin_or_end(mover);
        actions_launch(mover);
    }
    if (state->flags & PAWN_WANTS_DROP) one_way_drop(mover);
    jump_if_asked(mover, volumes);
    Vec3 move = add(plan->move, along(plan_mode(mover, volumes), with_z(plan->surface_velocity, 0), mover->dt));
    if (state->mode == GAIT_WALKING) move.z = 0;
    plan->move = limited(mover, move, &plan->surface_velocity);
}

bool movement_is_fast_path_eligible(const PawnState *state, const Tuning *tuning) {
    const uint32_t usual = PAWN_ON_FACE | PAWN_ON_STEP_EDGE | PAWN_TOUCHING | PAWN_STALLED | PAWN_JUMPING | PAWN_TILTED;
    bool under_way = state->mode == GAIT_FALLING
                         ? state->jumps > 0 && !tuning->has_wall_moves
                         : state->mode == GAIT_WALKING && (state->input.x != 0 || state->input.y != 0);
    return !(state->flags & ~usual) && under_way && state->mode == state->reported_mode &&
           state->radius == tuning->radius && state->height == tuning->height;
}

Vec3 movement_plan_fast_path(Mover *mover) {
    Vec3 move = mover->state->mode == GAIT_WALKING ? walking_plan(mover) : falling_plan(mover);
    return limited(mover, move, &(Vec2){0, 0});
}

bool movement_is_idle(const PawnState *state) {
    const uint32_t calm = PAWN_ON_FACE | PAWN_ON_STEP_EDGE | PAWN_TILTED | PAWN_OUT_OF_WORLD,
                   crouching = PAWN_WANTS_CROUCH | PAWN_CROUCHED;
    uint32_t others = state->flags & ~(calm | PAWN_CREEPING);
    bool stays_put =
        state->mode == GAIT_WALKING || ((state->mode == GAIT_FLYING || state->mode == GAIT_CUSTOM) && state->rise == 0);
    return is_zero(state->input) && stays_put && !state_stands_on_pawn(state) && (others == 0 || others == crouching) &&
           is_zero(state->velocity) && flat_is_zero(state->axis_speeds) && flat_is_zero(state->drive) &&
           flat_is_zero(state->momentum);
}
