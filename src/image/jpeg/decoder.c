// libjpeg decodes a strip at a time: planes for the usual kinds of JPEG, and otherwise finished
// rows.
#include "base/alloc.h"
#include "image/chain.h"
#include "image/jpeg/planes.h"

#include <stdlib.h>
#include <string.h>

enum {
    SLOT_ROWS = 8,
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
    jpeg_planes planes;
    uint8_t *slot, *row;
    size_t stride;
    bool by_planes; // settled before the first slot is ready

    uint32_t slots_taken;
    uint32_t given, available; // rows
    phase phase;
    bool to_carry; // the slot is whole, and the next is yet to be started from it
    jpeg_session session;
} decoder;

static size_t row_stride(const image_header *header) {
    return (size_t)align_up(4 * (uint64_t)header->width, CACHE_LINE) + KERNEL_SLACK;
}

static size_t excerpt_bytes(const image_header *header) {
    return (size_t)MIN(header->jpeg.end - header->jpeg.start, JPEG_EXCERPT_BYTES);
}

static size_t slot_bytes(const image_header *header) {
    return MAX(SLOT_ROWS * row_stride(header), jpeg_planes_lay_out(header).slot_bytes);
}

static uint64_t own_bytes(const image_header *header) {
    return sizeof(decoder) + CACHE_LINE + row_stride(header) + slot_bytes(header) +
           excerpt_bytes(header) + 2;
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
    info->raw_data_out = self->by_planes = self->planes.across &&
                                           self->input->kernels->rgba_from_ycc &&
                                           info->jpeg_color_space == JCS_YCbCr;
    // The arithmetic decoder cannot be suspended.
    session->may_suspend = !info->arith_code;
}

// Without a warning, libjpeg makes a component grey if the file ends before any scan of it. It
// takes a component's table at the first.
static void require_every_component(jpeg_session *session) {
    if ((session->ran_out || session->scan_fell_short) && !session->closed) {
        error_set(session->error, BERTH_ERROR_CORRUPT, "truncated");
        jpeg_session_escape(session);
    }
    for (int i = 0; i < session->info.num_components; i++) {
        if (!session->info.comp_info[i].quant_table) {
            error_set(session->error, BERTH_ERROR_CORRUPT, "truncated: a component has no scan");
            jpeg_session_escape(session);
        }
    }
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

static void invert(uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        bytes[i] ^= 255;
}

// libjpeg-turbo writes past the cache to rows that are aligned, and these are read at once.
static uint8_t *slot_row(const decoder *self, size_t row) {
    return self->slot + row * self->stride + MISALIGNMENT;
}

// These two are false if libjpeg ran out of input.
static bool read_planes(decoder *self, uint64_t *effort) {
    if (self->to_carry)
        jpeg_planes_carry(&self->planes, self->slot);
    bool read = jpeg_planes_read(&self->planes, &self->session.info, self->slot);
    self->to_carry = read;
    *effort += read ? (uint64_t)DCTSIZE * self->planes.down * self->planes.width : 0;
    return read;
}

static bool read_rows(decoder *self, uint64_t *effort) {
    j_decompress_ptr info = &self->session.info;
    JSAMPROW rows[SLOT_ROWS];
    uint32_t first = info->output_scanline % SLOT_ROWS;
    for (size_t i = first; i < SLOT_ROWS; i++)
        rows[i] = slot_row(self, i);
    uint32_t count = jpeg_read_scanlines(info, rows + first, SLOT_ROWS - first);
    for (size_t i = first; info->out_color_space == JCS_CMYK && i < first + count; i++) {
        if (!self->input->wants_inks)
            rgba_from_cmyk(rows[i], info->output_width, info->saw_Adobe_marker);
        else if (info->saw_Adobe_marker)
            invert(rows[i], 4 * (size_t)info->output_width);
    }
    *effort += (uint64_t)count * info->output_width * (info->num_components == 4 ? 8 : 2);
    return count > 0;
}

static row_result advance(decoder *self, uint64_t *effort) {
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
        if (fed)
            require_every_component(session);
        self->phase = fed ? GIVING_ROWS : READING_SCANS;
    } else if (info->output_scanline < info->output_height) {
        fed = self->by_planes ? read_planes(self, effort) : read_rows(self, effort);
        if (fed && (info->output_scanline % SLOT_ROWS == 0 ||
                    info->output_scanline == info->output_height))
            result = ROW_READY;
    } else {
        if (!jpeg_input_complete(info))
            jpeg_session_close(session);
        fed = jpeg_finish_decompress(info);
        self->rows.flaw = session->flaw;
        result = fed ? ROW_END : ROW_PENDING;
    }
    *effort += EFFORT_PER_CALL + EFFORT_PER_INPUT_BYTE * (jpeg_session_offset(session) - start);
    if (!fed)
        jpeg_session_feed(session, true);
    return result;
}

static row_result fill_slot(decoder *self, uint64_t *effort, berth_error *error) {
    self->session.error = error;
    if (setjmp(self->session.escape))
        return ROW_FAILED;
    return advance(self, effort);
}

// Blocks that a scan never reached come out with every component at its middle.
static bool lacks_blocks(const decoder *self, const uint8_t *last_row) {
    const struct jpeg_decompress_struct *info = &self->session.info;
    if (!self->session.scan_fell_short || info->progressive_mode)
        return false;
    const uint8_t *corner = last_row + 4 * (size_t)(info->output_width - 1);
    int middle = info->num_components == 4 && !self->input->wants_inks ? 64 : 128, distance = 0;
    for (size_t channel = 0; channel < 3; channel++)
        distance = MAX(distance, abs(corner[channel] - middle));
    return distance <= (info->num_components == 4);
}

static row_result next_row(row_decoder *base, const uint8_t **row, uint64_t *effort,
                           berth_error *error) {
    decoder *self = (decoder *)base;
    if (self->given == self->available) {
        row_result result = fill_slot(self, effort, error);
        if (result != ROW_READY)
            return result;
        self->slots_taken++;
        self->available = self->by_planes
                              ? jpeg_planes_rows(&self->planes, self->slots_taken)
                              : MIN(self->slots_taken * SLOT_ROWS, self->input->header.height);
    }
    if (self->by_planes) {
        ycc_row samples =
            jpeg_planes_row(&self->planes, self->slot, self->slots_taken - 1, self->given);
        self->input->kernels->rgba_from_ycc(&samples, self->row);
    }
    *row = self->by_planes ? self->row : slot_row(self, self->given % SLOT_ROWS);
    if (++self->given < self->input->header.height || !lacks_blocks(self, *row))
        return ROW_READY;
    error_set(error, BERTH_ERROR_CORRUPT, "truncated: its scan has a premature end");
    return ROW_FAILED;
}

static void destroy(row_decoder *base) {
    decoder *self = (decoder *)base;
    jpeg_session_end(&self->session);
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
    self->rows = (row_decoder){next_row, destroy};
    self->input = input;
    self->planes = jpeg_planes_lay_out(header);
    self->stride = row_stride(header);
    self->row = align_pointer(self + 1);
    self->slot = self->row + self->stride;
    self->session.host = input->host;
    self->session.offered_end = header->jpeg.start;
    self->session.file = (file_excerpt){input->reader, header->jpeg.end,
                                        self->slot + slot_bytes(header), excerpt_bytes(header)};
    return &self->rows;
}

const picture_decoder jpeg_decoder = {scratch_bytes, open_decoder};
