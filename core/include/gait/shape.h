/* Shapes: immutable geometry about an origin of its own, which a collider places in a world.
 *
 * A shape is reference counted. Its maker returns one reference, or NULL with `error` filled in. A collider takes its
 * own, so the caller may release a shape as soon as it is added.
 */
#ifndef GAIT_SHAPE_H
#define GAIT_SHAPE_H

#include <gait/base.h>

typedef struct gait_shape gait_shape;

/* All but a mesh have an inside. A heightfield is a mesh, and a sphere is a capsule of no length. */
typedef enum gait_shape_kind { GAIT_BOX, GAIT_CAPSULE, GAIT_HULL, GAIT_MESH } gait_shape_kind;

typedef struct gait_shape_info {
    gait_shape_kind kind;
    uint64_t hash; /* of what it was made from; equal shapes have equal hashes in every process */
    gait_bounds bounds;
    double area;            /* cm² */
    size_t triangle_count;  /* 0 for a capsule */
    size_t bytes;           /* of memory */
    gait_vec size;          /* of a box */
    gait_vec half_axis;     /* a capsule's axis runs from -half_axis to half_axis */
    double radius;          /* of a capsule */
    const gait_vec *points; /* that a hull was made from */
    size_t point_count;
} gait_shape_info;

/* Centred on the origin. One of the three sizes may be 0. */
GAIT_API gait_shape *gait_shape_box(gait_vec size, gait_error *error);
GAIT_API gait_shape *gait_shape_sphere(double radius, gait_error *error);
GAIT_API gait_shape *gait_shape_capsule(gait_vec half_axis, double radius, gait_error *error);

/* The convex hull of at least four points that do not lie in one plane. */
GAIT_API gait_shape *gait_shape_hull(const gait_vec *points, size_t count, gait_error *error);

/* Three indices to a triangle, counted from 0; with NULL for `indices`, every three vertices are one. Triangles block
 * from both sides. Those with no area are dropped, and it is an error if none is left. */
GAIT_API gait_shape *gait_shape_mesh(const gait_vec *vertices, size_t vertex_count, const uint32_t *indices,
                                     size_t triangle_count, gait_error *error);

/* heights[row * columns + column] lies at origin + (column * spacing_x, row * spacing_y, height). */
typedef struct gait_heightfield {
    gait_vec origin;
    double spacing_x, spacing_y;
    const double *heights;
    size_t columns, rows;
} gait_heightfield;

GAIT_API gait_shape *gait_shape_heightfield(const gait_heightfield *field, gait_error *error);

GAIT_API gait_shape *gait_shape_retain(gait_shape *shape);
GAIT_API void gait_shape_release(gait_shape *shape); /* NULL is allowed */

/* Valid while the shape is. */
GAIT_API const gait_shape_info *gait_shape_describe(const gait_shape *shape);

/* Writes 3 * triangle_count corners, in the order given. A mesh made from a mesh's corners is the same shape. */
GAIT_API void gait_shape_triangles(const gait_shape *shape, gait_vec *corners);

#endif
