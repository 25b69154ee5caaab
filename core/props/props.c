#include "props/props.h"

#include "math/trig.h"
#include "props/push.h"
#include "props/slide.h"

#define MAX_FALL_SPEED 5000 /* cm/s */

enum { MAX_SLICES = 64 };

void props_begin_tick(Props *props) {
    props->active.count = 0;
    props->time = 0;
    for (Prop *prop = props->all.items; prop < props->all.items + props->all.count; prop++) {
        bool is_awake = !prop->motion->is_asleep;
        if (!is_awake && !box_tree_is_empty(&props->scene->moving))
            is_awake = box_tree_meets(&props->scene->moving, bounds_grown(body_bounds(prop->body), 2 * PROP_TOUCH));
        if (is_awake) prop_activate(props, prop);
    }
}

static void begin_pass(Props *props) {
    props->visits++;
    for (size_t i = 0; i < props->active.count; i++)
        props_active(props, i)->step.mark = prop_position(props_active(props, i));
}

static Vec3 way_in_pass(const Prop *prop) {
    return prop && prop->step.is_active ? sub(prop_position(prop), prop->step.mark) : (Vec3){0, 0, 0};
}

/* What is left of a way, for a prop that others have already shoved along it in this pass. */
static Vec3 less_shoves(const Prop *prop, Vec3 way) {
    double done = is_zero(way) ? 0 : dot(way_in_pass(prop), way) / length2(way);
    return scale(way, 1 - clamp(done, 0, 1));
}

/* The collider at the bottom of the prop's stack, if that moves. */
static const Body *carrier_of(const Props *props, const Prop *prop) {
    for (int i = 0; prop && prop->step.is_active && i < MAX_CHAIN; i++) {
        const Body *floor = prop->step.floor;
        if (floor && floor->moving) return floor;
        prop = props_find(props, floor);
    }
    return NULL;
}

/* Each slice of the tick is so short that a moving collider turns into no prop by more than half of its thickness. */
static int count_slices(const Props *props) {
    double most = 0;
    for (size_t i = 0; i < props->active.count; i++) {
        const Prop *prop = props_active(props, i);
        Box box = box_of(prop->body);
        BoxSearch search;
        box_search_begin(&search, &props->scene->moving, bounds_grown(body_bounds(prop->body), 2 * PROP_TOUCH));
        for (const Body *body; (body = box_search_next(&search));) {
            double way = length(body_point_velocity(body, box.transform.origin)) +
                         length(body->turn) * RADIANS_PER_DEGREE * length(box.half);
            most = greater(most, EPSILON + way / lesser(box.half.x, lesser(box.half.y, box.half.z)));
        }
    }
    return (int)lesser(ceil(most), MAX_SLICES);
}

/* Pushes the prop out of the way of the moving colliders. Each is met by a sweep in its own frame, so that it pushes
 * with the face that arrived, however thin or fast it is. */
static void give_way_to_movers(Props *props, Prop *prop, double from_time) {
    uint32_t done = 0;
    for (int i = 0; i < MAX_CHAIN; i++) {
        const Body *next = NULL;
        BoxSearch search;
        box_search_begin(&search, &props->scene->moving, body_bounds(prop->body));
        for (const Body *body; (body = box_search_next(&search));)
            if (body->id > done && (!next || body->id < next->id)) next = body;
        if (!next) break;
        done = next->id;
        Vec3 from = body_carry(next, prop->step.mark, from_time, props->time);
        BoxSweep sweep = prop_sweep_of(props, prop, sub(prop_position(prop), from));
        sweep.box.transform.origin = from;
        sweep.leaves_overlaps = true;
        Transform transform = body_transform_at(next, props->time);
        BoxHit hit = NO_BOX_HIT;
        box_sweep_body(&sweep, next, &transform, &hit);
        if (is_zero(hit.normal)) continue;
        Vec3 way = scale(hit.normal, -dot(hit.normal, sweep.way) * (1 - hit.fraction));
        bool is_from_side = prop->step.is_grounded && fabs(hit.normal.z) < PROP_COS_SLOPE;
        if (is_from_side) way = with_z(flat_scale(flat(way), 1 / flat_length2(flat(hit.normal))), 0);
        prop_slide(props, prop, way, SHOVES | (is_from_side ? ON_GROUND : 0), NULL);
    }
}

/* The moving colliders carry the props that rest on them, and push those that they meet. */
static void ride(Props *props) {
    int slices = count_slices(props);
    for (int slice = 1; slice <= slices; slice++) {
        double from_time = props->time;
        props->time = (double)slice / slices;
        begin_pass(props);
        for (size_t i = 0; i < props->active.count; i++) {
            Prop *prop = props_active(props, i);
            const Body *carrier = carrier_of(props, prop);
            if (!carrier) continue;
            Vec3 goal = body_carry(carrier, prop->step.mark, from_time, props->time);
            prop_slide(props, prop, sub(goal, prop_position(prop)), MEETS_PAWNS | SHOVES | SHOVES_DOWN, NULL);
        }
        for (size_t i = 0; i < props->active.count; i++) give_way_to_movers(props, props_active(props, i), from_time);
        for (size_t i = 0; i < props->active.count; i++) {
            Prop *prop = props_active(props, i);
            const Body *carrier = carrier_of(props, prop);
            if (carrier && carrier->turn.z != 0) prop_turn(props, prop, carrier->turn.z / slices);
            prop_depenetrate(props, prop);
        }
    }
    props->time = 1;
}

/* Two props that meet side by side go on at one speed. One that is not free to move is a wall all the same. */
static void share_momentum(Prop *prop, Prop *other, Vec3 normal) {
    Vec3 across = unit(with_z(flat(normal), 0));
    double closing = dot(sub(other->step.velocity, prop->step.velocity), across), both = prop->mass + other->mass;
    if (closing <= 0) return;
    prop->step.velocity = along(prop->step.velocity, across, closing * other->mass / both);
    other->step.velocity = along(other->step.velocity, across, -closing * prop->mass / both);
}

/* Takes out of the prop's velocity what the contacts have blocked. */
static void clip_velocity(Props *props, Prop *prop, PropContacts *contacts, unsigned how) {
    PropStep *step = &prop->step;
    int walls = 0;
    for (int i = 0; i < contacts->count; i++) {
        const BoxHit *hit = &contacts->hits[i];
        Prop *other = step->is_pushed ? NULL : props_find(props, hit->body);
        if (other && fabs(hit->normal.z) < LEAST_SUPPORT) {
            prop_activate(props, other);
            share_momentum(prop, other, hit->normal);
        } else {
            contacts->hits[walls++] = *hit;
        }
    }
    contacts->count = walls;
    step->velocity = prop_clip(contacts, step->velocity, how);
}

/* Slows the velocity across, and returns how far it goes meanwhile. */
static Vec2 coast(const Props *props, PropStep *step, double friction) {
    Vec2 before = flat(step->velocity);
    double speed = flat_length(before), loss = step->is_pushed ? 0 : friction * props->dt;
    Vec2 after = speed > loss + EPSILON ? flat_scale(before, 1 - loss / speed) : (Vec2){0, 0};
    step->velocity = with_z(after, step->velocity.z);
    return flat_scale(flat_add(before, after), props->dt / 2 * (speed < loss ? speed / loss : 1));
}

static void move_on_ground(Props *props, Prop *prop) {
    PropStep *step = &prop->step;
    PropSurface surface = step->floor ? props->surface_of(step->floor) : (PropSurface){{0, 0, 0}, 1};
    Vec2 own = coast(props, step, PROP_FRICTION * surface.grip), belt = flat_scale(flat(surface.velocity), props->dt);
    unsigned how = MEETS_PAWNS | MEETS_MOVERS | ON_GROUND;
    PropContacts contacts;
    if (!flat_is_zero(belt)) prop_slide(props, prop, less_shoves(prop, with_z(belt, 0)), how | SHOVES, NULL);
    Vec3 start = prop_position(prop);
    prop_slide(props, prop, with_z(own, 0), how | (step->is_pushed || step->is_knocked ? SHOVES : 0), &contacts);
    step->own_way = with_z(flat(sub(prop_position(prop), start)), 0);
    if (step->is_pushed) step->velocity = scale(step->own_way, 1 / props->dt);
    else clip_velocity(props, prop, &contacts, how);
    step->velocity.z = 0;
    /* What is wedged keeps no velocity, with which it could start again later. */
    if (contacts.count && is_zero(step->own_way)) step->velocity = (Vec3){0, 0, 0};
}

static void move_in_air(Props *props, Prop *prop) {
    PropStep *step = &prop->step;
    Vec3 start = prop_position(prop);
    if (start.z < props->kill_z) {
        step->velocity = (Vec3){0, 0, 0};
        return;
    }
    double rise = greater(step->velocity.z - props->gravity * props->dt, -MAX_FALL_SPEED);
    Vec3 way = with_z(coast(props, step, 0), (greater(step->velocity.z, -MAX_FALL_SPEED) + rise) * props->dt / 2);
    step->velocity.z = rise;

    /* A prop that lands keeps its velocity across, and does not bounce off down the slope. */
    unsigned how = MEETS_PAWNS | MEETS_MOVERS | (step->is_pushed ? SHOVES : 0);
    BoxHit first = prop_sweep(props, prop, way, how);
    const Prop *below = props_find(props, first.body);
    bool falls_along = below && below->step.is_active && !below->step.is_grounded && below->step.velocity.z < 0;
    if (first.normal.z >= PROP_COS_SLOPE && !falls_along) {
        prop_slide(props, prop, scale(way, first.fraction), how, NULL);
        prop_slide(props, prop, with_z(flat_scale(flat(way), 1 - first.fraction), 0), how | ON_GROUND, NULL);
        step->is_grounded = true;
        step->own_way = sub(prop_position(prop), start);
        if (first.body) {
            Vec3 floor = scale(body_point_velocity(first.body, start), 1 / props->dt);
            step->floor_velocity = add(below ? below->motion->velocity : floor, props->surface_of(first.body).velocity);
        }
        step->velocity = with_z(flat(sub(step->velocity, step->floor_velocity)), 0);
        return;
    }
    PropContacts contacts;
    prop_slide(props, prop, way, how, &contacts);
    step->own_way = sub(prop_position(prop), start);
    if (falls_along && first.normal.z >= PROP_COS_SLOPE) step->velocity.z = greater(rise, below->step.velocity.z);
    else clip_velocity(props, prop, &contacts, how);
    /* Steep faces that hold it up between them have friction too. */
    if (contacts.count && way.z < 0 && step->own_way.z > -LEAST_MOVE) coast(props, step, PROP_FRICTION);
    if (contacts.count && is_zero(step->own_way)) step->velocity = (Vec3){0, 0, 0};
}

/* Takes a prop along with the prop that it rests on, and keeps it on the ground. The lower one goes first. */
static void follow_floor(Props *props, Prop *prop, int depth) {
    PropStep *step = &prop->step;
    if (step->visit == props->visits || !step->is_active || !step->is_grounded) return;
    step->visit = props->visits;
    Prop *floor = props_find(props, step->floor);
    if (floor && depth < MAX_CHAIN) follow_floor(props, floor, depth + 1);
    Vec3 floor_way = way_in_pass(floor), way = with_z(flat(floor_way), 0);
    if (!is_zero(way)) {
        Vec3 shoved = sub(way_in_pass(prop), step->own_way);
        way = scale(way, 1 - clamp(dot(shoved, way) / length2(way), 0, 1));
        prop_slide(props, prop, way, MEETS_PAWNS | MEETS_MOVERS | ON_GROUND | SHOVES, NULL);
    }
    /* No floor falls away faster than 45 degrees, but one that it was lifted from may have sunk again. */
    Vec3 gone = sub(prop_position(prop), step->start.pose.position);
    const Body *carrier = carrier_of(props, prop);
    if (carrier) gone = sub(prop_position(prop), body_carry(carrier, step->start.pose.position, 0, 1));
    double drop = flat_length(flat(gone)) + greater(0, gone.z) + greater(0, -floor_way.z) + PROP_TOUCH;
    step->is_grounded = prop_snap_down(props, prop, drop);
    step->stays_awake |= !step->is_grounded;
}

static void write_motion(const Props *props, Prop *prop) {
    const PropStep *step = &prop->step;
    gait_motion *motion = prop->motion;
    Vec3 way = sub(prop_position(prop), step->start.pose.position);
    Vec3 carried = scale(sub(sub(way, step->freed), step->own_way), 1 / props->dt);
    const Vec3 most = {GAIT_MAX_VELOCITY / 2, GAIT_MAX_VELOCITY / 2, GAIT_MAX_VELOCITY / 2};
    if (length(carried) * props->dt < LEAST_MOVE) carried = (Vec3){0, 0, 0};
    /* A push gives a prop in the air no momentum, as it gives a pawn none. */
    if (!step->floor) carried = step->floor_velocity;
    bool was_still = is_zero(motion->velocity) && !step->has_moved;
    motion->carried = least_of(most_of(carried, negate(most)), most);
    motion->velocity = add(least_of(most_of(step->velocity, negate(most)), most), motion->carried);
    motion->is_asleep =
        was_still && is_zero(motion->velocity) && !step->stays_awake && (step->is_grounded || props->gravity > 0);
}

static void get_free(Props *props, Prop *prop) {
    Vec3 start = prop_position(prop);
    prop_depenetrate(props, prop);
    prop->step.freed = add(prop->step.freed, sub(prop_position(prop), start));
}

void props_move(Props *props) {
    /* 1. A prop that has been put inside something gets out. */
    for (size_t i = 0; i < props->active.count; i++) get_free(props, props_active(props, i));

    /* 2. Moving colliders carry and push. */
    ride(props);

    /* 3. Each makes its own move: pushed, sliding or falling. */
    begin_pass(props);
    for (size_t i = 0; i < props->active.count; i++) prop_take_pushes(props, props_active(props, i));
    for (size_t i = 0; i < props->active.count; i++) {
        Prop *prop = props_active(props, i);
        if (prop->step.is_grounded) move_on_ground(props, prop);
        else move_in_air(props, prop);
    }

    /* 4. Stacks follow their lowest prop. */
    props->visits++;
    for (size_t i = 0; i < props->active.count; i++) follow_floor(props, props_active(props, i), 0);

    /* 5. Those moves may have made room for a prop that was squeezed. */
    for (size_t i = 0; i < props->active.count; i++)
        if (props_active(props, i)->step.is_squeezed) get_free(props, props_active(props, i));

    for (size_t i = 0; i < props->active.count; i++) write_motion(props, props_active(props, i));
}
