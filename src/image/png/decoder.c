// Rows are inflated and unfiltered a group at a time.
#include "base/alloc.h"
#include "image/chain.h"
#include "image/png/colors.h"
#include "image/png/idat.h"

#include <string.h>

enum {
    SMALL_GROUP_ROWS = 8,
    EXCERPT_BYTES = 48 << 10,
    // Wider images have small groups, to keep their scratch under a megabyte.
    LARGEST_BUFFERS = 800 << 10,
    LARGEST_BUFFERS_BESIDE_PROFILE = 500 << 10,
    DEFLATE_BEST_RATIO = 1032,
    WHOLE_PASS = 7,
};

// Adam7's passes, then the one pass of an image that is not interlaced.
static const struct pass {
    uint8_t left, top, across, down;
} passes[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
              {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}, {0, 0, 1, 1}};

// A place among the rows of all passes.
typedef struct cursor {
    uint32_t pass, row;
    uint32_t width, height; // of the pass; no height once all are over
    size_t raw_bytes;       // of each row, with its filter type
} cursor;

static void enter_pass(cursor *at, const image_header *header, uint32_t pass) {
    for (; pass < WHOLE_PASS + (uint32_t)!header->png.interlaced; pass++) {
        const struct pass *grid = &passes[pass];
        *at = (cursor){pass, 0, (uint32_t)div_up(sat_sub(header->width, grid->left), grid->across),
                       (uint32_t)div_up(sat_sub(header->height, grid->top), grid->down)};
        uint64_t bits = (uint64_t)png_channels(header->png.color_type) * header->png.bit_depth;
        at->raw_bytes = 1 + (size_t)div_up(at->width * bits, 8);
        if (at->width && at->height)
            return;
    }
    *at = (cursor){.pass = pass};
}

static void move_on(cursor *at, const image_header *header, uint32_t rows) {
    at->row += rows;
    if (at->row == at->height)
        enter_pass(at, header, at->pass + 1);
}

// The sizes of the buffers that follow a decoder.
typedef struct layout {
    uint32_t group_rows;
    uint64_t excerpt, filtered;
    uint64_t sample_stride, samples, lower; // a group, unfiltered to four bytes a pixel
    uint64_t row, colored, joined;
    uint64_t even_rows; // of an interlaced image, which are whole before its last pass starts
} layout;

static layout lay_out(const image_header *header) {
    const png_details *png = &header->png;
    uint64_t raw =
        div_up((uint64_t)header->width * png_channels(png->color_type) * png->bit_depth, 8);
    layout sizes = {
        .excerpt = align_up(MIN(header->file_bytes, EXCERPT_BYTES), CACHE_LINE),
        .row = align_up((header->deep ? 8 : 4) * (uint64_t)header->width, CACHE_LINE),
    };
    // The gap takes what the diagonal writes past each end of a row.
    sizes.sample_stride =
        (align_up(4 * MIN(raw, header->width), CACHE_LINE) + 3 * CACHE_LINE) | CACHE_LINE;
    bool narrow = UNFILTER_MAX_ROWS * (raw + sizes.sample_stride) <=
                  (header->color.storage ? LARGEST_BUFFERS_BESIDE_PROFILE : LARGEST_BUFFERS);
    sizes.group_rows = narrow ? UNFILTER_MAX_ROWS : SMALL_GROUP_ROWS;
    sizes.filtered =
        align_up(MIN(sizes.group_rows, header->height) * (1 + raw), CACHE_LINE) + KERNEL_SLACK;
    sizes.samples = MIN(sizes.group_rows, header->height) * sizes.sample_stride + KERNEL_SLACK;
    bool has_key = png->transparency.offset && png->color_type != PNG_PALETTE;
    sizes.lower = header->deep || (has_key && png->bit_depth == 16) ? sizes.samples : 0;
    sizes.joined = header->deep ? sizes.row + KERNEL_SLACK : 0;
    if (has_key || png->color_type == PNG_PALETTE || png->bit_depth < 8)
        sizes.colored = sizes.row + KERNEL_SLACK;
    if (png->interlaced)
        sizes.even_rows = div_up(header->height, 2) * sizes.row + KERNEL_SLACK;
    return sizes;
}

typedef struct decoder {
    row_decoder rows;
    const image_input *input;
    layout sizes;
    uint8_t *filtered, *samples, *lower, *colored, *joined, *even_rows;
    png_idat idat;
    size_t inflated; // bytes of the next group

    cursor unfiltered;
    cursor group;        // where the group in `samples` starts
    uint32_t held, used; // its rows, and those that have been taken
    uint32_t given;      // rows of the image
    png_colors colors;
} decoder;

static uint64_t own_bytes(const layout *sizes) {
    return sizeof(decoder) + CACHE_LINE + sizes->excerpt + KERNEL_SLACK + sizes->filtered +
           sizes->samples + sizes->lower + sizes->colored + sizes->joined + sizes->even_rows;
}

static uint64_t scratch_bytes(const image_header *header) {
    layout sizes = lay_out(header);
    return MEM_OVERHEAD + own_bytes(&sizes) + inflater_bytes();
}

static void unfilter_bytes(const decoder *self, filtered_rows *rows, bool lower) {
    const cursor *at = &self->unfiltered;
    png_choose_bytes(&self->input->header.png, lower, rows);
    rows->width = (uint32_t)MIN(at->raw_bytes - 1, at->width);
    rows->out = lower ? self->lower : self->samples;
    rows->out_stride = (size_t)self->sizes.sample_stride;
    // Only a pass's last group is short, so the row above is the last of a full one.
    uint8_t *above =
        rows->out + ((at->row ? self->sizes.group_rows : rows->count) - 1) * rows->out_stride;
    rows->above = at->row ? above : memset(above, 0, 4 * (size_t)rows->width);
    self->input->kernels->unfilter(rows);
}

static row_result unfilter_group(decoder *self, uint64_t *effort, berth_error *error) {
    cursor *at = &self->unfiltered;
    if (!at->height) {
        row_result result = png_idat_finish(&self->idat, effort, error);
        self->rows.flaw = self->idat.flaw;
        return result;
    }
    filtered_rows rows;
    rows.count = MIN(self->sizes.group_rows, at->height - at->row);
    row_result result = png_idat_read(&self->idat, self->filtered, rows.count * at->raw_bytes,
                                      &self->inflated, effort, error);
    if (result != ROW_READY)
        return result;
    self->inflated = 0;
    for (uint32_t row = 0; row < rows.count; row++) {
        rows.raw[row] = self->filtered + row * at->raw_bytes;
        if (rows.raw[row][0] > PNG_PAETH) {
            error_set(error, BERTH_ERROR_CORRUPT, "a row has the unknown filter type %u",
                      rows.raw[row][0]);
            return ROW_FAILED;
        }
    }
    unfilter_bytes(self, &rows, false);
    if (self->lower)
        unfilter_bytes(self, &rows, true);
    *effort += (uint64_t)rows.count * rows.width;
    self->group = *at;
    self->held = rows.count;
    self->used = 0;
    move_on(at, &self->input->header, rows.count);
    return ROW_READY;
}

// A key makes the upper byte of alpha zero, and leaves the lower one full.
static void join_bytes(const uint8_t *upper, const uint8_t *lower, size_t width, bool keyed,
                       uint8_t *out) {
    for (size_t i = 0; i < 4 * width; i++) {
        uint16_t word = (uint16_t)(upper[i] << 8 | (keyed && i % 4 == 3 ? upper : lower)[i]);
        memcpy(out + 2 * i, &word, sizeof word);
    }
}

static const uint8_t *take_texels(decoder *self) {
    size_t offset = (size_t)(self->used++ * self->sizes.sample_stride);
    const uint8_t *texels = self->samples + offset;
    const uint8_t *lower = self->lower ? self->lower + offset : NULL;
    if (self->colored) {
        png_colors_apply(&self->colors, texels, lower, self->group.width, self->colored);
        texels = self->colored;
    }
    if (!self->joined || !lower)
        return texels;
    join_bytes(texels, lower, self->group.width, self->colors.keyed, self->joined);
    return self->joined;
}

static void scatter_row(decoder *self) {
    const struct pass *grid = &passes[self->group.pass];
    size_t y = grid->top + (size_t)(self->group.row + self->used) * grid->down;
    size_t size = self->joined ? 8 : 4;
    uint8_t *out = self->even_rows + y / 2 * self->sizes.row + size * grid->left;
    const uint8_t *texels = take_texels(self);
    size_t step = size * grid->across, width = self->group.width;
    for (size_t x = 0; size == 4 && x < width; x++)
        memcpy(out + x * step, texels + 4 * x, 4);
    for (size_t x = 0; size == 8 && x < width; x++)
        memcpy(out + x * step, texels + 8 * x, 8);
}

static row_result next_row(row_decoder *base, const uint8_t **row, uint64_t *effort,
                           berth_error *error) {
    decoder *self = (decoder *)base;
    bool group_left = self->used < self->held;
    uint32_t pass = group_left ? self->group.pass : self->unfiltered.pass;
    bool scattering = pass < WHOLE_PASS - 1;
    if (self->even_rows && !scattering && self->given % 2 == 0 &&
        self->given < self->input->header.height) {
        *row = self->even_rows + self->given++ / 2 * self->sizes.row;
        return ROW_READY;
    }
    // With no rows left this runs the stream's last checks, and gives ROW_END.
    row_result result = group_left ? ROW_READY : unfilter_group(self, effort, error);
    if (result != ROW_READY)
        return result;
    if (scattering) {
        scatter_row(self);
        // The first pass to reach a row pays for its fresh pages.
        *effort += 100 + (passes[pass].left ? 2 * (uint64_t)self->group.width : self->sizes.row);
        return ROW_PENDING;
    }
    *row = take_texels(self);
    self->given++;
    return ROW_READY;
}

static void destroy(row_decoder *base) {
    decoder *self = (decoder *)base;
    inflater_destroy(self->idat.inflater);
    mem_free(self->input->host, self);
}

static uint8_t *carve(uint8_t **memory, uint64_t size) {
    uint8_t *start = *memory;
    *memory += size;
    return size ? start : NULL;
}

static row_decoder *open_decoder(const image_input *input, berth_error *error) {
    const image_header *header = &input->header;
    cursor start;
    enter_pass(&start, header, header->png.interlaced ? 0 : WHOLE_PASS);
    uint64_t raw_bytes = 0;
    for (cursor at = start; at.height; enter_pass(&at, header, at.pass + 1))
        raw_bytes += (uint64_t)at.height * at.raw_bytes;
    if (raw_bytes / DEFLATE_BEST_RATIO > header->file_bytes) {
        error_set(error, BERTH_ERROR_CORRUPT, "truncated: too short for its size in pixels");
        return NULL;
    }
    layout sizes = lay_out(header);
    if (!input_may_expand(input, MAX(raw_bytes, sizes.even_rows), FREE_EXPANSION, error))
        return NULL;
    decoder *self = mem_alloc(input->host, own_bytes(&sizes));
    if (!self) {
        (void)fail_memory(error);
        return NULL;
    }
    memset(self, 0, offsetof(decoder, colors));
    self->rows = (row_decoder){next_row, destroy};
    self->input = input;
    self->sizes = sizes;
    self->unfiltered = start;

    // Each buffer ends in slack, which also serves as that before the next.
    uint8_t *memory = align_pointer(self + 1);
    self->idat.file =
        (file_excerpt){input->reader, header->file_bytes,
                       carve(&memory, sizes.excerpt + KERNEL_SLACK), (size_t)sizes.excerpt};
    self->filtered = carve(&memory, sizes.filtered);
    self->samples = carve(&memory, sizes.samples);
    self->lower = carve(&memory, sizes.lower);
    self->colored = carve(&memory, sizes.colored);
    self->joined = carve(&memory, sizes.joined);
    self->even_rows = carve(&memory, sizes.even_rows);
    if (png_colors_read(&self->colors, &header->png, &self->idat.file, error) &&
        png_idat_start(&self->idat, input, error))
        return &self->rows;
    destroy(&self->rows);
    return NULL;
}

const picture_decoder png_decoder = {scratch_bytes, open_decoder};
