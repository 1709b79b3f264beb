#include "image/png/colors.h"

#include "base/arith.h"
#include "image/png/idat.h"

#include <string.h>

static bool read_palette(png_colors *colors, const png_details *png, file_excerpt *file,
                         berth_error *error) {
    const uint8_t *palette = png_read_chunk(file, png->palette, error);
    if (!palette)
        return false;
    // An index past the palette's end is opaque black, as in other readers.
    for (size_t index = 0; index < (size_t)1 << png->bit_depth; index++) {
        memcpy(colors->table[index], (uint8_t[]){0, 0, 0, 255}, 4);
        if (index < png->palette.size / 3)
            memcpy(colors->table[index], palette + 3 * index, 3);
    }
    return true;
}

static void make_greys(png_colors *colors) {
    uint32_t brightest = (1U << colors->bit_depth) - 1;
    for (uint32_t index = 0; index <= brightest; index++) {
        memset(colors->table[index], (int)(index * 255 / brightest), 3);
        colors->table[index][3] = 255;
    }
}

bool png_colors_read(png_colors *colors, const png_details *png, file_excerpt *file,
                     berth_error *error) {
    bool has_palette = png->color_type == PNG_PALETTE;
    colors->bit_depth = png->bit_depth;
    colors->indexed = has_palette || png->bit_depth < 8;
    colors->keyed = !colors->indexed && png->transparency.offset;
    if (has_palette && !read_palette(colors, png, file, error))
        return false;
    if (colors->indexed && !has_palette)
        make_greys(colors);
    if (!png->transparency.offset)
        return true;

    const uint8_t *values = png_read_chunk(file, png->transparency, error);
    if (!values)
        return false;
    if (has_palette) {
        for (size_t index = 0; index < png->transparency.size; index++)
            colors->table[index][3] = values[index];
    } else if (colors->indexed) {
        // Only as many bits of a key count as the samples have.
        colors->table[values[1] & ((1U << png->bit_depth) - 1)][3] = 0;
    } else {
        for (size_t channel = 0; channel < 3; channel++) {
            const uint8_t *value = values + (png->color_type == PNG_RGB ? 2 * channel : 0);
            colors->key[0][channel] = value[png->bit_depth == 8];
            colors->key[1][channel] = value[1];
        }
    }
    return true;
}

void png_choose_bytes(const png_details *png, bool lower, filtered_rows *rows) {
    uint32_t channels = png_channels(png->color_type);
    uint32_t sample_bytes = png->bit_depth == 16 ? 2 : 1;
    rows->pixel_bytes = channels * sample_bytes;
    rows->fill_alpha = channels % 2;
    for (uint32_t channel = 0; channel < 4; channel++) {
        uint32_t sample = channel == 3 ? channels - 1 : channels < 3 ? 0 : channel;
        rows->from[channel] = (uint8_t)(sample * sample_bytes + lower);
    }
}

static inline void look_up(const png_colors *colors, const uint8_t *samples, size_t width,
                           uint32_t depth, uint8_t *out) {
    size_t per_byte = 8 / depth;
#pragma GCC unroll 8
    for (size_t x = 0; x < width; x += per_byte, samples += 4) {
        uint32_t byte = *samples;
        for (size_t i = 0; i < per_byte; i++) {
            uint32_t index = byte >> (8 - depth * (i + 1)) & ((1U << depth) - 1);
            memcpy(out + 4 * (x + i), colors->table[index], 4);
        }
    }
}

void png_colors_apply(const png_colors *colors, const uint8_t *samples, const uint8_t *lower,
                      uint32_t width, uint8_t *out) {
    if (colors->keyed) {
        memcpy(out, samples, 4 * (size_t)width);
        for (size_t at = 0; at < 4 * (size_t)width; at += 4)
            if (memcmp(samples + at, colors->key[0], 3) == 0 &&
                (!lower || memcmp(lower + at, colors->key[1], 3) == 0))
                out[at + 3] = 0;
        return;
    }
    // Constant depths give each its own loop.
    if (colors->bit_depth == 8)
        look_up(colors, samples, width, 8, out);
    else if (colors->bit_depth == 4)
        look_up(colors, samples, width, 4, out);
    else if (colors->bit_depth == 2)
        look_up(colors, samples, width, 2, out);
    else
        look_up(colors, samples, width, 1, out);
}
