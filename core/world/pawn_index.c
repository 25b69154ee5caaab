/* This file keeps a tree of the pawns for queries. It is brought up to date only when a query needs it, so that a tick
 * without queries pays nothing. */
#include "world/world.h"

/* There must be room in the tree. */
static void index_pawn(gait_world *world, Pawn *pawn) {
    Capsule capsule = pawn_capsule(pawn);
    Bounds bounds = capsule_bounds(capsule.axis, capsule.radius + EPSILON);
    if (pawn->leaf) box_tree_move(&world->pawn_index, pawn->leaf, bounds, 2 * capsule.radius);
    else
        pawn->leaf = box_tree_insert(&world->pawn_index, bounds,
                                     (void *)(uintptr_t)pawn->id); /* NOLINT(performance-no-int-to-ptr) */
}

gait_status world_index_pawns(gait_world *world) {
    if (world->pawn_index_is_fresh) return GAIT_OK;
    if (!box_tree_reserve(&world->pawn_index, world->pawn_handles.living)) return FAIL_NO_MEMORY(&world->error);
    for (size_t slot = 0; slot < world_slot_count(world); slot++)
        if (world->sleep_states.items[slot] != GONE) index_pawn(world, &world->pawns.items[slot]);
    world->pawn_index_is_fresh = true;
    return GAIT_OK;
}

void pawn_reindex(gait_world *world, Pawn *pawn) {
    past_note_pawn(world, pawn);
    if (world->pawn_index_is_fresh && box_tree_reserve(&world->pawn_index, world->pawn_handles.living))
        index_pawn(world, pawn);
    else world->pawn_index_is_fresh = false;
}
