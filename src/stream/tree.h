// A bounding-sphere tree over a scene's placements.
#pragma once

#include "base/alloc.h"

typedef struct sphere {
    float center[3], radius;
} sphere;

typedef struct tree_item {
    sphere bounds;
    uint32_t mesh;
} tree_item;

// Nodes lie in preorder, so one index is all that a paused walk needs to remember.
typedef struct tree_node {
    sphere bounds;
    float largest_radius;  // of any item below
    uint32_t after;        // the next node that is not below this one
    uint32_t first, count; // a leaf's items; the count is 0 for other nodes
} tree_node;

typedef struct tree {
    tree_item *items;
    tree_node *nodes;
    uint32_t item_count, node_count;
} tree;

// Reorders `tree->items`, whose spheres must be finite, and makes the nodes.
bool tree_build(tree *tree, const berth_host *host);
void tree_free(tree *tree, const berth_host *host);
