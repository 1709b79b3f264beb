#include "os/host.h"

#include "base/arith.h"
#include "os/pages.h"

#include <stdlib.h>

// malloc may keep what is freed, so eviction would not lower RSS.
#define SMALLEST_MAPPED BERTH_MIB

static void *default_allocate(void *user, size_t size) {
    (void)user;
    return size >= SMALLEST_MAPPED ? os_pages_map(size) : malloc(size);
}

static void default_release(void *user, void *block, size_t size) {
    (void)user;
    if (size >= SMALLEST_MAPPED)
        os_pages_unmap(block, size);
    else
        free(block);
}

berth_host host_resolve(const berth_host *host) {
    berth_host resolved = host ? *host : (berth_host){0};
    if (!resolved.allocator.allocate)
        resolved.allocator = (berth_allocator){default_allocate, default_release, NULL};

    berth_limits *limits = &resolved.limits;
    limits->image_side = OR_DEFAULT(limits->image_side, 32768);
    limits->image_pixels = OR_DEFAULT(limits->image_pixels, 1U << 29);
    limits->jpeg_scans = OR_DEFAULT(limits->jpeg_scans, 500);
    limits->nesting = OR_DEFAULT(limits->nesting, 256);
    limits->composition_depth = OR_DEFAULT(limits->composition_depth, 64);
    limits->objects = OR_DEFAULT(limits->objects, 1U << 24);
    limits->placements = OR_DEFAULT(limits->placements, 1U << 24);
    limits->decompression_ratio = OR_DEFAULT(limits->decompression_ratio, 2048);
    limits->assimp_ms_per_kib = OR_DEFAULT(limits->assimp_ms_per_kib, 16);
    return resolved;
}
