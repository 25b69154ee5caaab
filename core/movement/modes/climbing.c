/* This file is the climbing mode. A ladder holds a pawn while their shapes overlap. Input toward it climbs, and input
 * away from it descends. */
#include "collision/volume.h"
#include "movement/drive.h"
#include "movement/modes/modes.h"

#define GRASPING 0.3 /* of its input: a walker takes hold of a ladder only if this much is toward it */
#define AIM 0.25     /* of the radius: by how much its way may miss the ladder */

enum { GRIP_PROBES = 16 }; /* places, down to one radius below, at which a pawn feels for a ladder under an edge */

/* The shortest way, in the pawn's frame, to a ladder that the capsule touches when its lower sphere is at `at`. */
static bool way_to_ladder(const Mover *mover, const Body *ladder, Vec3 at, double height, Vec3 *way) {
    const CapsuleQuery *query = &mover->query;
    Segment axis = {query_to_world(query, at), query_to_world(query, raised(at, height))}, link;
    double reach = mover->state->radius * (mover->state->mode == GAIT_CLIMBING ? 1 + LADDER_STRETCH : 1);
    if (!link_to_volume(query->scene->kernels, axis, reach, ladder, &link)) return false;
    *way = query_from_world(query, sub(link.to, link.from));
    return true;
}

void find_ladder(const Mover *mover, Volumes *volumes) {
    double nearest = INFINITY;
    volumes->ladder = NULL;
    for (size_t i = 0; i < mover->ladder_count; i++) {
        const Body *ladder = mover->ladders[i];
        Vec3 way;
        if (!way_to_ladder(mover, ladder, mover->at, mover->query.height, &way) || length2(way) > nearest) continue;
        if (volumes->ladder && length2(way) == nearest && ladder->id > volumes->ladder->id) continue;
        nearest = length2(way);
        volumes->ladder = ladder;
        volumes->to_ladder = way;
    }
}

static bool is_above(const Volumes *volumes) { return volumes->to_ladder.z < -EPSILON; }

/* Toward the ladder, and along it. */
static Vec2 input_on_ladder(const PawnState *state, Vec2 toward) {
    return flat_unturn(flat_turn(flat_limit(flat(state->input), 1), state->heading), toward);
}

/* The way to the ladder. Over it or within it there is none, so the last one stands, or else the way that it faces.
 * It also stands for a climber who goes sideways, who would otherwise be led round the ladder's edge. */
static Vec2 toward_ladder(const PawnState *state, const Volumes *volumes) {
    Vec2 last = state->rare.toward_ladder, input = input_on_ladder(state, last);
    if (state->mode == GAIT_CLIMBING && fabs(input.y) > fabs(input.x)) return last;
    double distance = flat_length(flat(volumes->to_ladder));
    if (distance > SKIN && !is_above(volumes)) return flat_scale(flat(volumes->to_ladder), 1 / distance);
    return flat_is_zero(last) ? state->heading : last;
}

/* A pawn that only passes a ladder comes nearer to it too. One that means it heads at it, or meets its wall. */
static bool reaches_out(const PawnState *state, const Volumes *volumes, Vec2 toward) {
    Vec2 input = input_on_ladder(state, toward);
    if (state->input.z > 0 || input.x <= GRASPING * flat_length(input)) return state->input.z > 0;
    double miss = flat_length(flat(volumes->to_ladder)) * fabs(input.y) / flat_length(input);
    return miss <= AIM * state->radius || state->flags & PAWN_TOUCHING;
}

static Vec2 ladder_velocity(const Mover *mover, const Volumes *volumes) {
    Vec3 pace = body_point_velocity(volumes->ladder, query_to_world(&mover->query, mover->at));
    return flat_scale(flat(query_from_world(&mover->query, pace)), 1 / mover->dt);
}

/* It catches a fall, but not a pawn that has been thrown clear of it. */
static bool catches(const Mover *mover, const Volumes *volumes, Vec2 toward) {
    const PawnState *state = mover->state;
    double leaving = -flat_dot(flat_sub(state->momentum, ladder_velocity(mover, volumes)), toward);
    return !(state->flags & PAWN_LET_GO) && leaving <= GRASPING * mover->tuning->climb_speed;
}

/* How much higher the pawn can go and still hold on. It leaves the top only across. */
static double headway(const PawnState *state, const Volumes *volumes) {
    const double grip = 0.95; /* of the radius */
    if (!is_above(volumes)) return INFINITY;
    double reach = sqrt(greater(0, square(grip * state->radius) - flat_length2(flat(volumes->to_ladder))));
    return greater(0, reach + volumes->to_ladder.z);
}

/* A pawn that backs into a ladder which goes on below its floor means to go down it, and has to pass through it first.
 */
static bool backs_through(const Mover *mover, const Volumes *volumes, Vec2 toward) {
    const PawnState *state = mover->state;
    Vec3 below = raised(mover->at, -2 * state->radius - mover->tuning->step_down), way;
    return state->input.z <= 0 && state->input.x < 0 && flat_dot(toward, state->heading) < 0 &&
           way_to_ladder(mover, volumes->ladder, below, 0, &way);
}

static bool takes_hold(const Mover *mover, const Volumes *volumes) {
    const PawnState *state = mover->state;
    Vec2 toward = toward_ladder(state, volumes);
    if (state->mode != GAIT_FALLING)
        return !is_above(volumes) && reaches_out(state, volumes, toward) &&
               !(state->mode == GAIT_WALKING && backs_through(mover, volumes, toward));
    /* Over its top only a pawn that backs off takes hold, or one that has just climbed out would never get away. */
    return catches(mover, volumes, toward) && (!is_above(volumes) || input_on_ladder(state, toward).x < 0);
}

static void hold_on(Mover *mover, const Volumes *volumes) {
    PawnState *state = mover->state;
    Vec2 toward = toward_ladder(state, volumes);
    bool falls = state->mode == GAIT_FALLING;
    enter_supported_mode(state, GAIT_CLIMBING);
    state->ground.tag = (PrimitiveTag){volumes->ladder->id};
    state->rare.toward_ladder = toward;
    state_stop(state);
    /* The ladder carries it from the next tick on. */
    if (falls) state->momentum = ladder_velocity(mover, volumes);
}

void climbing_begin_or_end(Mover *mover, const Volumes *volumes) {
    PawnState *state = mover->state;
    if (state->mode == GAIT_CLIMBING && !volumes->ladder) start_falling(state);
    if (!volumes->ladder || (state->mode != GAIT_CLIMBING && !takes_hold(mover, volumes))) return;
    hold_on(mover, volumes);
    if (headway(state, volumes) < SKIN) mantle(mover, state->radius + mover->tuning->step_up);
}

bool grip_ladder(Mover *mover, bool walked) {
    const PawnState *state = mover->state;
    if (state->mode == GAIT_FLYING) return false;
    Vec3 at = mover->at;
    Volumes volumes = {0};
    find_ladder(mover, &volumes);
    /* The round foot leaves an edge before it has sunk to a ladder that ends level with the floor. */
    bool has_left_edge = walked && state->mode == GAIT_FALLING;
    for (int i = 1; has_left_edge && !volumes.ladder && i <= GRIP_PROBES; i++) {
        mover->at = raised(at, -state->radius * i / GRIP_PROBES);
        if (!mover_fits(mover, mover->at)) break;
        find_ladder(mover, &volumes);
    }
    bool grips = volumes.ladder && takes_hold(mover, &volumes);
    if (grips) hold_on(mover, &volumes);
    else mover->at = at;
    return grips;
}

Vec3 climbing_plan(Mover *mover, const Volumes *volumes) {
    PawnState *state = mover->state;
    double speed = mover->tuning->climb_speed;
    Vec3 capped = input_of(mover);
    Vec2 toward = state->rare.toward_ladder;
    Vec2 input = flat_unturn(flat_turn(flat_limit(flat(capped), 1), state->heading), toward);
    double most = lesser(1, mover->tuning->max_input);
    /* It draws up to the ladder, but passes it only over the top. */
    double room = is_above(volumes) ? INFINITY : greater(0, flat_length(flat(volumes->to_ladder)) - state->radius / 2);
    double inward = lesser(greater(input.x, 0) * speed, room / mover->dt);
    /* Input that is only a little askew does not take it off the side. */
    double sideways = copysign(greater(0, fabs(input.y) - fabs(input.x)), input.y) * speed;
    state->rise = lesser(clamp(input.x + capped.z, -most, most) * speed, headway(state, volumes) / mover->dt);
    state_set_drive(state, flat_turn((Vec2){inward, sideways}, toward));
    return scale(with_z(flat_add(state->drive, state->momentum), state->rise), mover->dt);
}
