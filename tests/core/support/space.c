#include "support/space.h"

static Vec turned(Vec from, Vec toward, double degrees) {
    return v_step(v_times(from, cos(degrees * DEGREE)), toward, sin(degrees * DEGREE));
}

/* Turns two of a frame's own axes, the first toward the second. */
static void turn_axes(Frame *frame, int first, int second, double degrees) {
    Vec a = frame->axis[first], b = frame->axis[second];
    frame->axis[first] = turned(a, b, degrees);
    frame->axis[second] = turned(b, a, -degrees);
}

Frame frame_of_pose(gait_pose pose) {
    Frame frame = {pose.position, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    turn_axes(&frame, 0, 1, pose.yaw);
    turn_axes(&frame, 0, 2, pose.pitch);
    turn_axes(&frame, 2, 1, pose.roll);
    return frame;
}

gait_pose pose_of_frame(const Frame *frame) {
    Vec x = frame->axis[0];
    gait_pose pose = {frame->origin, atan2(x.y, x.x) / DEGREE, atan2(x.z, hypot(x.x, x.y)) / DEGREE, 0};
    Frame unrolled = frame_of_pose(pose);
    Vec z = direction_into(&unrolled, frame->axis[2]);
    pose.roll = atan2(z.y, z.z) / DEGREE;
    return pose;
}

static Pair pair_of(Vec on_segment, Vec on_other) {
    return (Pair){on_segment, on_other, v_distance(on_segment, on_other)};
}

static Pair nearer(Pair a, Pair b) { return b.distance < a.distance ? b : a; }

static Vec nearest_on_segment(Vec point, Vec from, Vec to) {
    Vec way = v_sub(to, from);
    double ahead = v_dot(v_sub(point, from), way), most = v_dot(way, way);
    return ahead <= 0 ? from : ahead >= most ? to : v_step(from, way, ahead / most);
}

/* The nearest points are an end and its foot, or the feet of the lines' common perpendicular. */
Pair pair_of_segments(Vec from, Vec to, Vec other_from, Vec other_to) {
    Vec way = v_sub(to, from), other_way = v_sub(other_to, other_from);
    Vec side = v_cross(other_way, v_cross(way, other_way));
    double share = v_dot(v_sub(other_from, from), side) / v_dot(way, side);
    Vec start = share > 0 ? v_step(from, way, min_of(share, 1)) : from;
    Vec other = nearest_on_segment(start, other_from, other_to);
    return pair_of(nearest_on_segment(other, from, to), other);
}

static bool over_triangle(Vec point, const Vec corner[3], Vec normal) {
    for (int i = 0; i < 3; i++)
        if (v_dot(v_cross(v_sub(corner[(i + 1) % 3], corner[i]), v_sub(point, corner[i])), normal) < 0) return false;
    return v_dot(normal, normal) > 0;
}

static bool crossing(Vec from, Vec to, const Vec corner[3], Vec normal, Vec *point) {
    double before = v_dot(v_sub(from, corner[0]), normal), after = v_dot(v_sub(to, corner[0]), normal);
    if ((before < 0) == (after < 0)) return false;
    *point = v_mix(from, to, before / (before - after));
    return over_triangle(*point, corner, normal);
}

bool segment_crosses(Vec from, Vec to, const Vec corner[3]) {
    Vec point;
    return crossing(from, to, corner, triangle_normal(corner), &point);
}

Pair pair_with_triangle(Vec from, Vec to, const Vec corner[3]) {
    Vec normal = v_unit(triangle_normal(corner)), point;
    if (crossing(from, to, corner, normal, &point)) return (Pair){point, point, 0};
    Pair best = {.distance = INFINITY};
    for (int end = 0; end < 2; end++) {
        point = end ? to : from;
        if (over_triangle(point, corner, normal))
            best = nearer(best, pair_of(point, v_step(point, normal, v_dot(v_sub(corner[0], point), normal))));
    }
    for (int i = 0; i < 3; i++) best = nearer(best, pair_of_segments(from, to, corner[i], corner[(i + 1) % 3]));
    return best;
}

void box_corners(Vec size, Vec corners[36]) {
    static const double AROUND[6][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
    for (int face = 0; face < 6; face++)
        for (int i = 0; i < 6; i++) {
            double side = face % 2 ? 1 : -1, at[3];
            at[face / 2] = side;
            at[(face / 2 + 1) % 3] = AROUND[i][0] * side;
            at[(face / 2 + 2) % 3] = AROUND[i][1];
            corners[6 * face + i] = (Vec){at[0] * size.x / 2, at[1] * size.y / 2, at[2] * size.z / 2};
        }
}

double least_of_convex(double (*function)(double, const void *), const void *context, int sections, double *where) {
    const double golden = (sqrt(5) - 1) / 2;
    double low = 0, high = 1, left = 1 - golden, right = golden;
    double at_left = function(left, context), at_right = function(right, context);
    for (int i = 0; i < sections; i++) {
        if (at_left <= at_right) {
            high = right, right = left, at_right = at_left;
            left = high - golden * (high - low);
            at_left = function(left, context);
        } else {
            low = left, left = right, at_left = at_right;
            right = low + golden * (high - low);
            at_right = function(right, context);
        }
    }
    if (where) *where = left;
    return at_left;
}
