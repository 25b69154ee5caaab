/* This file makes the move that movement.c has planned. It cuts the move into sub-steps, hands each to the pawn's mode,
 * records the walls that were hit, and takes the blocked part out of the velocity. Start at movement_move. */
#include "movement/dash.h"
#include "movement/drive.h"
#include "movement/goal.h"
#include "movement/impact.h"
#include "movement/modes/modes.h"
#include "movement/movement.h"

/* Adds the feet to the swept path. A path that is full first drops every second point. */
static void record_swept_point(Mover *mover) {
    SweptPath *swept = mover->swept;
    if (swept->count == SWEPT_PATH_POINTS) {
        swept->count /= 2;
        for (size_t i = 1; i < SWEPT_PATH_POINTS / 2; i++) swept->feet[i] = swept->feet[2 * i];
    }
    swept->feet[swept->count++] = raised(mover->at, -mover->state->radius);
}

/* This holds the walls of the last sub-step that met any: the one that was hit hardest, and the normal of a second. */
typedef struct WallContacts {
    bool any;
    Contact wall;
    Vec3 other_normal;
} WallContacts;

/* A pawn remembers only two walls. One that is pinned may press on more, and must not report those as new hits in every
 * tick. */
static bool is_pinned(const Mover *mover) {
    const PawnState *state = mover->state;
    return state->flags & PAWN_TOUCHING && is_zero(state->velocity) &&
           length2(sub(mover->at, raised(state->feet, state->radius))) < square(LEAST_MOVE);
}

/* Updates `contacts` from one sub-step's walls, and reports the tick's first new wall as its hit. */
static void record_contacts(Mover *mover, const Walls *walls, Vec3 velocity, double fraction, WallContacts *contacts) {
    const PawnState *state = mover->state;
    Report *report = mover->report;
    const Contact *hardest = NULL, *next = NULL;
    for (const Plane *plane = walls->planes; plane < walls->planes + walls->count; plane++) {
        const Contact *contact = &plane->contact;
        bool is_hardest = !hardest || dot(contact->normal, velocity) < dot(hardest->normal, velocity);
        next = is_hardest ? hardest : contact;
        if (is_hardest) hardest = contact;
        if (report->events & DID_HIT || is_known_wall(contact, state) || is_pinned(mover)) continue;
        report->events |= DID_HIT;
        report->hit = *contact;
        report->hit_feet = raised(mover->at, -state->radius);
        report->hit_speed = greater(0, -dot(contact->normal, velocity_at_contact(mover, &mover->trajectory, contact)));
        report->hit_fraction = fraction;
        report->hit_distance = length(sub(report->hit_feet, state->feet));
    }
    if (hardest) *contacts = (WallContacts){true, *hardest, next ? next->normal : hardest->normal};
}

/* Runs the sub-steps of a move, until one makes no progress or grips a ladder. `walls` is left with the walls of the
 * last one. */
static void run_substeps(Mover *mover, Vec3 move, Vec3 velocity, Walls *walls) {
    PawnState *state = mover->state;
    Vec3 step;
    int count = split_into_substeps(mover, move, &step);
    Vec3 last_displacement = step;
    WallContacts contacts;
    contacts.any = false;
    for (int i = 1; i <= count; i++) {
        Vec3 from = mover->at;
        uint8_t mode = state->mode;
        if (state_is_dashing(state)) dash_step(mover, &step, walls);
        else if (mode == GAIT_WALKING) walking_step(mover, &step, walls);
        else if (mode == GAIT_FALLING) falling_step(mover, &step, walls);
        else flying_step(mover, &step, walls);
        if (walls->count) record_contacts(mover, walls, velocity, (double)i / count, &contacts);
        if (mover->ladder_count && mode != GAIT_CLIMBING && grip_ladder(mover, mode == GAIT_WALKING)) break;
        if (state->mode == mode && length2(sub(mover->at, from)) < square(EPSILON)) break;
        if (mover->swept && length2(sub(sub(mover->at, from), last_displacement)) > square(SKIN)) {
            last_displacement = sub(mover->at, from);
            record_swept_point(mover);
        }
    }
    state_forget_walls(state);
    if (!contacts.any) return;
    state->flags |= PAWN_TOUCHING;
    state->rare.wall = contacts.wall;
    state->rare.other_wall_normal = contacts.other_normal;
}

/* Returns whether the walker asks for exactly the move that was wholly blocked in the last tick. Solving it again would
 * give the same answer. */
static bool repeats_stall(const Mover *mover, Vec3 move) {
    const PawnState *state = mover->state;
    return state->flags & PAWN_STALLED && state->mode == GAIT_WALKING && mover->query.obstacle_count == 0 &&
           move.x == state->rare.stalled_move.x && move.y == state->rare.stalled_move.y;
}

/* Removes the parts of the drive and the momentum that point into the walls, and returns the horizontal velocity that
 * is left. */
static Vec2 clip_velocity(PawnState *state, const Walls *walls, Vec2 velocity) {
    if (!walls->normal_count && !walls->dead_stop) return velocity;
    Vec2 left = walls_clip(walls, velocity);
    if (!flat_is_zero(state->momentum)) state->momentum = walls_clip(walls, state->momentum);
    /* The drive keeps what it needs to cancel momentum that leads away from a wall, or the pawn would bounce off. */
    Vec2 own = flat_add(state->drive, state->momentum);
    drive_keep(state, flat_sub(flat_is_zero(flat_sub(velocity, own)) ? left : walls_clip(walls, own), state->momentum));
    if (state->flags & PAWN_RIDING && state->mode != GAIT_WALKING)
        state->rare.floor_velocity =
            with_z(walls_clip(walls, flat(state->rare.floor_velocity)), state->rare.floor_velocity.z);
    return left;
}

/* Makes the move with the solver, and returns the horizontal velocity that the walls leave. */
static Vec2 solve_move(Mover *mover, const Plan *plan, Vec2 velocity) {
    PawnState *state = mover->state;
    Vec3 start = mover->at, move = plan->move;
    uint8_t mode = state->mode;
    bool walked = mode == GAIT_WALKING;
    Walls walls;
    walls_clear(&walls);
    if (repeats_stall(mover, move)) {
        walls.dead_stop = true;
        return clip_velocity(state, &walls, velocity);
    }
    /* A falling pawn has already made the `inherited` part of its move, but that part still counts toward its speed. */
    Vec3 way = walked ? move : add(move, plan->inherited), end_velocity = with_z(velocity, state->rise);
    mover->trajectory = (Trajectory){add(start, move), sub(scale(way, 2 / mover->dt), end_velocity), end_velocity};
    run_substeps(mover, move, end_velocity, &walls);
    if (state->mode == GAIT_CLIMBING && mode != GAIT_CLIMBING) velocity = state->momentum;
    mover_store(mover, LEAST_MOVE / 2);
    if (walked && state->mode == GAIT_WALKING && walls.dead_stop && same(mover->at, start) &&
        !mover->query.obstacle_count) {
        state->flags |= PAWN_STALLED;
        state->rare.stalled_move = flat(move);
    }
    return clip_velocity(state, &walls, velocity);
}

bool movement_try_fast_path(Mover *mover, Vec3 move, SteadyWalk *steady_walk) {
    PawnState *state = mover->state;
    if (!fast_path_move(mover, move, steady_walk)) return false;
    /* Adding zero turns -0 into +0, as adding the floor's velocity does in movement_move. The two must give the same
     * bits. */
    state->velocity = add(with_z(flat_add(state->drive, state->momentum), state->rise), (Vec3){0, 0, 0});
    return true;
}

/* Records a collider that pushed the pawn as a wall that it touches. A wall that the pawn's own move has met takes
 * priority. */
static void touch_pusher(PawnState *state, const Contact *pusher) {
    if (!(state->flags & PAWN_TOUCHING)) state->rare.wall = *pusher;
    if (!(state->flags & PAWN_TOUCHING) || !is_known_wall(pusher, state))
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
        mover_store(mover, SLACK); /* A neighbour's small move must not shift a pawn at rest. */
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
