/* This file spawns, removes and finds pawns. */
#include "world/world.h"

#include <stdlib.h>
#include <string.h>

gait_pawn_def gait_pawn_defaults(void) { return (gait_pawn_def){.profile = "default", .layer = "pawn"}; }

/* Fills in all that can fail. */
static gait_status prepare(gait_world *world, const gait_pawn_def *def, Pawn *pawn) {
    gait_error *error = &world->error;
    uint32_t profile = 0;
    TRY(check_vector(error, "position", def->position, GAIT_MAX_COORDINATE));
    TRY(check_angle(error, "yaw", def->yaw));
    if (def->profile) TRY(profiles_find(&world->profiles, def->profile, &profile, error));
    pawn->profile = (uint16_t)profile;
    TRY(handles_prepare(&world->pawn_handles, "pawn", GAIT_MAX_PAWNS, def->id, world->generation, def->name, error));
    TRY(layers_take(&world->layers, def->layer ? def->layer : "pawn", &pawn->layer, error));
    TRY(layers_take_all(&world->layers, def->ignores, def->ignore_count, &pawn->ignores, error));
    size_t slots = world_slot_count(world) + 1;
    if (!ARRAY_RESERVE(&world->pawns, slots) || !ARRAY_RESERVE(&world->sleep_states, slots) ||
        !crowd_reserve(&world->crowd, slots))
        return FAIL_NO_MEMORY(error);
    pawn->name = def->name ? strdup(def->name) : NULL;
    return def->name && !pawn->name ? FAIL_NO_MEMORY(error) : GAIT_OK;
}

gait_status gait_world_spawn(gait_world *world, const gait_pawn_def *def, gait_pawn *handle) {
    gait_pawn_def chosen = def ? *def : gait_pawn_defaults();
    Pawn fresh = {0};
    int layer_count = world->layers.count;
    gait_status status = prepare(world, &chosen, &fresh);
    if (status != GAIT_OK) {
        world->layers.count = layer_count;
        return status;
    }
    HandleTable *handles = &world->pawn_handles;
    size_t old_count = world_slot_count(world);
    size_t slot = handles_add(handles, chosen.id, &world->generation, fresh.name, world->pawns.items, sizeof(Pawn));
    Pawn *pawn = &world->pawns.items[slot];
    *pawn = fresh;
    pawn->id = handles->slots.items[slot].id;
    pawn->generation = world->generation;
    if (slot < old_count && world_slot_count(world) > old_count) world_wake_all(world);
    pawn_resolve_tuning(pawn, &world->profiles);
    world->colliding_pawns += pawn->collides;
    pawn->state = (PawnState){.radius = pawn->tuning->radius,
                              .height = pawn->tuning->height,
                              .mode = GAIT_FALLING,
                              .reported_mode = GAIT_FALLING};
    state_face(&pawn->state, chosen.yaw);
    state_place(&pawn->state, chosen.position);
    pawn_wake(world, pawn);
    pawn_reindex(world, pawn);
    if (handle) *handle = pawn_handle(pawn);
    NOTE(world, spawn, pawn_handle(pawn), &chosen);
    return GAIT_OK;
}

gait_status gait_pawn_remove(gait_world *world, gait_pawn handle) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    if (!ARRAY_RESERVE(&world->pending_exits, world->pending_exits.count + pawn->occupancy.count))
        return FAIL_NO_MEMORY(&world->error);
    for (uint32_t i = 0; i < pawn->occupancy.count; i++)
        world->pending_exits.items[world->pending_exits.count++] =
            (PendingExit){pawn->id, occupancy_ids(&pawn->occupancy)[i]};
    size_t slot = world_slot_of(world, pawn);
    handles_remove(&world->pawn_handles, slot, pawn->name);
    world->sleep_states.items[slot] = GONE;
    world->crowd.cylinders.items[slot] = NO_CYLINDER;
    world->colliding_pawns -= pawn->collides;
    if (pawn->leaf) box_tree_remove(&world->pawn_index, pawn->leaf);
    cache_release(&pawn->cache, &world->pool);
    pawn_free(pawn);
    *pawn = (Pawn){0};
    NOTE(world, bare, CHANGE_REMOVE_PAWN, handle.id);
    if (!handles_is_sparse(&world->pawn_handles)) return GAIT_OK;
    handles_close_gaps(&world->pawn_handles, world->pawns.items, sizeof(Pawn));
    world_wake_all(world);
    return GAIT_OK;
}

static gait_trigger_pair pair_of(const gait_world *world, uint32_t pawn_id, uint32_t collider_id) {
    return (gait_trigger_pair){{pawn_id, handles_generation(&world->pawn_handles, pawn_id)},
                               {collider_id, handles_generation(&world->collider_handles, collider_id)}};
}

size_t gait_world_trigger_pairs(const gait_world *world, gait_trigger_pair *pairs, size_t room) {
    size_t count = 0;
    for (size_t i = 0; i < world->pending_exits.count; i++, count++)
        if (count < room)
            pairs[count] =
                pair_of(world, world->pending_exits.items[i].pawn_id, world->pending_exits.items[i].collider_id);
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        Pawn *pawn = &world->pawns.items[slot];
        for (uint32_t i = 0; i < pawn->occupancy.count; i++, count++)
            if (count < room) pairs[count] = pair_of(world, pawn->id, occupancy_ids(&pawn->occupancy)[i]);
    }
    return count;
}

static gait_pawn handle_of(HandleEntry entry) { return (gait_pawn){entry.id, entry.generation}; }

bool gait_pawn_exists(const gait_world *world, gait_pawn pawn) {
    return handles_find_handle(&world->pawn_handles, pawn.id, pawn.generation) != NO_SLOT;
}

gait_pawn gait_world_pawn_by_id(const gait_world *world, uint32_t id) {
    return handle_of(handles_by_id(&world->pawn_handles, id));
}

gait_pawn gait_world_pawn_by_name(const gait_world *world, const char *name) {
    return handle_of(handles_by_name(&world->pawn_handles, name));
}

gait_pawn gait_world_next_pawn(const gait_world *world, gait_pawn pawn) {
    return handle_of(handles_after(&world->pawn_handles, pawn.id));
}

size_t gait_world_pawn_count(const gait_world *world) { return world->pawn_handles.living; }
