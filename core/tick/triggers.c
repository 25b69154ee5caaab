#include "tick/triggers.h"

#include "collision/volume.h"
#include "tick/events.h"

/* The feet's way through the tick, in the world's frame. */
typedef struct Path {
    Capsule capsule; /* at its end */
    int count;
    Vec3 feet[SWEPT_PATH_POINTS + 2];
} Path;

/* The share of the leg at which it first touches the body, or INFINITY. */
static double leg_touch(const gait_world *world, const Path *path, Vec3 from, Vec3 to, const Body *body) {
    if (same(from, to)) return INFINITY;
    Cast cast = {segment_moved(path->capsule.axis, sub(from, path->feet[path->count - 1])), path->capsule.radius,
                 sub(to, from)};
    CastHit hit = {.fraction = 1};
    return cast_against(world->scene.kernels, &cast, body->shape, &body->transform, &hit) ? hit.fraction : INFINITY;
}

/* The same for the whole path, each leg counting alike. Against a moving trigger, the path is the straight one that the
 * trigger itself sees. */
static double path_touch(const gait_world *world, const Path *path, const Body *body) {
    if (body->moving) {
        Vec3 end = path->feet[path->count - 1],
             to_centre = sub(bounds_centre(capsule_bounds(path->capsule.axis, 0)), end);
        return leg_touch(world, path, sub(body_carry(body, add(path->feet[0], to_centre), 0, 1), to_centre), end, body);
    }
    for (int i = 1; i < path->count; i++) {
        double share = leg_touch(world, path, path->feet[i - 1], path->feet[i], body);
        if (share <= 1) return (i - 1 + share) / (path->count - 1);
    }
    return INFINITY;
}

static Bounds lay_path(const Pawn *pawn, Vec3 start, const SweptPath *swept, Path *path) {
    Vec3 end = pawn_position(pawn);
    path->capsule = pawn_capsule(pawn);
    path->count = 0;
    path->feet[path->count++] = start;
    for (int i = 0; i < swept->count; i++) path->feet[path->count++] = state_to_world(&pawn->state, swept->feet[i]);
    path->feet[path->count++] = end;
    Bounds spread = {end, end}, bounds = capsule_bounds(path->capsule.axis, path->capsule.radius + EPSILON);
    for (int i = 0; i < path->count; i++) spread = bounds_with(spread, path->feet[i]);
    return (Bounds){add(bounds.min, sub(spread.min, end)), add(bounds.max, sub(spread.max, end))};
}

/* A key sorts by when the pawn came to a trigger, which is 0 for one that it was in already, and then by id. Its lowest
 * bit tells whether the pawn is in it now. */
enum { ARRIVAL_SHIFT = 33, ARRIVALS = 1 << 30 };

static uint32_t id_in(uint64_t key) { return (uint32_t)(key >> 1); }

static uint64_t key_of(const gait_world *world, const Capsule *capsule, const Body *body) {
    Segment link;
    return (uint64_t)body->id << 1 | link_to_volume(world->scene.kernels, capsule->axis, capsule->radius, body, &link);
}

/* These two list in order the keys, without arrivals, of the triggers that the pawn notices within `bounds`. */

static bool search_tree(Worker *worker, const Pawn *pawn, const Capsule *capsule, Bounds bounds) {
    BoxSearch search;
    box_search_begin(&search, &worker->world->scene.triggers, bounds);
    for (const Body *body; (body = box_search_next(&search));)
        if (body->layer_bit & ~pawn->ignores && !ARRAY_PUSH(&worker->triggers, key_of(worker->world, capsule, body)))
            return false;
    sort_keys(worker->triggers.items, worker->triggers.count);
    return true;
}

static bool search_list(Worker *worker, const Pawn *pawn, const Capsule *capsule, Bounds bounds) {
    const gait_world *world = worker->world;
    const TriggerList *list = &world->trigger_list;
    if (!ARRAY_RESERVE(&worker->triggers, list->all.count)) return false;
    const Bounds point = {capsule->axis.from, capsule->axis.from};
    uint64_t *key = worker->triggers.items;
    for (const ListedTrigger *trigger = list->all.items; trigger < list->all.items + list->all.count; trigger++) {
        if (!(trigger->layer_bit & ~pawn->ignores)) continue;
        if (bounds_hold(&trigger->inner, &point)) {
            *key++ = (uint64_t)trigger->id << 1 | 1;
        } else if (bounds_meet(&trigger->outer, &bounds)) {
            const Body *body = &world_collider(world, trigger->id)->body;
            if (bounds_meet(&world->scene.triggers.nodes.items[body->leaf].bounds, &bounds))
                *key++ = key_of(world, capsule, body);
        }
    }
    worker->triggers.count = (size_t)(key - worker->triggers.items);
    return true;
}

/* Lists in order the keys of the triggers that the pawn is in or has passed through. Taken in order of id, they are
 * matched with those that it was in by one pass over both. */
static bool list_triggers(Worker *worker, Pawn *pawn, Vec3 start, const SweptPath *swept) {
    const gait_world *world = worker->world;
    Path path;
    Bounds bounds = lay_path(pawn, start, swept, &path);
    bool wants_list = trigger_list_pays(pawn->occupancy.count, world->trigger_count);
    worker->wants_trigger_list |= wants_list;
    worker->triggers.count = 0;
    if (!(wants_list && world->trigger_list.is_fresh ? search_list : search_tree)(worker, pawn, &path.capsule, bounds))
        return false;
    uint64_t *keys = worker->triggers.items;
    const uint32_t *held = occupancy_ids(&pawn->occupancy), *held_end = held + pawn->occupancy.count;
    size_t count = 0;
    for (size_t i = 0; i < worker->triggers.count; i++) {
        uint32_t id = id_in(keys[i]);
        while (held < held_end && *held < id) held++;
        bool inside = keys[i] & 1, is_new = held == held_end || *held != id;
        double share = is_new ? path_touch(world, &path, &world_collider(world, id)->body) : INFINITY;
        if (!inside && share > 1) continue;
        uint64_t arrival = is_new ? 1 + (uint64_t)(lesser(share, 1) * ARRIVALS) : 0;
        keys[count++] = arrival << ARRIVAL_SHIFT | keys[i];
    }
    worker->triggers.count = count;
    sort_keys(keys, count);
    return occupancy_reserve(&pawn->occupancy, count);
}

static void raise_crossing(Worker *worker, const Pawn *pawn, gait_event_type type, uint32_t id) {
    raise_event(worker, pawn_handle(pawn), type)->collider =
        (gait_collider){id, handles_generation(&worker->world->collider_handles, id)};
}

/* The last jump pad on the pawn's way, or NULL. One that it was in already counts only while it is on its feet. */
static const Collider *pad_among(const Worker *worker, const Pawn *pawn) {
    for (size_t i = worker->triggers.count; i-- > 0;) {
        uint64_t key = worker->triggers.items[i];
        const Collider *trigger = world_collider(worker->world, id_in(key));
        bool is_new = key >> ARRIVAL_SHIFT;
        if (!is_zero(trigger->properties.launch) && (is_new || pawn->state.mode == GAIT_WALKING)) return trigger;
    }
    return NULL;
}

/* Exits come first, then the other triggers in the order of the pawn's way. */
const Collider *pass_triggers(Worker *worker, Pawn *pawn, Vec3 start, const SweptPath *swept) {
    if (!list_triggers(worker, pawn, start, swept)) {
        worker->ran_out = true;
        return NULL;
    }
    const Collider *pad = worker->world->surface_count ? pad_among(worker, pawn) : NULL;
    Occupancy *occupancy = &pawn->occupancy;
    uint32_t *ids = occupancy_ids(occupancy);
    uint64_t *keys = worker->triggers.items;
    size_t count = worker->triggers.count, at = 0, held = 0;
    for (size_t i = 0; i < occupancy->count; i++) {
        if (at < count && keys[at] >> 1 == ids[i]) at++;
        else raise_crossing(worker, pawn, GAIT_EVENT_EXIT, ids[i]);
    }
    for (; at < count; at++) {
        raise_crossing(worker, pawn, GAIT_EVENT_ENTER, id_in(keys[at]));
        if (!(keys[at] & 1)) raise_crossing(worker, pawn, GAIT_EVENT_EXIT, id_in(keys[at]));
    }
    for (size_t i = 0; i < count; i++)
        if (keys[i] & 1) keys[held++] = id_in(keys[i]);
    sort_keys(keys, held);
    for (size_t i = 0; i < held; i++) ids[i] = (uint32_t)keys[i];
    occupancy->count = (uint32_t)held;
    return pad;
}
