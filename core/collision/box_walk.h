/* This file walks the leaves of a box tree that a moving box meets. It takes the nearer child of each node first, so
 * that a cast can stop early. The order depends on the tree's history, so it must decide nothing. */
#ifndef GAIT_COLLISION_BOX_WALK_H
#define GAIT_COLLISION_BOX_WALK_H

#include "collision/box_tree.h"

#define LEAST_WAY 1e-20 /* cm along an axis; keeps 1 / way finite */

/* Times are fractions of the way. */
typedef struct BoxWalk {
    const BoxNode *nodes;
    Bounds start;
    Vec3 inverse_way; /* 1 / way */
    int depth;
    struct BoxStep {
        uint32_t node;
        double time;
    } stack[BOX_TREE_MAX_DEPTH];
} BoxWalk;

static inline double safe_inverse(double way) { return 1 / (fabs(way) > LEAST_WAY ? way : LEAST_WAY); }

/* When the walk first meets the node, or infinity. */
static inline struct BoxStep box_walk_step(const BoxWalk *walk, uint32_t node) {
    Vec3 low = sub(walk->nodes[node].bounds.min, walk->start.max), inverse_way = walk->inverse_way;
    Vec3 high = sub(walk->nodes[node].bounds.max, walk->start.min);
    Bounds times = bounds_between((Vec3){low.x * inverse_way.x, low.y * inverse_way.y, low.z * inverse_way.z},
                                  (Vec3){high.x * inverse_way.x, high.y * inverse_way.y, high.z * inverse_way.z});
    double enter = greater(greater(times.min.x, times.min.y), greater(times.min.z, 0));
    return (struct BoxStep){node, enter <= lesser(lesser(times.max.x, times.max.y), times.max.z) ? enter : INFINITY};
}

static inline void box_walk_begin(BoxWalk *walk, const BoxTree *tree, Bounds start, Vec3 way) {
    walk->nodes = tree->nodes.items;
    walk->start = start;
    walk->inverse_way = (Vec3){safe_inverse(way.x), safe_inverse(way.y), safe_inverse(way.z)};
    walk->depth = 0;
    if (tree->root) walk->stack[walk->depth++] = box_walk_step(walk, tree->root);
}

/* The item of the next leaf that is met by the time `limit`, or NULL at the end. */
static inline void *box_walk_next(BoxWalk *walk, double limit) {
    while (walk->depth > 0) {
        struct BoxStep step = walk->stack[--walk->depth];
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it loses track of what was pushed */
        if (step.time > limit) continue;
        const BoxNode *node = &walk->nodes[step.node];
        if (node->height == 0) return node->item;
        struct BoxStep a = box_walk_step(walk, node->child[0]), b = box_walk_step(walk, node->child[1]);
        walk->stack[walk->depth++] = a.time <= b.time ? b : a;
        walk->stack[walk->depth++] = a.time <= b.time ? a : b;
    }
    return NULL;
}

#endif
