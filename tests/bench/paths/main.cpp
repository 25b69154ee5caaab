/* Measures paths and crowds beside plain Recast and DetourCrowd. Each part prints the cells of one row for `run`.
 *
 *   bench_paths door
 *   bench_paths pairs|monsters|crowd COUNT LEVEL SCALE y|z
 */
#include "peer.hpp"

#include <gait/level.h>
#include <gait/nav.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>

constexpr double RATE = 60, SPEED = 584, DIAMETER = 68;

void give_up(const char *why) {
    fprintf(stderr, "bench_paths: %s\n", why);
    exit(1);
}

double processor_seconds() {
    timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return double(now.tv_sec) + double(now.tv_nsec) * 1e-9;
}

static uint64_t draws = 1;
float draw() { return float((draws = draws * 6364136223846793005U + 1442695040888963407U) >> 40) * 0x1p-24F; }

static double distance(gait_vec a, gait_vec b) { return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z); }

struct Game {
    gait_world *world = gait_world_create(nullptr, nullptr);
    gait_nav *nav = gait_nav_create(world);

    ~Game() {
        gait_nav_destroy(nav);
        gait_world_destroy(world);
    }

    void must(gait_status status) const {
        if (status != GAIT_OK)
            give_up((*gait_nav_error(nav)->message ? gait_nav_error(nav) : gait_world_error(world))->message);
    }

    /* Returns the corners of its triangles. */
    std::vector<gait_vec> load(const char *path, double scale, bool z_up) const {
        gait_level_def def = gait_level_defaults();
        def.scale = scale, def.up = z_up ? GAIT_Z_UP : GAIT_Y_UP;
        gait_error error;
        gait_level *level = gait_level_load(path, &def, &error);
        if (!level) give_up(error.message);
        gait_shape *shape = level->parts[0].shape;
        must(gait_world_add_collider(world, shape, nullptr, nullptr));
        std::vector<gait_vec> corners(3 * gait_shape_describe(shape)->triangle_count);
        gait_shape_triangles(shape, corners.data());
        gait_level_destroy(level);
        return corners;
    }

    void add_box(gait_vec centre, gait_vec size) const {
        gait_shape *box = gait_shape_box(size, nullptr);
        gait_collider_def def = gait_collider_defaults();
        def.pose.position = centre;
        must(gait_world_add_collider(world, box, &def, nullptr));
        gait_shape_release(box);
    }

    gait_pawn spawn(gait_vec position) const {
        gait_pawn_def def = gait_pawn_defaults();
        def.position = position;
        gait_pawn pawn;
        must(gait_world_spawn(world, &def, &pawn));
        return pawn;
    }

    void send(gait_pawn pawn, gait_goal goal) const { must(gait_pawn_go_to(world, pawn, &goal)); }

    gait_vec position(gait_pawn pawn) const {
        gait_vec at;
        must(gait_pawn_get_position(world, pawn, &at));
        return at;
    }

    gait_path path(gait_vec from, gait_vec to) const {
        gait_path found;
        must(gait_nav_find_path(nav, {}, from, to, &found));
        return found;
    }

    /* Returns the tick's arrivals. */
    std::vector<gait_event> step() const {
        must(gait_nav_update(nav));
        must(gait_world_step(world));
        size_t count;
        const gait_event *events = gait_world_events(world, &count);
        std::vector<gait_event> arrivals;
        std::copy_if(events, events + count, std::back_inserter(arrivals),
                     [](const gait_event &event) { return event.type == GAIT_EVENT_ARRIVE; });
        return arrivals;
    }
};

/* Walks one pawn, and says on standard error where it ended if it is not there in time. */
static bool arrives(const Game &game, const gait_path &path, gait_vec to) {
    double length = 0;
    int links = 0;
    for (size_t i = 1; i < path.count; i++) {
        length += distance(path.waypoints[i - 1].position, path.waypoints[i].position);
        links += path.waypoints[i].action != GAIT_ROUTE_WALK;
    }
    gait_vec from = path.waypoints[0].position;
    gait_pawn pawn = game.spawn(from);
    game.send(pawn, {to});
    double allowed = (1.5 * length / SPEED + 2) * RATE;
    std::vector<gait_event> arrivals;
    int tick = 0;
    for (; arrivals.empty() && tick < 3 * allowed; tick++) arrivals = game.step();
    bool reached = !arrivals.empty() && arrivals[0].reached;
    gait_vec at = game.position(pawn);
    if (!reached || tick > allowed)
        fprintf(stderr, "  %.2f,%.2f,%.2f to %.2f,%.2f,%.2f by %d links: %s at %.0f,%.0f,%.0f after %.1f of %.1f s\n",
                from.x, from.y, from.z, to.x, to.y, to.z, links,
                reached            ? "late"
                : arrivals.empty() ? "on its way"
                                   : gait_arrive_reason_name(arrivals[0].reason),
                at.x, at.y, at.z, tick / RATE, allowed / RATE);
    game.must(gait_pawn_remove(game.world, pawn));
    return reached && tick <= allowed;
}

static void pairs(const Game &game, Peer &peer, int count) {
    int connected = 0, also_found = 0, found = 0, arrived = 0;
    double cold = 0, warm = 0;
    for (int i = 0; i < count; i++) {
        gait_vec from = peer.random_place(), to = peer.random_place();
        double began = processor_seconds();
        game.path(from, to);
        double between = processor_seconds();
        gait_path path = game.path(from, to);
        cold += between - began, warm += processor_seconds() - between;
        bool connects = peer.connects(from, to), finds = path.outcome == GAIT_PATH_FOUND;
        connected += connects, found += finds, also_found += connects && finds;
        if (finds) arrived += arrives(game, path, to);
        else if (connects)
            fprintf(stderr, "  %.2f,%.2f,%.2f to %.2f,%.2f,%.2f: %s\n", from.x, from.y, from.z, to.x, to.y, to.z,
                    gait_arrive_reason_name(gait_path_reason(path.outcome)));
    }
    gait_nav_info info = gait_nav_describe(game.nav);
    printf("%d|%.1f%%|%d|%.1f%%|%.0f|%d|%d|%.1f\n", connected, 100.0 * also_found / std::max(connected, 1), found,
           100.0 * arrived / std::max(found, 1), warm / count * 1e6, int(info.tiles_built), int(info.links_tried),
           cold - warm);
}

/* Places in the largest part that plain Recast connects, which are apart by a pawn's width. */
static std::vector<gait_vec> scatter(Peer &peer, size_t count) {
    std::vector<gait_vec> all(8 * count + 200), best;
    for (gait_vec &place : all) place = peer.random_place();
    for (size_t i = 0; i < 6 && best.size() < count; i++) {
        std::vector<gait_vec> part;
        for (gait_vec place : all) {
            auto is_near = [&](gait_vec other) { return distance(place, other) < DIAMETER + 2; };
            if (part.size() < count && std::none_of(part.begin(), part.end(), is_near) && peer.connects(all[i], place))
                part.push_back(place);
        }
        if (part.size() > best.size()) best = part;
    }
    return best;
}

/* A monster is round the hero if it is within a metre of it, or of another monster that is. */
static void monsters(const Game &game, Peer &peer, int count) {
    std::vector<gait_vec> places = scatter(peer, count + 1);
    gait_pawn hero = game.spawn(places[0]);
    std::vector<gait_pawn> sent;
    for (size_t i = 1; i < places.size(); i++) {
        if (game.path(places[i], places[0]).outcome != GAIT_PATH_FOUND) continue;
        sent.push_back(game.spawn(places[i]));
        game.send(sent.back(), {{}, hero, 100});
    }
    size_t ended = 0;
    int tick = 0;
    for (; ended < sent.size() && tick < 120 * RATE; tick++) ended += game.step().size();
    std::vector<gait_vec> group{game.position(hero)};
    double farthest = 0;
    size_t total = sent.size();
    for (size_t i = 0; i < group.size(); i++) {
        farthest = std::max(farthest, distance(group[i], group[0]));
        auto rest = std::partition(sent.begin(), sent.end(), [&](gait_pawn pawn) {
            return distance(game.position(pawn), group[i]) > DIAMETER + 100;
        });
        for (auto pawn = rest; pawn != sent.end(); ++pawn) group.push_back(game.position(*pawn));
        sent.erase(rest, sent.end());
    }
    printf("%zu|%zu|%.0f|%zu|%.1f\n", total, group.size() - 1, farthest, ended, tick / RATE);
}

static void crowd(const Game &game, Peer &peer, int count) {
    enum { WARM = 120, TICKS = 480 };
    std::vector<gait_vec> places = scatter(peer, count);
    double theirs = peer.time_crowd(places, places, WARM, TICKS);

    // The peer's mesh was built before its clock started, and so is this one.
    for (size_t i = 0; i < places.size(); i++) game.path(places[i], places[(i + 1) % places.size()]);
    auto send = [&](gait_pawn pawn) { game.send(pawn, {places[size_t(draw() * float(places.size()))], {}, 100}); };
    for (gait_vec place : places) send(game.spawn(place));
    double began = 0;
    int reached = 0, gave_up = 0;
    for (int tick = 0; tick < WARM + TICKS; tick++) {
        if (tick == WARM) began = processor_seconds();
        for (const gait_event &arrival : game.step()) {
            (arrival.reached ? reached : gave_up)++;
            send(arrival.pawn);
        }
    }
    double ours = (processor_seconds() - began) / TICKS / double(places.size()) * 1e9;
    printf("%zu|%.0f|%.0f|%.2f|%d|%d\n", places.size(), theirs, ours, ours / theirs, reached, gave_up);
}

/* Two rooms of 20 m and a wall of 50 cm. Each pawn goes to its start's mirror image, 6 m farther on, and is through
 * when it is 2 m past the wall. */
static void door(const Game &game) {
    enum { PAWNS = 100 };
    game.add_box({0, 0, -50}, {4050, 2000, 100});
    for (double side : {-1, 1}) game.add_box({0, side * 537.5, 400}, {50, 925, 800});
    std::vector<gait_pawn> pawns;
    for (int i = 0; i < PAWNS; i++) {
        int row = i / 20, place = i / 2 % 10;
        double side = i % 2 ? 1 : -1, x = 300 + 100 * row + 20 * draw(), y = 100 * place - 450 + 20 * draw();
        pawns.push_back(game.spawn({side * x, y, 0}));
        game.send(pawns.back(), {{-side * (x + 600), y, 0}});
    }
    std::vector<bool> is_through(PAWNS);
    double nearest = INFINITY;
    int through = 0, tick = 0;
    for (; through < PAWNS && tick < 120 * RATE; tick++) {
        game.step();
        std::vector<gait_vec> at;
        for (int i = 0; i < PAWNS; i++) {
            gait_vec here = game.position(pawns[i]);
            for (gait_vec other : at) nearest = std::min(nearest, distance(here, other));
            at.push_back(here);
            if (!is_through[i] && here.x * (i % 2 ? 1 : -1) < -200) is_through[i] = true, through++;
        }
    }
    printf("%d|%.1f|%.1f\n", through, tick / RATE, nearest);
}

int main(int argc, char **argv) {
    Game game;
    std::string part = argc > 1 ? argv[1] : "";
    if (part == "door") return door(game), 0;
    auto *measure = part == "pairs" ? pairs : part == "monsters" ? monsters : part == "crowd" ? crowd : nullptr;
    if (!measure || argc != 6) give_up("usage: door, or pairs|monsters|crowd COUNT LEVEL SCALE y|z");
    Peer peer(game.load(argv[3], strtod(argv[4], nullptr), argv[5][0] == 'z'));
    measure(game, peer, int(strtol(argv[2], nullptr, 10)));
}
