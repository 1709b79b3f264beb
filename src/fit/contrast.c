// The chain is decoded once, and each level is compared with the next, and with its own blocks, at
// points that are spread evenly over the coverage.
#include "fit/contrast.h"

#include "base/arith.h"
#include "image/blocks/blocks.h"

#include <math.h>
#include <string.h>

enum {
    MOST_SIDE = 2048, // finer levels are taken to be like the first that is within this
    TEXELS_PER_POINT = 32,
    FEWEST_POINTS = 256,
    MOST_POINTS = 1 << 15,
    POINTS_PER_BLOCK = 16,
    BLOCKS_AT_ONCE = 64,
};

typedef struct plane {
    uint8_t *texels;
    uint32_t width, height;
} plane;

typedef struct sampling {
    plane levels[CONTRAST_LEVELS];
    uint16_t cells[COVERAGE_SIDE * COVERAGE_SIDE];
    uint32_t cell_count;
} sampling;

// From 0 to 1 across the texture.
typedef struct point {
    float u, v;
} point;

static uint8_t *texel_at(const plane *plane, uint32_t x, uint32_t y) {
    return plane->texels +
           4 * ((size_t)MIN(y, plane->height - 1) * plane->width + MIN(x, plane->width - 1));
}

static bool keep_region(void *user, const berth_region *region) {
    const plane *level = &((sampling *)user)->levels[region->level];
    for (uint32_t y = 0; y < region->height; y++)
        memcpy(texel_at(level, region->x, region->y + y),
               (const uint8_t *)region->data + (size_t)y * region->row_pitch,
               4 * (size_t)region->width);
    return true;
}

// The cells take turns. Within them, steps of two irrational fractions fall in with no pattern.
static point point_of(const sampling *self, uint32_t index, uint32_t count) {
    uint32_t cell = self->cells[index * self->cell_count / count];
    uint32_t column = cell % COVERAGE_SIDE, row = cell / COVERAGE_SIDE;
    float across = (float)(index * 0xc13fa9a9U >> 16) / 65536;
    float down = (float)(index * 0x91e10da5U >> 16) / 65536;
    return (point){((float)column + across) / COVERAGE_SIDE, ((float)row + down) / COVERAGE_SIDE};
}

// As a GPU filters it.
static void sample(const plane *plane, point at, float value[4]) {
    float x = MAX(at.u * (float)plane->width - 0.5F, 0);
    float y = MAX(at.v * (float)plane->height - 0.5F, 0);
    uint32_t left = (uint32_t)x, top = (uint32_t)y;
    float right = x - (float)left, lower = y - (float)top;
    const uint8_t *a = texel_at(plane, left, top), *b = texel_at(plane, left + 1, top);
    const uint8_t *c = texel_at(plane, left, top + 1), *d = texel_at(plane, left + 1, top + 1);
    for (size_t i = 0; i < 4; i++)
        value[i] = ((float)a[i] * (1 - right) + (float)b[i] * right) * (1 - lower) +
                   ((float)c[i] * (1 - right) + (float)d[i] * right) * lower;
}

static float halving_error(const sampling *self, const plane *level, uint32_t count) {
    float squares = 0;
    for (uint32_t i = 0; i < count; i++) {
        point at = point_of(self, i, count);
        float fine[4], coarse[4];
        sample(level, at, fine);
        sample(level + 1, at, coarse);
        for (size_t c = 0; c < 4; c++)
            squares += (fine[c] - coarse[c]) * (fine[c] - coarse[c]);
    }
    // Alpha's error is shared among the colours, as blocks_mean_error has it.
    return squares / (3 * (float)count);
}

static void copy_block(const plane *level, point at, uint8_t *out, size_t stride) {
    uint32_t left = (uint32_t)(at.u * (float)level->width) / BLOCK_SIDE * BLOCK_SIDE;
    uint32_t top = (uint32_t)(at.v * (float)level->height) / BLOCK_SIDE * BLOCK_SIDE;
    for (uint32_t y = 0; y < BLOCK_SIDE; y++)
        for (uint32_t x = 0; x < BLOCK_SIDE; x++)
            memcpy(out + y * stride + 4 * (size_t)x, texel_at(level, left + x, top + y), 4);
}

static float block_error(const sampling *self, const plane *level, berth_format format,
                         uint32_t count) {
    uint8_t texels[BLOCK_SIDE][BLOCKS_AT_ONCE * BLOCK_SIDE * 4], blocks[BLOCKS_AT_ONCE * 16];
    uint64_t squared = 0;
    for (uint32_t first = 0; first < count; first += BLOCKS_AT_ONCE) {
        uint32_t gathered = MIN(count - first, BLOCKS_AT_ONCE);
        for (uint32_t i = 0; i < gathered; i++)
            copy_block(level, point_of(self, first + i, count),
                       (uint8_t *)texels + (size_t)i * BLOCK_SIDE * 4, sizeof *texels);
        block_row row = {format, (uint8_t *)texels, sizeof *texels, gathered * BLOCK_SIDE,
                         BLOCK_SIDE};
        squared += blocks_encode(kernels_choose(0), &row, blocks);
    }
    float error = blocks_mean_error(format, count * BLOCK_SIDE, BLOCK_SIDE, squared);
    return error * error;
}

// `skipped` levels lie above the first of the `count` that were decoded.
static void compare_levels(const sampling *self, uint32_t skipped, uint32_t count,
                           berth_format format, contrast *measured) {
    for (uint32_t i = 0; i < count && skipped + i < CONTRAST_LEVELS; i++) {
        const plane *level = &self->levels[i];
        uint32_t points = level->width * level->height / TEXELS_PER_POINT;
        points = MIN(MAX(points, FEWEST_POINTS), MOST_POINTS);
        if (i + 1 < count)
            measured->halving[skipped + i] = halving_error(self, level, points);
        if (format != BERTH_FORMAT_RGBA8)
            measured->blocks[skipped + i] =
                block_error(self, level, format, points / POINTS_PER_BLOCK);
    }
    for (uint32_t i = 0; i < skipped && skipped < CONTRAST_LEVELS; i++) {
        measured->halving[i] = measured->halving[skipped];
        measured->blocks[i] = measured->blocks[skipped];
    }
}

bool contrast_measure(const asset *asset, const asset_texture *texture, const coverage *coverage,
                      contrast *measured, berth_error *error) {
    const asset_image *image = &asset->images.items[texture->image];
    berth_image_desc desc = asset_texture_desc(asset, texture);
    berth_format format = image_block_format(&image->header, &desc);
    desc.target.single_level = false;
    berth_shape shape = image_shape(&image->header, &desc);
    for (; MAX(shape.width, shape.height) > MOST_SIDE && shape.levels > 1; desc.first_level++)
        shape = berth_shape_from_level(shape, 1);
    shape = image_shape(&image->header, &desc);
    if (shape.format != BERTH_FORMAT_RGBA8 || shape.layers * shape.depth != 1 ||
        MAX(shape.width, shape.height) > MOST_SIDE)
        return true;

    sampling *self = mem_alloc(asset->host, sizeof *self + (size_t)berth_shape_bytes(shape));
    if (!self)
        return fail_memory(error);
    uint8_t *texels = (uint8_t *)(self + 1);
    for (uint32_t i = 0; i < shape.levels; i++) {
        berth_shape level = berth_shape_from_level(shape, i);
        self->levels[i] = (plane){texels, level.width, level.height};
        texels += 4 * (size_t)level.width * level.height;
    }
    self->cell_count = coverage_list(coverage, self->cells);
    bool decoded = !self->cell_count ||
                   image_decode(image->source, &image->header, &desc, keep_region, self, error);
    if (decoded && self->cell_count)
        compare_levels(self, desc.first_level, shape.levels, format, measured);
    mem_free(asset->host, self);
    return decoded;
}
