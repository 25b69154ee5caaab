/* This file finds a path by A* over the mesh's polygons and links.
 *
 * Detour's own search needs every tile and link beforehand, and its links reach only the next tile. This one builds
 * tiles as it comes to them, and has a link proved only when that link is the cheapest way on. */
#ifndef GAIT_NAV_SEARCH_HPP
#define GAIT_NAV_SEARCH_HPP

#include "nav/mesh.hpp"

namespace nav {

struct Question {
    Walker walker;
    Vec from, to;
    double within; /* cm from `to` that are near enough, if `to` itself cannot be reached */
};

struct Answer {
    gait_path_outcome outcome;
    std::vector<gait_waypoint> waypoints;
    size_t work; /* polygons that were visited. It does not depend on what had been built before */
};

Answer find_path(Mesh &mesh, const Question &question);

} // namespace nav

#endif
