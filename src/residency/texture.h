// Images as resources. All who want the same image prepared in the same way share one.
#pragma once

#include "image/image.h"
#include "residency/engine.h"

// Attaches `claim` to the texture, whose level 0 is desc.first_level. desc.target is the engine's.
// A texture that can never load comes back failed. False if memory ran out.
bool texture_claim(engine *engine, claim *claim, source *source, const image_header *header,
                   berth_image_desc desc);

// The first level whose load stays within the preparation limit.
uint32_t texture_finest_level(const resource *resource);

berth_shape texture_shape(const resource *resource, uint32_t level);

// What a claim would get, without making one.
typedef struct texture_forecast {
    uint32_t finest_level; // the figures below are for this level
    berth_shape shape;
    uint64_t cost, peak;
} texture_forecast;

// Errors give the cause alone.
bool texture_foresee(const engine *engine, source *source, const image_header *header,
                     berth_image_desc desc, texture_forecast *forecast, berth_error *error);
