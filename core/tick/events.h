/* This file turns what happened to a pawn into events. Each worker keeps a list of its own, so that threads never share
 * one, and the lists are merged in order of pawn id when the tick ends. */
#ifndef GAIT_TICK_EVENTS_H
#define GAIT_TICK_EVENTS_H

#include "world/world.h"

/* Adds an event that is all zeros but for its pawn and type. The pointer is valid until the next one is raised. */
gait_event *raise_event(Worker *worker, gait_pawn pawn, gait_event_type type);

/* These raise the events that come before a pawn's triggers (jump, fall, hit and land), and those that come after
 * (crush, out_of_world, arrive and mode). */
void raise_movement_events(Worker *worker, Pawn *pawn, const PawnUpdate *update);
void raise_closing_events(Worker *worker, Pawn *pawn, const PawnUpdate *update);

/* Raises `exit` for the pawns that have been removed from within a trigger since the last tick. */
void raise_pending_exits(gait_world *world);

/* Merges all workers' events into the world's. It is false when memory runs out. */
bool gather_events(gait_world *world);

#endif
