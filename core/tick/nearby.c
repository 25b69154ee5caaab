#include "tick/nearby.h"

void nearby_begin_tick(gait_world *world) {
    const Scene *scene = &world->scene;
    unsigned kinds = (world->volume_count ? NEAR_VOLUME : 0) |
                     (world->moving.count || world->surface_count ? NEAR_SPECIAL_SOLID : 0);
    /* A collider that moves within the loose box that its tree has for it changes no answer. */
    uint64_t edits = 1 + world->collider_edits + world->motion_edits + scene->solids.moves + scene->triggers.moves;
    Bounds moving = NO_BOUNDS;
    bool triggers_are_still = world->trigger_edits == world->trigger_edits_seen;
    world->trigger_edits_seen = world->trigger_edits;
    for (size_t i = 0; i < world->moving.count; i++) {
        const Collider *collider = world->moving.items[i];
        if (collider->properties.trigger) triggers_are_still = false;
        else moving = bounds_union(moving, scene->solids.nodes.items[collider->body.leaf].bounds);
    }
    /* Safe regions serve only while the triggers keep still, since every change ends them all. */
    if (world->trigger_count && !triggers_are_still) kinds |= NEAR_TRIGGER;
    for (Worker *worker = world->workers; worker < world->workers + world->def.threads; worker++) {
        worker->trigger_stamp = world->trigger_count && triggers_are_still ? world->trigger_edits : 0;
        worker->kinds_in_world = kinds;
        worker->scene_stamp = edits * (NEAR_ALL + 1);
        worker->moving_bounds = moving;
    }
}

OUT_OF_LINE unsigned nearby_search(const Worker *worker, Pawn *pawn) {
    const gait_world *world = worker->world;
    const PawnState *state = &pawn->state;
    /* The margin takes in all that surroundings_of does, and so the reach for a ladder too. */
    Bounds bounds = frame_bounds_to_world(state_frame(state), cache_bounds(&pawn->cache, state->radius + SKIN));
    bounds = bounds_grown(bounds, state->radius * SUBSTEP_ACROSS + 1);
    unsigned kinds = 0, wanted = worker->kinds_in_world & (NEAR_TRIGGER | NEAR_VOLUME);
    BoxSearch search;
    box_search_begin(&search, &world->scene.triggers, bounds);
    for (const Body *body; kinds != wanted && (body = box_search_next(&search));)
        kinds |= wanted & (NEAR_TRIGGER | (collider_of(body)->properties.volume ? NEAR_VOLUME : 0));
    if (world->surface_count || bounds_meet(&worker->moving_bounds, &bounds)) {
        box_search_begin(&search, &world->scene.solids, bounds);
        for (const Body *body; !(kinds & NEAR_SPECIAL_SOLID) && (body = box_search_next(&search));)
            if (collider_of(body)->moving_place || properties_have_surface(&collider_of(body)->properties))
                kinds |= NEAR_SPECIAL_SOLID;
    }
    pawn->cache.note = worker->scene_stamp | kinds;
    return kinds;
}
