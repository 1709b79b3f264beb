// What a scene was opened with, in one block of its own.
#pragma once

#include "base/alloc.h"

#include <berth/scene.h>

typedef struct scene_spec {
    const char *path;
    berth_scene_desc desc;
    uint32_t holds; // the frame thread's
} scene_spec;

// Copies the texts and the variants too, and gives one hold. NULL if memory ran out.
scene_spec *spec_create(const berth_host *host, const char *path, const berth_scene_desc *desc);

static inline scene_spec *spec_hold(scene_spec *spec) {
    spec->holds++;
    return spec;
}

static inline void spec_release(const berth_host *host, scene_spec *spec) {
    if (!--spec->holds)
        mem_free(host, spec);
}
