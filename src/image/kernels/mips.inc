// The mip kernels, for any number of lanes. The including file defines LANES, the qualifiers KERNEL
// and INLINE, the types vfloat and vint, and the lanes_ functions. Only IEEE operations are used,
// in one order and never fused, which is why all instruction sets agree.

#include <string.h>

// The weight of a fully transparent texel. It is nothing beside any other texel's, yet where all
// are transparent their colours are still averaged.
#define LEAST_WEIGHT 0x1p-60F

// Linear light is held in the unit that saves the most arithmetic: this is white. Up to code 10,
// sRGB is a straight line.
#define WHITE 3.8440912e10F
#define TOE_SLOPE (WHITE / (255 * 12.92F))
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

// A minimax polynomial, within 0.06 of a code, as factors that can be worked out side by side.
// That is several times as fast as gathering from a table.
INLINE vfloat linear_from_code(vfloat code, bool past_toe) {
    vfloat curve =
        (code * (code + 12.558973F) + 129.97242F) * (code * (1208.7004F - code) + 319151.91F);
    if (past_toe)
        return curve;
    return lanes_below(code, splat(TOE_END), code * TOE_SLOPE, curve);
}

// Likewise within 0.1 of a code, so every code comes back as itself. The result is half a code
// high, ready to be truncated.
INLINE vfloat code_from_linear(vfloat linear, bool past_toe) {
    vfloat root = lanes_sqrt(linear);
    vfloat curve = (root * (root - 636523.5F) + 1.2783346e11F) *
                   (root * (root + 16935.523F) + 3.6444729e10F) *
                   (root * 4.1246845e-25F - 2.0718249e-21F);
    if (past_toe)
        return curve;
    return lanes_below(linear, splat(TOE_END * TOE_SLOPE), linear * (1 / TOE_SLOPE) + 0.5F, curve);
}

// Channels that have no plane are never used, and the compiler drops them.
INLINE channels weigh(vint texels, mip_filter filter, uint32_t planes, bool past_toe) {
    channels value = {lanes_channel(texels, 0), lanes_channel(texels, 1), lanes_channel(texels, 2),
                      lanes_channel(texels, 3)};
    if (filter == FILTER_DATA)
        return value;
    channels light = {linear_from_code(value.r, past_toe), linear_from_code(value.g, past_toe),
                      linear_from_code(value.b, past_toe), lanes_max(value.a, splat(LEAST_WEIGHT))};
    if (planes < 4 || filter == FILTER_LIGHT)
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

INLINE void deposit_channels(const mip_fold *fold, size_t x, channels narrowed, uint32_t planes) {
    deposit(fold, x, narrowed.r);
    if (planes > 1) {
        deposit(fold, x + fold->stride, narrowed.g);
        deposit(fold, x + 2 * fold->stride, narrowed.b);
    }
    if (planes > 3)
        deposit(fold, x + 3 * fold->stride, narrowed.a);
}

// The texels that narrow to a vector of them.
typedef struct texel_pair {
    vint low, high;
} texel_pair;

// Stores cost nothing beside the arithmetic, so the row is copied on the way.
INLINE texel_pair take_pair(const uint8_t *texels, size_t x, const mip_fold *fold) {
    texel_pair pair = {lanes_load(texels + 8 * x), lanes_load(texels + 8 * x + sizeof pair.low)};
    if (fold->copy && 2 * (x + LANES) <= fold->width) {
        lanes_store(fold->copy + 8 * x, pair.low);
        lanes_store(fold->copy + 8 * x + sizeof pair.low, pair.high);
    }
    return pair;
}

INLINE channels weigh_alternate(texel_pair pair, bool odd, mip_filter filter, uint32_t planes) {
    return weigh(odd ? lanes_odd_texels(pair.low, pair.high)
                     : lanes_even_texels(pair.low, pair.high),
                 filter, planes, false);
}

INLINE channels sum_pair(texel_pair pair, mip_filter filter, uint32_t planes, bool past_toe) {
    channels even = weigh(lanes_even_texels(pair.low, pair.high), filter, planes, past_toe);
    channels odd = weigh(lanes_odd_texels(pair.low, pair.high), filter, planes, past_toe);
    return (channels){even.r + odd.r, even.g + odd.g, even.b + odd.b, even.a + odd.a};
}

// Most stretches of a picture have no colour code up to 10, and then a quarter less to work out.
INLINE bool is_past_toe(texel_pair pair) {
#if LANES > 1
    return !lanes_any(bytes_excess((vint){0} + 0x0b0b0b, bytes_min(pair.low, pair.high)));
#else
    return (void)pair, false;
#endif
}

INLINE void fold_even_texels(const uint8_t *texels, const mip_fold *fold, mip_filter filter,
                             uint32_t planes, bool repetitive) {
    texel_pair previous = {0};
    channels sum = {0};
    for (size_t x = 0; x < fold->width / 2; x += LANES) {
        texel_pair pair = take_pair(texels, x, fold);
        if (!repetitive || x == 0 ||
            lanes_any((pair.low ^ previous.low) | (pair.high ^ previous.high))) {
            sum = filter == FILTER_COLOR && is_past_toe(pair)
                      ? sum_pair(pair, filter, planes, true)
                      : sum_pair(pair, filter, planes, false);
            previous = pair;
        }
        deposit_channels(fold, x, sum, planes);
    }
}

INLINE void fold_odd_texels(const uint8_t *texels, const mip_fold *fold, mip_filter filter,
                            uint32_t planes) {
    taps taps = first_taps(fold->width);
    texel_pair pair = take_pair(texels, 0, fold);
    channels even = weigh_alternate(pair, false, filter, planes);
    for (size_t x = 0; x == 0 || x < fold->width / 2; x += LANES, taps = advance_taps(taps)) {
        channels odd = weigh_alternate(pair, true, filter, planes);
        pair = take_pair(texels, x + LANES, fold);
        channels later = weigh_alternate(pair, false, filter, planes);
        channels sum = {
            narrow_odd(taps, even.r, odd.r, later.r), narrow_odd(taps, even.g, odd.g, later.g),
            narrow_odd(taps, even.b, odd.b, later.b), narrow_odd(taps, even.a, odd.a, later.a)};
        deposit_channels(fold, x, sum, planes);
        even = later;
    }
}

INLINE void fold_texels_as(const uint8_t *texels, const mip_fold *unscaled, mip_filter filter,
                           uint32_t planes, bool repetitive) {
    mip_fold fold = scale_fold(unscaled);
    if (fold.width % 2)
        fold_odd_texels(texels, &fold, filter, planes);
    else if (filter == FILTER_COLOR && repetitive)
        fold_even_texels(texels, &fold, filter, planes, true);
    else
        fold_even_texels(texels, &fold, filter, planes, false);
}

KERNEL void fold_texels(const uint8_t *texels, mip_style style, const mip_fold *fold) {
    // Constant arguments give each kind of colour a loop of its own.
    if (style.filter == FILTER_LIGHT)
        fold_texels_as(texels, fold, FILTER_LIGHT, 4, false);
    else if (style.filter != FILTER_COLOR)
        fold_texels_as(texels, fold, FILTER_DATA, style.planes, false);
    else if (style.planes == 1)
        fold_texels_as(texels, fold, FILTER_COLOR, 1, style.repetitive);
    else if (style.planes == 3)
        fold_texels_as(texels, fold, FILTER_COLOR, 3, style.repetitive);
    else
        fold_texels_as(texels, fold, FILTER_COLOR, 4, style.repetitive);
    size_t left = fold->width % (2 * LANES);
    if (fold->copy && left)
        memcpy(fold->copy + 4 * (fold->width - left), texels + 4 * (fold->width - left), 4 * left);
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

INLINE vint pack_light(channels light, bool past_toe) {
    return lanes_pack(code_from_linear(light.r, past_toe), code_from_linear(light.g, past_toe),
                      code_from_linear(light.b, past_toe), light.a + 0.5F);
}

INLINE vint encode_color(channels weighed, vfloat scale) {
    channels light = {weighed.r * scale, weighed.g * scale, weighed.b * scale, weighed.a};
    vfloat least = lanes_min(lanes_min(light.r, light.g), light.b);
    return lanes_any(least < splat(TOE_END * TOE_SLOPE)) ? pack_light(light, false)
                                                         : pack_light(light, true);
}

INLINE vint premultiply_codes(vint texels) {
    channels code = weigh(texels, FILTER_DATA, 4, false);
    vfloat scale = code.a * (1 / 255.0F);
    return lanes_pack(code.r * scale + 0.5F, code.g * scale + 0.5F, code.b * scale + 0.5F, code.a);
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

INLINE vint encode_means(channels mean, mip_style style) {
    if (style.filter == FILTER_DATA)
        return lanes_pack(mean.r + 0.5F, mean.g + 0.5F, mean.b + 0.5F, mean.a + 0.5F);
    if (style.filter == FILTER_NORMAL)
        return encode_normal(mean);
    if (style.planes < 4 || style.filter == FILTER_LIGHT)
        return encode_color(mean, splat(1));
    if (style.premultiply && style.in_gamma)
        return premultiply_codes(encode_color(mean, 1 / mean.a));
    return encode_color(mean, style.premultiply ? splat(1 / 255.0F) : 1 / mean.a);
}

INLINE void encode_as(const float *planes, size_t stride, mip_style style, size_t width,
                      uint8_t *out) {
    channels previous = {0};
    vint texels = {0};
    for (size_t x = 0; x < width; x += LANES) {
        const float *at = planes + x;
        vfloat first = load_floats(at);
        channels mean = {first, style.planes > 1 ? load_floats(at + stride) : first,
                         style.planes > 1 ? load_floats(at + 2 * stride) : first,
                         style.planes > 3 ? load_floats(at + 3 * stride) : splat(255)};
        if (!style.repetitive || x == 0 ||
            lanes_any(lanes_unlike(mean.r, previous.r) | lanes_unlike(mean.g, previous.g) |
                      lanes_unlike(mean.b, previous.b) | lanes_unlike(mean.a, previous.a)))
            texels = encode_means(mean, style);
        previous = mean;
        store_texels(out, x, width, texels);
    }
}

KERNEL void encode(const float *planes, size_t stride, mip_style style, uint32_t width,
                   uint8_t *out) {
    if (style.filter == FILTER_COLOR && style.planes == 1)
        encode_as(planes, stride, (mip_style){FILTER_COLOR, 1, false, style.repetitive}, width,
                  out);
    else if (style.filter == FILTER_COLOR && style.planes == 3 && style.repetitive)
        encode_as(planes, stride, (mip_style){FILTER_COLOR, 3, false, true}, width, out);
    else if (style.filter == FILTER_COLOR && style.planes == 3)
        encode_as(planes, stride, (mip_style){FILTER_COLOR, 3}, width, out);
    else if (style.filter == FILTER_COLOR && !style.premultiply)
        encode_as(planes, stride, (mip_style){FILTER_COLOR, 4, false, style.repetitive}, width,
                  out);
    else
        encode_as(planes, stride, style, width, out);
}

KERNEL void premultiply(const uint8_t *texels, uint32_t width, bool in_gamma, uint8_t *out) {
    for (size_t x = 0; x < width; x += LANES) {
        vint straight = lanes_load(texels + 4 * x);
        store_texels(
            out, x, width,
            in_gamma ? premultiply_codes(straight)
                     : encode_color(weigh(straight, FILTER_COLOR, 4, false), splat(1 / 255.0F)));
    }
}
