/* This file gets a pawn off the heads of others, which are never a floor. The pawn goes downhill if it can. If walls
 * or other heads bar that way, it goes over a head to the nearest place where it can drop. */
#ifndef GAIT_CROWD_SLIDE_OFF_H
#define GAIT_CROWD_SLIDE_OFF_H

#include "crowd/proxy.h"
#include "movement/mover.h"

#define SIDESTEP_RATE 6.0 /* radii a second at which a pawn gets off another, or out of its way */
#define SLIDE_OFF_REACH 6 /* radii around a pawn within which it looks for a way off */

/* Changes the move of a pawn that lies on others so that it slides off. `downhill` is the sum of the ways down from
 * them, and `near` lists the pawns within SLIDE_OFF_REACH. Returns the share of this tick that counts as time spent
 * hung on them. */
double slide_off(Mover *mover, const Proxy *proxies, const Blockers *near, Vec2 downhill, Vec3 *move);

/* Lengthens the move so that it goes at least `least` along `way`. */
Vec2 at_least_along(Vec2 move, Vec2 way, double least);

#endif
