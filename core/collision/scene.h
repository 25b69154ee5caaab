/* This file groups all the bodies of a world, so that a query needs to know nothing else of it. The items of its trees
 * are Body pointers. */
#ifndef GAIT_COLLISION_SCENE_H
#define GAIT_COLLISION_SCENE_H

#include "collision/body.h"
#include "collision/box_tree.h"
#include "collision/kernels.h"

typedef struct Scene {
    BoxTree solids, triggers;
    BoxTree moving;       /* the solids that move in this tick, each by the box that it sweeps */
    size_t one_way_count; /* of bodies */
    const Kernels *kernels;
} Scene;

#endif
