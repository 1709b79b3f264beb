// libjpeg decodes into a ring of rows.
#include "base/alloc.h"
#include "image/jpeg/session.h"
#include "image/plan.h"
#include "image/relay.h"

#include <string.h>

enum {
    SLOT_ROWS = 8,
    RELAY_SLOTS = 4,
    MISALIGNMENT = 8,
    // libjpeg's tables and the state of its modules.
    LIBRARY_BYTES = 72 << 10,
    EFFORT_PER_INPUT_BYTE = 8,
    EFFORT_PER_CALL = 200,
};

typedef enum phase {
    READING_HEADER,
    READING_SCANS, // all of them, if there are many
    GIVING_ROWS,
} phase;

typedef struct decoder {
    row_decoder rows;
    const image_input *input;
    uint8_t *ring;
    size_t stride;
    relay relay;
    uint32_t slot, given;
    bool holds_slot;

    // For whichever thread is in libjpeg.
    phase phase;
    jpeg_session session;
} decoder;

static uint32_t slot_count(const image_header *header) {
    return (uint64_t)header->width * header->height >= RELAY_LEAST_PIXELS ? RELAY_SLOTS : 1;
}

static size_t row_stride(const image_header *header) {
    return (size_t)align_up(4 * (uint64_t)header->width, CACHE_LINE) + KERNEL_SLACK;
}

static size_t window_bytes(const image_header *header) {
    return (size_t)MIN(header->file_bytes, JPEG_WINDOW_BYTES);
}

static uint64_t own_bytes(const image_header *header) {
    return sizeof(decoder) + CACHE_LINE + MISALIGNMENT + window_bytes(header) +
           (uint64_t)slot_count(header) * SLOT_ROWS * row_stride(header);
}

typedef struct library_needs {
    uint64_t rows;         // a row of MCUs, with its context and an upsampled row group
    uint64_t coefficients; // of the whole image
} library_needs;

static library_needs measure_library(const image_header *header) {
    const jpeg_details *jpeg = &header->jpeg;
    uint64_t most_across = 1;
    uint64_t most_down = 1;
    for (size_t i = 0; i < jpeg->components; i++) {
        most_across = MAX(most_across, jpeg->across[i]);
        most_down = MAX(most_down, jpeg->down[i]);
    }
    uint64_t mcus_across = div_up(header->width, DCTSIZE * most_across);
    uint64_t mcus_down = div_up(header->height, DCTSIZE * most_down);
    library_needs needs = {0};
    for (size_t i = 0; i < jpeg->components; i++) {
        uint64_t blocks_across = mcus_across * jpeg->across[i];
        needs.rows +=
            jpeg_pool_array_bytes(blocks_across * DCTSIZE, jpeg->down[i] * (DCTSIZE + 2U));
        needs.rows += jpeg_pool_array_bytes(mcus_across * most_across * DCTSIZE, most_down);
        needs.coefficients +=
            jpeg_pool_array_bytes(blocks_across * sizeof(JBLOCK), mcus_down * jpeg->down[i]);
    }
    return needs;
}

static uint64_t scratch_bytes(const image_header *header) {
    library_needs needs = measure_library(header);
    return MEM_OVERHEAD + own_bytes(header) + LIBRARY_BYTES + needs.rows +
           (header->jpeg.many_scans ? needs.coefficients : 0);
}

static void read_header(decoder *self) {
    jpeg_session *session = &self->session;
    j_decompress_ptr info = &session->info;
    const image_header *header = &self->input->header;
    jpeg_session_start(session);
    jpeg_read_header(info, TRUE);
    // The buffers and the estimate rest on the probe's reading.
    if (info->image_width != header->width || info->image_height != header->height ||
        info->num_components != header->jpeg.components ||
        (bool)jpeg_has_multiple_scans(info) != header->jpeg.many_scans) {
        error_set(session->error, BERTH_ERROR_CORRUPT, "the JPEG's headers contradict each other");
        jpeg_session_escape(session);
    }
    info->out_color_space = info->num_components == 4 ? JCS_CMYK : JCS_EXT_RGBA;
    // The arithmetic decoder cannot be suspended.
    session->may_suspend = !info->arith_code;
}

// Adobe's programs, which write nearly all of these files, store the inks inverted.
static void rgba_from_cmyk(uint8_t *row, size_t width, bool inverted) {
    uint8_t flip = inverted ? 0 : 255;
    for (uint8_t *texel = row; texel < row + 4 * width; texel += 4) {
        for (size_t channel = 0; channel < 3; channel++)
            texel[channel] = (uint8_t)(((texel[channel] ^ flip) * (texel[3] ^ flip) + 127) / 255);
        texel[3] = 255;
    }
}

// False if libjpeg ran out of input.
static bool read_rows(decoder *self, uint32_t slot, uint64_t *effort) {
    j_decompress_ptr info = &self->session.info;
    JSAMPROW rows[SLOT_ROWS];
    uint32_t first = info->output_scanline % SLOT_ROWS;
    for (size_t i = first; i < SLOT_ROWS; i++)
        rows[i] = self->ring + (slot * SLOT_ROWS + i) * self->stride;
    uint32_t count = jpeg_read_scanlines(info, rows + first, SLOT_ROWS - first);
    for (size_t i = first; info->out_color_space == JCS_CMYK && i < first + count; i++)
        rgba_from_cmyk(rows[i], info->output_width, info->saw_Adobe_marker);
    *effort += (uint64_t)count * info->output_width * (info->num_components == 4 ? 8 : 2);
    return count > 0;
}

static row_result advance(decoder *self, uint32_t slot, uint64_t *effort) {
    jpeg_session *session = &self->session;
    j_decompress_ptr info = &session->info;
    if (self->phase == READING_HEADER) {
        read_header(self);
        self->phase = READING_SCANS;
    }
    if (session->may_suspend)
        jpeg_session_feed(session, false);
    uint64_t start = jpeg_session_offset(session);
    row_result result = ROW_PENDING;
    bool fed;
    if (self->phase == READING_SCANS) {
        fed = jpeg_start_decompress(info);
        self->phase = fed ? GIVING_ROWS : READING_SCANS;
    } else if (info->output_scanline < info->output_height) {
        fed = read_rows(self, slot, effort);
        if (fed && (info->output_scanline % SLOT_ROWS == 0 ||
                    info->output_scanline == info->output_height))
            result = ROW_READY;
    } else {
        fed = jpeg_finish_decompress(info);
        result = fed ? ROW_END : ROW_PENDING;
    }
    *effort += EFFORT_PER_CALL + EFFORT_PER_INPUT_BYTE * (jpeg_session_offset(session) - start);
    if (!fed)
        jpeg_session_feed(session, true);
    return result;
}

static row_result fill_slot(void *user, uint32_t slot, uint64_t *effort, berth_error *error) {
    decoder *self = user;
    self->session.error = error;
    if (setjmp(self->session.escape))
        return ROW_FAILED;
    return advance(self, slot, effort);
}

static row_result next_row(row_decoder *base, const uint8_t **row, uint64_t *effort,
                           berth_error *error) {
    decoder *self = (decoder *)base;
    if (self->given % SLOT_ROWS == 0 || self->given == self->input->header.height) {
        if (self->holds_slot)
            relay_give_back(&self->relay, 1);
        row_result result = relay_take(&self->relay, 1, &self->slot, effort, error);
        self->holds_slot = result == ROW_READY;
        if (!self->holds_slot)
            return result;
    }
    *row = self->ring + (self->slot * SLOT_ROWS + self->given++ % SLOT_ROWS) * self->stride;
    return ROW_READY;
}

static void destroy(row_decoder *base) {
    decoder *self = (decoder *)base;
    jpeg_session_end(&self->session);
    relay_destroy(&self->relay);
    mem_free(self->input->host, self);
}

static row_decoder *open_decoder(const image_input *input, berth_error *error) {
    const image_header *header = &input->header;
    if (!input_may_expand(input, measure_library(header).coefficients, FREE_EXPANSION, error))
        return NULL;
    decoder *self = mem_alloc(input->host, own_bytes(header));
    if (!self) {
        (void)fail_memory(error);
        return NULL;
    }
    memset(self, 0, sizeof *self);
    uint32_t slots = slot_count(header);
    self->rows = (row_decoder){next_row, destroy, slots > 1 ? &self->relay : NULL};
    self->input = input;
    // libjpeg-turbo writes past the cache to rows that are aligned, and these are read at once.
    self->ring = align_pointer(self + 1) + MISALIGNMENT;
    self->stride = row_stride(header);
    self->session.host = input->host;
    self->session.file =
        (file_window){input->reader, header->file_bytes,
                      self->ring + self->stride * SLOT_ROWS * slots, window_bytes(header)};
    relay_init(&self->relay, slots, fill_slot, self);
    return &self->rows;
}

const picture_decoder jpeg_decoder = {scratch_bytes, open_decoder};
