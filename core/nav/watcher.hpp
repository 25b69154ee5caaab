/* This file reads a world for the planner: which colliders have changed, and what a pawn or a profile can do. */
#ifndef GAIT_NAV_WATCHER_HPP
#define GAIT_NAV_WATCHER_HPP

#include "nav/scenery.hpp"

namespace nav {

Walker read_walker(gait_world *world, gait_walker who);

class Watcher {
  public:
    /* The edits that bring the scenery up to date. `places` gains the bounds of all that came or went. */
    std::vector<Edit> look(gait_world *world, std::vector<Box> &places);

  private:
    std::map<uint32_t, Fixture> known;
    std::optional<uint64_t> seen_edits;
};

} // namespace nav

#endif
