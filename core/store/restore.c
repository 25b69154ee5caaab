/* The second half of a restore, which makes what was staged the world's state. All that can fail comes before the first
 * change. */
#include "store/snapshot_read.h"

#include <stdlib.h>
#include <string.h>

#define SWAP(type, a, b)                                                                                               \
    do {                                                                                                               \
        type swapped = (a);                                                                                            \
        (a) = (b);                                                                                                     \
        (b) = swapped;                                                                                                 \
    } while (0)

static gait_status make_room(gait_world *world, const StagedWorld *staged) {
    size_t pawns = staged->pawn_handles.living, colliders = staged->colliders.count;
    bool has_room = ARRAY_RESERVE(&world->sleep_states, pawns) && crowd_reserve(&world->crowd, pawns) &&
                    ARRAY_RESERVE(&world->pending_exits, staged->state.pending_exit_count) &&
                    ARRAY_RESERVE(&world->colliders, colliders) &&
                    colliders_reserve(world, colliders - staged->trigger_count, staged->trigger_count);
    return has_room ? GAIT_OK : FAIL_NO_MEMORY(&world->error);
}

static void commit_colliders(gait_world *world, StagedWorld *staged) {
    for (size_t slot = 0; slot < world->collider_handles.slots.count; slot++) {
        Collider *collider = world->colliders.items[slot];
        size_t entry = collider ? handles_find(&staged->collider_handles, collider->body.id) : NO_SLOT;
        if (!collider || (entry != NO_SLOT && !staged->colliders.items[entry].is_new)) continue;
        collider_leave(world, collider);
        collider_destroy(collider);
    }
    for (size_t slot = 0; slot < staged->colliders.count; slot++) {
        const StagedCollider *entry = &staged->colliders.items[slot];
        if (entry->is_new) collider_enter(world, entry->collider, &entry->motion);
        else collider_set_motion(world, entry->collider, &entry->motion);
        world->identity_edits +=
            entry->is_new || entry->collider->generation != staged->collider_handles.slots.items[slot].generation;
        entry->collider->generation = staged->collider_handles.slots.items[slot].generation;
        world->colliders.items[slot] = entry->collider;
    }
    staged->colliders.count = 0;
    SWAP(HandleTable, world->collider_handles, staged->collider_handles);
    box_tree_clear(&world->changes);
}

static bool is_same_pawn(const Pawn *a, const Pawn *b) {
    if (a->id != b->id || a->generation != b->generation) return false;
    return a->name && b->name ? strcmp(a->name, b->name) == 0 : a->name == b->name;
}

/* Errs toward true, so that it need only compare the pawns in their order. */
static bool names_may_have_moved(const gait_world *world, const StagedWorld *staged) {
    if (world->pawn_handles.names.count + staged->pawn_handles.names.count == 0) return false;
    size_t old_slot = 0, old_count = world_slot_count(world);
    for (size_t slot = 0; slot < staged->pawn_handles.living; slot++, old_slot++) {
        while (old_slot < old_count && world->sleep_states.items[old_slot] == GONE) old_slot++;
        if (old_slot >= old_count || !is_same_pawn(&world->pawns.items[old_slot], &world->spare_pawns.items[slot]))
            return true;
    }
    return false;
}

/* The new pawns take over the old ones' caches, emptied. The old ones are left in `staged`. */
static void commit_pawns(gait_world *world, StagedWorld *staged) {
    size_t old_count = world_slot_count(world), count = staged->pawn_handles.living;
    world->colliding_pawns = 0;
    for (size_t slot = 0; slot < count; slot++) {
        size_t ahead = slot + PAWNS_AHEAD;
        if (ahead < count && ahead < old_count) {
            prefetch(&world->pawns.items[ahead], offsetof(Pawn, state));
            prefetch(&world->spare_pawns.items[ahead], offsetof(Pawn, state));
        }
        Pawn *pawn = &world->spare_pawns.items[slot];
        pawn->cache = slot < old_count ? world->pawns.items[slot].cache : (TriangleCache){0};
        pawn_invalidate_cache(pawn);
        pawn->safe_region.stamp = 0;
        world->colliding_pawns += pawn->collides;
    }
    for (size_t slot = count; slot < old_count; slot++) cache_release(&world->pawns.items[slot].cache, &world->pool);
    SWAP(Pawns, world->pawns, world->spare_pawns);
    SWAP(HandleTable, world->pawn_handles, staged->pawn_handles);
    world_wake_all(world);
    world->has_goals = true;
    world->pawn_index_is_fresh = false;
    box_tree_clear(&world->pawn_index);
}

static void pass_generations(gait_world *world, const HandleTable *handles) {
    for (size_t i = 0; i < handles->epochs.count; i++)
        if (handles->epochs.items[i].generation > world->generation)
            world->generation = handles->epochs.items[i].generation;
}

static void commit(gait_world *world, StagedWorld *staged) {
    world->tick = staged->state.tick;
    past_forget(&world->past);
    world->def.gravity = staged->state.gravity;
    world->def.kill_z = staged->state.kill_z;
    world->layers = staged->layers;
    world->actions = staged->actions;
    SWAP(Profiles, world->profiles, staged->profiles);
    commit_colliders(world, staged);
    world->identity_edits += names_may_have_moved(world, staged);
    commit_pawns(world, staged);
    world->pending_exits.count = staged->state.pending_exit_count;
    if (world->pending_exits.count)
        memcpy(world->pending_exits.items, staged->pending_exits, world->pending_exits.count * sizeof(PendingExit));
    world->events.count = 0;
    world->collider_edits++;
    world->trigger_edits++;
    pass_generations(world, &world->pawn_handles);
    pass_generations(world, &world->collider_handles);
    world->generation++;
}

static void staged_free(StagedWorld *staged) {
    for (size_t slot = 0; slot < staged->pawn_handles.slots.count; slot++)
        pawn_free(&staged->world->spare_pawns.items[slot]);
    for (size_t slot = 0; slot < staged->colliders.count; slot++)
        if (staged->colliders.items[slot].is_new) collider_destroy(staged->colliders.items[slot].collider);
    handles_free(&staged->pawn_handles);
    handles_free(&staged->collider_handles);
    free(staged->colliders.items);
    free(staged->profiles.items);
    free(staged->present_shapes.entries);
}

gait_status snapshot_restore(gait_world *world, const void *bytes, size_t size, gait_shape *const *shapes,
                             size_t shape_count) {
    StagedWorld staged = {.world = world, .shapes = shapes, .shape_count = shape_count};
    gait_status status = snapshot_read(&staged, bytes, size);
    if (status == GAIT_OK) status = make_room(world, &staged);
    if (status == GAIT_OK) commit(world, &staged);
    staged_free(&staged);
    if (status == GAIT_OK) NOTE(world, restore, world, bytes, size);
    return status;
}

gait_status gait_world_restore(gait_world *world, const void *bytes, size_t size) {
    return snapshot_restore(world, bytes, size, NULL, 0);
}

gait_status gait_world_roll_back(gait_world *world, const gait_checkpoint *checkpoint) {
    gait_checkpoint_info info = gait_checkpoint_describe(checkpoint);
    return snapshot_restore(world, info.bytes, info.size, info.shapes, info.shape_count);
}

gait_status gait_world_keep_shape(gait_world *world, gait_shape *shape) {
    if (!shape) return FAIL(&world->error, GAIT_INVALID, "the shape is NULL");
    TableKey key = {shape->info.hash, NULL};
    if (table_get(&world->kept_shapes, key).pointer) return GAIT_OK;
    if (!table_reserve(&world->kept_shapes, world->kept_shapes.count + 1)) return FAIL_NO_MEMORY(&world->error);
    table_put(&world->kept_shapes, (TableEntry){key, {.pointer = gait_shape_retain(shape)}});
    return GAIT_OK;
}
