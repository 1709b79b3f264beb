// Passes a texture file's levels through to bands, in the order that the file has them.
#include "base/alloc.h"
#include "image/basis/basis.h"
#include "image/blocks/blocks.h"
#include "image/stored/level.h"
#include "image/stored/stored.h"

#include <string.h>

enum {
    BATCH_BYTES = 128 << 10,
    DIRECT_BYTES = 1 << 20, // read straight into a band at once
    EFFORT_PER_READ = 2000,
    EFFORT_PER_ROW = 100,
};

typedef struct passer {
    producer producer;
    image_input input;
    chain_spec chain;

    level_reader reader;
    level_range ranges[MAX_LEVELS]; // of the first layer
    uint8_t *batch, *swizzled;
    uint8_t *waiting;       // rows that are about to be encoded
    uint64_t squared_error; // of the first level's blocks

    basis_decoder *basis;

    // For the host's transcoder.
    const uint8_t *file;
    uint8_t *copy; // of the file, unless that is in memory

    // Each level of some layers is delivered before the next layers.
    uint32_t level, first_layer, layers;
    uint32_t slice;                    // among the layers and depth of the range
    uint32_t row;                      // of blocks
    uint32_t region_start, region_end; // the rows of the band's newest region
    uint8_t *region_bytes;
} passer;

static berth_shape level_shape(const image_header *header, const chain_spec *chain,
                               uint32_t level) {
    berth_shape shape = berth_shape_from_level(header->stored, level);
    return (berth_shape){chain->format, shape.width, shape.height};
}

static bool needs_decoder(const image_header *header, const chain_spec *chain) {
    return header->basis && !chain->transcoder.transcode;
}

// Holds a slice from the host's transcoder, or rows on their way from the file.
static uint64_t batch_bytes(const image_header *header, const chain_spec *chain) {
    if (needs_decoder(header, chain))
        return 0;
    if (header->basis)
        return berth_shape_bytes(level_shape(header, chain, chain->first));
    return MIN(MAX(BATCH_BYTES, stored_row_bytes(header, chain->first)),
               stored_slice_bytes(header, chain->first));
}

static bool encodes(const image_header *header, const chain_spec *chain) {
    return !header->basis && chain->format != header->stored.format;
}

static uint64_t waiting_bytes(const image_header *header, const chain_spec *chain) {
    return encodes(header, chain) ? (uint64_t)chain_width(chain, chain->first) * BLOCK_SIDE * 4 : 0;
}

static uint64_t own_bytes(const image_header *header, const chain_spec *chain) {
    uint64_t swizzled_bytes = berth_format_describe(header->texture.swizzle.format)->block_bytes;
    return sizeof(passer) + waiting_bytes(header, chain) + batch_bytes(header, chain) +
           swizzled_bytes * chain_width(chain, chain->first) + KERNEL_SLACK;
}

uint64_t stored_scratch_bytes(const image_header *header, const chain_spec *chain) {
    return MEM_OVERHEAD + own_bytes(header, chain) +
           (chain->transcoder.transcode ? 0 : level_reader_bytes(header)) +
           (needs_decoder(header, chain) ? basis_decoder_bytes(header, chain) : 0);
}

static void write_row(const passer *self, uint8_t *row, size_t size, uint32_t width, uint8_t *out) {
    const texel_swizzle *swizzle = &self->input.header.texture.swizzle;
    if (swizzle->bytes) {
        swizzle_texels(swizzle, row, width, self->swizzled);
        row = self->swizzled;
    }
    if (orientation_reverses_texels(self->chain.orientation))
        reverse_texels(row, width, size / width);
    if (self->chain.style.premultiply)
        self->input.kernels->premultiply(row, width, self->chain.style.in_gamma, out);
    else
        memcpy(out, row, size);
}

static bool begin_slice(passer *self, berth_error *error) {
    const image_header *header = &self->input.header;
    if (self->basis)
        return basis_start(self->basis, self->level, self->slice, &self->ranges[self->level],
                           error);
    if (header->basis) {
        const berth_transcoder *host = &self->chain.transcoder;
        size_t size = (size_t)berth_shape_bytes(level_shape(header, &self->chain, self->level));
        return host->transcode(host->user, self->file, (size_t)header->file_bytes,
                               self->chain.format, self->level, self->slice, self->batch, size) ||
               fail(error, BERTH_ERROR_CORRUPT, "the transcoder failed on level %u", self->level);
    }
    if (self->slice > 0)
        return true;
    level_range range = self->ranges[self->level];
    if (self->first_layer && !header->codec->locate(header, &self->reader.file, self->level,
                                                    self->first_layer, &range, error))
        return false;
    level_start(&self->reader, &range);
    return true;
}

static uint8_t *place_of_row(const passer *self, const berth_region *region, uint32_t row) {
    size_t within = orientation_reverses_rows(self->chain.orientation) ? self->region_end - 1 - row
                                                                       : row - self->region_start;
    return self->region_bytes + within * region->row_pitch;
}

static bool encode_row(passer *self, const berth_region *region, uint64_t *effort,
                       berth_error *error) {
    const image_header *header = &self->input.header;
    const chain_spec *chain = &self->chain;
    size_t size = 4 * (size_t)region->width;
    uint32_t left = chain_height(chain, self->level) - self->row * BLOCK_SIDE;
    block_row row = {chain->format, self->waiting,         (ptrdiff_t)size,
                     region->width, MIN(left, BLOCK_SIDE), chain->cutoff};
    for (size_t y = 0; y < row.height; y++) {
        if (!level_read(&self->reader, self->batch, (size_t)stored_row_bytes(header, self->level),
                        error))
            return false;
        write_row(self, self->batch, size, row.width, self->waiting + y * size);
    }
    uint64_t squared =
        blocks_encode(self->input.kernels, &row, place_of_row(self, region, self->row++));
    *effort += row.height * (EFFORT_PER_READ + size) + blocks_effort(row.width);
    if (self->level == chain->first) {
        self->squared_error += squared;
        self->producer.block_error =
            blocks_mean_error(chain->format, row.width, chain_height(chain, chain->first),
                              self->squared_error / header->stored.layers);
    }
    return true;
}

// Fills some more of the band's newest region.
static bool pass_rows(passer *self, const berth_region *region, uint64_t *effort,
                      berth_error *error) {
    const image_header *header = &self->input.header;
    if (self->row == 0 && !begin_slice(self, error))
        return false;
    if (encodes(header, &self->chain))
        return encode_row(self, region, effort, error);
    size_t size = (size_t)berth_shape_bytes((berth_shape){self->chain.format, region->width, 1});
    if (self->basis) {
        uint8_t *row = basis_next_row(self->basis, effort, error);
        if (row)
            write_row(self, row, size, region->width, place_of_row(self, region, self->row++));
        *effort += EFFORT_PER_ROW + size / 4;
        return row != NULL;
    }
    size_t stored = header->basis ? size : (size_t)stored_row_bytes(header, self->level);
    bool as_stored = !header->basis && header->texture.compression == TEXTURE_RAW &&
                     !header->texture.swizzle.bytes && !self->chain.style.premultiply &&
                     self->chain.orientation == 1 && region->row_pitch == size;
    size_t batch = as_stored ? DIRECT_BYTES : BATCH_BYTES;
    uint32_t count = (uint32_t)MIN(self->region_end - self->row, MAX(batch / stored, 1));
    uint8_t *rows = as_stored ? place_of_row(self, region, self->row)
                              : self->batch + (header->basis ? self->row * size : 0);
    if (!header->basis && !level_read(&self->reader, rows, count * stored, error))
        return false;
    for (uint32_t i = 0; !as_stored && i < count; i++)
        write_row(self, rows + i * stored, size, region->width,
                  place_of_row(self, region, self->row + i));
    self->row += count;
    *effort += EFFORT_PER_READ + count * size / (as_stored ? 2 : 1);
    return true;
}

// Adds a region for as much of the slice as fits.
static bool add_region(passer *self, band *band) {
    berth_shape shape = level_shape(&self->input.header, &self->chain, self->level);
    uint32_t block_height = berth_format_describe(shape.format)->block_height;
    uint64_t rows = band_room(band) / band_row_pitch(band, shape.format, shape.width);
    berth_region place = {.level = self->level - self->chain.first,
                          .layer = self->first_layer + self->slice,
                          .y = self->row * block_height,
                          .width = shape.width};
    place.height = (uint32_t)MIN(shape.height - place.y, rows * block_height);
    if (orientation_reverses_rows(self->chain.orientation))
        place.y = shape.height - place.y - place.height;
    self->region_bytes = band_add_texels(band, shape.format, place);
    self->region_start = self->row;
    self->region_end = self->row + (uint32_t)div_up(place.height, block_height);
    return self->region_bytes != NULL;
}

// Files whose ranges hold every layer, as KTX2's do, start with their smallest level.
static bool smallest_first(const passer *self) {
    return self->ranges[self->chain.last].offset < self->ranges[self->chain.first].offset;
}

static uint32_t leading_level(const passer *self) {
    return smallest_first(self) ? self->chain.last : self->chain.first;
}

static bool end_slice(passer *self, berth_error *error) {
    self->row = self->region_end = 0;
    if (++self->slice < self->layers * stored_depth(&self->input.header, self->level))
        return true;
    self->slice = 0;
    if (self->level != (smallest_first(self) ? self->chain.first : self->chain.last)) {
        self->level = smallest_first(self) ? self->level - 1 : self->level + 1;
    } else {
        self->level = leading_level(self);
        self->first_layer += self->layers;
    }
    return level_finish(&self->reader, error);
}

static step_result advance(passer *self, band *band, berth_error *error) {
    for (uint64_t effort = 0; effort < STEP_EFFORT;) {
        if (self->first_layer == self->input.header.stored.layers)
            return self->chain.first == 0 || self->file ? input_verify(&self->input, error)
                                                        : STEP_DONE;
        if (self->basis && !basis_ready(self->basis)) {
            if (!basis_prepare(self->basis, &effort, error))
                return STEP_FAILED;
            continue;
        }
        if (self->row == self->region_end && !add_region(self, band))
            return input_hand_over(band, error);
        const berth_region *region = &band->regions[band->region_count - 1];
        if (!pass_rows(self, region, &effort, error))
            return STEP_FAILED;
        uint32_t block_height = berth_format_describe(self->chain.format)->block_height;
        if (self->row * block_height >= chain_height(&self->chain, self->level) &&
            !end_slice(self, error))
            return STEP_FAILED;
    }
    return STEP_PAUSED;
}

static step_result step(producer *base, band *band, berth_error *error) {
    passer *self = (passer *)base;
    return input_name_failure(&self->input, advance(self, band, error), error);
}

static void free_parts(passer *self) {
    const berth_host *host = self->input.host;
    basis_close(self->basis);
    level_reader_close(&self->reader);
    mem_free(host, self->copy);
    mem_free(host, self);
}

static void destroy(producer *base) {
    image_input input = ((passer *)base)->input;
    free_parts((passer *)base);
    input_close(&input);
}

static bool open_levels(passer *self, berth_error *error) {
    const image_header *header = &self->input.header;
    if (!level_reader_open(&self->reader, &self->input, error))
        return false;
    for (uint32_t level = self->chain.first; level <= self->chain.last; level++)
        if (!header->codec->locate(header, &self->reader.file, level, 0, &self->ranges[level],
                                   error))
            return false;
    self->layers = self->ranges[self->chain.first].layers;
    if (!header->basis)
        return true;
    self->basis = basis_open(&self->input, &self->chain, &self->reader, error);
    return self->basis != NULL;
}

static bool load_for_transcoder(passer *self, berth_error *error) {
    const image_input *input = &self->input;
    self->layers = input->header.stored.layers;
    self->file = source_memory(input->source);
    if (self->file)
        return true;
    self->file = self->copy = mem_alloc(input->host, input->header.file_bytes);
    if (!self->copy)
        return fail_memory(error);
    return reader_read(input->reader, 0, self->copy, (size_t)input->header.file_bytes, error);
}

producer *stored_open(const image_input *input, const chain_spec *chain, berth_error *error) {
    const image_header *header = &input->header;
    if (!input_may_expand(input, batch_bytes(header, chain), FREE_EXPANSION, error))
        return NULL;
    passer *self = mem_alloc(input->host, own_bytes(header, chain));
    if (!self) {
        (void)fail_memory(error);
        return NULL;
    }
    uint8_t *waiting = (uint8_t *)(self + 1);
    uint8_t *batch = waiting + waiting_bytes(header, chain);
    *self = (passer){.producer = {step, destroy, header->texture.block_error},
                     .input = *input,
                     .chain = *chain,
                     .reader = {&self->input},
                     .waiting = waiting,
                     .batch = batch,
                     .swizzled = batch + batch_bytes(header, chain)};
    if (!(chain->transcoder.transcode ? load_for_transcoder(self, error)
                                      : open_levels(self, error))) {
        free_parts(self);
        return NULL;
    }
    self->level = leading_level(self);
    return &self->producer;
}
