#include "tick/push.h"

#include "movement/movement.h"
#include "movement/recovery.h"
#include "tick/pawn_step.h"

#define SQUEEZE 0.125 /* of the radius: an overlap up to this is left for the pawns to undo by themselves */

enum {
    MAX_SLICES = 8192,
    MAX_PUSHES = 8, /* that one pawn passes on in a round */
    MAX_ROUNDS = 4  /* each without the pawns that those before it have crushed */
};

typedef struct Push {
    gait_world *world;
    Worker *worker;
    double longest; /* cm that any pawn has been moved by, which is how far out of date the grid may be */
    bool has_crushed;
} Push;

/* Another pawn that has come too near. */
typedef struct Press {
    Vec3 normal; /* away from it, in the world's frame */
    double depth, gap;
    uint32_t id;
} Press;

/* The world's keys hold the pawns that the push has reached, in order, each with its slot in the low half. */
static size_t slot_at(const gait_world *world, size_t place) { return (uint32_t)world->keys.items[place]; }

static bool has_full_plan(const gait_world *world, size_t slot) {
    return world->sleep_states.items[slot] == WAITING && !world->pawns.items[slot].steady_walk.ticks &&
           !world->updates.items[slot].is_eligible;
}

static Vec3 carried_of(const gait_world *world, size_t slot) {
    return has_full_plan(world, slot) ? world->updates.items[slot].carried : (Vec3){0, 0, 0};
}

/* Both pawns are swept from where the tick found them, so that no push is fast enough to take one through the other. */
static bool is_pressed_by(const gait_world *world, size_t slot, size_t other_slot, Press *press) {
    const Proxy *own = &world->crowd.proxies.items[slot], *other = &world->crowd.proxies.items[other_slot];
    Vec3 own_way = carried_of(world, slot), other_way = carried_of(world, other_slot);
    Capsule own_start = {segment_moved(own->capsule.axis, negate(own_way)), own->capsule.radius};
    Capsule other_start = {segment_moved(other->capsule.axis, negate(other_way)), other->capsule.radius};
    bool upright = own->upright && other->upright;
    press->depth = conflict_depth(&own_start, &other_start, upright, sub(own_way, other_way), &press->normal);
    press->gap = lesser(neighbour_between(&own_start, &other_start, upright).gap, 0) - press->depth;
    press->id = other->id;
    return press->depth > SLACK;
}

static void find_near(const Push *push, size_t slot, Blockers *blockers) {
    const Proxy *own = &push->world->crowd.proxies.items[slot];
    Cylinder cylinder = cylinder_near(&own->capsule, own->capsule.radius + SKIN + 2 * push->longest);
    find_blockers(&push->worker->crowd, own, &cylinder, blockers);
}

/* Puts the pawn where the worker's mover is, and brings its proxy up to date. */
static void store_mover(Push *push, size_t slot) {
    gait_world *world = push->world;
    Pawn *pawn = &world->pawns.items[slot];
    PawnUpdate *update = &world->updates.items[slot];
    Proxy *proxy = &world->crowd.proxies.items[slot];
    Mover *mover = &push->worker->mover;
    Vec3 feet = pawn->state.feet;
    push->worker->ran_out |=
        !ARRAY_PUSH(&world->before_pushes, ((BeforePush){(uint32_t)slot, update->carried, pawn->state}));
    mover_store(mover, 0);
    ground_state_shift(&pawn->state.ground, sub(pawn->state.feet, feet));
    state_disturb(&pawn->state);
    update->carried = add(update->carried, state_to_world(&pawn->state, sub(pawn->state.feet, feet)));
    update->was_idle = false;
    push->longest = greater(push->longest, length(update->carried));
    Proxy before = *proxy;
    pawn_set_proxy(world, pawn, mover->tuning, update->plan.move);
    proxy->push_order = before.push_order;
    proxy->pushes = before.pushes;
}

static Mover *load_mover(const Push *push, size_t slot) {
    PawnUpdate *update = &push->world->updates.items[slot];
    return worker_load(push->worker, &push->world->pawns.items[slot], &update->ground, &update->report);
}

/* Each press is a plane that advances in slices too short to push the pawn across a triangle. False, with the pawn
 * where it was, if it finds no room. */
static bool give_way(Push *push, size_t slot, const Press *presses, size_t count) {
    Mover *mover = load_mover(push, slot);
    if (mover->state->flags & PAWN_CRUSHED) return false;
    Primitive *planes = push->worker->crowd.obstacles.items;
    double deepest = 0;
    for (size_t i = 0; i < count; i++) {
        obstacle_of_plane(mover, presses[i].normal, presses[i].id, 0, &planes[i]);
        deepest = greater(deepest, presses[i].depth);
    }
    mover->query.obstacles = planes;
    mover->query.obstacle_count = count;
    int slices = 1 + (int)lesser(deepest / (mover->query.radius * SUBSTEP_ACROSS), MAX_SLICES);
    for (int slice = 0; slice < slices; slice++) {
        for (size_t i = 0; i < count; i++) {
            HalfSpace *plane = &planes[i].geometry.half_space;
            plane->point = along(plane->point, plane->normal, (presses[i].depth + 2 * SLACK) / slices);
        }
        if (!push_out(mover, &(Pushers){0})) return false;
    }
    store_mover(push, slot);
    return true;
}

/* Lists those that press on the pawn, the deepest first: the blocked ones, or those that the push reached before it. */
static size_t list_presses(const Push *push, size_t slot, bool of_blocked, Press *presses) {
    const Proxy *proxies = push->world->crowd.proxies.items;
    Blockers near;
    find_near(push, slot, &near);
    size_t count = 0;
    for (size_t i = 0; i < near.count; i++) {
        const Proxy *other = &proxies[near.slots[i]];
        bool counts =
            of_blocked ? other->is_blocked : other->push_order && other->push_order < proxies[slot].push_order;
        Press press;
        if (!counts || !is_pressed_by(push->world, slot, (size_t)near.slots[i], &press)) continue;
        bool is_deepest = count > 0 && press.depth > presses[0].depth;
        presses[count++] = is_deepest ? presses[0] : press;
        if (is_deepest) presses[0] = press;
    }
    return count;
}

/* Puts the pawn last in the order of the push. If it was asleep or on the fast path, it now needs a full step. */
static bool join_push(Push *push, size_t slot) {
    gait_world *world = push->world;
    Pawn *pawn = &world->pawns.items[slot];
    PawnUpdate *update = &world->updates.items[slot];
    if (world->sleep_states.items[slot] != WAITING || pawn->steady_walk.ticks) pawn_plan(push->worker, pawn, update);
    if (update->is_eligible) update->carried = (Vec3){0, 0, 0};
    update->is_eligible = false;
    world->sleep_states.items[slot] = WAITING;
    world->crowd.proxies.items[slot].push_order = (uint32_t)world->keys.count + 1;
    world->crowd.proxies.items[slot].pushes++;
    return ARRAY_PUSH(&world->keys, slot);
}

static bool push_outward(Push *push, size_t slot) {
    Proxy *proxies = push->world->crowd.proxies.items;
    Press presses[MAX_NEIGHBOURS];
    size_t count = list_presses(push, slot, false, presses);
    /* A pawn that only other pawns hem in is not blocked, since they can move too. */
    if (count && !give_way(push, slot, presses, count) && (count == 1 || !give_way(push, slot, presses, 1)))
        proxies[slot].is_blocked = true;
    Blockers near;
    find_near(push, slot, &near);
    for (size_t i = 0; i < near.count; i++) {
        size_t other = (size_t)near.slots[i];
        Press press;
        /* In a crowd the push comes by many ways, so one that has given way already may have to again. */
        bool may_give_way = proxies[other].push_order < proxies[slot].push_order && !proxies[other].is_blocked &&
                            proxies[other].pushes < MAX_PUSHES;
        if (may_give_way && is_pressed_by(push->world, other, slot, &press) && !join_push(push, other)) return false;
    }
    return true;
}

static void push_back(Push *push, size_t slot) {
    gait_world *world = push->world;
    Proxy *proxy = &world->crowd.proxies.items[slot];
    PawnUpdate *update = &world->updates.items[slot];
    Press presses[MAX_NEIGHBOURS];
    size_t count = list_presses(push, slot, true, presses);
    if (count == 0 || is_zero(update->carried)) return;
    if (!give_way(push, slot, presses, count) && presses[0].gap < -SQUEEZE * proxy->capsule.radius) {
        Mover *mover = load_mover(push, slot);
        Vec3 start = sub(mover->at, query_from_world(&mover->query, update->carried));
        mover->at = start;
        /* A thin or hollow collider that pushed it from there may have passed, and left the place free again. */
        uint32_t pusher_id = update->report.events & WAS_PUSHED ? update->report.pusher.tag.owner : 0;
        const Collider *pusher = world_collider(world, pusher_id);
        if ((pusher && pusher->body.moving) || !mover_fits(mover, start) || query_enclosing(&mover->query, start)) {
            push->has_crushed |= !(mover->state->flags & PAWN_CRUSHED);
            crush(mover, pusher_id);
            movement_hold_crushed(mover->state, &update->plan);
        }
        store_mover(push, slot);
    }
    proxy->is_blocked = true;
}

/* The order starts with the pawns that colliders have pushed. The one pushed furthest is first, as it is behind the
 * others. */
static bool list_pushed(Push *push) {
    gait_world *world = push->world;
    world->keys.count = 0;
    for (const Worker *worker = world->workers; worker < world->workers + world->def.threads; worker++)
        for (size_t i = 0; i < worker->pushed.count; i++) {
            uint32_t slot = worker->pushed.items[i];
            if (world->pawns.items[slot].state.flags & PAWN_CRUSHED) continue;
            double way = length(world->updates.items[slot].carried);
            push->longest = greater(push->longest, way);
            uint64_t rank = UINT32_MAX - (uint64_t)lesser(way / SLACK, UINT32_MAX);
            if (!ARRAY_PUSH(&world->keys, rank << 32 | slot)) return false;
        }
    sort_keys(world->keys.items, world->keys.count);
    for (size_t place = 0; place < world->keys.count; place++)
        world->crowd.proxies.items[slot_at(world, place)].push_order = (uint32_t)place + 1;
    return true;
}

/* Puts all but the crushed back where the round found them. */
static void take_back_round(Push *push) {
    gait_world *world = push->world;
    for (size_t i = world->before_pushes.count; i-- > 0;) {
        const BeforePush *before = &world->before_pushes.items[i];
        PawnState *state = &world->pawns.items[before->slot].state;
        if (state->flags & PAWN_CRUSHED) continue;
        *state = before->state;
        world->updates.items[before->slot].carried = before->carried;
    }
    for (size_t place = 0; place < world->keys.count; place++) {
        size_t slot = slot_at(world, place);
        const Tuning *tuning = load_mover(push, slot)->tuning;
        pawn_set_proxy(world, &world->pawns.items[slot], tuning, world->updates.items[slot].plan.move);
    }
}

bool pass_on_pushes(gait_world *world) {
    Crowd *crowd = &world->crowd;
    for (int round = 1;; round++) {
        Push push = {world, world->workers, 0, false};
        world->before_pushes.count = 0;
        if (!list_pushed(&push)) return false;
        if (world->keys.count == 0) return true;
        if (!ARRAY_RESERVE(&push.worker->crowd.obstacles, MAX_NEIGHBOURS + 1)) return false;
        for (size_t place = 0; place < world->keys.count; place++)
            if (!push_outward(&push, slot_at(world, place))) return false;
        for (size_t place = world->keys.count; place-- > 0;)
            if (crowd->proxies.items[slot_at(world, place)].push_order == place + 1)
                push_back(&push, slot_at(world, place));
        /* A pawn that ends crushed is back where it began, so it has pushed nobody. */
        bool is_done = !push.has_crushed || round == MAX_ROUNDS;
        if (!is_done) take_back_round(&push);
        if ((!is_done || world->before_pushes.count) && !world_build_grid(world)) return false;
        if (is_done) return true;
    }
}
