// What a scene was opened with.
#pragma once

#include "base/alloc.h"

#include <berth/scene.h>

typedef struct scene_spec {
    const char *path;
    berth_scene_desc desc;
    uint32_t holds;      // the frame thread's
    uint32_t lead_bytes; // of its block, before it
} scene_spec;

// Copies the texts and the variants too, and gives one hold. NULL if memory ran out.
//
// Its block begins with `lead_bytes` for the caller. Alone it would be so small that glibc puts off
// freeing it, and some later update would pay for all the scenes that were closed.
scene_spec *spec_create(const berth_host *host, const char *path, const berth_scene_desc *desc,
                        uint32_t lead_bytes);

static inline void *spec_block(scene_spec *spec) {
    return (char *)spec - spec->lead_bytes;
}

static inline scene_spec *spec_hold(scene_spec *spec) {
    spec->holds++;
    return spec;
}

static inline void spec_release(const berth_host *host, scene_spec *spec) {
    if (!--spec->holds)
        mem_free(host, spec_block(spec));
}
