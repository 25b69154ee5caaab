#include "collision/mesh_tree.h"

#include "support/pages.h"

#include <stdlib.h>
#include <string.h>

enum {
    BINS = 12,
    MOST_SAMPLES = 256,                      /* of a range's items that choose where it is cut */
    HALVING_DEPTH = MESH_TREE_MAX_DEPTH - 10 /* from here ranges are halved, which ends any mesh in ten more levels */
};

static const FloatBounds NOTHING = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

typedef struct Range {
    MeshItem *items;
    size_t count;
} Range;

/* Items go left when their middle, along `axis`, falls in a bin before `bin`. */
typedef struct Cut {
    int axis, bin;
    float start, bins_per_cm, cost;
} Cut;

typedef struct Builder {
    MeshTree *tree;
    const MeshItem *first;
} Builder;

static void include(FloatBounds *bounds, const FloatBounds *other) {
    for (int k = 0; k < 3; k++) {
        bounds->min[k] = other->min[k] < bounds->min[k] ? other->min[k] : bounds->min[k];
        bounds->max[k] = other->max[k] > bounds->max[k] ? other->max[k] : bounds->max[k];
    }
}

static float middle(const MeshItem *item, int axis) { return item->bounds.min[axis] + item->bounds.max[axis]; }

/* The chance that the box about a typical capsule meets these bounds, times the nodes that they would fill. */
static float visit_cost(const FloatBounds *bounds, size_t count) {
    const float query_width = 190, query_height = 330;
    size_t nodes = (count + LANES - 1) / LANES;
    return (bounds->max[0] - bounds->min[0] + query_width) * (bounds->max[1] - bounds->min[1] + query_width) *
           (bounds->max[2] - bounds->min[2] + query_height) * (float)nodes;
}

static float bin_of(const Cut *cut, const MeshItem *item) {
    return (middle(item, cut->axis) - cut->start) * cut->bins_per_cm;
}

static void try_axis(Range range, size_t stride, Cut cut, Cut *best) {
    FloatBounds bins[BINS], left = NOTHING, right = NOTHING;
    size_t counts[BINS] = {0}, left_count = 0, right_count = 0;
    float right_costs[BINS];
    for (int bin = 0; bin < BINS; bin++) bins[bin] = NOTHING;
    for (size_t i = 0; i < range.count; i += stride) {
        int bin = (int)bin_of(&cut, &range.items[i]);
        counts[bin] += stride;
        include(&bins[bin], &range.items[i].bounds);
    }
    for (int bin = BINS - 1; bin > 0; bin--) {
        include(&right, &bins[bin]);
        right_count += counts[bin];
        right_costs[bin] = visit_cost(&right, right_count);
    }
    for (cut.bin = 1; cut.bin < BINS; cut.bin++) {
        include(&left, &bins[cut.bin - 1]);
        left_count += counts[cut.bin - 1];
        cut.cost = visit_cost(&left, left_count) + right_costs[cut.bin];
        if (cut.cost < best->cost) *best = cut;
    }
}

static Cut choose_cut(Range range) {
    const float least_spread = 1e-6F;
    size_t stride = (range.count + MOST_SAMPLES - 1) / MOST_SAMPLES;
    FloatBounds middles = NOTHING;
    for (size_t i = 0; i < range.count; i += stride) {
        float x = middle(&range.items[i], 0), y = middle(&range.items[i], 1), z = middle(&range.items[i], 2);
        include(&middles, &(FloatBounds){{x, y, z}, {x, y, z}});
    }
    Cut best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        float spread = middles.max[axis] - middles.min[axis];
        if (spread > least_spread)
            try_axis(range, stride, (Cut){axis, 0, middles.min[axis], (BINS - 0.01F) / spread}, &best);
    }
    return best;
}

/* Returns how many items went left: at least one, and not all. */
static size_t split(Range range, int depth) {
    Cut cut = depth < HALVING_DEPTH ? choose_cut(range) : (Cut){.cost = INFINITY};
    if (cut.cost == INFINITY) return range.count / 2;
    size_t left = 0;
    for (size_t i = 0; i < range.count; i++) {
        MeshItem item = range.items[i];
        range.items[i] = range.items[left];
        range.items[left] = item;
        left += bin_of(&cut, &item) < (float)cut.bin;
    }
    return left;
}

/* Cuts the largest part until there are eight, or each fits in a node. Lanes left over take single items. */
static int divide(Range range, int depth, Range parts[LANES]) {
    int count = 1;
    parts[0] = range;
    while (count < LANES) {
        int largest = 0, smallest = -1;
        for (int i = 0; i < count; i++) {
            if (parts[i].count > parts[largest].count) largest = i;
            if (parts[i].count > 1 && (smallest < 0 || parts[i].count < parts[smallest].count)) smallest = i;
        }
        bool all_fit = parts[largest].count <= LANES;
        if (all_fit && (smallest < 0 || parts[smallest].count - 1 > (size_t)(LANES - count))) break;
        Range *part = &parts[all_fit ? smallest : largest];
        size_t left = all_fit ? part->count - 1 : split(*part, depth);
        parts[count++] = (Range){part->items + left, part->count - left};
        part->count = left;
    }
    return count;
}

static int32_t build_child(Builder *builder, Range range, int depth, FloatBounds *bounds);

static int32_t build_node(Builder *builder, Range range, int depth, FloatBounds *bounds) {
    size_t index = builder->tree->node_count++;
    MeshNode *node = &builder->tree->nodes[index];
    Range parts[LANES];
    int count = divide(range, depth, parts);
    *bounds = NOTHING;
    for (int lane = 0; lane < LANES; lane++) {
        FloatBounds child = NOTHING;
        node->child[lane] = lane < count ? build_child(builder, parts[lane], depth + 1, &child) : 0;
        for (int k = 0; k < 3; k++) {
            node->min[k][lane] = child.min[k];
            node->max[k][lane] = child.max[k];
        }
        include(bounds, &child);
    }
    return ~(int32_t)index;
}

static int32_t build_child(Builder *builder, Range range, int depth, FloatBounds *bounds) {
    if (range.count > 1) return build_node(builder, range, depth, bounds);
    *bounds = range.items->bounds;
    return (int32_t)(range.items - builder->first);
}

bool mesh_tree_build(MeshTree *tree, MeshItem *items, size_t count) {
    /* Every node but a lone root has two children or more, which bounds their number. Pages that stay unused cost
     * nothing. */

    MeshTree draft = {aligned_alloc(_Alignof(MeshNode), count * sizeof(MeshNode)), 0};
    if (!draft.nodes) return false;
    FloatBounds bounds;
    build_node(&(Builder){&draft, items}, (Range){items, count}, 1, &bounds);
    size_t size = draft.node_count * sizeof(MeshNode);
    *tree = (MeshTree){on_large_pages(aligned_alloc(_Alignof(MeshNode), size), size), draft.node_count};
    if (tree->nodes) memcpy(tree->nodes, draft.nodes, draft.node_count * sizeof(MeshNode));
    free(draft.nodes);
    return tree->nodes != NULL;
}
