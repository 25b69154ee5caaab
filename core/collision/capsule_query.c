#include "collision/capsule_query.h"

#include "collision/cast.h"

#include <stdlib.h>

/* How far a refill reaches. More means fewer refills, and more triangles to cull and to keep. */
#define SIDE_MARGIN 0.3      /* of the radius */
#define DOWNWARD_MARGIN 1.0  /* of the radius */
#define UPWARD_MARGIN 0.7    /* of the radius */
#define LEAST_MARGIN 0.35    /* of the radius, on all sides of a box for one tick: a little over a sub-step */
#define LEAD_TICKS 6         /* of travel */
#define SPARSE_LEAD_TICKS 12 /* after a box that held no more than one block */
#define LONGEST_LEAD 0.5     /* radii of a tick's travel that count */

#define LEAST_ROUNDING 0.002 /* cm; it has to stay under the solver's slack, or every floor becomes a candidate */
#define ROUNDING_PER_CM 1e-6 /* of the box's size */

void cache_release(TriangleCache *cache, Pool *pool) {
    pool_give(pool, cache->blocks, cache->chunk_size);
    *cache = (TriangleCache){0};
}

void query_scratch_free(QueryScratch *scratch) {
    free(scratch->queue.items);
    free(scratch->found.items);
    free(scratch->bodies.items);
    free(scratch->one_way_bodies.items);
    free(scratch->solid_one_ways.items);
}

static Bounds bounds_to_cover(const CapsuleQuery *query, Vec3 base, double height, double spread) {
    Bounds needed = bounds_union(bounds_grown((Bounds){base, raised(base, height)}, spread),
                                 (Bounds){*query->home, raised(*query->home, query->height)});
    /* A cache that was emptied, and not outgrown, usually has a moving body near, and will be emptied again at once. */
    if (query->cache->blocks && is_zero(query->cache->half)) return bounds_grown(needed, LEAST_MARGIN * query->radius);

    double ticks = query->cache->triangle_count <= LANES ? SPARSE_LEAD_TICKS : LEAD_TICKS,
           longest = LONGEST_LEAD * query->radius;
    Vec3 most = {longest, longest, 2 * longest}, none = {0, 0, 0};
    Vec3 lead = scale(least_of(most_of(query->tick_move, negate(most)), most), ticks);
    Vec3 low = along(needed.min, (Vec3){SIDE_MARGIN, SIDE_MARGIN, DOWNWARD_MARGIN}, -query->radius);
    Vec3 high = along(needed.max, (Vec3){SIDE_MARGIN, SIDE_MARGIN, UPWARD_MARGIN}, query->radius);
    return (Bounds){add(low, least_of(lead, none)), add(high, most_of(lead, none))};
}

/* The cache lists triangles before capsules, and each kind in order of body id, so that its order never depends on the
 * tree's history. */
static uint64_t order_of(const CachedBody *entry) {
    return (uint64_t)(entry->body->shape->info.kind == GAIT_CAPSULE) << 32 | entry->body->id;
}

static bool list_bodies(const CapsuleQuery *query, Bounds bounds) {
    QueryScratch *scratch = query->scratch;
    BoxSearch search;
    box_search_begin(&search, &query->scene->solids, bounds);
    scratch->bodies.count = 0;
    for (const Body *body; (body = box_search_next(&search));) {
        if (!(body->layer_bit & query->layers)) continue;
        CachedBody entry = {body, 0};
        if (!ARRAY_PUSH(&scratch->bodies, entry)) return false;
        CachedBody *at = &scratch->bodies.items[scratch->bodies.count - 1];
        for (; at > scratch->bodies.items && order_of(at - 1) > order_of(&entry); at--) at[0] = at[-1];
        *at = entry;
    }
    return true;
}

/* Lists the body's triangles from `first` on in the scratch's `found`, and notes where they end. A capsule is one
 * entry. */
static bool list_triangles(const CapsuleQuery *query, CachedBody *entry, const Bounds *bounds, size_t first) {
    QueryScratch *scratch = query->scratch;
    const Body *body = entry->body;
    const gait_shape *shape = body->shape;
    if (!ARRAY_RESERVE(&scratch->queue, shape->tree.node_count + LANES) ||
        !ARRAY_RESERVE(&scratch->found, first + shape->info.triangle_count + LANES))
        return false;
    entry->end = first + 1;
    if (shape->info.kind == GAIT_CAPSULE) return true;
    Bounds own = *bounds;
    if (!body->unmoved || body->moving) {
        Transform transform = body_transform_at(body, query->time);
        own = untransform_bounds(&transform, own);
    }
    FloatBounds box = float_bounds(own);
    entry->end = first + query->scene->kernels->search(shape->tree.nodes, &box, scratch->queue.items,
                                                       scratch->found.items + first);
    return true;
}

static void refer_to_primitives(const Body *body, const int32_t *found, size_t count, PrimitiveRef *primitives) {
    const Triangle *triangles = body->shape->triangles;
    uint32_t id = body->id, flags = (body->can_step ? PRIMITIVE_CAN_STEP : 0) | (body->one_way ? PRIMITIVE_ONE_WAY : 0);
    if (body->shape->info.kind == GAIT_CAPSULE) {
        *primitives = (PrimitiveRef){NULL, {id, flags | PRIMITIVE_ROUND}};
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const Triangle *triangle = &triangles[found[i]];
        prefetch(triangle, sizeof *triangle);
        primitives[i] =
            (PrimitiveRef){(const Geometry *)triangle, {id, (uint32_t)found[i] << PRIMITIVE_FLAG_BITS | flags}};
    }
}

static bool needs_copies(const CapsuleQuery *query, const Body *body) {
    return query->frame || !body->unmoved || body->moving || body->shape->info.kind == GAIT_CAPSULE;
}

Transform query_transform_of(const CapsuleQuery *query, const Body *body) {
    Transform transform = body_transform_at(body, query->time);
    if (!query->frame) return transform;
    Rotation inverse = rotation_inverse(query->frame);
    return (Transform){rotation_then(&transform.rotation, &inverse), rotate(&inverse, transform.origin)};
}

/* Puts the primitives into the capsule's frame, and points them at their copies. */
OUT_OF_LINE static void copy_geometry(const CapsuleQuery *query, const Body *body, PrimitiveRef *primitives,
                                      size_t count, Geometry *copies) {
    Transform transform = query_transform_of(query, body);
    for (size_t i = 0; i < count; i++) {
        if (tag_is_round(primitives[i].tag))
            copies[i].capsule = (Capsule){capsule_axis(body->shape, &transform), body->shape->info.radius};
        else copies[i].triangle = triangle_transformed(&primitives[i].geometry->triangle, &transform);
        primitives[i].geometry = &copies[i];
    }
}

/* A chunk is kept only if it is of the right size, so that memory follows where the capsules are now. */
static bool make_room(TriangleCache *cache, Pool *pool, size_t size) {
    if (cache->blocks && size <= cache->chunk_size && cache->chunk_size <= size + POOL_STEP) return true;
    pool_give(pool, cache->blocks, cache->chunk_size);
    cache->blocks = size <= UINT32_MAX / 2 ? pool_take(pool, &size) : NULL;
    cache->chunk_size = (uint32_t)size;
    return cache->blocks != NULL;
}

static bool fill(CapsuleQuery *query, Bounds bounds) {
    TriangleCache *cache = query->cache;
    QueryScratch *scratch = query->scratch;
    if (!list_bodies(query, bounds)) return false;
    CachedBody *bodies = scratch->bodies.items;
    size_t count = 0, capsules = 0, copy_count = 0;
    for (size_t i = 0; i < scratch->bodies.count; count = bodies[i++].end) {
        if (!list_triangles(query, &bodies[i], &bounds, count)) return false;
        capsules += bodies[i].body->shape->info.kind == GAIT_CAPSULE;
        if (needs_copies(query, bodies[i].body)) copy_count += bodies[i].end - count;
    }
    size_t block_count = (count - capsules + LANES - 1) / LANES;
    if (!make_room(cache, query->pool,
                   block_count * sizeof(PlaneBlock) + count * sizeof(PrimitiveRef) + copy_count * sizeof(Geometry)))
        return false;
    cache->primitives = (PrimitiveRef *)(cache->blocks + block_count);
    Geometry *copies = (Geometry *)(cache->primitives + count);
    for (size_t i = 0, first = 0; i < scratch->bodies.count; first = bodies[i++].end) {
        refer_to_primitives(bodies[i].body, scratch->found.items + first, bodies[i].end - first,
                            cache->primitives + first);
        if (!needs_copies(query, bodies[i].body)) continue;
        copy_geometry(query, bodies[i].body, cache->primitives + first, bodies[i].end - first, copies);
        copies += bodies[i].end - first;
    }
    cache->triangle_count = (uint32_t)(count - capsules);
    cache->capsule_count = (uint32_t)capsules;
    query->scene->kernels->pack(cache->blocks, cache->primitives, cache->triangle_count, &cache->centre);
    return true;
}

OUT_OF_LINE void query_refill(CapsuleQuery *query, Vec3 base, double height, double spread) {
    TriangleCache *cache = query->cache;
    Bounds covered = bounds_to_cover(query, base, height, spread);
    Vec3 half = bounds_half(covered);
    cache->centre = bounds_centre(covered);
    cache->half = half;
    cache->note = 0;
    cache->rounding = (float)greater(LEAST_ROUNDING, (half.x + half.y + half.z + query->radius) * ROUNDING_PER_CM);
    if (fill(query, frame_bounds_to_world(query->frame, cache_bounds(cache, query->radius)))) return;
    cache_release(cache, query->pool);
    query->scratch->ran_out = true;
}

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

/* Lists the candidate triangles, and leaves room after them for the capsules and obstacles. `items` is NULL if memory
 * has run out. */
static inline Candidates candidate_triangles(CapsuleQuery *query, Vec3 base, double height, double reach,
                                             double min_normal_z) {
    const TriangleCache *cache = query->cache;
    QueryScratch *scratch = query->scratch;
    double spread = greater(0, reach - query->radius - CACHE_MARGIN);
    if (!cache_covers(cache, base, height, spread)) query_refill(query, base, height, spread);
    if (!ARRAY_RESERVE(&scratch->found,
                       cache->triangle_count + cache->capsule_count + query->obstacle_count + 2 * (size_t)LANES)) {
        scratch->ran_out = true;
        return (Candidates){NULL, 0};
    }
    const float rise_rounding = 1e-6F;
    Vec3 offset = sub(base, cache->centre);
    float widened = (float)reach + cache->rounding;
    UprightAxis axis = {(float)offset.x, (float)offset.y,   (float)offset.z,
                        (float)height,   widened * widened, (float)min_normal_z - rise_rounding};
    int32_t *found = scratch->found.items;
    return (Candidates){found, query->scene->kernels->cull(cache->blocks, cache_block_count(cache), &axis, found)};
}

Candidates query_all_candidates(CapsuleQuery *query, Vec3 base, double height, double reach, double min_normal_z) {
    return candidate_triangles(query, base, height, reach, min_normal_z);
}

/* Takes the hidden triangles of one-way bodies out of the list, and returns how many candidates are left. */
OUT_OF_LINE static size_t hide_one_ways(const CapsuleQuery *query, Candidates candidates) {
    const QueryScratch *scratch = query->scratch;
    size_t kept = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveTag tag = query->cache->primitives[candidates.items[i]].tag;
        bool is_solid = !tag_is_one_way(tag);
        for (size_t k = 0; !is_solid && k < scratch->solid_one_ways.count; k++)
            is_solid = tags_match(tag, scratch->solid_one_ways.items[k]);
        if (is_solid) candidates.items[kept++] = candidates.items[i];
    }
    return kept;
}

static inline bool has_others(const CapsuleQuery *query) {
    return query->cache->capsule_count || query->obstacle_count;
}

Candidates query_candidates(CapsuleQuery *query, Vec3 base, double height, double reach, double min_normal_z) {
    Candidates candidates = candidate_triangles(query, base, height, reach, min_normal_z);
    if (query->scene->one_way_count) candidates.count = hide_one_ways(query, candidates);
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
    if (!cache_covers(cache, base, height, 0)) query_refill(query, base, height, 0);
    if (cache->capsule_count || !cache->blocks) return -1;
    Vec3 offset = sub(base, cache->centre), half = cache->half;
    double steps = lesser(lesser(steps_within(offset.x, half.x, step.x), steps_within(offset.y, half.y, step.y)),
                          steps_within(offset.z + height / 2, half.z - height / 2, step.z));
    UprightAxis axis = {(float)offset.x, (float)offset.y, (float)offset.z, (float)height};
    StepRun run = {(float)step.x, (float)step.y, (float)step.z, 1 / sqrtf((float)length2(step)),
                   (float)reach + cache->rounding};
    return lesser(steps, query->scene->kernels->clearance(cache->blocks, cache_block_count(cache), &axis, &run));
}

/* This tests one wider and taller capsule that contains the capsule at every place from `first` to `last`. */
bool query_is_clear(CapsuleQuery *query, Vec3 first, Vec3 last, double reach) {
    const TriangleCache *cache = query->cache;
    if (!cache_covers(cache, last, query->height, 0)) query_refill(query, last, query->height, 0);
    if (!cache_covers(cache, first, query->height, 0) || cache->capsule_count) return false;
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
        deepest = CHOOSE(const Primitive *, distance < reach, obstacle, deepest);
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
    if (query->scene->one_way_count) candidates.count = hide_one_ways(query, candidates);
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
        if ((body->layer_bit & query->layers) && !body->one_way && (!first || body->id < first->id) &&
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
        if (!(body->layer_bit & query->layers) || body->one_way || body_encloses(body, query->time, from)) continue;
        Transform transform = body_transform_at(body, query->time);
        CastHit hit = {.fraction = 1};
        if (cast_against(query->scene->kernels, &ray, body->shape, &transform, &hit) && hit.fraction > 0) return true;
    }
    return false;
}
