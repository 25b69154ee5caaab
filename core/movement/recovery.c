#include "movement/recovery.h"

void crush(Mover *mover, uint32_t body_id) {
    mover->state->flags |= PAWN_CRUSHED;
    mover->report->events |= WAS_CRUSHED;
    /* What has come into the pawn is to blame, rather than the wall that it is pressed against. */
    Solver solver = solver_of(mover);
    Penetration deepest;
    mover->report->crusher = solver_penetration(&solver, mover->at, &deepest) ? deepest.primitive.tag.owner : body_id;
}

void recover(Mover *mover, Vec3 origin) {
    PawnState *state = mover->state;
    Solver solver = solver_of(mover);
    bool anywhere = state->flags & PAWN_PLACED, was_crushed = state->flags & PAWN_CRUSHED;
    bool grew = !was_crushed && !same(origin, raised(mover->at, solver.height / 2));
    state->flags &= ~(PAWN_PLACED | PAWN_CRUSHED);
    Pushers pushers = {0};
    Vec3 at = mover->at;
    if (depenetrate_outside_solids(&solver, &at, &pushers) &&
        (!grew || anywhere || !query_way_is_barred(&mover->query, origin, raised(at, solver.height / 2)))) {
        mover->at = at;
        return;
    }
    /* One that is being crushed waits for room, or it would pop out on the far side of the press. */
    if (was_crushed || !find_free_place(&solver, &mover->at, origin, anywhere)) crush(mover, pushers.last.tag.owner);
}
