/* This file holds what all of the navigation library uses: vectors, boxes, failures, and a walker's abilities. */
#ifndef GAIT_NAV_COMMON_HPP
#define GAIT_NAV_COMMON_HPP

#include <gait/gait.h>
#include <gait/nav.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

inline gait_vec operator+(gait_vec a, gait_vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline gait_vec operator-(gait_vec a, gait_vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline gait_vec operator*(gait_vec a, double by) { return {a.x * by, a.y * by, a.z * by}; }
inline bool operator==(gait_vec a, gait_vec b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

namespace nav {

using Vec = gait_vec;
using Box = gait_bounds;

inline double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double length(Vec a) { return std::sqrt(dot(a, a)); }
inline Vec level(Vec a) { return {a.x, a.y, 0}; }
inline Vec raised(Vec a, double by) { return {a.x, a.y, a.z + by}; }
inline Vec at_height(Vec a, double z) { return {a.x, a.y, z}; }

inline Box grown(Box box, Vec by) { return {box.min - by, box.max + by}; }
inline Box box_around(Vec point, double by) { return grown({point, point}, {by, by, by}); }

inline Box joined(Box a, Box b) {
    return {{std::min(a.min.x, b.min.x), std::min(a.min.y, b.min.y), std::min(a.min.z, b.min.z)},
            {std::max(a.max.x, b.max.x), std::max(a.max.y, b.max.y), std::max(a.max.z, b.max.z)}};
}

inline bool touch(Box a, Box b) {
    return a.min.x <= b.max.x && a.max.x >= b.min.x && a.min.y <= b.max.y && a.max.y >= b.min.y && a.min.z <= b.max.z &&
           a.max.z >= b.min.z;
}

inline bool segment_touches(Vec from, Vec to, const Box &box) {
    double enter = 0, leave = 1;
    for (double Vec::*axis : {&Vec::x, &Vec::y, &Vec::z}) {
        double low = box.min.*axis - from.*axis, high = box.max.*axis - from.*axis, way = to.*axis - from.*axis;
        if (std::max(way, 0.0) < low || std::min(way, 0.0) > high) return false;
        if (way == 0) continue;
        enter = std::max(enter, std::min(low / way, high / way));
        leave = std::min(leave, std::max(low / way, high / way));
    }
    return enter <= leave;
}

/* Clips a convex polygon to where `inside` is not negative. */
template <typename Inside> void clip(std::vector<Vec> &polygon, Inside inside) {
    if (std::all_of(polygon.begin(), polygon.end(), [&](Vec point) { return inside(point) >= 0; })) return;
    std::vector<Vec> kept;
    for (size_t i = 0; i < polygon.size(); i++) {
        Vec a = polygon[i], b = polygon[(i + 1) % polygon.size()];
        double at_a = inside(a), at_b = inside(b);
        if (at_a >= 0) kept.push_back(a);
        if ((at_a < 0) != (at_b < 0)) kept.push_back(a + (b - a) * (at_a / (at_a - at_b)));
    }
    polygon.swap(kept);
}

/* FNV-1a, which gives the same number in every process. */
inline uint64_t hash_bytes(const void *bytes, size_t size, uint64_t hash = 0xcbf29ce484222325U) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ static_cast<const unsigned char *>(bytes)[i]) * 0x100000001b3U;
    return hash;
}

/* The C interface catches it and returns its status. */
struct Failure {
    gait_status status;
    std::string message;
};

inline void check(const gait_world *world, gait_status status) {
    if (status != GAIT_OK) throw Failure{status, gait_world_error(world)->message};
}

/* All that decides where a pawn can go. */
struct Walker {
    std::array<double, GAIT_PARAMETER_COUNT> values;
    double gravity, kill_z;
    std::vector<std::string> ignores; /* layers */
    bool has_own_size;                /* and not its profile's */
    uint64_t hash;                    /* of all the above */

    double radius() const { return values[GAIT_RADIUS]; }
    double height() const { return std::max(values[GAIT_HEIGHT], 2 * radius()); }
    double step() const { return values[GAIT_STEP_UP]; }
    double speed() const { return values[GAIT_MAX_SPEED]; }
    double fall_acceleration() const { return gravity * values[GAIT_GRAVITY_SCALE]; }

    /* The height of one jump. With no gravity it would never land, so it has none. */
    double jump_height() const {
        double up = values[GAIT_JUMP_SPEED];
        return values[GAIT_MAX_JUMPS] >= 1 && fall_acceleration() > 0 ? up * up / (2 * fall_acceleration()) : 0;
    }

    bool passes_through(const std::string &layer) const {
        return std::find(ignores.begin(), ignores.end(), layer) != ignores.end();
    }
};

} // namespace nav

#endif
