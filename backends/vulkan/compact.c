// Keeps slack small. Evicting from a shared block frees nothing until the block is empty, so when a
// pool's gaps add up, its least used blocks are copied into them. That needs no new memory.
#include "state.h"

// Bounds on the work of one sync.
enum {
    MOST_BLOCKS_TRIED = 32,
    MOST_REFUSALS = 4,
};

// Enough gaps to take a block's contents and still leave some for the next creates.
static bool worth_emptying(const berth_vulkan *vk, const gap_block *block) {
    return !block->closed && block->pool->free_bytes >= block->size + vk->block_bytes / 4;
}

static vulkan_block *least_used_block(const berth_vulkan *vk) {
    vulkan_block *least = NULL;
    for (vulkan_block *block = vk->blocks; block; block = block->next)
        if (block->tried_in != vk->compaction_round && worth_emptying(vk, &block->gaps) &&
            (!least || block->gaps.used < least->gaps.used))
            least = block;
    return least;
}

#define FOR_EACH_OBJECT(object, block)                                    \
    for (vulkan_object * (object) = (vulkan_object *)(block)->head.after; \
         &(object)->span != &(block)->head; (object) = (vulkan_object *)(object)->span.after)

// Neither being filled nor the target of a move.
static bool at_rest(const berth_vulkan *vk, const gap_block *block) {
    FOR_EACH_OBJECT(object, block) {
        if (!object->leaving && (!object->filled || *vulkan_slot(vk, object->slot) != object))
            return false;
    }
    return true;
}

static bool make_successor(berth_vulkan *vk, vulkan_object *object) {
    if (vulkan_object_create(vk, &object->desc, &object->successor) != VK_SUCCESS)
        return false;
    vulkan_object *successor = object->successor;
    successor->slot = object->slot;
    return gap_place(vulkan_pool_of(vk, successor), &successor->span, successor->alignment) &&
           vulkan_object_bind(vk, successor) == VK_SUCCESS;
}

// All of the block's objects move, or none.
static bool empty_block(berth_vulkan *vk, gap_block *block) {
    gap_block_close(block);
    bool placed = true;
    FOR_EACH_OBJECT(object, block) {
        placed = placed && (object->leaving || make_successor(vk, object));
    }
    FOR_EACH_OBJECT(object, block) {
        if (!placed) {
            vulkan_object_destroy(vk, object->successor);
            object->successor = NULL;
        } else if (object->successor) {
            vulkan_record_start(vk, object->successor);
            vulkan_record_copy(vk, object->successor, object, 0);
            vulkan_record_finish(vk, object->successor);
            object->batch = vulkan_record_fence(vk);
            vulkan_enqueue(&vk->moving, object);
            vk->stats.moved_bytes += object->span.size;
        }
    }
    if (!placed)
        gap_block_open(block);
    return placed;
}

void vulkan_compact(berth_vulkan *vk) {
    if (!vk->gaps_changed)
        return;
    vk->gaps_changed = false;
    vk->compaction_round++;
    for (int tried = 0, refusals = 0; tried < MOST_BLOCKS_TRIED && refusals < MOST_REFUSALS;
         tried++) {
        vulkan_block *block = least_used_block(vk);
        if (!block)
            return;
        block->tried_in = vk->compaction_round;
        if (at_rest(vk, &block->gaps) && !empty_block(vk, &block->gaps))
            refusals++;
    }
}
