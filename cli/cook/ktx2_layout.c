#include "ktx2_layout.h"

#include <string.h>

enum {

    HEADER_BYTES = 80,
    LEVEL_ENTRY_BYTES = 24,

    // From the Khronos Data Format Specification.
    DESCRIPTOR_VERSION = 2,
    MODEL_RGBSDA = 1,
    MODEL_BC1 = 128,
    MODEL_BC4 = 131,
    MODEL_BC5 = 132,
    MODEL_BC7 = 134,
    MODEL_ASTC = 162,
    PRIMARIES_BT709 = 1,
    TRANSFER_LINEAR = 1,
    TRANSFER_SRGB = 2,
    CHANNEL_BC1_WITH_ALPHA = 1,
    CHANNEL_ALPHA = 15,
    SAMPLE_LINEAR = 0x10,
};

static const char identifier[] = "\xabKTX 20\xbb\r\n\x1a\n";
static const char writer_entry[] = "KTXwriter\0berth " BERTH_VERSION;

static void put_bytes(ktx2_layout *layout, const void *bytes, size_t size) {
    memcpy(layout->head + layout->head_bytes, bytes, size);
    layout->head_bytes += size;
}

static void put(ktx2_layout *layout, size_t size, uint64_t value) {
    for (size_t i = 0; i < size; i++)
        layout->head[layout->head_bytes++] = (uint8_t)(value >> 8 * i);
}

// A format's colour model, and the channel of each of the samples that share its block equally.
typedef struct model {
    uint8_t number, samples;
    uint8_t channels[4];
} model;

static const model models[BERTH_FORMAT_COUNT] = {
    [BERTH_FORMAT_RGBA8] = {MODEL_RGBSDA, 4, {0, 1, 2, CHANNEL_ALPHA}},
    [BERTH_FORMAT_BC1] = {MODEL_BC1, 1, {CHANNEL_BC1_WITH_ALPHA}},
    [BERTH_FORMAT_BC1_RGB] = {MODEL_BC1, 1},
    [BERTH_FORMAT_BC4] = {MODEL_BC4, 1},
    [BERTH_FORMAT_BC5] = {MODEL_BC5, 2, {0, 1}},
    [BERTH_FORMAT_BC7] = {MODEL_BC7, 1},
    [BERTH_FORMAT_ASTC_4X4] = {MODEL_ASTC, 1},
};

static uint32_t descriptor_bytes(berth_format format) {
    return 4 + 24 + 16U * models[format].samples;
}

static void put_descriptor(ktx2_layout *layout, bool premultiplied) {
    const berth_format_info *format = berth_format_describe(layout->shape.format);
    const model *model = &models[layout->shape.format];
    bool srgb = layout->shape.srgb;
    put(layout, 4, descriptor_bytes(layout->shape.format));
    put(layout, 4, 0); // Khronos's basic block
    put(layout, 2, DESCRIPTOR_VERSION);
    put(layout, 2, descriptor_bytes(layout->shape.format) - 4);
    put(layout, 1, model->number);
    put(layout, 1, srgb ? PRIMARIES_BT709 : 0);
    put(layout, 1, srgb ? TRANSFER_SRGB : TRANSFER_LINEAR);
    put(layout, 1, premultiplied);
    put(layout, 1, format->block_width - 1);
    put(layout, 3, format->block_height - 1);
    put(layout, 8, format->block_bytes);
    uint32_t bits = 8 * format->block_bytes / model->samples;
    for (uint32_t sample = 0; sample < model->samples; sample++) {
        uint32_t channel = model->channels[sample];
        put(layout, 2, bits * sample);
        put(layout, 1, bits - 1);
        put(layout, 1, channel | (srgb && channel == CHANNEL_ALPHA ? SAMPLE_LINEAR : 0));
        put(layout, 8, 0); // its position, and its lowest value
        put(layout, 4, bits == 8 ? 255 : UINT32_MAX);
    }
}

static uint64_t level_bytes(berth_shape shape, uint32_t level) {
    shape = berth_shape_from_level(shape, level);
    shape.levels = 1;
    return berth_shape_bytes(shape);
}

void ktx2_lay_out(ktx2_layout *layout, berth_shape shape, bool premultiplied) {
    *layout = (ktx2_layout){.shape = shape};
    uint32_t descriptor_offset = HEADER_BYTES + LEVEL_ENTRY_BYTES * shape.levels;
    uint32_t entries_offset = descriptor_offset + descriptor_bytes(shape.format);
    uint32_t entries_bytes = 4 + (sizeof writer_entry + 3) / 4 * 4;
    // Levels start on multiples of a block's size.
    const berth_format_info *format = berth_format_describe(shape.format);
    uint32_t head_bytes = entries_offset + entries_bytes;
    head_bytes += -head_bytes % format->block_bytes;
    layout->file_bytes = head_bytes;
    for (uint32_t level = shape.levels; level--;) {
        layout->level_offsets[level] = layout->file_bytes;
        layout->file_bytes += level_bytes(shape, level);
    }

    uint32_t faces = shape.cube ? 6 : 1;
    put_bytes(layout, identifier, sizeof identifier - 1);
    put(layout, 4, shape.srgb ? format->vk_format_srgb : format->vk_format);
    put(layout, 4, 1); // the size of a channel
    put(layout, 4, shape.width);
    put(layout, 4, shape.height);
    put(layout, 4, shape.depth > 1 ? shape.depth : 0);
    put(layout, 4, shape.layers > faces ? shape.layers / faces : 0);
    put(layout, 4, faces);
    put(layout, 4, shape.levels);
    put(layout, 4, 0); // no supercompression
    put(layout, 4, descriptor_offset);
    put(layout, 4, descriptor_bytes(shape.format));
    put(layout, 4, entries_offset);
    put(layout, 4, entries_bytes);
    layout->head_bytes = HEADER_BYTES;
    for (uint32_t level = 0; level < shape.levels; level++) {
        put(layout, 8, layout->level_offsets[level]);
        put(layout, 8, level_bytes(shape, level));
        put(layout, 8, level_bytes(shape, level));
    }
    put_descriptor(layout, premultiplied);
    put(layout, 4, sizeof writer_entry);
    put_bytes(layout, writer_entry, sizeof writer_entry);
    layout->head_bytes = head_bytes;
}

uint64_t ktx2_row_offset(const ktx2_layout *layout, const berth_region *region, uint32_t row) {
    berth_shape level = berth_shape_from_level(layout->shape, region->level);
    uint32_t side = berth_format_describe(level.format)->block_height;
    uint64_t slice_bytes =
        berth_shape_bytes((berth_shape){level.format, level.width, level.height});
    uint64_t row_bytes = berth_shape_bytes((berth_shape){level.format, level.width, 1});
    return layout->level_offsets[region->level] + region->layer * slice_bytes +
           (region->y / side + row) * row_bytes +
           berth_shape_bytes((berth_shape){level.format, region->x, 1});
}
