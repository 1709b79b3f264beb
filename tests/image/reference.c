// Mips by their definition, in double precision: each texel is the mean of the area that it covers.
#include "base/arith.h"
#include "harness.h"

#include <math.h>
#include <stdlib.h>

// Colour is kept both weighted by alpha and plain; the plain mean serves where nothing is visible.
typedef struct sample {
    double weighted[3], plain[3], alpha;
} sample;

static double linear_from_srgb(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static double srgb_from_linear(double value) {
    return value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

static sample *first_level(const uint8_t *texels, size_t count, const berth_image_desc *desc) {
    double values[256];
    for (int code = 0; code < 256; code++)
        values[code] = usage_is_color(desc->usage) ? linear_from_srgb(code / 255.0) : code / 255.0;
    sample *samples = calloc(count, sizeof *samples);
    require(samples);
    for (size_t i = 0; i < count; i++) {
        samples[i].alpha = texels[4 * i + 3] / 255.0;
        for (size_t channel = 0; channel < 3; channel++) {
            samples[i].plain[channel] = values[texels[4 * i + channel]];
            samples[i].weighted[channel] = samples[i].plain[channel] * samples[i].alpha;
        }
    }
    return samples;
}

// The share of cell `to` of `narrow` that cell `from` of `wide` covers.
static double overlap(size_t from, size_t wide, size_t to, size_t narrow) {
    return (double)sat_sub(MIN((from + 1) * narrow, (to + 1) * wide),
                           MAX(from * narrow, to * wide)) /
           (double)wide;
}

static sample *next_level(const sample *above, size_t width, size_t height) {
    size_t across = MAX(width / 2, 1);
    size_t down = MAX(height / 2, 1);
    sample *below = calloc(across * down, sizeof *below);
    require(below);
    for (size_t i = 0; i < across * down; i++) {
        size_t x = i % across;
        size_t y = i / across;
        for (size_t v = y * height / down; v * down < (y + 1) * height; v++) {
            for (size_t u = x * width / across; u * across < (x + 1) * width; u++) {
                double share = overlap(u, width, x, across) * overlap(v, height, y, down);
                const sample *from = &above[v * width + u];
                below[i].alpha += share * from->alpha;
                for (size_t channel = 0; channel < 3; channel++) {
                    below[i].plain[channel] += share * from->plain[channel];
                    below[i].weighted[channel] += share * from->weighted[channel];
                }
            }
        }
    }
    return below;
}

static double expected_code(const sample *mean, size_t channel, bool is_mip,
                            const berth_image_desc *desc) {
    if (channel == 3)
        return 255 * mean->alpha;
    if (desc->usage == BERTH_USAGE_OPAQUE_COLOR)
        return 255 * srgb_from_linear(mean->plain[channel]);
    if (usage_is_color(desc->usage))
        return 255 * srgb_from_linear(desc->premultiply ? mean->weighted[channel]
                                      : mean->alpha > 0 ? mean->weighted[channel] / mean->alpha
                                                        : mean->plain[channel]);
    if (desc->usage == BERTH_USAGE_DATA || !is_mip)
        return 255 * mean->plain[channel];
    double length = hypot(hypot(mean->plain[0] - 0.5, mean->plain[1] - 0.5), mean->plain[2] - 0.5);
    // Normals that all but cancel have no direction worth comparing.
    return length < 1e-3 ? NAN : 127.5 + 127.5 * (mean->plain[channel] - 0.5) / length;
}

void assert_mips_of(const chain *chain, const uint8_t *texels, uint32_t width, uint32_t height,
                    const berth_image_desc *desc) {
    sample *samples = first_level(texels, (size_t)width * height, desc);
    uint32_t level = 0;
    for (bool is_mip = false; level < chain->shape.levels; is_mip = true) {
        if (width == level_width(chain, level) && height == level_height(chain, level)) {
            for (size_t at = 0; at < 4 * (size_t)width * height; at++) {
                double expected = is_mip || desc->premultiply
                                      ? expected_code(&samples[at / 4], at % 4, is_mip, desc)
                                      : texels[at];
                // Half a code is rounding, so this is well within one.
                if (fabs(chain->levels[level][at] - expected) > 0.7)
                    fail_msg("%ux%u, usage %d: byte %zu is %d, not %.3f", width, height,
                             (int)desc->usage, at, chain->levels[level][at], expected);
            }
            level++;
        }
        require(width > 1 || height > 1 || level == chain->shape.levels);
        sample *below = next_level(samples, width, height);
        free(samples);
        samples = below;
        width = MAX(width / 2, 1);
        height = MAX(height / 2, 1);
    }
    free(samples);
}
