#include "nav/dispatcher.hpp"

#include "nav/links.hpp"

#include <utility>

namespace nav {

/* The budget of one tick, in polygons visited. A search that has begun is always finished. */
constexpr size_t TICK_BUDGET = 8192, SEARCH_OVERHEAD = 64;
constexpr size_t MOST_ERRANDS = 128;
constexpr size_t MOST_CHANGES = 32;    /* that are kept apart; further ones are joined to the last */
constexpr double LINK_NOTICE = 8;      /* radii from a link at which a pawn's tuning is compared with the proof's */
constexpr double LANDING_PATIENCE = 5; /* seconds */
constexpr uint32_t RETRY_TICKS = 8;    /* between the searches of a pawn that waits for a landing */
constexpr double STALE_START = 16;     /* radii that a pawn may have gone while its route was being planned */

void Dispatcher::note_change(Box place) {
    if (changes.size() < MOST_CHANGES) changes.push_back(place);
    else changes.back() = joined(changes.back(), place);
}

void Dispatcher::catch_up() {
    std::vector<Box> places;
    for (Edit &edit : watcher.look(world, places)) planner.edit(std::move(edit));
    if (has_looked)
        for (Box place : places) note_change(place);
    has_looked = true;
}

void Dispatcher::start_over() {
    catch_up();
    changes.clear(), errands.clear();
    tick = gait_world_describe(world).tick;
}

bool Dispatcher::crosses(const gait_route_info &route, const std::vector<Box> &places) const {
    if (places.empty() || route.count == 0) return false;
    gait_pawn_info pawn;
    check(world, gait_pawn_get(world, route.pawn, &pawn));
    for (Box place : places) {
        // Between two corners the ground may rise or sink, so heights are compared loosely.
        place = grown(place, {pawn.radius, pawn.radius, 2 * pawn.height});
        Vec from = pawn.position;
        for (size_t i = route.next; i < route.count; from = route.waypoints[i++].position)
            if (segment_touches(from, route.waypoints[i].position, place)) return true;
    }
    return false;
}

/* Whether the pawn is about to take a link that was proved under other tuning than it has now. */
bool Dispatcher::has_outdated_link(const gait_route_info &route) const {
    if (route.next + 1 >= route.count) return false;
    const gait_waypoint &end = route.waypoints[route.next + 1];
    if (end.action == GAIT_ROUTE_WALK || end.action == GAIT_ROUTE_SCRIPT) return false;
    gait_pawn_info pawn;
    check(world, gait_pawn_get(world, route.pawn, &pawn));
    return length(route.waypoints[route.next].position - pawn.position) < LINK_NOTICE * pawn.radius &&
           end.link != stamp_of(read_walker(world, {nullptr, route.pawn}));
}

static bool gets_there(const Question &question, const Answer &answer) {
    return answer.outcome == GAIT_PATH_FOUND &&
           question.to.z - answer.waypoints.back().position.z <= question.within + question.walker.height();
}

/* A pawn may be over a chasm or high on a ladder, and a failure to plan from it or to it is then not final. */
bool Dispatcher::waits_for_landing(const gait_route_info &route) const {
    auto is_in_air = [&](gait_pawn pawn) {
        gait_pawn_info info;
        return gait_pawn_exists(world, pawn) && gait_pawn_get(world, pawn, &info) == GAIT_OK &&
               (info.mode == GAIT_FALLING || info.mode == GAIT_CLIMBING);
    };
    return route.waited < LANDING_PATIENCE * tick_rate && (is_in_air(route.pawn) || is_in_air(route.goal.pawn));
}

void Dispatcher::give(const gait_route_info &route, const Answer &answer) {
    if (answer.outcome == GAIT_PATH_FOUND)
        check(world, gait_pawn_set_route(world, route.pawn, answer.waypoints.data(), answer.waypoints.size()));
    else check(world, gait_pawn_refuse_route(world, route.pawn, gait_path_reason(answer.outcome)));
}

/* Hands over the worker's answers, unless the pawn has been given another goal or has gone elsewhere meanwhile. */
void Dispatcher::collect() {
    for (auto entry = errands.begin(); entry != errands.end();) {
        for (Box place : changes) entry->second.changed = joined(entry->second.changed.value_or(place), place);
        if (in_background && !entry->second.job->is_done) {
            ++entry;
            continue;
        }
        Errand errand = std::move(entry->second);
        entry = errands.erase(entry);
        const Job &job = *errand.job;
        gait_route_info route;
        Vec position;
        if (gait_pawn_get_route(world, errand.pawn, &route) != GAIT_OK) continue;
        check(world, gait_pawn_get_position(world, errand.pawn, &position));
        bool has_same_goal = route.goal.pawn.id == errand.goal.pawn.id &&
                             (route.goal.pawn.id || route.goal.position == errand.goal.position);
        if (!job.is_done || !has_same_goal || route.is_on_link ||
            length(level(position - job.question.from)) > STALE_START * job.question.walker.radius())
            continue;
        if (errand.was_in_air && !job.failure && !gets_there(job.question, job.answer)) continue;
        give(route, job.failure ? Answer{GAIT_PATH_NONE} : job.answer);
        if (job.failure) throw Failure(*job.failure);
        if (errand.changed && gait_pawn_get_route(world, errand.pawn, &route) == GAIT_OK &&
            crosses(route, {*errand.changed}))
            check(world, gait_pawn_replan(world, errand.pawn));
    }
}

/* Returns the work that it took. */
size_t Dispatcher::plan(const gait_route_info &route) {
    gait_pawn_info pawn;
    check(world, gait_pawn_get(world, route.pawn, &pawn));
    if (pawn.mode == GAIT_FLYING || !(pawn.up == Vec{0, 0, 1})) {
        give(route, {GAIT_PATH_FOUND, {{pawn.position}, {route.goal.position}}});
        return SEARCH_OVERHEAD;
    }
    Question question{read_walker(world, {nullptr, route.pawn}), pawn.position, route.goal.position, route.goal.within};
    if (in_background) {
        errands[route.pawn.id] = {planner.submit(std::move(question)), route.pawn, route.goal,
                                  waits_for_landing(route)};
        return SEARCH_OVERHEAD;
    }
    Answer answer{GAIT_PATH_NONE};
    try {
        answer = planner.answer(question);
    } catch (const Failure &) { // the pawn gives up, or the same failure would come back in every tick
        give(route, answer);
        throw;
    }
    if (gets_there(question, answer) || !waits_for_landing(route)) give(route, answer);
    return SEARCH_OVERHEAD + answer.work;
}

void Dispatcher::update() {
    uint64_t now = gait_world_describe(world).tick, before = std::exchange(tick, now);
    gait_pawn pawn = gait_world_next_routed_pawn(world, {});
    if (!pawn.id) {
        changes.clear(), errands.clear();
        return;
    }
    if (now < before) start_over();
    catch_up();
    collect();

    std::vector<gait_route_info> needy;
    for (; pawn.id; pawn = gait_world_next_routed_pawn(world, pawn)) {
        gait_route_info route;
        check(world, gait_pawn_get_route(world, pawn, &route));
        if (route.need == GAIT_NEED_NONE) {
            if (!crosses(route, changes) && !has_outdated_link(route)) continue;
            check(world, gait_pawn_replan(world, pawn));
        }
        if (route.is_on_link || errands.count(pawn.id)) continue;
        if (route.waited < 2 || (now + pawn.id) % RETRY_TICKS == 0 || !waits_for_landing(route)) needy.push_back(route);
    }
    changes.clear();

    std::stable_sort(needy.begin(), needy.end(), [](const auto &a, const auto &b) { return a.waited > b.waited; });
    size_t work = 0;
    for (size_t i = 0; i < needy.size() && work < TICK_BUDGET && errands.size() < MOST_ERRANDS; i++)
        work += plan(needy[i]);
}

} // namespace nav
