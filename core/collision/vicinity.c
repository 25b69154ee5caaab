/* Filling a capsule's cache from the scene. */
#include "collision/space.h"

#include <stdlib.h>

/* How far a refill reaches. More means fewer refills, and more triangles to cull and to keep. */
#define SIDE_MARGIN 0.3      /* of the radius */
#define UPWARD_MARGIN 0.7    /* of the radius */
#define LEAD_TICKS 7         /* of travel */
#define SPARSE_LEAD_TICKS 18 /* after a box that held no more than one block */
#define LONGEST_STRIDE 0.5   /* radii of a tick's travel that count */

#define LEAST_ROUNDING 0.002 /* cm; it has to stay under the mover's slack, or every floor becomes a suspect */
#define ROUNDING_PER_CM 1e-6 /* of the box's size */

void vicinity_release(Vicinity *vicinity, Pool *pool) {
    pool_give(pool, vicinity->blocks, vicinity->chunk_size);
    *vicinity = (Vicinity){0};
}

void space_scratch_free(SpaceScratch *scratch) {
    free(scratch->queue.items);
    free(scratch->found.items);

    free(scratch->visits.items);
}

static Bounds bounds_to_cover(const Space *space, Vec3 base, double height) {
    double ticks = space->vicinity->triangle_count <= 12 ? SPARSE_LEAD_TICKS : LEAD_TICKS,
           longest = LONGEST_STRIDE * space->radius;
    Vec3 home = *space->home, most = {longest, longest, 2 * longest}, none = {0, 0, 0};
    Vec3 margin = scale((Vec3){SIDE_MARGIN, SIDE_MARGIN, UPWARD_MARGIN}, space->radius);
    Vec3 low = least_of(base, raised(home, -space->depth)),
         high = most_of(raised(base, height), raised(home, space->height));
    Vec3 lead = scale(least_of(most_of(space->pace, negate(most)), most), ticks);
    return (Bounds){sub(add(low, least_of(lead, none)), margin), add(add(high, most_of(lead, none)), margin)};
}

/* Rods after triangles, and each in order of id. */
static uint64_t visit_key(const Visit *visit) {
    return (uint64_t)(visit->body->shape->info.kind == GAIT_CAPSULE) << 32 | visit->body->id;
}

static bool list_bodies(const Space *space, Bounds bounds) {
    SpaceScratch *scratch = space->scratch;
    BoxSearch search;
    box_search_begin(&search, &space->scene->solids, bounds);
    scratch->visits.count = 0;
    for (const Body *body; (body = box_search_next(&search));) {
        if (!(body->layer_bit & space->layers)) continue;
        Visit visit = {body, 0};
        if (!ARRAY_PUSH(&scratch->visits, visit)) return false;
        Visit *at = &scratch->visits.items[scratch->visits.count - 1];
        for (; at > scratch->visits.items && visit_key(at - 1) > visit_key(&visit); at--) at[0] = at[-1];
        *at = visit;
    }
    return true;
}

/* Lists the body's triangles from `first` on in the scratch's `found`, and notes where they end. A rod is one entry. */
static bool list_triangles(const Space *space, Visit *visit, const Bounds *bounds, size_t first) {
    SpaceScratch *scratch = space->scratch;
    const Body *body = visit->body;
    const gait_shape *shape = body->shape;
    if (!ARRAY_RESERVE(&scratch->queue, shape->tree.node_count + LANES) ||
        !ARRAY_RESERVE(&scratch->found, first + shape->info.triangle_count + LANES))
        return false;
    visit->end = first + 1;
    if (shape->info.kind == GAIT_CAPSULE) return true;
    Bounds own = *bounds;
    if (!body->unmoved || body->moving) {
        Transform transform = body_transform_at(body, space->time);
        own = untransform_bounds(&transform, own);
    }
    FloatBounds query = float_bounds(own);
    visit->end = first + space->scene->kernels->search(shape->tree.nodes, &query, scratch->queue.items,
                                                       scratch->found.items + first);
    return true;
}

static void refer_to_facets(const Body *body, const int32_t *found, size_t count, FacetRef *facets) {
    const Triangle *triangles = body->shape->triangles;
    uint32_t id = body->id, flags = body->can_step ? FACET_CAN_STEP : 0;
    if (body->shape->info.kind == GAIT_CAPSULE) {
        *facets = (FacetRef){NULL, {id, flags | FACET_ROUND}};
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const Triangle *triangle = &triangles[found[i]];
        prefetch(triangle, sizeof *triangle);
        facets[i] = (FacetRef){(const Form *)triangle, {id, (uint32_t)found[i] << FACET_FLAG_BITS | flags}};
    }
}

static bool needs_copies(const Space *space, const Body *body) {
    return space->frame || !body->unmoved || body->moving || body->shape->info.kind == GAIT_CAPSULE;
}

/* Puts the facets into the capsule's frame, and points them at their copies. */
OUT_OF_LINE static void copy_forms(const Space *space, const Body *body, FacetRef *facets, size_t count, Form *copies) {
    Transform transform = body_transform_at(body, space->time);
    if (space->frame) {
        Rotation inverse = rotation_inverse(space->frame);
        transform = (Transform){rotation_then(&transform.rotation, &inverse), rotate(&inverse, transform.origin)};
    }
    for (size_t i = 0; i < count; i++) {
        if (tag_is_round(facets[i].tag))
            copies[i].rod = (Rod){capsule_axis(body->shape, &transform), body->shape->info.radius};
        else copies[i].triangle = triangle_transformed(&facets[i].form->triangle, &transform);
        facets[i].form = &copies[i];
    }
}

/* A chunk is kept only if it is of the right size, so that memory follows where the pawns are now. */
static bool make_room(Vicinity *vicinity, Pool *pool, size_t size) {
    if (vicinity->blocks && size <= vicinity->chunk_size && vicinity->chunk_size <= size + POOL_STEP) return true;
    pool_give(pool, vicinity->blocks, vicinity->chunk_size);
    vicinity->blocks = size <= UINT32_MAX / 2 ? pool_take(pool, &size) : NULL;
    vicinity->chunk_size = (uint32_t)size;
    return vicinity->blocks != NULL;
}

static bool fill(Space *space, Bounds bounds) {
    Vicinity *vicinity = space->vicinity;
    SpaceScratch *scratch = space->scratch;
    if (!list_bodies(space, bounds)) return false;
    Visit *visits = scratch->visits.items;
    size_t count = 0, rods = 0, copy_count = 0;
    for (size_t i = 0; i < scratch->visits.count; count = visits[i++].end) {
        if (!list_triangles(space, &visits[i], &bounds, count)) return false;
        rods += visits[i].body->shape->info.kind == GAIT_CAPSULE;
        if (needs_copies(space, visits[i].body)) copy_count += visits[i].end - count;
    }
    size_t block_count = (count - rods + LANES - 1) / LANES;
    if (!make_room(vicinity, space->pool,
                   block_count * sizeof(PlaneBlock) + count * sizeof(FacetRef) + copy_count * sizeof(Form)))
        return false;
    vicinity->facets = (FacetRef *)(vicinity->blocks + block_count);
    Form *copies = (Form *)(vicinity->facets + count);
    for (size_t i = 0, first = 0; i < scratch->visits.count; first = visits[i++].end) {
        refer_to_facets(visits[i].body, scratch->found.items + first, visits[i].end - first, vicinity->facets + first);
        if (!needs_copies(space, visits[i].body)) continue;
        copy_forms(space, visits[i].body, vicinity->facets + first, visits[i].end - first, copies);
        copies += visits[i].end - first;
    }
    vicinity->triangle_count = (uint32_t)(count - rods);
    vicinity->rod_count = (uint32_t)rods;
    space->scene->kernels->pack(vicinity->blocks, vicinity->facets, vicinity->triangle_count, &vicinity->centre);
    return true;
}

OUT_OF_LINE void space_refill(Space *space, Vec3 base, double height) {
    Vicinity *vicinity = space->vicinity;
    Bounds covered = bounds_to_cover(space, base, height);
    Vec3 half = bounds_half(covered);
    vicinity->centre = bounds_centre(covered);
    vicinity->half = half;
    vicinity->rounding = (float)greater(LEAST_ROUNDING, (half.x + half.y + half.z + space->radius) * ROUNDING_PER_CM);
    if (fill(space, frame_bounds_to_world(space->frame, vicinity_bounds(vicinity, space->radius)))) return;
    vicinity_release(vicinity, space->pool);
    space->scratch->ran_out = true;
}
