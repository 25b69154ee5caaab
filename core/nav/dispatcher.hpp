/* This file decides, before each tick, which pawns get a new route, and hands the planner's answers to the world. */
#ifndef GAIT_NAV_DISPATCHER_HPP
#define GAIT_NAV_DISPATCHER_HPP

#include "nav/planner.hpp"
#include "nav/watcher.hpp"

namespace nav {

class Dispatcher {
  public:
    explicit Dispatcher(gait_world *served)
        : world(served), tick_rate(gait_world_describe(served).def.tick_rate), planner(tick_rate),
          tick(gait_world_describe(served).tick) {}

    /* Tells the planner of the colliders that have changed. */
    void catch_up();

    /* The routes that pass through this place will be planned again. */
    void note_change(Box place);

    void update();

    /* Forgets the changes and questions of a past that a restore has undone. */
    void start_over();

    gait_world *const world;
    const double tick_rate;
    Planner planner;
    bool in_background = false;

  private:
    /* A question that the worker has. */
    struct Errand {
        std::shared_ptr<Job> job;
        gait_pawn pawn;
        gait_goal goal;
        bool was_in_air;
        std::optional<Box> changed; /* around all that changed since it was asked */
    };

    bool crosses(const gait_route_info &route, const std::vector<Box> &places) const;
    bool has_outdated_link(const gait_route_info &route) const;
    bool waits_for_landing(const gait_route_info &route) const;
    void give(const gait_route_info &route, const Answer &answer);
    void collect();
    size_t plan(const gait_route_info &route);

    Watcher watcher;
    bool has_looked = false;
    uint64_t tick; /* of the last update */
    std::vector<Box> changes;
    std::map<uint32_t, Errand> errands; /* by pawn */
};

} // namespace nav

#endif
