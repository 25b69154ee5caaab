/* Filling a capsule's cache from the scene. */
#include "collision/space.h"

#include <stdlib.h>

#define MARGIN 0.9           /* of the radius: how far around the axis a refill reaches */
#define LONGEST_LEAD 6       /* radii */
#define LEAST_ROUNDING 0.002 /* cm; it has to stay under the mover's slack, or every floor becomes a suspect */
#define ROUNDING_PER_CM 1e-6 /* of the box's size */

/* A box that held few triangles is followed by a longer one, and one that held many by a shorter. */
#define FEW 10
#define MANY 16
#define GROWTH 1.5
#define LEAST_SPREAD 0.7
#define MOST_SPREAD 5

void vicinity_release(Vicinity *vicinity, Pool *pool) {
    pool_give(pool, vicinity->blocks, vicinity->chunk_size);
    *vicinity = (Vicinity){0};
}

void space_scratch_free(SpaceScratch *scratch) {
    free(scratch->queue.items);
    free(scratch->found.items);
    free(scratch->facets.items);
    free(scratch->visits.items);
}

static Bounds bounds_to_cover(const Space *space, Vec3 base, double height) {
    double spread = space->vicinity->spread, margin = MARGIN * space->radius,
           longest = LONGEST_LEAD * space->radius * spread;
    Vec3 home = *space->home, most = {longest, longest, longest}, none = {0, 0, 0};
    Vec3 low = least_of(base, raised(home, margin - space->depth));
    Vec3 high = most_of(raised(base, height), raised(home, space->height));
    Vec3 lead = least_of(most_of(scale(space->lead, spread), negate(most)), most);
    return bounds_grown((Bounds){add(low, least_of(lead, none)), add(high, most_of(lead, none))}, margin);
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

static bool list_facets(const Space *space, const Body *body, Bounds bounds) {
    SpaceScratch *scratch = space->scratch;
    const gait_shape *shape = body->shape;
    uint32_t flags = body->can_step ? FACET_CAN_STEP : 0;
    if (shape->info.kind == GAIT_CAPSULE)
        return ARRAY_PUSH(&scratch->facets, (FacetRef){NULL, {body->id, flags | FACET_ROUND}});
    if (!ARRAY_RESERVE(&scratch->queue, shape->tree.node_count + LANES) ||
        !ARRAY_RESERVE(&scratch->found, shape->info.triangle_count + LANES))
        return false;
    if (!body->unmoved || body->moving) {
        Transform transform = body_transform_at(body, space->time);
        bounds = untransform_bounds(&transform, bounds);
    }
    FloatBounds query = float_bounds(bounds);
    const int32_t *found = scratch->found.items;
    size_t count = space->scene->kernels->search(shape->tree.nodes, &query, scratch->queue.items, scratch->found.items);
    if (!ARRAY_RESERVE(&scratch->facets, scratch->facets.count + count)) return false;
    for (size_t i = 0; i < count; i++)
        scratch->facets.items[scratch->facets.count + i] = (FacetRef){
            (const Form *)&shape->triangles[found[i]], {body->id, (uint32_t)found[i] << FACET_FLAG_BITS | flags}};
    scratch->facets.count += count;
    return true;
}

static bool needs_copies(const Space *space, const Body *body) {
    return space->frame || !body->unmoved || body->moving || body->shape->info.kind == GAIT_CAPSULE;
}

/* Puts the facets into the capsule's frame, and points them at their copies. */
static void copy_forms(const Space *space, const Body *body, FacetRef *facets, size_t count, Form *copies) {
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

/* A chunk is kept unless it is too small or mostly empty, so that memory follows where the pawns are now. */
static bool make_room(Vicinity *vicinity, Pool *pool, size_t size) {
    enum { SMALL_WASTE = 1400 };
    if (vicinity->blocks && size <= vicinity->chunk_size && vicinity->chunk_size <= size + size / 2 + SMALL_WASTE)
        return true;
    pool_give(pool, vicinity->blocks, vicinity->chunk_size);
    vicinity->blocks = size <= UINT32_MAX / 2 ? pool_take(pool, &size) : NULL;
    vicinity->chunk_size = (uint32_t)size;
    return vicinity->blocks != NULL;
}

static bool fill(Space *space, Bounds bounds) {
    Vicinity *vicinity = space->vicinity;
    SpaceScratch *scratch = space->scratch;
    if (!list_bodies(space, bounds)) return false;
    size_t rods = 0, copy_count = 0;
    scratch->facets.count = 0;
    for (size_t i = 0; i < scratch->visits.count; i++) {
        Visit *visit = &scratch->visits.items[i];
        size_t first = scratch->facets.count;
        if (!list_facets(space, visit->body, bounds)) return false;
        visit->end = scratch->facets.count;
        rods += visit->body->shape->info.kind == GAIT_CAPSULE;
        if (needs_copies(space, visit->body)) copy_count += visit->end - first;
    }
    size_t count = scratch->facets.count, block_count = (count - rods + LANES - 1) / LANES;
    if (!make_room(vicinity, space->pool,
                   block_count * sizeof(PlaneBlock) + count * sizeof(FacetRef) + copy_count * sizeof(Form)))
        return false;
    vicinity->facets = (FacetRef *)(vicinity->blocks + block_count);
    for (size_t i = 0; i < count; i++) vicinity->facets[i] = scratch->facets.items[i];
    Form *copies = (Form *)(vicinity->facets + count);
    for (size_t i = 0, first = 0; copy_count && i < scratch->visits.count; first = scratch->visits.items[i++].end) {
        const Visit *visit = &scratch->visits.items[i];
        if (!needs_copies(space, visit->body)) continue;
        copy_forms(space, visit->body, vicinity->facets + first, visit->end - first, copies);
        copies += visit->end - first;
    }
    vicinity->triangle_count = (uint32_t)(count - rods);
    vicinity->rod_count = (uint32_t)rods;
    space->scene->kernels->pack(vicinity->blocks, vicinity->facets, vicinity->triangle_count, &vicinity->centre);
    return true;
}

OUT_OF_LINE void space_refill(Space *space, Vec3 base, double height) {
    Vicinity *vicinity = space->vicinity;
    double growth = vicinity->triangle_count < FEW ? GROWTH : vicinity->triangle_count > MANY ? 1 / GROWTH : 1;
    vicinity->spread = (float)clamp(vicinity->spread * growth, LEAST_SPREAD, MOST_SPREAD);
    vicinity->bubble.room2 = 0;
    Bounds covered = bounds_to_cover(space, base, height);
    Vec3 half = bounds_half(covered);
    vicinity->centre = bounds_centre(covered);
    vicinity->half = half;
    vicinity->rounding = (float)greater(LEAST_ROUNDING, (half.x + half.y + half.z + space->radius) * ROUNDING_PER_CM);
    if (fill(space, frame_bounds_to_world(space->frame, vicinity_bounds(vicinity, space->radius)))) return;
    vicinity_release(vicinity, space->pool);
    space->scratch->ran_out = true;
}
