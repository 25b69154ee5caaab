/* This file casts rays and sweeps through a whole world. An overlap is a sweep of no length that lists all that it
 * starts in. */
#include "collision/box_walk.h"
#include "collision/volume.h"
#include "world/world.h"

/* cm past the best hit that a cast still looks, so that one which is as near comes out the same whichever is found
 * first. */
#define LOOK_PAST (8 * EPSILON)

static const gait_filter SOLIDS_AND_PAWNS;

typedef struct Query {
    const gait_world *world;
    const gait_filter *filter;
    uint32_t layers;
    Cast cast;
    Bounds start;
} Query;

static gait_status check_capsule(gait_error *error, gait_capsule capsule) {
    TRY(check_number(error, "radius", capsule.radius, 0, GAIT_MAX_COORDINATE));
    return check_number(error, "height", capsule.height, 0, 2 * GAIT_MAX_COORDINATE);
}

static Query query_of(const gait_world *world, gait_capsule capsule, Vec3 feet, Vec3 way, const gait_filter *filter) {
    double radius = capsule.radius;
    Segment axis = {raised(feet, radius), raised(feet, greater(capsule.height - radius, radius))};
    if (!filter) filter = &SOLIDS_AND_PAWNS;
    return (Query){world,
                   filter,
                   filter->by_layer ? filter->layers : UINT32_MAX,
                   {axis, radius, way},
                   capsule_bounds(axis, radius + LOOK_PAST)};
}

static bool sees_pawns(const Query *query) { return query->world->pawn_handles.living > 0; }

static bool hits_body(const Query *query, const Body *body, CastHit *hit) {
    const Kernels *kernels = query->world->scene.kernels;
    if (!(body->layer_bit & query->layers)) return false;
    return body->unmoved ? cast_against_placed(kernels, &query->cast, body->shape, hit)
                         : cast_against(kernels, &query->cast, body->shape, &body->transform, hit);
}

static bool hits_pawn(const Query *query, const Pawn *pawn, CastHit *hit) {
    if (!pawn || !(query->layers >> pawn->layer & 1)) return false;
    Capsule capsule = pawn_capsule(pawn);
    return cast_against_capsule(&query->cast, &capsule, hit);
}

static bool ignores_collider(const gait_filter *filter, gait_collider handle) {
    for (size_t i = 0; i < filter->ignored_collider_count; i++) {
        gait_collider ignored = filter->ignored_colliders[i];
        if (ignored.id == handle.id && ignored.generation == handle.generation) return true;
    }
    return false;
}

static bool ignores_pawn(const gait_filter *filter, gait_pawn handle) {
    for (size_t i = 0; i < filter->ignored_pawn_count; i++) {
        gait_pawn ignored = filter->ignored_pawns[i];
        if (ignored.id == handle.id && ignored.generation == handle.generation) return true;
    }
    return false;
}

/* The best hit so far. Hits are ordered by their distance in whole EPSILONs, and then by whose they are. */
typedef struct BestHit {
    double length; /* of the way */
    double limit;  /* the fraction up to which it is worth looking */
    double rank;
    uint64_t owner; /* a collider's id, or a pawn's times 2^32 */
    CastHit hit;
} BestHit;

static void offer_hit(BestHit *first, const CastHit *hit, uint64_t owner) {
    double rank = hit->started_inside ? -1 : (double)(int64_t)(hit->fraction * first->length * (1 / EPSILON) + 0.5);
    if (rank > first->rank || (rank == first->rank && owner > first->owner)) return;
    *first = (BestHit){first->length, lesser(hit->fraction + LOOK_PAST / greater(first->length, EPSILON), 1), rank,
                       owner, *hit};
}

static void offer_bodies(const Query *query, const BoxTree *tree, BestHit *first) {
    BoxWalk walk;
    box_walk_begin(&walk, tree, query->start, query->cast.way);
    for (const Body *body; (body = box_walk_next(&walk, first->limit));) {
        CastHit hit = {.fraction = first->limit};
        if (hits_body(query, body, &hit) && !ignores_collider(query->filter, collider_handle(collider_of(body))))
            offer_hit(first, &hit, body->id);
    }
}

static void offer_pawns(const Query *query, BestHit *first) {
    BoxWalk walk;
    box_walk_begin(&walk, &query->world->pawn_index, query->start, query->cast.way);
    for (void *item; (item = box_walk_next(&walk, first->limit));) {
        const Pawn *pawn = world_pawn(query->world, (uint32_t)(uintptr_t)item);
        CastHit hit = {.fraction = first->limit};
        if (hits_pawn(query, pawn, &hit) && !ignores_pawn(query->filter, pawn_handle(pawn)))
            offer_hit(first, &hit, (uint64_t)pawn->id << 32);
    }
}

static gait_status first_hit(gait_world *world, gait_capsule capsule, Vec3 from, Vec3 to, const gait_filter *filter,
                             gait_hit *hit) {
    TRY(check_vector(&world->error, "from", from, GAIT_MAX_COORDINATE));
    TRY(check_vector(&world->error, "to", to, GAIT_MAX_COORDINATE));
    Query query = query_of(world, capsule, from, sub(to, from), filter);
    if (sees_pawns(&query)) TRY(world_index_pawns(world));
    BestHit first = {length(query.cast.way), .limit = 1, .rank = INFINITY, .hit.fraction = 1};
    offer_bodies(&query, &world->scene.solids, &first);
    if (query.filter->by_layer) offer_bodies(&query, &world->scene.triggers, &first);
    if (sees_pawns(&query)) offer_pawns(&query, &first);

    const CastHit *best = &first.hit;
    Vec3 position = best->fraction < 1 ? along(from, query.cast.way, best->fraction) : to;
    *hit = (gait_hit){best->fraction,    best->fraction * first.length, position, best->point, best->normal,
                      best->face_normal, best->started_inside};
    if (first.owner >> 32) hit->pawn = pawn_handle(world_pawn(world, (uint32_t)(first.owner >> 32)));
    else if (first.owner) hit->collider = collider_handle(world_collider(world, (uint32_t)first.owner));
    return GAIT_OK;
}

gait_status gait_world_raycast(gait_world *world, gait_vec from, gait_vec to, const gait_filter *filter,
                               gait_hit *hit) {
    return first_hit(world, (gait_capsule){0, 0}, from, to, filter, hit);
}

gait_status gait_world_sweep(gait_world *world, gait_capsule capsule, gait_vec from, gait_vec to,
                             const gait_filter *filter, gait_hit *hit) {
    TRY(check_capsule(&world->error, capsule));
    return first_hit(world, capsule, from, to, filter, hit);
}

/* Overlaps are gathered in the world's keys, together with the handles that are ignored. Sorting then puts each ignored
 * one just before its twin, so a long list of them costs no more than the sort. */

static gait_status add_key(gait_world *world, uint32_t id, bool found) {
    return ARRAY_PUSH(&world->keys, (uint64_t)id << 1 | found) ? GAIT_OK : FAIL_NO_MEMORY(&world->error);
}

/* Leaves in the keys the ids that were found and not ignored, in order. */
static void settle_keys(gait_world *world) {
    uint64_t *keys = world->keys.items, last = 0;
    size_t count = world->keys.count;
    sort_keys(keys, count);
    world->keys.count = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = keys[i];
        if (key & 1 && key != (last | 1)) keys[world->keys.count++] = key >> 1;
        last = key;
    }
}

static bool is_inside_trigger(const Query *query, const Body *body) {
    return collider_of(body)->properties.trigger && body->layer_bit & query->layers &&
           mesh_encloses(query->world->scene.kernels, body, query->cast.axis.from);
}

static gait_status gather_bodies(gait_world *world, const Query *query, const BoxTree *tree) {
    BoxSearch search;
    box_search_begin(&search, tree, query->start);
    for (const Body *body; (body = box_search_next(&search));)
        if (hits_body(query, body, &(CastHit){0}) || is_inside_trigger(query, body))
            TRY(add_key(world, body->id, true));
    return GAIT_OK;
}

static gait_status find_colliders(gait_world *world, const Query *query) {
    const gait_filter *filter = query->filter;
    world->keys.count = world->found_colliders.count = 0;
    TRY(gather_bodies(world, query, &world->scene.solids));
    if (filter->by_layer) TRY(gather_bodies(world, query, &world->scene.triggers));
    for (size_t i = 0; i < filter->ignored_collider_count; i++)
        if (gait_collider_exists(world, filter->ignored_colliders[i]))
            TRY(add_key(world, filter->ignored_colliders[i].id, false));
    settle_keys(world);
    for (size_t i = 0; i < world->keys.count; i++)
        if (!ARRAY_PUSH(&world->found_colliders,
                        collider_handle(world_collider(world, (uint32_t)world->keys.items[i]))))
            return FAIL_NO_MEMORY(&world->error);
    return GAIT_OK;
}

static gait_status find_pawns(gait_world *world, const Query *query) {
    const gait_filter *filter = query->filter;
    TRY(world_index_pawns(world));
    world->keys.count = world->found_pawns.count = 0;
    BoxSearch search;
    box_search_begin(&search, &world->pawn_index, query->start);
    for (const Pawn *pawn; (pawn = pawn_search_next(world, &search));)
        if (hits_pawn(query, pawn, &(CastHit){0})) TRY(add_key(world, pawn->id, true));
    for (size_t i = 0; i < filter->ignored_pawn_count; i++)
        if (gait_pawn_exists(world, filter->ignored_pawns[i])) TRY(add_key(world, filter->ignored_pawns[i].id, false));
    settle_keys(world);
    for (size_t i = 0; i < world->keys.count; i++)
        if (!ARRAY_PUSH(&world->found_pawns, pawn_handle(world_pawn(world, (uint32_t)world->keys.items[i]))))
            return FAIL_NO_MEMORY(&world->error);
    return GAIT_OK;
}

gait_status gait_world_overlap(gait_world *world, gait_capsule capsule, gait_vec position, const gait_filter *filter,
                               gait_overlaps *overlaps) {
    TRY(check_capsule(&world->error, capsule));
    TRY(check_vector(&world->error, "position", position, GAIT_MAX_COORDINATE));
    Query query = query_of(world, capsule, position, (Vec3){0, 0, 0}, filter);
    TRY(find_colliders(world, &query));
    TRY(find_pawns(world, &query));
    *overlaps = (gait_overlaps){world->found_pawns.items, world->found_pawns.count, world->found_colliders.items,
                                world->found_colliders.count};
    return GAIT_OK;
}
