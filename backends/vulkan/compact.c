// Keeps slack small. Evicting from a shared block frees nothing until the block is empty, so when a
// pool's gaps add up, its least used blocks are copied into them. Where the gaps are too narrow for
// that, a block is packed into a new one, and the room that it leaves pays for the next.
#include "state.h"

enum {
    // Bounds on the work of one sync.
    MOST_BLOCKS_TRIED = 64,
    MOST_REFUSALS = 4,
    // Packing starts when gaps are more than this fraction of a pool and of a block.
    PACKED_SLACK_DIVISOR = 24,
};

// Enough gaps to take a block's contents and still leave some for the next creates.
static bool worth_emptying(const berth_vulkan *vk, const gap_block *block) {
    return block->pool->free_bytes >= block->size + vk->block_bytes / 4;
}

// Only destroys make a block worth packing, and every other move frees memory, so moves end.
static bool worth_packing(const berth_vulkan *vk, const vulkan_block *candidate, uint64_t ceiling) {
    const gap_block *block = &candidate->gaps;
    uint64_t tolerated = block->size / PACKED_SLACK_DIVISOR;
    return vk->allocations_left && vk->stats.allocated_bytes < ceiling &&
           candidate->destroyed_bytes > tolerated && block->size - block->used > tolerated &&
           block->pool->free_bytes > block->pool->used_bytes / PACKED_SLACK_DIVISOR;
}

static double fullness(const vulkan_block *block) {
    return (double)block->gaps.used / (double)block->gaps.size;
}

static vulkan_block *emptiest_block(const berth_vulkan *vk, uint64_t ceiling) {
    vulkan_block *emptiest = NULL;
    for (vulkan_block *block = vk->blocks; block; block = block->next)
        if (block->tried_in != vk->compaction_round && !block->gaps.closed &&
            block->gaps.pool->free_bytes > vk->block_bytes &&
            (worth_emptying(vk, &block->gaps) || worth_packing(vk, block, ceiling)) &&
            (!emptiest || fullness(block) < fullness(emptiest)))
            emptiest = block;
    return emptiest;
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

// Asks nothing of the driver, so the blocks that cannot move do not use up a sync's refusals.
static bool too_wide_for_gaps(gap_block *block, uint64_t room) {
    uint64_t left = 0;
    gap_block_close(block);
    FOR_EACH_OBJECT(object, block) {
        if (!object->leaving && !gap_find(block->pool, object->span.size, object->alignment))
            left += object->span.size;
    }
    gap_block_open(block);
    return left > room;
}

static bool place_successor(berth_vulkan *vk, vulkan_object *successor) {
    return gap_place(vulkan_pool_of(vk, successor), &successor->span, successor->alignment);
}

// Makes a successor for each object that stays. Those that no gap takes add up in `*left`, which
// must not pass `room`.
static bool fill_gaps(berth_vulkan *vk, gap_block *block, uint64_t room, uint64_t *left) {
    FOR_EACH_OBJECT(object, block) {
        if (object->leaving)
            continue;
        if (vulkan_object_create(vk, &object->desc, &object->successor) != VK_SUCCESS)
            return false;
        object->successor->slot = object->slot;
        *left += place_successor(vk, object->successor) ? 0 : object->span.size;
        if (*left > room)
            return false;
    }
    return true;
}

// A new block is made for the bytes that are `left`, with room for their alignment.
static bool place_rest(berth_vulkan *vk, gap_block *block, uint64_t room, uint64_t left) {
    uint64_t size = adapter_least(left + left / (2 * PACKED_SLACK_DIVISOR), room);
    FOR_EACH_OBJECT(object, block) {
        vulkan_object *successor = object->successor;
        if (successor && !successor->span.block && !place_successor(vk, successor)) {
            if (!size || vulkan_allocate(vk, successor, size) != VK_SUCCESS)
                return false;
            size = 0;
        }
        if (successor && vulkan_object_bind(vk, successor) != VK_SUCCESS)
            return false;
    }
    return true;
}

// All of the block's objects move, or none. Device memory may grow by `room`.
static bool empty_block(berth_vulkan *vk, gap_block *block, uint64_t room) {
    gap_block_close(block);
    uint64_t left = 0;
    bool placed = fill_gaps(vk, block, room, &left) && place_rest(vk, block, room, left);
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

void vulkan_compact(berth_vulkan *vk, uint64_t budget, uint64_t spare) {
    if (vk->stats.allocated_bytes <= budget || vk->stats.allocated_bytes > vk->ceiling)
        vk->ceiling = vk->stats.allocated_bytes;
    if (!vk->gaps_changed)
        return;
    vk->gaps_changed = false;
    vk->compaction_round++;
    uint64_t ceiling = vk->ceiling + spare;
    for (int tried = 0, refusals = 0; tried < MOST_BLOCKS_TRIED && refusals < MOST_REFUSALS;
         tried++) {
        vulkan_block *block = emptiest_block(vk, ceiling);
        if (!block)
            return;
        block->tried_in = vk->compaction_round;
        gap_block *gaps = &block->gaps;
        uint64_t room = worth_packing(vk, block, ceiling) ? ceiling - vk->stats.allocated_bytes : 0;
        if (at_rest(vk, gaps) && !too_wide_for_gaps(gaps, room) && !empty_block(vk, gaps, room))
            refusals++;
    }
}
