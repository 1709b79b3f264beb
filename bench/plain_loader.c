#include "plain_loader.h"

#include "support/bench.h"

#include <math.h>
#include <pthread.h>
#include <stb_image.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_THREADS = 64,
    LINEAR_STEPS = 4096
};

static struct {
    const vulkan_device *device;
    char **paths;
    size_t count;
    atomic_size_t next;
    _Atomic uint64_t resident;
    pthread_mutex_t queue_lock;
    uint16_t to_linear[256];
    uint8_t from_linear[LINEAR_STEPS];
} work = {.queue_lock = PTHREAD_MUTEX_INITIALIZER};

#define VK(name) VULKAN_CALL(work.device, vk##name)
#define MUST(call) ((call) == VK_SUCCESS ? (void)0 : bench_fail("%s failed", #call))
#define DEVICE (work.device->desc.device)

static void halve(const uint8_t *from, berth_shape large, uint8_t *to, berth_shape small) {
    size_t right = large.width > 1 ? 4 : 0, below = large.height > 1 ? 4 * (size_t)large.width : 0;
    const uint16_t *linear = work.to_linear;
    for (size_t y = 0; y < small.height; y++) {
        const uint8_t *at = from + 2 * y * below;
        for (size_t x = 0; x < small.width; x++, at += 2 * right, to += 4) {
            for (size_t c = 0; c < 3; c++)
                to[c] = work.from_linear[(linear[at[c]] + linear[at[c + right]] +
                                          linear[at[c + below]] + linear[at[c + below + right]]) /
                                         4];
            to[3] = (uint8_t)((at[3] + at[3 + right] + at[3 + below] + at[3 + below + right]) / 4);
        }
    }
}

static uint64_t level_offset(berth_shape shape, uint32_t level) {
    return berth_shape_bytes(shape) - berth_shape_bytes(berth_shape_from_level(shape, level));
}

// Takes the file, and returns the whole chain.
static uint8_t *make_chain(uint8_t *file, size_t size, berth_shape *shape) {
    int width, height;
    uint8_t *pixels = stbi_load_from_memory(file, (int)size, &width, &height, NULL, 4);
    free(file);
    if (!pixels)
        bench_fail("stb_image: %s", stbi_failure_reason());
    *shape = (berth_shape){.width = (uint32_t)width, .height = (uint32_t)height};
    shape->levels = berth_level_count(shape->width, shape->height);
    uint8_t *chain = realloc(pixels, berth_shape_bytes(*shape));
    if (!chain)
        bench_fail("out of memory");
    for (uint32_t level = 1; level < shape->levels; level++)
        halve(chain + level_offset(*shape, level - 1), berth_shape_from_level(*shape, level - 1),
              chain + level_offset(*shape, level), berth_shape_from_level(*shape, level));
    return chain;
}

static VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
    VkPhysicalDeviceMemoryProperties types;
    VK(GetPhysicalDeviceMemoryProperties)(work.device->desc.physical_device, &types);
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size};
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           !(types.memoryTypes[info.memoryTypeIndex].propertyFlags & flags))
        info.memoryTypeIndex++;
    VkDeviceMemory memory;
    MUST(VK(AllocateMemory)(DEVICE, &info, NULL, &memory));
    work.resident += flags == VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT ? needs.size : 0;
    return memory;
}

static VkBuffer make_buffer(uint64_t size, VkMemoryPropertyFlags flags, VkDeviceMemory *memory) {
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                               .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer;
    VkMemoryRequirements needs;
    MUST(VK(CreateBuffer)(DEVICE, &info, NULL, &buffer));
    VK(GetBufferMemoryRequirements)(DEVICE, buffer, &needs);
    *memory = allocate(needs, flags);
    MUST(VK(BindBufferMemory)(DEVICE, buffer, *memory, 0));
    return buffer;
}

static void record_image(VkCommandBuffer commands, VkBuffer staging, berth_shape shape) {
    VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              VK_FORMAT_R8G8B8A8_SRGB,
                              {shape.width, shape.height, 1},
                              shape.levels,
                              1,
                              VK_SAMPLE_COUNT_1_BIT,
                              .usage =
                                  VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkImageMemoryBarrier ready = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, shape.levels, 0, 1}};
    VkMemoryRequirements needs;
    MUST(VK(CreateImage)(DEVICE, &info, NULL, &ready.image));
    VK(GetImageMemoryRequirements)(DEVICE, ready.image, &needs);
    VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    MUST(VK(BindImageMemory)(DEVICE, ready.image, memory, 0));
    VK(CmdPipelineBarrier)
    (commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0,
     NULL, 1, &ready);
    for (uint32_t level = 0; level < shape.levels; level++) {
        berth_shape part = berth_shape_from_level(shape, level);
        VkBufferImageCopy copy = {level_offset(shape, level),
                                  .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1},
                                  .imageExtent = {part.width, part.height, 1}};
        VK(CmdCopyBufferToImage)(commands, staging, ready.image, ready.newLayout, 1, &copy);
    }
}

static void load_file(const char *path, VkCommandBuffer commands, VkFence fence) {
    size_t size;
    berth_shape shape = {0};
    uint8_t *bytes = bench_read_file(path, &size);
    if (strcmp(strrchr(path, '.'), ".bin") != 0) {
        bytes = make_chain(bytes, size, &shape);
        size = berth_shape_bytes(shape);
    }
    VkDeviceMemory staged, kept;
    VkBuffer staging = make_buffer(size, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, &staged);
    void *mapped;
    MUST(VK(MapMemory)(DEVICE, staged, 0, size, 0, &mapped));
    memcpy(mapped, bytes, size);
    free(bytes);

    MUST(VK(BeginCommandBuffer)(
        commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    if (shape.levels)
        record_image(commands, staging, shape);
    else
        VK(CmdCopyBuffer)
    (commands, staging, make_buffer(size, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &kept), 1,
     &(VkBufferCopy){.size = size});
    MUST(VK(EndCommandBuffer)(commands));
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, &commands};
    pthread_mutex_lock(&work.queue_lock);
    MUST(VK(QueueSubmit)(work.device->desc.queue, 1, &submit, fence));
    pthread_mutex_unlock(&work.queue_lock);
    MUST(VK(WaitForFences)(DEVICE, 1, &fence, VK_TRUE, UINT64_MAX));
    MUST(VK(ResetFences)(DEVICE, 1, &fence));
    VK(DestroyBuffer)(DEVICE, staging, NULL);
    VK(FreeMemory)(DEVICE, staged, NULL);
}

static void *load_files(void *unused) {
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    work.device->desc.queue_family};
    VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandBufferCount = 1};
    VkCommandBuffer commands;
    VkFence fence;
    MUST(VK(CreateCommandPool)(DEVICE, &pool, NULL, &one.commandPool));
    MUST(VK(AllocateCommandBuffers)(DEVICE, &one, &commands));
    MUST(VK(CreateFence)(DEVICE, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL,
                         &fence));
    for (size_t i; (i = work.next++) < work.count;)
        load_file(work.paths[i], commands, fence);
    return unused;
}

uint64_t plain_load(const vulkan_device *device, uint32_t threads, char **paths, size_t count) {
    work.device = device;
    work.paths = paths;
    work.count = count;
    for (int i = 0; i < 256; i++)
        work.to_linear[i] = (uint16_t)lround(pow(i / 255.0, 2.2) * (LINEAR_STEPS - 1));
    for (int i = 0; i < LINEAR_STEPS; i++)
        work.from_linear[i] = (uint8_t)lround(pow(i / (LINEAR_STEPS - 1.0), 1 / 2.2) * 255);

    pthread_t workers[MOST_THREADS];
    for (uint32_t i = 0; i < threads; i++)
        if (i == MOST_THREADS || pthread_create(&workers[i], NULL, load_files, NULL) != 0)
            bench_fail("cannot start a thread");
    for (uint32_t i = 0; i < threads; i++)
        pthread_join(workers[i], NULL);
    return work.resident;
}
