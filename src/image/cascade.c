#include "image/cascade.h"

#include <string.h>

static size_t plane_stride(const chain_spec *chain, uint32_t level) {
    return (size_t)align_up(chain_width(chain, level), CACHE_LINE / sizeof(float)) + PLANE_SLACK;
}

// Whether the picture's rows are split into planes at once, where the kernels take only RGBA8.
static bool starts_as_planes(const chain_spec *chain) {
    return chain_is_float(chain) || chain_is_deep(chain);
}

static uint32_t rows_held(const chain_spec *chain, uint32_t level) {
    if (level == 0)
        return starts_as_planes(chain);
    uint32_t above = chain_height(chain, level - 1);
    return above % 2 && above > 3 ? 2 : 1;
}

uint64_t cascade_bytes(const chain_spec *chain) {
    uint64_t floats = 0;
    for (uint32_t level = 0; level <= chain->last; level++)
        floats +=
            (uint64_t)rows_held(chain, level) * chain->style.planes * plane_stride(chain, level);
    return floats * sizeof(float);
}

void cascade_init(cascade *cascade, const chain_spec *chain, const pixel_kernels *kernels,
                  uint8_t *memory) {
    cascade->chain = chain;
    cascade->kernels = kernels;
    float *floats = memset(memory, 0, (size_t)cascade_bytes(chain));
    for (uint32_t level = 0; level <= chain->last; level++) {
        size_t stride = plane_stride(chain, level);
        size_t row = chain->style.planes * stride;
        uint32_t rows = rows_held(chain, level);
        cascade->levels[level] = (cascade_level){floats, rows == 2 ? floats + row : NULL, stride};
        floats += rows * row;
    }
}

// `value` is not negative. Rounds to nearest, and stops at the largest finite half.
static uint16_t half_from_float(float value) {
    if (value < 0x1p-14F)
        return (uint16_t)(value * 0x1p24F + 0.5F); // NOLINT(bugprone-incorrect-roundings)
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)MIN((bits - ((127U - 15) << 23) + 0x1000) >> 13, 0x7bff);
}

static void write_halves(const cascade_level *level, uint32_t width, uint8_t *out) {
    for (size_t x = 0; x < width; x++) {
        const float *at = level->sum + x;
        uint16_t texel[4] = {half_from_float(at[0]), half_from_float(at[level->stride]),
                             half_from_float(at[2 * level->stride]), half_from_float(1)};
        memcpy(out + x * sizeof texel, texel, sizeof texel);
    }
}

static void split_floats(const uint8_t *row, uint32_t width, cascade_level *level) {
    for (size_t x = 0; x < width; x++)
        for (size_t channel = 0; channel < 3; channel++)
            memcpy(level->sum + channel * level->stride + x,
                   row + (3 * x + channel) * sizeof(float), sizeof(float));
}

static void split_words(const uint8_t *row, uint32_t width, size_t planes, cascade_level *level) {
    for (size_t channel = 0; channel < planes; channel++) {
        float *plane = level->sum + channel * level->stride;
        for (size_t x = 0; x < width; x++) {
            uint16_t word;
            memcpy(&word, row + 8 * x + 2 * channel, sizeof word);
            plane[x] = word;
        }
    }
}

// `value` is not negative.
static uint16_t nearest_word(float value) {
    return (uint16_t)MIN((int32_t)(value + 0.5F),
                         UINT16_MAX); // NOLINT(bugprone-incorrect-roundings)
}

static void write_words(const chain_spec *chain, const cascade_level *level, uint32_t width,
                        uint8_t *out) {
    size_t planes = chain->style.planes, step = planes == 1 ? 0 : level->stride;
    for (size_t x = 0; chain->format == BERTH_FORMAT_R16 && x < width; x++)
        memcpy(out + 2 * x, &(uint16_t){nearest_word(level->sum[x])}, 2);
    for (size_t x = 0; chain->format == BERTH_FORMAT_RGBA16 && x < width; x++) {
        const float *at = level->sum + x;
        uint16_t texel[4] = {nearest_word(at[0]), nearest_word(at[step]),
                             nearest_word(at[2 * step]),
                             planes == 4 ? nearest_word(at[3 * step]) : UINT16_MAX};
        memcpy(out + x * sizeof texel, texel, sizeof texel);
    }
}

static void write_greys(const cascade_level *level, const uint8_t *texels, uint32_t width,
                        uint8_t *out) {
    for (size_t x = 0; texels && x < width; x++)
        out[x] = texels[4 * x];
    for (size_t x = 0; !texels && x < width; x++)
        out[x] = (uint8_t)nearest_word(level->sum[x]);
}

// Writes the row of `level` that is complete: `texels`, or its planes if that is NULL.
static void write_row(const cascade *cascade, uint32_t level, const uint8_t *texels, uint8_t *out) {
    const chain_spec *chain = cascade->chain;
    const cascade_level *from = &cascade->levels[level];
    uint32_t width = chain_width(chain, level);
    if (chain_is_float(chain)) {
        write_halves(from, width, out);
    } else if (chain_is_deep(chain)) {
        write_words(chain, from, width, out);
    } else if (chain->format == BERTH_FORMAT_R8) {
        write_greys(from, texels, width, out);
    } else if (!texels) {
        // A cutout's alpha is still to be scaled, so it is premultiplied later.
        mip_style style = chain->style;
        style.premultiply = style.premultiply && !chain->cutoff;
        cascade->kernels->encode(from->sum, from->stride, style, width, out);
    } else if (chain->style.premultiply) {
        cascade->kernels->premultiply(texels, width, chain->style.in_gamma, out);
    } else {
        memcpy(out, texels, 4 * (size_t)width);
    }
}

// Sets the part that row `y` of `height` has in the level below; true if it completes a row there.
// An odd level narrows by area, as its rows do: see kernels/mips.inc.
static bool weigh_row(uint32_t y, uint32_t height, const cascade_level *below, mip_fold *fold) {
    fold->sum = below->sum;
    fold->stride = below->stride;
    if (height % 2 == 0 || height == 1) {
        fold->weight = height == 1 ? 1 : 0.5F;
        fold->add = y % 2;
        return fold->add || height == 1;
    }
    uint32_t half = height / 2;
    uint32_t made = y / 2;
    bool completes = y % 2 == 0 && y > 0;
    fold->weight = (float)(completes ? made : half) / (float)height;
    fold->add = y > 0;
    if (completes && made < half) {
        fold->next = below->next;
        fold->next_weight = (float)(half - made) / (float)height;
    }
    return completes;
}

void cascade_push(cascade *cascade, const uint8_t *row, delivery *delivery) {
    const chain_spec *chain = cascade->chain;
    if (chain_is_float(chain))
        split_floats(row, chain->width, &cascade->levels[0]);
    else if (chain_is_deep(chain))
        split_words(row, chain->width, chain->style.planes, &cascade->levels[0]);
    row = starts_as_planes(chain) ? NULL : row;
    bool as_given = !chain->style.premultiply && chain->format != BERTH_FORMAT_R8;
    bool complete = true;
    for (uint32_t level = 0; complete; level++, row = NULL) {
        cascade_level *here = &cascade->levels[level];
        complete = false;
        mip_fold fold = {.width = chain_width(chain, level)};
        uint8_t *out = level >= chain->first ? delivery_next_row(delivery, level) : NULL;
        if (row && level < chain->last && as_given)
            fold.copy = out;
        else if (out)
            write_row(cascade, level, row, out);
        if (level < chain->last) {
            complete = weigh_row(here->rows, chain_height(chain, level), here + 1, &fold);
            if (row)
                cascade->kernels->fold_texels(row, chain->style, &fold);
            else
                cascade->kernels->fold_planes(here->sum, here->stride, chain->style.planes, &fold);
        }
        here->rows++;
        if (here->next) {
            float *begun = here->next;
            here->next = here->sum;
            here->sum = begun;
        }
    }
}
