/* This file keeps a balanced binary tree of boxes that come, go and move, so that a search need not test them all. All
 * zeros is an empty tree. */
#ifndef GAIT_COLLISION_BOX_TREE_H
#define GAIT_COLLISION_BOX_TREE_H

#include "collision/kernels.h"
#include "support/array.h"

enum { BOX_TREE_MAX_DEPTH = 64 };

/* Nodes are named by their index, and 0 is none. */
typedef struct BoxNode {
    Bounds bounds;
    uint32_t parent, child[2];
    uint32_t height; /* 0 for a leaf */
    void *item;
} BoxNode;

typedef struct BoxTree {
    ARRAY(BoxNode) nodes;
    uint32_t root, spare; /* spare nodes are chained by `parent` */
    uint64_t moves;       /* counts the times that box_tree_move has changed a leaf's box */

    /* The subtrees at which a search starts, or none if it starts at the root: see box_tree_flatten. */
    const Kernels *kernels;
    Boxes subtree_bounds;
    uint32_t subtrees[MAX_BOXES];
} BoxTree;

/* After this, insertions up to `leaves` in all cannot fail. False when memory runs out. */
bool box_tree_reserve(BoxTree *tree, size_t leaves);

/* Returns the leaf, or 0 when memory runs out. */
uint32_t box_tree_insert(BoxTree *tree, Bounds bounds, void *item);
void box_tree_remove(BoxTree *tree, uint32_t leaf);

/* Makes the leaf hold `bounds`. If it has to move, it takes `slack` cm more on every side, to move less often. */
void box_tree_move(BoxTree *tree, uint32_t leaf, Bounds bounds, double slack);

/* Speeds up searches until the tree next changes. A processor cannot predict the way down a tree, so this replaces the
 * top levels by one list of subtrees, which vector instructions test all at once. */
void box_tree_flatten(BoxTree *tree, const Kernels *kernels);

void box_tree_clear(BoxTree *tree);
void box_tree_free(BoxTree *tree);

static inline bool box_tree_is_empty(const BoxTree *tree) { return tree->root == 0; }

/* A walk over the leaves that meet a box. Their order depends on the tree's history, so it must decide nothing. */
typedef struct BoxSearch {
    const BoxTree *tree;
    Bounds bounds;
    uint64_t subtrees; /* a bit for each that is still to be searched */
    int depth;
    uint32_t stack[BOX_TREE_MAX_DEPTH];
} BoxSearch;

static inline void box_search_begin(BoxSearch *search, const BoxTree *tree, Bounds bounds) {
    bool is_flattened = tree->subtree_bounds.count;
    search->tree = tree;
    search->bounds = bounds;
    search->subtrees = is_flattened ? tree->kernels->overlap(&tree->subtree_bounds, &bounds) : 0;
    search->stack[0] = tree->root;
    search->depth = tree->root && !is_flattened;
}

/* The next leaf's item, or NULL at the end. */
static inline void *box_search_next(BoxSearch *search) {
    while (search->depth > 0 || search->subtrees) {
        if (search->depth == 0) {
            search->stack[search->depth++] = search->tree->subtrees[__builtin_ctzll(search->subtrees)];
            search->subtrees &= search->subtrees - 1;
        }
        const BoxNode *node = &search->tree->nodes.items[search->stack[--search->depth]];
        if (!bounds_meet(&node->bounds, &search->bounds)) continue;
        if (node->height == 0) return node->item;
        search->stack[search->depth++] = node->child[0];
        search->stack[search->depth++] = node->child[1];
    }
    return NULL;
}

static inline bool box_tree_meets(const BoxTree *tree, Bounds bounds) {
    if (!tree->root || !bounds_meet(&tree->nodes.items[tree->root].bounds, &bounds)) return false;
    BoxSearch search;
    box_search_begin(&search, tree, bounds);
    return box_search_next(&search) != NULL;
}

#endif
