#include "solver/depenetration.h"

#include "solver/slide.h"

#define LONGEST_PUSH 4 /* radii; a way out that is further off is none */
#define SAFE_SHARE 0.9 /* of the distance from the axis to the nearest primitive: a move that can cross nothing */
#define NEAR_RINGS 16  /* half a radius apart. Beyond them each is wider by a quarter */
#define DETOUR_COST 2  /* factor on the way to a place that is lower, and on a way through a wall */

enum { MAX_PUSHES = 64, MAX_PUSH_PLANES = 6, MAX_RINGS = 112, HALVINGS = 24 };

/* One primitive, or pieces of one convex surface, each behind the plane of the other. */
static bool are_of_one_surface(const Contact *a, const Contact *b) {
    Vec3 way = sub(b->point, a->point);
    return a->tag.owner == b->tag.owner &&
           (tags_match(a->tag, b->tag) || greater(dot(a->normal, way), -dot(b->normal, way)) < EPSILON);
}

/* A newer plane of the same surface takes the older one's place, or else that of the oldest. Returns the new count. */
static int add_plane(Plane *planes, int count, Plane plane) {
    int gone = count == MAX_PUSH_PLANES ? 0 : count;
    for (int i = 0; i < count; i++)
        if (are_of_one_surface(&planes[i].contact, &plane.contact)) gone = i;
    if (gone == count) count++;
    for (int i = gone; i + 1 < count; i++) planes[i] = planes[i + 1];
    planes[count - 1] = plane;
    return count;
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

/* The scene comes before temporary obstacles, so that those can never push the capsule on through a wall. */
static bool find_deepest(const Solver *solver, Vec3 at, Penetration *deepest) {
    size_t obstacle_count = solver->query->obstacle_count;
    solver->query->obstacle_count = 0;
    bool is_in_scene = solver_penetration(solver, at, deepest);
    solver->query->obstacle_count = obstacle_count;
    return is_in_scene || (obstacle_count && solver_penetration(solver, at, deepest));
}

/* Deep inside, a seam looks like an edge, so the planes are taken one at a time, the deepest first. Pushes are turned
 * aside unless `turned` is NULL. It is set if one was. */
static bool try_pushes(const Solver *solver, Vec3 *at, Pushers *pushers, bool *turned) {
    Plane planes[MAX_PUSH_PLANES];
    int count = 0;
    Vec3 pushed = {0, 0, 0}, goal;
    Penetration deepest;
    for (int i = 0; find_deepest(solver, add(*at, pushed), &deepest); i++) {
        const Nearest *nearest = &deepest.nearest;
        Contact contact = {nearest->normal, nearest->point, deepest.primitive.tag};
        pushers->last = contact;
        bool is_floor = is_walkable(solver, contact.normal) && tag_can_step(contact.tag);
        if (!is_floor && !pushers->wall.tag.owner) pushers->wall = contact;
        if (contact.normal.z > pushers->lifter.normal.z) pushers->lifter = contact;
        if (i == MAX_PUSHES || nearest->distance <= EPSILON) return false;
        double depth = solver->radius - nearest->distance;
        if (turned) *turned |= turn_aside(&contact, &depth);
        count = add_plane(planes, count, (Plane){contact, depth + dot(contact.normal, pushed)});
        if (!project_in_air(solver, planes, count, (Vec3){0, 0, 0}, &goal) ||
            length2(goal) > square(LONGEST_PUSH * solver->radius))
            return false;
        Vec3 step = sub(goal, pushed);
        double share = SAFE_SHARE * nearest->distance / greater(length(step), EPSILON);
        pushed = share < 1 ? along(pushed, step, share) : goal;
    }
    *at = add(*at, pushed);
    return true;
}

bool depenetrate(const Solver *solver, Vec3 *at, Pushers *pushers) {
    bool turned = false;
    return try_pushes(solver, at, pushers, &turned) || (turned && try_pushes(solver, at, pushers, NULL));
}

/* A capsule that touches nothing is all inside a solid or all outside, so one point tells. */
bool depenetrate_outside_solids(const Solver *solver, Vec3 *at, Pushers *pushers) {
    const Body *enclosing = query_enclosing(solver->query, *at);
    if (enclosing) pushers->last.tag.owner = enclosing->id;
    return !enclosing && depenetrate(solver, at, pushers);
}

typedef struct Escape {
    Vec3 start, origin;
    bool anywhere;
    Vec3 best;
    double cost;
} Escape;

/* Tries the ring at `far`, and if that is free, looks back toward the ring before it for the nearest free place. */
static void try_direction(const Solver *solver, Escape *escape, Vec3 direction, double near, double far) {
    Pushers pushers = {0};
    Vec3 found = along(escape->start, direction, far);
    if (!depenetrate_outside_solids(solver, &found, &pushers)) return;
    for (int i = 0; i < HALVINGS && far - near > solver->radius * SUBSTEP_UP; i++) {
        double middle = (near + far) / 2;
        Vec3 place = along(escape->start, direction, middle);
        bool is_free = depenetrate_outside_solids(solver, &place, &pushers);
        if (is_free) found = place;
        *(is_free ? &far : &near) = middle;
    }
    double cost = length(sub(found, escape->start)) * (found.z < escape->start.z - SKIN ? DETOUR_COST : 1);
    if (cost >= escape->cost - EPSILON) return;
    if (query_way_is_barred(solver->query, escape->origin, raised(found, solver->height / 2)))
        cost *= escape->anywhere ? DETOUR_COST : INFINITY;
    if (!(cost < escape->cost - EPSILON)) return;
    escape->cost = cost;
    escape->best = found;
}

/* Starts from 26 directions, the upper ones first, in growing rings. */
bool find_free_place(const Solver *solver, Vec3 *at, Vec3 origin, bool anywhere) {
    Escape escape = {*at, origin, anywhere, *at, INFINITY};
    double spacing = solver->radius * SUBSTEP_UP, near = 0;
    bool is_buried = query_enclosing(solver->query, origin) != NULL;
    double furthest = anywhere || is_buried ? INFINITY : NEAR_RINGS * spacing + solver->height;
    for (int ring = 1; ring <= MAX_RINGS && near < lesser(escape.cost, furthest); ring++) {
        double far = near + greater(spacing, ring > NEAR_RINGS ? near / 4 : 0);
        for (int i = 26; i >= 0; i--) {
            int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
            if (x || y || z) try_direction(solver, &escape, unit((Vec3){x, y, z}), near, far);
        }
        near = far;
    }
    *at = escape.best;
    return escape.cost < INFINITY;
}
