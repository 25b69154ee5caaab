#include "props/push.h"

#include "movement/wish.h"
#include "props/slide.h"

enum { MAX_NEAR = 64 }; /* props that one pawn or prop minds at once */

/* Keeps the lowest MAX_NEAR places in order, because the order of a search must decide nothing. */
static void keep_in_order(uint32_t *places, size_t *count, size_t place) {
    if (*count == MAX_NEAR && place > places[MAX_NEAR - 1]) return;
    size_t at = *count < MAX_NEAR ? (*count)++ : MAX_NEAR - 1;
    for (; at > 0 && places[at - 1] > place; at--) places[at] = places[at - 1];
    places[at] = (uint32_t)place;
}

/* Adds up the masses of the prop, of the row ahead of it and of all on top, each once. */
static double load_from(Props *props, Prop *prop, Vec2 direction, int depth) {
    prop->step.visit = props->visits;
    double load = prop->mass;
    const Vec3 ways[] = {with_z(flat_scale(direction, 10 * PROP_TOUCH), 0), {0, 0, PROP_TOUCH}};
    BoxSearch search;
    box_search_begin(&search, &props->tree, bounds_grown(body_bounds(prop->body), 10 * PROP_TOUCH));
    uint32_t touched[MAX_NEAR];
    size_t count = 0;
    for (Prop *other; depth < MAX_CHAIN && (other = box_search_next(&search));) {
        if (other->step.visit == props->visits) continue;
        BoxHit hit = NO_BOX_HIT;
        for (size_t i = 0; i < COUNT_OF(ways); i++) {
            BoxSweep sweep = prop_sweep_of(props, prop, ways[i]);
            box_sweep_body(&sweep, other->body, &other->body->transform, &hit);
        }
        if (hit.body) keep_in_order(touched, &count, (size_t)(other - props->all.items));
    }
    for (size_t i = 0; i < count; i++) {
        Prop *other = &props->all.items[touched[i]];
        if (other->step.visit != props->visits) load += load_from(props, other, direction, depth + 1);
    }
    return load;
}

static double load_of(Props *props, Prop *prop, Vec2 direction) {
    props->visits++;
    return load_from(props, prop, direction, 0);
}

/* A pawn that is thrown against a prop and its load go on at one speed. */
static bool share_momentum(Props *props, Prop *prop, PawnState *state, double mass, Vec2 toward) {
    Vec2 own_toward = flat(state_from_world(state, with_z(toward, 0)));
    double speed = flat_dot(state->momentum, own_toward), closing = speed - flat_dot(flat(prop->step.velocity), toward);
    if (speed <= 0 || closing <= EPSILON) return false;
    double share = mass / (mass + load_of(props, prop, toward));
    state->momentum = flat_along(state->momentum, own_toward, -lesser(speed, closing * (1 - share)));
    prop->step.velocity = along(prop->step.velocity, with_z(toward, 0), closing * share);
    prop->step.is_knocked = true;
    return true;
}

/* A prop that a pawn is about to walk into. */
typedef struct Touch {
    Prop *prop;
    Vec2 toward;
    double wanted,
        pace; /* the pawn's speeds toward it: that which it wants, and that which it can reach in this tick */
} Touch;

static Vec2 flat_in_world(const PawnState *state, Vec2 own) { return flat(state_to_world(state, with_z(own, 0))); }

static bool find_touch(const Props *props, Prop *prop, PawnState *state, const Tuning *tuning, Touch *touch) {
    Capsule capsule = {state_axis(state), state->radius};
    Box box = box_of(prop->body);
    BoxGap contact = box_capsule_gap(&box, &capsule);
    if (fabs(contact.normal.z) >= PROP_COS_SLOPE) return false;
    /* What is low enough is stepped on, and not pushed. */
    double top = box_bounds(&box).max.z - state_to_world(state, state->ground.floor).z;
    if (state->mode == GAIT_WALKING && prop->body->can_step && top <= tuning->step_up + SLACK) return false;

    Vec2 toward = flat(unit(with_z(flat(contact.normal), 0))),
         wish = flat_in_world(state, wished_velocity(state, tuning));
    double wanted = greater(0, flat_dot(wish, toward)), speed = flat_dot(flat_in_world(state, state->drive), toward);
    *touch = (Touch){prop, toward, wanted, lesser(wanted, greater(0, speed) + tuning->acceleration * props->dt)};
    Vec2 velocity = flat_along(flat_in_world(state, state->momentum), wish, wanted > 0 ? touch->pace / wanted : 0);
    if (contact.gap <= PROP_TOUCH) return flat_dot(velocity, toward) * props->dt >= LEAST_MOVE;
    /* It has to be on its way into the prop, and not just past a corner. */
    BoxSweep sweep = prop_sweep_of(props, prop, with_z(flat_scale(velocity, -props->dt), 0));
    BoxHit hit = NO_BOX_HIT;
    box_sweep_capsule(&sweep, &capsule, &hit);
    return !is_zero(hit.normal);
}

static bool rests_on_any(const Props *props, const Prop *prop, const Touch *touches, size_t count) {
    for (int depth = 0; depth < MAX_CHAIN && prop->step.is_active; depth++) {
        if (!(prop = props_find(props, prop->step.floor))) break;
        for (size_t i = 0; i < count; i++)
            if (touches[i].prop == prop) return true;
    }
    return false;
}

bool props_push(Props *props, PawnState *state, const Tuning *tuning, uint32_t layers) {
    double speed = flat_length(wished_velocity(state, tuning)) + flat_length(state->momentum);
    Bounds reach = capsule_bounds(state_axis(state), state->radius + speed * props->dt + PROP_TOUCH);
    uint32_t near[MAX_NEAR];
    size_t near_count = 0, count = 0;
    BoxSearch search;
    box_search_begin(&search, &props->tree, reach);
    for (Prop *prop; (prop = box_search_next(&search));) {
        Bounds exact = body_bounds(prop->body);
        if (prop->body->layer_bit & layers && bounds_meet(&exact, &reach))
            keep_in_order(near, &near_count, (size_t)(prop - props->all.items));
    }
    Touch touches[MAX_NEAR];
    for (size_t i = 0; i < near_count; i++)
        if (find_touch(props, &props->all.items[near[i]], state, tuning, &touches[count]))
            prop_activate(props, touches[count++].prop);

    bool lost_momentum = false;
    for (const Touch *touch = touches; touch < touches + count; touch++) {
        /* A stack is pushed by its lowest prop, and the others are its load. */
        if (rests_on_any(props, touch->prop, touches, count)) continue;
        lost_momentum |= share_momentum(props, touch->prop, state, tuning->mass, touch->toward);
        if (touch->wanted * props->dt < LEAST_MOVE) continue;
        PropStep *step = &touch->prop->step;
        step->push = flat_along(step->push, touch->toward, tuning->mass * touch->wanted);
        step->pushing_mass += tuning->mass;
        step->pushing_pace = greater(step->pushing_pace, touch->pace);
    }
    return lost_momentum;
}

void prop_take_pushes(Props *props, Prop *prop) {
    PropStep *step = &prop->step;
    double force = flat_length(step->push);
    if (force < EPSILON) return;
    Vec2 direction = flat_scale(step->push, 1 / force);
    double speed = lesser(force / (step->pushing_mass + load_of(props, prop, direction)), step->pushing_pace);
    /* One that already slides away much faster just goes on. */
    if (flat_dot(flat(step->velocity), direction) > speed + PROP_FRICTION * props->dt) return;
    step->velocity = with_z(flat_scale(direction, speed), step->velocity.z);
    step->is_pushed = true;
}
