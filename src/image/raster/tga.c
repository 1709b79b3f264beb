// Truevision TGA.
#include "base/arith.h"
#include "base/error.h"
#include "image/raster/raster.h"

#include <string.h>

enum {
    HEADER_BYTES = 18,

    MAPPED = 1,
    TRUE_COLOR = 2,
    GREY = 3,
    RUN_LENGTH = 8,

    ALPHA_BITS = 0x0f,
    RIGHT_TO_LEFT = 0x10,
    TOP_DOWN = 0x20,
    INTERLEAVED = 0xc0,

    PACKET_REPEATS = 0x80,
};

static bool is_color_depth(uint8_t bits) {
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

// Every field must make sense, since nothing else tells a TGA from any other file. Any kind may
// have a palette.
static bool recognise(const uint8_t *start, size_t size) {
    if (size < HEADER_BYTES || !load_le16(start + 12) || !load_le16(start + 14) ||
        start[17] & INTERLEAVED)
        return false;
    int kind = start[2] & ~RUN_LENGTH;
    bool has_palette = start[1] == 1 && (start[7] == 8 || is_color_depth(start[7]));
    bool one_channel = start[16] == 8 || start[16] == 16;
    if (kind == MAPPED)
        return has_palette && one_channel;
    bool bitmap = start[2] == GREY && start[16] == 1;
    return (has_palette || start[1] == 0) &&
           (kind == GREY ? one_channel || bitmap : kind == TRUE_COLOR && is_color_depth(start[16]));
}

// The spare bit of a 16-bit colour is too often left clear to be alpha.
static texel_swizzle colors_of(uint8_t bits, bool grey) {
    if (grey || bits == 8)
        return (texel_swizzle){bits / 8, {0, 0, 0, bits == 8 ? SWIZZLE_FULL : 1}};
    if (bits <= 16)
        return (texel_swizzle){2, {0, 1, 2, SWIZZLE_FULL}, .masks = {0x7c00, 0x3e0, 0x1f}};
    return (texel_swizzle){bits / 8, {2, 1, 0, bits == 24 ? SWIZZLE_FULL : 3}};
}

static bool probe(file_excerpt *file, image_header *header, berth_error *error) {
    const uint8_t *head = excerpt_at(file, 0, HEADER_BYTES, error);
    if (!head)
        return false;
    int kind = head[2] & ~RUN_LENGTH;
    raster_details *raster = &header->raster;
    header->width = load_le16(head + 12);
    header->height = load_le16(head + 14);
    *raster = (raster_details){
        .coding = head[2] & RUN_LENGTH ? RASTER_TGA_RUNS : RASTER_PLAIN,
        .bits = head[16] == 15 ? 16 : head[16],
        .colors = colors_of(kind == MAPPED ? head[7] : head[16], kind == GREY),
        .indexed = kind == MAPPED,
        .palette_offset = HEADER_BYTES + (uint32_t)head[0],
        .palette_first = load_le16(head + 3),
        .palette_count = head[1] ? load_le16(head + 5) : 0,
        .bottom_up = !(head[17] & TOP_DOWN),
        .right_to_left = head[17] & RIGHT_TO_LEFT,
    };
    raster->data_offset = raster->palette_offset + raster->palette_count * div_up(head[7], 8);
    raster->indexed |= raster->bits == 1;
    raster->black_and_white = raster->bits == 1;
    header->opaque = raster->black_and_white || raster->colors.from[3] == SWIZZLE_FULL;
    header->grey = kind == GREY && header->opaque;
    // Many writers declare no alpha bits and use them all the same.
    raster->alpha_may_be_unused = !header->opaque && !(head[17] & ALPHA_BITS);
    return raster_check_length(
        header, raster->coding == RASTER_TGA_RUNS ? 64 : div_up(8, raster->bits), error);
}

static bool start_packet(raster_input *in, size_t pixel_bytes, berth_error *error) {
    const uint8_t *head = raster_take(in, 1, error);
    if (!head)
        return false;
    in->packet_repeats = *head & PACKET_REPEATS;
    in->packet_left = *head % PACKET_REPEATS + 1U;
    return !in->packet_repeats || raster_copy(in, in->repeated, pixel_bytes, error);
}

bool tga_unpack_row(raster_input *in, uint8_t *row, berth_error *error) {
    size_t pixel_bytes = in->header->raster.bits / 8;
    for (uint32_t left = in->header->width, count; left; left -= count) {
        if (!in->packet_left && !start_packet(in, pixel_bytes, error))
            return false;
        count = MIN(left, in->packet_left);
        in->packet_left -= count;
        if (!in->packet_repeats && !raster_copy(in, row, count * pixel_bytes, error))
            return false;
        for (size_t i = 0; in->packet_repeats && i < count; i++)
            for (size_t k = 0; k < pixel_bytes; k++)
                row[i * pixel_bytes + k] = in->repeated[k];
        row += count * pixel_bytes;
    }
    return true;
}

const image_codec tga_codec = {"tga", recognise, probe, &raster_decoder};
