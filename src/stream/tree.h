// A bounding-sphere tree over boxes: an asset's placements, or the world's copies.
#pragma once

#include "base/alloc.h"
#include "base/cancel.h"

#include <berth/mesh.h>

#include <math.h>

typedef struct tree_item {
    float center[3], half[3];
    float largest_radius; // of any one thing in it
    uint32_t id;
} tree_item;

// Nodes lie in preorder, so one index is all that a paused walk needs to remember.
typedef struct tree_node {
    float center[3], radius;
    float largest_radius;  // of any item below
    uint32_t after;        // the next node that is not below this one
    uint32_t first, count; // a leaf's items; the count is 0 for other nodes
} tree_node;

typedef struct tree {
    tree_item *items;
    tree_node *nodes;
    uint32_t item_count, node_count;
} tree;

static inline float tree_item_radius(const tree_item *item) {
    return sqrtf(item->half[0] * item->half[0] + item->half[1] * item->half[1] +
                 item->half[2] * item->half[2]);
}

// Appends an item, for which there must be room, and returns it. NULL for a box that is empty or
// out of reach, which no camera can see.
tree_item *tree_add(tree *tree, const berth_box *box, uint32_t id);

// Reorders the items, and makes the nodes. False if memory ran out or it is cancelled.
bool tree_build(tree *tree, const berth_host *host, const cancel_flag *cancel);
void tree_free(tree *tree, const berth_host *host);
