/* This file is the C interface: it checks arguments, and turns exceptions into statuses. */
#include "nav/dispatcher.hpp"
#include "nav/scatter.hpp"

#include <cstdio>
#include <cstring>

using namespace nav;

constexpr double FARTHEST_LOOK = 8; /* tiles from a position within which gait_nav_nearest looks */

struct gait_nav {
    explicit gait_nav(gait_world *world) : dispatcher(world) {}

    Dispatcher dispatcher;
    gait_error error{};
    std::map<uint32_t, std::pair<std::string, gait_link_def>> links;
    std::map<std::string, gait_area_def> areas;
    std::map<uint64_t, std::shared_ptr<Job>> tickets;
    uint64_t last_ticket = 0;

    /* What the last call gave out. */
    std::vector<gait_waypoint> waypoints;
    std::vector<Vec> edges;
};

template <typename Work> static gait_status guarded(gait_nav *self, Work work) {
    auto fail = [&](gait_status status, const char *message) {
        snprintf(self->error.message, sizeof self->error.message, "%s", message);
        return self->error.status = status;
    };
    try {
        work();
        return GAIT_OK;
    } catch (const Failure &failure) {
        return fail(failure.status, failure.message.c_str());
    } catch (const std::bad_alloc &) {
        return fail(GAIT_NO_MEMORY, "out of memory");
    } catch (const std::system_error &) {
        return fail(GAIT_NO_MEMORY, "cannot start a thread for planning");
    }
}

static void check_range(const char *what, double value, double min, double max) {
    if (value >= min && value <= max) return;
    char message[200];
    snprintf(message, sizeof message, "%s is %.10g, out of the range %.10g to %.10g", what, value, min, max);
    throw Failure{GAIT_INVALID, message};
}

static Vec checked(const char *what, Vec point) {
    for (double part : {point.x, point.y, point.z}) check_range(what, part, -GAIT_MAX_COORDINATE, GAIT_MAX_COORDINATE);
    return point;
}

static std::string checked_name(const char *name) {
    check_range("the length of the name", name ? double(strlen(name)) : 0, 1, GAIT_MAX_NAME);
    return name;
}

/* Every question starts here, so that it is answered for the world as it is now. */
static Walker prepare(gait_nav *self, gait_walker who) {
    self->dispatcher.catch_up();
    return read_walker(self->dispatcher.world, who);
}

static Question question_of(gait_nav *self, gait_walker who, Vec from, Vec to) {
    return {prepare(self, who), checked("a coordinate of from", from), checked("a coordinate of to", to), 0};
}

static gait_path path_of(gait_nav *self, Answer answer) {
    self->waypoints = std::move(answer.waypoints);
    return {answer.outcome, self->waypoints.data(), self->waypoints.size()};
}

gait_arrive_reason gait_path_reason(gait_path_outcome outcome) {
    switch (outcome) {
    case GAIT_PATH_NONE: return GAIT_REASON_NO_PATH;
    case GAIT_PATH_NO_START: return GAIT_REASON_START_OFF_MESH;
    case GAIT_PATH_NO_GOAL: return GAIT_REASON_GOAL_OFF_MESH;
    case GAIT_PATH_TOO_FAR: return GAIT_REASON_TOO_FAR;
    default: return GAIT_REASON_NONE;
    }
}

gait_nav *gait_nav_create(gait_world *world) {
    try {
        return new gait_nav(world);
    } catch (const std::bad_alloc &) {
        return nullptr;
    }
}

void gait_nav_destroy(gait_nav *self) { delete self; }
const gait_error *gait_nav_error(const gait_nav *self) { return &self->error; }
void gait_nav_set_background(gait_nav *self, bool on) { self->dispatcher.in_background = on; }
gait_nav_info gait_nav_describe(const gait_nav *self) { return self->dispatcher.planner.describe(); }

gait_status gait_nav_update(gait_nav *self) {
    return guarded(self, [&] { self->dispatcher.update(); });
}

gait_status gait_nav_restored(gait_nav *self) {
    return guarded(self, [&] { self->dispatcher.start_over(); });
}

gait_status gait_nav_find_path(gait_nav *self, gait_walker who, gait_vec from, gait_vec to, gait_path *path) {
    return guarded(self,
                   [&] { *path = path_of(self, self->dispatcher.planner.answer(question_of(self, who, from, to))); });
}

gait_status gait_nav_begin_path(gait_nav *self, gait_walker who, gait_vec from, gait_vec to, gait_path *path) {
    return guarded(self, [&] {
        Planner &planner = self->dispatcher.planner;
        Question question = question_of(self, who, from, to);
        if (std::optional<Answer> answer = planner.answer_if_ready(question)) {
            *path = path_of(self, std::move(*answer));
            return;
        }
        self->tickets.emplace(++self->last_ticket, planner.submit(std::move(question)));
        *path = {GAIT_PATH_PENDING, nullptr, 0, self->last_ticket};
    });
}

gait_status gait_nav_poll_path(gait_nav *self, uint64_t ticket, gait_path *path) {
    return guarded(self, [&] {
        auto found = self->tickets.find(ticket);
        if (found == self->tickets.end()) throw Failure{GAIT_NOT_FOUND, "no path is pending under that ticket"};
        *path = {GAIT_PATH_PENDING, nullptr, 0, ticket};
        if (!found->second->is_done) return;
        std::shared_ptr<Job> job = std::move(self->tickets.extract(found).mapped());
        if (job->failure) throw Failure(*job->failure);
        *path = path_of(self, std::move(job->answer));
    });
}

gait_status gait_nav_nearest(gait_nav *self, gait_walker who, gait_vec position, double within, gait_spot *spot) {
    return guarded(self, [&] {
        checked("a coordinate of the position", position);
        check_range("within", within, 0, INFINITY);
        Walker walker = prepare(self, who);
        self->dispatcher.planner.with_mesh(walker, [&](Mesh &mesh) {
            std::optional<Place> place = mesh.nearest(position, std::min(within, FARTHEST_LOOK * mesh.tile_size()));
            *spot = place ? gait_spot{true, mesh.workshop.scenery.settle(walker, place->at)} : gait_spot{};
        });
    });
}

gait_status gait_nav_random(gait_nav *self, gait_walker who, const gait_scatter *scatter, gait_spot *spot) {
    return guarded(self, [&] {
        if (scatter->near) checked("a coordinate of near", *scatter->near);
        if (scatter->near) check_range("within", scatter->within, 0, INFINITY);
        if (scatter->reachable_from) checked("a coordinate of reachable_from", *scatter->reachable_from);
        Walker walker = prepare(self, who);
        self->dispatcher.planner.with_mesh(walker, [&](Mesh &mesh) {
            std::optional<Vec> place = random_place(mesh, walker, *scatter);
            *spot = {place.has_value(), place.value_or(Vec{})};
        });
    });
}

gait_status gait_nav_set_link(gait_nav *self, const char *name, const gait_link_def *def) {
    return guarded(self, [&] {
        std::string key = checked_name(name);
        auto number = uint32_t(hash_bytes(key.data(), key.size()));
        auto old = self->links.find(number);
        bool exists = old != self->links.end() && old->second.first == key;
        if (def) {
            checked("a coordinate of from", def->from), checked("a coordinate of to", def->to);
            check_range("cost", def->cost, 0, GAIT_NAV_MAX_COST);
            check_range("the number of links", double(self->links.size() + !exists), 0, GAIT_NAV_MAX_LINKS);
            if (old != self->links.end() && !exists)
                throw Failure{GAIT_INVALID,
                              "the name has the same hash as that of the link '" + old->second.first + "'"};
        }
        if (exists) {
            const gait_link_def &was = old->second.second;
            if (def && was.from == def->from && was.to == def->to && was.cost == def->cost &&
                was.both_ways == def->both_ways)
                return;
            self->dispatcher.note_change({was.from, was.from});
            self->dispatcher.note_change({was.to, was.to});
            self->links.erase(old);
        }
        if (def) self->links[number] = {key, *def};
        if (def || exists) self->dispatcher.planner.edit(LinkEdit{number, def ? std::optional(*def) : std::nullopt});
    });
}

gait_status gait_nav_set_area(gait_nav *self, const char *name, const gait_area_def *def) {
    return guarded(self, [&] {
        std::string key = checked_name(name);
        auto old = self->areas.find(key);
        bool exists = old != self->areas.end();
        if (def) {
            Vec size = checked("a coordinate of the area", def->bounds.max) -
                       checked("a coordinate of the area", def->bounds.min);
            check_range("the area's size", std::min({size.x, size.y, size.z}), 0, INFINITY);
            if (def->cost != INFINITY) check_range("cost", def->cost, 1, GAIT_NAV_MAX_COST);
            check_range("the number of areas", double(self->areas.size() + !exists), 0, GAIT_NAV_MAX_AREAS);
        }
        if (exists) {
            const gait_area_def &was = old->second;
            if (def && was.bounds.min == def->bounds.min && was.bounds.max == def->bounds.max && was.cost == def->cost)
                return;
            self->areas.erase(old);
        }
        if (def) self->areas[key] = *def, self->dispatcher.note_change(def->bounds);
        self->dispatcher.planner.edit(AreaEdit{key, def ? std::optional(*def) : std::nullopt});
    });
}

const char *gait_nav_link_name(const gait_nav *self, uint32_t link) {
    auto found = self->links.find(link);
    return found == self->links.end() ? nullptr : found->second.first.c_str();
}

static void draw_polygon(gait_nav *self, const Mesh &mesh, const Polygon &polygon, size_t index) {
    for (int edge = 0; edge < polygon.detour->vertCount; edge++) {
        size_t neighbour = polygon.detour->neis[edge]; // its index plus 1, so a shared edge is drawn by one of the two
        if (neighbour == 0 || neighbour > index)
            self->edges.insert(self->edges.end(), {mesh.corner(polygon, edge), mesh.corner(polygon, edge + 1)});
    }
    for (const LinkSet &set : polygon.link_sets)
        for (const Link &link : set.links)
            if (!link.proofs.empty() && link.proofs.back().works)
                self->waypoints.insert(self->waypoints.end(), {{link.proofs.back().start}, link.proofs.back().end});
}

gait_status gait_nav_draw(gait_nav *self, size_t limit, gait_nav_drawing *drawing) {
    return guarded(self, [&] {
        self->edges.clear(), self->waypoints.clear();
        self->dispatcher.planner.with_last_mesh([&](const Mesh &mesh) {
            for (const auto &[key, tile] : mesh.tiles)
                for (size_t i = 0; i < tile.polygons.size() && self->edges.size() / 2 + DT_VERTS_PER_POLYGON <= limit;
                     i++)
                    draw_polygon(self, mesh, tile.polygons[i], i);
        });
        for (const auto &[number, link] : self->links)
            self->waypoints.insert(self->waypoints.end(),
                                   {{link.second.from}, {link.second.to, 0, GAIT_ROUTE_SCRIPT, number}});
        *drawing = {self->edges.data(), self->edges.size() / 2, self->waypoints.data(), self->waypoints.size() / 2};
    });
}
