#include "movement/one_way.h"

#include "movement/mover.h"

/* A capsule whose skin is this far, in cm, into a one-way floor is passing through it, and is not pushed back out. */
#define PASSING_DEPTH (2 * SKIN)

/* Whether the triangle is the bottom of a closed shape, which a pawn could reach only from inside. */
static bool is_underside(const CapsuleQuery *query, const Body *body, PrimitiveTag tag) {
    Transform transform = body_transform_at(body, query->time);
    Vec3 outward = rotate(&transform.rotation, shape_outward_normal(body->shape, tag_triangle(tag)));
    return query_from_world(query, outward).z < 0;
}

/* Lists the one-way bodies within reach in the query's scratch, and returns how many there are. */
static size_t list_bodies(const Mover *mover, double reach) {
    const CapsuleQuery *query = &mover->query;
    QueryScratch *scratch = query->scratch;
    Segment axis = {query_to_world(query, mover->at), query_to_world(query, raised(mover->at, query->height))};
    BoxSearch search;
    box_search_begin(&search, &query->scene->solids, capsule_bounds(axis, reach));
    scratch->one_way_bodies.count = 0;
    for (const Body *body; (body = box_search_next(&search));)
        if (body->one_way) scratch->ran_out |= !ARRAY_PUSH(&scratch->one_way_bodies, body);
    return scratch->one_way_bodies.count;
}

static bool is_top_face(const Mover *mover, PrimitiveRef primitive) {
    if (!tag_is_one_way(primitive.tag) || primitive.geometry->triangle.normal.z < mover->tuning->cos_slope)
        return false;
    const QueryScratch *scratch = mover->query.scratch;
    for (size_t i = 0; i < scratch->one_way_bodies.count; i++)
        if (scratch->one_way_bodies.items[i]->id == primitive.tag.owner)
            return !is_underside(&mover->query, scratch->one_way_bodies.items[i], primitive.tag);
    return false;
}

void one_way_choose_floors(Mover *mover, bool may_step) {
    CapsuleQuery *query = &mover->query;
    QueryScratch *scratch = query->scratch;
    double radius = query->radius, reach = 2 * radius + mover->tuning->step_down;
    scratch->solid_one_ways.count = 0;
    if (!list_bodies(mover, reach)) return;

    Solver solver = {query, mover->tuning, radius, query->height};
    Walker walker = walker_of(mover);
    Candidates candidates = query_all_candidates(query, mover->at, query->height, reach, mover->tuning->cos_slope);
    bool is_passing = false;
    size_t count = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        if (!is_top_face(mover, primitive)) continue;
        Nearest nearest = query_nearest(query, primitive, mover->at, query->height);
        /* A floor above a short pawn's head is no step, and would only be a ceiling to it. */
        double highest = may_step ? lesser(step_limit(&solver, &walker, nearest.point), mover->at.z + query->height)
                                  : mover->at.z - radius + PASSING_DEPTH;
        if (nearest.distance < radius - PASSING_DEPTH)
            is_passing |= nearest.point.z < greater(mover->at.z + radius, highest);
        else if (nearest.distance < reach && (nearest.point.z <= highest || is_walkable(&solver, nearest.normal)))
            candidates.items[count++] = candidates.items[i];
    }
    /* A foot that is part of the way through a floor must not catch on the next triangle of that floor. */
    for (size_t i = 0; i < count; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        const Triangle *face = &primitive.geometry->triangle;
        if (is_passing && dot(face->normal, sub(mover->at, face->corner[0])) < radius - PASSING_DEPTH) continue;
        scratch->ran_out |= !ARRAY_PUSH(&scratch->solid_one_ways, primitive.tag);
    }
}

/* The pawn is put just deep enough into the floor to be passing through it, so it needs no memory of the drop. */
void one_way_drop(Mover *mover) {
    PawnState *state = mover->state;
    if (state->mode != GAIT_WALKING || !tag_is_one_way(state->ground.tag)) return;
    Solver solver = solver_of(mover);
    double level = greater((mover->at.z - state->ground.support.z) / solver.radius, mover->tuning->cos_slope);
    Vec3 sunk = raised(mover->at, -(PASSING_DEPTH + SKIN) / level);
    mover->query.scratch->solid_one_ways.count = 0;
    if (!solver_fits(&solver, sunk)) return;
    mover->at = sunk;
    mover_store(mover, 0);
    state->mode = GAIT_FALLING;
    state->flags &= ~(PAWN_ON_FACE | PAWN_ON_STEP_EDGE);
    state->air_ticks = 0;
}
