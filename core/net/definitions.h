/* This file spells all that a predicting client needs of a world besides its pawns and colliders: the tick rate,
 * gravity, the layers, the tuning and the actions. The host sends these bytes again whenever they change.
 *
 * A new kind of definition needs only to be written and read here. */
#ifndef GAIT_NET_DEFINITIONS_H
#define GAIT_NET_DEFINITIONS_H

#include "net/wire.h"

void write_definitions(Writer *writer, const gait_world *world);

/* Creates the world if `*world` is NULL. Otherwise it must have no pawns, since they point into its tuning. */
gait_status read_definitions(Reader *reader, gait_world **world);

#endif
