#include "base/alloc.h"
#include "image/chain.h"
#include "image/raster/raster.h"

#include <math.h>
#include <string.h>

enum {
    EXCERPT_BYTES = 32 << 10,
    RGBE_EXPONENTS = 256
};

typedef struct decoder {
    row_decoder rows;
    const image_input *input;
    raster_input in;
    uint8_t *table; // the palette, or HDR's scale for each exponent
    uint8_t *held;  // rows as the file has them, but unpacked
    uint8_t *row;
    uint32_t read, given; // rows
    bool alpha_seen;
} decoder;

static uint64_t plain_row_bytes(const image_header *header) {
    return div_up((uint64_t)header->width * header->raster.bits, 8);
}

static uint64_t held_row_bytes(const image_header *header) {
    return header->raster.coding == RASTER_BMP_RUNS ? 4 * (uint64_t)header->width
                                                    : plain_row_bytes(header);
}

// The file is read forwards, since that is cheap even in a zip.
static uint32_t held_rows(const image_header *header) {
    return header->raster.bottom_up || header->raster.alpha_may_be_unused ? header->height : 1;
}

static uint64_t table_bytes(const image_header *header) {
    const raster_details *raster = &header->raster;
    return raster->coding == RASTER_RGBE ? RGBE_EXPONENTS * sizeof(float)
           : raster->indexed             ? UINT64_C(4) << raster->bits
                                         : 0;
}

static uint64_t row_bytes(const image_header *header) {
    size_t texel_bytes = header->raster.coding == RASTER_RGBE ? 3 * sizeof(float) : 4;
    return (uint64_t)header->width * texel_bytes + KERNEL_SLACK;
}

static uint64_t own_bytes(const image_header *header) {
    return sizeof(decoder) + table_bytes(header) + row_bytes(header) +
           MIN(EXCERPT_BYTES, header->file_bytes) + held_rows(header) * held_row_bytes(header);
}

static uint64_t scratch_bytes(const image_header *header) {
    return MEM_OVERHEAD + own_bytes(header);
}

bool raster_check_length(const image_header *header, uint64_t pixels_per_byte, berth_error *error) {
    return (uint64_t)header->width * header->height / pixels_per_byte <= header->file_bytes ||
           fail(error, BERTH_ERROR_CORRUPT, "truncated: too short for its size in pixels");
}

bool raster_copy(raster_input *in, uint8_t *out, size_t size, berth_error *error) {
    for (size_t piece; size; size -= piece, out += piece, in->offset += piece) {
        const uint8_t *bytes = excerpt_at(&in->file, in->offset, 1, error);
        if (!bytes)
            return false;
        piece = MIN(size, excerpt_held(&in->file, in->offset));
        memcpy(out, bytes, piece);
    }
    return true;
}

static bool read_row(raster_input *in, uint8_t *row, berth_error *error) {
    const raster_details *raster = &in->header->raster;
    if (raster->coding == RASTER_BMP_RUNS)
        return bmp_unpack_row(in, row, error);
    if (raster->coding == RASTER_TGA_RUNS)
        return tga_unpack_row(in, row, error);
    if (raster->coding == RASTER_RGBE)
        return hdr_unpack_row(in, row, error);
    size_t size = (size_t)plain_row_bytes(in->header);
    if (!raster_copy(in, row, size, error))
        return false;
    in->offset += raster->coding == RASTER_PADDED ? align_up(size, 4) - size : 0;
    return true;
}

// Indices of under a byte start at its top.
static void look_up(const decoder *self, const uint8_t *held) {
    size_t bits = self->in.header->raster.bits;
    for (size_t x = 0; x < self->in.header->width; x++) {
        const uint8_t *at = held + x * bits / 8;
        size_t index =
            bits == 16 ? load_le16(at) : *at >> (8 - bits - x * bits % 8) & ((1U << bits) - 1);
        memcpy(self->row + 4 * x, self->table + 4 * index, 4);
    }
}

static void floats_from_rgbe(const decoder *self, const uint8_t *held) {
    const float *scales = (const float *)self->table;
    float *out = (float *)self->row;
    for (size_t x = 0; x < self->in.header->width; x++, held += 4)
        for (size_t channel = 0; channel < 3; channel++)
            *out++ = (float)held[channel] * scales[held[3]];
}

static void convert_row(decoder *self, const uint8_t *held) {
    const raster_details *raster = &self->in.header->raster;
    size_t width = self->in.header->width;
    if (raster->coding == RASTER_BMP_RUNS)
        memcpy(self->row, held, 4 * width);
    else if (raster->coding == RASTER_RGBE)
        floats_from_rgbe(self, held);
    else if (raster->indexed)
        look_up(self, held);
    else
        swizzle_texels(&raster->colors, held, width, self->row);
    if (raster->right_to_left)
        reverse_texels(self->row, width, raster->coding == RASTER_RGBE ? 3 * sizeof(float) : 4);
}

static bool has_any_alpha(decoder *self, const uint8_t *held) {
    convert_row(self, held);
    uint8_t any = 0;
    for (size_t x = 0; x < self->in.header->width; x++)
        any |= self->row[4 * x + 3];
    return any;
}

static row_result next_row(row_decoder *base, const uint8_t **row, uint64_t *effort,
                           berth_error *error) {
    decoder *self = (decoder *)base;
    const image_header *header = self->in.header;
    const raster_details *raster = &header->raster;
    size_t stride = (size_t)held_row_bytes(header), rows = held_rows(header);
    if (self->given == header->height)
        return ROW_END;
    uint64_t start = self->in.offset;
    *effort += 100 + 2 * (uint64_t)header->width;
    if (self->read < MAX(rows, (size_t)self->given + 1)) {
        uint8_t *held = self->held + self->read++ % rows * stride;
        if (!read_row(&self->in, held, error))
            return ROW_FAILED;
        *effort += self->in.offset - start;
        if (raster->alpha_may_be_unused && !self->alpha_seen)
            self->alpha_seen = has_any_alpha(self, held);
        return ROW_PENDING;
    }
    size_t y = raster->bottom_up ? header->height - 1 - self->given : self->given;
    self->given++;
    convert_row(self, self->held + y % rows * stride);
    for (size_t x = 0; raster->alpha_may_be_unused && !self->alpha_seen && x < header->width; x++)
        self->row[4 * x + 3] = 255;
    *row = self->row;
    return ROW_READY;
}

// An index outside the palette is opaque black, as in other readers.
static bool fill_table(decoder *self, berth_error *error) {
    const raster_details *raster = &self->in.header->raster;
    for (int exponent = 0; raster->coding == RASTER_RGBE && exponent < RGBE_EXPONENTS; exponent++)
        ((float *)self->table)[exponent] = exponent ? ldexpf(1, exponent - (128 + 8)) : 0;
    self->in.offset = raster->palette_offset;
    for (size_t index = 0; raster->indexed && index < (size_t)1 << raster->bits; index++) {
        uint8_t *color = memcpy(self->table + 4 * index, (uint8_t[]){0, 0, 0, 255}, 4);
        if (raster->black_and_white) {
            memset(color, 255 * (int)index, 3);
            continue;
        }
        if (index < raster->palette_first || index - raster->palette_first >= raster->palette_count)
            continue;
        const uint8_t *entry = raster_take(&self->in, raster->colors.bytes, error);
        if (!entry)
            return false;
        swizzle_texels(&raster->colors, entry, 1, color);
    }
    self->in.offset = raster->data_offset;
    return true;
}

static void destroy(row_decoder *base) {
    mem_free(((decoder *)base)->input->host, base);
}

static row_decoder *open_decoder(const image_input *input, berth_error *error) {
    const image_header *header = &input->header;
    if (!input_may_expand(input, header->height * held_row_bytes(header), FREE_EXPANSION, error))
        return NULL;
    decoder *self = mem_alloc(input->host, own_bytes(header));
    if (!self)
        return (void)fail_memory(error), NULL;
    uint8_t *table = (uint8_t *)(self + 1), *row = table + table_bytes(header);
    file_excerpt file = {input->reader, header->file_bytes, row + row_bytes(header),
                         (size_t)MIN(EXCERPT_BYTES, header->file_bytes)};
    *self = (decoder){{next_row, destroy},        input, {header, file, .palette = table}, table,
                      file.bytes + file.capacity, row};
    if (fill_table(self, error))
        return &self->rows;
    destroy(&self->rows);
    return NULL;
}

const picture_decoder raster_decoder = {scratch_bytes, open_decoder};
