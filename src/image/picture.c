#include "image/picture.h"

#include "base/alloc.h"
#include "image/canvas.h"
#include "image/cascade.h"
#include "image/color/converter.h"
#include "image/cutout.h"

typedef struct picture {
    producer producer;
    image_input input;
    chain_spec chain;
    row_decoder *decoder;
    color_converter *converter; // or NULL
    bool decoded;
    uint32_t skipped; // rows above the crop
    uint32_t rows;    // of the crop, taken from the decoder
    uint64_t covered; // a cutout's texels in them that are drawn
    cascade cascade;
    delivery delivery;
} picture;

static uint64_t own_bytes(const chain_spec *chain) {
    return sizeof(picture) + CACHE_LINE + cascade_bytes(chain) + delivery_bytes(chain);
}

uint64_t picture_scratch_bytes(const image_header *header, const chain_spec *chain) {
    const picture_decoder *decoder = header->codec->decoder;
    image_header decoded = *header;
    decoded.deep = chain_is_deep(chain);
    uint64_t decoding = decoder ? canvas_scratch_bytes(&decoded) : 0;
    return MEM_OVERHEAD + own_bytes(chain) +
           (chain->converts ? converter_scratch_bytes(header, decoding) : decoding);
}

static void finish_cutout(picture *self) {
    const chain_spec *chain = &self->chain;
    double share = (double)self->covered / chain->width / chain->height;
    for (uint32_t level = MAX(chain->first, 1); level <= chain->last; level++) {
        const delivery_level *held = &self->delivery.levels[level];
        uint32_t width = chain_width(chain, level);
        uint32_t height = chain_height(chain, level);
        cutout_scale(held->strip, held->stride, width, height, chain->cutoff, share);
        for (size_t y = 0; chain->style.premultiply && y < height; y++) {
            uint8_t *row = held->strip + y * held->stride;
            self->input.kernels->premultiply(row, width, chain->style.in_gamma, row);
        }
    }
}

static void take_row(picture *self, const uint8_t *row) {
    const chain_spec *chain = &self->chain;
    if (self->skipped < chain->top) {
        self->skipped++;
        return;
    }
    row += chain->left * (chain_is_float(chain) ? 3 * sizeof(float) : chain_is_deep(chain) ? 8 : 4);
    if (self->converter)
        row = converter_row(self->converter, row, chain->width);
    cascade_push(&self->cascade, row, &self->delivery);
    self->rows++;
    if (!chain->cutoff || chain->last == 0)
        return;
    self->covered += cutout_count(row, chain->width, chain->cutoff);
    if (self->rows == chain->height)
        finish_cutout(self);
}

// What follows a crop or a preview is not read, and so not checked.
static bool stops_early(const picture *self) {
    const image_header *header = &self->input.header;
    return header->preview || self->chain.top + self->chain.height < header->height;
}

static step_result advance(picture *self, band *band, berth_error *error) {
    const chain_spec *chain = &self->chain;
    uint64_t row_effort = 100 + (uint64_t)chain->width * (chain_texel_bytes(chain) == 4 ? 1 : 8);
    row_effort += self->converter ? converter_effort(self->converter, chain->width) : 0;
    for (uint64_t effort = 0; effort < STEP_EFFORT && !self->decoded;) {
        if (!delivery_send(&self->delivery, band, &effort))
            return effort < STEP_EFFORT ? input_hand_over(band, error) : STEP_PAUSED;
        bool needs_room = self->rows == self->delivery.rows_laid_out && self->rows < chain->height;
        if (needs_room && (band->region_count || !delivery_lay_out(&self->delivery, band)))
            return input_hand_over(band, error);
        self->decoded = self->rows == chain->height && stops_early(self);
        if (self->decoded)
            break;
        const uint8_t *row = NULL;
        row_result result = self->decoder->next(self->decoder, &row, &effort, error);
        if (result == ROW_FAILED)
            return STEP_FAILED;
        self->decoded = result == ROW_END;
        self->producer.flaw = OR_DEFAULT(self->decoder->flaw, self->producer.flaw);
        if (result == ROW_READY) {
            take_row(self, row);
            effort += row_effort;
        }
    }
    if (!self->decoded)
        return STEP_PAUSED;
    self->producer.block_error = delivery_block_error(&self->delivery);
    return stops_early(self) ? STEP_DONE : input_verify(&self->input, error);
}

static step_result step(producer *base, band *band, berth_error *error) {
    picture *self = (picture *)base;
    return input_name_failure(&self->input, advance(self, band, error), error);
}

static void destroy(producer *base) {
    picture *self = (picture *)base;
    // The host lasts only as long as the source.
    image_input input = self->input;
    self->decoder->destroy(self->decoder);
    converter_close(self->converter);
    mem_free(input.host, self);
    input_close(&input);
}

static bool open_stages(picture *self, berth_error *error) {
    const color_tag *tag = &self->input.header.color;
    self->producer.flaw = self->chain.converts ? tag->flaw : NULL;
    if (self->chain.converts && color_is_tagged(tag) &&
        !converter_open(&self->input, &self->converter, &self->producer.flaw, error))
        return false;
    self->input.wants_inks = self->converter != NULL;
    self->decoder = canvas_open(&self->input, error);
    return self->decoder != NULL;
}

producer *picture_open(const image_input *input, const chain_spec *chain, berth_error *error) {
    picture *self = mem_alloc(input->host, own_bytes(chain));
    if (!self) {
        (void)fail_memory(error);
        return NULL;
    }
    self->input = *input;
    self->chain = *chain;
    self->decoded = false;
    self->input.header.deep = chain_is_deep(chain);
    self->skipped = self->rows = 0;
    self->covered = 0;
    self->converter = NULL;
    self->producer = (producer){step, destroy};
    if (!open_stages(self, error)) {
        converter_close(self->converter);
        mem_free(input->host, self);
        return NULL;
    }
    uint8_t *memory = align_pointer(self + 1);
    cascade_init(&self->cascade, &self->chain, input->kernels, memory);
    delivery_init(&self->delivery, &self->chain, input->kernels, memory + cascade_bytes(chain));
    return &self->producer;
}
