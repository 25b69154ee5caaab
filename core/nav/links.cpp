#include "nav/links.hpp"

#include <numeric>

namespace nav {

constexpr double DEEPEST_DROP = 6;   /* heights of the walker, unless it can jump higher than that */
constexpr double LONGEST_LINK = 2;   /* tiles */
constexpr double SAMPLE_SPACING = 4; /* radii between the places on an edge from which links are looked for */
constexpr double START_SLACK =
    2; /* cm: a real pawn starts only near the place, so a link must work from behind it too */
constexpr size_t KEPT_LINK_SETS = 8, KEPT_PROOFS = 16;

/* Seconds that are added to a link's cost. A pawn has to stop for one, and only one pawn can take it at a time. */
constexpr double DROP_PENALTY = 1, JUMP_PENALTY = 3, LADDER_PENALTY = 2;

/* How far the walker can get, level, by a jump that ends `rise` higher. It is negative if it cannot get that high. */
static double jump_length(const Walker &walker, double rise) {
    double gravity = walker.fall_acceleration(), height = walker.jump_height();
    // The round foot catches a ledge that the jump falls a little short of.
    if (gravity <= 0 || rise > std::max(height + walker.radius() / 2, walker.step())) return -1;
    double seconds = std::sqrt(2 * height / gravity) + std::sqrt(2 * std::max(0.0, height - rise) / gravity);
    return walker.speed() * seconds + 6 * walker.radius();
}

Reach reach_of(const Mesh &mesh, const Walker &walker) {
    auto rounded = [&](double size) { return std::ceil(size / (4 * walker.radius())) * 4 * walker.radius(); };
    double up = std::min(walker.jump_height() + walker.radius(), LONGEST_LINK * mesh.tile_size());
    return {std::min(rounded(std::max(0.0, jump_length(walker, -walker.height()))), LONGEST_LINK * mesh.tile_size()),
            rounded(up), rounded(std::max(up, DEEPEST_DROP * walker.height()))};
}

namespace {
/* Where a level ray is over a polygon, in cm along it. */
struct Crossing {
    double enter, leave;
    int edge; /* by which it enters, or -1 if it starts over the polygon */
};
} // namespace

static std::optional<Crossing> cross(const Mesh &mesh, const Polygon &polygon, Vec from, Vec way, double reach) {
    Crossing crossing{0, reach, -1};
    for (int edge = 0; edge < polygon.detour->vertCount; edge++) {
        Vec a = mesh.corner(polygon, edge), b = mesh.corner(polygon, edge + 1), outward{a.y - b.y, b.x - a.x, 0};
        double outside = dot(outward, from - a), leaving = dot(outward, way);
        if (leaving == 0 && outside > 0) return {};
        if (leaving > 0) crossing.leave = std::min(crossing.leave, -outside / leaving);
        if (leaving < 0 && -outside / leaving > crossing.enter) crossing = {-outside / leaving, crossing.leave, edge};
    }
    return crossing.enter < crossing.leave ? std::optional(crossing) : std::nullopt;
}

/* Adds a link to each floor that begins along the ray, or that runs on beneath its start. */
static void add_landings(Mesh &mesh, Place from, Vec way, const Reach &reach, const std::vector<Polygon *> &near,
                         std::vector<Link> &links) {
    double radius = mesh.body.radius(), clear_of_edge = 3 * radius;
    Box swept = joined(box_around(from.at, 0), box_around(from.at + way * reach.across, 0));
    swept.min.z -= reach.down, swept.max.z += reach.up;
    for (Polygon *polygon : near) {
        if (polygon == from.polygon || !touch(polygon->bounds, swept)) continue;
        std::optional<Crossing> crossing = cross(mesh, *polygon, from.at, way, reach.across);
        if (!crossing) continue;
        bool begins = crossing->edge >= 0 && mesh.is_outline(*polygon, crossing->edge);
        bool is_beneath = crossing->enter <= clear_of_edge && crossing->leave > clear_of_edge;
        if (!begins && !is_beneath) continue;
        double distance = crossing->enter + std::min(radius / 2, (crossing->leave - crossing->enter) / 2);
        if (is_beneath) distance = std::max(distance, clear_of_edge);
        Vec to = mesh.closest(*polygon, from.at + way * distance);
        double rise = to.z - from.at.z;
        if (rise > reach.up || rise < -reach.down || (!begins && rise > -mesh.body.step())) continue;
        if (!mesh.is_straight_walk(from, to, INFINITY)) links.push_back({GAIT_ROUTE_JUMP, from.at, {polygon, to}});
    }
}

static std::vector<Link> find_jumps(Mesh &mesh, Polygon &polygon, const Reach &reach) {
    double spacing = SAMPLE_SPACING * mesh.body.radius();
    std::vector<Link> found;
    std::vector<Polygon *> near;
    for (int edge = 0; edge < polygon.detour->vertCount; edge++) {
        if (!mesh.is_outline(polygon, edge)) continue;
        if (near.empty())
            near = mesh.polygons_in({polygon.bounds.min - Vec{reach.across, reach.across, reach.down},
                                     polygon.bounds.max + Vec{reach.across, reach.across, reach.up}});
        Vec a = mesh.corner(polygon, edge), b = mesh.corner(polygon, edge + 1);
        double size = length(level(b - a));
        Vec along = level(b - a) * (1 / size), outward{-along.y, along.x, 0};
        auto look = [&](double share, Vec way) {
            Vec at = mesh.closest(polygon, a + (b - a) * share - outward * (mesh.body.radius() / 50));
            add_landings(mesh, {&polygon, at}, way, reach, near, found);
        };
        int samples = 1 + int(size / spacing);
        for (int i = 0; i < samples; i++) look((i + 0.5) / samples, outward);
        // These two fan out by 37 degrees, and find what lies off a corner.
        double inset = std::min(0.5, mesh.body.radius() / 2 / size);
        look(inset, outward * 0.8 - along * 0.6);
        look(1 - inset, outward * 0.8 + along * 0.6);
    }

    // Of links that lie side by side and end in the same polygon, the shortest is kept.
    std::stable_sort(found.begin(), found.end(),
                     [](const Link &a, const Link &b) { return length(a.to.at - a.from) < length(b.to.at - b.from); });
    std::vector<Link> kept;
    for (const Link &link : found) {
        auto is_alike = [&](const Link &other) {
            return other.to.polygon == link.to.polygon && length(other.from - link.from) < spacing / 2;
        };
        if (std::none_of(kept.begin(), kept.end(), is_alike)) kept.push_back(link);
    }
    return kept;
}

static void add_ladder(Mesh &mesh, Polygon &polygon, const LadderSide &side, std::vector<Link> &links) {
    const Walker &body = mesh.body;
    double radius = body.radius();
    Vec foot = side.foot - side.inward * (1.5 * radius), top = side.top + side.inward * (2 * radius);
    auto shaft_at = [&](Vec end) {
        return grown({at_height(end, side.foot.z - body.height()), at_height(end, side.top.z + radius + body.step())},
                     {radius, radius, 0});
    };
    for (bool climbs : {true, false}) {
        Vec here = climbs ? foot : top, there = climbs ? top : foot;
        if (!touch(polygon.bounds, shaft_at(here))) continue;
        Vec from = mesh.closest(polygon, here);
        if (length(level(from - here)) > radius) continue;
        mesh.longest_link = std::max(mesh.longest_link, length(level(top - foot)) + 2 * radius);
        for (Polygon *other : mesh.polygons_in(shaft_at(there))) {
            Vec to = mesh.closest(*other, there);
            if (length(level(to - there)) <= radius && (to.z - from.z) * (climbs ? 1 : -1) > body.step())
                links.push_back({GAIT_ROUTE_LADDER, from, {other, to}});
        }
    }
}

/* The middle of what two polygons share, seen from above. */
static std::optional<Vec> shared_middle(const Mesh &mesh, const Polygon &one, const Polygon &other) {
    std::vector<Vec> shared(one.detour->vertCount);
    for (int i = 0; i < one.detour->vertCount; i++) shared[i] = mesh.corner(one, i);
    for (int edge = 0; edge < other.detour->vertCount; edge++) {
        Vec a = mesh.corner(other, edge), b = mesh.corner(other, edge + 1), inward{b.y - a.y, a.x - b.x, 0};
        clip(shared, [&](Vec point) { return dot(inward, point - a) - length(inward) * mesh.body.radius() / 50; });
    }
    if (shared.empty()) return {};
    return std::accumulate(shared.begin(), shared.end(), Vec{}) * (1.0 / double(shared.size()));
}

/* Adds the jumps straight up onto one-way floors, and the drops straight down through them. */
static void add_one_way_links(Mesh &mesh, Polygon &polygon, const Reach &reach, std::vector<Link> &links) {
    const Scenery &scenery = mesh.workshop.scenery;
    Box column{raised(polygon.bounds.min, -reach.down), raised(polygon.bounds.max, reach.up)};
    std::vector<Box> floors;
    for (uint32_t id : scenery.one_ways) {
        Box floor = grown(scenery.fixtures.at(id).bounds, {0, 0, mesh.body.radius()});
        if (touch(floor, column)) floors.push_back(floor);
    }
    if (floors.empty()) return;
    for (Polygon &other : polygon.tile->polygons) {
        if (&other == &polygon || !touch(other.bounds, column)) continue;
        std::optional<Vec> middle = shared_middle(mesh, polygon, other);
        if (!middle) continue;
        Vec from = mesh.closest(polygon, *middle), to = mesh.closest(other, *middle), top = from.z > to.z ? from : to;
        if (std::any_of(floors.begin(), floors.end(), [&](const Box &floor) { return touch(floor, {top, top}); }))
            links.push_back({GAIT_ROUTE_JUMP, from, {&other, to}});
    }
}

static void add_script_link(Mesh &mesh, Polygon &polygon, uint32_t number, Vec from, Vec to, std::vector<Link> &links) {
    double margin = 4 * mesh.body.radius();
    if (!touch(grown(polygon.bounds, {margin, margin, INFINITY}), {from, from})) return;
    std::optional<Place> start = locate_end(mesh, from);
    if (start && start->polygon == &polygon) links.push_back({GAIT_ROUTE_SCRIPT, start->at, {nullptr, to}, number});
}

std::vector<Link> &links_from(Mesh &mesh, Polygon &polygon, const Reach &reach) {
    for (LinkSet &set : polygon.link_sets)
        if (set.reach == reach) return set.links;
    const Scenery &scenery = mesh.workshop.scenery;
    mesh.longest_link = std::max(mesh.longest_link, reach.across + 8 * mesh.body.radius());
    std::vector<Link> links = find_jumps(mesh, polygon, reach);
    add_one_way_links(mesh, polygon, reach, links);
    for (const auto &[id, sides] : scenery.ladders)
        if (!mesh.body.passes_through(scenery.fixtures.at(id).layer))
            for (const LadderSide &side : sides) add_ladder(mesh, polygon, side, links);

    // A link must not lead through an area that is closed.
    for (const auto &[name, area] : scenery.areas) {
        if (!std::isinf(area.cost)) continue;
        Box closed = grown(area.bounds, {0, 0, mesh.body.step()});
        auto crosses = [&](const Link &link) { return segment_touches(link.from, link.to.at, closed); };
        links.erase(std::remove_if(links.begin(), links.end(), crosses), links.end());
    }
    for (const auto &[number, link] : scenery.links) {
        add_script_link(mesh, polygon, number, link.from, link.to, links);
        if (link.both_ways) add_script_link(mesh, polygon, number, link.to, link.from, links);
    }
    if (polygon.link_sets.size() == KEPT_LINK_SETS) polygon.link_sets.erase(polygon.link_sets.begin());
    polygon.link_sets.push_back({reach, std::move(links)});
    return polygon.link_sets.back().links;
}

/* Whether walking off the edge might be enough. A gap that is only too narrow for the mesh counts too. */
static bool may_drop(const Walker &walker, Vec way) {
    double fall = std::sqrt(2 * std::max(0.0, -way.z) / std::max(walker.fall_acceleration(), 1.0));
    return way.z <= walker.step() && length(level(way)) <= walker.speed() * fall + 6 * walker.radius();
}

double cost_of(const Mesh &mesh, const Walker &walker, const Link &link) {
    Vec way = link.to.at - link.from;
    if (link.action == GAIT_ROUTE_SCRIPT) return mesh.workshop.scenery.links.at(link.number).cost;
    if (link.action == GAIT_ROUTE_LADDER) {
        double pace = walker.values[GAIT_CLIMB_SPEED];
        return pace > 0 ? length(way) + (std::abs(way.z) / pace + LADDER_PENALTY) * walker.speed() : INFINITY;
    }
    if (length(level(way)) > jump_length(walker, way.z)) return INFINITY;
    bool is_drop = way.z < -walker.step() && may_drop(walker, way);
    return length(way) * link.to.polygon->cost + (is_drop ? DROP_PENALTY : JUMP_PENALTY) * walker.speed();
}

/* Most links that are found lead through a wall or a floor, which a few rays show far sooner than a trial. */
static bool has_room(Scenery &scenery, const Walker &walker, Vec from, Vec to, double height) {
    Vec over_from = at_height(from, height), over_to = at_height(to, height);
    return scenery.is_clear(walker, over_from, over_to) &&
           scenery.is_clear(walker, raised(from, walker.radius()), over_from) &&
           scenery.is_clear(walker, raised(to, walker.radius()), over_to);
}

static bool try_jump(Mesh &mesh, const Walker &walker, Place edge, Proof &proof) {
    Scenery &scenery = mesh.workshop.scenery;
    Vec to = proof.end.position, way = to - edge.at, ahead = level(way) * (1 / std::max(length(level(way)), 1e-6));
    double radius = walker.radius(), gravity = std::max(walker.fall_acceleration(), 1.0);
    double seconds = 2 + 2 * std::sqrt(2 * (walker.jump_height() + std::abs(way.z)) / gravity) +
                     length(level(way)) / std::max(walker.speed(), 1.0);
    bool has_low_way = has_room(scenery, walker, edge.at, to, std::max(edge.at.z, to.z) + walker.height() / 2);
    auto works = [&]() {
        return scenery.try_link(walker, proof.start, proof.end, seconds) &&
               scenery.try_link(walker, scenery.settle(walker, proof.start - ahead * START_SLACK), proof.end, seconds);
    };

    proof.end.action = GAIT_ROUTE_DROP;
    if (has_low_way && may_drop(walker, way) && works()) return true;
    if (walker.jump_height() <= 0) return false;
    if (!has_low_way && !has_room(scenery, walker, edge.at, to, edge.at.z + walker.jump_height() + radius))
        return false;

    // It jumps from a stand, then from the very edge, which is a radius beyond the mesh, and then after a full run.
    proof.end.action = GAIT_ROUTE_JUMP;
    for (double run_up : {0.0, radius}) {
        proof.end.run_up = run_up;
        if (works()) return true;
    }
    double run = walker.speed() * walker.speed() / (2 * std::max(walker.values[GAIT_ACCELERATION], 1.0));
    Vec start = scenery.settle(walker, edge.at - ahead * std::min(run, 8 * radius));
    if (!mesh.is_straight_walk(edge, start, INFINITY)) return false;
    proof.start = start;
    proof.end.run_up = length(level(edge.at - start)) + (way.z > walker.step() ? 0 : radius);
    return works();
}

Proof prove(Mesh &mesh, const Walker &walker, Polygon &polygon, Link &link) {
    Scenery &scenery = mesh.workshop.scenery;
    if (link.action == GAIT_ROUTE_SCRIPT)
        return {walker.hash, true, link.from, {link.to.at, 0, link.action, link.number}};
    for (const Proof &proof : link.proofs)
        if (proof.walker == walker.hash) return proof;

    mesh.workshop.before_slow_work();
    Proof proof{walker.hash,
                false,
                scenery.settle(walker, link.from),
                {scenery.settle(walker, link.to.at), 0, link.action, stamp_of(walker)}};
    if (link.action == GAIT_ROUTE_LADDER) {
        double seconds = 4 + 1.5 * std::abs(link.to.at.z - link.from.z) / walker.values[GAIT_CLIMB_SPEED];
        proof.works = scenery.try_link(walker, proof.start, proof.end, seconds);
    } else {
        proof.works = try_jump(mesh, walker, {&polygon, proof.start}, proof);
    }
    if (link.proofs.size() == KEPT_PROOFS) link.proofs.erase(link.proofs.begin());
    link.proofs.push_back(proof);
    mesh.workshop.links_tried++;
    mesh.workshop.revision += proof.works;
    return proof;
}

} // namespace nav
