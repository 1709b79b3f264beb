// Makes a lenient Vulkan driver behave like a discrete GPU, and fail on request.
//
// Device memory cannot be mapped. Mapped memory is not coherent: only what is flushed reaches the
// device. Alignments are large, and a buffer and an image may not share a page of `granularity`.
// Whether a fence has passed is up to the test, and not to the speed of the driver's threads.
#pragma once

#include "support/check.h"

#include <berth/vulkan.h>

typedef struct strict_device {
    uint32_t most_allocations;
    uint64_t granularity;
    uint64_t buffer_padding;  // of buffers below 32 KiB
    size_t handles_destroyed; // of buffers and images
    uint64_t heap_budget, heap_usage;
    size_t calls, refused_call; // of those that can run out of memory; from 1, and 0 for none
    uint32_t late_fences;       // the percentage of looks that find a fence not yet passed
    rng rng;                    // which ones
    bool lost;
    uint32_t allocations, submits;
    uint64_t device_bytes;
} strict_device;

extern strict_device strict;

// Resets `strict`, and puts it between the adapter and the driver.
berth_vulkan_desc strict_device_over(berth_vulkan_desc desc);
