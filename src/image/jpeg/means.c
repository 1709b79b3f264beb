// A JPEG at an eighth of its size, for previews: the mean of each block, which is its DC
// coefficient. A progressive file is read only as far as the first scans that have those.
#include "base/alloc.h"
#include "base/error.h"
#include "image/chain.h"
#include "image/codec.h"
#include "image/jpeg/entropy.h"
#include "image/jpeg/markers.h"

#include <string.h>

enum {
    EXCERPT_BYTES = 32 << 10,
    MOST_COMPONENTS = 3,
    TABLES = 4,
    SIDE = 8,
    EFFORT_PER_INPUT_BYTE = 2,
    EFFORT_PER_BLOCK = 10,
    EFFORT_PER_SEGMENT = 20000,
};

typedef struct component {
    uint32_t across, down;  // its blocks in an MCU
    uint32_t width, height; // in blocks, without the padding of the last MCUs
    uint32_t wide, tall;    // the powers of two by which it is subsampled
    size_t stride;
    uint64_t offset; // among the planes
    uint8_t id, quantizer;
    bool scanned;

    // In the current scan.
    const huffman_table *differences;
    const ac_table *ac;
    uint32_t dc, step;
} component;

typedef struct layout {
    component components[MOST_COMPONENTS];
    uint32_t mcus_across, mcus_down;
    uint64_t plane_bytes;
} layout;

typedef struct scan {
    component *components[MOST_COMPONENTS];
    uint32_t count;
    uint32_t across, down, row; // in MCUs
    uint32_t until_restart;
} scan;

typedef struct decoder {
    row_decoder rows;
    const image_input *input;
    file_excerpt file;
    uint64_t offset; // between scans
    layout sizes;
    uint8_t *planes, *widened, *row;
    uint32_t scanned, given; // components, and rows
    scan scan;

    bool progressive, rgb;
    uint32_t restart_interval;
    uint16_t dc_steps[TABLES];
    huffman_table differences[TABLES];
    ac_table ac[TABLES];
    entropy_reader reader;
} decoder;

static layout lay_out(const image_header *header) {
    const jpeg_details *jpeg = &header->jpeg;
    layout sizes = {.mcus_across = (uint32_t)div_up(header->width, jpeg->across[0]),
                    .mcus_down = (uint32_t)div_up(header->height, jpeg->down[0])};
    for (size_t i = 0; i < jpeg->components; i++) {
        component *part = &sizes.components[i];
        uint32_t wide = jpeg->across[0] / jpeg->across[i] / 2U,
                 tall = jpeg->down[0] / jpeg->down[i] / 2U;
        *part = (component){jpeg->across[i],
                            jpeg->down[i],
                            (uint32_t)div_up(header->width, 1U << wide),
                            (uint32_t)div_up(header->height, 1U << tall),
                            wide,
                            tall,
                            (size_t)sizes.mcus_across * jpeg->across[i],
                            sizes.plane_bytes};
        sizes.plane_bytes += (uint64_t)part->stride * sizes.mcus_down * part->down;
    }
    return sizes;
}

static uint64_t own_bytes(const image_header *header) {
    return sizeof(decoder) + EXCERPT_BYTES + lay_out(header).plane_bytes +
           (MOST_COMPONENTS + 4) * (uint64_t)header->width + KERNEL_SLACK;
}

static uint64_t scratch_bytes(const image_header *header) {
    return MEM_OVERHEAD + own_bytes(header);
}

#define fail_segment(error) fail(error, BERTH_ERROR_CORRUPT, "one of its segments is invalid")

// ---- Segments. Each of these is given the bytes of one, up to as many as a table can have, and
// those that read a table give its size.

static size_t read_quantizer(decoder *self, const uint8_t *bytes, size_t size) {
    size_t value_bytes = bytes[0] >> 4 ? 2 : 1, table_bytes = 1 + 64 * value_bytes;
    if (table_bytes > size)
        return 0;
    self->dc_steps[bytes[0] % TABLES] = value_bytes == 2 ? load_be16(bytes + 1) : bytes[1];
    return table_bytes;
}

static size_t read_codes(decoder *self, const uint8_t *bytes, size_t size) {
    size_t symbols = 0, head_bytes = 1 + HUFFMAN_LONGEST;
    for (size_t i = 1; i < MIN(head_bytes, size); i++)
        symbols += bytes[i];
    ac_table *ac = bytes[0] >> 4 ? &self->ac[bytes[0] % TABLES] : NULL;
    if (head_bytes + symbols > size ||
        !huffman_define(ac ? &ac->codes : &self->differences[bytes[0] % TABLES], bytes + 1,
                        bytes + head_bytes))
        return 0;
    if (ac && !self->progressive)
        huffman_find_leaps(ac);
    return head_bytes + symbols;
}

static bool read_frame(decoder *self, uint8_t marker, const uint8_t *bytes, size_t size) {
    size_t count = self->input->header.jpeg.components;
    if (size != 6 + 3 * count || self->sizes.components[0].scanned)
        return false;
    self->progressive = marker == MARKER_SOF2;
    for (size_t i = 0; i < count; i++) {
        self->sizes.components[i].id = bytes[6 + 3 * i];
        self->sizes.components[i].quantizer = bytes[8 + 3 * i] % TABLES;
    }
    self->rgb |= count == 3 && bytes[6] == 'R' && bytes[9] == 'G' && bytes[12] == 'B';
    return true;
}

static component *unscanned_component(decoder *self, uint8_t id) {
    for (size_t i = 0; i < self->input->header.jpeg.components; i++)
        if (self->sizes.components[i].id == id && !self->sizes.components[i].scanned)
            return &self->sizes.components[i];
    return NULL;
}

// One without first means is left alone, and its data is passed over as stray bytes are.
static bool read_scan(decoder *self, const uint8_t *bytes, size_t size) {
    scan scan = {.count = bytes[0],
                 self->sizes.mcus_across,
                 self->sizes.mcus_down,
                 .until_restart = self->restart_interval};
    if (!scan.count || scan.count > MOST_COMPONENTS || size != 4 + 2 * scan.count)
        return false;
    uint8_t first = bytes[size - 3], approximation = self->progressive ? bytes[size - 1] : 0;
    if ((self->progressive && first) || approximation >> 4)
        return true;
    for (size_t i = 0; i < scan.count; i++) {
        component *part = scan.components[i] = unscanned_component(self, bytes[1 + 2 * i]);
        if (!part)
            return false;
        uint8_t tables = bytes[2 + 2 * i];
        part->differences = &self->differences[(tables >> 4) % TABLES];
        part->ac = self->progressive ? NULL : &self->ac[tables % TABLES];
        part->step = (uint32_t)self->dc_steps[part->quantizer] << approximation;
        part->scanned = true;
        if (!part->differences->defined || (part->ac && !part->ac->codes.defined))
            return false;
    }
    // Alone, a component has a block to an MCU, and no padding.
    if (scan.count == 1) {
        component *part = scan.components[0];
        part->across = part->down = 1;
        scan.across = part->width;
        scan.down = part->height;
    }
    self->scan = scan;
    entropy_start(&self->reader, &self->file, self->offset);
    return true;
}

static bool read_segment(decoder *self, uint8_t marker, uint64_t at, uint64_t *effort,
                         berth_error *error) {
    for (size_t taken = 0; at < self->offset; at += taken) {
        size_t size = (size_t)MIN(self->offset - at, 1 + HUFFMAN_LONGEST + 256);
        const uint8_t *bytes = excerpt_at(&self->file, at, size, error);
        if (!bytes)
            return false;
        *effort += EFFORT_PER_SEGMENT;
        if (marker == MARKER_SOS)
            return read_scan(self, bytes, size) || fail_segment(error);
        if (marker >= MARKER_SOF0 && marker <= MARKER_SOF2)
            return read_frame(self, marker, bytes, size) || fail_segment(error);
        if (marker == MARKER_DRI && size == 2)
            self->restart_interval = load_be16(bytes);
        if (marker == MARKER_APP14 && size >= 12 && memcmp(bytes, "Adobe", 5) == 0)
            self->rgb = bytes[11] == 0;
        if (marker != MARKER_DQT && marker != MARKER_DHT)
            break;
        taken = (marker == MARKER_DQT ? read_quantizer : read_codes)(self, bytes, size);
        if (!taken)
            return fail_segment(error);
    }
    return true;
}

// Or passes over some of what lies before it.
static bool read_next_segment(decoder *self, uint64_t *effort, berth_error *error) {
    const uint8_t *head = excerpt_at(&self->file, self->offset, 4, error);
    if (!head)
        return false;
    if (head[0] != 0xff || marker_stands_alone(head[1]) || head[1] == MARKER_SOI) {
        size_t held = excerpt_held(&self->file, self->offset);
        const uint8_t *mark = memchr(head + 1, 0xff, held - 1);
        self->offset += mark ? (size_t)(mark - head) : held;
        *effort += 100;
        return true;
    }
    if (head[1] == MARKER_EOI)
        return fail(error, BERTH_ERROR_CORRUPT, "truncated: a component has no scan");
    uint64_t start = self->offset + 4;
    self->offset = start + sat_sub(load_be16(head + 2), 2);
    return read_segment(self, head[1], start, effort, error);
}

// ---- Scans

static uint8_t to_code(int64_t value) {
    return (uint8_t)MIN(MAX(value, 0), 255);
}

static bool read_mcu(decoder *self, size_t column, berth_error *error) {
    const scan *scan = &self->scan;
    for (size_t i = 0; i < scan->count; i++) {
        component *part = scan->components[i];
        uint8_t *out = self->planes + part->offset + (size_t)scan->row * part->down * part->stride +
                       column * part->across;
        for (size_t y = 0; y < part->down; y++, out += part->stride) {
            for (size_t x = 0; x < part->across; x++) {
                if (!entropy_read_block(&self->reader, part->differences, part->ac, &part->dc,
                                        error))
                    return false;
                out[x] = to_code(((int64_t)(int16_t)part->dc * part->step + 128 * SIDE + SIDE / 2) /
                                 SIDE);
            }
        }
    }
    return true;
}

static bool read_mcu_row(decoder *self, uint64_t *effort, berth_error *error) {
    scan *scan = &self->scan;
    uint64_t start = self->reader.offset;
    for (size_t column = 0; column < scan->across; column++) {
        if (self->restart_interval && !scan->until_restart--) {
            if (!entropy_restart(&self->reader, error))
                return false;
            scan->until_restart = self->restart_interval - 1;
            for (size_t i = 0; i < scan->count; i++)
                scan->components[i]->dc = 0;
        }
        if (!read_mcu(self, column, error))
            return false;
    }
    *effort += EFFORT_PER_INPUT_BYTE * (self->reader.offset - start) +
               (uint64_t)EFFORT_PER_BLOCK * scan->across * scan->count;
    self->offset = self->reader.offset;
    self->scanned += ++scan->row == scan->down ? scan->count : 0;
    return true;
}

// ---- Rows

// The sample that is next nearest to pixel `at`, where there is one for every two.
static size_t farther(size_t at, uint32_t power, size_t samples) {
    size_t nearest = at >> power;
    return power != 1 ? nearest : at % 2 ? MIN(nearest + 1, samples - 1) : nearest - (nearest > 0);
}

static const uint8_t *widen_row(const decoder *self, size_t index, size_t y) {
    const component *part = &self->sizes.components[index];
    const uint8_t *plane = self->planes + part->offset;
    const uint8_t *near = plane + (y >> part->tall) * part->stride;
    const uint8_t *far = plane + farther(y, part->tall, part->height) * part->stride;
    if (!part->wide && !part->tall)
        return near;
    size_t width = self->input->header.width;
    uint8_t *out = self->widened + index * width;
    for (size_t x = 0; x < width; x++) {
        size_t a = x >> part->wide, b = farther(x, part->wide, part->width);
        out[x] = (uint8_t)((9 * near[a] + 3 * (near[b] + far[a]) + far[b] + 8) / 16);
    }
    return out;
}

// JFIF's factors, times 2^16.
static void make_row(const decoder *self, size_t y) {
    const image_header *header = &self->input->header;
    const uint8_t *rows[MOST_COMPONENTS];
    for (size_t i = 0; i < MOST_COMPONENTS; i++)
        rows[i] = widen_row(self, header->grey ? 0 : i, y);
    bool ycc = !header->grey && !self->rgb;
    uint8_t *out = self->row;
    for (size_t x = 0, width = header->width; x < width; x++, out += 4) {
        int luma = rows[0][x] * 65536 + 32768, blue = rows[1][x] - 128, red = rows[2][x] - 128;
        out[0] = ycc ? to_code((luma + 91881 * red) / 65536) : rows[0][x];
        out[1] = ycc ? to_code((luma - 22554 * blue - 46802 * red) / 65536) : rows[1][x];
        out[2] = ycc ? to_code((luma + 116130 * blue) / 65536) : rows[2][x];
        out[3] = 255;
    }
}

static row_result next_row(row_decoder *base, const uint8_t **row, uint64_t *effort,
                           berth_error *error) {
    decoder *self = (decoder *)base;
    const image_header *header = &self->input->header;
    if (self->scanned < header->jpeg.components) {
        bool in_scan = self->scan.row < self->scan.down;
        return (in_scan ? read_mcu_row : read_next_segment)(self, effort, error) ? ROW_PENDING
                                                                                 : ROW_FAILED;
    }
    if (self->given == header->height)
        return ROW_END;
    make_row(self, self->given++);
    *effort += 4 * (uint64_t)header->width;
    *row = self->row;
    return ROW_READY;
}

static void destroy(row_decoder *base) {
    mem_free(((decoder *)base)->input->host, base);
}

static row_decoder *open_decoder(const image_input *input, berth_error *error) {
    const image_header *header = &input->header;
    layout sizes = lay_out(header);
    if (!input_may_expand(input, sizes.plane_bytes, FREE_EXPANSION, error))
        return NULL;
    decoder *self = mem_zalloc(input->host, own_bytes(header));
    if (!self)
        return (void)fail_memory(error), NULL;
    self->rows = (row_decoder){next_row, destroy};
    self->input = input;
    self->file =
        (file_excerpt){input->reader, header->file_bytes, (uint8_t *)(self + 1), EXCERPT_BYTES};
    self->sizes = sizes;
    self->planes = self->file.bytes + EXCERPT_BYTES;
    self->widened = self->planes + sizes.plane_bytes;
    self->row = self->widened + MOST_COMPONENTS * (size_t)header->width;
    return &self->rows;
}

const picture_decoder jpeg_means_decoder = {scratch_bytes, open_decoder};
