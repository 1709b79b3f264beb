#include "fit/loss.h"

#include "base/arith.h"

#include <math.h>

// A large thing fills more of the screen than a small one, but is seen from farther away, and files
// disagree on their units. So the size counts by its root, and only within this factor.
static const float MOST_SIZE_FACTOR = 4;

// Beyond this many pixels to a texel, it is a palette, whose levels matter no more for that.
static const float MOST_MAGNIFICATION = 8;

// The contrasts of a typical texture. Halving such a one loses what the unit of loss says.
static const float TYPICAL_HALVING = 32, TYPICAL_BLOCKS = 1;

// A measurement is of some points alone, so no change is quite free.
static const float LEAST_CONTRAST = 1 / 256.0F;

// The weight of what only a nearer view would show.
static const float NEARER_VIEWS = 1 / 64.0F;

static const float DELICATE_FACTOR = 16;

// An outline or a shading that is a pixel off shows far more than a texture blurred by one.
static const float MESH_FACTOR = 8;

// What nothing shows is still given up last of all by its size, and not at random.
static const float LEAST_AREA = 1, LEAST_GRAIN = 1 / 64.0F;

contrast loss_typical_contrast(void) {
    contrast typical;
    for (size_t level = 0; level < CONTRAST_LEVELS; level++) {
        typical.halving[level] = TYPICAL_HALVING;
        typical.blocks[level] = TYPICAL_BLOCKS;
    }
    return typical;
}

float loss_pixels_across(float diagonal, float typical) {
    float factor = diagonal > 0 && typical > 0 ? sqrtf(diagonal / typical) : 1;
    return TYPICAL_PIXELS * fminf(fmaxf(factor, 1 / MOST_SIZE_FACTOR), MOST_SIZE_FACTOR);
}

float loss_role_weight(berth_role role) {
    return role == BERTH_ROLE_BASE_COLOR || role == BERTH_ROLE_EMISSIVE ? 1
           : role == BERTH_ROLE_NORMAL                                  ? 0.5F
                                                                        : 0.25F;
}

// Of a texture whose texels are this many pixels wide. A level is not even sampled until those of
// the next are wider than a pixel, but it would be from nearer by.
static float showing(float pixels) {
    float share = fminf(pixels, 1);
    return fmaxf(pixels - 1, 0) + NEARER_VIEWS * share * share;
}

static float covered(extent extent, float pixels) {
    return fmaxf(extent.area * pixels * pixels, LEAST_AREA);
}

static float weight_of(const float contrasts[CONTRAST_LEVELS], uint32_t level) {
    return (contrasts[MIN(level, CONTRAST_LEVELS - 1)] + LEAST_CONTRAST) / TYPICAL_HALVING;
}

float loss_of_texture(extent extent, float pixels, const contrast *contrast, uint32_t level,
                      bool blocks, bool delicate) {
    float texel = fminf(fmaxf(extent.grain * pixels, LEAST_GRAIN), MOST_MAGNIFICATION), loss = 0;
    for (uint32_t lost = 0; lost < level; lost++) {
        loss += (showing(2 * texel) - showing(texel)) * weight_of(contrast->halving, lost);
        texel *= 2;
    }
    // Blocks show in the level that is sampled.
    for (; 2 * texel <= 1; level++)
        texel *= 2;
    loss += blocks ? fmaxf(texel, 1) * weight_of(contrast->blocks, level) : 0;
    return covered(extent, pixels) * loss * (delicate ? DELICATE_FACTOR : 1);
}

float loss_of_mesh(extent extent, float pixels, float error) {
    float off = fminf(fmaxf(error * extent.grain * pixels, LEAST_GRAIN), pixels);
    return covered(extent, pixels) * MESH_FACTOR * off;
}
