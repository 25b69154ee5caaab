/* This file finds the drops, jumps and ladders that might lead out of a polygon, and proves them with the real mover.
 */
#ifndef GAIT_NAV_LINKS_HPP
#define GAIT_NAV_LINKS_HPP

#include "nav/mesh.hpp"

namespace nav {

Reach reach_of(const Mesh &mesh, const Walker &walker);

/* They stay where they are until the scenery changes, or the polygon is asked about with another reach. */
std::vector<Link> &links_from(Mesh &mesh, Polygon &polygon, const Reach &reach);

/* What taking it costs, as cm of walking, or infinity if the walker plainly cannot. It needs no trial. */
double cost_of(const Mesh &mesh, const Walker &walker, const Link &link);

Proof prove(Mesh &mesh, const Walker &walker, Polygon &polygon, Link &link);

/* Where a script's link starts or ends. */
inline std::optional<Place> locate_end(Mesh &mesh, Vec end) { return mesh.locate(end, 4 * mesh.body.radius()); }

/* What a route's own links carry as their number, so that a change of tuning on the way can be noticed. */
inline uint32_t stamp_of(const Walker &walker) { return uint32_t(walker.hash >> 32); }

} // namespace nav

#endif
