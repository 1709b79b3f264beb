#include "base/arith.h"
#include "base/error.h"
#include "image/codec.h"
#include "image/exif.h"
#include "image/webp/lossless.h"

#include <string.h>

enum {
    RIFF_HEAD_BYTES = 12,
    CHUNK_HEAD_BYTES = 8,
    FRAME_HEAD_BYTES = 16,
    FLAG_ANIMATION = 0x02,
    FLAG_EXIF = 0x08,
    FLAG_ALPHA = 0x10,
    LOSSLESS_SIGNATURE = 0x2f,
    LOSSLESS_HEAD_BYTES = 5,
    ALPHA_HEAD_BYTES = 1,
    SIDE_MASK = 0x3fff,
    START_BYTES = 10, // of a chunk's data, which is all that is needed of any
};

static bool recognise(const uint8_t *start, size_t size) {
    return size >= RIFF_HEAD_BYTES && memcmp(start, "RIFF", 4) == 0 &&
           memcmp(start + 8, "WEBP", 4) == 0;
}

typedef struct chunk_start {
    char type[4];
    uint32_t size;
    uint64_t offset; // of its data
    uint8_t data[START_BYTES];
} chunk_start;

static bool is_type(const chunk_start *chunk, const char *type) {
    return memcmp(chunk->type, type, sizeof chunk->type) == 0;
}

static bool measure_stream(file_excerpt *file, const chunk_start *chunk, uint32_t head_bytes,
                           image_header *header, berth_error *error) {
    return webp_measure_lossless(file, chunk->offset + head_bytes, sat_sub(chunk->size, head_bytes),
                                 header, error);
}

static bool read_lossy(file_excerpt *file, const uint8_t *data, const chunk_start *alpha,
                       image_header *header, berth_error *error) {
    if (data[0] & 1 || memcmp(data + 3, "\x9d\x01\x2a", 3) != 0)
        return fail(error, BERTH_ERROR_CORRUPT, "the WebP's frame header is invalid");
    header->width = load_le16(data + 6) & SIDE_MASK;
    header->height = load_le16(data + 8) & SIDE_MASK;
    header->opaque = !alpha->offset;
    bool compressed = alpha->data[0] & 3;
    return !compressed || measure_stream(file, alpha, ALPHA_HEAD_BYTES, header, error);
}

static bool read_lossless(file_excerpt *file, const chunk_start *chunk, image_header *header,
                          berth_error *error) {
    uint32_t bits = load_le32(chunk->data + 1);
    if (chunk->data[0] != LOSSLESS_SIGNATURE || bits >> 29)
        return fail(error, BERTH_ERROR_CORRUPT, "the WebP's lossless header is invalid");
    header->width = (bits & SIDE_MASK) + 1;
    header->height = (bits >> 14 & SIDE_MASK) + 1;
    // Its bit for alpha is only a hint, so it is never taken to be opaque.
    header->webp.lossless = true;
    return measure_stream(file, chunk, LOSSLESS_HEAD_BYTES, header, error);
}

static bool read_chunk(file_excerpt *file, uint64_t offset, uint64_t end, chunk_start *chunk,
                       berth_error *error) {
    const uint8_t *head = excerpt_at(file, offset, CHUNK_HEAD_BYTES, error);
    if (!head)
        return false;
    *chunk = (chunk_start){.size = load_le32(head + 4), offset + CHUNK_HEAD_BYTES};
    memcpy(chunk->type, head, sizeof chunk->type);
    if (!range_within(chunk->offset, chunk->size, end))
        return fail(error, BERTH_ERROR_CORRUPT, "a chunk runs past the end of the WebP");
    size_t size = MIN(chunk->size, START_BYTES);
    head = excerpt_at(file, offset, CHUNK_HEAD_BYTES + size, error);
    if (head)
        memcpy(chunk->data, head + CHUNK_HEAD_BYTES, size);
    return head != NULL;
}

static uint32_t load_le24(const uint8_t *bytes) {
    return load_le16(bytes) | (uint32_t)bytes[2] << 16;
}

// An animation's frame holds a still picture's chunks, which libwebp takes by themselves.
static bool read_frame(file_excerpt *file, const chunk_start *frame, const chunk_start *canvas,
                       image_header *header, berth_error *error) {
    uint64_t start = frame->offset + FRAME_HEAD_BYTES, end = frame->offset + frame->size;
    chunk_start chunk, alpha = {0};
    if (!read_chunk(file, start, end, &chunk, error))
        return false;
    if (is_type(&chunk, "ALPH")) {
        alpha = chunk;
        if (!read_chunk(file, alpha.offset + align_up(alpha.size, 2), end, &chunk, error))
            return false;
    }
    bool lossless = is_type(&chunk, "VP8L") && !alpha.offset;
    if (!lossless && !is_type(&chunk, "VP8 "))
        return fail(error, BERTH_ERROR_CORRUPT, "the WebP's first frame has no image data");
    if (!(lossless ? read_lossless(file, &chunk, header, error)
                   : read_lossy(file, chunk.data, &alpha, header, error)))
        return false;
    header->webp.offset = start;
    header->webp.size = end - start;
    frame_place place = {2 * load_le24(frame->data), 2 * load_le24(frame->data + 3), header->width,
                         header->height, header->opaque};
    header->width = load_le24(canvas->data + 4) + 1;
    header->height = load_le24(canvas->data + 7) + 1;
    header_place_frame(header, place);
    return (place.width && place.height && range_within(place.x, place.width, header->width) &&
            range_within(place.y, place.height, header->height)) ||
           fail(error, BERTH_ERROR_CORRUPT, "the WebP's first frame is outside its canvas");
}

// Browsers show no alpha that the file does not announce. libwebp would, so it is not given any.
static void drop_alpha(chunk_start *alpha, const chunk_start *lossy, image_header *header) {
    *alpha = (chunk_start){0};
    header->webp.offset = lossy->offset - CHUNK_HEAD_BYTES;
    header->webp.size -= header->webp.offset;
    header->flaw = "it holds alpha that it does not announce, which is ignored";
}

static bool probe(file_excerpt *file, image_header *header, berth_error *error) {
    const uint8_t *riff = excerpt_at(file, 0, RIFF_HEAD_BYTES, error);
    if (!riff)
        return false;
    uint64_t end = header->webp.size = (uint64_t)load_le32(riff + 4) + CHUNK_HEAD_BYTES;
    if (end > file->file_bytes)
        return fail(error, BERTH_ERROR_CORRUPT, "truncated");
    bool found = false;
    bool awaits_exif = false;
    chunk_start chunk, alpha = {0}, canvas = {0};
    for (uint64_t offset = RIFF_HEAD_BYTES;
         (!found || awaits_exif) && offset + CHUNK_HEAD_BYTES <= end;
         offset += CHUNK_HEAD_BYTES + align_up(chunk.size, 2)) {
        if (!read_chunk(file, offset, end, &chunk, error))
            return false;
        // libwebp would take any other chunk here for a bare stream, which nobody has measured.
        if (offset == RIFF_HEAD_BYTES && !is_type(&chunk, "VP8X") && !is_type(&chunk, "VP8 ") &&
            !is_type(&chunk, "VP8L"))
            return fail(error, BERTH_ERROR_CORRUPT, "the WebP starts with an unknown chunk");
        bool read = true;
        if (is_type(&chunk, "EXIF")) {
            awaits_exif = false;
            read =
                exif_read_orientation(file, chunk.offset, chunk.size, &header->orientation, error);
        } else if (found) {
            continue;
        } else if (is_type(&chunk, "VP8X")) {
            awaits_exif = chunk.data[0] & FLAG_EXIF;
            canvas = chunk;
        } else if (is_type(&chunk, "ANMF") && canvas.data[0] & FLAG_ANIMATION) {
            found = read = read_frame(file, &chunk, &canvas, header, error);
        } else if (is_type(&chunk, "ICCP")) {
            color_note_profile(&header->color, PROFILE_PLAIN, chunk.offset, chunk.size);
        } else if (is_type(&chunk, "ALPH")) {
            alpha = chunk;
        } else if (is_type(&chunk, "VP8 ")) {
            if (alpha.offset && !(canvas.data[0] & FLAG_ALPHA))
                drop_alpha(&alpha, &chunk, header);
            found = read = read_lossy(file, chunk.data, &alpha, header, error);
        } else if (is_type(&chunk, "VP8L")) {
            found = read = read_lossless(file, &chunk, header, error);
        }
        if (!read)
            return false;
    }
    return found || fail(error, BERTH_ERROR_CORRUPT, "the WebP has no image data");
}

extern const picture_decoder webp_decoder;

const image_codec webp_codec = {
    .name = "webp",
    .recognise = recognise,
    .probe = probe,
#ifdef BERTH_HAS_WEBP
    .decoder = &webp_decoder,
#endif
};
