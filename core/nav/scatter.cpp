#include "nav/scatter.hpp"

#include "nav/search.hpp"

#include <random>

namespace nav {

constexpr int MOST_DRAWS = 4096, MOST_SEARCHES = 64;

std::optional<Vec> random_place(Mesh &mesh, const Walker &walker, const gait_scatter &scatter) {
    // A point is drawn over one of the solids, each as often as its footprint is large.
    Box allowed = scatter.near ? box_around(*scatter.near, scatter.within) : box_around({}, INFINITY);
    std::vector<Box> boxes;
    std::vector<double> summed_areas;
    for (const auto &[id, fixture] : mesh.workshop.scenery.fixtures) {
        if (fixture.is_trigger || walker.passes_through(fixture.layer) || !touch(fixture.bounds, allowed)) continue;
        Box box = fixture.bounds;
        box.min = {std::max(box.min.x, allowed.min.x), std::max(box.min.y, allowed.min.y), box.min.z - walker.radius()};
        box.max = {std::min(box.max.x, allowed.max.x), std::min(box.max.y, allowed.max.y), box.max.z + walker.radius()};
        Vec size = box.max - box.min;
        summed_areas.push_back((boxes.empty() ? 0 : summed_areas.back()) + size.x * size.y);
        boxes.push_back(box);
    }
    if (boxes.empty()) return {};

    // The standard fixes this engine's numbers, but not those of its distributions.
    std::mt19937_64 engine(scatter.seed);
    auto draw = [&] { return double(engine() >> 11) * 0x1p-53; };
    int searches = 0;
    for (int i = 0; i < MOST_DRAWS && searches < MOST_SEARCHES; i++) {
        auto drawn = std::lower_bound(summed_areas.begin(), summed_areas.end(), draw() * summed_areas.back());
        const Box &box = boxes[size_t(drawn - summed_areas.begin())];
        Vec size = box.max - box.min, point = box.min + Vec{draw() * size.x, draw() * size.y, 0};
        std::vector<Vec> floors;
        for (Polygon *polygon : mesh.polygons_in({point, at_height(point, box.max.z)})) {
            Vec at = mesh.closest(*polygon, point);
            if (level(at) == level(point)) floors.push_back(at);
        }
        if (floors.empty()) continue;
        Vec place = mesh.workshop.scenery.settle(walker, floors[engine() % floors.size()]);
        if (scatter.near && length(place - *scatter.near) > scatter.within) continue;
        if (!scatter.reachable_from) return place;
        searches++;
        if (find_path(mesh, {walker, *scatter.reachable_from, place, 0}).outcome == GAIT_PATH_FOUND) return place;
    }
    return {};
}

} // namespace nav
