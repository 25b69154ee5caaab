#include "solver/floor.h"

#include "solver/seam.h"

/* How much of the way up to `point` the present floor's slope explains. */
static double trend_to(const GroundState *ground, Vec3 point) {
    return flat_dot(ground->gradient, flat_sub(flat(point), flat(ground->floor)));
}

/* On the edge of a face, the slope under the foot may be gentler than the face's. */
static double rising_trend_to(const Mover *mover, Vec3 point) {
    const GroundState *ground = &mover->state->ground;
    double trend = trend_to(ground, point);
    if (trend <= 0) return 0;
    Vec3 normal = sub(mover->at, ground->floor);
    if (mover->state->flags & PAWN_ON_STEP_EDGE || normal.z <= 0) return trend;
    return clamp(flat_dot(flat(normal), flat(sub(ground->floor, point))) / normal.z, 0, trend);
}

double floor_step_limit(const Mover *mover, Vec3 point) {
    const GroundState *ground = &mover->state->ground;
    return greater(ground->floor.z + rising_trend_to(mover, point) + mover->tuning->step_up, ground->support.z) + SLACK;
}

/* Ledges are measured from contact to contact. A smooth bend always passes: there the pawn starts above the tangent
 * plane of a floor that rises, or below that of one that falls. */
bool floor_is_in_reach(const Mover *mover, const GroundHit *rest, Vec2 at) {
    const GroundState *ground = &mover->state->ground;
    double above_plane = dot(rest->normal, sub(mover->at, with_z(at, rest->z)));
    if (rest->point.z > floor_step_limit(mover, rest->point)) return above_plane >= -2 * SLACK;
    double lowest = ground->floor.z + lesser(0, trend_to(ground, rest->point)) - mover->tuning->step_down - SLACK;
    return rest->point.z >= lowest || above_plane <= 2 * SLACK;
}

/* The highest rest found so far, between two heights of the foot's centre. */
typedef struct Search {
    Vec2 at;
    double low, high;
    GroundHit rest;
    PrimitiveRef primitive;
    double refused; /* the highest rest that is no floor in reach. It depends on the cache, so it only spares work */
} Search;

static bool is_higher(const Search *search, const GroundHit *rest) {
    return rest->z > search->rest.z && rest->z <= search->high;
}

static void take(Search *search, PrimitiveRef primitive, const GroundHit *rest) {
    search->rest = *rest;
    search->primitive = primitive;
}

static void offer(const Mover *mover, Search *search, PrimitiveRef primitive, const GroundHit *rest) {
    if (rest->z <= search->rest.z) return;
    if (rest->z <= search->high && is_walkable(mover, rest->normal) && floor_is_in_reach(mover, rest, search->at))
        take(search, primitive, rest);
    else search->refused = greater(search->refused, rest->z);
}

static Candidates candidates_under(Mover *mover, const Search *search, double least_rise) {
    return query_candidates(&mover->query, with_z(search->at, search->low), search->high - search->low,
                            mover->query.radius, least_rise);
}

/* Whether a rest is on the plane of the face that the pawn last stood on. */
static bool continues_face(const Mover *mover, Vec2 at, const GroundHit *rest) {
    const Triangle *face = &mover->state->ground.face;
    return mover->state->flags & PAWN_ON_FACE && dot(face->normal, rest->normal) > 1 - EPSILON &&
           fabs(triangle_plane_rest(face, at, mover->query.radius) - rest->z) < EPSILON;
}

/* Puts first the floors whose edges may be higher, and returns how many they are. None are if the pawn's own face just
 * goes on, since it would not have looked for them had that been one triangle. */
static size_t search_faces(Mover *mover, Search *search, Candidates candidates) {
    size_t missed = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(&mover->query, candidates.items[i]);
        GroundHit rest;
        if (!tag_can_step(primitive.tag) || !is_floor_primitive(mover, primitive)) continue;
        if (!rests_on_face(primitive, search->at, mover->query.radius, &rest)) {
            bring_forward(candidates, i, missed++);
        } else if (rest.z > search->low && rest.z <= search->high && continues_face(mover, search->at, &rest)) {
            take(search, primitive, &rest);
            return 0;
        } else {
            offer(mover, search, primitive, &rest);
        }
    }
    return missed;
}

/* Faces come first: they are cheap, and the highest rules out the edges of all that lies flush with it. A floor that is
 * out of reach can still have seams that are not. */
static void search_floors(Mover *mover, Search *search) {
    const CapsuleQuery *query = &mover->query;
    Candidates candidates = candidates_under(mover, search, mover->tuning->cos_slope);
    size_t missed = search_faces(mover, search, candidates);
    if (missed == 0) return;
    Search faces = *search;
    for (size_t i = 0; i < missed; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        GroundHit rest;
        if (rests_off_face(query, primitive, search->at, search->rest.z, &rest)) offer(mover, search, primitive, &rest);
    }
    if (search->primitive.geometry && search->refused > search->rest.z &&
        rests_within_floor(mover, candidates, search->primitive, search->at, &search->rest))
        *search = faces;
}

/* The edge of a steep face, as on a ridge or a separating plane, is a floor only if nothing steep lies over it. */
static bool search_ridges(Mover *mover, Search *search) {
    Candidates candidates = candidates_under(mover, search, 0);
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(&mover->query, candidates.items[i]);
        GroundHit rest;
        if (tag_is_obstacle(primitive.tag) || is_floor_primitive(mover, primitive)) continue;
        if (query_drop(&mover->query, primitive, search->at, &rest) && is_higher(search, &rest))
            take(search, primitive, &rest);
    }
    return search->primitive.geometry && tag_can_step(search->primitive.tag) &&
           is_walkable(mover, search->rest.normal) && floor_is_in_reach(mover, &search->rest, search->at) &&
           !rests_on_seam(mover, candidates, search->primitive, search->at, &search->rest);
}

bool floor_search(Mover *mover, Vec2 at, Foothold *floor) {
    double radius = mover->query.radius, sway = floor_sway(mover);
    double low = lesser(greater(mover->state->ground.floor.z + radius, mover->at.z - radius - mover->tuning->step_up),
                        mover->at.z) -
                 mover->tuning->step_down - sway;
    Search search = {at, low, mover->at.z + sway, {.z = low}, .refused = low};
    search_floors(mover, &search);
    if (!search.primitive.geometry && !search_ridges(mover, &search)) return false;
    *floor = (Foothold){search.rest, primitive_copy(search.primitive)};
    return true;
}
