/* This file declares two corrections to the steps that Recast finds in a tile. */
#ifndef GAIT_NAV_STEPS_HPP
#define GAIT_NAV_STEPS_HPP

#include "nav/tile.hpp"

#include <Recast.h>

namespace nav {

/* A pawn that takes a stair from the side is stopped by the corner of the next step up, and does not slide round it as
 * it would round a wall. So the floor near such a corner is taken out of the eroded field. */
void clear_step_corners(const Walker &body, rcCompactHeightfield &field);

/* `field` has been eroded, and `origin` is its lowest corner in the world. */
void remove_false_steps(Scenery &scenery, const Walker &body, rcCompactHeightfield &field, Vec origin);

} // namespace nav

#endif
