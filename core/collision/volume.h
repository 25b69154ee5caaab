/* This file tests capsules against the space that a body takes up, as triggers need. Here a closed mesh has an inside,
 * whereas a solid mesh is only its triangles. */
#ifndef GAIT_COLLISION_VOLUME_H
#define GAIT_COLLISION_VOLUME_H

#include "collision/cast.h"

/* Whether the body is a mesh that closes round the point. */
bool mesh_encloses(const Kernels *kernels, const Body *body, Vec3 point);

/* As link_to_shape, and with a link of no length for an axis that lies wholly inside a closed mesh. */
bool link_to_volume(const Kernels *kernels, Segment axis, double reach, const Body *body, Segment *link);

/* A box that is wholly inside the body. It is NO_BOUNDS for a shape that is no box or hull. */
Bounds volume_inner_bounds(const Body *body);

#endif
