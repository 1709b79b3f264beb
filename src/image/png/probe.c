#include "base/arith.h"
#include "base/error.h"
#include "image/exif.h"
#include "image/png/format.h"

#include <string.h>

#ifdef BERTH_HAS_PNG
#include "source/inflate.h"
#endif

enum {
    SIGNATURE_BYTES = 8,
    IHDR_BYTES = 13,
    IHDR_CHUNK_BYTES = CHUNK_HEAD_BYTES + IHDR_BYTES + CHUNK_CRC_BYTES,
};

static bool recognise(const uint8_t *start, size_t size) {
    return size >= SIGNATURE_BYTES && memcmp(start, "\x89PNG\r\n\x1a\n", SIGNATURE_BYTES) == 0;
}

uint32_t png_channels(uint8_t color_type) {
    static const uint8_t channels[] = {
        [PNG_GREY] = 1, [PNG_RGB] = 3, [PNG_PALETTE] = 1, [PNG_GREY_ALPHA] = 2, [PNG_RGBA] = 4};
    return color_type < COUNT_OF(channels) ? channels[color_type] : 0;
}

static bool is_type(const uint8_t *head, const char *type) {
    return memcmp(head + 4, type, 4) == 0;
}

// Checks the head of the chunk at `offset`, and that the chunk is in the file. Image data may lack
// its two checksums and still hold every pixel.
static bool check_chunk(const file_excerpt *file, uint64_t offset, const uint8_t *head,
                        berth_error *error) {
    for (size_t i = 4; i < CHUNK_HEAD_BYTES; i++)
        if ((head[i] | 0x20) < 'a' || (head[i] | 0x20) > 'z')
            return fail(error, BERTH_ERROR_CORRUPT, "a PNG chunk has an invalid type");
    uint64_t size = (uint64_t)load_be32(head) + CHUNK_CRC_BYTES;
    size = sat_sub(size, is_type(head, "IDAT") ? CHUNK_CRC_BYTES + ADLER_BYTES : 0);
    if (!range_within(offset, CHUNK_HEAD_BYTES + size, file->file_bytes))
        return fail(error, BERTH_ERROR_CORRUPT, "truncated in its %.4s chunk", head + 4);
    bool critical = !(head[4] & 0x20);
    if (critical && !is_type(head, "PLTE") && !is_type(head, "IDAT") && !is_type(head, "IEND"))
        return fail(error, BERTH_ERROR_CORRUPT, "unexpected critical PNG chunk %.4s", head + 4);
    return true;
}

static bool depth_suits(uint8_t depth, uint8_t color_type) {
    if (depth == 1 || depth == 2 || depth == 4)
        return color_type == PNG_GREY || color_type == PNG_PALETTE;
    return png_channels(color_type) && (depth == 8 || (depth == 16 && color_type != PNG_PALETTE));
}

static bool read_ihdr(file_excerpt *file, image_header *header, berth_error *error) {
    const uint8_t *chunk = excerpt_at(file, SIGNATURE_BYTES, IHDR_CHUNK_BYTES, error);
    if (!chunk)
        return false;
    if (is_type(chunk, "CgBI"))
        return fail(error, BERTH_ERROR_UNSUPPORTED, "Apple's CgBI variant of PNG is not supported");
    if (load_be32(chunk) != IHDR_BYTES || !is_type(chunk, "IHDR"))
        return fail(error, BERTH_ERROR_CORRUPT, "the PNG does not start with an IHDR chunk");
    const uint8_t *data = chunk + CHUNK_HEAD_BYTES;
#ifdef BERTH_HAS_PNG
    if (crc32_update(0, chunk + 4, 4 + IHDR_BYTES) != load_be32(data + IHDR_BYTES))
        return fail(error, BERTH_ERROR_CORRUPT, "wrong checksum in its IHDR chunk");
#endif
    header->width = load_be32(data);
    header->height = load_be32(data + 4);
    header->png = (png_details){data[8], data[9], data[12] == 1};
    if (!depth_suits(data[8], data[9]))
        return fail(error, BERTH_ERROR_CORRUPT, "PNG has no colour type %u of %u bits", data[9],
                    data[8]);
    if (data[10] || data[11] || data[12] > 1)
        return fail(error, BERTH_ERROR_CORRUPT,
                    "unknown PNG compression, filter or interlace method");
    return true;
}

// Like other readers, this passes over a tRNS chunk that cannot apply.
static bool transparency_suits(const png_details *png, uint32_t size) {
    if (png->color_type == PNG_PALETTE)
        return size > 0 && size <= png->palette.size / 3;
    return (png->color_type == PNG_GREY && size == 2) || (png->color_type == PNG_RGB && size == 6);
}

// A PNG's words on colour, from the one that counts least.
typedef enum color_source {
    COLOR_BY_GAMMA,
    COLOR_BY_NAME,
    COLOR_BY_PROFILE,
    COLOR_BY_CODE_POINTS,
} color_source;

// Passes over any other chunk.
static bool read_color(file_excerpt *file, png_chunk chunk, color_source *best, color_tag *tag,
                       berth_error *error) {
    chromaticities primaries;
    const uint8_t *head =
        excerpt_at(file, chunk.offset, CHUNK_HEAD_BYTES + MIN(chunk.size, sizeof primaries), error);
    if (!head)
        return false;
    const uint8_t *data = head + CHUNK_HEAD_BYTES;
    if (is_type(head, "cICP") && chunk.size == 4) {
        if (color_note_code_points(tag, data[0], data[1]))
            *best = COLOR_BY_CODE_POINTS;
    } else if (is_type(head, "iCCP") && *best < COLOR_BY_PROFILE) {
        color_note_profile(tag, PROFILE_DEFLATED, chunk.offset + CHUNK_HEAD_BYTES, chunk.size);
        *best = COLOR_BY_PROFILE;
    } else if (is_type(head, "sRGB") && *best < COLOR_BY_NAME) {
        *tag = (color_tag){0};
        *best = COLOR_BY_NAME;
    } else if (is_type(head, "gAMA") && chunk.size == 4 && *best == COLOR_BY_GAMMA) {
        color_note_gamma(tag, load_be32(data));
    } else if (is_type(head, "cHRM") && chunk.size == sizeof primaries && *best == COLOR_BY_GAMMA) {
        for (size_t i = 0; i < COUNT_OF(primaries.xy); i++)
            primaries.xy[i] = load_be32(data + 4 * i);
        color_note_primaries(tag, primaries);
    }
    return true;
}

static bool probe(file_excerpt *file, image_header *header, berth_error *error) {
    if (!read_ihdr(file, header, error))
        return false;
    png_details *png = &header->png;
    color_source best = COLOR_BY_GAMMA;
    for (uint64_t offset = SIGNATURE_BYTES + IHDR_CHUNK_BYTES; !png->data.offset;) {
        const uint8_t *head = excerpt_at(file, offset, CHUNK_HEAD_BYTES, error);
        if (!head || !check_chunk(file, offset, head, error))
            return false;
        png_chunk chunk = {offset, load_be32(head)};
        if (is_type(head, "IDAT")) {
            png->data = chunk;
        } else if (is_type(head, "IEND")) {
            return fail(error, BERTH_ERROR_CORRUPT, "the PNG has no image data");
        } else if (is_type(head, "PLTE") && png->color_type == PNG_PALETTE) {
            if (png->palette.offset || !chunk.size || chunk.size % 3 || chunk.size > 3 * 256)
                return fail(error, BERTH_ERROR_CORRUPT, "the PNG's palette is invalid");
            png->palette = chunk;
        } else if (is_type(head, "tRNS")) {
            if (!png->transparency.offset && transparency_suits(png, chunk.size))
                png->transparency = chunk;
        } else if (is_type(head, "eXIf") && !png->exif.offset) {
            png->exif = chunk;
            if (!exif_read_orientation(file, offset + CHUNK_HEAD_BYTES, chunk.size,
                                       &header->orientation, error))
                return false;
        } else if (!read_color(file, chunk, &best, &header->color, error)) {
            return false;
        }
        offset += (uint64_t)CHUNK_HEAD_BYTES + chunk.size + CHUNK_CRC_BYTES;
    }
    if (png->color_type == PNG_PALETTE && !png->palette.offset)
        return fail(error, BERTH_ERROR_CORRUPT, "the PNG's palette is missing");
    header->deep = png->bit_depth == 16;
    header->grey = png->color_type == PNG_GREY;
    header->color.channels = header->grey || png->color_type == PNG_GREY_ALPHA ? 1 : 3;
    header->opaque = png->color_type < PNG_GREY_ALPHA && !png->transparency.offset;
    return true;
}

const image_codec png_codec = {
    .name = "png",
    .recognise = recognise,
    .probe = probe,
#ifdef BERTH_HAS_PNG
    .decoder = &png_decoder,
#endif
};
