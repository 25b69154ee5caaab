/* This file draws places to stand at random. It builds only the tiles that it tries, so a huge level costs no more. */
#ifndef GAIT_NAV_SCATTER_HPP
#define GAIT_NAV_SCATTER_HPP

#include "nav/mesh.hpp"

namespace nav {

std::optional<Vec> random_place(Mesh &mesh, const Walker &walker, const gait_scatter &scatter);

} // namespace nav

#endif
