// libwebp needs the whole file and a whole picture to write to. Offering it the file a portion at a
// time lets steps end, and lets rows go on while they are still in the cache.
#include "base/alloc.h"
#include "image/codec.h"
#include "image/plan.h"

#include <webp/decode.h>

enum {
    PORTION = 32 << 10,
    EFFORT_PER_INPUT_BYTE = 20,

    // libwebp allocates by itself. These bound what it takes besides whole planes.
    LIBRARY_BYTES = 96 << 10,
    LOSSY_BYTES_PER_COLUMN = 112,
    LOSSLESS_ROWS = 17,
    // How many groups of prefix codes a stream has is known only by decoding it. Encoders spend a
    // group only where it saves more than its own description.
    GROUP_BYTES = 21 << 10,
    CODED_BYTES_PER_GROUP = 1 << 10,
    FEWEST_GROUPS = 16,
    MOST_GROUPS = 768,
};

// A flat WebP of any size takes a few dozen bytes, and flat textures are in real use.
#define FREE_WEBP_EXPANSION (256 * BERTH_MIB)

typedef struct decoder {
    row_decoder rows;
    const image_input *input;
    WebPIDecoder *library;
    const uint8_t *file;
    uint8_t *copy; // of the file, unless that is in memory
    uint8_t *texels;
    size_t offered;
    uint32_t decoded, given;
    bool complete;
} decoder;

static uint64_t picture_bytes(const image_header *header) {
    return 4 * (uint64_t)header->width * header->height;
}

static uint64_t lossless_bytes(const image_header *header) {
    const webp_details *webp = &header->webp;
    uint64_t packed = div_up(header->width, 1U << webp->packing) * header->height;
    uint64_t groups = MIN(FEWEST_GROUPS + webp->coded_bytes / CODED_BYTES_PER_GROUP, MOST_GROUPS);
    // Two transforms and the choice of group each have a pixel for every 4x4 at most.
    uint64_t tiles = 3 * div_up(header->width, 4) * div_up(header->height, 4);
    return 4 * (packed + tiles + (uint64_t)LOSSLESS_ROWS * header->width) + groups * GROUP_BYTES;
}

static uint64_t scratch_bytes(const image_header *header) {
    const webp_details *webp = &header->webp;
    uint64_t bytes = sizeof(decoder) + CACHE_LINE + picture_bytes(header) + KERNEL_SLACK +
                     webp->riff_bytes + 2 * MEM_OVERHEAD + LIBRARY_BYTES;
    if (webp->coded_bytes)
        bytes += lossless_bytes(header);
    if (!webp->lossless)
        bytes += LOSSY_BYTES_PER_COLUMN * align_up(header->width, 16) +
                 (header->opaque ? 0 : picture_bytes(header) / 4);
    return bytes;
}

static bool fail_status(VP8StatusCode status, berth_error *error) {
    if (status == VP8_STATUS_OUT_OF_MEMORY)
        return fail_memory(error);
    if (status == VP8_STATUS_UNSUPPORTED_FEATURE)
        return fail(error, BERTH_ERROR_UNSUPPORTED,
                    "the WebP uses a feature that is not supported");
    bool short_of_data = status == VP8_STATUS_SUSPENDED || status == VP8_STATUS_NOT_ENOUGH_DATA;
    return fail(error, BERTH_ERROR_CORRUPT, "its image data is %s",
                short_of_data ? "truncated" : "corrupt");
}

static bool decode_portion(decoder *self, uint64_t *effort, berth_error *error) {
    const image_header *header = &self->input->header;
    size_t left = (size_t)header->webp.riff_bytes - self->offered;
    // Until rows come, libwebp may start its headers over each time; doubling keeps that linear.
    size_t size = MIN(left, self->decoded ? PORTION : MAX(PORTION, self->offered));
    if (self->copy &&
        !reader_read(self->input->reader, self->offered, self->copy + self->offered, size, error))
        return false;
    self->offered += size;
    *effort += EFFORT_PER_INPUT_BYTE * size;
    VP8StatusCode status = WebPIUpdate(self->library, self->file, self->offered);
    if (status != VP8_STATUS_OK && (status != VP8_STATUS_SUSPENDED || size == left))
        return fail_status(status, error);
    self->complete = status == VP8_STATUS_OK;
    int rows;
    int width;
    int height;
    if (!WebPIDecGetRGB(self->library, &rows, &width, &height, NULL) || !rows)
        return true;
    self->decoded = (uint32_t)rows;
    return ((uint32_t)width == header->width && (uint32_t)height == header->height) ||
           fail(error, BERTH_ERROR_CORRUPT, "the WebP's headers contradict each other");
}

static row_result next_row(row_decoder *base, const uint8_t **row, uint64_t *effort,
                           berth_error *error) {
    decoder *self = (decoder *)base;
    const image_header *header = &self->input->header;
    if (self->given < (self->complete ? header->height : self->decoded)) {
        *row = self->texels + 4 * (size_t)header->width * self->given++;
        return ROW_READY;
    }
    if (self->complete)
        return ROW_END;
    return decode_portion(self, effort, error) ? ROW_PENDING : ROW_FAILED;
}

static void destroy(row_decoder *base) {
    decoder *self = (decoder *)base;
    WebPIDelete(self->library);
    mem_free(self->input->host, self->copy);
    mem_free(self->input->host, self);
}

static row_decoder *open_decoder(const image_input *input, berth_error *error) {
    const image_header *header = &input->header;
    uint64_t size = picture_bytes(header);
    if (!input_may_expand(input, size, FREE_WEBP_EXPANSION, error))
        return NULL;
    decoder *self = mem_alloc(input->host, sizeof *self + CACHE_LINE + size + KERNEL_SLACK);
    if (self) {
        *self = (decoder){.rows = {next_row, destroy},
                          .input = input,
                          .file = source_memory(input->source),
                          .texels = align_pointer(self + 1)};
        if (!self->file)
            self->file = self->copy = mem_alloc(input->host, header->webp.riff_bytes);
        self->library = WebPINewRGB(MODE_RGBA, self->texels, (size_t)size, 4 * (int)header->width);
        if (self->file && self->library)
            return &self->rows;
        destroy(&self->rows);
    }
    (void)fail_memory(error);
    return NULL;
}

const picture_decoder webp_decoder = {scratch_bytes, open_decoder};
