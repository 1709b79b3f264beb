#include "image/delivery.h"

#include "image/blocks/blocks.h"
#include "image/codec.h"

#include <string.h>

enum {
    // Turned, a strip of this many rows fills a cache line with each of its own.
    LEAST_STRIP_ROWS = 16,
    STRIP_BYTES = 128 << 10,
};

static bool encodes(const chain_spec *chain) {
    return chain->format != BERTH_FORMAT_RGBA8 && chain_texel_bytes(chain) == 4;
}

// The rows of texels in one row of a band.
static uint32_t block_height(const chain_spec *chain) {
    return encodes(chain) ? BLOCK_SIDE : 1;
}

static uint64_t band_row_bytes(const chain_spec *chain, uint32_t width) {
    return format_row_bytes(berth_format_describe(chain->format), width);
}

static uint64_t row_bytes(const chain_spec *chain, uint32_t level) {
    return (uint64_t)chain_width(chain, level) * chain_texel_bytes(chain);
}

// How many rows of a level are held at a time; 0 if they go straight into bands.
static uint32_t strip_height(const chain_spec *chain, uint32_t level) {
    uint32_t height = chain_height(chain, level);
    if (chain->cutoff && level > 0)
        return height;
    if (chain->orientation == 1)
        return 0;
    uint64_t rows = align_up(div_up(STRIP_BYTES, row_bytes(chain, chain->first)), LEAST_STRIP_ROWS);
    return (uint32_t)MIN(rows, height);
}

// Padded, so that the texels of a column do not all fall in one set of the cache.
static uint64_t strip_stride(const chain_spec *chain, uint32_t level) {
    return align_up(row_bytes(chain, level), CACHE_LINE) | CACHE_LINE;
}

static uint64_t region_bytes(uint64_t row, uint64_t rows, uint32_t row_alignment,
                             uint32_t offset_alignment) {
    return align_up(rows * align_up(row, row_alignment), offset_alignment);
}

band_needs delivery_needs(const chain_spec *chain, uint32_t row_alignment,
                          uint32_t offset_alignment) {
    uint64_t direct = 0;
    uint64_t held = 0;
    uint64_t whole = 0;
    for (uint32_t level = chain->first; level <= chain->last; level++) {
        uint32_t height = chain_height(chain, level);
        uint32_t strip = strip_height(chain, level);
        uint32_t down = OR_DEFAULT(strip, height);
        uint64_t strips =
            div_up(height + (strip && height > strip ? block_height(chain) - 1 : 0), down);
        bool transposed = orientation_transposes(chain->orientation);
        uint64_t row = band_row_bytes(chain, transposed ? down : chain_width(chain, level));
        uint64_t rows = div_up(transposed ? chain_width(chain, level) : down, block_height(chain));
        uint64_t one_row = region_bytes(row, 1, row_alignment, offset_alignment);
        if (strip)
            held = MAX(held, one_row);
        else
            direct += one_row;
        // Encoding a strip may pause after any row, and go on in a new region.
        whole += strips * (strip && encodes(chain)
                               ? rows * one_row
                               : region_bytes(row, rows, row_alignment, offset_alignment));
    }
    return (band_needs){(size_t)MAX(direct, held), whole};
}

static uint32_t rows_kept(const chain_spec *chain, uint32_t level) {
    return OR_DEFAULT(strip_height(chain, level), encodes(chain) ? BLOCK_SIDE : 0);
}

static uint64_t turned_bytes(const chain_spec *chain) {
    if (!encodes(chain) || chain->orientation == 1)
        return 0;
    uint32_t longest = MAX(chain_width(chain, chain->first), chain_height(chain, chain->first));
    return (uint64_t)longest * BLOCK_SIDE * 4;
}

uint64_t delivery_bytes(const chain_spec *chain) {
    uint64_t bytes = turned_bytes(chain);
    for (uint32_t level = chain->first; level <= chain->last; level++)
        bytes += rows_kept(chain, level) * strip_stride(chain, level);
    return bytes ? bytes + KERNEL_SLACK : 0;
}

void delivery_init(delivery *delivery, const chain_spec *chain, const pixel_kernels *kernels,
                   uint8_t *memory) {
    delivery->chain = chain;
    delivery->kernels = kernels;
    delivery->rows_laid_out = 0;
    delivery->holds = rows_kept(chain, chain->last) > 0;
    delivery->squared_error = 0;
    for (uint32_t level = chain->first; level <= chain->last; level++) {
        bool held = strip_height(chain, level) > 0;
        size_t stride = (size_t)strip_stride(chain, level);
        delivery->levels[level] =
            (delivery_level){memory, stride, held ? memory : NULL,
                             .waiting = !held && encodes(chain) ? memory : NULL};
        memory += rows_kept(chain, level) * stride;
    }
    delivery->turned = memory;
}

// The rows of the next level that are complete once `rows` of this one are.
static uint32_t rows_below(const chain_spec *chain, uint32_t level, uint32_t rows) {
    uint32_t height = chain_height(chain, level);
    return height == 1 || rows == 0 ? rows : (rows - height % 2) / 2;
}

// Of a level's first `rows`, those that make whole rows of a band.
static uint32_t rows_sendable(const chain_spec *chain, uint32_t level, uint32_t rows) {
    return rows == chain_height(chain, level) ? rows : rows - rows % block_height(chain);
}

static void add_rows(const chain_spec *chain, band *band, berth_region place, delivery_level *to) {
    uint8_t *bytes = band_add_texels(band, chain->format, place);
    size_t pitch = band_row_pitch(band, chain->format, place.width);
    *(to->waiting ? &to->blocks : &to->cursor) = bytes;
    *(to->waiting ? &to->block_pitch : &to->stride) = pitch;
}

// The room that the picture's rows up to `end` need. With `add`, gives it to them.
static uint64_t place_rows(delivery *delivery, uint32_t end, band *band, bool add) {
    const chain_spec *chain = delivery->chain;
    uint32_t start = delivery->rows_laid_out;
    uint64_t bytes = 0;
    for (uint32_t level = 0; level <= chain->last && start < end; level++) {
        berth_region place = {.level = level - chain->first,
                              .y = rows_sendable(chain, level, start),
                              .width = chain_width(chain, level)};
        place.height = rows_sendable(chain, level, end) - place.y;
        if (level >= chain->first && !delivery->levels[level].strip && place.height) {
            bytes += region_bytes(band_row_bytes(chain, place.width),
                                  div_up(place.height, block_height(chain)), band->row_alignment,
                                  band->offset_alignment);
            if (add)
                add_rows(chain, band, place, &delivery->levels[level]);
        }
        start = rows_below(chain, level, start);
        end = rows_below(chain, level, end);
    }
    return bytes;
}

bool delivery_lay_out(delivery *delivery, band *band) {
    size_t room = band_room(band);
    uint32_t fits = delivery->rows_laid_out;
    const chain_spec *chain = delivery->chain;
    // The first level's rows alone set a close bound, if they go straight into the band.
    uint64_t rows = room / band_row_bytes(chain, chain_width(chain, chain->first)) + 2;
    uint64_t bound = fits + (rows * block_height(chain) << chain->first);
    uint32_t most =
        delivery->levels[chain->first].strip ? chain->height : (uint32_t)MIN(bound, chain->height);
    for (uint32_t trying = most; fits < most; trying = most - (most - fits) / 2) {
        if (place_rows(delivery, trying, band, false) <= room)
            fits = trying;
        else
            most = trying - 1;
    }
    if (fits == delivery->rows_laid_out)
        return false;
    place_rows(delivery, fits, band, true);
    delivery->rows_laid_out = fits;
    return true;
}

uint8_t *delivery_next_row(delivery *delivery, uint32_t level) {
    delivery_level *to = &delivery->levels[level];
    uint8_t *row = to->cursor;
    to->cursor += to->stride;
    to->strip_rows++;
    return row;
}

// A strip as it is delivered, and how to walk its texels in that order.
typedef struct oriented_strip {
    berth_region place;
    const uint8_t *corner;
    ptrdiff_t across, down;
} oriented_strip;

static oriented_strip orient_strip(const chain_spec *chain, uint32_t level,
                                   const delivery_level *from) {
    uint32_t width = chain_width(chain, level);
    uint32_t rows = from->strip_rows;
    uint32_t top = from->strip_top;
    const uint8_t *corner = from->strip;
    ptrdiff_t next_texel = chain_texel_bytes(chain);
    ptrdiff_t next_row = (ptrdiff_t)from->stride;
    uint32_t way = chain->orientation;
    if (orientation_reverses_texels(way)) {
        corner += (ptrdiff_t)(width - 1) * next_texel;
        next_texel = -next_texel;
    }
    if (orientation_reverses_rows(way)) {
        corner += (ptrdiff_t)(rows - 1) * next_row;
        next_row = -next_row;
        top = chain_height(chain, level) - top - rows;
    }
    if (orientation_transposes(way))
        return (oriented_strip){
            {.x = top, .width = rows, .height = width}, corner, next_row, next_texel};
    return (oriented_strip){
        {.y = top, .width = width, .height = rows}, corner, next_texel, next_row};
}

static void gather_texels(uint8_t *out, const uint8_t *from, ptrdiff_t step, size_t count) {
    size_t x = 0;
    // Staging takes a few wide stores much better than many narrow ones.
    for (; x + 4 <= count; x += 4) {
        uint32_t four[4];
        for (size_t i = 0; i < 4; i++)
            memcpy(&four[i], from + (ptrdiff_t)(x + i) * step, 4);
        memcpy(out + 4 * x, four, sizeof four);
    }
    for (; x < count; x++)
        memcpy(out + 4 * x, from + (ptrdiff_t)x * step, 4);
}

static inline void gather_sized(uint8_t *out, const uint8_t *from, ptrdiff_t step, size_t count,
                                size_t size) {
    for (size_t x = 0; x < count; x++)
        memcpy(out + size * x, from + (ptrdiff_t)x * step, size);
}

// Constant sizes give each its own loop.
static void gather_plain(uint8_t *out, const uint8_t *from, ptrdiff_t step, size_t count,
                         size_t size) {
    if (size == 4)
        gather_texels(out, from, step, count);
    else if (size == 8)
        gather_sized(out, from, step, count, 8);
    else if (size == 2)
        gather_sized(out, from, step, count, 2);
    else
        gather_sized(out, from, step, count, 1);
}

static void encode_rows(delivery *delivery, uint32_t level, block_row row, uint8_t *out,
                        uint64_t *effort) {
    row.format = delivery->chain->format;
    row.cutoff = delivery->chain->cutoff;
    uint64_t error = blocks_encode(delivery->kernels, &row, out);
    delivery->squared_error += level == delivery->chain->first ? error : 0;
    *effort += blocks_effort(row.width);
}

static void clear_rows(delivery_level *level, uint8_t *first) {
    level->strip_top += level->strip_rows;
    level->strip_rows = level->sent = 0;
    level->cursor = first;
}

static void send_waiting(delivery *delivery, uint32_t level, uint64_t *effort) {
    delivery_level *from = &delivery->levels[level];
    block_row row = {.texels = from->waiting,
                     .stride = (ptrdiff_t)from->stride,
                     .width = chain_width(delivery->chain, level),
                     .height = from->strip_rows};
    encode_rows(delivery, level, row, from->blocks, effort);
    from->blocks += from->block_pitch;
    clear_rows(from, from->waiting);
}

// Sends the rows of a strip, from `y` on, that make one row of a band.
static void send_strip_row(delivery *delivery, uint32_t level, const oriented_strip *strip,
                           uint32_t y, uint8_t *out, uint64_t *effort) {
    block_row row = {.texels = strip->corner + (ptrdiff_t)y * strip->down,
                     .stride = strip->down,
                     .width = strip->place.width,
                     .height = MIN(strip->place.height - y, BLOCK_SIDE)};
    if (!encodes(delivery->chain)) {
        gather_plain(out, row.texels, strip->across, row.width, chain_texel_bytes(delivery->chain));
        *effort += row.width;
        return;
    }
    if (delivery->chain->orientation != 1) {
        row.stride = 4 * (ptrdiff_t)row.width;
        for (ptrdiff_t i = 0; i < (ptrdiff_t)row.height; i++)
            gather_texels(delivery->turned + i * row.stride, row.texels + i * strip->down,
                          strip->across, row.width);
        row.texels = delivery->turned;
    }
    encode_rows(delivery, level, row, out, effort);
}

static bool send_strip(delivery *delivery, uint32_t level, band *band, uint64_t *effort) {
    const chain_spec *chain = delivery->chain;
    delivery_level *from = &delivery->levels[level];
    oriented_strip strip = orient_strip(chain, level, from);
    berth_region place = strip.place;
    size_t pitch = band_row_pitch(band, chain->format, place.width);
    uint64_t rows = band_room(band) / pitch;
    if (encodes(chain))
        rows = MIN(rows, div_up(sat_sub(STEP_EFFORT, *effort), blocks_effort(place.width)));
    place.level = level - chain->first;
    place.y += from->sent;
    place.height = (uint32_t)MIN(place.height - from->sent, rows * block_height(chain));
    uint8_t *out = band_add_texels(band, chain->format, place);
    for (uint32_t y = 0; y < place.height; y += block_height(chain), out += pitch)
        send_strip_row(delivery, level, &strip, from->sent + y, out, effort);
    from->sent += place.height;
    if (from->sent < strip.place.height)
        return false;
    clear_rows(from, from->strip);
    return true;
}

// How many rows complete what is being held of a level.
static uint32_t rows_wanted(const chain_spec *chain, uint32_t level, const delivery_level *from) {
    uint32_t left = chain_height(chain, level) - from->strip_top;
    uint32_t rows = rows_kept(chain, level);
    if (left <= rows)
        return left;
    // Upside down, the first strip has the last row of blocks, which may be a partial one.
    bool reversed = orientation_reverses_rows(chain->orientation);
    return reversed ? rows - -left % block_height(chain) : rows;
}

bool delivery_send(delivery *delivery, band *band, uint64_t *effort) {
    const chain_spec *chain = delivery->chain;
    for (uint32_t level = chain->first; delivery->holds && level <= chain->last; level++) {
        delivery_level *from = &delivery->levels[level];
        if (!(from->strip || from->waiting) || !from->strip_rows ||
            from->strip_rows < rows_wanted(chain, level, from))
            continue;
        if (from->waiting)
            send_waiting(delivery, level, effort);
        else if (!send_strip(delivery, level, band, effort))
            return false;
    }
    return true;
}

float delivery_block_error(const delivery *delivery) {
    const chain_spec *chain = delivery->chain;
    return blocks_mean_error(chain->format, chain_width(chain, chain->first),
                             chain_height(chain, chain->first), delivery->squared_error);
}
