/* This file lets pawns push props. The pawns and the load go at one speed, which is that of the pawns times their share
 * of the whole mass. The load is the prop, the row of props ahead of it, and all that rests on them.
 *
 * The prop moves first, by what the pawn is about to do, and the pawn then walks after it as after any moving wall. So
 * a push never moves a pawn, and cannot put one into anything. */
#ifndef GAIT_PROPS_PUSH_H
#define GAIT_PROPS_PUSH_H

#include "movement/state.h"
#include "props/prop.h"

/* Notes the pawn's push on each prop that it is about to walk into. It returns whether it took momentum from the pawn,
 * which it does when a launch has thrown that against a prop. `layers` are those that block the pawn. */
bool props_push(Props *props, PawnState *state, const Tuning *tuning, uint32_t layers);

/* Gives the prop the velocity of all the pushes on it. */
void prop_take_pushes(Props *props, Prop *prop);

#endif
