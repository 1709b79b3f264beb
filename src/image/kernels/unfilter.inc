// PNG unfiltering with a pixel in each lane. Beyond what mips.inc needs, the including file defines
// the types vbytes and `arranger`, and the bytes_ and pixels_ functions.
//
// Average and Paeth make each pixel wait for the one to its left, so a row cannot be spread over
// lanes. Rows can: each lane takes one and trails the lane above it by a pixel, along a diagonal.

INLINE vint add_bytes(vint a, vint b) {
    return (vint)((vbytes)a + (vbytes)b);
}

// Adds the one of left, above and corner that is nearest to left + above - corner. That is the
// greater of the first two if the corner is within a third of the way from the lesser, and likewise
// the other way round. Adding before choosing shortens the wait for the next pixel.
INLINE vint add_paeth(vint raw, vint left, vint above, vint corner) {
    vint low = bytes_min(left, above);
    vint high = bytes_max(left, above);
    vint rise = bytes_excess(corner, low);
    vint fall = bytes_excess(high, corner);
    vint otherwise =
        bytes_at_most(fall, bytes_excess(rise, fall), add_bytes(raw, low), add_bytes(raw, corner));
    return bytes_at_most(rise, bytes_excess(fall, rise), add_bytes(raw, high), otherwise);
}

// Each lane's filter. With the unused neighbours zeroed, Paeth gives None, Sub and Up too.
typedef struct lane_filters {
    vint left, above, paeth, average;
} lane_filters;

INLINE void unfilter_diagonal(const filtered_rows *rows, uint32_t first, uint32_t count,
                              const uint8_t *prior, const arranger *arranger, vint alpha,
                              bool any_average) {
    const uint8_t *raw[LANES];
    uint8_t *out[LANES];
    int32_t lane_types[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) {
        // Spare lanes repeat the last row and are not stored.
        uint32_t row = first + (lane < count ? lane : count - 1);
        lane_types[lane] = rows->raw[row][0];
        raw[lane] = rows->raw[row] + 1 - (size_t)lane * rows->pixel_bytes;
        out[lane] = rows->out + row * rows->out_stride - (size_t)lane * 4;
    }
    vint types = lanes_load((const uint8_t *)lane_types);
    lane_filters use = {(types == PNG_SUB) | (types == PNG_PAETH),
                        (types == PNG_UP) | (types == PNG_PAETH), types == PNG_PAETH,
                        types == PNG_AVERAGE};

    size_t pixel_bytes = rows->pixel_bytes;
    size_t end = (size_t)rows->width + count - 1;
    vint left = {0};
    vint corner = {0};
    for (size_t x = 0; x < end; x += LANES) {
        vint tile[LANES];
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane++)
            tile[lane] = pixels_load(arranger, raw[lane] + x * pixel_bytes);
        pixels_transpose(tile);
        if (x == 0) {
            // Lanes that have not reached their rows yet must make zeros.
            UNROLLED
            for (int32_t step = 0; step < LANES; step++)
                tile[step] &= LANE_NUMBERS <= step;
        }
        UNROLLED
        for (size_t step = 0; step < LANES; step++) {
            vint above = pixels_push(left, prior + 4 * (x + step));
            vint mean = any_average ? bytes_mean(left, above) & use.average : (vint){0};
            left = tile[step] = add_paeth(add_bytes(tile[step], mean), left & use.left,
                                          above & use.above, corner & use.paeth);
            corner = above;
        }
        pixels_transpose(tile);
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane++)
            if (lane < count)
                lanes_store(out[lane] + 4 * x, tile[lane] | alpha);
    }
}

// None, Sub or Up.
INLINE void unfilter_row(const filtered_rows *rows, uint32_t row, const uint8_t *prior,
                         const arranger *arranger, vint alpha) {
    const uint8_t *raw = rows->raw[row] + 1;
    uint8_t type = raw[-1];
    uint8_t *out = rows->out + row * rows->out_stride;
    size_t pixel_bytes = rows->pixel_bytes;
    size_t width = rows->width;
    vint carry = {0};
    for (size_t x = 0; x < width; x += LANES) {
        vint pixels = pixels_load(arranger, raw + x * pixel_bytes);
        if (type == PNG_UP) {
            pixels = add_bytes(pixels, lanes_load(prior + 4 * x));
        } else if (type == PNG_SUB) {
            vint sums = pixels_running_sum(pixels);
            pixels = add_bytes(sums, carry);
            carry = add_bytes(carry, pixels_repeat_last(sums));
        }
        lanes_store(out + 4 * x, pixels | alpha);
    }
}

KERNEL void unfilter(const filtered_rows *rows) {
    arranger arranger = pixels_arranger(rows->pixel_bytes, rows->from);
    vint alpha = (vint){0} + (rows->fill_alpha ? ~0xffffff : 0);
    for (uint32_t row = 0, count; row < rows->count; row += count) {
        const uint8_t *prior = row ? rows->out + (row - 1) * rows->out_stride : rows->above;
        // A diagonal costs the same however many rows it takes, so it takes all that it can.
        count = rows->count - row < LANES ? rows->count - row : LANES;
        uint32_t types = 0;
        for (uint32_t lane = 0; lane < count; lane++)
            types |= 1U << rows->raw[row + lane][0];
        if (types & 1U << PNG_AVERAGE) {
            unfilter_diagonal(rows, row, count, prior, &arranger, alpha, true);
        } else if (types & 1U << PNG_PAETH) {
            unfilter_diagonal(rows, row, count, prior, &arranger, alpha, false);
        } else {
            unfilter_row(rows, row, prior, &arranger, alpha);
            count = 1;
        }
    }
}
