/* The second half of a tick: the planned move, sub-step by sub-step, and what the walls take of the velocity. */
#include "movement/drive.h"
#include "movement/ground.h"
#include "movement/impact.h"
#include "movement/modes.h"
#include "movement/rut.h"
#include "movement/tick.h"

static void leave_mark(Mover *mover) {
    Trail *trail = mover->trail;
    if (trail->count == TRAIL_POINTS) {
        trail->count /= 2;
        for (size_t i = 1; i < TRAIL_POINTS / 2; i++) trail->feet[i] = trail->feet[2 * i];
    }
    trail->feet[trail->count++] = raised(mover->at, -mover->state->radius);
}

/* What the pawn has pressed on in this tick. */
typedef struct Feelings {
    bool any;
    Contact wall;
    Vec3 other_normal;
} Feelings;

/* A pawn that is held fast meets nothing new, though it may press on more walls than it can remember. */
static bool is_held_fast(const Mover *mover) {
    const PawnState *state = mover->state;
    return state->flags & PAWN_TOUCHING && is_zero(state->velocity) &&
           length2(sub(mover->at, raised(state->feet, state->radius))) < square(LEAST_MOVE);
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
        if (report->deeds & DID_HIT || contact_goes_on(contact, state) || is_held_fast(mover)) continue;
        report->deeds |= DID_HIT;
        report->hit = *contact;
        report->hit_feet = raised(mover->at, -state->radius);
        report->hit_speed = greater(0, -dot(contact->normal, velocity_at_contact(mover, &mover->trajectory, contact)));
        report->hit_fraction = fraction;
        report->hit_distance = length(sub(report->hit_feet, state->feet));
    }
    if (hardest) *feelings = (Feelings){true, *hardest, next ? next->normal : hardest->normal};
}

static void take_step(Mover *mover, Vec3 *step, Walls *walls) {
    const PawnState *state = mover->state;
    Vec3 start = mover->at;
    bool walked = state->mode == GAIT_WALKING;
    if (state->flags & PAWN_THWARTED) rut_review(mover);
    if (walked) walking_step(mover, step, walls);
    else if (state->mode == GAIT_FALLING) falling_step(mover, step, walls);
    else flying_step(mover, step, walls);
    bool lost_floor = walked && state->mode != GAIT_WALKING;
    /* A sub-step that a glide could have made has to leave no trace. */
    if (state->flags & PAWN_THWARTED || walls->count || lost_floor || (walked && !(state->flags & PAWN_ON_FACE)))
        rut_note(mover, start, lost_floor);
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
        uint8_t mode = state->mode;
        take_step(mover, &step, walls);
        if (walls->count) feel(mover, walls, velocity, (double)i / count, &feelings);
        if (mover->ladder_count && mode != GAIT_CLIMBING && grip_ladder(mover, mode == GAIT_WALKING)) break;
        if (state->mode == mode && length2(sub(mover->at, from)) < square(TIE)) break;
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
static Vec2 solve_move(Mover *mover, const Plan *plan, Vec2 velocity) {
    PawnState *state = mover->state;
    Vec3 start = mover->at, move = plan->move;
    uint8_t mode = state->mode;
    bool walked = mode == GAIT_WALKING;
    Walls walls;
    walls_clear(&walls);
    if (repeats_stall(mover, move)) {
        walls.dead_stop = true;
        return lose_to_walls(state, &walls, velocity);
    }
    /* A drift with the floor that it left is a part of its way that a falling pawn has already gone. */
    Vec3 way = walked ? move : add(move, plan->drift), end_velocity = with_z(velocity, state->rise);
    mover->trajectory = (Trajectory){add(start, move), sub(scale(way, 2 / mover->dt), end_velocity), end_velocity};
    take_steps(mover, move, end_velocity, &walls);
    if (state->mode == GAIT_CLIMBING && mode != GAIT_CLIMBING) velocity = state->momentum;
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

/* A wall that its own move has met comes first. */
static void touch_pusher(PawnState *state, const Contact *pusher) {
    if (!(state->flags & PAWN_TOUCHING)) state->rare.wall = *pusher;
    if (!(state->flags & PAWN_TOUCHING) || !contact_goes_on(pusher, state))
        state->rare.other_wall_normal = pusher->normal;
    state->flags |= PAWN_TOUCHING;
}

static bool leans_on_pawn(const Mover *mover) {
    const Space *space = &mover->space;
    const PawnState *state = mover->state;
    if (mover->at.z - state->footing.support.z >= space->radius * mover->tuning->cos_slope - TIE) return false;
    for (const Facet *guest = space->guests; guest < space->guests + space->guest_count; guest++)
        if (space_nearest(space, facet_ref(guest), mover->at, space->height).distance < space->radius + VICINITY_SPARE)
            return true;
    return false;
}

/* A pawn that does not move does not look for its floor. It has to if it has just stopped on its way up a step, or if
 * another pawn was holding it up. */
OUT_OF_LINE static void mind_footing(Mover *mover, bool is_still) {
    PawnState *state = mover->state;
    bool has_stopped = state->flags & PAWN_PERCHED && !flat_is_zero(flat(state->velocity));
    if (state->mode == GAIT_WALKING && is_still && (has_stopped || state->flags & PAWN_PROPPED)) {
        if (!ground_holds(mover)) start_falling(state);
        mover_store(mover, LEAST_MOVE);
    }
    set_flag(state, PAWN_PROPPED,
             state->mode == GAIT_WALKING && !(state->flags & PAWN_PERCHED) && leans_on_pawn(mover));
}

OUT_OF_LINE void movement_carry_out(Mover *mover, const Plan *plan) {
    PawnState *state = mover->state;
    Vec2 velocity = flat_add(flat_add(state->drive, state->momentum), plan->belt);
    if (length2(plan->move) >= square(LEAST_MOVE)) {
        if (plan->cannot_glide || !glide(mover, plan->move, NULL)) velocity = solve_move(mover, plan, velocity);
    } else if (state->mode != GAIT_CUSTOM || !(state->flags & PAWN_SHIFTED)) {
        state_forget_walls(state);
        state_forget_rut(state);
    }
    if ((state->flags & (PAWN_ON_FACE | PAWN_PROPPED)) != PAWN_ON_FACE) mind_footing(mover, flat_is_zero(velocity));
    if (mover->report->deeds & WAS_PUSHED) touch_pusher(state, &mover->report->pusher);
    state->velocity = add(with_z(velocity, state->rise), plan->floor);
    if (state->flags & PAWN_HAS_GOAL) goal_check(mover);
}
