/* This file tells how fast a pawn was going at the instant of a contact. A tick knows the velocity only at its two
 * ends, and either of those would make the speed of a landing or a hit depend on the tick rate. */
#ifndef GAIT_MOVEMENT_IMPACT_H
#define GAIT_MOVEMENT_IMPACT_H

#include "movement/mover.h"

/* The velocity of the collider at the contact, in the pawn's frame. */
Vec3 contact_velocity(const Mover *mover, const Contact *contact);

/* The pawn's velocity when its trajectory met the plane of a contact that it now rests against. */
Vec3 velocity_at_contact(const Mover *mover, const Trajectory *trajectory, const Contact *contact);

#endif
