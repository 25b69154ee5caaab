#include "movement/floor.h"

/* How much of the way up to `point` the present floor's slope explains. */
static double trend_to(const Footing *footing, Vec3 point) {
    return flat_dot(footing->gradient, flat_sub(flat(point), flat(footing->floor)));
}

double floor_step_limit(const Mover *mover, Vec3 point) {
    const Footing *footing = &mover->state->footing;
    return greater(footing->floor.z + greater(0, trend_to(footing, point)) + mover->tuning->step_up,
                   footing->support.z) +
           SLACK;
}

/* Ledges are measured from contact to contact. A smooth bend always passes: there the pawn starts above the tangent
 * plane of a floor that rises, or below that of one that falls. */
bool floor_is_in_reach(const Mover *mover, const Rest *rest, Vec2 at) {
    const Footing *footing = &mover->state->footing;
    double above_plane = dot(rest->normal, sub(mover->at, with_z(at, rest->z)));
    if (rest->point.z > floor_step_limit(mover, rest->point)) return above_plane >= -2 * SLACK;
    double lowest = footing->floor.z + lesser(0, trend_to(footing, rest->point)) - mover->tuning->step_down - SLACK;
    return rest->point.z >= lowest || above_plane <= 2 * SLACK;
}

/* The highest rest found so far, between two heights of the foot's centre. */
typedef struct Search {
    Vec2 at;
    double low, high;
    Rest rest;
    FacetRef facet;
} Search;

static bool is_higher(const Search *search, const Rest *rest) {
    return rest->z > search->rest.z && rest->z <= search->high;
}

static void take_if_floor(const Mover *mover, Search *search, FacetRef facet, const Rest *rest) {
    if (!is_higher(search, rest) || !is_walkable(mover, rest->normal) || !floor_is_in_reach(mover, rest, search->at))
        return;
    search->rest = *rest;
    search->facet = facet;
}

static Suspects suspects_under(Mover *mover, const Search *search, double least_rise) {
    return space_suspects(&mover->space, with_z(search->at, search->low), search->high - search->low,
                          mover->space.radius, least_rise);
}

/* Faces come first: they are cheap, and the highest rules out the edges of all that lies flush with it. */
static void search_floors(Mover *mover, Search *search) {
    double radius = mover->space.radius;
    Suspects suspects = suspects_under(mover, search, mover->tuning->cos_slope);
    size_t missed = 0;
    Rest rest;
    for (size_t i = 0; i < suspects.count; i++) {
        FacetRef facet = space_facet(&mover->space, suspects.items[i]);
        if (!tag_can_step(facet.tag) || !is_floor_facet(mover, facet)) continue;
        if (!tag_is_round(facet.tag) && triangle_drop_on_face(&facet.form->triangle, search->at, radius, &rest))
            take_if_floor(mover, search, facet, &rest);
        else suspects.items[missed++] = suspects.items[i];
    }
    for (size_t i = 0; i < missed; i++) {
        FacetRef facet = space_facet(&mover->space, suspects.items[i]);
        const Triangle *triangle = &facet.form->triangle;
        bool rests = tag_is_round(facet.tag)
                         ? space_drop(&mover->space, facet, search->at, &rest)
                         : triangle_plane_rest(triangle, search->at, radius) > search->rest.z + TIE &&
                               mover->space.scene->kernels->drop_on_edges(triangle, search->at, radius, &rest);
        if (rests) take_if_floor(mover, search, facet, &rest);
    }
}

/* The edge of a steep face, as on a ridge or a fence, is a floor only if nothing steep lies over it. */
static bool search_ridges(Mover *mover, Search *search) {
    Suspects suspects = suspects_under(mover, search, 0);
    for (size_t i = 0; i < suspects.count; i++) {
        FacetRef facet = space_facet(&mover->space, suspects.items[i]);
        Rest rest;
        if (tag_is_pawn(facet.tag) || is_floor_facet(mover, facet)) continue;
        if (!space_drop(&mover->space, facet, search->at, &rest) || !is_higher(search, &rest)) continue;
        search->rest = rest;
        search->facet = facet;
    }
    return search->facet.form && tag_can_step(search->facet.tag) && is_walkable(mover, search->rest.normal) &&
           floor_is_in_reach(mover, &search->rest, search->at);
}

bool floor_search(Mover *mover, Vec2 at, Foothold *floor) {
    double radius = mover->space.radius;
    double sway =
        radius * greater(1, STRIDE * mover->tuning->tan_slope); /* that a sub-step on a floor can rise or fall */
    double low = lesser(greater(mover->state->footing.floor.z + radius, mover->at.z - radius - mover->tuning->step_up),
                        mover->at.z) -
                 mover->tuning->step_down - sway;
    Search search = {at, low, mover->at.z + sway, {.z = low}};
    search_floors(mover, &search);
    if (!search.facet.form && !search_ridges(mover, &search)) return false;
    *floor = (Foothold){search.rest, facet_copy(search.facet)};
    return true;
}
