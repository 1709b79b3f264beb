#include "image/swizzle.h"

#include <string.h>

void swizzle_texels(const texel_swizzle *swizzle, const uint8_t *texels, size_t width,
                    uint8_t *out) {
    texel_swizzle order = *swizzle;
    for (size_t x = 0; x < width; x++, texels += order.bytes) {
        uint8_t texel[4];
        for (size_t channel = 0; channel < 4; channel++)
            texel[channel] =
                order.from[channel] == SWIZZLE_FULL ? 255 : texels[order.from[channel]];
        memcpy(out + 4 * x, texel, 4);
    }
}
