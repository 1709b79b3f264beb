// Device memory: small objects share blocks, and a large one has a block of its exact size.
#include "state.h"

// Under a full budget each block is freed for the context to see its room, and then made anew. So a
// block's size is both the slack that comes and goes, and the bytes loaded for each allocation.
enum {
    SHARERS_PER_BLOCK = 32,
    AMPLE_BLOCK = 8 << 20,
    SIZES_REMEMBERED = 256,
    FEWEST_BLOCKS = 6, // in a budget
    MOST_BLOCKS = 64,
    SMALLEST_BLOCK = 64 << 10,
    LARGEST_BLOCK = 256 << 20,
};

static int count_bits(uint32_t bits) {
    int count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

uint32_t vulkan_memory_type(const berth_vulkan *vk, uint32_t allowed,
                            VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred) {
    // Types with other flags, such as protected memory, need features that may be off.
    const VkMemoryPropertyFlags ordinary =
        VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    uint32_t best = VK_MAX_MEMORY_TYPES;
    int best_score = 0;
    for (uint32_t type = 0; type < vk->memory.memoryTypeCount; type++) {
        VkMemoryPropertyFlags flags = vk->memory.memoryTypes[type].propertyFlags;
        if (!(allowed >> type & 1) || (flags & required) != required || flags & ~ordinary)
            continue;
        // A flag that was not asked for marks scarcer memory, such as a discrete GPU's window.
        int score = 8 * count_bits(flags & preferred) - count_bits(flags & ~preferred);
        if (best == VK_MAX_MEMORY_TYPES || score > best_score) {
            best = type;
            best_score = score;
        }
    }
    return best;
}

void vulkan_size_blocks(berth_vulkan *vk, uint64_t budget) {
    // Where objects are small beside the budget, gaps take most of them and few blocks are made.
    uint64_t usual = vk->mean_size ? vk->mean_square / vk->mean_size : 0; // weighted by bytes
    uint64_t least = budget / MOST_BLOCKS, bytes = SHARERS_PER_BLOCK * usual;
    bytes = bytes > 2 * least ? bytes - 2 * least : 0;
    bytes = adapter_least(adapter_least(bytes, AMPLE_BLOCK), budget / FEWEST_BLOCKS);
    bytes = bytes > least ? bytes : least;
    bytes -= bytes % SMALLEST_BLOCK;
    vk->block_bytes = bytes > LARGEST_BLOCK ? LARGEST_BLOCK : bytes ? bytes : SMALLEST_BLOCK;
}

void vulkan_note_size(berth_vulkan *vk, uint64_t size) {
    if (!size || size > VULKAN_LARGEST_SHARER)
        return;
    vk->sizes_noted += vk->sizes_noted < SIZES_REMEMBERED;
    vk->mean_size = (vk->mean_size * (vk->sizes_noted - 1) + size) / vk->sizes_noted;
    vk->mean_square = (vk->mean_square * (vk->sizes_noted - 1) + size * size) / vk->sizes_noted;
}

gap_pool *vulkan_pool_of(berth_vulkan *vk, const vulkan_object *object) {
    bool apart = vk->properties.limits.bufferImageGranularity > VULKAN_LARGEST_GRANULARITY;
    return &vk->pools[2 * object->memory_type + (apart && object->handles.image)];
}

VkResult vulkan_allocate(berth_vulkan *vk, vulkan_object *object, uint64_t size) {
    // One allocation is staging, and an eighth of them are left to the host.
    uint32_t limit = vk->properties.limits.maxMemoryAllocationCount;
    if (vk->stats.allocations + 1 >= limit - limit / 8)
        return VK_ERROR_TOO_MANY_OBJECTS;
    if (size > vk->memory.memoryHeaps[vk->memory.memoryTypes[object->memory_type].heapIndex].size)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    vulkan_block *block = adapter_allocate(&vk->desc.host, sizeof *block);
    if (!block)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    VkMemoryAllocateFlagsInfo addressable = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = size,
                                 .memoryTypeIndex = object->memory_type};
    if (vk->desc.buffer_usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)
        info.pNext = &addressable;
    VkResult result = vk->AllocateMemory(vk->device, &info, NULL, &block->memory);
    if (result != VK_SUCCESS) {
        adapter_release(&vk->desc.host, block, sizeof *block);
        return result;
    }

    block->next = vk->blocks;
    if (block->next)
        block->next->listed_at = &block->next;
    block->listed_at = &vk->blocks;
    vk->blocks = block;
    vk->allocations_left--;
    vk->stats.allocations++;
    vk->stats.allocations_made++;
    vk->stats.allocated_bytes += size;
    gap_block_start(&block->gaps, vulkan_pool_of(vk, object), size);
    gap_place_after(&block->gaps.head, &object->span, 1);
    return VK_SUCCESS;
}

void vulkan_unplace(berth_vulkan *vk, vulkan_object *object) {
    vulkan_block *block = (vulkan_block *)object->span.block;
    if (!block)
        return;
    gap_remove(&object->span);
    if (block->gaps.used)
        return;
    gap_block_close(&block->gaps);
    *block->listed_at = block->next;
    if (block->next)
        block->next->listed_at = block->listed_at;
    vk->stats.allocations--;
    vk->stats.allocated_bytes -= block->gaps.size;
    vk->FreeMemory(vk->device, block->memory, NULL);
    adapter_release(&vk->desc.host, block, sizeof *block);
}

uint64_t berth_vulkan_budget(const berth_vulkan *vk) {
    uint32_t type = vulkan_memory_type(vk, UINT32_MAX, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    uint32_t heap = vk->memory.memoryTypes[type].heapIndex;
    uint64_t limit = vk->memory.memoryHeaps[heap].size, others = 0;
    if (vk->GetPhysicalDeviceMemoryProperties2) {
        VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
        VkPhysicalDeviceMemoryProperties2 properties = {
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &budget};
        vk->GetPhysicalDeviceMemoryProperties2(vk->desc.physical_device, &properties);
        limit = budget.heapBudget[heap];
        if (budget.heapUsage[heap] > vk->stats.allocated_bytes)
            others = budget.heapUsage[heap] - vk->stats.allocated_bytes;
    }
    limit -= limit / 10;
    return limit > others ? limit - others : 1;
}

berth_vulkan_stats berth_vulkan_get_stats(const berth_vulkan *vk) {
    berth_vulkan_stats stats = vk->stats;
    if (stats.allocated_bytes > vk->charged_bytes)
        stats.slack_bytes = stats.allocated_bytes - vk->charged_bytes;
    return stats;
}
