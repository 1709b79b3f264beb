// Adler-32. That of the inflating libraries takes a tenth of the time of a light PNG.

enum {
    ADLER_COLUMNS = 4 * LANES,
    ADLER_SHORT_ROWS = 16,  // whose sums of sums stay within 16 bits
    ADLER_MOST_ROWS = 2048, // so that a lane's sums of sums stay within 32 bits
};

KERNEL uint32_t adler32(uint32_t adler, const uint8_t *bytes, size_t size) {
    uint64_t low = adler & 0xffff;
    uint64_t high = adler >> 16;
    while (size >= ADLER_COLUMNS) {
        size_t rows =
            size / ADLER_COLUMNS < ADLER_MOST_ROWS ? size / ADLER_COLUMNS : ADLER_MOST_ROWS;
        vunsigned sums[4] = {0};
        vunsigned totals[4] = {0};
        for (size_t left = rows, count; left; left -= count) {
            count = left < ADLER_SHORT_ROWS ? left : ADLER_SHORT_ROWS;
            vushort short_sums[2] = {0}, short_totals[2] = {0};
            for (size_t row = 0; row < count; row++, bytes += ADLER_COLUMNS) {
                vushort pairs = (vushort)lanes_load(bytes);
                short_totals[0] += short_sums[0] += pairs & 0xff;
                short_totals[1] += short_sums[1] += pairs >> 8;
            }
            UNROLLED
            for (int byte = 0; byte < 4; byte++) {
                int shift = byte / 2 * 16;
                totals[byte] += sums[byte] * (uint32_t)count +
                                ((vunsigned)short_totals[byte % 2] >> shift & 0xffff);
                sums[byte] += (vunsigned)short_sums[byte % 2] >> shift & 0xffff;
            }
        }
        // A byte counts in `high` once for each byte from it to the end.
        vunsigned sum = sums[0] + sums[1] + sums[2] + sums[3];
        vunsigned early = sum * 4 * (vunsigned)LANE_NUMBERS + sums[1] + 2 * sums[2] + 3 * sums[3];
        vunsigned total = totals[0] + totals[1] + totals[2] + totals[3];
        high += low * rows * ADLER_COLUMNS;
        for (size_t lane = 0; lane < LANES; lane++) {
            low += sum[lane];
            high += ADLER_COLUMNS * (uint64_t)total[lane] - early[lane];
        }
        low %= ADLER_MODULUS;
        high %= ADLER_MODULUS;
        size -= rows * ADLER_COLUMNS;
    }
    return adler32_bytewise((uint32_t)(high << 16 | low), bytes, size);
}
