#include "solver/step.h"

#include "solver/floor.h"
#include "solver/guess.h"

/* A step's probe moves ahead until the edge under it leans no more than this share of the steepest walkable slope. */
#define WELL_WALKABLE 0.95

/* A wall stands in the way of that probe if the cosine between them is above this. Otherwise it is a side wall. */
#define FACING 0.8

/* A walker with no input keeps its place on an edge if it would slide less than this share of its radius. */
#define SHORT_SLIDE (1.0 / 16)

enum { MAX_STEP_PROBES = 8 };

void stand_after(const Solver *solver, Walker *walker, const Slide *descent) {
    walker->at = descent->end;
    stand_on_contact(walker, &descent->support);
    if (is_walkable(solver, descent->support.normal)) stand_here(solver, walker, walker->at);
}

bool column_is_free(const Solver *solver, Vec3 at, double rise) {
    Solver taller = *solver;
    taller.height += fabs(rise);
    return solver_fits(&taller, raised(at, lesser(rise, 0)));
}

static Vec3 sweep_up(const Solver *solver, Vec3 at, double rise) {
    Contact ceiling;
    if (rise <= 0) return at;
    return raised(at, column_is_free(solver, at, rise) ? rise
                                                       : rise * solver_sweep(solver, at, (Vec3){0, 0, rise}, &ceiling));
}

/* Lets the foot straight down from `at`, to `low` at most, and tells the first thing that it comes to rest on. Of two
 * at once the flatter counts. What it only brushes, as it does a wall beside it, does not stop it, unless
 * that is a piece of the very surface that does. */
static bool sweep_foot_down(const Solver *solver, Vec3 at, double low, double *z, Contact *contact) {
    CapsuleQuery *query = solver->query;
    Candidates candidates = query_candidates(query, with_z(flat(at), low), greater(at.z - low, 0), solver->radius, 0);
    *contact = (Contact){0};
    *z = low;
    PrimitiveRef stopper = {NULL};
    Contact brushed = {0};
    double brushed_z = low;
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        GroundHit hit;
        if (!query_drop(query, primitive, flat(at), &hit)) continue;
        double height = lesser(hit.z, at.z);
        if (height < *z + (hit.normal.z > contact->normal.z ? -EPSILON : EPSILON) || height <= low) continue;
        if (hit.z > at.z || !is_walkable(solver, hit.normal)) {
            double now = query_nearest(query, primitive, at, 0).distance;
            double least = query_nearest(query, primitive, with_z(flat(at), low), at.z - low).distance;
            if (least > lesser(solver->radius - 2 * SLACK, now - EPSILON)) {
                if (height <= brushed_z || hit.normal.z <= LEAST_SUPPORT || hit.z > at.z + SLACK) continue;
                brushed_z = height;
                brushed = (Contact){hit.normal, hit.point, primitive.tag};
                continue;
            }
        }
        *z = height;
        *contact = (Contact){hit.normal, hit.point, primitive.tag};
        stopper = primitive;
    }
    if (stopper.geometry && brushed_z > *z && lies_behind(stopper, &brushed)) {
        *z = brushed_z;
        *contact = brushed;
    }
    return stopper.geometry != NULL;
}

static bool opposes(Vec3 normal, Vec2 ahead) {
    return -flat_dot(flat(normal), ahead) > FACING * flat_length(flat(normal));
}

/* A steep contact is a step if there is a place to stand on top of it. To find one, the foot alone is lifted to the
 * highest step, moved ahead and let down, until it comes to a floor. This one rule covers kerbs, bevels, logs and
 * stacked blocks. `top` is the height of the foot's centre on that floor. */
static bool find_step(const Solver *solver, const Walker *walker, Vec3 at, const Plane *step, double *top) {
    Contact contact = step->contact;
    /* An upright wall touches the whole height of the capsule, and it is the foot that has to get over it. */
    if (contact.normal.z < LEAST_SUPPORT) contact.point.z = lesser(contact.point.z, at.z);
    double limit = step_limit(solver, walker, contact.point), radius = solver->radius;
    double sine = flat_length(flat(contact.normal));
    if (!tag_can_step(contact.tag) || contact.point.z > limit || contact.normal.z < -LEAST_SUPPORT || sine < EPSILON)
        return false;
    Vec2 ahead = flat_scale(flat(contact.normal), -1 / sine);
    Solver foot = *solver;
    foot.height = 0;
    Vec3 above = with_z(flat(at), lesser(limit + radius, at.z + solver->height));
    above = sweep_up(&foot, above, limit + radius - above.z);
    double lowest = at.z - SLACK, gap = greater(0, dot(contact.normal, sub(at, contact.point)) - radius);

    for (int probe = 0; probe < MAX_STEP_PROBES; probe++) {
        double roll = radius * (flat_length(flat(contact.normal)) - WELL_WALKABLE * solver->tuning->sin_slope);
        /* An edge only has to be rolled under the foot. A slope is followed in longer strides. */
        bool is_slope = probe > 0 || (step->is_face && contact.normal.z > LEAST_SUPPORT);
        Vec3 stride = with_z(flat_scale(ahead, is_slope ? greater(roll, radius / 2) : greater(roll, 0) + gap), 0);
        Penetration wall;
        if (!solver_penetration(&foot, add(above, stride), &wall)) {
            above = add(above, stride);
        } else {
            if (opposes(wall.nearest.normal, ahead) && wall.nearest.normal.z > -solver->tuning->cos_slope) return false;
            Slide across;
            slide_in_air(&foot, above, stride, &across);
            above = across.end;
        }

        if (!sweep_foot_down(&foot, above, lowest, top, &contact)) return false;
        if (!tag_can_step(contact.tag) || contact.point.z > limit) return false;
        bool is_past_top = flat_dot(flat(contact.normal), ahead) > EPSILON;
        if (is_walkable(solver, contact.normal) || is_past_top) {
            bool is_cramped =
                solver_penetration(solver, with_z(flat(above), *top), &wall) &&
                (opposes(wall.nearest.normal, ahead) || wall.nearest.normal.z < -solver->tuning->cos_slope);
            if (is_past_top && !is_walkable(solver, contact.normal)) *top = above.z;
            return !is_cramped;
        }
        lowest = greater(lowest, *top - SLACK);
    }
    return false;
}

static Outcome stand_on_step_edge(Walker *walker, Vec3 at, const Contact *contact) {
    walker->at = at;
    walker->ground->support = contact->point;
    walker->ground->tag = contact->tag;
    walker->on_face = false;
    walker->on_step_edge = true;
    return STANDS;
}

Outcome snap_to_ground(const Solver *solver, Walker *walker, Vec3 end, Vec2 want, bool has_stepped, Vec3 *normal) {
    const Tuning *tuning = solver->tuning;
    Vec2 at = flat(end);
    double slope_drop = flat_length(want) * tuning->tan_slope + probe_depth(solver);
    double low = lesser(lesser(walker->ground->floor.z + solver->radius * tuning->cos_slope, walker->at.z), end.z) -
                 tuning->step_down - slope_drop;

    Floor floor;
    bool has_floor = find_floor_in_reach(solver, walker, at, low, end.z + 2 * SLACK / tuning->cos_slope, NULL, &floor);
    if (has_floor && column_is_free(solver, end, floor.hit.z - end.z)) {
        stand_on_floor(walker, at, &floor);
        return STANDS;
    }

    /* Something other than a plain floor is under it, or nothing is. */
    Contact contact;
    Vec3 rest = end;
    if (!sweep_foot_down(solver, end, low, &rest.z, &contact)) return FALLS;
    *normal = contact.normal;
    bool can_step = tag_can_step(contact.tag),
         is_too_high = contact.point.z > step_limit(solver, walker, contact.point);
    if (can_step && is_walkable(solver, contact.normal)) {
        if (!is_within_a_step(solver, walker, at, &(GroundHit){rest.z, contact.normal, contact.point}))
            return is_too_high ? IS_REFUSED : FALLS;
        stand_after(solver, walker, &(Slide){.end = rest, .support = contact});
        return STANDS;
    }
    if (has_stepped) {
        if (!can_step || is_too_high) return IS_REFUSED;
        if (has_floor) note_floor(walker, &floor);
        return stand_on_step_edge(walker, rest, &contact);
    }
    bool is_leaving = flat_dot(flat(contact.normal), want) > 0;
    if (can_step && has_floor && (is_leaving || walker->on_step_edge))
        return stand_on_step_edge(walker, rest, &contact);

    /* It would slide from here, so this looks a short way ahead. A slide that ends in a wedge is part of the walk. One
     * that undoes the move is not begun, or the walker would fall and land on one spot for ever. */
    Slide descent;
    solver_slide(solver, rest, (Vec3){0, 0, -solver->radius * SUBSTEP_UP}, SLIDE_AIR, NULL, &descent);
    bool has_climbed = !is_leaving && rest.z > walker->at.z; /* as along a wall, up an edge that gets steeper */
    if (!descent.is_held_up && !has_climbed) return FALLS;
    Vec2 net = flat(sub(descent.end, walker->at));
    if (!flat_is_zero(want) && flat_dot(net, want) <= 0)
        return can_step && descent.stands && walker->on_step_edge ? stand_on_step_edge(walker, rest, &contact)
                                                                  : IS_REFUSED;
    if (!descent.stands) return FALLS;
    GroundHit landing = {descent.end.z, descent.support.normal, descent.support.point};
    bool is_in_reach = is_walkable(solver, landing.normal)
                           ? is_within_a_step(solver, walker, flat(descent.end), &landing)
                           : landing.z >= walker->at.z - tuning->step_down - slope_drop;
    if (!is_in_reach) return FALLS;
    if (flat_length(net) <= flat_length(want) + SKIN) {
        stand_after(solver, walker, &descent);
        return STANDS;
    }
    return can_step && (walker->on_step_edge || !flat_is_zero(want) || flat_length(net) < solver->radius * SHORT_SLIDE)
               ? stand_on_step_edge(walker, rest, &contact)
               : FALLS;
}

bool step_up(const Solver *solver, Walker *walker, Vec2 want, Vec3 blocked, Walls *walls) {
    Vec2 goal = flat_add(flat(walker->at), want);
    for (int i = 0; i < walls->count; i++) {
        const Plane *wall = &walls->planes[i];
        double top;
        if (wall->is_high || !tag_can_step(wall->contact.tag) || flat_dot(flat(wall->contact.normal), want) >= 0)
            continue;
        if (!find_step(solver, walker, blocked, wall, &top)) {
            /* The edge that carries it has been found to be a step already, and must not cease to be one halfway up. */
            Vec3 point = wall->contact.point;
            if (!walker->on_step_edge || wall->is_face ||
                length(sub(point, walker->ground->support)) > 2 * flat_length(want))
                continue;
            top = point.z + solver->radius;
        }
        Slide across;
        slide_in_air(solver, sweep_up(solver, walker->at, top - walker->at.z), with_z(want, 0), &across);
        double left = flat_length(flat_sub(goal, flat(across.end)));
        if (left >= flat_length(flat_sub(goal, flat(blocked))) - LEAST_MOVE) continue;
        if (snap_to_ground(solver, walker, across.end, want, true, &(Vec3){0, 0, 0}) != STANDS) continue;
        *walls = across.walls;
        return true;
    }
    return false;
}

bool is_high_wall(const Solver *solver, const Walker *walker, const Penetration *obstacle) {
    Vec3 point = obstacle->nearest.point;
    if (!tag_is_triangle(obstacle->primitive.tag)) return false;
    point.z = step_limit(solver, walker, point) + solver->radius;
    return query_nearest(solver->query, primitive_ref(&obstacle->primitive), point, 0).distance < solver->radius / 4;
}
