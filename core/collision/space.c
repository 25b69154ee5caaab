#include "collision/space.h"

#include "collision/cast.h"

static size_t add_round_suspects(const Space *space, Bounds around, int32_t *found, size_t count) {
    const Vicinity *vicinity = space->vicinity;
    for (size_t i = 0; i < vicinity->rod_count + space->guest_count; i++) {
        int32_t suspect =
            i < vicinity->rod_count ? (int32_t)(vicinity->triangle_count + i) : ~(int32_t)(i - vicinity->rod_count);
        FacetRef facet = space_facet(space, suspect);
        Bounds bounds = tag_is_round(facet.tag) ? capsule_bounds(facet.form->rod.axis, facet.form->rod.radius) : around;
        found[count] = suspect;
        count += bounds_meet(&bounds, &around);
    }
    return count;
}

Suspects space_suspects(Space *space, Vec3 base, double height, double reach, double least_rise) {
    const Vicinity *vicinity = space->vicinity;
    SpaceScratch *scratch = space->scratch;
    if (!vicinity_covers(vicinity, base, height)) space_refill(space, base, height);
    size_t others = vicinity->rod_count + space->guest_count;
    if (!ARRAY_RESERVE(&scratch->found, vicinity->triangle_count + others + 2 * (size_t)LANES)) {
        scratch->ran_out = true;
        return (Suspects){NULL, 0};
    }
    const float rise_rounding = 1e-6F;
    Vec3 offset = sub(base, vicinity->centre);
    float widened = (float)reach + vicinity->rounding;
    Column column = {(float)offset.x, (float)offset.y,   (float)offset.z,
                     (float)height,   widened * widened, (float)least_rise - rise_rounding};
    int32_t *found = scratch->found.items;
    size_t count =
        space->scene->kernels->cull(vicinity->blocks, (vicinity->triangle_count + LANES - 1) / LANES, &column, found);
    if (others)
        count =
            add_round_suspects(space, capsule_bounds((Segment){base, raised(base, height)}, reach + TIE), found, count);
    return (Suspects){found, count};
}

OUT_OF_LINE bool space_blow_bubble(Space *space, Vec3 base, const Vec3 *floor_normal) {
    Vicinity *vicinity = space->vicinity;
    if (vicinity->rod_count || !vicinity->blocks) return false;
    Vec3 offset = sub(base, vicinity->centre), half = vicinity->half;
    float radius = (float)space->radius + vicinity->rounding;
    Column column = {(float)offset.x, (float)offset.y, (float)offset.z, (float)space->height};
    Underlay underlay = {{(float)floor_normal->x, (float)floor_normal->y, (float)floor_normal->z},
                         radius - CLEAR_WITHIN / 2,
                         2 * (float)greater(greater(half.x, half.y), half.z)};
    size_t block_count = (vicinity->triangle_count + LANES - 1) / LANES;
    float room = sqrtf(space->scene->kernels->clearance(vicinity->blocks, block_count, &column, &underlay)) -
                 (radius - CLEAR_WITHIN);
    if (room <= 0) return false;
    vicinity->bubble = (Bubble){
        {column.x, column.y, column.z}, room * room, {underlay.normal[0], underlay.normal[1], underlay.normal[2]}};
    return true;
}

static double top_of(FacetRef facet) {
    if (!tag_is_round(facet.tag)) return triangle_top(&facet.form->triangle);
    return greater(facet.form->rod.axis.from.z, facet.form->rod.axis.to.z) + facet.form->rod.radius;
}

bool space_deepest(Space *space, Vec3 base, double height, double reach, Touch *touch) {
    Suspects suspects = space_suspects(space, base, height, reach, 0);
    FacetRef deepest = {NULL};
    for (size_t i = 0; i < suspects.count; i++) {
        FacetRef facet = space_facet(space, suspects.items[i]);
        Nearest nearest = facet_nearest(facet, base, height);
        if (nearest.distance >= reach) continue;
        if (deepest.form) {
            double deeper = touch->nearest.distance - nearest.distance;
            if (deeper < -TIE || (deeper <= TIE && top_of(facet) <= top_of(deepest))) continue;
        }
        touch->nearest = nearest;
        deepest = facet;
    }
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
