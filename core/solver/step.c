/* A steep contact is a step if a probe finds a floor on it. The probe moves toward the contact until an edge would be
 * walkable or a face would end, drops again, and repeats. This one rule covers kerbs, bevels, logs and stacked blocks.
 */
#include "solver/seam.h"

/* The cosine within which an obstacle faces the probe. It minds no others, or a side wall would veto the stairs. */
#define FACING 0.8
#define WELL_WALKABLE 0.95 /* of the sine of max_slope: how far an edge is rolled under the foot */
#define LEAST_UPRIGHT 0.5  /* the sine of the gentlest slope that stands in a probe's way */

#define PAST_EDGE 1e-4 /* cm; plainly on the next triangle, and short of its far side */

enum { MAX_PROBES = 4, MAX_PIECES = 64 };

typedef struct Probe {
    Vec2 at, ahead;
    double limit;  /* of a contact's height */
    double lowest; /* of the foot's centre: where it last came to rest */
    Foothold top;
    double range; /* that is left of one advance. A gentle face or a huge ball could send it far, and a step is near */
} Probe;

static bool faces(const Probe *probe, Vec3 normal) {
    double against = -flat_dot(flat(normal), probe->ahead);
    return against >= 0 && square(against) >= square(FACING) * flat_length2(flat(normal));
}

static bool is_blocked(Mover *mover, const Probe *probe, Vec3 base, double height) {
    double reach = mover->query.radius - SLACK;
    Candidates candidates = query_candidates(&mover->query, base, height, reach, 0);
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(&mover->query, candidates.items[i]);
        if (tag_is_obstacle(primitive.tag)) continue;
        Nearest nearest = query_nearest(&mover->query, primitive, base, height);
        if (nearest.distance >= reach || flat_length2(flat(nearest.normal)) <= square(LEAST_UPRIGHT) ||
            !faces(probe, nearest.normal))
            continue;
        if (!touches_seam(&mover->query, candidates, primitive, base, height, &nearest)) return true;
    }
    return false;
}

/* The highest rest of the probe's foot so far, between two heights of its centre. */
typedef struct Drop {
    Candidates candidates;
    double low, high;
    GroundHit rest;
    PrimitiveRef primitive;
} Drop;

/* The probe passes through side walls, so it can meet their seams, and their creases with steep faces. */
static void offer(const Mover *mover, const Probe *probe, Drop *drop, PrimitiveRef primitive, const GroundHit *rest) {
    if (rest->z <= drop->low || rest->z > drop->high) return;
    bool is_floor = is_walkable(mover, rest->normal) && rest->point.z <= probe->limit && tag_can_step(primitive.tag);
    if (is_floor ? rest->z <= drop->rest.z - EPSILON : rest->z <= drop->rest.z + EPSILON || !faces(probe, rest->normal))
        return;
    if (rests_on_seam(mover, drop->candidates, primitive, probe->at, rest)) return;
    drop->rest = *rest;
    drop->primitive = primitive;
}

/* Faces come first, since the highest rules out the edges of all that lies flush with it. */
static void offer_all(const Mover *mover, const Probe *probe, Drop *drop) {
    const CapsuleQuery *query = &mover->query;
    int32_t *items = drop->candidates.items;
    size_t missed = 0;
    GroundHit rest;
    for (size_t i = 0; i < drop->candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(query, items[i]);
        if (tag_is_obstacle(primitive.tag)) continue;
        if (rests_on_face(primitive, probe->at, query->radius, &rest)) offer(mover, probe, drop, primitive, &rest);
        else bring_forward(drop->candidates, i, missed++);
    }
    for (size_t i = 0; i < missed; i++) {
        PrimitiveRef primitive = query_primitive(query, items[i]);
        if (rests_off_face(query, primitive, probe->at, drop->rest.z, &rest))
            offer(mover, probe, drop, primitive, &rest);
    }
}

/* Drops the foot from the highest step. False if it comes to nothing that could be stood on, or to something lower. */
static bool drop_probe(Mover *mover, Probe *probe) {
    double radius = mover->query.radius, low = probe->lowest - SLACK, high = probe->limit + radius;
    Candidates candidates = query_candidates(&mover->query, with_z(probe->at, low), greater(high - low, 0), radius, 0);
    Drop drop = {candidates, low, high, {.z = low}};
    offer_all(mover, probe, &drop);
    if (!drop.primitive.geometry || drop.rest.point.z > probe->limit || !tag_can_step(drop.primitive.tag)) return false;
    probe->top = (Foothold){drop.rest, primitive_copy(drop.primitive)};
    probe->lowest = drop.rest.z;
    return true;
}

/* How far across a point on the triangle can go along `way` before it leaves it. */
static double run_to_edge(const Triangle *triangle, Vec2 point, Vec2 way) {
    double run = INFINITY;
    for (int i = 0; i < 3; i++) {
        Vec2 corner = flat(triangle->corner[i]), edge = flat_sub(flat(triangle->corner[(i + 1) % 3]), corner);
        double outward = flat_cross(way, edge);
        if (outward > 0) run = lesser(run, flat_cross(edge, flat_sub(point, corner)) / outward);
    }
    return run;
}

/* Goes up the probe's triangle and just off it. False if that goes on past the highest step. */
static bool leave_triangle(Probe *probe) {
    GroundHit *rest = &probe->top.rest;
    double run = run_to_edge(&probe->top.primitive.geometry.triangle, flat(rest->point), probe->ahead);
    double grade = -flat_dot(flat(rest->normal), probe->ahead) / rest->normal.z;
    probe->range -= run;
    if (probe->range < 0 || rest->point.z + run * grade > probe->limit) return false;
    probe->at = flat_along(probe->at, probe->ahead, run + PAST_EDGE);
    rest->z += (run + PAST_EDGE) * grade;
    return true;
}

/* Moves the probe's top on to the next triangle of the same face, if there is one. */
static bool enter_triangle(Mover *mover, Probe *probe) {
    CapsuleQuery *query = &mover->query;
    GroundHit last = probe->top.rest, rest;
    Candidates candidates =
        query_candidates(query, with_z(probe->at, last.z - SLACK), 2 * SLACK, query->radius, last.normal.z - SLACK);
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        if (tag_is_obstacle(primitive.tag) || !rests_on_face(primitive, probe->at, query->radius, &rest)) continue;
        if (fabs(rest.z - last.z) > SLACK || dot(rest.normal, last.normal) < 1 - EPSILON) continue;
        probe->top = (Foothold){rest, primitive_copy(primitive)};
        return true;
    }
    return false;
}

/* Whether a wall goes on above the highest step, `run` ahead of the probe. */
static bool meets_wall(Mover *mover, const Probe *probe, double run) {
    return is_blocked(mover, probe,
                      with_z(flat_along(probe->at, probe->ahead, run), probe->limit + mover->query.radius), 0);
}

/* Goes to the end of a face, and on until the edge would be walkable. False if that finds a wall. Most skirtings do at
 * once, so that is asked before the face is followed to its end. */
static bool advance_probe(Mover *mover, Probe *probe) {
    const Primitive *primitive = &probe->top.primitive;
    double radius = mover->query.radius, sine = flat_length(flat(probe->top.rest.normal));
    double roll_radius = radius + (tag_is_round(primitive->tag) ? primitive->geometry.capsule.radius : 0);
    probe->range = 4 * (radius + mover->tuning->step_up);
    double roll = clamp(roll_radius * (sine - WELL_WALKABLE * mover->tuning->sin_slope), 0, probe->range);
    bool on_face = probe->top.rest.on_face;
    if ((on_face && !leave_triangle(probe)) || meets_wall(mover, probe, roll)) return false;
    int pieces = 0;
    while (on_face && enter_triangle(mover, probe))
        if (++pieces == MAX_PIECES || !leave_triangle(probe)) return false;
    probe->at = flat_along(probe->at, probe->ahead, roll);
    return pieces == 0 || !meets_wall(mover, probe, 0);
}

bool is_step(Mover *mover, const Foothold *contact, Vec2 at) {
    double limit = floor_step_limit(mover, contact->rest.point), sine = flat_length(flat(contact->rest.normal));
    if (contact->rest.point.z > limit) return false;
    if (sine < EPSILON) return true;
    Probe probe = {at, flat_scale(flat(contact->rest.normal), -1 / sine), limit, contact->rest.z, *contact};
    for (int i = 0; i < MAX_PROBES; i++) {
        if (!advance_probe(mover, &probe) || !drop_probe(mover, &probe)) return false;
        if (is_walkable(mover, probe.top.rest.normal))
            return !is_blocked(mover, &probe, with_z(probe.at, probe.top.rest.z), mover->query.height);
    }
    return false;
}
