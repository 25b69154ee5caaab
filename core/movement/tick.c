#include "movement/tick.h"

#include "movement/drive.h"
#include "movement/ground.h"
#include "movement/modes.h"
#include "movement/recovery.h"
#include "movement/ride.h"

#define SAME_WALL 0.85 /* the cosine within which a contact goes on from the last tick's */

static void leave_mark(Mover *mover) {
    Trail *trail = mover->trail;
    if (trail->count == TRAIL_POINTS) {
        trail->count /= 2;
        for (size_t i = 1; i < TRAIL_POINTS / 2; i++) trail->feet[i] = trail->feet[2 * i];
    }
    trail->feet[trail->count++] = raised(mover->at, -mover->state->radius);
}

static void recover_and_keep_footing(Mover *mover, Vec3 origin) {
    Footing *footing = &mover->state->footing;
    Vec3 start = mover->at;
    recover(mover, origin);
    footing->floor = add(footing->floor, sub(mover->at, start));
    footing->support = add(footing->support, sub(mover->at, start));
}

/* The velocity of a floor that has been removed stays with its rider. Returns the part along up. */
static double outlive_floor(PawnState *state) {
    if (!(state->flags & PAWN_RIDING)) return 0;
    Vec3 velocity = state->rare.floor_velocity;
    state->momentum = flat_add(state->momentum, flat(velocity));
    state->rare.floor_velocity = (Vec3){0, 0, 0};
    state->flags &= ~PAWN_RIDING;
    return velocity.z;
}

void movement_catch_up(Mover *mover, const Ground *ground, bool movers_near, Plan *plan) {
    PawnState *state = mover->state;
    Space *space = &mover->space;
    Vec3 origin = raised(mover->at, space->height / 2);
    /* A pawn is clear of moving bodies where they were, not where they are going; one that is crushed waits for room.
     */
    bool rides = movers_near && !(state->flags & PAWN_CRUSHED);
    if (rides) {
        space->time = 0;
        vicinity_forget(space->vicinity);
    }
    fit_capsule(mover);
    if (state->flags & (PAWN_DISTURBED | PAWN_CRUSHED)) recover_and_keep_footing(mover, origin);
    if (rides) {
        if (!(state->flags & PAWN_CRUSHED)) plan->move = negate(ride(mover, ground, plan));
        if (space->time < 1) vicinity_forget(space->vicinity);
        space->time = 1;
        state_disturb(state);
    } else if (state->mode != GAIT_WALKING && state->flags & PAWN_RIDING) {
        state->rare.floor_velocity = (Vec3){0, 0, 0};
        state->flags &= ~PAWN_RIDING;
    }
    double lost_rise = state->mode == GAIT_WALKING && !ground->body ? outlive_floor(state) : 0;
    if (!(state->flags & PAWN_DISTURBED)) return;
    mover_store(mover, 0);
    if (state->flags & PAWN_CRUSHED) return;
    state->flags &= ~PAWN_DISTURBED;
    if (state->mode != GAIT_WALKING) return;
    if (ground_holds(mover)) take_hold(state, GAIT_WALKING);
    else start_falling(state);
    if (state->mode == GAIT_FALLING) state->rise = lost_rise;
    mover_store(mover, LEAST_MOVE);
}

static void stop_dead(PawnState *state) {
    state_set_drive(state, (Vec2){0, 0});
    state->momentum = (Vec2){0, 0};
    state->rise = 0;
}

/* A pawn in the custom mode has the velocity of its moves since the last tick, and keeps it if it leaves the mode. */
static void follow_script(Mover *mover) {
    PawnState *state = mover->state;
    stop_dead(state);
    if (!(state->flags & PAWN_SHIFTED)) return;
    Vec3 way = sub(state->feet, state_from_world(state, state->rare.shifted_from));
    state_set_drive(state, flat_scale(flat(way), 1 / mover->dt));
    state->rise = way.z / mover->dt;
}

static Vec3 plan_mode(Mover *mover, const Volumes *volumes) {
    switch (mover->state->mode) {
    case GAIT_WALKING: return walking_plan(mover);
    case GAIT_FALLING: return falling_plan(mover);
    case GAIT_FLYING: return flying_plan(mover);
    case GAIT_SWIMMING: return swimming_plan(mover, volumes);
    case GAIT_CLIMBING: return climbing_plan(mover, volumes);
    default: follow_script(mover); return (Vec3){0, 0, 0};
    }
}

static Vec3 limited(const Mover *mover, Vec3 move) {
    double longest = LONGEST_MOVE * mover->state->radius;
    return length2(move) > square(longest) ? scale(move, longest / length(move)) : move;
}

void movement_plan(Mover *mover, const Volumes *volumes, Plan *plan) {
    PawnState *state = mover->state;
    if (state->flags & PAWN_CRUSHED) {
        stop_dead(state);
        state->flags &= ~(PAWN_WANTS_JUMP | PAWN_WANTS_CUT);
        *plan = (Plan){0};
        return;
    }
    if (state->flags & PAWN_HAS_GOAL) goal_aim(mover, plan);
    if (state->mode != GAIT_FLYING && state->mode != GAIT_CUSTOM) {
        climbing_begin_or_end(mover, volumes);
        swimming_begin_or_end(mover, volumes);
    }
    jump_if_asked(mover, volumes);
    Vec3 move = add(plan->move, along(plan_mode(mover, volumes), with_z(plan->belt, 0), mover->dt));
    if (state->mode == GAIT_WALKING) move.z = 0;
    plan->move = limited(mover, move);
}

/* What the pawn has pressed on in this tick. */
typedef struct Feelings {
    bool any;
    Contact wall;
    Vec3 other_normal;
} Feelings;

static bool goes_on(const Contact *contact, const Contact *wall, Vec3 other_normal) {
    if (tag_is_pawn(contact->tag) && tag_is_pawn(wall->tag) && contact->tag.owner == wall->tag.owner) return true;
    return greater(dot(contact->normal, wall->normal), dot(contact->normal, other_normal)) >= SAME_WALL;
}

static void feel(Mover *mover, const Walls *walls, Vec3 velocity, double fraction, Feelings *feelings) {
    const PawnState *state = mover->state;
    Report *report = mover->report;
    const Contact *hardest = NULL, *next = NULL;
    for (const Wall *wall = walls->items; wall < walls->items + walls->count; wall++) {
        const Contact *contact = &wall->contact;
        bool is_hardest = !hardest || dot(contact->normal, velocity) < dot(hardest->normal, velocity);
        next = is_hardest ? hardest : contact;
        if (is_hardest) hardest = contact;
        if (report->deeds & DID_HIT || goes_on(contact, &state->rare.wall, state->rare.other_wall_normal)) continue;
        report->deeds |= DID_HIT;
        report->hit = *contact;
        report->hit_feet = raised(mover->at, -state->radius);
        report->hit_speed = greater(0, -dot(contact->normal, velocity));
        report->hit_fraction = fraction;
        report->hit_distance = length(sub(report->hit_feet, state->feet));
    }
    if (hardest) *feelings = (Feelings){true, *hardest, next ? next->normal : hardest->normal};
}

static void take_step(Mover *mover, Vec3 *step, Walls *walls) {
    if (mover->state->mode == GAIT_WALKING) walking_step(mover, step, walls);
    else if (mover->state->mode == GAIT_FALLING) falling_step(mover, step, walls);
    else flying_step(mover, step, walls);
}

/* Leaves in `walls` what the last sub-step pressed on. */
static void take_steps(Mover *mover, Vec3 move, Vec3 velocity, Walls *walls) {
    PawnState *state = mover->state;
    Vec3 step;
    int count = mover_divide(mover, move, &step);
    Vec3 last_way = step;
    Feelings feelings = {false};
    for (int i = 1; i <= count; i++) {
        Vec3 from = mover->at;
        take_step(mover, &step, walls);
        if (walls->count) feel(mover, walls, velocity, (double)i / count, &feelings);
        if (same(mover->at, from)) break;
        if (mover->trail && length2(sub(sub(mover->at, from), last_way)) > square(SKIN)) {
            last_way = sub(mover->at, from);
            leave_mark(mover);
        }
    }
    state_forget_walls(state);
    if (!feelings.any) return;
    state->flags |= PAWN_TOUCHING;
    state->rare.wall = feelings.wall;
    state->rare.other_wall_normal = feelings.other_normal;
}

static bool repeats_stall(const Mover *mover, Vec3 move) {
    const PawnState *state = mover->state;
    return state->flags & PAWN_STALLED && state->mode == GAIT_WALKING && mover->space.guest_count == 0 &&
           move.x == state->rare.stalled_move.x && move.y == state->rare.stalled_move.y;
}

/* Returns what the walls leave of the velocity across. */
static Vec2 lose_to_walls(PawnState *state, const Walls *walls, Vec2 velocity) {
    if (!walls->count && !walls->dead_stop) return velocity;
    Vec2 left = walls_clip(walls, velocity);
    drive_keep(state, flat_is_zero(flat_sub(velocity, state->drive)) ? left : walls_clip(walls, state->drive));
    if (!flat_is_zero(state->momentum)) state->momentum = walls_clip(walls, state->momentum);
    if (state->flags & PAWN_RIDING && state->mode != GAIT_WALKING)
        state->rare.floor_velocity =
            with_z(walls_clip(walls, flat(state->rare.floor_velocity)), state->rare.floor_velocity.z);
    return left;
}

/* Returns what is left of the velocity across. */
static Vec2 solve_move(Mover *mover, Vec3 move, Vec2 velocity) {
    PawnState *state = mover->state;
    Vec3 start = mover->at;
    bool walked = state->mode == GAIT_WALKING;
    Walls walls;
    walls_clear(&walls);
    if (repeats_stall(mover, move)) {
        walls.dead_stop = true;
        return lose_to_walls(state, &walls, velocity);
    }
    take_steps(mover, move, with_z(velocity, state->rise), &walls);
    mover_store(mover, LEAST_MOVE / 2);
    if (walked && state->mode == GAIT_WALKING && walls.dead_stop && same(mover->at, start) &&
        !mover->space.guest_count) {
        state->flags |= PAWN_STALLED;
        state->rare.stalled_move = flat(move);
    }
    return lose_to_walls(state, &walls, velocity);
}

bool movement_glide(Mover *mover, Vec3 move, Cruise *cruise) {
    PawnState *state = mover->state;
    if (!glide(mover, move, cruise)) return false;
    state->velocity = add(with_z(flat_add(state->drive, state->momentum), state->rise), (Vec3){0, 0, 0});
    return true;
}

OUT_OF_LINE void movement_carry_out(Mover *mover, const Plan *plan) {
    PawnState *state = mover->state;
    Vec2 velocity = flat_add(flat_add(state->drive, state->momentum), plan->belt);
    if (length2(plan->move) >= square(LEAST_MOVE)) {
        if (plan->cannot_glide || !glide(mover, plan->move, NULL)) velocity = solve_move(mover, plan->move, velocity);
    } else if (state->mode != GAIT_CUSTOM || !(state->flags & PAWN_SHIFTED)) {
        state_forget_walls(state);
    }
    state->velocity = add(with_z(velocity, state->rise), plan->floor);
    if (state->flags & PAWN_HAS_GOAL) goal_check(mover);
}

bool movement_is_routine(const PawnState *state, const Tuning *tuning) {
    const uint32_t usual = PAWN_ON_FACE | PAWN_PERCHED | PAWN_TOUCHING | PAWN_STALLED | PAWN_JUMPING | PAWN_TILTED;
    bool under_way = state->mode == GAIT_FALLING
                         ? state->jumps > 0
                         : state->mode == GAIT_WALKING && (state->input.x != 0 || state->input.y != 0);
    return !(state->flags & ~usual) && under_way && state->mode == state->reported_mode &&
           state->radius == tuning->radius && state->height == tuning->height;
}

Vec3 movement_plan_routine(Mover *mover) {
    return limited(mover, mover->state->mode == GAIT_WALKING ? walking_plan(mover) : falling_plan(mover));
}

bool movement_is_idle(const PawnState *state) {
    const uint32_t calm = PAWN_ON_FACE | PAWN_PERCHED | PAWN_TILTED | PAWN_OUT_OF_WORLD,
                   crouching = PAWN_WANTS_CROUCH | PAWN_CROUCHED;
    uint32_t others = state->flags & ~calm;
    bool stays_put =
        state->mode == GAIT_WALKING || ((state->mode == GAIT_FLYING || state->mode == GAIT_CUSTOM) && state->rise == 0);
    return is_zero(state->input) && stays_put && (others == 0 || others == crouching) && is_zero(state->velocity) &&
           flat_is_zero(state->axis_speeds) && flat_is_zero(state->drive) && flat_is_zero(state->momentum);
}
