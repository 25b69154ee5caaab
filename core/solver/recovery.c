#include "solver/recovery.h"

#include "solver/slide.h"

#define LONGEST_PUSH 4 /* radii; a way out that is further off is none */
#define SAFE_SHARE 0.9 /* of the distance from the axis to the nearest primitive: a move that can cross nothing */
#define NEAR_RINGS 16  /* half a radius apart. Beyond them each is wider by a quarter */
#define DETOUR_COST 2  /* factor on the way to a place that is lower, and on a way through a wall */

enum { MAX_PUSHES = 64, MAX_RINGS = 112, HALVINGS = 24 };

typedef struct Barriers {
    int count;
    Barrier items[MAX_PLANES];
} Barriers;

/* One primitive, or pieces of one convex surface, each behind the plane of the other. */
static bool are_of_one_surface(const Contact *a, const Contact *b) {
    Vec3 way = sub(b->point, a->point);
    return a->tag.owner == b->tag.owner &&
           (a->tag.bits == b->tag.bits || greater(dot(a->normal, way), -dot(b->normal, way)) < EPSILON);
}

/* A newer plane of the same surface takes the older one's place, or else that of the oldest. */
static void add_barrier(Barriers *barriers, Barrier barrier) {
    int gone = barriers->count == MAX_PLANES ? 0 : barriers->count;
    for (int i = 0; i < barriers->count; i++)
        if (are_of_one_surface(&barriers->items[i].contact, &barrier.contact)) gone = i;
    if (gone == barriers->count) barriers->count++;
    for (int i = gone; i + 1 < barriers->count; i++) barriers->items[i] = barriers->items[i + 1];
    barriers->items[barriers->count - 1] = barrier;
}

static bool least_push(const Tuning *tuning, const Barriers *barriers, Vec3 *push) {
    const Vec3 none = {0, 0, 0};
    *push = none;
    for (int i = 0; i < barriers->count; i++) {
        bool obeyed = dot(barriers->items[i].contact.normal, *push) >= barriers->items[i].least - EPSILON;
        if (!obeyed && !slide_on_newest_barrier(tuning, barriers->items, i + 1, none, push)) return false;
    }
    return true;
}

/* What is never a floor pushes a pawn aside rather than up, unless the pawn is right on top of it. */
static bool turn_aside(Contact *contact, double *depth) {
    const double least_lean = 0.3;
    double lean = flat_length(flat(contact->normal));
    if (tag_can_step(contact->tag) || contact->normal.z <= 0 || lean < least_lean) return false;
    contact->normal = with_z(flat_scale(flat(contact->normal), 1 / lean), 0);
    *depth /= lean;
    return true;
}

/* Pushes are turned aside unless `turned` is NULL. It is set if one was. */
static bool try_pushes(Mover *mover, Pushers *pushers, bool *turned) {
    double radius = mover->query.radius;
    Barriers barriers = {0};
    Vec3 pushed = {0, 0, 0}, goal;
    Penetration touch;
    for (int i = 0; mover_penetration(mover, add(mover->at, pushed), &touch); i++) {
        const Nearest *nearest = &touch.nearest;
        Contact contact = {nearest->normal, nearest->point, touch.primitive.tag};
        pushers->last = contact;
        bool is_floor = is_walkable(mover, contact.normal) && tag_can_step(contact.tag);
        if (!is_floor && !pushers->wall.tag.owner) pushers->wall = contact;
        if (contact.normal.z > pushers->lifter.normal.z) pushers->lifter = contact;
        if (i == MAX_PUSHES || nearest->distance <= EPSILON) return false;
        double depth = radius - nearest->distance;
        if (turned) *turned |= turn_aside(&contact, &depth);
        add_barrier(&barriers, (Barrier){contact, depth + dot(contact.normal, pushed)});
        if (!least_push(mover->tuning, &barriers, &goal) || length2(goal) > square(LONGEST_PUSH * radius)) return false;
        Vec3 step = sub(goal, pushed);
        double share = SAFE_SHARE * nearest->distance / greater(length(step), EPSILON);
        pushed = share < 1 ? along(pushed, step, share) : goal;
    }
    mover->at = add(mover->at, pushed);
    return true;
}

bool push_out(Mover *mover, Pushers *pushers) {
    bool turned = false;
    return try_pushes(mover, pushers, &turned) || (turned && try_pushes(mover, pushers, NULL));
}

static Vec3 centre_of(const Mover *mover) { return raised(mover->at, mover->query.height / 2); }

/* Moves the pawn to `at` and pushes it out, if that leaves it free. A capsule that touches nothing is all inside a
 * solid or all outside, so one point tells. */
static bool try_place(Mover *mover, Vec3 at, Pushers *pushers) {
    mover->at = at;
    const Body *enclosing = query_enclosing(&mover->query, at);
    if (enclosing) pushers->last.tag.owner = enclosing->id;
    return !enclosing && push_out(mover, pushers);
}

typedef struct Escape {
    Vec3 start, origin;
    bool anywhere;
    Vec3 best;
    double cost;
} Escape;

/* Tries the ring at `far`, and if that is free, looks back toward the ring before it for the nearest free place. */
static void try_direction(Mover *mover, Escape *escape, Vec3 direction, double near, double far) {
    Pushers pushers = {0};
    if (!try_place(mover, along(escape->start, direction, far), &pushers)) return;
    Vec3 found = mover->at;
    for (int i = 0; i < HALVINGS && far - near > mover->query.radius * SUBSTEP_UP; i++) {
        double middle = (near + far) / 2;
        bool is_free = try_place(mover, along(escape->start, direction, middle), &pushers);
        if (is_free) found = mover->at;
        *(is_free ? &far : &near) = middle;
    }
    mover->at = found;
    double cost = length(sub(found, escape->start)) * (found.z < escape->start.z - SKIN ? DETOUR_COST : 1);
    if (cost >= escape->cost - EPSILON) return;
    if (query_way_is_barred(&mover->query, escape->origin, centre_of(mover)))
        cost *= escape->anywhere ? DETOUR_COST : INFINITY;
    if (!(cost < escape->cost - EPSILON)) return;
    escape->cost = cost;
    escape->best = found;
}

/* Starts from 26 directions, the upper ones first, in growing rings. */
static void search_rings(Mover *mover, Escape *escape) {
    double spacing = mover->query.radius * SUBSTEP_UP, near = 0;
    bool buried = query_enclosing(&mover->query, escape->origin) != NULL;
    double furthest = escape->anywhere || buried ? INFINITY : NEAR_RINGS * spacing + mover->query.height;
    for (int ring = 1; ring <= MAX_RINGS && near < lesser(escape->cost, furthest); ring++) {
        double far = near + greater(spacing, ring > NEAR_RINGS ? near / 4 : 0);
        for (int i = 26; i >= 0; i--) {
            int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
            if (x || y || z) try_direction(mover, escape, unit((Vec3){x, y, z}), near, far);
        }
        near = far;
    }
}

void crush(Mover *mover, uint32_t body_id) {
    mover->state->flags |= PAWN_CRUSHED;
    mover->report->events |= WAS_CRUSHED;
    /* What has come into the pawn is to blame, rather than the wall that it is pressed against. */
    Penetration touch;
    mover->report->crusher = mover_penetration(mover, mover->at, &touch) ? touch.primitive.tag.owner : body_id;
}

void recover(Mover *mover, Vec3 origin) {
    PawnState *state = mover->state;
    Escape escape = {mover->at, origin, state->flags & PAWN_PLACED, mover->at, INFINITY};
    bool was_crushed = state->flags & PAWN_CRUSHED, grew = !was_crushed && !same(origin, centre_of(mover));
    Pushers pushers = {0};
    state->flags &= ~(PAWN_PLACED | PAWN_CRUSHED);
    if (try_place(mover, escape.start, &pushers) &&
        (!grew || escape.anywhere || !query_way_is_barred(&mover->query, origin, centre_of(mover))))
        return;
    /* One that is being crushed waits for room, or it would pop out on the far side of the press. */
    if (!was_crushed) search_rings(mover, &escape);
    mover->at = escape.best;
    if (escape.cost == INFINITY) crush(mover, pushers.last.tag.owner);
}
