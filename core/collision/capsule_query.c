#include "collision/capsule_query.h"

#include "collision/cast.h"

static bool capsule_is_near(const Capsule *capsule, Vec3 base, double height, double reach) {
    Vec3 centre = scale(add(capsule->axis.from, capsule->axis.to), 0.5), half = sub(capsule->axis.to, centre);
    Vec3 apart = {greater(fabs(base.x - centre.x) - fabs(half.x), 0),
                  greater(fabs(base.y - centre.y) - fabs(half.y), 0),
                  greater(fabs(base.z + height / 2 - centre.z) - fabs(half.z) - height / 2, 0)};
    return length2(apart) < square(reach + capsule->radius + EPSILON);
}

/* Lists the cache's capsules. */
static size_t list_capsules(const TriangleCache *cache, const Vec3 *base, double height, double reach, int32_t *found) {
    size_t count = 0;
    for (uint32_t i = cache->triangle_count; i < cache->triangle_count + cache->capsule_count; i++) {
        found[count] = (int32_t)i;
        count += capsule_is_near(&cache->primitives[i].geometry->capsule, *base, height, reach);
    }
    return count;
}

OUT_OF_LINE static size_t list_others(const CapsuleQuery *query, const Vec3 *base, double height, double reach,
                                      int32_t *found) {
    size_t count = list_capsules(query->cache, base, height, reach, found);
    for (size_t i = 0; i < query->obstacle_count; i++) found[count++] = ~(int32_t)i;
    return count;
}

/* Leaves room after them for all the others. There are no `items` if memory has run out. */
static inline Candidates candidate_triangles(CapsuleQuery *query, Vec3 base, double height, double reach,
                                             double least_rise) {
    const TriangleCache *cache = query->cache;
    QueryScratch *scratch = query->scratch;
    if (!cache_covers(cache, base, height)) query_refill(query, base, height);
    if (!ARRAY_RESERVE(&scratch->found,
                       cache->triangle_count + cache->capsule_count + query->obstacle_count + 2 * (size_t)LANES)) {
        scratch->ran_out = true;
        return (Candidates){NULL, 0};
    }
    const float rise_rounding = 1e-6F;
    Vec3 offset = sub(base, cache->centre);
    float widened = (float)reach + cache->rounding;
    Column column = {(float)offset.x, (float)offset.y,   (float)offset.z,
                     (float)height,   widened * widened, (float)least_rise - rise_rounding};
    int32_t *found = scratch->found.items;
    return (Candidates){found, query->scene->kernels->cull(cache->blocks, cache_block_count(cache), &column, found)};
}

static inline bool has_others(const CapsuleQuery *query) {
    return query->cache->capsule_count || query->obstacle_count;
}

Candidates query_candidates(CapsuleQuery *query, Vec3 base, double height, double reach, double least_rise) {
    Candidates candidates = candidate_triangles(query, base, height, reach, least_rise);
    if (candidates.items && has_others(query))
        candidates.count += list_others(query, &base, height, reach, candidates.items + candidates.count);
    return candidates;
}

static double steps_within(double offset, double half, double step) {
    return (half - EPSILON - offset * copysign(1, step)) / (fabs(step) + VANISHING);
}

double query_clearance(CapsuleQuery *query, Vec3 base, Vec3 step, double reach) {
    const TriangleCache *cache = query->cache;
    double height = query->height;
    if (!cache_covers(cache, base, height)) query_refill(query, base, height);
    if (cache->capsule_count || !cache->blocks) return -1;
    Vec3 offset = sub(base, cache->centre), half = cache->half;
    double steps = lesser(lesser(steps_within(offset.x, half.x, step.x), steps_within(offset.y, half.y, step.y)),
                          steps_within(offset.z + height / 2, half.z - height / 2, step.z));
    Column column = {(float)offset.x, (float)offset.y, (float)offset.z, (float)height};
    StepRun stride = {(float)step.x, (float)step.y, (float)step.z, 1 / sqrtf((float)length2(step)),
                      (float)reach + cache->rounding};
    return lesser(steps, query->scene->kernels->clearance(cache->blocks, cache_block_count(cache), &column, &stride));
}

/* One stouter capsule holds them all. */
bool query_is_clear(CapsuleQuery *query, Vec3 first, Vec3 last, double reach) {
    const TriangleCache *cache = query->cache;
    if (!cache_covers(cache, last, query->height)) query_refill(query, last, query->height);
    if (!cache_covers(cache, first, query->height) || cache->capsule_count) return false;
    if (cache->triangle_count == 0) return true;
    Vec2 half = flat_scale(flat(sub(last, first)), 0.5);
    Vec3 base = with_z(flat_add(flat(first), half), lesser(first.z, last.z));
    Candidates candidates = candidate_triangles(query, base, query->height + fabs(last.z - first.z),
                                                reach + fabs(half.x) + fabs(half.y), 0);
    return candidates.items && candidates.count == 0;
}

static double top_of(PrimitiveRef primitive) {
    if (!tag_is_round(primitive.tag)) return triangle_top(&primitive.geometry->triangle);
    return greater(primitive.geometry->capsule.axis.from.z, primitive.geometry->capsule.axis.to.z) +
           primitive.geometry->capsule.radius;
}

/* Returns the deepest, if that is deeper than the triangle found so far, which may be none. */
OUT_OF_LINE static PrimitiveRef deepest_capsule(CapsuleQuery *query, const Vec3 *base, double height, double reach,
                                                PrimitiveRef deepest, Nearest *best) {
    int32_t *found = query->scratch->found.items;
    size_t count = list_capsules(query->cache, base, height, reach, found);
    double least = count && deepest.geometry ? contact_rank(best->distance, top_of(deepest) - base->z) : INFINITY;
    for (size_t i = 0; i < count; i++) {
        PrimitiveRef primitive = query->cache->primitives[found[i]];
        Nearest nearest = capsule_nearest(&primitive.geometry->capsule, *base, height);
        double rank = contact_rank(nearest.distance, top_of(primitive) - base->z);
        if (nearest.distance >= reach || rank >= least) continue;
        least = rank;
        *best = nearest;
        deepest = primitive;
    }
    return deepest;
}

OUT_OF_LINE static bool deepest_obstacle(const CapsuleQuery *query, Vec2 at, double z, double height, double reach,
                                         Penetration *penetration) {
    const Primitive *deepest = NULL;
    Vec3 base = with_z(at, z);
    for (const Primitive *obstacle = query->obstacles; obstacle < query->obstacles + query->obstacle_count;
         obstacle++) {
        bool is_round = tag_is_round(obstacle->tag);
        if (is_round && !capsule_is_near(&obstacle->geometry.capsule, base, height, reach)) continue;
        double distance = is_round ? capsule_nearest(&obstacle->geometry.capsule, base, height).distance
                                   : half_space_nearest(&obstacle->geometry.half_space, base, height).distance;
        deepest = distance < reach ? obstacle : deepest;
        reach = lesser(reach, distance);
    }
    if (!deepest) return false;
    penetration->nearest = query_nearest(query, primitive_ref(deepest), base, height);
    penetration->primitive = *deepest;
    return true;
}

bool query_deepest(CapsuleQuery *query, Vec3 base, double height, double reach, Penetration *penetration) {
    if (query->obstacle_count && deepest_obstacle(query, flat(base), base.z, height, reach, penetration)) return true;
    Candidates candidates = candidate_triangles(query, base, height, reach, 0);
    const PrimitiveRef *triangles = query->cache->primitives;
    PrimitiveRef deepest = {NULL};
    if (candidates.count) {
        int32_t found = query->scene->kernels->deepest(triangles, candidates, flat(base), base.z, height, reach,
                                                       &penetration->nearest);
        if (found >= 0) deepest = triangles[found];
    }
    if (query->cache->capsule_count && candidates.items)
        deepest = deepest_capsule(query, &base, height, reach, deepest, &penetration->nearest);
    if (deepest.geometry) penetration->primitive = primitive_copy(deepest);
    return deepest.geometry != NULL;
}

static bool body_encloses(const Body *body, double time, Vec3 point) {
    const gait_shape *shape = body->shape;
    Transform transform = body_transform_at(body, time);
    if (shape->info.kind == GAIT_CAPSULE)
        return segment_distance(capsule_axis(shape, &transform), (Segment){point, point}) <= shape->info.radius;
    point = untransform_point(&transform, point);
    for (size_t i = 0; i < shape->plane_count; i++)
        if (dot(shape->planes[i].normal, point) > shape->planes[i].offset + EPSILON) return false;
    return shape->plane_count > 0;
}

const Body *query_enclosing(const CapsuleQuery *query, Vec3 point) {
    point = query_to_world(query, point);
    BoxSearch search;
    box_search_begin(&search, &query->scene->solids, (Bounds){point, point});
    const Body *first = NULL;
    for (const Body *body; (body = box_search_next(&search));)
        if ((body->layer_bit & query->layers) && (!first || body->id < first->id) &&
            body_encloses(body, query->time, point))
            first = body;
    return first;
}

bool query_way_is_barred(const CapsuleQuery *query, Vec3 from, Vec3 to) {
    from = query_to_world(query, from);
    to = query_to_world(query, to);
    Cast ray = {{from, from}, 0, sub(to, from)};
    BoxSearch search;
    box_search_begin(&search, &query->scene->solids, bounds_between(from, to));
    for (const Body *body; (body = box_search_next(&search));) {
        if (!(body->layer_bit & query->layers) || body_encloses(body, query->time, from)) continue;
        Transform transform = body_transform_at(body, query->time);
        CastHit hit = {.fraction = 1};
        if (cast_against(query->scene->kernels, &ray, body->shape, &transform, &hit) && hit.fraction > 0) return true;
    }
    return false;
}
