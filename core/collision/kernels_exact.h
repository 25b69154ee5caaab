/* This file has the exact kernels, which take a triangle's three edges side by side, in doubles. Every lane takes the
 * same IEEE operations in the same order on any processor, so all give the same bits. The file that includes this
 * defines for its processor:
 *
 *   quad_lesser, quad_greater   as lesser and greater are
 *   quad_sqrt
 *   quad_at_most(a, b)          a bit for each lane in which a <= b
 */
#ifndef GAIT_COLLISION_KERNELS_EXACT_H
#define GAIT_COLLISION_KERNELS_EXACT_H

typedef struct QuadVec {
    Quad x, y, z;
} QuadVec;

static inline Quad quad_of(double value) { return (Quad){value, value, value, value}; }
static inline Quad quad_clamp(Quad value, Quad low, Quad high) { return quad_lesser(quad_greater(value, low), high); }
static inline Quad quad_share(Quad value) { return quad_clamp(value, quad_of(0), quad_of(1)); }

/* The fourth lane repeats the first. */
static inline Quad quad_next(Quad a) { return __builtin_shufflevector(a, a, 1, 2, 0, 1); }
static inline Quad quad_least(Quad a) { return quad_lesser(quad_lesser(a, quad_next(a)), quad_next(quad_next(a))); }
static inline int first_least(Quad a, double least) { return __builtin_ctz(quad_at_most(a, quad_of(least)) | 4); }

static inline QuadVec corners_of(const Triangle *triangle) {
    const Vec3 *c = triangle->corner;
    return (QuadVec){
        {c[0].x, c[1].x, c[2].x, c[0].x}, {c[0].y, c[1].y, c[2].y, c[0].y}, {c[0].z, c[1].z, c[2].z, c[0].z}};
}

static inline QuadVec edges_from(QuadVec c) {
    return (QuadVec){quad_next(c.x) - c.x, quad_next(c.y) - c.y, quad_next(c.z) - c.z};
}

/* How an upright axis lies to a triangle. */
typedef struct AxisOffsets {
    QuadVec link; /* from each edge's nearest point to the axis */
    Quad up;      /* how far up the axis each link ends */
    Quad length2;
    double side, face_up; /* the same for the plane */
    double distance;
    bool over_face;
} AxisOffsets;

static inline void take_bearing(const Triangle *triangle, Vec2 at, double z, double height, AxisOffsets *offsets) {
    QuadVec corner = corners_of(triangle), edge = edges_from(corner),
            base = {at.x - corner.x, at.y - corner.y, z - corner.z};
    Vec3 normal = triangle->normal;
    /* The point of the axis that is nearest to the plane is an end, unless the axis passes through. */
    double low = dot(normal, (Vec3){base.x[0], base.y[0], base.z[0]}), high = low + normal.z * height;
    double side = greater(low, 0) + lesser(high, 0), face_up = clamp(-low / (normal.z + VANISHING), 0, height);
    Quad inside = (edge.z * normal.y - edge.y * normal.z) * base.x + (edge.x * normal.z - edge.z * normal.x) * base.y +
                  (edge.y * normal.x - edge.x * normal.y) * (base.z + face_up);
    Quad run2 = edge.x * edge.x + edge.y * edge.y + VANISHING, ahead = base.x * edge.x + base.y * edge.y;
    Quad per_length2 = 1 / (run2 + edge.z * edge.z);
    Quad level = quad_clamp(quad_share(ahead / run2) * edge.z, base.z, base.z + height);
    Quad share = quad_share((ahead + level * edge.z) * per_length2);
    QuadVec link = {base.x - edge.x * share, base.y - edge.y * share, level - edge.z * share};
    Quad length2 = link.x * link.x + link.y * link.y + link.z * link.z;
    bool over_face = quad_at_most(inside, quad_of(0)) == 0;
    double distance = CHOOSE(double, over_face, fabs(side), sqrt(quad_least(length2)[0]));
    *offsets = (AxisOffsets){link, level - base.z, length2, copysign(side, low + high), face_up, distance, over_face};
}

static inline void nearest_by_bearing(const Triangle *triangle, Vec2 at, double z, const AxisOffsets *offsets,
                                      Nearest *nearest) {
    nearest->distance = offsets->distance;
    if (offsets->over_face) {
        nearest->normal = scale(triangle->normal, copysign(1, offsets->side));
        nearest->point = along(with_z(at, z + offsets->face_up), triangle->normal, -offsets->side);
        return;
    }
    int edge = first_least(offsets->length2, quad_least(offsets->length2)[0]);
    Vec3 link = {offsets->link.x[edge], offsets->link.y[edge], offsets->link.z[edge]};
    nearest->normal = offsets->distance > EPSILON ? scale(link, 1 / offsets->distance) : triangle->normal;
    nearest->point = sub(with_z(at, z + offsets->up[edge]), link);
}

static void triangle_nearest(const Triangle *triangle, Vec2 at, double z, double height, Nearest *nearest) {
    AxisOffsets offsets;
    take_bearing(triangle, at, z, height, &offsets);
    nearest_by_bearing(triangle, at, z, &offsets, nearest);
}

static int32_t deepest(const PrimitiveRef *triangles, Candidates candidates, Vec2 at, double z, double height,
                       double reach, Nearest *nearest) {
    AxisOffsets bearings[2];
    double least = INFINITY;
    int32_t best = -1;
    size_t spare = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        const Triangle *triangle = &triangles[candidates.items[i]].geometry->triangle;
        take_bearing(triangle, at, z, height, &bearings[spare]);
        double distance = bearings[spare].distance, rank = contact_rank(distance, triangle_top(triangle) - z);
        int32_t is_better = (distance < reach) & (rank < least);
        least = CHOOSE(double, is_better, rank, least);
        best += (candidates.items[i] - best) & -is_better;
        spare ^= (size_t)is_better;
    }
    if (best >= 0) nearest_by_bearing(&triangles[best].geometry->triangle, at, z, &bearings[spare ^ 1], nearest);
    return best;
}

/* The sphere cuts an edge's upright plane in a circle, which rests on the edge's line or else on one of its ends. */
static bool drop_on_edges(const Triangle *triangle, Vec2 at, double radius, GroundHit *hit) {
    QuadVec corner = corners_of(triangle), edge = edges_from(corner);
    Quad x = at.x - corner.x, y = at.y - corner.y, aside = x * edge.y - y * edge.x;
    Quad run2 = edge.x * edge.x + edge.y * edge.y,
         circle2 = quad_greater(square(radius) * run2 - aside * aside, quad_of(0));
    Quad uphill = edge.z * quad_sqrt(circle2 / (run2 + edge.z * edge.z + VANISHING));
    Quad share = quad_share((x * edge.x + y * edge.y + uphill) / (run2 + VANISHING));
    x -= edge.x * share;
    y -= edge.y * share;
    Quad rise2 = square(radius) - (x * x + y * y), rise = quad_sqrt(quad_greater(rise2, quad_of(0))),
         z = corner.z + edge.z * share;
    const double missed = 1e30;
    Quad depth = (Quad)((QuadBits)(rise2 <= EPSILON) & (QuadBits)quad_of(missed)) - (z + rise);
    double least = quad_least(depth)[0];
    if (least > missed / 2) return false;
    int i = first_least(depth, least);
    *hit = (GroundHit){-least, scale((Vec3){x[i], y[i], rise[i]}, 1 / radius), {at.x - x[i], at.y - y[i], z[i]}, false};
    return true;
}

#endif
