/* This file declares the check of a tile's steps by the real mover. */
#ifndef GAIT_NAV_STEPS_HPP
#define GAIT_NAV_STEPS_HPP

#include "nav/tile.hpp"

#include <Recast.h>

namespace nav {

/* `field` has been eroded, and `origin` is its lowest corner in the world. */
void remove_false_steps(Scenery &scenery, const Walker &body, rcCompactHeightfield &field, Vec origin);

} // namespace nav

#endif
