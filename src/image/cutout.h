// Keeps the share of a cutout that is drawn the same at every level, so foliage does not thin out.
#pragma once

#include <berth/base.h>

// How many of the texels have an alpha of at least `cutoff`.
uint32_t cutout_count(const uint8_t *texels, uint32_t width, uint8_t cutoff);

// Scales the alpha of a whole level so that `share` of it, to the nearest texel, reaches `cutoff`.
void cutout_scale(uint8_t *texels, size_t stride, uint32_t width, uint32_t height, uint8_t cutoff,
                  double share);
