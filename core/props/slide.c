#include "props/slide.h"

#include "math/trig.h"

#define PROP_STEP 5 /* cm: the highest edge that a prop is pushed over, such as a rough joint in the floor */

enum { MAX_SWEEPS = 8, MAX_PUSHES = 8, MAX_DOUBLINGS = 12, HALVINGS = 24, MAX_SHOVES = 4 * MAX_CHAIN };

BoxSweep prop_sweep_of(const Props *props, const Prop *prop, Vec3 way) {
    return (BoxSweep){props->scene->kernels, props->scratch, box_of(prop->body), way, false};
}

static void search_along(BoxSearch *search, const Props *props, const BoxSweep *sweep) {
    Bounds start = box_bounds(&sweep->box), end = {add(start.min, sweep->way), add(start.max, sweep->way)};
    box_search_begin(search, &props->scene->solids, bounds_union(start, end));
}

BoxHit prop_sweep(Props *props, Prop *prop, Vec3 way, unsigned how) {
    BoxSweep sweep = prop_sweep_of(props, prop, way);
    sweep.leaves_overlaps = how & LEAVES_OVERLAPS;
    BoxHit hit = NO_BOX_HIT;
    BoxSearch search;
    search_along(&search, props, &sweep);
    for (const Body *body; (body = box_search_next(&search));) {
        if (body == prop->body || (body->moving && !(how & MEETS_MOVERS))) continue;
        if (how & PASSES_PROPS && props_find(props, body)) continue;
        Transform transform = body_transform_at(body, props->time);
        box_sweep_body(&sweep, body, &transform, &hit);
    }
    if (how & MEETS_PAWNS) props->sweep_pawns(props, prop->body, &sweep, &hit);
    /* A pawn that goes away wakes nothing. */
    prop->step.stays_awake |= !hit.body && !is_zero(hit.normal);
    /* A query that ran out of memory may have missed a wall. */
    return props->scratch->ran_out ? (BoxHit){0, {0, 0, 1}, NULL} : hit;
}

/* What holds the prop up at the end of a way down, which `hit` has stopped. In the crease of a floor and a steep face
 * either may come first, so the search goes on a little way down the steep one. A gentle crease of two still faces
 * counts as a floor too, as it does for a pawn. */
static BoxHit support_of(Props *props, Prop *prop, Vec3 down, BoxHit hit) {
    if (is_zero(hit.normal) || hit.normal.z >= PROP_COS_SLOPE) return hit;
    Vec3 *origin = &prop->body->transform.origin, start = *origin;
    *origin = along(start, down, hit.fraction);
    Vec3 way = along((Vec3){0, 0, -PROP_TOUCH}, hit.normal, PROP_TOUCH * hit.normal.z);
    BoxHit next = prop_sweep(props, prop, way, MEETS_PAWNS | MEETS_MOVERS);
    *origin = start;
    if (next.normal.z >= PROP_COS_SLOPE || !hit.body || !next.body || hit.body->moving || next.body->moving)
        return next;
    Vec3 fall = prop_clip(&(PropContacts){2, {hit, next}}, (Vec3){0, 0, -1}, 0);
    return -fall.z <= flat_length(flat(fall)) ? (BoxHit){next.fraction, {0, 0, 1}, hit.body} : next;
}

/* Of floors that are level with each other, one that moves comes first, then one that has a surface, then the newest,
 * as for a pawn. */
static uint64_t precedence_of(const Props *props, const Body *floor) {
    PropSurface surface = props->surface_of(floor);
    uint64_t kind = floor->moving ? 2 : surface.grip != 1 || !is_zero(surface.velocity) ? 1 : 0;
    return kind ? kind << 32 | floor->id : 0;
}

/* The moving colliders are seen as the tick found them, since that is where a prop that has not moved rests on them. */
static void find_floor(Props *props, Prop *prop) {
    const Vec3 down = {0, 0, -PROP_TOUCH};
    double time = props->time;
    props->time = 0;
    BoxHit hit = support_of(props, prop, down, prop_sweep(props, prop, down, MEETS_PAWNS | MEETS_MOVERS));
    props->time = time;
    prop->step.is_grounded = hit.normal.z >= PROP_COS_SLOPE;
    if (!prop->step.is_grounded || !hit.body) return;
    prop->step.floor = hit.body;
    BoxSweep sweep = prop_sweep_of(props, prop, down);
    BoxSearch search;
    search_along(&search, props, &sweep);
    for (const Body *body; (body = box_search_next(&search));) {
        if (body == prop->body || precedence_of(props, body) <= precedence_of(props, prop->step.floor)) continue;
        Transform transform = body_transform_at(body, 0);
        BoxHit level = NO_BOX_HIT;
        box_sweep_body(&sweep, body, &transform, &level);
        if (level.normal.z >= PROP_COS_SLOPE) prop->step.floor = body;
    }
}

void prop_activate(Props *props, Prop *prop) {
    PropStep *step = &prop->step;
    if (step->is_active) return;
    const gait_motion *motion = prop->motion;
    *step = (PropStep){.is_active = true, .start = *motion, .start_transform = prop->body->transform};
    step->mark = prop_position(prop);
    props->active.items[props->active.count++] = (uint64_t)(prop - props->all.items);
    step->velocity = sub(motion->velocity, motion->carried);
    if (step->velocity.z < EPSILON) find_floor(props, prop);
    if (step->is_grounded) step->velocity.z = 0;
    else step->velocity = motion->velocity;
}

/* Wakes the props that touch one that is about to move. They cannot fall asleep in this tick, since it may be what
 * holds them up, and they may have had their turn. */
static void wake_neighbours(Props *props, const Prop *moving) {
    Bounds bounds = bounds_grown(body_bounds(moving->body), 2 * PROP_TOUCH);
    size_t first = props->active.count;
    BoxSearch search;
    box_search_begin(&search, &props->tree, bounds);
    for (Prop *prop; (prop = box_search_next(&search));) {
        Bounds exact = body_bounds(prop->body);
        if (!bounds_meet(&exact, &bounds)) continue;
        prop_activate(props, prop);
        prop->step.stays_awake = true;
    }
    sort_keys(props->active.items + first, props->active.count - first);
}

/* Before a prop first moves, those that may rest on it wake and learn that it is their floor. */
static void set_pose(Props *props, Prop *prop, gait_pose pose) {
    if (!prop->step.has_moved) wake_neighbours(props, prop);
    prop->step.has_moved = true;
    const Vec3 edge = {GAIT_MAX_COORDINATE, GAIT_MAX_COORDINATE, GAIT_MAX_COORDINATE};
    pose.position = least_of(most_of(pose.position, negate(edge)), edge);
    prop->motion->pose = pose;
    body_place(prop->body, &pose);
    Bounds bounds = body_bounds(prop->body);
    box_tree_move(&props->scene->solids, prop->body->leaf, bounds, PROP_TREE_SLACK);
    box_tree_move(&props->tree, prop->leaf, bounds, PROP_TREE_SLACK);
}

static void set_position(Props *props, Prop *prop, Vec3 position) {
    gait_pose pose = prop->motion->pose;
    pose.position = position;
    set_pose(props, prop, pose);
}

/* A move that is too short is not made, so that rest is exact. */
static void advance(Props *props, Prop *prop, Vec3 way) {
    if (length2(way) >= square(LEAST_MOVE)) set_position(props, prop, add(prop_position(prop), way));
}

static Vec3 normal_of(const BoxHit *hit, unsigned how) {
    bool is_wall = fabs(hit->normal.z) < PROP_COS_SLOPE;
    return how & ON_GROUND && is_wall ? unit(with_z(flat(hit->normal), 0)) : hit->normal;
}

static bool keeps_to(const PropContacts *contacts, Vec3 way, unsigned how) {
    for (int i = 0; i < contacts->count; i++)
        if (dot(normal_of(&contacts->hits[i], how), way) < -EPSILON / 2) return false;
    return true;
}

/* The answer lies along one contact or along the crease of two, or else it is zero. */
Vec3 prop_clip(const PropContacts *contacts, Vec3 wanted, unsigned how) {
    if (keeps_to(contacts, wanted, how)) return wanted;
    Vec3 best = {0, 0, 0};
    for (int i = 0; i < contacts->count; i++) {
        Vec3 normal = normal_of(&contacts->hits[i], how);
        double into = dot(normal, wanted);
        bool is_ramp = how & ON_GROUND && normal.z >= PROP_COS_SLOPE;
        Vec3 way = is_ramp ? raised(wanted, -into / normal.z) : along(wanted, normal, -into);
        if (into < 0 && keeps_to(contacts, way, how)) return way;
        for (int k = 0; k < i; k++) {
            Vec3 crease = cross(normal, normal_of(&contacts->hits[k], how));
            if (length2(crease) < square(EPSILON)) continue;
            way = scale(crease, dot(crease, wanted) / length2(crease));
            if (length2(way) > length2(best) && keeps_to(contacts, way, how)) best = way;
        }
    }
    return best;
}

/* One move with all the shoves that it causes. Their number is bounded, since a heap branches. */
typedef struct Shoves {
    int depth, left, count;
    struct {
        Prop *prop;
        Vec3 from;
    } made[MAX_SHOVES];
} Shoves;

static void slide(Props *props, Prop *prop, Vec3 way, unsigned how, PropContacts *contacts, Shoves *shoves);

/* Moves the prop that was hit out of the way, and returns whether it gave any. */
static bool shove(Props *props, const BoxHit *hit, Vec3 way, unsigned how, Shoves *shoves) {
    Prop *other = props_find(props, hit->body);
    if (!other || other->step.is_moving_now || (hit->normal.z >= PROP_COS_SLOPE && !(how & SHOVES_DOWN))) return false;
    if (shoves->depth == MAX_CHAIN || shoves->left-- <= 0) return false;
    prop_activate(props, other);
    Vec3 before = prop_position(other);
    shoves->made[shoves->count].prop = other;
    shoves->made[shoves->count++].from = before;
    bool is_from_side = fabs(hit->normal.z) < PROP_COS_SLOPE;
    shoves->depth++;
    slide(props, other, scale(hit->normal, dot(hit->normal, way)),
          other->step.is_grounded && is_from_side ? how | ON_GROUND : how & ~ON_GROUND, &(PropContacts){0}, shoves);
    shoves->depth--;
    return dot(hit->normal, sub(before, prop_position(other))) > EPSILON;
}

static void slide_from_here(Props *props, Prop *prop, Vec3 way, unsigned how, PropContacts *contacts, Shoves *shoves) {
    const Body *shoved = NULL;
    Vec3 left = way;
    contacts->count = 0;
    for (int i = 0; i < MAX_SWEEPS && length2(way) >= square(LEAST_MOVE); i++) {
        BoxHit hit = prop_sweep(props, prop, way, how);
        advance(props, prop, scale(way, hit.fraction));
        if (is_zero(hit.normal)) return;
        left = scale(left, 1 - hit.fraction);
        way = scale(way, 1 - hit.fraction);
        /* Each is shoved once. If it is still in the way after that, it is a wall. */
        bool gave_way = how & SHOVES && hit.body != shoved && shove(props, &hit, way, how, shoves);
        shoved = hit.body;
        if (gave_way) continue;
        if (contacts->count == (int)COUNT_OF(contacts->hits)) return;
        contacts->hits[contacts->count++] = hit;
        way = prop_clip(contacts, left, how);
    }
}

/* On the ground, a move that a wall has stopped is tried again: up, across and down. */
static void slide(Props *props, Prop *prop, Vec3 way, unsigned how, PropContacts *contacts, Shoves *shoves) {
    Vec3 start = prop_position(prop);
    int earlier_shoves = shoves->count;
    prop->step.is_moving_now = true;
    slide_from_here(props, prop, way, how, contacts, shoves);
    Vec3 end = prop_position(prop);
    Vec2 left = flat(sub(way, sub(end, start)));
    bool met_scenery = false;
    for (int i = 0; i < contacts->count; i++) {
        const BoxHit *hit = &contacts->hits[i];
        met_scenery |= hit->body && hit->normal.z < PROP_COS_SLOPE;
    }
    if (how & ON_GROUND && met_scenery && flat_length(left) > SLACK) {
        /* The try shifts only the body's origin, so that it wakes and moves nothing unless it succeeds. */
        Body *body = prop->body;
        const Vec3 ways[] = {{0, 0, PROP_STEP}, with_z(left, 0), {0, 0, -PROP_STEP}};
        BoxHit hits[COUNT_OF(ways)];
        for (size_t i = 0; i < COUNT_OF(ways); i++) {
            hits[i] = prop_sweep(props, prop, ways[i], how);
            body->transform.origin = along(body->transform.origin, ways[i], hits[i].fraction);
        }
        Vec3 top = body->transform.origin;
        body->transform.origin = end;
        if (hits[1].fraction == 1 && hits[2].normal.z >= PROP_COS_SLOPE) {
            set_position(props, prop, top);
            contacts->count = 0;
        }
    }
    /* One that has got nowhere has moved no other, or a jammed prop would work its neighbours loose. */
    while (shoves->count > earlier_shoves && same(start, prop_position(prop))) {
        Prop *other = shoves->made[--shoves->count].prop;
        Vec3 from = shoves->made[shoves->count].from;
        if (!same(from, prop_position(other))) set_position(props, other, from);
    }
    prop->step.is_moving_now = false;
}

void prop_slide(Props *props, Prop *prop, Vec3 way, unsigned how, PropContacts *contacts) {
    PropContacts unused;
    Shoves shoves;
    shoves.depth = shoves.count = 0;
    shoves.left = MAX_SHOVES;
    slide(props, prop, way, how, contacts ? contacts : &unused, &shoves);
}

bool prop_snap_down(Props *props, Prop *prop, double depth) {
    Vec3 down = {0, 0, -depth};
    BoxHit hit = prop_sweep(props, prop, down, MEETS_PAWNS | MEETS_MOVERS);
    if (support_of(props, prop, down, hit).normal.z < PROP_COS_SLOPE) return false;
    advance(props, prop, scale(down, hit.fraction));
    return true;
}

typedef struct Overlap {
    BoxGap deepest;
    uint32_t id;
    bool has_mover;
} Overlap;

/* What the prop would overlap by more than SLACK, if its box were this one. */
static Overlap overlap_of(const Props *props, const Prop *prop, Box box) {
    BoxSweep sweep = {props->scene->kernels, props->scratch, box};
    Overlap overlap = {0};
    BoxSearch search;
    search_along(&search, props, &sweep);
    for (const Body *body; (body = box_search_next(&search));) {
        if (body == prop->body) continue;
        Transform transform = body_transform_at(body, props->time);
        BoxGap found = box_overlap(&sweep, body, &transform);
        if (found.gap >= -SLACK) continue;
        overlap.has_mover |= body->moving;
        if (found.gap < overlap.deepest.gap || (found.gap == overlap.deepest.gap && body->id < overlap.id))
            overlap = (Overlap){found, body->id, overlap.has_mover};
    }
    return overlap;
}

static bool is_free_at(const Props *props, const Prop *prop, Vec3 way) {
    Box box = box_of(prop->body);
    box.transform.origin = add(box.transform.origin, way);
    return overlap_of(props, prop, box).id == 0;
}

void prop_turn(Props *props, Prop *prop, double degrees) {
    gait_pose pose = prop->motion->pose;
    pose.yaw = angle_wrapped(pose.yaw + degrees);
    Box box = {transform_of_pose(&pose), box_of(prop->body).half};
    if (overlap_of(props, prop, box).id == 0) set_pose(props, prop, pose);
}

/* A prop that was put where it is wedged takes the shortest way out, upward or along one of its own sides. */
static void escape(Props *props, Prop *prop) {
    const Box box = box_of(prop->body);
    const Rotation *axes = &box.transform.rotation;
    const Vec3 directions[] = {{0, 0, 1}, axes->x, negate(axes->x), axes->y, negate(axes->y)};
    Vec3 best = {0, 0, 0};
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        double near = 0, far = length(box.half) / 8;
        int doublings = 0;
        for (; doublings < MAX_DOUBLINGS && !is_free_at(props, prop, scale(directions[i], far)); doublings++) {
            near = far;
            far *= 2;
        }
        if (doublings == MAX_DOUBLINGS) continue;
        for (int k = 0; k < HALVINGS; k++) {
            double middle = (near + far) / 2;
            *(is_free_at(props, prop, scale(directions[i], middle)) ? &far : &near) = middle;
        }
        Vec3 way = scale(directions[i], far + SLACK);
        if (!is_zero(best) && length2(way) >= length2(best)) continue;
        /* It may pass through other props, so that many which are added in one place make a stack. */
        BoxHit hit = prop_sweep(props, prop, way, MEETS_PAWNS | MEETS_MOVERS | LEAVES_OVERLAPS | PASSES_PROPS);
        if (is_zero(hit.normal) && is_free_at(props, prop, way)) best = way;
    }
    advance(props, prop, best);
}

void prop_depenetrate(Props *props, Prop *prop) {
    Vec3 start = prop_position(prop);
    Overlap overlap = overlap_of(props, prop, box_of(prop->body));
    bool has_mover = overlap.has_mover;
    for (int i = 0; i < MAX_PUSHES && overlap.id; i++) {
        Vec3 before = prop_position(prop);
        /* Pawns stop a prop, unless a moving collider is behind it. */
        prop_slide(props, prop, scale(overlap.deepest.normal, -overlap.deepest.gap),
                   MEETS_MOVERS | (has_mover ? SHOVES : MEETS_PAWNS), NULL);
        if (same(before, prop_position(prop))) break;
        overlap = overlap_of(props, prop, box_of(prop->body));
    }
    /* One that a moving collider crushes waits for room, as a pawn does. */
    prop->step.is_squeezed = overlap.id && has_mover;
    if (!overlap.id || has_mover) return;
    if (!same(start, prop_position(prop))) set_position(props, prop, start);
    escape(props, prop);
}
