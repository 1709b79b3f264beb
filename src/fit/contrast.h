// What halving and compressing would do to a texture's own pixels, where triangles lie on it.
#pragma once

#include "asset/asset.h"
#include "fit/coverage.h"
#include "fit/loss.h"

// Leaves `*measured` as it is for a texture whose texels are not RGBA8. Errors name the image.
bool contrast_measure(const asset *asset, const asset_texture *texture, const coverage *coverage,
                      contrast *measured, berth_error *error);
