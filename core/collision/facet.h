/* The pieces that a capsule can touch, and the two questions that each answers: how near is it to the capsule's axis,
 * and where does a sphere that is dropped on it come to rest? The axis is upright: these are in the capsule's frame. */
#ifndef GAIT_COLLISION_FACET_H
#define GAIT_COLLISION_FACET_H

#include "collision/triangle.h"
#include "math/segment.h"

/* A sphere, a capsule or another pawn. */
typedef struct Rod {
    Segment axis;
    double radius;
} Rod;

/* A plane with no end, which stands in for a pawn on the move. */
typedef struct Fence {
    Vec3 normal, point;
} Fence;

typedef union Form {
    Triangle triangle;
    Rod rod;
    Fence fence; /* a pawn's facet that is not round */
} Form;

enum { FACET_ROUND = 1, FACET_CAN_STEP = 2, FACET_PAWN = 4, FACET_FLAG_BITS = 3 };

/* Whose it is: the id of a body or a pawn, and the flags above under the triangle's index in its shape. */
typedef struct FacetTag {
    uint32_t owner, bits;
} FacetTag;

/* Its form is borrowed from a shape or a cache. */
typedef struct FacetRef {
    const Form *form;
    FacetTag tag;
} FacetRef;

typedef struct Facet {
    Form form;
    FacetTag tag;
} Facet;

static inline Facet facet_copy(FacetRef facet) { return (Facet){*facet.form, facet.tag}; }
static inline FacetRef facet_ref(const Facet *facet) { return (FacetRef){&facet->form, facet->tag}; }
static inline bool tag_is_round(FacetTag tag) { return tag.bits & FACET_ROUND; }
static inline bool tag_can_step(FacetTag tag) { return tag.bits & FACET_CAN_STEP; }
static inline bool tag_is_pawn(FacetTag tag) { return tag.bits & FACET_PAWN; }
static inline bool tag_is_triangle(FacetTag tag) { return !(tag.bits & (FACET_ROUND | FACET_PAWN)); }
static inline bool tags_match(FacetTag a, FacetTag b) { return a.owner == b.owner && a.bits == b.bits; }
static inline uint32_t tag_triangle(FacetTag tag) { return tag.bits >> FACET_FLAG_BITS; }

/* The point of a facet nearest to an axis. The distance is negative inside a rod. */
typedef struct Nearest {
    double distance;
    Vec3 normal, point;
} Nearest;

/* A sphere at rest: the height of its centre, and its contact. */
typedef struct Rest {
    double z;
    Vec3 normal, point;
    bool on_face;
} Rest;

/* Keeps a division by an upright or vanishing edge's length finite without a branch. */
#define VANISHING 1e-30

/* The least comes first: the nearest facet, and of equally near ones the one whose top is highest above the base. */
static inline double contact_rank(double distance, double top) {
    const double highest = 1000; /* cm */
    return distance - clamp(top, -highest, highest) * (TIE / highest);
}

/* The axis runs up from `base` for `height`. A drop is false if the sphere falls past. For triangles, see kernels.h. */
Nearest rod_nearest(const Rod *rod, Vec3 base, double height);
bool rod_drop(const Rod *rod, Vec2 at, double radius, Rest *rest);

static inline Nearest fence_nearest(const Fence *fence, Vec3 base, double height) {
    Vec3 end = raised(base, fence->normal.z < 0 ? height : 0);
    double distance = dot(fence->normal, sub(end, fence->point));
    return (Nearest){distance, fence->normal, along(end, fence->normal, -distance)};
}

/* A face whose normal rises less than this is upright: nothing rests on it. */
#define LEAST_FACE_RISE 1e-4

/* cm², an edge's length times a contact's distance outside it. So near, rounding could lose a contact between two
 * triangles, and in the corner of a square room it lies just there. */
#define ON_EDGE 1e-6

/* The height at which the sphere rests on the triangle's plane. */
static inline double triangle_plane_rest(const Triangle *triangle, Vec2 at, double radius) {
    Vec3 corner = triangle->corner[0];
    return corner.z + (radius - flat_dot(flat(triangle->normal), flat_sub(at, flat(corner)))) / triangle->normal.z;
}

static inline bool triangle_drop_on_face(const Triangle *triangle, Vec2 at, double radius, Rest *rest) {
    Vec2 contact = flat_along(at, flat(triangle->normal), -radius);
    Vec2 a = flat_sub(flat(triangle->corner[0]), contact), b = flat_sub(flat(triangle->corner[1]), contact),
         c = flat_sub(flat(triangle->corner[2]), contact);
    double inside = lesser(lesser(flat_cross(a, b), flat_cross(b, c)), flat_cross(c, a));
    if (inside < -ON_EDGE || triangle->normal.z < LEAST_FACE_RISE) return false;
    double z = triangle_plane_rest(triangle, at, radius);
    *rest = (Rest){z, triangle->normal, with_z(contact, z - radius * triangle->normal.z), true};
    return true;
}

#endif
