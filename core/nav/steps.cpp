/* This file takes out of a tile the steps that the mover cannot climb.
 *
 * Recast joins any two cells that differ by no more than a step. The mover measures from floor to floor with a round
 * foot, so a bevelled bank, or a step that slopes sideways, may be too high for it. Where the ground is that uneven, a
 * trial pawn decides. */
#include "nav/steps.hpp"

#include <set>
#include <tuple>

namespace nav {

constexpr int WINDOW = 2;        /* cells to each side of a step, over which the ground's relief is measured */
constexpr double DOUBTFUL = 0.8; /* of step_up: the least relief that is worth a trial */
constexpr int BLOCK = 3;         /* cells along a step that share one trial */
constexpr int CLEARANCE = CELLS_IN_RADIUS + 1; /* cells round a step that fails, since it is a wall to the pawn */

namespace {

struct Cell {
    int x, y;
    unsigned span;
};

class StepChecker {
  public:
    StepChecker(rcCompactHeightfield &cells, Vec corner, double size) : field(cells), origin(corner), cell_size(size) {}

    std::optional<Cell> neighbour(Cell from, int direction) const {
        int layer = rcGetCon(field.spans[from.span], direction);
        if (layer == RC_NOT_CONNECTED) return {};
        int x = from.x + rcGetDirOffsetX(direction), y = from.y + rcGetDirOffsetY(direction);
        return Cell{x, y, field.cells[x + y * field.width].index + unsigned(layer)};
    }

    /* Goes as far as the floor does. Recast's directions are -X, +Y, +X and -Y. */
    Cell moved(Cell from, int by_x, int by_y) const {
        for (int i = 0; i < std::abs(by_x); i++) from = neighbour(from, by_x < 0 ? 0 : 2).value_or(from);
        for (int i = 0; i < std::abs(by_y); i++) from = neighbour(from, by_y < 0 ? 3 : 1).value_or(from);
        return from;
    }

    double height(Cell at) const { return field.spans[at.span].y * double(field.ch) * cell_size; }
    Vec position(Cell at) const { return origin + Vec{(at.x + 0.5) * cell_size, (at.y + 0.5) * cell_size, height(at)}; }
    bool is_walkable(Cell at) const { return field.areas[at.span] != RC_NULL_AREA; }

    /* The greatest rise to it from a neighbour. */
    double step_onto(Cell at) const {
        double rise = 0;
        for (int direction = 0; direction < 4; direction++)
            if (auto other = neighbour(at, direction)) rise = std::max(rise, height(at) - height(*other));
        return rise;
    }

    /* Returns the difference between the highest and lowest ground near it, and adds up the way that is uphill. */
    double relief(Cell at, Vec &uphill) const {
        double low = INFINITY, high = -INFINITY;
        for (int y = -WINDOW; y <= WINDOW; y++) {
            for (int x = -WINDOW; x <= WINDOW; x++) {
                double z = height(moved(at, x, y)) - height(at);
                low = std::min(low, z), high = std::max(high, z);
                uphill = uphill + Vec{x * z, y * z, 0};
            }
        }
        return high - low;
    }

    /* Takes out the cells near `centre` that are lower than `below`, on the floor that `on` belongs to. */
    void clear_round(Cell centre, Cell on, double below) {
        for (int y = -CLEARANCE; y <= CLEARANCE; y++) {
            for (int x = -CLEARANCE; x <= CLEARANCE; x++) {
                if (x * x + y * y > CLEARANCE * (CLEARANCE + 1)) continue;
                int by_x = centre.x + x - on.x, by_y = centre.y + y - on.y;
                for (Cell cell : {moved(on, by_x, by_y), moved(moved(on, 0, by_y), by_x, 0)})
                    if (height(cell) < below) field.areas[cell.span] = RC_NULL_AREA;
            }
        }
    }

    template <typename Visit> void for_each_cell(Visit visit) const {
        for (int y = 0; y < field.height; y++) {
            for (int x = 0; x < field.width; x++) {
                const rcCompactCell &column = field.cells[x + y * field.width];
                for (unsigned i = 0; i < column.count; i++) visit(Cell{x, y, column.index + i});
            }
        }
    }

    rcCompactHeightfield &field;
    Vec origin;
    double cell_size;
};

} // namespace

/* Only the size counts, so that the tile suits every walker of that size. */
static Walker plain_walker(const Walker &body) {
    Walker plain{{}, gait_world_defaults().gravity, -INFINITY, body.ignores};
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++)
        plain.values[i] = gait_parameter_describe(gait_parameter(i))->default_value;
    for (int i : {GAIT_RADIUS, GAIT_HEIGHT, GAIT_STEP_UP, GAIT_MAX_SLOPE}) plain.values[i] = body.values[i];
    plain.values[GAIT_MAX_SPEED] = 12 * body.radius();
    plain.values[GAIT_ACCELERATION] = 300 * body.radius();
    plain.hash = hash_bytes(plain.values.data(), sizeof plain.values);
    return plain;
}

void clear_step_corners(const Walker &body, rcCompactHeightfield &field) {
    StepChecker checker(field, {}, cell_size(body));
    checker.for_each_cell([&](Cell at) {
        for (int out = 0; out < 4; out++) {
            if (checker.neighbour(at, out)) continue;
            for (int aside : {(out + 1) % 4, (out + 3) % 4}) {
                // The floor below the edge is found by going round, over the step beside it.
                std::optional<Cell> floor = at;
                for (int direction : {aside, out, (aside + 2) % 4})
                    if (floor) floor = checker.neighbour(*floor, direction);
                double too_low = checker.height(at) - climb_of(body);
                if (floor && checker.height(*floor) < too_low) checker.clear_round(at, *floor, too_low);
            }
        }
    });
}

void remove_false_steps(Scenery &scenery, const Walker &body, rcCompactHeightfield &field, Vec origin) {
    StepChecker checker(field, origin, cell_size(body));
    Walker probe = plain_walker(body);
    double least_step = std::min(slope_rise_of(body), climb_of(body) / 3); // a smaller rise is taken for a slope
    std::set<std::tuple<int, int, int>> tried;
    std::vector<Cell> failed;
    checker.for_each_cell([&](Cell at) {
        Vec uphill{};
        if (!checker.is_walkable(at) || checker.step_onto(at) <= least_step) return;
        if (checker.relief(at, uphill) <= DOUBTFUL * body.step() || length(uphill) == 0) return;
        if (!tried.emplace(at.x / BLOCK, at.y / BLOCK, int(checker.height(at) / body.radius())).second) return;
        Vec back = uphill * (-(CELLS_IN_RADIUS + 1) / length(uphill));
        Cell start = checker.moved(at, int(std::lround(back.x)), int(std::lround(back.y)));
        if (!scenery.try_step(probe, checker.position(start), checker.position(at))) failed.push_back(at);
    });
    for (Cell at : failed) checker.clear_round(at, at, INFINITY);
}

} // namespace nav
