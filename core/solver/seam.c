#include "solver/seam.h"

enum { MAX_SEAMS = 32 };

/* A contact on the edge of a primitive, with the upright axis that it is nearest to. */
typedef struct Edge {
    PrimitiveTag tag;
    Vec3 point, base;
    double height, distance;
} Edge;

/* Of the candidates whose planes hold the contact and whose normals rise by `least_rise`, the nearest to the axis, if
 * that is nearer than the contact. It has no form if there is none. */
static PrimitiveRef cover_of(const CapsuleQuery *query, Candidates candidates, const Edge *edge, double least_rise) {
    PrimitiveRef cover = {NULL};
    double least = edge->distance - 2 * EPSILON;
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        const Triangle *face = &primitive.geometry->triangle;
        if (!tag_is_triangle(primitive.tag) || face->normal.z < least_rise || tags_match(primitive.tag, edge->tag))
            continue;
        if (fabs(dot(face->normal, sub(edge->point, face->corner[0]))) > SLACK) continue;
        double distance = query_nearest(query, primitive, edge->base, edge->height).distance;
        if (distance >= least) continue;
        least = distance;
        cover = primitive;
    }
    return cover;
}

bool touches_seam(const CapsuleQuery *query, Candidates candidates, PrimitiveRef primitive, Vec3 base, double height,
                  const Nearest *nearest) {
    if (!tag_is_triangle(primitive.tag) ||
        fabs(dot(nearest->normal, primitive.geometry->triangle.normal)) > 1 - PARALLEL)
        return false;
    return cover_of(query, candidates, &(Edge){primitive.tag, nearest->point, base, height, nearest->distance}, 0)
               .geometry != NULL;
}

/* The edge of a floor is a true one even where a steep face rises from it. */
static double least_rise_of_cover(const Mover *mover, PrimitiveRef primitive) {
    return is_floor_primitive(mover, primitive) ? mover->tuning->cos_slope : 0;
}

static PrimitiveRef cover_of_rest(const Mover *mover, Candidates candidates, PrimitiveRef primitive, Vec2 at,
                                  const GroundHit *rest) {
    Edge edge = {primitive.tag, rest->point, with_z(at, rest->z), 0, mover->query.radius};
    return cover_of(&mover->query, candidates, &edge, least_rise_of_cover(mover, primitive));
}

static bool is_on_edge(PrimitiveRef primitive, const GroundHit *rest) {
    return !rest->on_face && tag_is_triangle(primitive.tag);
}

bool rests_on_seam(const Mover *mover, Candidates candidates, PrimitiveRef primitive, Vec2 at, const GroundHit *rest) {
    return is_on_edge(primitive, rest) && cover_of_rest(mover, candidates, primitive, at, rest).geometry;
}

bool rests_within_floor(const Mover *mover, Candidates candidates, PrimitiveRef primitive, Vec2 at,
                        const GroundHit *rest) {
    if (!is_on_edge(primitive, rest)) return false;
    PrimitiveRef cover = cover_of_rest(mover, candidates, primitive, at, rest);
    return cover.geometry && tag_can_step(cover.tag) &&
           dot(cover.geometry->triangle.normal, primitive.geometry->triangle.normal) > 1 - EPSILON;
}

/* The edge between a step's side and its top belongs to both, so a door frame that is flush with it is no cover. */
static bool is_edge_of_floor(const Mover *mover, Candidates candidates, Vec2 at, const GroundHit *rest) {
    const CapsuleQuery *query = &mover->query;
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        if (!tag_can_step(primitive.tag) || !is_floor_primitive(mover, primitive)) continue;
        Nearest nearest = query_nearest(query, primitive, with_z(at, rest->z), 0);
        if (length2(sub(nearest.point, rest->point)) < square(EPSILON)) return true;
    }
    return false;
}

static bool is_out_of_reach(const Mover *mover, const GroundHit *rest) {
    return rest->z > mover->at.z + floor_sway(mover) && rest->point.z > floor_step_limit(mover, rest->point);
}

bool rise_past_seams(Mover *mover, Vec2 at, Foothold *hold) {
    CapsuleQuery *query = &mover->query;
    for (int i = 0; is_on_edge(primitive_ref(&hold->primitive), &hold->rest); i++) {
        if (i == MAX_SEAMS || is_out_of_reach(mover, &hold->rest)) return false;
        PrimitiveRef primitive = primitive_ref(&hold->primitive);
        Candidates candidates =
            query_candidates(query, with_z(at, hold->rest.z), 0, query->radius, least_rise_of_cover(mover, primitive));
        PrimitiveRef cover = cover_of_rest(mover, candidates, primitive, at, &hold->rest);
        if (!cover.geometry ||
            (!is_floor_primitive(mover, cover) && is_edge_of_floor(mover, candidates, at, &hold->rest)))
            break;
        if (!tag_can_step(cover.tag) || !query_drop(query, cover, at, &hold->rest)) return false;
        hold->primitive = primitive_copy(cover);
    }
    return true;
}
