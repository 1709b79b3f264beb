// Makes a lenient Vulkan driver behave like a discrete GPU, and fail on request.
//
// Device memory cannot be mapped. Mapped memory is not coherent: only what is flushed reaches the
// device. Alignments are large, and buffers and images may not share an allocation.
#pragma once

#include <berth/vulkan.h>

typedef struct strict_device {
    uint32_t most_allocations;
    uint64_t heap_budget, heap_usage;
    size_t calls, refused_call; // of those that can run out of memory; from 1, and 0 for none
    bool fences_held, lost;
    uint32_t allocations;
    uint64_t device_bytes;
} strict_device;

extern strict_device strict;

// Resets `strict`, and puts it between the adapter and the driver.
berth_vulkan_desc strict_device_over(berth_vulkan_desc desc);
