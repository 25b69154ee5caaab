#include "nav/search.hpp"

#include "nav/links.hpp"

#include <queue>
#include <unordered_set>
#include <utility>

namespace nav {

constexpr size_t MOST_VISITS = 100000;
constexpr size_t MOST_TILES = 2500; /* that are visited. With those round them they fit in a mesh, and so are kept */
constexpr double GREED = 1.1; /* on the estimate. A path may be this much dearer than the best, for far fewer visits */
constexpr double SNAP_REACH = 4;    /* radii to the side of an end, within which a place to stand is looked for */
constexpr size_t SHORTCUT_SPAN = 3; /* corners that one shortcut may leave out */

constexpr double FARTHEST_STAND_IN = 4; /* tiles from a goal that cannot be reached to the place that serves for it */
constexpr int MOST_GOALS = 4;           /* that are tried for one question: the goal, and such places */

/* Each time that it has made this many more visits, a search asks whether the goal is on an island. */
constexpr size_t VISITS_BETWEEN_DOUBTS = 400;
constexpr size_t MOST_ISLAND_TILES = 800; /* so that they fit in a mesh beside those that are visited */

namespace {

/* A polygon to visit, or a link out of it to take. */
struct Step {
    double estimate;
    Polygon *polygon;
    Link *link;

    bool operator<(const Step &other) const {
        if (estimate != other.estimate) return estimate > other.estimate;
        if (polygon != other.polygon) return polygon->rank > other.polygon->rank;
        return std::greater<>()(link, other.link); // both are in one array
    }
};

/* The start of a script's link that is cheaper than walking, and the least that the rest of the way can cost. */
struct Portal {
    Vec from, to;
    double cost, rest;
};

/* The polygons from which the goal is known to be reachable. */
struct Island {
    std::vector<Polygon *> polygons;
    std::unordered_set<const Polygon *> known;
    std::unordered_set<const Tile *> tiles;
    size_t walked = 0, linked = 0; /* how many have had their neighbours added, and the starts of their links */
    bool is_reached = false;       /* by the search from the start, so it is no island */
};

class Search {
  public:
    Search(Mesh &on, const Walker &whom, Place from, Place to)
        : mesh(on), walker(whom), reach(reach_of(on, whom)), start(from), goal(to), number(++on.workshop.searches) {}

    gait_path_outcome run();
    std::vector<gait_waypoint> waypoints();

    /* After a run that found nothing: whether the polygon is known to be out of the start's reach. */
    bool rules_out(const Polygon &polygon) const {
        return is_exhausted ? polygon.node.search != number : island.known.count(&polygon) > 0;
    }

    size_t visits = 0;

  private:
    void find_portals();
    double estimate(Vec from) const;
    bool improves(const Polygon &polygon, double cost) const;
    void enter(Polygon &polygon, Node node);
    void visit(Polygon &polygon);
    double cost_through(const Polygon &polygon, const Link &link) const;
    void take(Polygon &polygon, Link &link);
    bool goal_is_cut_off();
    void add_walk(std::vector<gait_waypoint> &route, std::vector<Place> corners);

    Mesh &mesh;
    const Walker &walker;
    Reach reach;
    Place start, goal;
    uint64_t number;
    size_t tiles_visited = 0;
    std::vector<Portal> portals;
    std::priority_queue<Step> open;
    Island island;
    bool is_exhausted = false; /* it has visited all that the start leads to */
};

/* Without these, the straight line to the goal would overestimate, and a teleporter behind the start be missed. */
void Search::find_portals() {
    std::vector<Portal> left;
    for (const auto &[key, link] : mesh.workshop.scenery.links) {
        if (link.cost >= length(link.to - link.from)) continue;
        left.push_back({link.from, link.to, link.cost, link.cost + length(goal.at - link.to)});
        if (link.both_ways) left.push_back({link.to, link.from, link.cost, link.cost + length(goal.at - link.from)});
    }
    while (!left.empty()) {
        auto best = std::min_element(left.begin(), left.end(), [](auto &a, auto &b) { return a.rest < b.rest; });
        Portal portal = *best;
        left.erase(best);
        if (portal.rest >= estimate(portal.from)) continue;
        portals.push_back(portal);
        for (Portal &other : left)
            other.rest = std::min(other.rest, other.cost + length(portal.from - other.to) + portal.rest);
    }
}

double Search::estimate(Vec from) const {
    double least = length(goal.at - from);
    for (const Portal &portal : portals) least = std::min(least, length(portal.from - from) + portal.rest);
    return least;
}

bool Search::improves(const Polygon &polygon, double cost) const {
    return polygon.node.search != number ||
           (!polygon.node.is_closed && cost < polygon.node.cost + estimate(polygon.node.at));
}

void Search::enter(Polygon &polygon, Node node) {
    double rest = estimate(node.at);
    if (!improves(polygon, node.cost + rest)) return;
    polygon.node = node;
    open.push({node.cost + rest * (&polygon == goal.polygon ? polygon.cost : GREED), &polygon, nullptr});
}

/* The point of an edge through which the way from `from` to `to` is shortest, seen from above. */
Vec crossing_point(Vec a, Vec b, Vec from, Vec to) {
    Vec along = level(b - a), across{-along.y, along.x, 0};
    double before = std::abs(dot(across, from - a)), after = std::abs(dot(across, to - a));
    if (before + after == 0) return a;
    Vec meeting = from + (to - from) * (before / (before + after));
    return a + (b - a) * std::clamp(dot(meeting - a, along) / dot(along, along), 0.0, 1.0);
}

double Search::cost_through(const Polygon &polygon, const Link &link) const {
    return polygon.node.cost + length(link.from - polygon.node.at) * polygon.cost + cost_of(mesh, walker, link);
}

void Search::visit(Polygon &polygon) {
    polygon.node.is_closed = true;
    visits++;
    tiles_visited += std::exchange(polygon.tile->search, number) != number;
    Vec here = polygon.node.at;
    mesh.for_neighbours(polygon, [&](Polygon &next, Vec a, Vec b) {
        if (next.node.search == number && next.node.is_closed) return;
        Vec at = crossing_point(a, b, here, goal.at);
        enter(next, {number, polygon.node.cost + length(at - here) * polygon.cost, at, &polygon});
    });
    for (Link &link : links_from(mesh, polygon, reach)) {
        const Polygon *end = link.to.polygon;
        if (end && end->node.search == number && end->node.is_closed) continue;
        double cost = cost_through(polygon, link);
        if (std::isfinite(cost)) open.push({cost + GREED * estimate(link.to.at), &polygon, &link});
    }
}

void Search::take(Polygon &polygon, Link &link) {
    std::optional<Place> end = link.to.polygon ? link.to : locate_end(mesh, link.to.at);
    double cost = cost_through(polygon, link);
    if (end && improves(*end->polygon, cost + estimate(end->at)) && prove(mesh, walker, polygon, link).works)
        enter(*end->polygon, {number, cost, end->at, &polygon, &link});
}

/* Floods backward from the goal, a little further at each call. Without this, a goal in a locked room would have the
 * whole level built and searched. */
bool Search::goal_is_cut_off() {
    auto add = [&](Polygon &polygon) {
        if (!island.known.insert(&polygon).second) return;
        island.polygons.push_back(&polygon);
        island.tiles.insert(polygon.tile);
        island.is_reached |= polygon.node.search == number;
    };
    auto must_stop = [&] {
        return island.is_reached || island.polygons.size() > visits / 2 || island.tiles.size() > MOST_ISLAND_TILES;
    };
    add(*goal.polygon);
    for (; island.linked < island.polygons.size(); island.linked++) {
        // Walking is cheap to follow, so all of it comes before the next links.
        for (; island.walked < island.polygons.size() && !must_stop(); island.walked++)
            mesh.for_neighbours(*island.polygons[island.walked], [&](Polygon &next, Vec, Vec) { add(next); });
        if (must_stop()) return false;
        Polygon *end = island.polygons[island.linked];
        double margin = std::max(reach.across, 8 * mesh.body.radius());
        Box near = grown(end->bounds, {margin, margin, INFINITY});
        auto follow_back = [&](Vec from, Vec to) {
            std::optional<Place> place = touch(near, {to, to}) ? locate_end(mesh, to) : std::nullopt;
            if (place && place->polygon == end && (place = locate_end(mesh, from))) add(*place->polygon);
        };
        for (const auto &[key, link] : mesh.workshop.scenery.links) {
            follow_back(link.from, link.to);
            if (link.both_ways) follow_back(link.to, link.from);
        }
        for (Polygon *other : mesh.polygons_in(near)) {
            if (island.known.count(other)) continue;
            for (Link &link : links_from(mesh, *other, reach))
                if (link.to.polygon == end && !island.known.count(other) &&
                    std::isfinite(cost_of(mesh, walker, link)) && prove(mesh, walker, *other, link).works)
                    add(*other);
        }
    }
    return true;
}

gait_path_outcome Search::run() {
    find_portals();
    enter(*start.polygon, {number, 0, start.at});
    while (!open.empty()) {
        Step step = open.top();
        open.pop();
        if (step.link) {
            take(*step.polygon, *step.link);
        } else if (step.polygon == goal.polygon) {
            return GAIT_PATH_FOUND;
        } else if (!step.polygon->node.is_closed) {
            visit(*step.polygon);
            if (visits % VISITS_BETWEEN_DOUBTS == 0 && goal_is_cut_off()) return GAIT_PATH_NONE;
            if (visits == MOST_VISITS || tiles_visited == MOST_TILES) return GAIT_PATH_TOO_FAR;
        }
    }
    is_exhausted = true;
    return GAIT_PATH_NONE;
}

/* Adds all but the first corner. A row of polygons can bend where nothing is in the way, and such corners are cut. */
void Search::add_walk(std::vector<gait_waypoint> &route, std::vector<Place> corners) {
    for (size_t at = 0; at + 1 < corners.size();) {
        size_t next = std::min(at + 1 + SHORTCUT_SPAN, corners.size() - 1);
        while (next > at + 1 && !mesh.is_straight_walk(corners[at], corners[next].at, 1)) next--;
        Vec corner = mesh.workshop.scenery.settle(walker, corners[next].at);
        if (length(corner - route.back().position) > walker.radius() / 100) route.push_back({corner});
        at = next;
    }
}

std::vector<gait_waypoint> Search::waypoints() {
    std::vector<Polygon *> chain;
    for (Polygon *polygon = goal.polygon; polygon; polygon = polygon->node.parent) chain.push_back(polygon);
    std::reverse(chain.begin(), chain.end());

    std::vector<gait_waypoint> route{{mesh.workshop.scenery.settle(walker, start.at)}};
    std::vector<dtPolyRef> corridor;
    Vec from = start.at;
    for (Polygon *polygon : chain) {
        if (Link *link = polygon->node.link) {
            Proof proof = prove(mesh, walker, *polygon->node.parent, *link);
            std::vector<Place> corners = mesh.pull_string(corridor, from, link->from);
            if (length(level(proof.start - link->from)) > 0) corners.push_back({nullptr, proof.start});
            add_walk(route, std::move(corners));
            if (route.size() > 1 && route.back().action == GAIT_ROUTE_WALK) route.back().position = proof.start;
            route.push_back(proof.end);
            corridor.clear();
            from = polygon->node.at;
        }
        corridor.push_back(polygon->ref);
    }
    add_walk(route, mesh.pull_string(corridor, from, goal.at));
    if (route.size() == 1) route.push_back(route[0]);
    return route;
}

/* The places within reach of a goal from which it can be seen, nearest first. */
std::vector<Place> places_round(Mesh &mesh, const Question &question) {
    double within = std::min(question.within, FARTHEST_STAND_IN * mesh.tile_size()), eyes = 0.9 * mesh.body.height();
    std::vector<Place> places;
    for (Polygon *polygon : mesh.polygons_in(box_around(question.to, within))) {
        Vec at = mesh.closest(*polygon, question.to);
        if (length(at - question.to) <= within &&
            mesh.workshop.scenery.is_clear(question.walker, raised(at, eyes), raised(question.to, eyes)))
            places.push_back({polygon, at});
    }
    std::stable_sort(places.begin(), places.end(),
                     [&](Place a, Place b) { return length(a.at - question.to) < length(b.at - question.to); });
    return places;
}

} // namespace

Answer find_path(Mesh &mesh, const Question &question) {
    double reach = SNAP_REACH * question.walker.radius();
    std::optional<Place> start = mesh.locate(question.from, reach);
    if (!start) start = mesh.locate(question.from, 3 * reach); // it may be on a ledge too narrow for the mesh
    if (!start) return {GAIT_PATH_NO_START};
    std::optional<Place> goal = mesh.locate(question.to, reach);
    if (!goal && question.within > 0) goal = mesh.nearest(question.to, std::min(question.within, mesh.tile_size()));
    if (!goal) return {GAIT_PATH_NO_GOAL};

    // A goal that cannot be reached, on a crate or over a chasm, may yet be come near enough to.
    Answer answer{GAIT_PATH_NONE};
    std::vector<Place> goals{*goal};
    for (int tries = 0; tries < MOST_GOALS && !goals.empty(); tries++) {
        Search search(mesh, question.walker, *start, goals.front());
        answer.outcome = search.run();
        answer.work += search.visits;
        if (answer.outcome == GAIT_PATH_FOUND) answer.waypoints = search.waypoints();
        if (answer.outcome != GAIT_PATH_NONE || question.within == 0) break;
        if (tries == 0) goals = places_round(mesh, question);
        auto is_out = [&](Place place) { return search.rules_out(*place.polygon); };
        goals.erase(std::remove_if(goals.begin(), goals.end(), is_out), goals.end());
    }
    if (answer.waypoints.size() > GAIT_MAX_WAYPOINTS) answer = {GAIT_PATH_TOO_FAR, {}, answer.work};
    return answer;
}

} // namespace nav
