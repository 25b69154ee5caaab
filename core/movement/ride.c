#include "movement/ride.h"

#include "math/trig.h"
#include "movement/gravity.h"
#include "movement/impact.h"
#include "movement/recovery.h"
#include "solver/walk.h"

enum { MAX_SLICES = 8192 };

/* Returns an upper bound, in cm a tick, on how fast any nearby moving body and the pawn can approach each other. */
static double closing_speed_bound(const Mover *mover, Vec3 own_way) {
    const CapsuleQuery *query = &mover->query;
    Segment axis = {query_to_world(query, mover->at), query_to_world(query, raised(mover->at, query->height))};
    double reach = (1 + 2 * SUBSTEP_ACROSS) * query->radius, fastest = 0;
    BoxSearch search;
    box_search_begin(&search, &query->scene->moving, capsule_bounds(axis, reach));
    for (const Body *body; (body = box_search_next(&search));) {
        if (!(body->layer_bit & query->layers)) continue;
        Vec3 arm = sub(axis.from, along(body->start.origin, body->shift, query->time));
        double swing =
            length(cross(body->turn, arm)) + length(body->turn) * (reach + query->height + length(body->shift));
        fastest = greater(fastest, length(body->shift) + swing * RADIANS_PER_DEGREE);
    }
    return fastest + length(own_way);
}

typedef struct Ride {
    const Body *carrier; /* or NULL */
    Vec3 inherited;      /* in a whole tick, if there is no carrier */
    Vec3 pushed;         /* in all */
    Pushers pushers;
} Ride;

static Vec3 carried_to(const Mover *mover, const Ride *ride, double time) {
    const CapsuleQuery *query = &mover->query;
    if (!ride->carrier) return along(mover->at, ride->inherited, time - query->time);
    return query_from_world(query, body_carry(ride->carrier, query_to_world(query, mover->at), query->time, time));
}

/* Advances by a slice of the tick that is too short for anything to cross the pawn's axis. Returns false if the pawn
 * finds no room. */
static bool ride_slice(Mover *mover, Ride *ride) {
    CapsuleQuery *query = &mover->query;
    Vec3 way = ride->carrier ? body_point_velocity(ride->carrier, query_to_world(query, mover->at)) : ride->inherited,
         from = mover->at;
    double pace = closing_speed_bound(mover, way), stride = query->radius * SUBSTEP_ACROSS;
    double time = lesser(1, query->time + (pace > stride ? greater(stride / pace, 1.0 / MAX_SLICES) : 1));
    /* One-way floors are chosen before they move. One that rises from below lifts the pawn, and none pushes it aside.
     */
    Solver solver = solver_of(mover);
    if (query->scene->one_way_count) one_way_choose_floors(mover, false);
    Vec3 to = mover->at = carried_to(mover, ride, time);
    query->time = time;
    cache_invalidate(query->cache);
    if (!depenetrate(&solver, &mover->at, &ride->pushers)) {
        mover->at = from;
        return false;
    }
    ride->pushed = add(ride->pushed, sub(mover->at, to));
    return true;
}

/* A floor that rises to meet a falling pawn lands it. */
static void land_on_rising_floor(Mover *mover, const Ride *ride) {
    PawnState *state = mover->state;
    const Contact *lifter = &ride->pushers.lifter;
    double floor_rise = (ride->pushed.z + ride->inherited.z) / mover->dt;
    if (ride->pushed.z <= 0 || !is_floor_contact(mover, lifter)) return;
    if (state->rise > floor_rise) return;
    /* The pawn has not begun this tick's fall, so that is laid out here to find when the two met. */
    Fall fallen = fall_for_a_tick(mover, state->rise, mover->tuning->max_fall_speed);
    Trajectory fall = {
        raised(mover->at, fallen.height - floor_rise * mover->dt), {0, 0, state->rise}, {0, 0, fallen.rise}};
    mover->report->landing_speed =
        greater(0, ride->inherited.z / mover->dt - velocity_at_contact(mover, &fall, lifter).z);
    Walker walker = walker_of(mover);
    stand_on_contact(&walker,
                     &(Contact){lifter->normal, along(mover->at, lifter->normal, -mover->query.radius), lifter->tag});
    mover_take_walker(mover, &walker);
    state->mode = GAIT_WALKING;
    state->rise = 0;
}

/* Takes out of a velocity the part that a push has undone. */
static Vec3 less_what_was_undone(Vec3 velocity, Vec3 pushed) {
    double against = dot(velocity, pushed);
    return against < 0 ? along(velocity, pushed, -against / length2(pushed)) : velocity;
}

/* A wall that pushes the pawn, or holds it back from its ride, is felt like one that it walks into. */
static void record_pusher(Mover *mover, const Contact *wall) {
    const PawnState *state = mover->state;
    Report *report = mover->report;
    report->events |= WAS_PUSHED;
    report->pusher = *wall;
    if (is_known_wall(wall, state)) return;
    report->events |= DID_HIT;
    report->hit = *wall;
    report->hit_feet = raised(mover->at, -state->radius);
    Vec3 closing = sub(contact_velocity(mover, wall), state->velocity);
    report->hit_speed = greater(0, dot(closing, wall->normal));
    report->hit_fraction = report->hit_distance = 0;
}

static void turn_with(Mover *mover, const Body *carrier) {
    double turn = query_from_world(&mover->query, carrier->turn).z;
    if (turn == 0) return;
    state_face(mover->state, mover->state->yaw + turn);
    mover->state->drive = flat_turn(mover->state->drive, direction_of(turn));
}

Vec3 ride(Mover *mover, const Ground *ground, Plan *plan) {
    PawnState *state = mover->state;
    bool is_held = state->mode == GAIT_WALKING || state->mode == GAIT_CLIMBING;
    Ride ride = {.carrier = is_held && ground->body && ground->body->moving ? ground->body : NULL};
    if (state->mode == GAIT_FALLING) ride.inherited = scale(state->rare.floor_velocity, mover->dt);
    Vec3 start = mover->at;
    bool has_room = true;
    for (int slice = 0; slice <= MAX_SLICES && has_room && mover->query.time < 1; slice++)
        has_room = ride_slice(mover, &ride);
    if (!has_room) crush(mover, ride.pushers.last.tag.owner);
    else if (ride.pushers.wall.tag.owner) record_pusher(mover, &ride.pushers.wall);
    Vec3 moved = sub(mover->at, start);
    ground_state_shift(&state->ground, moved);
    if (ride.carrier) {
        turn_with(mover, ride.carrier);
        Vec3 pace = query_from_world(&mover->query,
                                     body_point_velocity(ride.carrier, query_to_world(&mover->query, mover->at)));
        plan->floor = less_what_was_undone(scale(pace, 1 / mover->dt), ride.pushed);
    } else if (state->mode == GAIT_FALLING && has_room) {
        state->momentum = flat(less_what_was_undone(with_z(state->momentum, 0), with_z(flat(ride.pushed), 0)));
        state->rare.floor_velocity = less_what_was_undone(state->rare.floor_velocity, ride.pushed);
        land_on_rising_floor(mover, &ride);
        return less_what_was_undone(ride.inherited, ride.pushed);
    }
    return (Vec3){0, 0, 0};
}

bool stay_on_face(Mover *mover, const Ground *ground) {
    PawnState *state = mover->state;
    const uint32_t doubts = PAWN_DISTURBED | PAWN_CRUSHED | PAWN_PROPPED;
    if (state->mode != GAIT_WALKING || (state->flags & (doubts | PAWN_ON_FACE)) != PAWN_ON_FACE || !ground->body)
        return false;
    Triangle face = state->ground.face;
    if (ground->body->id == state->ground.tag.owner && ground->body->moving) {
        const gait_shape *shape = ground->body->shape;
        uint32_t index = tag_triangle(state->ground.tag);
        if (index >= shape->info.triangle_count) return false;
        Transform transform = query_transform_of(&mover->query, ground->body);
        face = triangle_transformed(&shape->triangles[index], &transform);
    }
    GroundHit hit;
    if (face.normal.z < mover->tuning->cos_slope ||
        !triangle_drop_on_face(&face, flat(mover->at), mover->query.radius, &hit) ||
        fabs(hit.z - mover->at.z) > EPSILON)
        return false;
    Walker walker = walker_of(mover);
    stand_on_floor(&walker, flat(mover->at), &(Floor){hit, {{.triangle = face}, state->ground.tag}});
    mover_store(mover, 0);
    /* As after any disturbance, its way may have opened, and it may have been carried into another pawn. */
    state_forget_stall(state);
    state->flags |= PAWN_CROWDED;
    return true;
}

static Vec3 ground_velocity(const Mover *mover, const Ground *ground) {
    const CapsuleQuery *query = &mover->query;
    Vec3 pace = body_point_velocity(ground->body, query_to_world(query, mover->at));
    return add(query_from_world(query, scale(pace, 1 / mover->dt)),
               with_z(flat(query_from_world(query, ground->surface_velocity)), 0));
}

void change_floors(Mover *mover, const Plan *plan, const Ground *before, const Ground *after) {
    PawnState *state = mover->state;
    Vec3 left = add(plan->floor, with_z(plan->surface_velocity, 0)), met = left;
    if (before->body != after->body) met = after->body ? ground_velocity(mover, after) : (Vec3){0, 0, 0};
    /* Between still floors not even the sign of a zero changes, so a step that skips this gives the same bits. */
    if (before->body != after->body && !(is_zero(left) && is_zero(met))) {
        state->momentum = flat_add(state->momentum, flat_sub(flat(left), flat(met)));
        if (after->body) state->velocity.z = met.z;
        else state->rise += left.z;
    }
    if (before->body || after->body) state->rare.floor_velocity = after->body ? met : left;
    if (is_zero(state->rare.floor_velocity)) state_stop_riding(state);
    else state->flags |= PAWN_RIDING;
}
