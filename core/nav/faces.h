/* This file reads a placed shape's geometry for the navigation mesh. It is C because a shape's insides are. */
#ifndef GAIT_NAV_FACES_H
#define GAIT_NAV_FACES_H

#include <gait/shape.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The normal never points down. The visitor returns false to stop. */
typedef bool FaceVisitor(const gait_vec corners[3], gait_vec normal, void *context);

/* Visits at least the triangles that touch `region`, in the world's frame. A capsule is cut into facets.
 * `skips_undersides` leaves out the bottom of a closed shape. */
bool visit_faces(const gait_shape *shape, const gait_pose *pose, gait_bounds region, bool skips_undersides,
                 FaceVisitor *visit, void *context);

#ifdef __cplusplus
}
#endif

#endif
