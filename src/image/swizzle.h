// Widening and reordering the bytes of texels.
#pragma once

#include <berth/base.h>

// How texels that are not RGBA8 in the file are made so.
typedef struct texel_swizzle {
    uint8_t bytes;   // of a texel in the file; 0 if texels are delivered as they are
    uint8_t from[4]; // the byte that each channel is in, or one of the constants below
} texel_swizzle;

#define SWIZZLE_ZERO 0xfe
#define SWIZZLE_FULL 0xff

// Makes RGBA8 of `width` texels.
void swizzle_texels(const texel_swizzle *swizzle, const uint8_t *texels, size_t width,
                    uint8_t *out);
