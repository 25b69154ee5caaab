/* This file stores the waypoints of a pawn's route. How far along them it has come is in the table of fields.
 *
 *   the goal's position, a u32 count, and for each waypoint its position, its run-up, a u32 action and a u32 link */
#ifndef GAIT_STORE_STORED_ROUTE_H
#define GAIT_STORE_STORED_ROUTE_H

#include "store/bytes.h"

void write_route(Writer *writer, const Route *route);

/* Reads into `*place`, which it allocates if need be. The caller frees it whatever happens. It is false when memory
 * runs out. */
bool read_route(Reader *reader, Route **place);

/* Whether a tick can safely follow this route, which may be NULL, from this state. */
bool route_fits_state(const Route *route, const PawnState *state);

/* `to` has room for it. */
void route_copy(Route *to, const Route *from);
bool route_equal(const Route *a, const Route *b);

#endif
