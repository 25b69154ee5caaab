/* Before anybody moves, a pawn that has jumped off a moving floor drifts along with it, and a walker that finds its
 * floor lower steps down to it. Unlike a ride or a push, those are its own moves, and may not take it into another
 * pawn. So one that does is taken back, and left to the move that minds the others. */
#include "movement/modes.h"
#include "world/turn.h"

enum { MAX_ROUNDS = 8 }; /* each takes back the drifts that end where others have gone back to */

static bool has_drifted_into_another(gait_world *world, size_t slot, Vec3 drift) {
    const Crowd *crowd = &world->crowd;
    const Member *own = &crowd->members.items[slot];
    Rod before = {segment_moved(own->rod.axis, negate(drift)), own->rod.radius};
    Blockers blockers;
    find_blockers(world->workers, own, &crowd->cylinders.items[slot], &blockers);
    for (size_t i = 0; i < blockers.count; i++) {
        const Member *other = &crowd->members.items[blockers.slots[i]];
        double gap = neighbour_between(&own->rod, &other->rod, false).gap;
        if (gap < 0 && gap < neighbour_between(&before, &other->rod, false).gap) return true;
    }
    return false;
}

/* Unless a moving collider has come there since, which makes the drift a push. */
static void take_back(gait_world *world, size_t slot) {
    Pawn *pawn = &world->pawns.items[slot];
    Turn *turn = &world->crowd.turns.items[slot];
    Mover *mover = worker_take_up(world->workers, pawn, &turn->ground, &turn->report);
    Vec3 drift = turn->plan.drift, back = sub(mover->at, drift);
    turn->plan.drift = (Vec3){0, 0, 0};
    if (!mover_fits(mover, back) || space_way_is_barred(&mover->space, mover->at, back)) return;
    mover->at = back;
    mover_store(mover, 0);
    if (pawn->state.mode == GAIT_WALKING) start_falling(&pawn->state);
    else turn->plan.move = add(turn->plan.move, drift);
    crowd_enlist(&world->crowd, slot, pawn, mover->tuning, turn->plan.move, world->dt);
}

/* All are judged before any is moved, so that their order does not matter. Returns whether any was. */
static bool take_back_some(gait_world *world) {
    Worker *workers = world->workers, *end = workers + world->def.threads;
    bool any = false;
    for (Worker *worker = workers; worker < end; worker++)
        for (size_t i = 0; i < worker->drifters.count; i++) {
            Drifter *drifter = &worker->drifters.items[i];
            Vec3 drift = state_to_world(&world->pawns.items[drifter->slot].state,
                                        world->crowd.turns.items[drifter->slot].plan.drift);
            any |= drifter->goes_back = !is_zero(drift) && has_drifted_into_another(world, drifter->slot, drift);
        }
    for (const Worker *worker = workers; worker < end; worker++)
        for (size_t i = 0; i < worker->drifters.count; i++)
            if (worker->drifters.items[i].goes_back) take_back(world, worker->drifters.items[i].slot);
    return any;
}

bool crowd_line_up(gait_world *world) {
    Crowd *crowd = &world->crowd;
    for (int round = 0; grid_build(&crowd->grid, crowd->cylinders.items, world_slot_count(world)); round++)
        if (round == MAX_ROUNDS || !take_back_some(world)) return true;
    return false;
}
