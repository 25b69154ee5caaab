#include "movement/seam.h"

enum { MAX_SEAMS = 32 };

/* A contact on the edge of a facet, with the upright axis that it is nearest to. */
typedef struct Edge {
    FacetTag tag;
    Vec3 point, base;
    double height, distance;
} Edge;

/* Of the suspects whose planes hold the contact and whose normals rise by `least_rise`, the nearest to the axis, if
 * that is nearer than the contact. It has no form if there is none. */
static FacetRef cover_of(const Space *space, Suspects suspects, const Edge *edge, double least_rise) {
    FacetRef cover = {NULL};
    double least = edge->distance - 2 * TIE;
    for (size_t i = 0; i < suspects.count; i++) {
        FacetRef facet = space_facet(space, suspects.items[i]);
        const Triangle *face = &facet.form->triangle;
        if (!tag_is_triangle(facet.tag) || face->normal.z < least_rise || tags_match(facet.tag, edge->tag)) continue;
        if (fabs(dot(face->normal, sub(edge->point, face->corner[0]))) > SLACK) continue;
        double distance = space_nearest(space, facet, edge->base, edge->height).distance;
        if (distance >= least) continue;
        least = distance;
        cover = facet;
    }
    return cover;
}

bool touches_seam(const Space *space, Suspects suspects, FacetRef facet, Vec3 base, double height,
                  const Nearest *nearest) {
    if (!tag_is_triangle(facet.tag) || fabs(dot(nearest->normal, facet.form->triangle.normal)) > 1 - PARALLEL)
        return false;
    return cover_of(space, suspects, &(Edge){facet.tag, nearest->point, base, height, nearest->distance}, 0).form !=
           NULL;
}

/* The edge of a floor is a true one even where a steep face rises from it. */
static double least_rise_of_cover(const Mover *mover, FacetRef facet) {
    return is_floor_facet(mover, facet) ? mover->tuning->cos_slope : 0;
}

static FacetRef cover_of_rest(const Mover *mover, Suspects suspects, FacetRef facet, Vec2 at, const Rest *rest) {
    Edge edge = {facet.tag, rest->point, with_z(at, rest->z), 0, mover->space.radius};
    return cover_of(&mover->space, suspects, &edge, least_rise_of_cover(mover, facet));
}

static bool is_on_edge(FacetRef facet, const Rest *rest) { return !rest->on_face && tag_is_triangle(facet.tag); }

bool rests_on_seam(const Mover *mover, Suspects suspects, FacetRef facet, Vec2 at, const Rest *rest) {
    return is_on_edge(facet, rest) && cover_of_rest(mover, suspects, facet, at, rest).form;
}

bool rests_within_floor(const Mover *mover, Suspects suspects, FacetRef facet, Vec2 at, const Rest *rest) {
    if (!is_on_edge(facet, rest)) return false;
    FacetRef cover = cover_of_rest(mover, suspects, facet, at, rest);
    return cover.form && tag_can_step(cover.tag) &&
           dot(cover.form->triangle.normal, facet.form->triangle.normal) > 1 - TIE;
}

/* The edge between a step's side and its top belongs to both, so a door frame that is flush with it is no cover. */
static bool is_edge_of_floor(const Mover *mover, Suspects suspects, Vec2 at, const Rest *rest) {
    const Space *space = &mover->space;
    for (size_t i = 0; i < suspects.count; i++) {
        FacetRef facet = space_facet(space, suspects.items[i]);
        if (!tag_can_step(facet.tag) || !is_floor_facet(mover, facet)) continue;
        Nearest nearest = space_nearest(space, facet, with_z(at, rest->z), 0);
        if (length2(sub(nearest.point, rest->point)) < square(TIE)) return true;
    }
    return false;
}

static bool is_out_of_reach(const Mover *mover, const Rest *rest) {
    return rest->z > mover->at.z + floor_sway(mover) && rest->point.z > floor_step_limit(mover, rest->point);
}

bool rise_past_seams(Mover *mover, Vec2 at, Foothold *hold) {
    Space *space = &mover->space;
    for (int i = 0; is_on_edge(facet_ref(&hold->facet), &hold->rest); i++) {
        if (i == MAX_SEAMS || is_out_of_reach(mover, &hold->rest)) return false;
        FacetRef facet = facet_ref(&hold->facet);
        Suspects suspects =
            space_suspects(space, with_z(at, hold->rest.z), 0, space->radius, least_rise_of_cover(mover, facet));
        FacetRef cover = cover_of_rest(mover, suspects, facet, at, &hold->rest);
        if (!cover.form || (!is_floor_facet(mover, cover) && is_edge_of_floor(mover, suspects, at, &hold->rest))) break;
        if (!tag_can_step(cover.tag) || !space_drop(space, cover, at, &hold->rest)) return false;
        hold->facet = facet_copy(cover);
    }
    return true;
}
