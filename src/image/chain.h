// How a picture becomes the levels that were asked for.
#pragma once

#include "base/arith.h"
#include "image/kernels/kernels.h"

#include <berth/cost.h>

#define MAX_LEVELS 32

// Levels are counted from the file's own pixels, and sizes are before orientation.
typedef struct chain_spec {
    uint32_t width, height; // of the crop
    uint32_t first, last;   // the levels delivered
    berth_format format;    // RGBA8 or blocks encoded from that, R8, R16, RGBA16, or RGBA16F
    mip_style style;
    uint32_t orientation;
    bool converts;               // to sRGB, from what the file's tag says
    uint8_t cutoff;              // a cutout's least alpha that is drawn; 0 for anything else
    berth_transcoder transcoder; // the host's, for a Basis texture alone
    uint32_t left, top;          // of the crop
} chain_spec;

static inline bool chain_is_float(const chain_spec *chain) {
    return chain->format == BERTH_FORMAT_RGBA16F;
}

static inline bool chain_is_deep(const chain_spec *chain) {
    return chain->format == BERTH_FORMAT_R16 || chain->format == BERTH_FORMAT_RGBA16;
}

// Before any encoding into blocks.
static inline uint32_t chain_texel_bytes(const chain_spec *chain) {
    switch (chain->format) {
    case BERTH_FORMAT_R8:
        return 1;
    case BERTH_FORMAT_R16:
        return 2;
    case BERTH_FORMAT_RGBA16:
    case BERTH_FORMAT_RGBA16F:
        return 8;
    default:
        return 4;
    }
}

static inline uint32_t chain_width(const chain_spec *chain, uint32_t level) {
    return MAX(chain->width >> level, 1);
}

static inline uint32_t chain_height(const chain_spec *chain, uint32_t level) {
    return MAX(chain->height >> level, 1);
}

// These two are about the stored rows, before any transposing.
static inline bool orientation_reverses_texels(uint32_t orientation) {
    return orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
}

static inline bool orientation_reverses_rows(uint32_t orientation) {
    return orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
}

static inline bool orientation_transposes(uint32_t orientation) {
    return orientation >= 5;
}

// Blocks that are carved from one allocation start on cache lines.
#define CACHE_LINE ((size_t)64)

static inline uint8_t *align_pointer(void *pointer) {
    return (uint8_t *)pointer + (-(uintptr_t)pointer & (CACHE_LINE - 1));
}
