#include "tick/sleep.h"

static bool meets_moving_collider(const gait_world *world, Bounds bounds) {
    return box_tree_meets(&world->scene.moving, bounds) || box_tree_meets(&world->moving_triggers, bounds);
}

/* The box round the sleepers only grows, until a tick that checks them all works it out anew. */
void sleep_begin_tick(gait_world *world) {
    Worker *workers = world->workers, *end = workers + world->def.threads;
    bool is_near = false;
    for (const Worker *worker = workers; worker < end; worker++)
        is_near |= meets_moving_collider(world, worker->sleeper_bounds);
    for (Worker *worker = workers; worker < end; worker++) {
        worker->checks_sleepers = is_near;
        if (is_near) worker->sleeper_bounds = NO_BOUNDS;
    }
}

/* A sleeper's proxy stays valid until it wakes. Its cache does not, as colliders may come near and stop meanwhile. */
static void fall_asleep(gait_world *world, size_t slot) {
    Pawn *pawn = &world->pawns.items[slot];
    pawn_set_proxy(world, pawn, pawn->tuning, (Vec3){0, 0, 0});
    cache_invalidate(&pawn->cache);
    world->sleep_states.items[slot] = ASLEEP;
}

OUT_OF_LINE bool sleeper_needs_step(Worker *worker, size_t slot) {
    gait_world *world = worker->world;
    if (world->sleep_states.items[slot] == DROWSY) fall_asleep(world, slot);
    Bounds bounds = surroundings_of(world->crowd.proxies.items[slot].capsule);
    worker->sleeper_bounds = bounds_union(worker->sleeper_bounds, bounds);
    return meets_moving_collider(world, bounds);
}
