#include "tick/inherited_move.h"

#include "movement/modes/modes.h"
#include "tick/pawn_step.h"

enum { MAX_ROUNDS = 8 }; /* each takes back the moves that end where other pawns have gone back to */

static bool has_moved_into_another(gait_world *world, size_t slot, Vec3 inherited) {
    const Crowd *crowd = &world->crowd;
    const Proxy *own = &crowd->proxies.items[slot];
    Capsule before = {segment_moved(own->capsule.axis, negate(inherited)), own->capsule.radius};
    Blockers blockers;
    find_blockers(&world->workers->crowd, own, &crowd->cylinders.items[slot], &blockers);
    for (size_t i = 0; i < blockers.count; i++) {
        const Proxy *other = &crowd->proxies.items[blockers.slots[i]];
        double gap = neighbour_between(&own->capsule, &other->capsule, false).gap;
        if (gap < 0 && gap < neighbour_between(&before, &other->capsule, false).gap) return true;
    }
    return false;
}

/* The pawn stays where it is if a moving collider has taken its old place, because then it has in effect been pushed.
 */
static void take_back(gait_world *world, size_t slot) {
    Pawn *pawn = &world->pawns.items[slot];
    PawnUpdate *update = &world->updates.items[slot];
    Mover *mover = worker_load(world->workers, pawn, &update->ground, &update->report);
    Vec3 inherited = update->plan.inherited, back = sub(mover->at, inherited);
    update->plan.inherited = (Vec3){0, 0, 0};
    if (!mover_fits(mover, back) || query_way_is_barred(&mover->query, mover->at, back)) return;
    mover->at = back;
    mover_store(mover, 0);
    if (pawn->state.mode == GAIT_WALKING) start_falling(&pawn->state);
    else update->plan.move = add(update->plan.move, inherited);
    pawn_set_proxy(world, pawn, mover->tuning, update->plan.move);
}

/* Every move is checked before any is taken back, so that their order does not matter. Returns whether any was. */
static bool take_back_some(gait_world *world) {
    Worker *workers = world->workers, *end = workers + world->def.threads;
    bool any = false;
    for (Worker *worker = workers; worker < end; worker++)
        for (size_t i = 0; i < worker->inherited_moves.count; i++) {
            InheritedMove *entry = &worker->inherited_moves.items[i];
            Vec3 inherited = state_to_world(&world->pawns.items[entry->slot].state,
                                            world->updates.items[entry->slot].plan.inherited);
            any |= entry->goes_back = !is_zero(inherited) && has_moved_into_another(world, entry->slot, inherited);
        }
    for (const Worker *worker = workers; worker < end; worker++)
        for (size_t i = 0; i < worker->inherited_moves.count; i++)
            if (worker->inherited_moves.items[i].goes_back) take_back(world, worker->inherited_moves.items[i].slot);
    return any;
}

bool check_inherited_moves(gait_world *world) {
    for (int round = 0; round < MAX_ROUNDS && take_back_some(world); round++)
        if (!world_build_grid(world)) return false;
    return true;
}
