// From a matrix profile's codes to sRGB's, with what mips.inc defines.

INLINE vfloat light_from_code(const color_matrix *matrix, vfloat code) {
    const float *term = matrix->curve;
    vfloat square = code * code;
    vfloat curve =
        ((term[6] * square + (term[5] * code + term[4])) * square + (term[3] * code + term[2])) *
            square +
        (term[1] * code + term[0]);
    return lanes_below(code, splat(CURVE_KNEE), code * (matrix->toe[1] * code + matrix->toe[0]),
                       curve);
}

INLINE vfloat mix_light(const float shares[3], vfloat r, vfloat g, vfloat b) {
    vfloat light = shares[0] * r + shares[1] * g + shares[2] * b;
    return lanes_min(lanes_max(light, splat(0)), splat(WHITE));
}

// One long loop would wait on its own results, so a span goes through three short ones.
#define SPAN_VECTORS 16

KERNEL void recolor(const uint8_t *texels, uint32_t width, const color_matrix *given,
                    uint8_t *out) {
    color_matrix matrix = *given;
    for (size_t i = 0; i < 9; i++)
        matrix.mix[i / 3][i % 3] *= WHITE;
    vfloat span[SPAN_VECTORS][3];
    for (size_t start = 0; start < width; start += SPAN_VECTORS * LANES) {
        size_t left = (width - start + LANES - 1) / LANES;
        size_t count = left < SPAN_VECTORS ? left : SPAN_VECTORS;
        for (size_t i = 0; i < count; i++) {
            vint codes = lanes_load(texels + 4 * (start + i * LANES));
            span[i][0] = light_from_code(&matrix, lanes_channel(codes, 0));
            span[i][1] = light_from_code(&matrix, lanes_channel(codes, 1));
            span[i][2] = light_from_code(&matrix, lanes_channel(codes, 2));
        }
        for (size_t i = 0; i < count; i++) {
            vfloat r = span[i][0], g = span[i][1], b = span[i][2];
            span[i][0] = mix_light(matrix.mix[0], r, g, b);
            span[i][1] = mix_light(matrix.mix[1], r, g, b);
            span[i][2] = mix_light(matrix.mix[2], r, g, b);
        }
        for (size_t i = 0, x = start; i < count; i++, x += LANES)
            store_texels(out, x, width,
                         lanes_pack(code_from_linear(span[i][0], false),
                                    code_from_linear(span[i][1], false),
                                    code_from_linear(span[i][2], false),
                                    lanes_channel(lanes_load(texels + 4 * x), 3)));
    }
}
