#include "movement/floor.h"

#include "movement/seam.h"

/* How much of the way up to `point` the present floor's slope explains. */
static double trend_to(const Footing *footing, Vec3 point) {
    return flat_dot(footing->gradient, flat_sub(flat(point), flat(footing->floor)));
}

/* On the edge of a face, the slope under the foot may be gentler than the face's. */
static double rising_trend_to(const Mover *mover, Vec3 point) {
    const Footing *footing = &mover->state->footing;
    double trend = trend_to(footing, point);
    if (trend <= 0) return 0;
    Vec3 normal = sub(mover->at, footing->floor);
    if (mover->state->flags & PAWN_PERCHED || normal.z <= 0) return trend;
    return clamp(flat_dot(flat(normal), flat(sub(footing->floor, point))) / normal.z, 0, trend);
}

double floor_step_limit(const Mover *mover, Vec3 point) {
    const Footing *footing = &mover->state->footing;
    return greater(footing->floor.z + rising_trend_to(mover, point) + mover->tuning->step_up, footing->support.z) +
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
    double refused; /* the highest rest that is no floor in reach. It depends on the cache, so it only spares work */
} Search;

static bool is_higher(const Search *search, const Rest *rest) {
    return rest->z > search->rest.z && rest->z <= search->high;
}

static void take(Search *search, FacetRef facet, const Rest *rest) {
    search->rest = *rest;
    search->facet = facet;
}

static void offer(const Mover *mover, Search *search, FacetRef facet, const Rest *rest) {
    if (rest->z <= search->rest.z) return;
    if (rest->z <= search->high && is_walkable(mover, rest->normal) && floor_is_in_reach(mover, rest, search->at))
        take(search, facet, rest);
    else search->refused = greater(search->refused, rest->z);
}

static Suspects suspects_under(Mover *mover, const Search *search, double least_rise) {
    return space_suspects(&mover->space, with_z(search->at, search->low), search->high - search->low,
                          mover->space.radius, least_rise);
}

/* Whether a rest is on the plane of the face that the pawn last stood on. */
static bool continues_face(const Mover *mover, Vec2 at, const Rest *rest) {
    const Triangle *face = &mover->state->footing.face;
    return mover->state->flags & PAWN_ON_FACE && dot(face->normal, rest->normal) > 1 - TIE &&
           fabs(triangle_plane_rest(face, at, mover->space.radius) - rest->z) < TIE;
}

/* Puts first the floors whose edges may be higher, and returns how many they are. None are if the pawn's own face just
 * goes on, since it would not have looked for them had that been one triangle. */
static size_t search_faces(Mover *mover, Search *search, Suspects suspects) {
    size_t missed = 0;
    for (size_t i = 0; i < suspects.count; i++) {
        FacetRef facet = space_facet(&mover->space, suspects.items[i]);
        Rest rest;
        if (!tag_can_step(facet.tag) || !is_floor_facet(mover, facet)) continue;
        if (!rests_on_face(facet, search->at, mover->space.radius, &rest)) {
            bring_forward(suspects, i, missed++);
        } else if (rest.z > search->low && rest.z <= search->high && continues_face(mover, search->at, &rest)) {
            take(search, facet, &rest);
            return 0;
        } else {
            offer(mover, search, facet, &rest);
        }
    }
    return missed;
}

/* Faces come first: they are cheap, and the highest rules out the edges of all that lies flush with it. A floor that is
 * out of reach can still have seams that are not. */
static void search_floors(Mover *mover, Search *search) {
    const Space *space = &mover->space;
    Suspects suspects = suspects_under(mover, search, mover->tuning->cos_slope);
    size_t missed = search_faces(mover, search, suspects);
    if (missed == 0) return;
    Search faces = *search;
    for (size_t i = 0; i < missed; i++) {
        FacetRef facet = space_facet(space, suspects.items[i]);
        Rest rest;
        if (rests_off_face(space, facet, search->at, search->rest.z, &rest)) offer(mover, search, facet, &rest);
    }
    if (search->facet.form && search->refused > search->rest.z &&
        rests_within_floor(mover, suspects, search->facet, search->at, &search->rest))
        *search = faces;
}

/* The edge of a steep face, as on a ridge or a fence, is a floor only if nothing steep lies over it. */
static bool search_ridges(Mover *mover, Search *search) {
    Suspects suspects = suspects_under(mover, search, 0);
    for (size_t i = 0; i < suspects.count; i++) {
        FacetRef facet = space_facet(&mover->space, suspects.items[i]);
        Rest rest;
        if (tag_is_pawn(facet.tag) || is_floor_facet(mover, facet)) continue;
        if (space_drop(&mover->space, facet, search->at, &rest) && is_higher(search, &rest)) take(search, facet, &rest);
    }
    return search->facet.form && tag_can_step(search->facet.tag) && is_walkable(mover, search->rest.normal) &&
           floor_is_in_reach(mover, &search->rest, search->at) &&
           !rests_on_seam(mover, suspects, search->facet, search->at, &search->rest);
}

bool floor_search(Mover *mover, Vec2 at, Foothold *floor) {
    double radius = mover->space.radius, sway = floor_sway(mover);
    double low = lesser(greater(mover->state->footing.floor.z + radius, mover->at.z - radius - mover->tuning->step_up),
                        mover->at.z) -
                 mover->tuning->step_down - sway;
    Search search = {at, low, mover->at.z + sway, {.z = low}, .refused = low};
    search_floors(mover, &search);
    if (!search.facet.form && !search_ridges(mover, &search)) return false;
    *floor = (Foothold){search.rest, facet_copy(search.facet)};
    return true;
}
