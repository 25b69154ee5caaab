/* Filling a capsule's cache from the scene. */
#include "collision/capsule_query.h"

#include <stdlib.h>

/* How far a refill reaches. More means fewer refills, and more triangles to cull and to keep. */
#define SIDE_MARGIN 0.3      /* of the radius */
#define UPWARD_MARGIN 0.7    /* of the radius */
#define LEAD_TICKS 7         /* of travel */
#define SPARSE_LEAD_TICKS 18 /* after a box that held no more than one block */
#define LONGEST_LEAD 0.5     /* radii of a tick's travel that count */

#define LEAST_ROUNDING 0.002 /* cm; it has to stay under the mover's slack, or every floor becomes a candidate */
#define ROUNDING_PER_CM 1e-6 /* of the box's size */

void cache_release(TriangleCache *cache, Pool *pool) {
    pool_give(pool, cache->blocks, cache->chunk_size);
    *cache = (TriangleCache){0};
}

void query_scratch_free(QueryScratch *scratch) {
    free(scratch->queue.items);
    free(scratch->found.items);

    free(scratch->visits.items);
}

static Bounds bounds_to_cover(const CapsuleQuery *query, Vec3 base, double height) {
    double ticks = query->cache->triangle_count <= 12 ? SPARSE_LEAD_TICKS : LEAD_TICKS,
           longest = LONGEST_LEAD * query->radius;
    Vec3 home = *query->home, most = {longest, longest, 2 * longest}, none = {0, 0, 0};
    Vec3 margin = scale((Vec3){SIDE_MARGIN, SIDE_MARGIN, UPWARD_MARGIN}, query->radius);
    Vec3 low = least_of(base, raised(home, -query->depth)),
         high = most_of(raised(base, height), raised(home, query->height));
    Vec3 lead = scale(least_of(most_of(query->pace, negate(most)), most), ticks);
    return (Bounds){sub(add(low, least_of(lead, none)), margin), add(add(high, most_of(lead, none)), margin)};
}

/* Capsules after triangles, and each in order of id. */
static uint64_t visit_key(const Visit *visit) {
    return (uint64_t)(visit->body->shape->info.kind == GAIT_CAPSULE) << 32 | visit->body->id;
}

static bool list_bodies(const CapsuleQuery *query, Bounds bounds) {
    QueryScratch *scratch = query->scratch;
    BoxSearch search;
    box_search_begin(&search, &query->scene->solids, bounds);
    scratch->visits.count = 0;
    for (const Body *body; (body = box_search_next(&search));) {
        if (!(body->layer_bit & query->layers)) continue;
        Visit visit = {body, 0};
        if (!ARRAY_PUSH(&scratch->visits, visit)) return false;
        Visit *at = &scratch->visits.items[scratch->visits.count - 1];
        for (; at > scratch->visits.items && visit_key(at - 1) > visit_key(&visit); at--) at[0] = at[-1];
        *at = visit;
    }
    return true;
}

/* Lists the body's triangles from `first` on in the scratch's `found`, and notes where they end. A capsule is one
 * entry. */
static bool list_triangles(const CapsuleQuery *query, Visit *visit, const Bounds *bounds, size_t first) {
    QueryScratch *scratch = query->scratch;
    const Body *body = visit->body;
    const gait_shape *shape = body->shape;
    if (!ARRAY_RESERVE(&scratch->queue, shape->tree.node_count + LANES) ||
        !ARRAY_RESERVE(&scratch->found, first + shape->info.triangle_count + LANES))
        return false;
    visit->end = first + 1;
    if (shape->info.kind == GAIT_CAPSULE) return true;
    Bounds own = *bounds;
    if (!body->unmoved || body->moving) {
        Transform transform = body_transform_at(body, query->time);
        own = untransform_bounds(&transform, own);
    }
    FloatBounds box = float_bounds(own);
    visit->end = first + query->scene->kernels->search(shape->tree.nodes, &box, scratch->queue.items,
                                                       scratch->found.items + first);
    return true;
}

static void refer_to_primitives(const Body *body, const int32_t *found, size_t count, PrimitiveRef *primitives) {
    const Triangle *triangles = body->shape->triangles;
    uint32_t id = body->id, flags = body->can_step ? PRIMITIVE_CAN_STEP : 0;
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

/* Puts the primitives into the capsule's frame, and points them at their copies. */
OUT_OF_LINE static void copy_geometry(const CapsuleQuery *query, const Body *body, PrimitiveRef *primitives,
                                      size_t count, Geometry *copies) {
    Transform transform = body_transform_at(body, query->time);
    if (query->frame) {
        Rotation inverse = rotation_inverse(query->frame);
        transform = (Transform){rotation_then(&transform.rotation, &inverse), rotate(&inverse, transform.origin)};
    }
    for (size_t i = 0; i < count; i++) {
        if (tag_is_round(primitives[i].tag))
            copies[i].capsule = (Capsule){capsule_axis(body->shape, &transform), body->shape->info.radius};
        else copies[i].triangle = triangle_transformed(&primitives[i].geometry->triangle, &transform);
        primitives[i].geometry = &copies[i];
    }
}

/* A chunk is kept only if it is of the right size, so that memory follows where the pawns are now. */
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
    Visit *visits = scratch->visits.items;
    size_t count = 0, capsules = 0, copy_count = 0;
    for (size_t i = 0; i < scratch->visits.count; count = visits[i++].end) {
        if (!list_triangles(query, &visits[i], &bounds, count)) return false;
        capsules += visits[i].body->shape->info.kind == GAIT_CAPSULE;
        if (needs_copies(query, visits[i].body)) copy_count += visits[i].end - count;
    }
    size_t block_count = (count - capsules + LANES - 1) / LANES;
    if (!make_room(cache, query->pool,
                   block_count * sizeof(PlaneBlock) + count * sizeof(PrimitiveRef) + copy_count * sizeof(Geometry)))
        return false;
    cache->primitives = (PrimitiveRef *)(cache->blocks + block_count);
    Geometry *copies = (Geometry *)(cache->primitives + count);
    for (size_t i = 0, first = 0; i < scratch->visits.count; first = visits[i++].end) {
        refer_to_primitives(visits[i].body, scratch->found.items + first, visits[i].end - first,
                            cache->primitives + first);
        if (!needs_copies(query, visits[i].body)) continue;
        copy_geometry(query, visits[i].body, cache->primitives + first, visits[i].end - first, copies);
        copies += visits[i].end - first;
    }
    cache->triangle_count = (uint32_t)(count - capsules);
    cache->capsule_count = (uint32_t)capsules;
    query->scene->kernels->pack(cache->blocks, cache->primitives, cache->triangle_count, &cache->centre);
    return true;
}

OUT_OF_LINE void query_refill(CapsuleQuery *query, Vec3 base, double height) {
    TriangleCache *cache = query->cache;
    Bounds covered = bounds_to_cover(query, base, height);
    Vec3 half = bounds_half(covered);
    cache->centre = bounds_centre(covered);
    cache->half = half;
    cache->rounding = (float)greater(LEAST_ROUNDING, (half.x + half.y + half.z + query->radius) * ROUNDING_PER_CM);
    if (fill(query, frame_bounds_to_world(query->frame, cache_bounds(cache, query->radius)))) return;
    cache_release(cache, query->pool);
    query->scratch->ran_out = true;
}
