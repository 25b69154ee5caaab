/* Making a draft the world's state. All that can fail comes before the first change. */
#include "world/draft.h"

#include <stdlib.h>
#include <string.h>

#define SWAP(type, a, b)                                                                                               \
    do {                                                                                                               \
        type swapped = (a);                                                                                            \
        (a) = (b);                                                                                                     \
        (b) = swapped;                                                                                                 \
    } while (0)

static gait_status make_room(gait_world *world, const Draft *draft) {
    size_t pawns = draft->pawn_roster.living, colliders = draft->colliders.count;
    bool has_room = ARRAY_RESERVE(&world->alertness, pawns) && crowd_reserve(&world->crowd, pawns, false) &&
                    ARRAY_RESERVE(&world->partings, draft->head.parting_count) &&
                    ARRAY_RESERVE(&world->colliders, colliders) &&
                    colliders_reserve(world, colliders - draft->trigger_count, draft->trigger_count);
    return has_room ? GAIT_OK : FAIL_NO_MEMORY(&world->error);
}

static void commit_colliders(gait_world *world, Draft *draft) {
    for (size_t slot = 0; slot < world->collider_roster.slots.count; slot++) {
        Collider *collider = world->colliders.items[slot];
        size_t drafted = collider ? roster_find(&draft->collider_roster, collider->body.id) : NO_SLOT;
        if (!collider || (drafted != NO_SLOT && !draft->colliders.items[drafted].is_new)) continue;
        collider_leave(world, collider);
        collider_destroy(collider);
    }
    for (size_t slot = 0; slot < draft->colliders.count; slot++) {
        const DraftCollider *drafted = &draft->colliders.items[slot];
        Motion motion;
        memcpy(&motion, drafted->motion, sizeof motion);
        if (drafted->is_new) collider_enter(world, drafted->collider, &motion);
        else collider_set_motion(world, drafted->collider, &motion);
        drafted->collider->generation = draft->collider_roster.slots.items[slot].generation;
        world->colliders.items[slot] = drafted->collider;
    }
    draft->colliders.count = 0;
    SWAP(Roster, world->collider_roster, draft->collider_roster);
    box_tree_clear(&world->changes);
}

/* The new pawns take over the old ones' caches, emptied. The old ones are left in the draft. */
static void commit_pawns(gait_world *world, Draft *draft) {
    size_t old_count = world_slot_count(world), count = draft->pawn_roster.living;
    world->colliding_pawns = 0;
    for (size_t slot = 0; slot < count; slot++) {
        size_t ahead = slot + PAWNS_AHEAD;
        if (ahead < count && ahead < old_count) {
            prefetch(&world->pawns.items[ahead], offsetof(Pawn, state));
            prefetch(&world->spare_pawns.items[ahead], offsetof(Pawn, state));
        }
        Pawn *pawn = &world->spare_pawns.items[slot];
        pawn->vicinity = slot < old_count ? world->pawns.items[slot].vicinity : (Vicinity){0};
        pawn_forget_vicinity(pawn);
        world->colliding_pawns += pawn->collides;
    }
    for (size_t slot = count; slot < old_count; slot++)
        vicinity_release(&world->pawns.items[slot].vicinity, &world->pool);
    SWAP(Pawns, world->pawns, world->spare_pawns);
    SWAP(Roster, world->pawn_roster, draft->pawn_roster);
    world_wake_all(world);
    world->has_followers = true;
    world->pawn_index_is_fresh = false;
    box_tree_clear(&world->pawn_index);
}

static void pass_generations(gait_world *world, const Roster *roster) {
    for (size_t i = 0; i < roster->epochs.count; i++)
        if (roster->epochs.items[i].generation > world->generation)
            world->generation = roster->epochs.items[i].generation;
}

static void commit(gait_world *world, Draft *draft) {
    world->tick = draft->head.tick;
    world->def.gravity = draft->head.gravity;
    world->def.kill_z = draft->head.kill_z;
    world->layers = draft->layers;
    SWAP(Profiles, world->profiles, draft->profiles);
    commit_colliders(world, draft);
    commit_pawns(world, draft);
    world->partings.count = draft->head.parting_count;
    if (world->partings.count) memcpy(world->partings.items, draft->partings, world->partings.count * sizeof(Parting));
    world->events.count = 0;
    world->collider_edits++;
    pass_generations(world, &world->pawn_roster);
    pass_generations(world, &world->collider_roster);
    world->generation++;
}

static void draft_free(Draft *draft) {
    for (size_t slot = 0; slot < draft->pawn_roster.slots.count; slot++)
        pawn_free(&draft->world->spare_pawns.items[slot]);
    for (size_t slot = 0; slot < draft->colliders.count; slot++)
        if (draft->colliders.items[slot].is_new) collider_destroy(draft->colliders.items[slot].collider);
    roster_free(&draft->pawn_roster);
    roster_free(&draft->collider_roster);
    free(draft->colliders.items);
    free(draft->profiles.items);
    free(draft->present_shapes.entries);
}

gait_status snapshot_restore(gait_world *world, const void *bytes, size_t size, gait_shape *const *shapes,
                             size_t shape_count) {
    Draft draft = {.world = world, .shapes = shapes, .shape_count = shape_count};
    gait_status status = draft_read(&draft, bytes, size);
    if (status == GAIT_OK) status = make_room(world, &draft);
    if (status == GAIT_OK) commit(world, &draft);
    draft_free(&draft);
    if (status == GAIT_OK) NOTE(world, restore, world, bytes, size);
    return status;
}

/* The bytes may be restored again after any of their colliders has gone. If their shapes cannot be kept for want of
 * memory, it is that later restore which fails. */
gait_status gait_world_restore(gait_world *world, const void *bytes, size_t size) {
    TRY(snapshot_restore(world, bytes, size, NULL, 0));
    (void)world_keep_present_shapes(world);
    return GAIT_OK;
}
