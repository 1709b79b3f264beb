#include "image/swizzle.h"

#include <string.h>

void swizzle_texels(const texel_swizzle *swizzle, const uint8_t *texels, size_t width,
                    uint8_t *out) {
    texel_swizzle order = *swizzle;
    for (size_t x = 0; x < width; x++, texels += order.bytes) {
        uint8_t texel[4];
        for (size_t channel = 0; channel < 4; channel++) {
            uint8_t from = order.from[channel];
            texel[channel] = from < SWIZZLE_ZERO ? texels[from] : from == SWIZZLE_FULL ? 255 : 0;
        }
        memcpy(out + 4 * x, texel, 4);
    }
}
