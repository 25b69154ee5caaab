#include "collision/box_tree.h"

#include <stdlib.h>

static double surface(Bounds bounds) {
    Vec3 size = sub(bounds.max, bounds.min);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static uint32_t take_node(BoxTree *tree) {
    if (tree->nodes.count == 0) tree->nodes.count = 1;
    if (!tree->spare) return (uint32_t)tree->nodes.count++;
    uint32_t node = tree->spare;
    tree->spare = tree->nodes.items[node].parent;
    return node;
}

static void give_node(BoxTree *tree, uint32_t node) {
    tree->nodes.items[node].parent = tree->spare;
    tree->spare = node;
}

/* Hangs `heir` where `node` hangs. */
static void take_place(BoxTree *tree, uint32_t node, uint32_t heir) {
    BoxNode *nodes = tree->nodes.items;
    uint32_t parent = nodes[heir].parent = nodes[node].parent;
    if (parent) nodes[parent].child[nodes[parent].child[1] == node] = heir;
    else tree->root = heir;
}

static void join(BoxNode *nodes, uint32_t parent, uint32_t a, uint32_t b) {
    nodes[parent].child[0] = a;
    nodes[parent].child[1] = b;
    nodes[parent].bounds = bounds_union(nodes[a].bounds, nodes[b].bounds);
    nodes[parent].height = 1 + (nodes[a].height > nodes[b].height ? nodes[a].height : nodes[b].height);
    nodes[a].parent = nodes[b].parent = parent;
}

static int taller_side(const BoxNode *nodes, uint32_t node) {
    return nodes[nodes[node].child[1]].height > nodes[nodes[node].child[0]].height;
}

/* Refits from `node` to the root. A child that is two levels taller than its sibling trades places with its parent. */
static void refit(BoxTree *tree, uint32_t node) {
    BoxNode *nodes = tree->nodes.items;
    for (; node; node = nodes[node].parent) {
        int side = taller_side(nodes, node);
        uint32_t tall = nodes[node].child[side], low = nodes[node].child[!side];
        if (nodes[tall].height <= nodes[low].height + 1) {
            join(nodes, node, tall, low);
            continue;
        }
        side = taller_side(nodes, tall);
        uint32_t kept = nodes[tall].child[side], handed_down = nodes[tall].child[!side];
        take_place(tree, node, tall);
        join(nodes, node, handed_down, low);
        join(nodes, tall, kept, node);
        node = tall;
    }
}

/* The surface that the tree gains at this node if `bounds` goes below it. */
static double growth(const BoxNode *node, Bounds bounds) {
    return surface(bounds_union(node->bounds, bounds)) - (node->height ? surface(node->bounds) : 0);
}

static void attach(BoxTree *tree, uint32_t leaf) {
    BoxNode *nodes = tree->nodes.items;
    Bounds bounds = nodes[leaf].bounds;
    uint32_t sibling = tree->root;
    tree->subtree_bounds.count = 0;
    if (!sibling) {
        nodes[leaf].parent = 0;
        tree->root = leaf;
        return;
    }
    while (nodes[sibling].height > 0) {
        const uint32_t *child = nodes[sibling].child;
        sibling = child[growth(&nodes[child[1]], bounds) <= growth(&nodes[child[0]], bounds)];
    }
    uint32_t parent = take_node(tree);
    take_place(tree, sibling, parent);
    join(nodes, parent, sibling, leaf);
    refit(tree, parent);
}

static void detach(BoxTree *tree, uint32_t leaf) {
    BoxNode *nodes = tree->nodes.items;
    uint32_t parent = nodes[leaf].parent;
    tree->subtree_bounds.count = 0;
    if (!parent) {
        tree->root = 0;
        return;
    }
    uint32_t sibling = nodes[parent].child[nodes[parent].child[0] == leaf];
    take_place(tree, parent, sibling);
    give_node(tree, parent);
    refit(tree, nodes[sibling].parent);
}

bool box_tree_reserve(BoxTree *tree, size_t leaves) { return ARRAY_RESERVE(&tree->nodes, 2 * leaves + 3); }

uint32_t box_tree_insert(BoxTree *tree, Bounds bounds, void *item) {
    bool has_two_spare = tree->spare && tree->nodes.items[tree->spare].parent;
    if (!has_two_spare && !ARRAY_RESERVE(&tree->nodes, tree->nodes.count + 3)) return 0;
    uint32_t leaf = take_node(tree);
    tree->nodes.items[leaf] = (BoxNode){.bounds = bounds, .item = item};
    attach(tree, leaf);
    return leaf;
}

void box_tree_remove(BoxTree *tree, uint32_t leaf) {
    detach(tree, leaf);
    give_node(tree, leaf);
}

void box_tree_move(BoxTree *tree, uint32_t leaf, Bounds bounds, double slack) {
    Bounds *held = &tree->nodes.items[leaf].bounds, loosest = bounds_grown(bounds, 2 * slack);
    if (bounds_hold(held, &bounds) && bounds_hold(&loosest, held)) return;
    detach(tree, leaf);
    *held = bounds_grown(bounds, slack);
    tree->moves++;
    attach(tree, leaf);
}

void box_tree_flatten(BoxTree *tree, const Kernels *kernels) {
    const BoxNode *nodes = tree->nodes.items;
    Boxes *boxes = &tree->subtree_bounds;
    if (boxes->count || !tree->root || nodes[tree->root].height == 0) return;
    tree->kernels = kernels;
    tree->subtrees[boxes->count++] = tree->root;
    for (uint32_t height = nodes[tree->root].height; height > 0; height--)
        for (size_t i = 0; i < boxes->count && boxes->count < MAX_BOXES; i++) {
            const BoxNode *node = &nodes[tree->subtrees[i]];
            if (node->height != height) continue;
            tree->subtrees[i] = node->child[0];
            tree->subtrees[boxes->count++] = node->child[1];
        }
    for (size_t i = 0; i < boxes->count; i++) {
        const Bounds *bounds = &nodes[tree->subtrees[i]].bounds;
        boxes->min[0][i] = (float)bounds->min.x;
        boxes->min[1][i] = (float)bounds->min.y;
        boxes->min[2][i] = (float)bounds->min.z;
        boxes->max[0][i] = (float)bounds->max.x;
        boxes->max[1][i] = (float)bounds->max.y;
        boxes->max[2][i] = (float)bounds->max.z;
    }
}

void box_tree_clear(BoxTree *tree) { tree->subtree_bounds.count = tree->nodes.count = tree->root = tree->spare = 0; }

void box_tree_free(BoxTree *tree) { free(tree->nodes.items); }
