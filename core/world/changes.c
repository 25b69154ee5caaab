/* This file tells the pawns that colliders have come, gone or been teleported. The changes are collected and told all
 * at once, before the pawns next need to know, so that loading a level does not visit every pawn for each collider. */
#include "world/world.h"

enum { MAX_UNTOLD = 4096 }; /* or as many as there are pawns, so that a world that is never stepped stays small */
enum { MANY_PAWNS = 4096 }; /* from which it pays to wake the other threads */

gait_status world_expect_changes(gait_world *world, size_t count) {
    size_t untold = world->changes.nodes.count / 2;
    if (untold > MAX_UNTOLD + world_slot_count(world)) world_tell_changes(world);
    return box_tree_reserve(&world->changes, untold + count + 1) ? GAIT_OK : FAIL_NO_MEMORY(&world->error);
}

/* A prop's sleep is part of its state, so it ends at once. */
static void wake_props_near(gait_world *world, const Body *body) {
    Bounds bounds = bounds_grown(body_bounds(body), 2 * PROP_TOUCH);
    BoxSearch search;
    box_search_begin(&search, &world->scene.solids, bounds);
    for (Collider *collider; (collider = box_search_next(&search));) {
        if (!collider->motion.is_asleep) continue;
        Bounds exact = body_bounds(&collider->body);
        if (!bounds_meet(&exact, &bounds)) continue;
        collider->motion.is_asleep = 0;
        collider->revision = ++world->collider_revision;
    }
}

void world_note_change(gait_world *world, const Body *body) {
    if (world->prop_count) wake_props_near(world, body);
    if (world->pawn_handles.living) box_tree_insert(&world->changes, body_bounds(body), world);
}

static Bounds cached_bounds(const Pawn *pawn) {
    return frame_bounds_to_world(state_frame(&pawn->state), cache_bounds(&pawn->cache, pawn->state.radius + SKIN));
}

void pawn_invalidate_cache_near(Pawn *pawn, const BoxTree *tree) {
    if (box_tree_meets(tree, cached_bounds(pawn))) pawn_invalidate_cache(pawn);
}

void world_refresh_pawns_near(gait_world *world, const Collider *collider, Bounds bounds) {
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        if (world->sleep_states.items[slot] == GONE) continue;
        Pawn *pawn = &world->pawns.items[slot];
        Bounds cached = cached_bounds(pawn), surroundings = surroundings_of(pawn_capsule(pawn));
        if (!collider->properties.trigger && bounds_meet(&cached, &bounds)) pawn_invalidate_cache(pawn);
        if (bounds_meet(&surroundings, &bounds)) pawn_wake(world, pawn);
    }
}

/* Whether a pawn is disturbed depends on where it is, and never on its cache. */
static void pawn_tell_changes(gait_world *world, Pawn *pawn) {
    pawn_invalidate_cache_near(pawn, &world->changes);
    if (!box_tree_meets(&world->changes, surroundings_of(pawn_capsule(pawn)))) return;
    state_disturb(&pawn->state);
    pawn_wake(world, pawn);
}

static void tell_changes_job(void *context, int thread) {
    gait_world *world = context;
    for (Span span; thread_pool_claim(world->thread_pool, thread, &span);)
        for (size_t slot = span.first; slot < span.end; slot++)
            if (world->sleep_states.items[slot] != GONE) pawn_tell_changes(world, &world->pawns.items[slot]);
}

void world_tell_changes(gait_world *world) {
    if (box_tree_is_empty(&world->changes)) return;
    size_t slots = world_slot_count(world);
    thread_pool_run(world->thread_pool, slots < MANY_PAWNS, slots, tell_changes_job, world);
    box_tree_clear(&world->changes);
}
