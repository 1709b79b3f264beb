// Records transfers and their barriers, and submits them a batch at a time.
//
// A resource that may be drawn is only ever read. Barriers name all commands and all reads, which
// suits any kind of queue and whatever stages the host uses.
#include "state.h"

vulkan_batch *vulkan_batch_numbered(berth_vulkan *vk, uint64_t number) {
    return &vk->batches[number % VULKAN_BATCHES];
}

// NULL once the adapter has failed.
static VkCommandBuffer command_buffer(berth_vulkan *vk) {
    vulkan_batch *batch = vulkan_batch_numbered(vk, vk->submitted + 1);
    if (!vk->recording && !vk->failure) {
        VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                         .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
        vk->failure = vk->BeginCommandBuffer(batch->commands, &info);
        vk->recording = !vk->failure;
    }
    return vk->failure ? NULL : batch->commands;
}

uint64_t vulkan_record_fence(berth_vulkan *vk) {
    command_buffer(vk);
    return vk->submitted + 1;
}

typedef struct image_use {
    VkImageLayout layout;
    VkPipelineStageFlags stage;
    VkAccessFlags access;
} image_use;

static const image_use fresh = {VK_IMAGE_LAYOUT_UNDEFINED, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, 0};
static const image_use written = {VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                                  VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
static const image_use copied = {VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                 VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT};

static image_use resting(const berth_vulkan *vk) {
    return (image_use){vk->resting_layout, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_ACCESS_MEMORY_READ_BIT};
}

static void change_use(berth_vulkan *vk, const vulkan_object *object, image_use from,
                       image_use to) {
    VkCommandBuffer commands = command_buffer(vk);
    if (!commands || !object->handles.image)
        return;
    VkImageMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = from.access & VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = to.access,
        .oldLayout = from.layout,
        .newLayout = to.layout,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = object->handles.image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0,
                             VK_REMAINING_ARRAY_LAYERS},
    };
    vk->CmdPipelineBarrier(commands, from.stage, to.stage, 0, 0, NULL, 0, NULL, 1, &barrier);
}

void vulkan_record_start(berth_vulkan *vk, const vulkan_object *object) {
    change_use(vk, object, fresh, written);
}

void vulkan_record_finish(berth_vulkan *vk, vulkan_object *object) {
    change_use(vk, object, written, resting(vk));
    object->filled = true;
}

static VkResult flush_staging(berth_vulkan *vk, uint64_t offset, uint64_t size) {
    if (vk->memory.memoryTypes[vk->staging.memory_type].propertyFlags &
        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)
        return VK_SUCCESS;
    uint64_t atom = vk->properties.limits.nonCoherentAtomSize;
    uint64_t start = offset / atom * atom, end = (offset + size + atom - 1) / atom * atom;
    VkMappedMemoryRange range = {
        VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, .memory = vk->staging.memory, .offset = start,
        .size = end < vk->staging.allocated_bytes ? end - start : VK_WHOLE_SIZE};
    return vk->FlushMappedMemoryRanges(vk->device, 1, &range);
}

static VkBufferImageCopy texel_copy(const berth_shape *shape, const berth_region *region,
                                    uint64_t offset) {
    const berth_format_info *format = berth_format_describe(shape->format);
    bool volume = shape->depth > 1;
    return (VkBufferImageCopy){
        .bufferOffset = offset,
        .bufferRowLength = region->row_pitch / format->block_bytes * format->block_width,
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, region->level, volume ? 0 : region->layer,
                             1},
        .imageOffset = {(int32_t)region->x, (int32_t)region->y,
                        volume ? (int32_t)region->layer : 0},
        .imageExtent = {region->width, region->height, 1},
    };
}

VkResult vulkan_record_upload(berth_vulkan *vk, const vulkan_object *object,
                              const berth_region *region) {
    VkCommandBuffer commands = command_buffer(vk);
    if (!commands || region->size == 0)
        return vk->failure;
    uint64_t offset = (uintptr_t)region->data - (uintptr_t)vk->staging.bytes;
    if (offset > vk->desc.staging_bytes || region->size > vk->desc.staging_bytes - offset)
        return VK_ERROR_MEMORY_MAP_FAILED;
    VkResult result = flush_staging(vk, offset, region->size);
    if (result != VK_SUCCESS)
        return result;
    if (object->handles.image) {
        VkBufferImageCopy copy = texel_copy(&object->handles.shape, region, offset);
        vk->CmdCopyBufferToImage(commands, vk->staging.buffer, object->handles.image,
                                 written.layout, 1, &copy);
    } else {
        VkBufferCopy copy = {offset, region->offset, region->size};
        vk->CmdCopyBuffer(commands, vk->staging.buffer, object->handles.buffer, 1, &copy);
    }
    return VK_SUCCESS;
}

void vulkan_record_copy(berth_vulkan *vk, const vulkan_object *to, const vulkan_object *from,
                        uint32_t from_level) {
    VkCommandBuffer commands = command_buffer(vk);
    if (!commands)
        return;
    if (to->handles.buffer) {
        VkBufferCopy copy = {.size = to->desc.bytes};
        if (copy.size)
            vk->CmdCopyBuffer(commands, from->handles.buffer, to->handles.buffer, 1, &copy);
        return;
    }

    // Other queues may be reading an image in the general layout, so that one stays as it is.
    bool general = vk->resting_layout == VK_IMAGE_LAYOUT_GENERAL;
    if (!general)
        change_use(vk, from, resting(vk), copied);
    for (uint32_t level = 0; level < to->handles.shape.levels; level++) {
        berth_shape shape = berth_shape_from_level(to->handles.shape, level);
        VkImageCopy copy = {
            .srcSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, from_level + level, 0, shape.layers},
            .dstSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, shape.layers},
            .extent = {shape.width, shape.height, shape.depth},
        };
        vk->CmdCopyImage(commands, from->handles.image,
                         general ? VK_IMAGE_LAYOUT_GENERAL : copied.layout, to->handles.image,
                         written.layout, 1, &copy);
    }
    if (!general)
        change_use(vk, from, copied, resting(vk));
}

void vulkan_submit(berth_vulkan *vk) {
    if (!vk->recording || vk->failure)
        return;
    vulkan_batch *batch = vulkan_batch_numbered(vk, vk->submitted + 1);
    VkMemoryBarrier buffers_written = {VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                       .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                       .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT};
    vk->CmdPipelineBarrier(batch->commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &buffers_written, 0, NULL, 0,
                           NULL);
    vk->recording = false;

    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &batch->commands};
    vk->failure = vk->EndCommandBuffer(batch->commands);
    if (!vk->failure)
        vk->failure = vk->ResetFences(vk->device, 1, &batch->fence);
    if (!vk->failure)
        vk->failure = vk->QueueSubmit(vk->desc.queue, 1, &submit, batch->fence);
    if (!vk->failure)
        vk->submitted++;
}
