/* This file defines the primitives that a capsule can touch: triangles, capsules and half-spaces. Each answers two
 * questions: how near is it to the capsule's axis, and where does a sphere that is dropped on it come to rest? They are
 * given in the capsule's frame, where the axis is upright. */
#ifndef GAIT_COLLISION_PRIMITIVE_H
#define GAIT_COLLISION_PRIMITIVE_H

#include "collision/triangle.h"
#include "math/segment.h"

/* It is a sphere if its axis has no length. */
typedef struct Capsule {
    Segment axis;
    double radius;
} Capsule;

/* All that lies behind a plane. */
typedef struct HalfSpace {
    Vec3 normal, point;
} HalfSpace;

typedef union Geometry {
    Triangle triangle;
    Capsule capsule;
    HalfSpace half_space; /* an obstacle that is not round */
} Geometry;

enum { PRIMITIVE_ROUND = 1, PRIMITIVE_CAN_STEP = 2, PRIMITIVE_OBSTACLE = 4, PRIMITIVE_FLAG_BITS = 3 };

#define PRIMITIVE_ONE_WAY 0x80000000U /* above any triangle's index */

/* A tag tells whose a primitive is. `owner` is a body's id, or for PRIMITIVE_OBSTACLE whatever id the caller gave.
 * `bits` holds the flags above, and over them the triangle's index in its shape. */
typedef struct PrimitiveTag {
    uint32_t owner, bits;
} PrimitiveTag;

/* Its geometry is borrowed from a shape or a cache. */
typedef struct PrimitiveRef {
    const Geometry *geometry;
    PrimitiveTag tag;
} PrimitiveRef;

typedef struct Primitive {
    Geometry geometry;
    PrimitiveTag tag;
} Primitive;

static inline Primitive primitive_copy(PrimitiveRef primitive) {
    return (Primitive){*primitive.geometry, primitive.tag};
}
static inline PrimitiveRef primitive_ref(const Primitive *primitive) {
    return (PrimitiveRef){&primitive->geometry, primitive->tag};
}
static inline bool tag_is_round(PrimitiveTag tag) { return tag.bits & PRIMITIVE_ROUND; }
static inline bool tag_can_step(PrimitiveTag tag) { return tag.bits & PRIMITIVE_CAN_STEP; }
static inline bool tag_is_obstacle(PrimitiveTag tag) { return tag.bits & PRIMITIVE_OBSTACLE; }
static inline bool tag_is_triangle(PrimitiveTag tag) { return !(tag.bits & (PRIMITIVE_ROUND | PRIMITIVE_OBSTACLE)); }
static inline bool tag_is_one_way(PrimitiveTag tag) { return tag.bits & PRIMITIVE_ONE_WAY; }
static inline bool tags_match(PrimitiveTag a, PrimitiveTag b) { return a.owner == b.owner && a.bits == b.bits; }
static inline uint32_t tag_triangle(PrimitiveTag tag) { return (tag.bits & ~PRIMITIVE_ONE_WAY) >> PRIMITIVE_FLAG_BITS; }

/* The point of a primitive nearest to an axis. The distance is negative inside a capsule. */
typedef struct Nearest {
    double distance;
    Vec3 normal, point;
} Nearest;

/* Where a dropped sphere comes to rest: the height of its centre, and its contact. */
typedef struct GroundHit {
    double z;
    Vec3 normal, point;
    bool on_face;
} GroundHit;

/* This is added to a divisor that may be 0, such as an edge's length, to keep the result finite without a branch. */
#define VANISHING 1e-30

/* The lowest rank is that of the nearest primitive, and among equally near ones that of the one whose top is highest.
 */
static inline double contact_rank(double distance, double top) {
    const double highest = 1000; /* cm */
    return distance - clamp(top, -highest, highest) * (EPSILON / highest);
}

/* The axis runs up from `base` for `height`. A drop is false if the sphere falls past. For triangles, see kernels.h. */
Nearest capsule_nearest(const Capsule *capsule, Vec3 base, double height);
bool capsule_drop(const Capsule *capsule, Vec2 at, double radius, GroundHit *hit);

static inline Nearest half_space_nearest(const HalfSpace *half_space, Vec3 base, double height) {
    Vec3 end = raised(base, half_space->normal.z < 0 ? height : 0);
    double distance = dot(half_space->normal, sub(end, half_space->point));
    return (Nearest){distance, half_space->normal, along(end, half_space->normal, -distance)};
}

/* A face whose normal rises less than this is upright: nothing rests on it. */
#define LEAST_FACE_RISE 1e-4

static inline bool half_space_drop(const HalfSpace *half_space, Vec2 at, double radius, GroundHit *hit) {
    Vec3 normal = half_space->normal, point = half_space->point;
    if (normal.z < LEAST_FACE_RISE) return false;
    double z = point.z + (radius - flat_dot(flat(normal), flat_sub(at, flat(point)))) / normal.z;
    *hit = (GroundHit){z, normal, along(with_z(at, z), normal, -radius), true};
    return true;
}

/* A contact this little outside a triangle still counts as on its face. The unit is cm²: the edge's length times the
 * distance outside it. Without it, rounding could lose a contact on the edge between two triangles, which is just where
 * it lies in the corner of a square room. */
#define ON_EDGE 1e-6

/* The height at which the sphere rests on the triangle's plane. */
static inline double triangle_plane_rest(const Triangle *triangle, Vec2 at, double radius) {
    Vec3 corner = triangle->corner[0];
    return corner.z + (radius - flat_dot(flat(triangle->normal), flat_sub(at, flat(corner)))) / triangle->normal.z;
}

static inline bool triangle_drop_on_face(const Triangle *triangle, Vec2 at, double radius, GroundHit *hit) {
    Vec2 contact = flat_along(at, flat(triangle->normal), -radius);
    Vec2 a = flat_sub(flat(triangle->corner[0]), contact), b = flat_sub(flat(triangle->corner[1]), contact),
         c = flat_sub(flat(triangle->corner[2]), contact);
    double inside = lesser(lesser(flat_cross(a, b), flat_cross(b, c)), flat_cross(c, a));
    if (inside < -ON_EDGE || triangle->normal.z < LEAST_FACE_RISE) return false;
    double z = triangle_plane_rest(triangle, at, radius);
    *hit = (GroundHit){z, triangle->normal, with_z(contact, z - radius * triangle->normal.z), true};
    return true;
}

#endif
