/* This file builds the convex hull of a set of points, from which a hull shape gets its triangles. */
#ifndef GAIT_COLLISION_HULL_H
#define GAIT_COLLISION_HULL_H

#include <gait/base.h>

/* Three indices of points to a triangle, anticlockwise as seen from outside. The caller frees `indices`. */
gait_status hull_build(const gait_vec *points, size_t count, uint32_t **indices, size_t *triangle_count,
                       gait_error *error);

#endif
