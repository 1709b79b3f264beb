// JPEG's YCbCr to RGBA, with its triangular upsampling in the same pass. The results are libjpeg's,
// to the bit. Even and odd pixels are worked on apart, 16 bits to a lane; the including file
// defines the shorts_ functions.

typedef struct rgb_shorts {
    vshort r, g, b;
} rgb_shorts;

// (value * factor + 2^15) >> 16
INLINE vshort scale_rounded(vshort value, int16_t factor) {
    return (shorts_high_product(value + value, (vshort){0} + factor) + 1) >> 1;
}

// The same for the sum of two products. Both factors are even, so halving loses nothing.
INLINE vshort mix_rounded(vshort a, int16_t a_factor, vshort b, int16_t b_factor) {
    vushort lows = ((vushort)a * (uint16_t)a_factor >> 1) + ((vushort)b * (uint16_t)b_factor >> 1);
    return shorts_high_product(a, (vshort){0} + a_factor) +
           shorts_high_product(b, (vshort){0} + b_factor) + (vshort)(((lows >> 14) + 1) >> 1);
}

// The factors are 1.402, -0.34414, -0.71414 and 1.772, each less a whole number, times 2^16.
INLINE rgb_shorts rgb_from_ycc(vshort luma, vshort blue, vshort red) {
    return (rgb_shorts){luma + red + scale_rounded(red, 26345),
                        luma - red + mix_rounded(blue, -22554, red, 18734),
                        luma + blue + blue + scale_rounded(blue, -14942)};
}

typedef struct even_and_odd {
    vshort even, odd;
} even_and_odd;

INLINE even_and_odd split_samples(const uint8_t *samples) {
    vushort pairs = (vushort)lanes_load(samples);
    return (even_and_odd){(vshort)(pairs & 0xff), (vshort)(pairs >> 8)};
}

INLINE vshort blend_rows(const uint8_t *const rows[2], ptrdiff_t x) {
    return shorts_widen(rows[0] + x) * 3 + shorts_widen(rows[1] + x);
}

// Centred on zero.
INLINE even_and_odd load_chroma(const ycc_row *row, size_t channel, size_t x) {
    const uint8_t *const *rows = row->chroma[channel];
    if (!row->half_width) {
        even_and_odd samples = split_samples(rows[0] + x);
        return (even_and_odd){samples.even - 128, samples.odd - 128};
    }
    ptrdiff_t at = (ptrdiff_t)(x / 2);
    vshort nearest = blend_rows(rows, at) * 3 - 128 * 16;
    // libjpeg rounds the two differently, so that neither way is favoured.
    int16_t even_bias = row->half_height ? 8 : 4;
    int16_t odd_bias = row->half_height ? 7 : 8;
    return (even_and_odd){(nearest + blend_rows(rows, at - 1) + even_bias) >> 4,
                          (nearest + blend_rows(rows, at + 1) + odd_bias) >> 4};
}

KERNEL void rgba_from_ycc(const ycc_row *given, uint8_t *out) {
    ycc_row row = *given;
    for (size_t x = 0; x < row.width; x += sizeof(vshort)) {
        even_and_odd luma = split_samples(row.luma + x);
        even_and_odd blue = load_chroma(&row, 0, x);
        even_and_odd red = load_chroma(&row, 1, x);
        rgb_shorts even = rgb_from_ycc(luma.even, blue.even, red.even);
        rgb_shorts odd = rgb_from_ycc(luma.odd, blue.odd, red.odd);
        shorts_store_texels(out + 4 * x, (vshort[]){even.r, even.g, even.b},
                            (vshort[]){odd.r, odd.g, odd.b});
    }
}
