// The mip kernels, for any number of lanes. The including file defines LANES, the qualifiers KERNEL
// and INLINE, the types vfloat and vint, and the lanes_ functions. Only IEEE operations are used,
// in one order and never fused, which is why all instruction sets agree.

#include <string.h>

// The weight of a fully transparent texel. It is nothing beside any other texel's, yet where all
// are transparent their colours are still averaged.
#define LEAST_WEIGHT 0x1p-60F

// Up to code 10, sRGB is a straight line.
#define TOE_SLOPE (255 * 12.92F)
#define TOE_END 10.31F

typedef struct channels {
    vfloat r, g, b, a;
} channels;

INLINE vfloat splat(float value) {
    return value - (vfloat){0};
}

INLINE vfloat load_floats(const float *from) {
    vfloat values;
    memcpy(&values, from, sizeof values);
    return values;
}

INLINE void store_floats(float *to, vfloat values) {
    memcpy(to, &values, sizeof values);
}

// A minimax fit, within 0.06 of a code. Arithmetic is several times as fast as gathering.
INLINE vfloat linear_from_code(vfloat code) {
    vfloat curve = code * -2.6013951e-11F + 3.1116364e-8F;
    curve = ((curve * code + 8.6939137e-6F) * code + 1.0835637e-4F) * code + 1.0790833e-3F;
    return lanes_below(code, splat(TOE_END), code * (1 / TOE_SLOPE), curve);
}

// Likewise within 0.1 of a code, so every code comes back as itself. The result is half a code
// high, ready to be truncated.
INLINE vfloat code_from_linear(vfloat linear) {
    vfloat root = lanes_sqrt(linear);
    vfloat curve = (root * 119.50194F - 380.70424F) * root + 486.85787F;
    curve = ((curve * root - 345.71721F) * root + 385.3056F) * root - 9.652334F;
    return lanes_below(linear, splat(TOE_END / TOE_SLOPE), linear * TOE_SLOPE + 0.5F, curve);
}

INLINE channels weigh(vint texels, bool color, bool opaque) {
    channels value = {lanes_channel(texels, 0), lanes_channel(texels, 1), lanes_channel(texels, 2),
                      lanes_channel(texels, 3)};
    if (!color)
        return value;
    channels light = {linear_from_code(value.r), linear_from_code(value.g),
                      linear_from_code(value.b), lanes_max(value.a, splat(LEAST_WEIGHT))};
    if (opaque)
        return light;
    return (channels){light.r * light.a, light.g * light.a, light.b * light.a, light.a};
}

// An odd row of 2n + 1 texels narrows by area: texel x takes n - x parts of texel 2x, n parts of
// the next, and x + 1 parts of the one after.
typedef struct taps {
    vfloat first, second, third;
} taps;

INLINE taps first_taps(uint32_t width) {
    if (width == 1)
        return (taps){splat(1), splat(0), splat(0)};
    vfloat half = splat((float)(width >> 1));
    return (taps){half - lanes_index(), half, lanes_index() + 1};
}

INLINE taps advance_taps(taps taps) {
    return (struct taps){taps.first - (float)LANES, taps.second, taps.third + (float)LANES};
}

INLINE vfloat narrow_odd(taps taps, vfloat even, vfloat odd, vfloat later_even) {
    return even * taps.first + odd * taps.second + lanes_advance(even, later_even) * taps.third;
}

// A copy of the fold that stores cannot alias, with the narrowing's divisor in its weights.
INLINE mip_fold scale_fold(const mip_fold *fold) {
    mip_fold scaled = *fold;
    float parts = fold->width % 2 ? (float)fold->width : 2;
    scaled.weight /= parts;
    scaled.next_weight /= parts;
    return scaled;
}

INLINE void deposit(const mip_fold *fold, size_t at, vfloat narrowed) {
    vfloat part = narrowed * fold->weight;
    store_floats(fold->sum + at, fold->add ? load_floats(fold->sum + at) + part : part);
    if (fold->next)
        store_floats(fold->next + at, narrowed * fold->next_weight);
}

INLINE void deposit_channels(const mip_fold *fold, size_t x, channels narrowed, bool opaque) {
    deposit(fold, x, narrowed.r);
    deposit(fold, x + fold->stride, narrowed.g);
    deposit(fold, x + 2 * fold->stride, narrowed.b);
    if (!opaque)
        deposit(fold, x + 3 * fold->stride, narrowed.a);
}

// Every other texel of those that narrow to the texels from `x` on.
INLINE channels weigh_alternate(const uint8_t *texels, size_t x, bool odd, bool color,
                                bool opaque) {
    vint low = lanes_load(texels + 8 * x);
    vint high = lanes_load(texels + 8 * x + sizeof low);
    return weigh(odd ? lanes_odd_texels(low, high) : lanes_even_texels(low, high), color, opaque);
}

INLINE void fold_texels_as(const uint8_t *texels, const mip_fold *unscaled, bool color,
                           bool opaque) {
    mip_fold fold = scale_fold(unscaled);
    size_t narrow = fold.width > 1 ? fold.width / 2 : 1;
    if (fold.width % 2 == 0) {
        for (size_t x = 0; x < narrow; x += LANES) {
            channels even = weigh_alternate(texels, x, false, color, opaque);
            channels odd = weigh_alternate(texels, x, true, color, opaque);
            channels sum = {even.r + odd.r, even.g + odd.g, even.b + odd.b, even.a + odd.a};
            deposit_channels(&fold, x, sum, opaque);
        }
        return;
    }
    taps taps = first_taps(fold.width);
    channels even = weigh_alternate(texels, 0, false, color, opaque);
    for (size_t x = 0; x < narrow; x += LANES, taps = advance_taps(taps)) {
        channels odd = weigh_alternate(texels, x, true, color, opaque);
        channels later = weigh_alternate(texels, x + LANES, false, color, opaque);
        channels sum = {
            narrow_odd(taps, even.r, odd.r, later.r), narrow_odd(taps, even.g, odd.g, later.g),
            narrow_odd(taps, even.b, odd.b, later.b), narrow_odd(taps, even.a, odd.a, later.a)};
        deposit_channels(&fold, x, sum, opaque);
        even = later;
    }
}

KERNEL void fold_texels(const uint8_t *texels, mip_style style, const mip_fold *fold) {
    if (style.filter == FILTER_COLOR && style.opaque)
        fold_texels_as(texels, fold, true, true);
    else if (style.filter == FILTER_COLOR)
        fold_texels_as(texels, fold, true, false);
    else
        fold_texels_as(texels, fold, false, style.opaque);
}

INLINE vfloat load_alternate(const float *plane, size_t x, bool odd) {
    vfloat low = load_floats(plane + 2 * x);
    vfloat high = load_floats(plane + 2 * x + LANES);
    return odd ? lanes_odd(low, high) : lanes_even(low, high);
}

KERNEL void fold_planes(const float *planes, size_t stride, uint32_t count,
                        const mip_fold *unscaled) {
    mip_fold fold = scale_fold(unscaled);
    size_t narrow = fold.width > 1 ? fold.width / 2 : 1;
    for (size_t channel = 0; channel < count; channel++) {
        const float *plane = planes + channel * stride;
        size_t start = channel * fold.stride;
        if (fold.width % 2 == 0) {
            for (size_t x = 0; x < narrow; x += LANES)
                deposit(&fold, start + x,
                        load_alternate(plane, x, false) + load_alternate(plane, x, true));
            continue;
        }
        taps taps = first_taps(fold.width);
        vfloat even = load_alternate(plane, 0, false);
        for (size_t x = 0; x < narrow; x += LANES, taps = advance_taps(taps)) {
            vfloat later = load_alternate(plane, x + LANES, false);
            deposit(&fold, start + x,
                    narrow_odd(taps, even, load_alternate(plane, x, true), later));
            even = later;
        }
    }
}

INLINE vint encode_color(channels light, vfloat scale) {
    return lanes_pack(code_from_linear(light.r * scale), code_from_linear(light.g * scale),
                      code_from_linear(light.b * scale), light.a + 0.5F);
}

INLINE vint encode_normal(channels code) {
    vfloat x = code.r - 127.5F;
    vfloat y = code.g - 127.5F;
    vfloat z = code.b - 127.5F;
    // Normals that cancel out have no direction, and become the flat one.
    vfloat square = x * x + y * y + z * z;
    vfloat least = splat(1e-4F);
    vfloat scale = 127.5F / lanes_sqrt(lanes_max(square, least));
    return lanes_pack(lanes_below(square, least, splat(128), x * scale + 128),
                      lanes_below(square, least, splat(128), y * scale + 128),
                      lanes_below(square, least, splat(255), z * scale + 128), code.a + 0.5F);
}

INLINE void store_texels(uint8_t *out, size_t x, size_t width, vint texels) {
    if (width - x >= LANES)
        lanes_store(out + 4 * x, texels);
    else
        lanes_store_some(out + 4 * x, texels, width - x);
}

KERNEL void encode(const float *planes, size_t stride, mip_style style, uint32_t width,
                   uint8_t *out) {
    for (size_t x = 0; x < width; x += LANES) {
        const float *at = planes + x;
        channels mean = {load_floats(at), load_floats(at + stride), load_floats(at + 2 * stride),
                         style.opaque ? splat(255) : load_floats(at + 3 * stride)};
        vint texels;
        if (style.filter == FILTER_DATA)
            texels = lanes_pack(mean.r + 0.5F, mean.g + 0.5F, mean.b + 0.5F, mean.a + 0.5F);
        else if (style.filter == FILTER_NORMAL)
            texels = encode_normal(mean);
        else if (style.opaque)
            texels = encode_color(mean, splat(1));
        else
            texels = encode_color(mean, style.premultiply ? splat(1 / 255.0F) : 1 / mean.a);
        store_texels(out, x, width, texels);
    }
}

KERNEL void premultiply(const uint8_t *texels, uint32_t width, uint8_t *out) {
    for (size_t x = 0; x < width; x += LANES) {
        channels light = weigh(lanes_load(texels + 4 * x), true, false);
        store_texels(out, x, width, encode_color(light, splat(1 / 255.0F)));
    }
}
