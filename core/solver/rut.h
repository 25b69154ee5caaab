/* In a tight spot each sub-step can be right by itself, and yet they go to and fro, or up a bank and down again, for
 * ever. No look at one sub-step shows that, so a pawn that is turned aside remembers how it fares. Once it has been set
 * back, it is in a rut. Until its input changes or it gets away, it turns about again only to go plainly forward, and
 * does not fall again and again from one spot. */
#ifndef GAIT_SOLVER_RUT_H
#define GAIT_SOLVER_RUT_H

#include "movement/mover.h"

#define WIDE_TURN 0.45 /* the cosine of the widest turn from its input that plainly leads on */
#define NEARBY 0.125   /* of the radius: a fall that ends this near to where the pawn set out has led nowhere */

static inline bool is_forward(Vec2 move, Vec2 way) {
    double along = flat_dot(move, way);
    return along > 0 && square(along) >= square(WIDE_TURN) * flat_length2(move) * flat_length2(way);
}

/* One that others jostle has to be free to make way. */
static inline bool is_in_rut(const PawnState *state) {
    return (state->flags & (PAWN_THWARTED | PAWN_CROWDED)) == PAWN_THWARTED && state->rut.setbacks > 0;
}

/* Before a sub-step of a pawn that is thwarted: forgets what no longer applies. */
void rut_review(Mover *mover);

/* After a sub-step from `start` that was thwarted, or might be. */
void rut_note(Mover *mover, Vec3 start, bool lost_floor);

/* Whether a rut forbids the sub-step that has just been taken from `start`. */
bool rut_forbids(const Mover *mover, Vec3 start, bool lost_floor);

#endif
