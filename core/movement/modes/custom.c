/* This file makes the move from which a script builds movement of its own: a plain sweep and slide that knows nothing
 * of floors. */
#include "movement/movement.h"
#include "movement/recovery.h"
#include "solver/slide.h"

static void note_hit(Mover *mover, const Contact *contact, double share, double distance) {
    PawnState *state = mover->state;
    *mover->report = (Report){.events = DID_HIT,
                              .hit = *contact,
                              .hit_feet = raised(mover->at, -state->radius),
                              .hit_fraction = share,
                              .hit_distance = share * distance};
    if (is_floor_contact(mover, contact)) return;
    state->flags |= PAWN_TOUCHING;
    state->rare.wall = *contact;
    state->rare.other_wall_normal = contact->normal;
}

bool movement_move_by(Mover *mover, Vec3 delta, bool slides) {
    double distance = length(delta), longest = LONGEST_MOVE * mover->state->radius;
    double allowed = distance > longest ? longest / distance : 1;
    Solver solver = solver_of(mover);
    int count = 1 + (int)(distance * allowed / (solver.radius * SUBSTEP_ACROSS));
    Vec3 want = scale(delta, allowed), step = scale(want, 1.0 / count);
    mover->query.tick_move = want;
    state_forget_walls(mover->state);
    /* A pawn that was set down on a floor is within its skin of it. */
    push_out(mover, &(Pushers){0});
    Vec3 start = mover->at;
    bool has_hit = false;
    for (int i = 0; i < count && (slides || !has_hit) && distance >= LEAST_MOVE; i++) {
        double share = 0;
        if (!has_hit) {
            Contact contact = {0};
            Vec3 end = along(start, want, (i + 1.0) / count);
            share = solver_fits(&solver, end) ? 1 : solver_sweep(&solver, mover->at, step, &contact);
            has_hit = share < 1;
            mover->at = has_hit ? along(mover->at, step, share) : end;
            if (has_hit) note_hit(mover, &contact, (i + share) / count * allowed, distance);
        }
        if (!has_hit || !slides) continue;
        Slide rest;
        solver_slide(&solver, mover->at, scale(step, 1 - share), SLIDE_FREE, NULL, &rest);
        mover->at = rest.end;
    }
    mover_store(mover, 0);
    return has_hit;
}
