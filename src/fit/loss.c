#include "fit/loss.h"

#include "base/arith.h"

#include <math.h>

// A large thing fills more of the screen than a small one, but is seen from farther away, and files
// disagree on their units. So the size counts by its root, and only within this factor.
static const float MOST_SIZE_FACTOR = 4;

// Beyond this many pixels to a texel, it is a palette, whose levels matter no more for that.
static const float MOST_MAGNIFICATION = 8;

// What blocks lose, as an error in pixels.
static const float BLOCK_LOSS = 1 / 32.0F;

// The weight of what only a nearer view would show.
static const float NEARER_VIEWS = 1 / 64.0F;

static const float DELICATE_FACTOR = 16;

// An outline or a shading that is a pixel off shows far more than a texture blurred by one.
static const float MESH_FACTOR = 8;

// What nothing shows is still given up last of all by its size, and not at random.
static const float LEAST_AREA = 1, LEAST_GRAIN = 1 / 64.0F;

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

float loss_of_texture(extent extent, float pixels, uint32_t level, bool blocks, bool delicate) {
    float finest = fminf(fmaxf(extent.grain * pixels, LEAST_GRAIN), MOST_MAGNIFICATION);
    float texel = ldexpf(finest, (int)level);
    float loss = showing(texel) - showing(finest) + (blocks ? BLOCK_LOSS * fmaxf(texel, 1) : 0);
    return covered(extent, pixels) * loss * (delicate ? DELICATE_FACTOR : 1);
}

float loss_of_mesh(extent extent, float pixels, float error) {
    float off = fminf(fmaxf(error * extent.grain * pixels, LEAST_GRAIN), pixels);
    return covered(extent, pixels) * MESH_FACTOR * off;
}
