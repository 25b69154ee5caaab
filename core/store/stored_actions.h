/* This file spells a world's actions as bytes, and the state of one pawn's actions for another world.
 *
 *   an action  its name, its factors as settings, velocity, launch, seconds and cooldown as doubles, and a byte each
 * for whether it has a velocity and a launch a pawn's   a u32 count, and for each action that it has to do with: the
 * name, a u32 of ticks, and a byte each for held, pressed, running and denied. Names stand in for indices, which differ
 * from world to world */
#ifndef GAIT_STORE_STORED_ACTIONS_H
#define GAIT_STORE_STORED_ACTIONS_H

#include "store/bytes.h"

/* The count is not among the bytes. */
void write_actions(Writer *writer, const Actions *actions);
void read_actions(Reader *reader, Actions *actions, uint64_t count);

/* A pawn's actions, in an order of their own. */
typedef struct NamedActionState {
    ActionState state;
    int count;
    Name names[GAIT_MAX_ACTIONS];
} NamedActionState;

/* It writes nothing for a pawn that has nothing to do with any action. */
void write_action_state(Writer *writer, const Actions *actions, const ActionState *state);
void read_action_state(Reader *reader, NamedActionState *named);

/* Puts the actions into the world's order. A game may declare its actions only after it has loaded its pawns, so one
 * that the world lacks is declared empty. If the world has no room for it, it is left out. */
ActionState adopt_action_state(gait_world *world, const NamedActionState *named);

#endif
