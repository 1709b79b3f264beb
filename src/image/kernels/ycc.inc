// YCbCr to RGBA, with triangular upsampling in the same pass. The results are libjpeg's or
// libwebp's, to the bit. Even and odd pixels are worked on apart, 16 bits to a lane; the including
// file defines the shorts_ functions.

typedef struct rgb_shorts {
    vshort r, g, b;
} rgb_shorts;

// (value * factor + 2^15) >> 16, for a byte's range and the two factors that it is used with.
INLINE vshort scale_rounded(vshort value, int16_t factor) {
    return shorts_rounded_product(value, (vshort){0} + (int16_t)(factor / 2));
}

// The same for the sum of two products. Both factors are even, so halving loses nothing.
INLINE vshort mix_rounded(vshort a, int16_t a_factor, vshort b, int16_t b_factor) {
    vushort lows = ((vushort)a * (uint16_t)a_factor >> 1) + ((vushort)b * (uint16_t)b_factor >> 1);
    return shorts_high_product(a, (vshort){0} + a_factor) +
           shorts_high_product(b, (vshort){0} + b_factor) + (vshort)(((lows >> 14) + 1) >> 1);
}

// The factors are 1.402, -0.34414, -0.71414 and 1.772, each less a whole number, times 2^16.
INLINE rgb_shorts rgb_from_full_range(vshort luma, vshort blue, vshort red) {
    blue -= 128;
    red -= 128;
    return (rgb_shorts){luma + red + scale_rounded(red, 26345),
                        luma - red + mix_rounded(blue, -22554, red, 18734),
                        luma + blue + blue + scale_rounded(blue, -14942)};
}

// (sample * factor) >> 8
INLINE vushort scale_down(vshort sample, uint16_t factor) {
    return (vushort)sample * (uint16_t)(factor >> 8) +
           ((vushort)sample * (uint16_t)(factor & 0xff) >> 8);
}

// BT.601, in 64ths. Blue would overflow a signed lane, so its offset is taken off after dividing.
INLINE rgb_shorts rgb_from_video_range(vshort luma, vshort blue, vshort red) {
    vushort light = scale_down(luma, 19077);
    return (rgb_shorts){
        (vshort)(light + scale_down(red, 26149) - 14234) >> 6,
        (vshort)(light - scale_down(blue, 6419) - scale_down(red, 13320) + 8708) >> 6,
        (vshort)((light + scale_down(blue, 33050) + (277 * 64 - 17685)) >> 6) - 277};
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

INLINE even_and_odd load_chroma(const ycc_row *row, size_t channel, size_t x) {
    const uint8_t *const *rows = row->chroma[channel];
    if (row->coding == YCC_JPEG_444)
        return split_samples(rows[0] + x);
    ptrdiff_t at = (ptrdiff_t)(x / 2);
    vshort nearest = blend_rows(rows, at) * 3;
    // libjpeg rounds the two differently, so that neither way is favoured.
    int16_t even_bias = row->coding == YCC_JPEG_422 ? 4 : 8;
    int16_t odd_bias = row->coding == YCC_JPEG_420 ? 7 : 8;
    return (even_and_odd){(nearest + blend_rows(rows, at - 1) + even_bias) >> 4,
                          (nearest + blend_rows(rows, at + 1) + odd_bias) >> 4};
}

INLINE rgb_shorts convert(ycc_coding coding, vshort luma, vshort blue, vshort red) {
    return coding == YCC_WEBP ? rgb_from_video_range(luma, blue, red)
                              : rgb_from_full_range(luma, blue, red);
}

INLINE void convert_row(ycc_row row, ycc_coding coding, uint8_t *out) {
    row.coding = coding;
    for (size_t x = 0; x < row.width; x += sizeof(vshort)) {
        even_and_odd luma = split_samples(row.luma + x);
        even_and_odd blue = load_chroma(&row, 0, x);
        even_and_odd red = load_chroma(&row, 1, x);
        rgb_shorts even = convert(row.coding, luma.even, blue.even, red.even);
        rgb_shorts odd = convert(row.coding, luma.odd, blue.odd, red.odd);
        shorts_store_texels(out + 4 * x, (vshort[]){even.r, even.g, even.b},
                            (vshort[]){odd.r, odd.g, odd.b});
    }
}

// Constant codings give each a loop of its own.
KERNEL void rgba_from_ycc(const ycc_row *row, uint8_t *out) {
    if (row->coding == YCC_JPEG_420)
        convert_row(*row, YCC_JPEG_420, out);
    else if (row->coding == YCC_JPEG_422)
        convert_row(*row, YCC_JPEG_422, out);
    else if (row->coding == YCC_JPEG_444)
        convert_row(*row, YCC_JPEG_444, out);
    else
        convert_row(*row, YCC_WEBP, out);
}
