#include "stream/tree.h"

#include "base/arith.h"
#include "base/space.h"

enum {
    LEAF_ITEMS = 32
};

// Farther than this, squared distances would not fit a float.
static const float FARTHEST = 1e18F;

tree_item *tree_add(tree *tree, const berth_box *box, uint32_t id) {
    tree_item item = {.id = id};
    for (int axis = 0; axis < 3; axis++) {
        if (!(box->min[axis] >= -FARTHEST && box->min[axis] <= box->max[axis] &&
              box->max[axis] <= FARTHEST))
            return NULL;
        item.half[axis] = (box->max[axis] - box->min[axis]) / 2;
        item.center[axis] = box->min[axis] + item.half[axis];
    }
    item.largest_radius = tree_item_radius(&item);
    tree->items[tree->item_count] = item;
    return &tree->items[tree->item_count++];
}

static void swap_items(tree_item *a, tree_item *b) {
    tree_item kept = *a;
    *a = *b;
    *b = kept;
}

// Quickselect: afterwards no item before `middle` lies farther along the axis than any after it.
static void split_at(tree_item *items, int64_t count, int64_t middle, int axis) {
    uint64_t random = (uint64_t)count;
    for (int64_t low = 0, high = count - 1; low < high;) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        int64_t pick = low + (int64_t)((random >> 32) * (uint64_t)(high - low + 1) >> 32);
        float pivot = items[pick].center[axis];
        int64_t left = low, right = high;
        while (left <= right) {
            while (items[left].center[axis] < pivot)
                left++;
            while (items[right].center[axis] > pivot)
                right--;
            if (left <= right)
                swap_items(&items[left++], &items[right--]);
        }
        if (middle <= right)
            high = right;
        else if (middle >= left)
            low = left;
        else
            break;
    }
}

static float distance_between(const float a[3], const float b[3]) {
    float x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return sqrtf(x * x + y * y + z * z);
}

static void enclose(tree_node *node, const tree_item *item) {
    float reach = distance_between(node->center, item->center) + tree_item_radius(item);
    node->radius = MAX(node->radius, reach);
    node->largest_radius = MAX(node->largest_radius, item->largest_radius);
}

// Halves by count, so the depth is logarithmic however the items lie.
static void build_node(tree *tree, uint32_t first, uint32_t count, const cancel_flag *cancel) {
    if (is_cancelled(cancel))
        return;
    tree_node *node = &tree->nodes[tree->node_count++];
    tree_item *items = tree->items + first;
    berth_box centers = BOX_EMPTY;
    for (uint32_t i = 0; i < count; i++)
        box_add_point(&centers, items[i].center);
    *node = (tree_node){0};
    int longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        node->center[axis] = centers.min[axis] / 2 + centers.max[axis] / 2;
        if (centers.max[axis] - centers.min[axis] > centers.max[longest] - centers.min[longest])
            longest = axis;
    }
    for (uint32_t i = 0; i < count; i++)
        enclose(node, &items[i]);

    if (count <= LEAF_ITEMS) {
        node->first = first;
        node->count = count;
    } else {
        uint32_t half = (uint32_t)div_up(count / 2, LEAF_ITEMS) * LEAF_ITEMS;
        split_at(items, count, half, longest);
        build_node(tree, first, half, cancel);
        build_node(tree, first + half, count - half, cancel);
    }
    node->after = tree->node_count;
}

bool tree_build(tree *tree, const berth_host *host, const cancel_flag *cancel) {
    // Every leaf but the last is full.
    tree->nodes = mem_alloc(host, 2 * div_up(tree->item_count, LEAF_ITEMS) * sizeof(tree_node));
    if (tree->nodes && tree->item_count)
        build_node(tree, 0, tree->item_count, cancel);
    return tree->nodes && !is_cancelled(cancel);
}

void tree_free(tree *tree, const berth_host *host) {
    mem_free(host, tree->items);
    mem_free(host, tree->nodes);
}
