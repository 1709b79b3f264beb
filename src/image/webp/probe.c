#include "base/arith.h"
#include "base/error.h"
#include "image/codec.h"
#include "image/exif.h"

#include <string.h>

enum {
    RIFF_HEAD_BYTES = 12,
    CHUNK_HEAD_BYTES = 8,
    FLAG_ANIMATION = 0x02,
    FLAG_EXIF = 0x08,
    LOSSLESS_SIGNATURE = 0x2f,
    TRANSFORM_PALETTE = 3,
    SIDE_MASK = 0x3fff,
    START_BYTES = 10, // of a chunk's data, which is all that is needed of any
};

static bool recognise(const uint8_t *start, size_t size) {
    return size >= RIFF_HEAD_BYTES && memcmp(start, "RIFF", 4) == 0 &&
           memcmp(start + 8, "WEBP", 4) == 0;
}

static bool read_lossy(const uint8_t *data, image_header *header, berth_error *error) {
    if (data[0] & 1 || memcmp(data + 3, "\x9d\x01\x2a", 3) != 0)
        return fail(error, BERTH_ERROR_CORRUPT, "the WebP's frame header is invalid");
    header->width = load_le16(data + 6) & SIDE_MASK;
    header->height = load_le16(data + 8) & SIDE_MASK;
    return true;
}

// From the start of a lossless stream's transforms.
static uint8_t find_packing(const uint8_t *transforms) {
    uint32_t bits = load_le16(transforms);
    if (!(bits & 1) || (bits >> 1 & 3) != TRANSFORM_PALETTE)
        return 0;
    uint32_t colors = (bits >> 3 & 0xff) + 1;
    return (uint8_t)(colors <= 2 ? 3 : colors <= 4 ? 2 : colors <= 16);
}

static bool read_lossless(const uint8_t *data, uint32_t size, image_header *header,
                          berth_error *error) {
    uint32_t bits = load_le32(data + 1);
    if (data[0] != LOSSLESS_SIGNATURE || bits >> 29)
        return fail(error, BERTH_ERROR_CORRUPT, "the WebP's lossless header is invalid");
    header->width = (bits & SIDE_MASK) + 1;
    header->height = (bits >> 14 & SIDE_MASK) + 1;
    // Its bit for alpha is only a hint.
    header->opaque = false;
    header->webp.lossless = true;
    header->webp.coded_bytes = size;
    header->webp.packing = find_packing(data + 5);
    return true;
}

typedef struct chunk_start {
    char type[4];
    uint32_t size;
    uint8_t data[START_BYTES];
} chunk_start;

static bool read_chunk(file_window *file, uint64_t offset, uint64_t end, chunk_start *chunk,
                       berth_error *error) {
    const uint8_t *head = window_at(file, offset, CHUNK_HEAD_BYTES, error);
    if (!head)
        return false;
    *chunk = (chunk_start){.size = load_le32(head + 4)};
    memcpy(chunk->type, head, sizeof chunk->type);
    if (!range_within(offset + CHUNK_HEAD_BYTES, chunk->size, end))
        return fail(error, BERTH_ERROR_CORRUPT, "a chunk runs past the end of the WebP");
    size_t size = MIN(chunk->size, START_BYTES);
    head = window_at(file, offset, CHUNK_HEAD_BYTES + size, error);
    if (head)
        memcpy(chunk->data, head + CHUNK_HEAD_BYTES, size);
    return head != NULL;
}

static bool probe(file_window *file, image_header *header, berth_error *error) {
    const uint8_t *riff = window_at(file, 0, RIFF_HEAD_BYTES, error);
    if (!riff)
        return false;
    uint64_t end = header->webp.riff_bytes = (uint64_t)load_le32(riff + 4) + CHUNK_HEAD_BYTES;
    if (end > file->file_bytes)
        return fail(error, BERTH_ERROR_CORRUPT, "truncated");
    header->opaque = true;
    bool found = false;
    bool awaits_exif = false;
    chunk_start chunk;
    for (uint64_t offset = RIFF_HEAD_BYTES;
         (!found || awaits_exif) && offset + CHUNK_HEAD_BYTES <= end;
         offset += CHUNK_HEAD_BYTES + align_up(chunk.size, 2)) {
        if (!read_chunk(file, offset, end, &chunk, error))
            return false;
        bool read = true;
        if (memcmp(chunk.type, "EXIF", 4) == 0) {
            awaits_exif = false;
            read = exif_read_orientation(file, offset + CHUNK_HEAD_BYTES, chunk.size,
                                         &header->orientation, error);
        } else if (found) {
            continue;
        } else if (memcmp(chunk.type, "VP8X", 4) == 0) {
            awaits_exif = chunk.data[0] & FLAG_EXIF;
            if (chunk.data[0] & FLAG_ANIMATION)
                return fail(error, BERTH_ERROR_UNSUPPORTED, "animated WebP is not supported");
        } else if (memcmp(chunk.type, "ALPH", 4) == 0) {
            header->opaque = false;
            header->webp.coded_bytes = chunk.data[0] & 3 ? chunk.size : 0;
            header->webp.packing = find_packing(chunk.data + 1);
        } else if (memcmp(chunk.type, "VP8 ", 4) == 0) {
            found = read = read_lossy(chunk.data, header, error);
        } else if (memcmp(chunk.type, "VP8L", 4) == 0) {
            found = read = read_lossless(chunk.data, chunk.size, header, error);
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
