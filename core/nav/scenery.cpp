#include "nav/scenery.hpp"

#include "nav/faces.h"

namespace nav {

/* A ray that is filtered by layer sees triggers too, so they go on a layer that no ray asks for. */
static const char *const TRIGGER_LAYER = "pawn";

constexpr double LONGEST_TRIAL = 120; /* seconds of the world's time */

std::vector<Face> faces_of(const Fixture &fixture, Box region) {
    std::vector<Face> faces;
    auto add = [](const Vec corners[3], Vec normal, void *list) {
        try {
            static_cast<std::vector<Face> *>(list)->push_back({{corners[0], corners[1], corners[2]}, normal});
            return true;
        } catch (const std::bad_alloc &) { // it must not unwind through C
            return false;
        }
    };
    if (!visit_faces(fixture.shape.get(), &fixture.pose, region, fixture.one_way && !fixture.is_trigger, add, &faces))
        throw std::bad_alloc();
    return faces;
}

Scenery::Scenery(double tick_rate) : world(nullptr, gait_world_destroy) {
    gait_world_def def = gait_world_defaults();
    def.tick_rate = tick_rate;
    world.reset(gait_world_create(&def, nullptr));
    if (!world) throw std::bad_alloc();
}

void Scenery::place(uint32_t id, const Fixture &fixture) {
    gait_collider_def def = gait_collider_defaults();
    def.id = id; // the mover breaks ties by id
    def.pose = fixture.pose;
    def.layer = fixture.is_trigger ? TRIGGER_LAYER : fixture.layer.c_str();
    def.can_step_up = fixture.can_step_up;
    def.trigger = fixture.is_trigger;
    def.one_way = fixture.one_way;
    def.launch = fixture.launch;
    def.volume = fixture.volume;
    def.surface = fixture.surface.data();
    def.surface_count = fixture.surface.size();
    def.surface_velocity = fixture.surface_velocity;
    check(world.get(), gait_world_add_collider(world.get(), fixture.shape.get(), &def, nullptr));
    if (fixture.volume == GAIT_LADDER) ladders[id] = sides_of_ladder(fixture);
    if (fixture.one_way && !fixture.is_trigger) one_ways.insert(id);
}

static void add_places(std::vector<Box> &places, const Fixture &fixture) { places.push_back(fixture.bounds); }
static void add_places(std::vector<Box> &places, const gait_area_def &area) { places.push_back(area.bounds); }
static void add_places(std::vector<Box> &places, const gait_link_def &link) {
    places.insert(places.end(), {{link.from, link.from}, {link.to, link.to}});
}

template <typename Key, typename Value>
static std::vector<Box> set(std::map<Key, Value> &things, const Setting<Key, Value> &setting) {
    std::vector<Box> places;
    if (auto old = things.extract(setting.key)) add_places(places, old.mapped());
    if (setting.value) add_places(places, things[setting.key] = *setting.value);
    return places;
}

std::vector<Box> Scenery::apply(const Edit &edit) {
    if (const auto *link = std::get_if<LinkEdit>(&edit)) return set(links, *link);
    if (const auto *area = std::get_if<AreaEdit>(&edit)) return set(areas, *area);
    const auto &change = std::get<FixtureEdit>(edit);
    gait_collider old = gait_world_collider_by_id(world.get(), change.key);
    if (old.id) check(world.get(), gait_collider_remove(world.get(), old));
    ladders.erase(change.key);
    one_ways.erase(change.key);
    if (change.value) place(change.key, *change.value);
    return set(fixtures, change);
}

gait_filter Scenery::solids_for(const Walker &walker) const {
    gait_filter filter{true, ~(1U << gait_world_find_layer(world.get(), TRIGGER_LAYER))};
    for (const std::string &layer : walker.ignores) {
        int index = gait_world_find_layer(world.get(), layer.c_str());
        if (index >= 0) filter.layers &= ~(1U << index);
    }
    return filter;
}

/* Queries take a one-way floor for a plain solid, so `cast` is made again without each that a pawn would pass through.
 * One that `lands` goes down, and stops on those that it starts clear of. A cast that fails starts inside. */
template <typename Cast> gait_hit Scenery::first_hit(const Walker &walker, bool lands, Cast cast) {
    gait_filter filter = solids_for(walker);
    std::vector<gait_collider> passed;
    while (true) {
        gait_hit hit{};
        if (cast(&filter, &hit) != GAIT_OK) hit.started_inside = true;
        if (!one_ways.count(hit.collider.id) || (lands && !hit.started_inside)) return hit;
        passed.push_back(hit.collider);
        filter.ignored_colliders = passed.data();
        filter.ignored_collider_count = passed.size();
    }
}

bool Scenery::is_clear(const Walker &walker, Vec from, Vec to) {
    gait_hit hit = first_hit(walker, false, [&](const gait_filter *filter, gait_hit *found) {
        return gait_world_raycast(world.get(), from, to, filter, found);
    });
    return !gait_hit_found(&hit) && !hit.started_inside;
}

std::optional<Vec> Scenery::ground_below(const Walker &walker, Vec from, double depth) {
    gait_hit hit = first_hit(walker, true, [&](const gait_filter *filter, gait_hit *found) {
        return gait_world_raycast(world.get(), from, raised(from, -depth), filter, found);
    });
    return gait_hit_found(&hit) && !hit.started_inside ? std::optional(hit.point) : std::nullopt;
}

Vec Scenery::settle(const Walker &walker, Vec point) {
    const int most_walls = 3;
    double radius = walker.radius(), slack = std::min(walker.step() + radius / 2, walker.height() / 2);
    gait_capsule upper_body{radius, walker.height() - slack};
    Vec moved = point;
    for (int walls = 0; walls <= most_walls; walls++) {
        Vec above = raised(moved, slack);
        gait_hit hit = first_hit(walker, true, [&](const gait_filter *filter, gait_hit *found) {
            return gait_world_sweep(world.get(), upper_body, above, raised(moved, -slack), filter, found);
        });
        if (!gait_hit_found(&hit)) break;
        // A one-way floor that is higher than a step is one that the walker stands under.
        if (one_ways.count(hit.collider.id) && hit.point.z > point.z + walker.step()) break;
        if (!hit.started_inside) return at_height(moved, hit.position.z);
        // The mesh's outline is simplified, so it can come a little nearer to a wall than the radius.
        Vec away = level(above - hit.point);
        if (length(away) < radius / 2) break;
        moved = moved + away * (1.01 * radius / length(away) - 1);
    }
    return ground_below(walker, raised(point, slack), 2 * slack).value_or(point);
}

void Scenery::tune_for(const Walker &walker) {
    if (tuned_for == walker.hash) return;
    gait_setting settings[GAIT_PARAMETER_COUNT];
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++) settings[i] = {gait_parameter(i), walker.values[i]};
    gait_profile_change change{"default", nullptr, settings, GAIT_PARAMETER_COUNT};
    check(world.get(), gait_world_tune(world.get(), &change, 1));
    check(world.get(), gait_world_set_gravity(world.get(), walker.gravity));
    tuned_for = walker.hash;
}

/* Steps until the probe arrives or fails. */
static bool walk_link(gait_world *world, gait_pawn probe, const Walker &walker, Vec from, const gait_waypoint &to,
                      double seconds) {
    const double settling = 0.25; // seconds in which the probe has to find its floor
    double dt = gait_world_describe(world).dt, lowest = std::min(from.z, to.position.z) - walker.height();
    gait_pawn_info info{};
    info.mode = GAIT_FALLING;
    for (int tick = 0; info.mode != GAIT_WALKING; tick++) {
        if (tick > 1 + settling / dt) return false;
        check(world, gait_world_step(world));
        check(world, gait_pawn_get(world, probe, &info));
    }

    gait_goal goal{to.position, {}, walker.radius()};
    const gait_waypoint route[] = {{from}, to};
    check(world, gait_pawn_go_to(world, probe, &goal));
    check(world, gait_pawn_set_route(world, probe, route, 2));
    for (int tick = 0; tick <= std::min(seconds, LONGEST_TRIAL) / dt; tick++) {
        check(world, gait_world_step(world));
        check(world, gait_pawn_get(world, probe, &info));
        if (info.position.z < lowest || info.position.z < walker.kill_z) return false;
        gait_route_info state;
        if (gait_pawn_get_route(world, probe, &state) != GAIT_OK) {
            Vec miss = info.position - to.position;
            return info.mode == GAIT_WALKING && length(level(miss)) <= 1.5 * walker.radius() &&
                   std::abs(miss.z) <= walker.radius();
        }
        if (state.need != GAIT_NEED_NONE) return false;
    }
    return false;
}

gait_pawn Scenery::spawn_probe(const Walker &walker, Vec position) {
    tune_for(walker);
    std::vector<const char *> ignores;
    for (const std::string &layer : walker.ignores)
        if (gait_world_find_layer(world.get(), layer.c_str()) >= 0) ignores.push_back(layer.c_str());
    gait_pawn_def def = gait_pawn_defaults();
    def.id = 1;
    def.position = position;
    def.ignores = ignores.data();
    def.ignore_count = ignores.size();
    // The last trial's probe is removed here, so that a failure in the middle of one leaves nothing in the way.
    gait_pawn probe = gait_world_pawn_by_id(world.get(), def.id);
    if (probe.id) check(world.get(), gait_pawn_remove(world.get(), probe));
    check(world.get(), gait_world_spawn(world.get(), &def, &probe));
    return probe;
}

bool Scenery::try_link(const Walker &walker, Vec from, const gait_waypoint &to, double seconds) {
    return walk_link(world.get(), spawn_probe(walker, from), walker, from, to, seconds);
}

bool Scenery::try_step(const Walker &walker, Vec from, Vec to) {
    double distance = length(level(to - from)), dt = gait_world_describe(world.get()).dt;
    if (distance == 0) return true;
    Vec ahead = level(to - from) * (1 / distance), aside{-ahead.y, ahead.x, 0}, start = settle(walker, from), position;
    auto gets_up = [&](Vec way) {
        gait_pawn probe = spawn_probe(walker, start);
        check(world.get(), gait_pawn_move(world.get(), probe, way.x, way.y, 0)); // it faces +X
        for (int tick = 0; tick < 3 + 5 * distance / walker.speed() / dt; tick++) {
            check(world.get(), gait_world_step(world.get()));
            check(world.get(), gait_pawn_get_position(world.get(), probe, &position));
            if (dot(position - to, ahead) >= -walker.radius() / 4) return true;
        }
        return false;
    };
    return gets_up(ahead) && gets_up(ahead * 0.8 + aside * 0.6) && gets_up(ahead * 0.8 - aside * 0.6);
}

} // namespace nav
