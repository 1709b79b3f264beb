// The Vulkan adapter's state, and what its files offer one another.
#pragma once

#include "common/support.h"
#include "gaps.h"

#include <berth/vulkan.h>

#define VULKAN_INSTANCE_FUNCTIONS(F)          \
    F(GetDeviceProcAddr)                      \
    F(GetPhysicalDeviceFeatures)              \
    F(GetPhysicalDeviceImageFormatProperties) \
    F(GetPhysicalDeviceMemoryProperties)      \
    F(GetPhysicalDeviceProperties)            \
    F(GetPhysicalDeviceQueueFamilyProperties)

#define VULKAN_DEVICE_FUNCTIONS(F) \
    F(AllocateCommandBuffers)      \
    F(AllocateMemory)              \
    F(BeginCommandBuffer)          \
    F(BindBufferMemory)            \
    F(BindImageMemory)             \
    F(CmdCopyBuffer)               \
    F(CmdCopyBufferToImage)        \
    F(CmdCopyImage)                \
    F(CmdPipelineBarrier)          \
    F(CreateBuffer)                \
    F(CreateCommandPool)           \
    F(CreateFence)                 \
    F(CreateImage)                 \
    F(CreateImageView)             \
    F(DestroyBuffer)               \
    F(DestroyCommandPool)          \
    F(DestroyFence)                \
    F(DestroyImage)                \
    F(DestroyImageView)            \
    F(EndCommandBuffer)            \
    F(FlushMappedMemoryRanges)     \
    F(FreeMemory)                  \
    F(GetBufferMemoryRequirements) \
    F(GetFenceStatus)              \
    F(GetImageMemoryRequirements)  \
    F(MapMemory)                   \
    F(QueueSubmit)                 \
    F(ResetFences)                 \
    F(WaitForFences)

enum {
    VULKAN_STAGING_SHARES = 4, // a batch ends once it has one
    VULKAN_BATCHES = 8 + VULKAN_STAGING_SHARES,
    VULKAN_MAX_FAMILIES = 16,
    VULKAN_POOLS = 2 * VK_MAX_MEMORY_TYPES, // of buffers and of images, where they are kept apart
    // Up to this bufferImageGranularity images are padded to it, so that buffers may lie beside
    // them.
    VULKAN_LARGEST_GRANULARITY = 4096,
    VULKAN_LARGEST_SHARER = 2 << 20,
    VULKAN_ALLOCATIONS_PER_SYNC = 2,
    VULKAN_MEASURED_SHAPES = 1024,
};

// One allocation of device memory.
typedef struct vulkan_block {
    gap_block gaps; // first, so that a span's block is this
    VkDeviceMemory memory;
    uint64_t destroyed_bytes; // by the context, ever
    uint64_t tried_in;        // the last round of compaction that looked at it
    struct vulkan_block *next, **listed_at;
} vulkan_block;

// A buffer, image or opaque resource.
typedef struct vulkan_object {
    gap_span span; // first, so that a block's spans are its objects
    berth_resource_desc desc;
    berth_vulkan_resource handles;
    uint64_t alignment;
    uint64_t charge; // as measured for the context; its span is no smaller
    uint32_t memory_type;
    uint32_t slot;
    bool filled;                     // its last upload or copy is recorded
    bool leaving;                    // destroyed, or replaced by its successor
    struct vulkan_object *successor; // its copy in another block, until that is complete
    // It is freed, or gives way to its successor, once this batch and this frame are finished.
    uint64_t batch, frame;
    uint64_t ticket; // of its destroy, if `owes_ticket`
    bool owes_ticket;
    struct vulkan_object *next;
} vulkan_object;

// Objects in the order in which they become due.
typedef struct vulkan_queue {
    vulkan_object *first, *last;
} vulkan_queue;

typedef struct vulkan_order {
    berth_command command;
    vulkan_object *object; // of a create, once it is made
} vulkan_order;

typedef struct vulkan_backlog {
    adapter_table orders;
    size_t done, count;
} vulkan_backlog;

typedef struct vulkan_measured {
    uint32_t shape[6];
    uint64_t bytes; // 0 in an empty place
} vulkan_measured;

typedef struct vulkan_batch {
    VkCommandBuffer commands;
    VkFence fence;
    adapter_table tickets;
    size_t ticket_count;
} vulkan_batch;

struct berth_vulkan {
#define DECLARE(name) PFN_vk##name name;
    VULKAN_INSTANCE_FUNCTIONS(DECLARE)
    VULKAN_DEVICE_FUNCTIONS(DECLARE)
    DECLARE(GetPhysicalDeviceMemoryProperties2)
#undef DECLARE
    berth_vulkan_desc desc;
    VkDevice device;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t families[VULKAN_MAX_FAMILIES], family_count; // distinct
    VkImageLayout resting_layout;
    VkResult failure; // once set, no more work is taken

    struct {
        VkBuffer buffer;
        VkDeviceMemory memory;
        uint8_t *bytes;
        uint32_t memory_type;
        uint64_t allocated_bytes;
    } staging;

    VkCommandPool command_pool;
    vulkan_batch batches[VULKAN_BATCHES]; // batch number n is at n % VULKAN_BATCHES
    uint64_t submitted, completed;        // batches, which count from 1
    bool recording;                       // batch `submitted + 1`
    uint64_t frame_begun, frame_finished;

    struct {
        uint64_t buffer_alignment, buffer_padding;
        vulkan_measured textures[VULKAN_MEASURED_SHAPES];
    } measures;

    vulkan_backlog backlog;
    adapter_table slots; // of vulkan_object *
    vulkan_queue moving, retiring;
    vulkan_queue freed; // only their sizes and tickets are left
    uint64_t last_id;

    gap_pool pools[VULKAN_POOLS];
    vulkan_block *blocks;
    uint64_t mean_size, mean_square, sizes_noted; // of recent objects that could share a block
    uint64_t block_bytes;                         // the most that a new shared block has
    uint64_t charged_bytes;    // for objects whose destroy is not yet acknowledged
    uint32_t allocations_left; // in this sync
    uint64_t compaction_round;
    uint64_t ceiling; // the most memory held since it was last within the budget
    bool gaps_changed;
    berth_vulkan_stats stats;
};

// device.c

const char *vulkan_result_text(VkResult result);

// memory.c

// The best type among `allowed` with all of `required`, or VK_MAX_MEMORY_TYPES.
uint32_t vulkan_memory_type(const berth_vulkan *vk, uint32_t allowed,
                            VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred);

void vulkan_note_size(berth_vulkan *vk, uint64_t size); // of a new object
void vulkan_size_blocks(berth_vulkan *vk, uint64_t budget);
gap_pool *vulkan_pool_of(berth_vulkan *vk, const vulkan_object *object);

// Makes a block of `size` bytes with the object at its start.
VkResult vulkan_allocate(berth_vulkan *vk, vulkan_object *object, uint64_t size);
void vulkan_unplace(berth_vulkan *vk, vulkan_object *object);

// measure.c

VkResult vulkan_measure_buffers(berth_vulkan *vk); // before any is measured
uint64_t vulkan_measure(void *user, const berth_resource_desc *desc);

// backlog.c

void vulkan_backlog_fill(berth_vulkan *vk, berth_context *context);
vulkan_order *vulkan_backlog_first(const berth_vulkan *vk); // NULL if it is empty
void vulkan_backlog_pop(berth_vulkan *vk);                  // the caller takes over its object
void vulkan_backlog_free(berth_vulkan *vk);

// Makes and places the object of the first order, a create. VK_NOT_READY to try in a later sync.
// Slack grows by no more than `spare`.
VkResult vulkan_backlog_prepare(berth_vulkan *vk, uint64_t spare);

// object.c

// Asks the driver what such a buffer or image needs.
VkResult vulkan_probe(const berth_vulkan *vk, const berth_resource_desc *desc,
                      VkMemoryRequirements *needs);

// Makes an object without memory. Place it, then bind it.
VkResult vulkan_object_create(berth_vulkan *vk, const berth_resource_desc *desc,
                              vulkan_object **object);
VkResult vulkan_object_bind(berth_vulkan *vk, vulkan_object *object);
void vulkan_object_empty(berth_vulkan *vk, vulkan_object *object); // keeps the structure
void vulkan_object_destroy(berth_vulkan *vk, vulkan_object *object);

vulkan_object **vulkan_slot(const berth_vulkan *vk, uint32_t slot);
void vulkan_enqueue(vulkan_queue *queue, vulkan_object *object);
vulkan_object *vulkan_dequeue(vulkan_queue *queue);

// record.c: each of these adds to the batch being recorded, and begins one if need be.

vulkan_batch *vulkan_batch_numbered(berth_vulkan *vk, uint64_t number);
void vulkan_record_start(berth_vulkan *vk, const vulkan_object *object);
VkResult vulkan_record_upload(berth_vulkan *vk, const vulkan_object *object,
                              const berth_region *region);
void vulkan_record_copy(berth_vulkan *vk, const vulkan_object *to, const vulkan_object *from,
                        uint32_t from_level);
void vulkan_record_finish(berth_vulkan *vk, vulkan_object *object);

// The number of the batch being recorded, which ends after all that the queue was given before.
uint64_t vulkan_record_fence(berth_vulkan *vk);
void vulkan_submit(berth_vulkan *vk);

// compact.c

// Starts to empty little-used blocks. It allocates no more than `spare`, or, after the budget has
// fallen, than it has freed since.
void vulkan_compact(berth_vulkan *vk, uint64_t budget, uint64_t spare);
