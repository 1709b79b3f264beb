#include "image/whole.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"

typedef struct decoder {
    row_decoder rows;
    const image_input *input;
    whole_decode *decode; // NULL once it has run
    coded_size coded;
    uint32_t given;
    uint8_t texels[];
} decoder;

uint64_t whole_scratch_bytes(coded_size coded) {
    return MEM_OVERHEAD + sizeof(decoder) + KERNEL_SLACK + 4 * (uint64_t)coded.width * coded.height;
}

static bool decode_file(decoder *self, berth_error *error) {
    const image_input *input = self->input;
    const image_header *header = &input->header;
    const uint8_t *file = source_memory(input->source);
    if (file)
        return self->decode(header, file, self->texels, error);
    uint8_t *copy = mem_alloc(input->host, header->file_bytes);
    if (!copy)
        return fail_memory(error);
    bool decoded = reader_read(input->reader, 0, copy, (size_t)header->file_bytes, error) &&
                   self->decode(header, copy, self->texels, error);
    mem_free(input->host, copy);
    return decoded;
}

static row_result next_row(row_decoder *base, const uint8_t **row, uint64_t *effort,
                           berth_error *error) {
    decoder *self = (decoder *)base;
    const image_header *header = &self->input->header;
    const coded_size *coded = &self->coded;
    if (self->decode) {
        bool decoded = decode_file(self, error);
        self->decode = NULL;
        *effort += STEP_EFFORT;
        return decoded ? ROW_PENDING : ROW_FAILED;
    }
    if (self->given == header->height)
        return ROW_END;
    *row = self->texels + 4 * ((size_t)(coded->top + self->given++) * coded->width + coded->left);
    return ROW_READY;
}

static void destroy(row_decoder *base) {
    mem_free(((decoder *)base)->input->host, base);
}

bool whole_may_decode(const image_input *input, uint32_t width, uint32_t height,
                      berth_error *error) {
    const berth_limits *limits = &input->host->limits;
    uint64_t pixels = (uint64_t)width * height;
    if (MAX(width, height) > limits->image_side || pixels > limits->image_pixels)
        return fail(error, BERTH_ERROR_LIMIT, "it is coded at %ux%u, which is past the limits",
                    width, height);
    return input_may_expand(input, sat_mul(4, pixels), FREE_FLAT_EXPANSION, error);
}

row_decoder *whole_open(const image_input *input, coded_size coded, whole_decode *decode,
                        berth_error *error) {
    if (!whole_may_decode(input, coded.width, coded.height, error))
        return NULL;
    decoder *self = mem_alloc(input->host, whole_scratch_bytes(coded) - MEM_OVERHEAD);
    if (!self) {
        (void)fail_memory(error);
        return NULL;
    }
    *self = (decoder){{next_row, destroy}, input, decode, coded};
    return &self->rows;
}
