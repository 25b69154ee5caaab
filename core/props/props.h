/* This file takes the props through a tick. */
#ifndef GAIT_PROPS_PROPS_H
#define GAIT_PROPS_PROPS_H

#include "props/prop.h"

/* Wakes the props that are not asleep, and those that a moving collider comes near. */
void props_begin_tick(Props *props);

/* Moves them, and writes their motions. `active` then lists all that took part. */
void props_move(Props *props);

#endif
