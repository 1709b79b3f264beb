#include "strict_device.h"

#include "base/arith.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

enum {
    ATOM = 256,
    BUFFER_ALIGNMENT = 256,
    IMAGE_ALIGNMENT = 4096,
    MOST_ALLOCATIONS = 4096,
    MOST_BINDINGS = 16384,
};

enum {
    TYPE_WINDOW,
    TYPE_DEVICE,
    TYPE_HOST,
    TYPE_COUNT
};

strict_device strict;
static berth_vulkan_desc real;

static struct allocation {
    VkDeviceMemory memory;
    uint64_t size;
    uint32_t type;
    uint8_t *mapped, *cache;
} allocations[MOST_ALLOCATIONS];

// The pages that a buffer or an image touches.
static struct binding {
    const void *handle;
    VkDeviceMemory memory;
    uint64_t first, last;
    bool image;
} bindings[MOST_BINDINGS];
static size_t binding_count;

#define REAL(name) ((PFN_vk##name)real.get_instance_proc_addr(real.instance, "vk" #name))

static struct allocation *allocation_of(VkDeviceMemory memory) {
    for (size_t i = 0; i < MOST_ALLOCATIONS; i++)
        if (allocations[i].memory == memory)
            return &allocations[i];
    fail_msg("no such allocation");
}

static bool refused(void) {
    return ++strict.calls == strict.refused_call;
}

#define UNLESS_REFUSED(call) (refused() ? VK_ERROR_OUT_OF_DEVICE_MEMORY : (call))

static void GetPhysicalDeviceProperties(VkPhysicalDevice device,
                                        VkPhysicalDeviceProperties *properties) {
    REAL(GetPhysicalDeviceProperties)(device, properties);
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    properties->limits.bufferImageGranularity = strict.granularity;
    properties->limits.nonCoherentAtomSize = ATOM;
    properties->limits.maxMemoryAllocationCount = strict.most_allocations;
}

static void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice device,
                                              VkPhysicalDeviceMemoryProperties *properties) {
    (void)device;
    *properties = (VkPhysicalDeviceMemoryProperties){
        TYPE_COUNT,
        {[TYPE_WINDOW] = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT |
                          VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT},
         [TYPE_DEVICE] = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 1},
         [TYPE_HOST] = {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT, 2}},
        3,
        {{256 * BERTH_MIB}, {1000 * BERTH_MIB}, {8 * BERTH_GIB}},
    };
}

static void GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice device,
                                               VkPhysicalDeviceMemoryProperties2 *properties) {
    GetPhysicalDeviceMemoryProperties(device, &properties->memoryProperties);
    VkPhysicalDeviceMemoryBudgetPropertiesEXT *budget = properties->pNext;
    budget->heapBudget[1] = strict.heap_budget;
    budget->heapUsage[1] = strict.heap_usage + strict.device_bytes;
}

static void GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer,
                                        VkMemoryRequirements *needs) {
    REAL(GetBufferMemoryRequirements)(device, buffer, needs);
    needs->size += needs->size < 32 << 10 ? strict.buffer_padding : 0;
    *needs = (VkMemoryRequirements){needs->size, MAX(needs->alignment, BUFFER_ALIGNMENT), 7};
}

static void GetImageMemoryRequirements(VkDevice device, VkImage image,
                                       VkMemoryRequirements *needs) {
    REAL(GetImageMemoryRequirements)(device, image, needs);
    uint64_t alignment = needs->size > 4 * IMAGE_ALIGNMENT ? IMAGE_ALIGNMENT : BUFFER_ALIGNMENT;
    *needs = (VkMemoryRequirements){needs->size, MAX(needs->alignment, alignment), 3};
}

static VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *callbacks, VkDeviceMemory *memory) {
    require(strict.allocations < strict.most_allocations && info->memoryTypeIndex != TYPE_WINDOW);
    // The first type of a software driver suits everything.
    VkMemoryAllocateInfo plain = *info;
    plain.memoryTypeIndex = 0;
    VkResult result = UNLESS_REFUSED(REAL(AllocateMemory)(device, &plain, callbacks, memory));
    if (result == VK_SUCCESS) {
        *allocation_of(NULL) =
            (struct allocation){*memory, info->allocationSize, info->memoryTypeIndex};
        strict.allocations++;
        strict.device_bytes += info->memoryTypeIndex == TYPE_DEVICE ? info->allocationSize : 0;
    }
    return result;
}

static void FreeMemory(VkDevice device, VkDeviceMemory memory,
                       const VkAllocationCallbacks *callbacks) {
    struct allocation *freed = allocation_of(memory);
    strict.allocations -= memory != NULL;
    strict.device_bytes -= freed->type == TYPE_DEVICE ? freed->size : 0;
    free(freed->cache);
    *freed = (struct allocation){0};
    REAL(FreeMemory)(device, memory, callbacks);
}

static VkResult MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                          VkDeviceSize size, VkMemoryMapFlags flags, void **bytes) {
    struct allocation *mapped = allocation_of(memory);
    require(mapped->type == TYPE_HOST && offset == 0);
    VkResult result = UNLESS_REFUSED(REAL(MapMemory)(device, memory, offset, size, flags, bytes));
    if (result == VK_SUCCESS) {
        mapped->mapped = *bytes;
        *bytes = mapped->cache = aligned_alloc(64, align_up(mapped->size, 64));
    }
    return result;
}

static VkResult FlushMappedMemoryRanges(VkDevice device, uint32_t count,
                                        const VkMappedMemoryRange *range) {
    (void)device;
    const struct allocation *flushed = allocation_of(range->memory);
    uint64_t size = range->size == VK_WHOLE_SIZE ? flushed->size - range->offset : range->size;
    require(count == 1 && range->offset % ATOM == 0 && range->offset + size <= flushed->size);
    require(size % ATOM == 0 || range->offset + size == flushed->size);
    memcpy(flushed->mapped + range->offset, flushed->cache + range->offset, size);
    return UNLESS_REFUSED(VK_SUCCESS);
}

static void note_binding(const void *handle, bool image, VkDeviceMemory memory, uint64_t offset,
                         VkMemoryRequirements needs) {
    require(offset % needs.alignment == 0 && offset + needs.size <= allocation_of(memory)->size);
    struct binding made = {handle, memory, offset / strict.granularity,
                           (offset + needs.size - 1) / strict.granularity, image};
    for (const struct binding *other = bindings; other < bindings + binding_count; other++)
        require(other->memory != memory || other->image == image || other->last < made.first ||
                made.last < other->first);
    require(binding_count < MOST_BINDINGS);
    bindings[binding_count++] = made;
}

#define FORGETFUL_DESTROY(name)                                         \
    static void Destroy##name(VkDevice device, Vk##name handle,         \
                              const VkAllocationCallbacks *callbacks) { \
        for (size_t i = 0; handle && i < binding_count; i++)            \
            if (bindings[i].handle == handle)                           \
                bindings[i] = bindings[--binding_count];                \
        strict.handles_destroyed += handle != NULL;                     \
        REAL(Destroy##name)(device, handle, callbacks);                 \
    }
FORGETFUL_DESTROY(Buffer)
FORGETFUL_DESTROY(Image)

static VkResult BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                                 VkDeviceSize offset) {
    VkMemoryRequirements needs;
    GetBufferMemoryRequirements(device, buffer, &needs);
    note_binding(buffer, false, memory, offset, needs);
    return UNLESS_REFUSED(REAL(BindBufferMemory)(device, buffer, memory, offset));
}

static VkResult BindImageMemory(VkDevice device, VkImage image, VkDeviceMemory memory,
                                VkDeviceSize offset) {
    VkMemoryRequirements needs;
    GetImageMemoryRequirements(device, image, &needs);
    require(allocation_of(memory)->type == TYPE_DEVICE);
    note_binding(image, true, memory, offset, needs);
    return UNLESS_REFUSED(REAL(BindImageMemory)(device, image, memory, offset));
}

// A failed call leaves rubbish in its output, as it may.
#define REFUSABLE_CREATE(name)                                                             \
    static VkResult Create##name(VkDevice device, const Vk##name##CreateInfo *info,        \
                                 const VkAllocationCallbacks *callbacks, Vk##name *made) { \
        memset(made, 0x5a, sizeof *made);                                                  \
        return UNLESS_REFUSED(REAL(Create##name)(device, info, callbacks, made));          \
    }
REFUSABLE_CREATE(Buffer)
REFUSABLE_CREATE(CommandPool)
REFUSABLE_CREATE(Fence)
REFUSABLE_CREATE(Image)
REFUSABLE_CREATE(ImageView)

static VkResult BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info) {
    return UNLESS_REFUSED(REAL(BeginCommandBuffer)(commands, info));
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *info,
                            VkFence fence) {
    strict.submits++;
    return strict.lost ? VK_ERROR_DEVICE_LOST
                       : UNLESS_REFUSED(REAL(QueueSubmit)(queue, count, info, fence));
}

static VkResult GetFenceStatus(VkDevice device, VkFence fence) {
    if (strict.lost)
        return VK_ERROR_DEVICE_LOST;
    if (rng_below(&strict.rng, 100) < strict.late_fences)
        return VK_NOT_READY;
    return REAL(WaitForFences)(device, 1, &fence, VK_TRUE, UINT64_MAX);
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name);

static PFN_vkVoidFunction replacement(const char *name) {
#define REPLACE(function)                  \
    if (strcmp(name, "vk" #function) == 0) \
    return (PFN_vkVoidFunction)(PFN_vk##function){function}
    REPLACE(AllocateMemory);
    REPLACE(BeginCommandBuffer);
    REPLACE(BindBufferMemory);
    REPLACE(BindImageMemory);
    REPLACE(CreateBuffer);
    REPLACE(CreateCommandPool);
    REPLACE(CreateFence);
    REPLACE(CreateImage);
    REPLACE(CreateImageView);
    REPLACE(DestroyBuffer);
    REPLACE(DestroyImage);
    REPLACE(FlushMappedMemoryRanges);
    REPLACE(FreeMemory);
    REPLACE(GetBufferMemoryRequirements);
    REPLACE(GetDeviceProcAddr);
    REPLACE(GetFenceStatus);
    REPLACE(GetImageMemoryRequirements);
    REPLACE(GetPhysicalDeviceMemoryProperties);
    REPLACE(GetPhysicalDeviceMemoryProperties2);
    REPLACE(GetPhysicalDeviceProperties);
    REPLACE(MapMemory);
    REPLACE(QueueSubmit);
    return NULL;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name) {
    return replacement(name) ? replacement(name) : REAL(GetDeviceProcAddr)(device, name);
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char *name) {
    return replacement(name) ? replacement(name) : real.get_instance_proc_addr(instance, name);
}

berth_vulkan_desc strict_device_over(berth_vulkan_desc desc) {
    require(strict.allocations == 0);
    strict = (strict_device){MOST_ALLOCATIONS, .granularity = 1024};
    real = desc;
    desc.get_instance_proc_addr = GetInstanceProcAddr;
    return desc;
}
