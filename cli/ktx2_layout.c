#include "ktx2_layout.h"

#include <string.h>

enum {
    TEXEL_BYTES = 4,
    HEADER_BYTES = 80,
    LEVEL_ENTRY_BYTES = 24,
    DESCRIPTOR_BYTES = 4 + 24 + 4 * 16,

    // From the Khronos Data Format Specification.
    DESCRIPTOR_VERSION = 2,
    MODEL_RGBSDA = 1,
    PRIMARIES_BT709 = 1,
    TRANSFER_LINEAR = 1,
    TRANSFER_SRGB = 2,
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

static void put_descriptor(ktx2_layout *layout, bool premultiplied) {
    bool srgb = layout->shape.srgb;
    put(layout, 4, DESCRIPTOR_BYTES);
    put(layout, 4, 0); // Khronos's basic block
    put(layout, 2, DESCRIPTOR_VERSION);
    put(layout, 2, DESCRIPTOR_BYTES - 4);
    put(layout, 1, MODEL_RGBSDA);
    put(layout, 1, srgb ? PRIMARIES_BT709 : 0);
    put(layout, 1, srgb ? TRANSFER_SRGB : TRANSFER_LINEAR);
    put(layout, 1, premultiplied);
    put(layout, 4, 0); // blocks of one texel
    put(layout, 8, TEXEL_BYTES);
    for (uint32_t channel = 0; channel < 4; channel++) {
        put(layout, 2, 8 * channel);
        put(layout, 1, 8 - 1);
        put(layout, 1, channel < 3 ? channel : CHANNEL_ALPHA | (srgb ? SAMPLE_LINEAR : 0));
        put(layout, 8, 0); // its position, and its lowest value
        put(layout, 4, 255);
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
    uint32_t entries_offset = descriptor_offset + DESCRIPTOR_BYTES;
    uint32_t entries_bytes = 4 + (sizeof writer_entry + 3) / 4 * 4;
    layout->file_bytes = entries_offset + entries_bytes;
    for (uint32_t level = shape.levels; level--;) {
        layout->level_offsets[level] = layout->file_bytes;
        layout->file_bytes += level_bytes(shape, level);
    }

    const berth_format_info *format = berth_format_describe(BERTH_FORMAT_RGBA8);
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
    put(layout, 4, DESCRIPTOR_BYTES);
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
    layout->head_bytes = entries_offset + entries_bytes;
}

uint64_t ktx2_row_offset(const ktx2_layout *layout, const berth_region *region, uint32_t y) {
    berth_shape level = berth_shape_from_level(layout->shape, region->level);
    uint64_t row = (uint64_t)region->layer * level.height + region->y + y;
    return layout->level_offsets[region->level] + (row * level.width + region->x) * TEXEL_BYTES;
}
