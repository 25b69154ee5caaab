/* Walking where no plain floor and walls give an answer: in wedges, along creases and off edges. */
#ifndef GAIT_SOLVER_WEDGE_H
#define GAIT_SOLVER_WEDGE_H

#include "solver/air.h"

#define HEAD_ON 0.02    /* the share of a move that is too little to slide by, if it is less than SLACK too */
#define CREEP_SINE 0.05 /* of the least angle between two walls that is a corner, and not a seam */
#define CREEP (SLACK / CREEP_SINE) /* cm; a shorter move can end within the slack of such a wall */

typedef enum Outcome { WALKED, FELL, HALTED, NO_FLOOR, NO_ANSWER } Outcome;

/* A deflected move must end nearer its goal than it began, or the pawn would shake. */
static inline bool gains(Vec2 move, Vec2 want) {
    double least2 = clamp(square(HEAD_ON) * flat_length2(want), square(LEAST_MOVE), square(SLACK));
    return flat_length2(move) >= least2 && 2 * flat_dot(move, want) > flat_length2(move);
}

/* Without a floor and walls to keep to, a pawn that crept sideways would only creep back. */
bool leads_on(Vec2 move, Vec2 want);

/* Shortens a flight that went further across than was asked. False if the pawn would not fit there. */
bool keep_to_pace(Mover *mover, double asked, Flight *flight);

/* What it takes to undo a sub-step on the ground. */
typedef struct Place {
    Vec3 at;
    GroundState ground;
    uint32_t flags;
} Place;

static inline Place place_of(const Mover *mover) {
    return (Place){mover->at, mover->state->ground, mover->state->flags};
}

static inline void return_to(Mover *mover, const Place *place) {
    mover->at = place->at;
    mover->state->ground = place->ground;
    mover->state->flags = place->flags;
}

/* Each of these ends in WALKED, FELL or HALTED, and moves the pawn unless it is halted. */

/* Whether a pawn with no floor is held up where it is. One that is jammed is. */
Outcome stand_in_wedge(Mover *mover);

/* With no floor, or no answer, a wedge may carry the pawn. `free_spot` is where it fits at its own height, or NULL. */
Outcome walk_in_wedge(Mover *mover, Vec2 want, const Vec3 *free_spot, Walls *walls);

/* Goes to a free place that no floor is known to carry. Whether the pawn stands there is left to a step of no length,
 * as in a landing, so that walking and falling never disagree about one spot. `support` may be NULL. */
Outcome venture(Mover *mover, Vec3 end, const Contact *support, Vec2 want);

/* Takes back the sub-step that has come to `outcome`, if a rut forbids it. */
Outcome keep_out_of_rut(Mover *mover, const Place *start, Outcome outcome);

#endif
