// Repeatable randomness for generated content.
#pragma once

#include <math.h>
#include <stdint.h>

static inline uint32_t scramble(uint32_t value) {
    value = (value ^ value >> 16) * 0x7feb352dU;
    value = (value ^ value >> 15) * 0x846ca68bU;
    return value ^ value >> 16;
}

// From 0 up to 1, and always the same for the same three numbers.
static inline float chance_at(uint32_t seed, uint32_t x, uint32_t y) {
    return (float)(scramble(seed * 0x9e3779b9U + x * 0x85ebca6bU + y * 0xc2b2ae35U) >> 8) /
           (float)(1 << 24);
}

typedef struct dice {
    uint32_t seed, rolls;
} dice;

static inline float roll(dice *dice, float low, float high) {
    return low + (high - low) * chance_at(dice->seed, ++dice->rolls, 0x51ed);
}

static inline uint32_t roll_below(dice *dice, uint32_t bound) {
    return (uint32_t)roll(dice, 0, (float)bound) % bound;
}

static inline float blend(float from, float to, float share) {
    return from + (to - from) * share;
}

static inline float unit_clamp(float value) {
    return value < 0 ? 0 : value > 1 ? 1 : value;
}

// Smooth noise from 0 to 1, with features one unit apart, for coordinates that are not negative.
static inline float noise_at(uint32_t seed, float x, float y) {
    uint32_t column = (uint32_t)x, row = (uint32_t)y;
    float u = x - (float)column, v = y - (float)row;
    u *= u * (3 - 2 * u);
    v *= v * (3 - 2 * v);
    return blend(blend(chance_at(seed, column, row), chance_at(seed, column + 1, row), u),
                 blend(chance_at(seed, column, row + 1), chance_at(seed, column + 1, row + 1), u),
                 v);
}

typedef struct rgb {
    float r, g, b;
} rgb;

static inline rgb rgb_scale(rgb color, float factor) {
    return (rgb){color.r * factor, color.g * factor, color.b * factor};
}

static inline rgb rgb_blend(rgb from, rgb to, float share) {
    return (rgb){blend(from.r, to.r, share), blend(from.g, to.g, share),
                 blend(from.b, to.b, share)};
}

static inline void rgb_store(rgb color, uint8_t bytes[3]) {
    bytes[0] = (uint8_t)(unit_clamp(color.r) * 255 + 0.5F);
    bytes[1] = (uint8_t)(unit_clamp(color.g) * 255 + 0.5F);
    bytes[2] = (uint8_t)(unit_clamp(color.b) * 255 + 0.5F);
}
