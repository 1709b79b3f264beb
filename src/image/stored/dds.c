#include "base/error.h"
#include "image/raster/raster.h"
#include "image/stored/stored.h"

#include <string.h>

enum {
    HEADER_BYTES = 128, // with the magic number
    DX10_HEADER_BYTES = 20,
    PALETTE_COLORS = 256,

    PIXELS_HAVE_ALPHA = 0x1,
    PIXELS_ONLY_ALPHA = 0x2,
    PIXELS_FOURCC = 0x4,
    PIXELS_INDEXED = 0x20,
    PIXELS_RGB = 0x40,
    PIXELS_LUMINANCE = 0x20000,
    PIXELS_BY_MASKS = PIXELS_RGB | PIXELS_LUMINANCE | PIXELS_ONLY_ALPHA,
    CAPS_CUBE = 0x200,
    CAPS_ALL_FACES = 0xfc00,
    CAPS_VOLUME = 0x200000,

    DIMENSION_3D = 4,
    MISC_CUBE = 0x4,
    ALPHA_PREMULTIPLIED = 2,
    ALPHA_OPAQUE = 3,
};

static const struct known_format {
    berth_format format;
    uint32_t dxgi, dxgi_srgb;
    char fourcc[2][5];
    texel_swizzle swizzle;
} known_formats[] = {
    // A four-character code of one character is the number of a Direct3D 9 format.
    {BERTH_FORMAT_RGBA32F, 2, 0, {{116}}},
    {BERTH_FORMAT_RGBA32F, 6, .swizzle = {12, {0, 1, 2, SWIZZLE_FULL}, BERTH_FORMAT_RGBA32F}},
    {BERTH_FORMAT_RGBA16F, 10, 0, {{113}}},
    {BERTH_FORMAT_RGBA16, 11, 0, {{36}}},
    {BERTH_FORMAT_RG32F, 16, 0, {{115}}},
    {BERTH_FORMAT_RGB10A2, 24},
    {BERTH_FORMAT_RG11B10F, 26},
    {BERTH_FORMAT_RGBA8, 27}, // typeless
    {BERTH_FORMAT_RGBA8, 28, 29},
    {BERTH_FORMAT_RG16F, 34, 0, {{112}}},
    {BERTH_FORMAT_RG16, 35},
    {BERTH_FORMAT_R32F, 41, 0, {{114}}},
    {BERTH_FORMAT_RG8, 49},
    {BERTH_FORMAT_R16F, 54, 0, {{111}}},
    {BERTH_FORMAT_R16, 56},
    {BERTH_FORMAT_R8, 61},
    {BERTH_FORMAT_RGBA8, 65, .swizzle = {1, {SWIZZLE_ZERO, SWIZZLE_ZERO, SWIZZLE_ZERO, 0}}},
    {BERTH_FORMAT_RGB9E5, 67},
    {BERTH_FORMAT_BC1, 71, 72, {"DXT1"}},
    {BERTH_FORMAT_BC2, 74, 75, {"DXT2", "DXT3"}},
    {BERTH_FORMAT_BC3, 77, 78, {"DXT4", "DXT5"}},
    {BERTH_FORMAT_BC4, 80, 0, {"ATI1", "BC4U"}},
    {BERTH_FORMAT_BC4_SIGNED, 81, 0, {"BC4S"}},
    {BERTH_FORMAT_BC5, 83, 0, {"ATI2", "BC5U"}},
    {BERTH_FORMAT_BC5_SIGNED, 84, 0, {"BC5S"}},
    {BERTH_FORMAT_RGBA8, 85,
     .swizzle = {2, {0, 1, 2, SWIZZLE_FULL}, .masks = {0xf800, 0x7e0, 0x1f}}},
    {BERTH_FORMAT_RGBA8, 86, .swizzle = {2, {0, 1, 2, 3}, .masks = {0x7c00, 0x3e0, 0x1f, 0x8000}}},
    {BERTH_FORMAT_RGBA8, 87, 91, .swizzle = {4, {2, 1, 0, 3}}},
    {BERTH_FORMAT_RGBA8, 88, 93, .swizzle = {4, {2, 1, 0, SWIZZLE_FULL}}},
    {BERTH_FORMAT_BC6H, 95},
    {BERTH_FORMAT_BC6H_SIGNED, 96},
    {BERTH_FORMAT_BC7, 98, 99},
    {BERTH_FORMAT_RGBA8, 115, .swizzle = {2, {0, 1, 2, 3}, .masks = {0xf00, 0xf0, 0xf, 0xf000}}},
    {BERTH_FORMAT_ETC2_RGB, .fourcc = {"ETC1"}}, // of which ETC2 is a superset
};

static bool recognise(const uint8_t *start, size_t size) {
    return size >= 8 && memcmp(start, "DDS ", 4) == 0 && load_le32(start + 4) == HEADER_BYTES - 4;
}

static bool read_dxgi_format(uint32_t dxgi, image_header *header, berth_error *error) {
    for (size_t i = 0; dxgi && i < COUNT_OF(known_formats); i++) {
        const struct known_format *known = &known_formats[i];
        // Each block format's typeless twin has the number before it.
        bool typeless = dxgi == known->dxgi - 1 &&
                        berth_format_describe(known->format)->family == BERTH_FAMILY_BC;
        if (dxgi != known->dxgi && dxgi != known->dxgi_srgb && !typeless)
            continue;
        header->stored.format = known->format;
        header->texture.swizzle = known->swizzle;
        // Colour is commonly saved as UNORM all the same, so only sRGB is taken at its word.
        header->texture.states_transfer = header->stored.srgb = dxgi == known->dxgi_srgb;
        return true;
    }
    return fail(error, BERTH_ERROR_UNSUPPORTED, "DXGI format %u is not supported", dxgi);
}

static bool read_dx10(file_excerpt *file, image_header *header, berth_error *error) {
    const uint8_t *head = excerpt_at(file, 0, HEADER_BYTES + DX10_HEADER_BYTES, error);
    if (!head)
        return false;
    const uint8_t *dx10 = head + HEADER_BYTES;
    berth_shape *shape = &header->stored;
    shape->depth = load_le32(dx10 + 4) == DIMENSION_3D ? MAX(load_le32(head + 24), 1) : 1;
    shape->cube = load_le32(dx10 + 8) & MISC_CUBE;
    shape->layers =
        (uint32_t)MIN((uint64_t)MAX(load_le32(dx10 + 12), 1) * (shape->cube ? 6 : 1), UINT32_MAX);
    header->texture.data_offset += DX10_HEADER_BYTES;
    header->premultiplied = (dx10[16] & 7) == ALPHA_PREMULTIPLIED;
    if (!read_dxgi_format(load_le32(dx10), header, error))
        return false;
    header->opaque = (dx10[16] & 7) == ALPHA_OPAQUE;
    return true;
}

static bool read_fourcc(const uint8_t *fourcc, image_header *header, berth_error *error) {
    for (size_t i = 0; *fourcc && i < COUNT_OF(known_formats); i++) {
        const struct known_format *known = &known_formats[i];
        if (memcmp(fourcc, known->fourcc[0], 4) != 0 && memcmp(fourcc, known->fourcc[1], 4) != 0)
            continue;
        header->stored.format = known->format;
        header->premultiplied = memcmp(fourcc, "DXT2", 4) == 0 || memcmp(fourcc, "DXT4", 4) == 0;
        return true;
    }
    if (load_le32(fourcc) <= UINT8_MAX)
        return fail(error, BERTH_ERROR_UNSUPPORTED, "Direct3D format %u is not supported", *fourcc);
    return fail(error, BERTH_ERROR_UNSUPPORTED, "the DDS format '%.4s' is not supported", fourcc);
}

// Channels of 16 bits keep them. Those of any other layout become bytes.
static bool choose_layout(uint32_t bytes, const uint32_t masks[4], image_header *header) {
    texel_swizzle *swizzle = &header->texture.swizzle;
    if (masks[0] == UINT16_MAX && masks[1] == UINT16_MAX && bytes == 2) {
        *swizzle = (texel_swizzle){2, {0, 0, 0, SWIZZLE_FULL}, BERTH_FORMAT_RGBA16};
        header->stored.format = swizzle->format;
    } else if (masks[0] == UINT16_MAX && masks[1] == (bytes == 4 ? 0xffff0000 : 0) &&
               bytes % 2 == 0) {
        header->stored.format = bytes == 4 ? BERTH_FORMAT_RG16 : BERTH_FORMAT_R16;
    } else if (bytes < 4 ||
               memcmp(masks, (uint32_t[]){0xff, 0xff00, 0xff0000, 0xff000000}, 16) != 0) {
        return (masks[0] || masks[3]) && swizzle_from_masks(bytes, masks, swizzle);
    }
    return true;
}

static bool read_masks(const uint8_t *pixels, image_header *header, berth_error *error) {
    uint32_t flags = load_le32(pixels + 4), bits = load_le32(pixels + 12), masks[4] = {0};
    for (size_t channel = 0; channel < 4; channel++)
        if (flags &
            (channel < 3 ? PIXELS_RGB | PIXELS_LUMINANCE : PIXELS_HAVE_ALPHA | PIXELS_ONLY_ALPHA))
            masks[channel] = load_le32(pixels + 16 + 4 * channel);
    if (flags & PIXELS_LUMINANCE) {
        // For a byte of each channel, Pillow writes the size of RGB, or masks outside the texel.
        if (bits > 16 || !masks[0] || (masks[0] | masks[3]) >> bits) {
            bits = bits <= 16 ? bits : flags & PIXELS_HAVE_ALPHA ? 16 : 8;
            masks[3] = bits == 16 && flags & PIXELS_HAVE_ALPHA ? 0xff00 : 0;
            masks[0] = bits == 16 && !masks[3] ? UINT16_MAX : 0xff;
        }
        masks[1] = masks[2] = masks[0];
    }
    return (bits && bits % 8 == 0 && bits <= 32 && choose_layout(bits / 8, masks, header)) ||
           fail(error, BERTH_ERROR_UNSUPPORTED, "its layout of %u bits is not supported", bits);
}

// No GPU takes indices, so the first level is read as a picture, and given mips of berth's own.
static bool read_indexed(image_header *header, berth_error *error) {
    static const image_codec indexed_codec = {"dds", .decoder = &raster_decoder};
    if (header->stored.cube || header->stored.depth > 1)
        return fail(error, BERTH_ERROR_UNSUPPORTED,
                    "a cube map or volume with a palette is not supported");
    header->codec = &indexed_codec;
    header->stored.levels = 1;
    header->raster = (raster_details){.bits = 8,
                                      .data_offset = HEADER_BYTES + 4 * PALETTE_COLORS,
                                      .colors = {4, {0, 1, 2, 3}},
                                      .palette_offset = HEADER_BYTES,
                                      .palette_count = PALETTE_COLORS,
                                      .indexed = true,
                                      .alpha_may_be_unused = true};
    return raster_check_length(header, 1, error);
}

static bool read_header(file_excerpt *file, image_header *header, berth_error *error) {
    const uint8_t *head = excerpt_at(file, 0, HEADER_BYTES, error);
    if (!head)
        return false;
    const uint8_t *pixels = head + 76;
    uint32_t caps = load_le32(head + 112);
    header->height = load_le32(head + 12);
    header->width = load_le32(head + 16);
    header->stored.levels = MAX(load_le32(head + 28), 1);
    header->texture.data_offset = HEADER_BYTES;
    uint32_t flags = load_le32(pixels + 4);
    bool has_fourcc = flags & PIXELS_FOURCC || (!(flags & PIXELS_BY_MASKS) && pixels[8]);
    if (has_fourcc && memcmp(pixels + 8, "DX10", 4) == 0)
        return read_dx10(file, header, error);

    if (caps & CAPS_CUBE && (caps & CAPS_ALL_FACES) != CAPS_ALL_FACES)
        return fail(error, BERTH_ERROR_UNSUPPORTED, "a cube map that lacks faces is not supported");
    header->stored.cube = caps & CAPS_CUBE;
    header->stored.layers = header->stored.cube ? 6 : 1;
    header->stored.depth = caps & CAPS_VOLUME ? MAX(load_le32(head + 24), 1) : 1;
    if (!has_fourcc && (flags & (PIXELS_INDEXED | PIXELS_BY_MASKS)) == PIXELS_INDEXED)
        return read_indexed(header, error);
    return has_fourcc ? read_fourcc(pixels + 8, header, error) : read_masks(pixels, header, error);
}

// The file's size if each layer holds so many levels.
static uint64_t size_with(const image_header *header, uint32_t levels) {
    uint64_t layer = 0;
    for (uint32_t level = 0; level < levels; level++)
        layer =
            sat_add(layer, sat_mul(stored_slice_bytes(header, level), stored_depth(header, level)));
    return sat_add(sat_mul(layer, header->stored.layers), header->texture.data_offset);
}

// Writers count a level past 1x1, held or not, or count mips and stop before them. A file that ends
// within a level is cut short, and keeps its count so that it is refused.
static void settle_levels(image_header *header) {
    berth_shape *shape = &header->stored;
    shape->width = header->width;
    shape->height = header->height;
    uint32_t declared = shape->levels = MIN(shape->levels, MAX_LEVELS), held = declared;
    uint32_t full = berth_level_count(MAX(shape->width, shape->depth), shape->height);
    if (size_with(header, declared) > header->file_bytes) {
        while (held && size_with(header, held) != header->file_bytes)
            held--;
        held = OR_DEFAULT(held, MIN(declared, full));
    }
    header->texture.held_levels = held;
    shape->levels = MIN(held, full);
    if (shape->levels < declared)
        header->flaw = held < full ? "it counts mips that it does not hold"
                                   : "it counts more mips than its size allows";
}

static bool probe(file_excerpt *file, image_header *header, berth_error *error) {
    if (!read_header(file, header, error))
        return false;
    if (header->codec->locate)
        settle_levels(header);
    return true;
}

// Each layer has all its levels before the next layer starts.
static bool locate(const image_header *header, file_excerpt *file, uint32_t level, uint32_t layer,
                   level_range *range, berth_error *error) {
    *range = (level_range){header->texture.data_offset, 0, 1};
    for (uint32_t other = 0; other < header->texture.held_levels; other++) {
        uint64_t size = stored_slice_bytes(header, other) * stored_depth(header, other);
        range->offset += size * (layer + (uint64_t)(other < level));
        if (other == level)
            range->size = size;
    }
    return range_within(range->offset, range->size, file->file_bytes) ||
           fail(error, BERTH_ERROR_CORRUPT, "truncated: level %u is missing", level);
}

const image_codec dds_codec = {"dds", recognise, probe, &stored_decoder, locate};
