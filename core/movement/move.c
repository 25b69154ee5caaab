/* The second half of a tick: the planned move, sub-step by sub-step, and what the walls take of the velocity. */
#include "movement/drive.h"
#include "movement/goal.h"
#include "movement/impact.h"
#include "movement/modes/modes.h"
#include "movement/movement.h"

static void leave_mark(Mover *mover) {
    SweptPath *swept = mover->swept;
    if (swept->count == SWEPT_PATH_POINTS) {
        swept->count /= 2;
        for (size_t i = 1; i < SWEPT_PATH_POINTS / 2; i++) swept->feet[i] = swept->feet[2 * i];
    }
    swept->feet[swept->count++] = raised(mover->at, -mover->state->radius);
}

/* What the pawn has pressed on in this tick. */
typedef struct WallContacts {
    bool any;
    Contact wall;
    Vec3 other_normal;
} WallContacts;

/* A pawn that is held fast meets nothing new, though it may press on more walls than it can remember. */
static bool is_held_fast(const Mover *mover) {
    const PawnState *state = mover->state;
    return state->flags & PAWN_TOUCHING && is_zero(state->velocity) &&
           length2(sub(mover->at, raised(state->feet, state->radius))) < square(LEAST_MOVE);
}

static void record_contacts(Mover *mover, const Walls *walls, Vec3 velocity, double fraction, WallContacts *contacts) {
    const PawnState *state = mover->state;
    Report *report = mover->report;
    const Contact *hardest = NULL, *next = NULL;
    for (const Plane *plane = walls->planes; plane < walls->planes + walls->count; plane++) {
        const Contact *contact = &plane->contact;
        bool is_hardest = !hardest || dot(contact->normal, velocity) < dot(hardest->normal, velocity);
        next = is_hardest ? hardest : contact;
        if (is_hardest) hardest = contact;
        if (report->events & DID_HIT || contact_goes_on(contact, state) || is_held_fast(mover)) continue;
        report->events |= DID_HIT;
        report->hit = *contact;
        report->hit_feet = raised(mover->at, -state->radius);
        report->hit_speed = greater(0, -dot(contact->normal, velocity_at_contact(mover, &mover->trajectory, contact)));
        report->hit_fraction = fraction;
        report->hit_distance = length(sub(report->hit_feet, state->feet));
    }
    if (hardest) *contacts = (WallContacts){true, *hardest, next ? next->normal : hardest->normal};
}

/* Leaves in `walls` what the last sub-step pressed on. */
static void take_steps(Mover *mover, Vec3 move, Vec3 velocity, Walls *walls) {
    PawnState *state = mover->state;
    Vec3 step;
    int count = mover_divide(mover, move, &step);
    Vec3 last_way = step;
    WallContacts contacts = {false};
    for (int i = 1; i <= count; i++) {
        Vec3 from = mover->at;
        uint8_t mode = state->mode;
        if (mode == GAIT_WALKING) walking_step(mover, &step, walls);
        else if (mode == GAIT_FALLING) falling_step(mover, &step, walls);
        else flying_step(mover, &step, walls);
        if (walls->count) record_contacts(mover, walls, velocity, (double)i / count, &contacts);
        if (mover->ladder_count && mode != GAIT_CLIMBING && grip_ladder(mover, mode == GAIT_WALKING)) break;
        if (state->mode == mode && length2(sub(mover->at, from)) < square(EPSILON)) break;
        if (mover->swept && length2(sub(sub(mover->at, from), last_way)) > square(SKIN)) {
            last_way = sub(mover->at, from);
            leave_mark(mover);
        }
    }
    state_forget_walls(state);
    if (!contacts.any) return;
    state->flags |= PAWN_TOUCHING;
    state->rare.wall = contacts.wall;
    state->rare.other_wall_normal = contacts.other_normal;
}

static bool repeats_stall(const Mover *mover, Vec3 move) {
    const PawnState *state = mover->state;
    return state->flags & PAWN_STALLED && state->mode == GAIT_WALKING && mover->query.obstacle_count == 0 &&
           move.x == state->rare.stalled_move.x && move.y == state->rare.stalled_move.y;
}

/* Returns what the walls leave of the velocity across. */
static Vec2 lose_to_walls(PawnState *state, const Walls *walls, Vec2 velocity) {
    if (!walls->normal_count && !walls->dead_stop) return velocity;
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
    Vec3 way = walked ? move : add(move, plan->inherited), end_velocity = with_z(velocity, state->rise);
    mover->trajectory = (Trajectory){add(start, move), sub(scale(way, 2 / mover->dt), end_velocity), end_velocity};
    take_steps(mover, move, end_velocity, &walls);
    if (state->mode == GAIT_CLIMBING && mode != GAIT_CLIMBING) velocity = state->momentum;
    mover_store(mover, LEAST_MOVE / 2);
    if (walked && state->mode == GAIT_WALKING && walls.dead_stop && same(mover->at, start) &&
        !mover->query.obstacle_count) {
        state->flags |= PAWN_STALLED;
        state->rare.stalled_move = flat(move);
    }
    return lose_to_walls(state, &walls, velocity);
}

bool movement_try_fast_path(Mover *mover, Vec3 move, SteadyWalk *steady_walk) {
    PawnState *state = mover->state;
    if (!fast_path_move(mover, move, steady_walk)) return false;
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
    const CapsuleQuery *query = &mover->query;
    const PawnState *state = mover->state;
    if (mover->at.z - state->ground.support.z >= query->radius * mover->tuning->cos_slope - EPSILON) return false;
    for (const Primitive *obstacle = query->obstacles; obstacle < query->obstacles + query->obstacle_count; obstacle++)
        if (query_nearest(query, primitive_ref(obstacle), mover->at, query->height).distance <
            query->radius + CACHE_MARGIN)
            return true;
    return false;
}

/* A pawn that does not move does not look for its floor. It has to if it has stopped on its way up a step, or if
 * another pawn was holding it up. */
OUT_OF_LINE static void recheck_ground(Mover *mover, bool has_input, bool is_still) {
    PawnState *state = mover->state;
    bool has_stopped = state->flags & PAWN_ON_STEP_EDGE && !has_input;
    if (state->mode == GAIT_WALKING && is_still && (has_stopped || state->flags & PAWN_PROPPED)) {
        check_ground(mover);
        mover_store(mover, SLACK); /* so that a neighbour who stirs leaves it at rest */
    }
    set_flag(state, PAWN_PROPPED, state->mode == GAIT_WALKING && leans_on_pawn(mover));
}

OUT_OF_LINE void movement_move(Mover *mover, const Plan *plan) {
    PawnState *state = mover->state;
    Vec2 velocity = flat_add(flat_add(state->drive, state->momentum), plan->surface_velocity);
    if (length2(plan->move) >= square(LEAST_MOVE)) {
        if (plan->fast_path_failed || !fast_path_move(mover, plan->move, NULL))
            velocity = solve_move(mover, plan, velocity);
    } else if (state->mode != GAIT_CUSTOM || !(state->flags & PAWN_SHIFTED)) {
        state_forget_walls(state);
    }
    if ((state->flags & (PAWN_ON_FACE | PAWN_PROPPED)) != PAWN_ON_FACE)
        recheck_ground(mover, !flat_is_zero(flat(state->input)), flat_is_zero(velocity));
    if (mover->report->events & WAS_PUSHED) touch_pusher(state, &mover->report->pusher);
    state->velocity = add(with_z(velocity, state->rise), plan->floor);
    if (state->flags & PAWN_HAS_GOAL) goal_check(mover);
}
