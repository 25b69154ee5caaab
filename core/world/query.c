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
    Moment pawn_time, collider_time; /* both are the newest frame unless the filter has a view */
} Query;

static gait_status check_capsule(gait_error *error, gait_capsule capsule) {
    TRY(check_number(error, "radius", capsule.radius, 0, GAIT_MAX_COORDINATE));
    return check_number(error, "height", capsule.height, 0, 2 * GAIT_MAX_COORDINATE);
}

static gait_status check_view(gait_error *error, const gait_filter *filter) {
    const gait_view *view = filter ? filter->as_seen_by : NULL;
    if (!view) return GAIT_OK;
    if (view->from_tick > view->to_tick) return FAIL(error, GAIT_INVALID, "a view's from_tick is after its to_tick");
    TRY(check_number(error, "a view's share", view->share, 0, 1));
    return check_number(error, "a view's collider_tick", view->collider_tick, 0, (double)GAIT_MAX_TICK);
}

static Query query_of(const gait_world *world, gait_capsule capsule, Vec3 feet, Vec3 way, const gait_filter *filter) {
    double radius = capsule.radius;
    Segment axis = {raised(feet, radius), raised(feet, greater(capsule.height - radius, radius))};
    if (!filter) filter = &SOLIDS_AND_PAWNS;
    const gait_view *view = filter->as_seen_by;
    Moment now = {world->past.newest, world->past.newest};
    return (Query){world,
                   filter,
                   filter->by_layer ? filter->layers : UINT32_MAX,
                   {axis, radius, way},
                   capsule_bounds(axis, radius + LOOK_PAST),
                   view ? past_moment_of_pawns(world, view) : now,
                   view ? past_moment_of_colliders(world, view) : now};
}

static bool sees_pawns(const Query *query) { return query->world->pawn_handles.living > 0; }

/* Such a collider is not where the scene's trees have it, so it is found among the past's moves instead. */
static bool has_moved_since(const Query *query, const Body *body) {
    return collider_of(body)->moved_in_frame > query->collider_time.from;
}

/* A walk over the colliders that have moved since the query's time. */
typedef struct MovedBodies {
    uint64_t frame;
    size_t place;
} MovedBodies;

static MovedBodies moved_bodies(const Query *query) { return (MovedBodies){query->collider_time.from + 1}; }

/* Gives the next one that the filter sees, and fills `then` with its body as it was. It is NULL at the end. */
static const Collider *next_moved_body(const Query *query, MovedBodies *walk, Body *then) {
    const Past *past = &query->world->past;
    for (; walk->frame <= past->newest; walk->frame++, walk->place = 0) {
        const Frame *frame = past_frame(past, walk->frame);
        while (walk->place < frame->moves.count) {
            const ColliderMove *move = &frame->moves.items[walk->place++];
            if (move->previous_frame > query->collider_time.from) continue;
            const Collider *collider = world_collider(query->world, move->handle.id);
            if (!collider || collider->generation != move->handle.generation) continue;
            if (!(collider->body.layer_bit & query->layers)) continue;
            if (collider->properties.trigger && !query->filter->by_layer) continue;
            *then = (Body){collider->body.shape, past_transform(move, walk->frame, query->collider_time)};
            return collider;
        }
    }
    return NULL;
}

/* A walk over the pawns that may have been in the query's way at its time. It may give one twice. */
typedef struct PawnWalk {
    BoxWalk near;
    uint64_t frame;
    size_t place, carried_place;
} PawnWalk;

static void pawn_walk_begin(PawnWalk *walk, const Query *query) {
    const Past *past = &query->world->past;
    double moved = 0;
    for (uint64_t frame = query->pawn_time.from + 1; frame <= past->newest; frame++)
        moved += past_frame(past, frame)->longest_move;
    box_walk_begin(&walk->near, &query->world->pawn_index, bounds_grown(query->start, moved), query->cast.way);
    walk->frame = query->pawn_time.from + 1;
    walk->place = walk->carried_place = 0;
}

/* The next pawn's id, or 0 at the end. */
static uint32_t pawn_walk_next(PawnWalk *walk, const Query *query, double limit) {
    const Past *past = &query->world->past;
    const Frame *seen = query->pawn_time.from < past->newest ? past_frame(past, query->pawn_time.to) : NULL;
    if (seen && walk->carried_place < seen->carried_pawns.count)
        return seen->carried_pawns.items[walk->carried_place++];
    for (; walk->frame <= past->newest; walk->frame++, walk->place = 0) {
        const Frame *frame = past_frame(past, walk->frame);
        if (walk->place < frame->fast_pawns.count) return frame->fast_pawns.items[walk->place++];
    }
    return (uint32_t)(uintptr_t)box_walk_next(&walk->near, limit);
}

static bool hits_body(const Query *query, const Body *body, CastHit *hit) {
    const Kernels *kernels = query->world->scene.kernels;
    if (!(body->layer_bit & query->layers) || has_moved_since(query, body)) return false;
    return body->unmoved ? cast_against_placed(kernels, &query->cast, body->shape, hit)
                         : cast_against(kernels, &query->cast, body->shape, &body->transform, hit);
}

static bool hits_pawn(const Query *query, const Pawn *pawn, CastHit *hit) {
    if (!pawn || !(query->layers >> pawn->layer & 1)) return false;
    Capsule capsule = pawn_capsule(pawn);
    if (query->pawn_time.from != query->world->past.newest && pawn->id != query->filter->as_seen_by->viewer.id &&
        !past_capsule(query->world, pawn, query->pawn_time, query->collider_time, &capsule))
        return false;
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

static void offer_moved_bodies(const Query *query, BestHit *first) {
    MovedBodies walk = moved_bodies(query);
    Body then;
    for (const Collider *collider; (collider = next_moved_body(query, &walk, &then));) {
        CastHit hit = {.fraction = first->limit};
        if (cast_against(query->world->scene.kernels, &query->cast, then.shape, &then.transform, &hit) &&
            !ignores_collider(query->filter, collider_handle(collider)))
            offer_hit(first, &hit, collider->body.id);
    }
}

static void offer_pawns(const Query *query, BestHit *first) {
    PawnWalk walk;
    pawn_walk_begin(&walk, query);
    for (uint32_t id; (id = pawn_walk_next(&walk, query, first->limit));) {
        const Pawn *pawn = world_pawn(query->world, id);
        CastHit hit = {.fraction = first->limit};
        if (hits_pawn(query, pawn, &hit) && !ignores_pawn(query->filter, pawn_handle(pawn)))
            offer_hit(first, &hit, (uint64_t)pawn->id << 32);
    }
}

static gait_status first_hit(gait_world *world, gait_capsule capsule, Vec3 from, Vec3 to, const gait_filter *filter,
                             gait_hit *hit) {
    TRY(check_vector(&world->error, "from", from, GAIT_MAX_COORDINATE));
    TRY(check_vector(&world->error, "to", to, GAIT_MAX_COORDINATE));
    TRY(check_view(&world->error, filter));
    Query query = query_of(world, capsule, from, sub(to, from), filter);
    if (sees_pawns(&query)) TRY(world_index_pawns(world));
    BestHit first = {length(query.cast.way), .limit = 1, .rank = INFINITY, .hit.fraction = 1};
    offer_bodies(&query, &world->scene.solids, &first);
    if (query.filter->by_layer) offer_bodies(&query, &world->scene.triggers, &first);
    offer_moved_bodies(&query, &first);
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
    return collider_of(body)->properties.trigger && body->layer_bit & query->layers && !has_moved_since(query, body) &&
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

static gait_status gather_moved_bodies(gait_world *world, const Query *query) {
    const Kernels *kernels = world->scene.kernels;
    MovedBodies walk = moved_bodies(query);
    Body then;
    for (const Collider *collider; (collider = next_moved_body(query, &walk, &then));)
        if (cast_against(kernels, &query->cast, then.shape, &then.transform, &(CastHit){0}) ||
            (collider->properties.trigger && mesh_encloses(kernels, &then, query->cast.axis.from)))
            TRY(add_key(world, collider->body.id, true));
    return GAIT_OK;
}

static gait_status find_colliders(gait_world *world, const Query *query) {
    const gait_filter *filter = query->filter;
    world->keys.count = world->found_colliders.count = 0;
    TRY(gather_bodies(world, query, &world->scene.solids));
    if (filter->by_layer) TRY(gather_bodies(world, query, &world->scene.triggers));
    TRY(gather_moved_bodies(world, query));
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
    PawnWalk walk;
    pawn_walk_begin(&walk, query);
    for (uint32_t id; (id = pawn_walk_next(&walk, query, 1));)
        if (hits_pawn(query, world_pawn(world, id), &(CastHit){0})) TRY(add_key(world, id, true));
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
    TRY(check_view(&world->error, filter));
    Query query = query_of(world, capsule, position, (Vec3){0, 0, 0}, filter);
    TRY(find_colliders(world, &query));
    TRY(find_pawns(world, &query));
    *overlaps = (gait_overlaps){world->found_pawns.items, world->found_pawns.count, world->found_colliders.items,
                                world->found_colliders.count};
    return GAIT_OK;
}
