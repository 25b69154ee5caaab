#include "collision/space.h"

#include "collision/cast.h"

static bool rod_is_near(const Rod *rod, Vec3 base, double height, double reach) {
    Vec3 centre = scale(add(rod->axis.from, rod->axis.to), 0.5), half = sub(rod->axis.to, centre);
    Vec3 apart = {greater(fabs(base.x - centre.x) - fabs(half.x), 0),
                  greater(fabs(base.y - centre.y) - fabs(half.y), 0),
                  greater(fabs(base.z + height / 2 - centre.z) - fabs(half.z) - height / 2, 0)};
    return length2(apart) < square(reach + rod->radius + TIE);
}

/* Lists the vicinity's rods. */
static size_t list_rods(const Vicinity *vicinity, const Vec3 *base, double height, double reach, int32_t *found) {
    size_t count = 0;
    for (uint32_t i = vicinity->triangle_count; i < vicinity->triangle_count + vicinity->rod_count; i++) {
        found[count] = (int32_t)i;
        count += rod_is_near(&vicinity->facets[i].form->rod, *base, height, reach);
    }
    return count;
}

OUT_OF_LINE static size_t list_others(const Space *space, const Vec3 *base, double height, double reach,
                                      int32_t *found) {
    size_t count = list_rods(space->vicinity, base, height, reach, found);
    for (size_t i = 0; i < space->guest_count; i++) found[count++] = ~(int32_t)i;
    return count;
}

/* Leaves room after them for all the others. There are no `items` if memory has run out. */
static inline Suspects suspect_triangles(Space *space, Vec3 base, double height, double reach, double least_rise) {
    const Vicinity *vicinity = space->vicinity;
    SpaceScratch *scratch = space->scratch;
    if (!vicinity_covers(vicinity, base, height)) space_refill(space, base, height);
    if (!ARRAY_RESERVE(&scratch->found,
                       vicinity->triangle_count + vicinity->rod_count + space->guest_count + 2 * (size_t)LANES)) {
        scratch->ran_out = true;
        return (Suspects){NULL, 0};
    }
    const float rise_rounding = 1e-6F;
    Vec3 offset = sub(base, vicinity->centre);
    float widened = (float)reach + vicinity->rounding;
    Column column = {(float)offset.x, (float)offset.y,   (float)offset.z,
                     (float)height,   widened * widened, (float)least_rise - rise_rounding};
    int32_t *found = scratch->found.items;
    return (Suspects){found,
                      space->scene->kernels->cull(vicinity->blocks, vicinity_block_count(vicinity), &column, found)};
}

static inline bool has_others(const Space *space) { return space->vicinity->rod_count || space->guest_count; }

Suspects space_suspects(Space *space, Vec3 base, double height, double reach, double least_rise) {
    Suspects suspects = suspect_triangles(space, base, height, reach, least_rise);
    if (suspects.items && has_others(space))
        suspects.count += list_others(space, &base, height, reach, suspects.items + suspects.count);
    return suspects;
}

static double steps_within(double offset, double half, double step) {
    return (half - TIE - offset * copysign(1, step)) / (fabs(step) + VANISHING);
}

double space_runway(Space *space, Vec3 base, Vec3 step, double reach) {
    const Vicinity *vicinity = space->vicinity;
    double height = space->height;
    if (!vicinity_covers(vicinity, base, height)) space_refill(space, base, height);
    if (vicinity->rod_count || !vicinity->blocks) return -1;
    Vec3 offset = sub(base, vicinity->centre), half = vicinity->half;
    double steps = lesser(lesser(steps_within(offset.x, half.x, step.x), steps_within(offset.y, half.y, step.y)),
                          steps_within(offset.z + height / 2, half.z - height / 2, step.z));
    Column column = {(float)offset.x, (float)offset.y, (float)offset.z, (float)height};
    Stride stride = {(float)step.x, (float)step.y, (float)step.z, 1 / sqrtf((float)length2(step)),
                     (float)reach + vicinity->rounding};
    return lesser(steps,
                  space->scene->kernels->runway(vicinity->blocks, vicinity_block_count(vicinity), &column, &stride));
}

/* One stouter capsule holds them all. */
bool space_is_clear(Space *space, Vec3 first, Vec3 last, double reach) {
    const Vicinity *vicinity = space->vicinity;
    if (!vicinity_covers(vicinity, last, space->height)) space_refill(space, last, space->height);
    if (!vicinity_covers(vicinity, first, space->height) || vicinity->rod_count) return false;
    if (vicinity->triangle_count == 0) return true;
    Vec2 half = flat_scale(flat(sub(last, first)), 0.5);
    Vec3 base = with_z(flat_add(flat(first), half), lesser(first.z, last.z));
    Suspects suspects =
        suspect_triangles(space, base, space->height + fabs(last.z - first.z), reach + fabs(half.x) + fabs(half.y), 0);
    return suspects.items && suspects.count == 0;
}

static double top_of(FacetRef facet) {
    if (!tag_is_round(facet.tag)) return triangle_top(&facet.form->triangle);
    return greater(facet.form->rod.axis.from.z, facet.form->rod.axis.to.z) + facet.form->rod.radius;
}

/* Returns the deepest, if that is deeper than the triangle found so far, which may be none. */
OUT_OF_LINE static FacetRef deepest_rod(Space *space, const Vec3 *base, double height, double reach, FacetRef deepest,
                                        Nearest *best) {
    int32_t *found = space->scratch->found.items;
    size_t count = list_rods(space->vicinity, base, height, reach, found);
    double least = count && deepest.form ? contact_rank(best->distance, top_of(deepest) - base->z) : INFINITY;
    for (size_t i = 0; i < count; i++) {
        FacetRef facet = space->vicinity->facets[found[i]];
        Nearest nearest = rod_nearest(&facet.form->rod, *base, height);
        double rank = contact_rank(nearest.distance, top_of(facet) - base->z);
        if (nearest.distance >= reach || rank >= least) continue;
        least = rank;
        *best = nearest;
        deepest = facet;
    }
    return deepest;
}

OUT_OF_LINE static bool deepest_guest(const Space *space, Vec2 at, double z, double height, double reach,
                                      Touch *touch) {
    const Facet *deepest = NULL;
    Vec3 base = with_z(at, z);
    for (const Facet *guest = space->guests; guest < space->guests + space->guest_count; guest++) {
        bool is_round = tag_is_round(guest->tag);
        if (is_round && !rod_is_near(&guest->form.rod, base, height, reach)) continue;
        double distance = is_round ? rod_nearest(&guest->form.rod, base, height).distance
                                   : fence_nearest(&guest->form.fence, base, height).distance;
        deepest = distance < reach ? guest : deepest;
        reach = lesser(reach, distance);
    }
    if (!deepest) return false;
    touch->nearest = space_nearest(space, facet_ref(deepest), base, height);
    touch->facet = *deepest;
    return true;
}

bool space_deepest(Space *space, Vec3 base, double height, double reach, Touch *touch) {
    if (space->guest_count && deepest_guest(space, flat(base), base.z, height, reach, touch)) return true;
    Suspects suspects = suspect_triangles(space, base, height, reach, 0);
    const FacetRef *triangles = space->vicinity->facets;
    FacetRef deepest = {NULL};
    if (suspects.count) {
        int32_t found =
            space->scene->kernels->deepest(triangles, suspects, flat(base), base.z, height, reach, &touch->nearest);
        if (found >= 0) deepest = triangles[found];
    }
    if (space->vicinity->rod_count && suspects.items)
        deepest = deepest_rod(space, &base, height, reach, deepest, &touch->nearest);
    if (deepest.form) touch->facet = facet_copy(deepest);
    return deepest.form != NULL;
}

static bool body_encloses(const Body *body, double time, Vec3 point) {
    const gait_shape *shape = body->shape;
    Transform transform = body_transform_at(body, time);
    if (shape->info.kind == GAIT_CAPSULE)
        return segment_distance(capsule_axis(shape, &transform), (Segment){point, point}) <= shape->info.radius;
    point = untransform_point(&transform, point);
    for (size_t i = 0; i < shape->plane_count; i++)
        if (dot(shape->planes[i].normal, point) > shape->planes[i].offset + TIE) return false;
    return shape->plane_count > 0;
}

const Body *space_enclosing(const Space *space, Vec3 point) {
    point = space_to_world(space, point);
    BoxSearch search;
    box_search_begin(&search, &space->scene->solids, (Bounds){point, point});
    const Body *first = NULL;
    for (const Body *body; (body = box_search_next(&search));)
        if ((body->layer_bit & space->layers) && (!first || body->id < first->id) &&
            body_encloses(body, space->time, point))
            first = body;
    return first;
}

bool space_way_is_barred(const Space *space, Vec3 from, Vec3 to) {
    from = space_to_world(space, from);
    to = space_to_world(space, to);
    Cast ray = {{from, from}, 0, sub(to, from)};
    BoxSearch search;
    box_search_begin(&search, &space->scene->solids, bounds_between(from, to));
    for (const Body *body; (body = box_search_next(&search));) {
        if (!(body->layer_bit & space->layers) || body_encloses(body, space->time, from)) continue;
        Transform transform = body_transform_at(body, space->time);
        CastHit hit = {.fraction = 1};
        if (cast_against(space->scene->kernels, &ray, body->shape, &transform, &hit) && hit.fraction > 0) return true;
    }
    return false;
}
