/* This file keeps the planner's own copy of what paths depend on: the colliders that rest, and the links and areas that
 * were set. Being a copy, it can be read on another thread, and a trial pawn can walk in it unseen. */
#ifndef GAIT_NAV_SCENERY_HPP
#define GAIT_NAV_SCENERY_HPP

#include "nav/common.hpp"

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <variant>

namespace nav {

/* A collider that rests: a solid, a ladder, water or a jump pad. */
struct Fixture {
    std::shared_ptr<gait_shape> shape;
    gait_pose pose;
    Box bounds;
    std::string layer;
    bool can_step_up, is_trigger, one_way;
    gait_volume volume;
    std::vector<gait_factor> surface;
    Vec surface_velocity, launch;
};

/* Each sets the thing with this key, or removes it. */
template <typename Key, typename Value> struct Setting {
    Key key;
    std::optional<Value> value;
};
using FixtureEdit = Setting<uint32_t, Fixture>;
using LinkEdit = Setting<uint32_t, gait_link_def>;
using AreaEdit = Setting<std::string, gait_area_def>;
using Edit = std::variant<FixtureEdit, LinkEdit, AreaEdit>;

/* One way to use a ladder: the pawn stands in front of it at the foot, and behind it at the top. */
struct LadderSide {
    Vec foot, top; /* on the outline of the ladder, at the heights of its two ends */
    Vec inward;    /* level, from the foot's side to the top's */
};

class Scenery {
  public:
    explicit Scenery(double tick_rate);

    /* Returns the places that changed. */
    std::vector<Box> apply(const Edit &edit);

    /* Whether a ray meets nothing but one-way floors. */
    bool is_clear(const Walker &walker, Vec from, Vec to);

    /* The first thing that a ray meets within `depth` below `from`. */
    std::optional<Vec> ground_below(const Walker &walker, Vec from, double depth);

    /* Moves a point of the mesh, which is only near the truth, to where the walker's feet would rest. */
    Vec settle(const Walker &walker, Vec point);

    /* Whether the real mover takes the walker from rest at `from` to `to`, within `seconds`. */
    bool try_link(const Walker &walker, Vec from, const gait_waypoint &to, double seconds);

    /* Whether the walker gets as far as `to` by pushing straight at it, and also aslant from either side. */
    bool try_step(const Walker &walker, Vec from, Vec to);

    std::map<uint32_t, Fixture> fixtures;
    std::map<uint32_t, std::vector<LadderSide>> ladders; /* by fixture */
    std::set<uint32_t> one_ways;                         /* the fixtures that are one-way floors */
    std::map<uint32_t, gait_link_def> links;
    std::map<std::string, gait_area_def> areas;

  private:
    gait_filter solids_for(const Walker &walker) const;
    template <typename Cast> gait_hit first_hit(const Walker &walker, bool lands, Cast cast);
    void place(uint32_t id, const Fixture &fixture);
    void tune_for(const Walker &walker);
    gait_pawn spawn_probe(const Walker &walker, Vec position);

    std::unique_ptr<gait_world, decltype(&gait_world_destroy)> world;
    uint64_t tuned_for = 0;
};

struct Face {
    Vec corners[3], normal;
};

/* At least those that touch `region`. Their normals never point down. A one-way floor has no underside. */
std::vector<Face> faces_of(const Fixture &fixture, Box region);

std::vector<LadderSide> sides_of_ladder(const Fixture &fixture);

} // namespace nav

#endif
