#include "image/cutout.h"

#include "base/arith.h"

#include <math.h>

uint32_t cutout_count(const uint8_t *texels, uint32_t width, uint8_t cutoff) {
    uint32_t count = 0;
    for (size_t x = 0; x < width; x++)
        count += texels[4 * x + 3] >= cutoff;
    return count;
}

void cutout_scale(uint8_t *texels, size_t stride, uint32_t width, uint32_t height, uint8_t cutoff,
                  double share) {
    uint64_t histogram[256] = {0};
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            histogram[texels[y * stride + 4 * x + 3]]++;
    uint64_t wanted = (uint64_t)llround(share * width * height);
    uint64_t drawn = 0;
    for (uint32_t alpha = cutoff; alpha < 256; alpha++)
        drawn += histogram[alpha];
    if (drawn == wanted)
        return;

    // The alpha that is to become the cutoff: of the texels that have it, `wanted` are drawn.
    uint32_t edge = 255;
    while (edge > 1 && wanted > histogram[edge])
        wanted -= histogram[edge--];
    uint8_t scaled[256];
    for (uint32_t alpha = 0; alpha < 256; alpha++)
        scaled[alpha] = (uint8_t)MIN(alpha * cutoff / edge, 255);
    // What was solid stays so, unless it is to be dropped.
    if (edge < 255)
        scaled[255] = 255;

    // No scale can tell those texels apart, so the drawn ones are spread evenly among them.
    uint64_t owed = histogram[edge] / 2;
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            uint8_t *alpha = &texels[y * stride + 4 * x + 3];
            if (*alpha != edge) {
                *alpha = scaled[*alpha];
                continue;
            }
            owed += wanted;
            bool is_drawn = owed >= histogram[edge];
            owed -= is_drawn ? histogram[edge] : 0;
            *alpha = (uint8_t)(!is_drawn ? cutoff - 1 : edge == 255 ? 255 : cutoff);
        }
    }
}
