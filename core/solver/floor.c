#include "solver/floor.h"

/* A bend downward is no step if the cosine by which the foot turns is above this. */
#define GENTLE_BEND 0.9

/* Whether a foot that rests on a triangle's edge is inside another triangle of the same plane. */
static bool is_on_seam(const Solver *solver, Candidates candidates, const Triangle *triangle, Vec3 foot) {
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef other = query_primitive(solver->query, candidates.items[i]);
        if (tag_is_triangle(other.tag) && dot(other.geometry->triangle.normal, triangle->normal) > 1 - EPSILON &&
            query_nearest(solver->query, other, foot, 0).distance < solver->radius - EPSILON)
            return true;
    }
    return false;
}

/* The highest floor at `at` that the foot's centre rests on between two heights. Walls are not looked at. `last` is the
 * face that the walker stood on, or NULL. Its plane comes before all else, so that it makes no difference into how many
 * triangles a floor is cut. */
static bool find_floor(const Solver *solver, Vec2 at, double low, double high, const Triangle *last, Floor *floor) {
    CapsuleQuery *query = solver->query;
    Candidates candidates =
        query_candidates(query, with_z(at, low), high - low, solver->radius, solver->tuning->cos_slope);
    PrimitiveRef best = {NULL};
    floor->hit.z = low;
    size_t missed = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        const Triangle *face = &primitive.geometry->triangle;
        bool is_round = tag_is_round(primitive.tag);
        GroundHit hit;
        if (!tag_can_step(primitive.tag) || (!is_round && !is_walkable(solver, face->normal))) continue;
        if (is_round || !triangle_drop_on_face(face, at, solver->radius, &hit)) {
            int32_t candidate = candidates.items[i];
            candidates.items[i] = candidates.items[missed];
            candidates.items[missed++] = candidate;
            continue;
        }
        if (hit.z <= low || hit.z > high) continue;
        if (last && dot(last->normal, face->normal) > 1 - EPSILON &&
            fabs(triangle_plane_rest(last, at, solver->radius) - hit.z) < EPSILON) {
            *floor = (Floor){hit, primitive_copy(primitive)};
            return true;
        }
        if (hit.z <= floor->hit.z) continue;
        floor->hit = hit;
        best = primitive;
    }
    /* Edges cost more than faces, and only those of a triangle whose plane is higher can matter. */
    for (size_t i = 0; i < missed; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        GroundHit hit;
        if (!tag_is_round(primitive.tag) &&
            triangle_plane_rest(&primitive.geometry->triangle, at, solver->radius) <= floor->hit.z + EPSILON)
            continue;
        if (!query_drop(query, primitive, at, &hit) || hit.z > high) continue;
        /* Of two faces that share an edge, the one that the foot is rolling toward counts. */
        bool is_ahead = best.geometry && tag_is_triangle(best.tag) && tag_is_triangle(primitive.tag) &&
                        flat_dot(flat(sub(primitive.geometry->triangle.normal, best.geometry->triangle.normal)),
                                 flat(hit.normal)) > EPSILON;
        if (hit.z <= floor->hit.z + (is_ahead && !floor->hit.on_face ? -EPSILON : EPSILON)) continue;
        if (!is_walkable(solver, hit.normal)) continue;
        if (tag_is_triangle(primitive.tag) &&
            is_on_seam(solver, candidates, &primitive.geometry->triangle, with_z(at, hit.z)))
            continue;
        floor->hit = hit;
        best = primitive;
    }
    if (best.geometry) floor->primitive = primitive_copy(best);
    return best.geometry != NULL;
}

double floor_height(const Solver *solver, Vec2 at, double low, double high) {
    Floor floor;
    return find_floor(solver, at, low, high, NULL, &floor) ? floor.hit.z : low;
}

/* Ledges are measured from contact to contact. A smooth bend always passes: there the walker starts above the tangent
 * plane of a floor that rises, or below that of one that falls. */
bool is_within_a_step(const Solver *solver, const Walker *walker, Vec2 at, const GroundHit *hit) {
    Vec3 point = hit->point;
    double above_plane = dot(hit->normal, sub(walker->at, with_z(at, hit->z)));
    if (point.z > step_limit(solver, walker, point)) return above_plane >= -2 * SLACK;
    /* The slope of either floor may explain some of the way down. */
    Vec3 way = sub(point, walker->ground->floor);
    double by_new_slope = hit->on_face ? -flat_dot(flat(hit->normal), flat(way)) / hit->normal.z : 0;
    double lowest = walker->ground->floor.z + lesser(lesser(0, by_new_slope), slope_rise_to(walker, point)) -
                    solver->tuning->step_down;
    if (point.z >= lowest - SLACK || above_plane <= 2 * SLACK) return true;
    /* Rough ground bends several times in one sub-step, though the foot hardly turns. */
    Vec3 before = scale(sub(walker->at, walker->ground->support), 1 / solver->radius);
    double flatness = lesser(before.z, hit->normal.z), run = flat_length(flat_sub(at, flat(walker->at)));
    return dot(before, hit->normal) > GENTLE_BEND &&
           (walker->at.z - hit->z) * flatness <= run * sqrt(greater(0, 1 - square(flatness)));
}

bool find_floor_in_reach(const Solver *solver, const Walker *walker, Vec2 at, double low, double high,
                         const Triangle *last, Floor *floor) {
    return find_floor(solver, at, low, high, last, floor) && is_within_a_step(solver, walker, at, &floor->hit);
}

void note_floor(Walker *walker, const Floor *floor) {
    GroundState *ground = walker->ground;
    Vec3 normal = tag_is_round(floor->primitive.tag) ? floor->hit.normal : floor->primitive.geometry.triangle.normal;
    ground->floor = floor->hit.point;
    ground->gradient = flat_scale(flat(normal), -1 / normal.z);
    if (floor->hit.on_face) ground->face = floor->primitive.geometry.triangle;
    walker->on_face = floor->hit.on_face;
}

void stand_on_floor(Walker *walker, Vec2 at, const Floor *floor) {
    note_floor(walker, floor);
    walker->ground->support = floor->hit.point;
    walker->ground->tag = floor->primitive.tag;
    walker->on_step_edge = false;
    walker->at = with_z(at, floor->hit.z);
}

void stand_on_contact(Walker *walker, const Contact *contact) {
    GroundState *ground = walker->ground;
    ground->floor = ground->support = contact->point;
    ground->gradient = (Vec2){0, 0};
    ground->tag = contact->tag;
    walker->on_face = walker->on_step_edge = false;
}

Finding look_at_place(const Solver *solver, const Walker *walker, Vec2 at, double z, double rise, double slack,
                      Place *place) {
    Floor *floor = &place->floor;
    for (bool tries_own_face = walker->on_face;; tries_own_face = false) {
        const Triangle *last = tries_own_face ? &walker->ground->face : NULL;
        place->is_on_same_face = tries_own_face && triangle_drop_on_face(last, at, solver->radius, &floor->hit) &&
                                 fabs(floor->hit.z - z) < rise + SLACK;
        if (!place->is_on_same_face &&
            !find_floor_in_reach(solver, walker, at, z - rise - SLACK, z + rise + SLACK, last, floor))
            return NO_FLOOR;
        place->at = with_z(at, floor->hit.z);
        if (!query_deepest(solver->query, place->at, solver->height, solver->radius - slack, &place->obstacle))
            return FREE;
        if (!tries_own_face || !is_walkable(solver, place->obstacle.nearest.normal)) return BLOCKED;
    }
}

void stand_at_place(Walker *walker, const Place *place) {
    if (!place->is_on_same_face) stand_on_floor(walker, flat(place->at), &place->floor);
    walker->ground->floor = walker->ground->support = place->floor.hit.point;
    walker->at = place->at;
}

bool stand_here(const Solver *solver, Walker *walker, Vec3 at) {
    Place place;
    if (look_at_place(solver, walker, flat(at), at.z, SLACK, SLACK, &place) != FREE) return false;
    stand_at_place(walker, &place);
    return true;
}
