#include "image/png/idat.h"

#include "base/arith.h"
#include "base/error.h"

#include <string.h>

enum {
    LARGEST_PIECE = 192 << 10,
    // Some writers leave a little data after the last row; readers ignore it.
    LARGEST_OVERFLOW = 1 << 20,
    // Inflating costs by what goes in and by what comes out.
    EFFORT_PER_INPUT_BYTE = 4,
    EFFORT_PER_CALL = 2000,
};

static bool fail_checksum(const char *type, berth_error *error) {
    return fail(error, BERTH_ERROR_CORRUPT, "wrong checksum in its %.4s chunk", type);
}

const uint8_t *png_read_chunk(file_excerpt *file, png_chunk chunk, berth_error *error) {
    const uint8_t *head =
        excerpt_at(file, chunk.offset, CHUNK_HEAD_BYTES + chunk.size + CHUNK_CRC_BYTES, error);
    if (!head)
        return NULL;
    const uint8_t *data = head + CHUNK_HEAD_BYTES;
    if (crc32_update(0, head + 4, 4 + chunk.size) == load_be32(data + chunk.size))
        return data;
    fail_checksum((const char *)head + 4, error);
    return NULL;
}

// For one that may be larger than the excerpt.
static bool verify_chunk(file_excerpt *file, png_chunk chunk, const char *type,
                         berth_error *error) {
    uint32_t crc = crc32_update(0, (const uint8_t *)type, 4);
    for (uint64_t at = chunk.offset + CHUNK_HEAD_BYTES, end = at + chunk.size;;) {
        const uint8_t *bytes = excerpt_at(file, at, CHUNK_CRC_BYTES, error);
        if (!bytes)
            return false;
        if (at == end)
            return load_be32(bytes) == crc || fail_checksum(type, error);
        size_t size = (size_t)MIN(excerpt_held(file, at), end - at);
        crc = crc32_update(crc, bytes, size);
        at += size;
    }
}

static void enter_data_chunk(png_idat *idat, uint64_t offset, uint32_t size) {
    idat->offset = offset + CHUNK_HEAD_BYTES;
    idat->chunk_left = size;
    idat->crc = crc32_update(0, (const uint8_t *)"IDAT", 4);
}

bool png_idat_start(png_idat *idat, const image_input *input, berth_error *error) {
    const png_details *png = &input->header.png;
    if (input->header.orientation != 1 && !verify_chunk(&idat->file, png->exif, "eXIf", error))
        return false;
    enter_data_chunk(idat, png->data.offset, png->data.size);
    idat->kernels = input->kernels;
    idat->adler = 1;
    idat->head_left = 2;
    idat->tail_left = 1 + sizeof idat->adler;
    idat->inflater = inflater_create(input->host, false);
    return idat->inflater || fail_memory(error);
}

enum {
    SEAM_BYTES = CHUNK_CRC_BYTES + CHUNK_HEAD_BYTES
};

// `seam` is an IDAT's CRC and the head of the next chunk, or as much of them as the file has.
static bool cross_seam(png_idat *idat, const uint8_t *seam, size_t size, berth_error *error) {
    if (size >= CHUNK_CRC_BYTES && load_be32(seam) != idat->crc)
        return fail_checksum("IDAT", error);
    idat->lacks_crc = size < CHUNK_CRC_BYTES;
    const uint8_t *head = seam + MIN(size, CHUNK_CRC_BYTES);
    idat->offset += CHUNK_CRC_BYTES;
    idat->past_data = size < SEAM_BYTES || memcmp(head + 4, "IDAT", 4) != 0;
    if (!idat->past_data)
        enter_data_chunk(idat, idat->offset, load_be32(head));
    return true;
}

// Reads on, and closes up the data of the chunks in the excerpt: inflating is faster in long runs.
static bool gather_input(png_idat *idat, berth_error *error) {
    size_t wanted = (size_t)MIN(SEAM_BYTES, idat->file.file_bytes - idat->offset);
    uint8_t *start =
        wanted ? excerpt_at(&idat->file, idat->offset, wanted, error) : idat->file.bytes;
    if (!start)
        return false;
    const uint8_t *end = start + excerpt_held(&idat->file, idat->offset);
    uint8_t *gathered = start;
    for (const uint8_t *at = start; !idat->past_data;) {
        size_t size = MIN(idat->chunk_left, (size_t)(end - at));
        idat->crc = crc32_update(idat->crc, at, size);
        if (gathered != at)
            memmove(gathered, at, size);
        gathered += size;
        at += size;
        idat->offset += size;
        idat->chunk_left -= (uint32_t)size;
        size_t seam = MIN((size_t)(end - at), SEAM_BYTES);
        if (seam < SEAM_BYTES && idat->offset + seam < idat->file.file_bytes)
            break;
        if (!cross_seam(idat, at, seam, error))
            return false;
        at += seam;
    }
    idat->kept_back = idat->past_data ? MIN((size_t)(gathered - start), ADLER_BYTES) : 0;
    idat->io.in = start;
    idat->io.in_size = (size_t)(gathered - start) - idat->kept_back;
    return true;
}

static void remember(png_idat *idat, const uint8_t *taken, size_t size) {
    for (size_t i = (size_t)sat_sub(size, sizeof idat->recent); i < size; i++)
        idat->recent = idat->recent << 8 | taken[i];
}

static void take_byte(png_idat *idat) {
    remember(idat, idat->io.in++, 1);
    idat->io.in_size--;
}

static bool read_wrapper(png_idat *idat, berth_error *error) {
    for (; idat->head_left && idat->io.in_size; idat->head_left--)
        take_byte(idat);
    // Deflate, an excerpt of at most 32 KiB, no preset dictionary, and a check of its own.
    return idat->head_left || ((idat->recent & 0x8f20) == 0x0800 && idat->recent % 31 == 0) ||
           fail(error, BERTH_ERROR_CORRUPT, "its image data has an invalid zlib header");
}

static void release_last_bytes(png_idat *idat) {
    idat->io.in_size += idat->kept_back;
    idat->kept_back = 0;
}

// Inflates what it can of a piece, and leaves the room that is left in `io.out_size`.
static bool inflate_piece(png_idat *idat, uint8_t *out, size_t size, uint64_t *effort,
                          berth_error *error) {
    inflate_io *io = &idat->io;
    if (!io->in_size && !idat->past_data && !gather_input(idat, error))
        return false;
    if (idat->head_left && !read_wrapper(idat, error))
        return false;
    inflate_io before = *io;
    io->out = out;
    io->out_size = size;
    if (!inflater_advance(idat->inflater, io, error))
        return false;
    size_t taken = before.in_size - io->in_size;
    remember(idat, before.in, taken);
    idat->adler = idat->kernels->adler32(idat->adler, out, size - io->out_size);
    *effort += EFFORT_PER_CALL + EFFORT_PER_INPUT_BYTE * taken + (size - io->out_size) / 2;
    bool starved = io->out_size && !io->finished && !io->in_size && idat->past_data;
    idat->ran_out = starved && !idat->kept_back;
    idat->lacks_checksum |= starved;
    if (starved)
        release_last_bytes(idat);
    return true;
}

row_result png_idat_read(png_idat *idat, uint8_t *out, size_t size, size_t *filled,
                         uint64_t *effort, berth_error *error) {
    if (idat->io.finished || idat->ran_out) {
        error_set(error, BERTH_ERROR_CORRUPT, "its image data %s",
                  idat->ran_out ? "is truncated" : "ends before the last row");
        return ROW_FAILED;
    }
    size_t piece = MIN(size - *filled, LARGEST_PIECE);
    if (!inflate_piece(idat, out + *filled, piece, effort, error))
        return ROW_FAILED;
    *filled += piece - idat->io.out_size;
    return *filled == size ? ROW_READY : ROW_PENDING;
}

static bool drain(png_idat *idat, uint64_t *effort, berth_error *error) {
    uint8_t ignored[1024];
    if (!inflate_piece(idat, ignored, sizeof ignored, effort, error))
        return false;
    idat->overflow += sizeof ignored - idat->io.out_size;
    return idat->overflow <= LARGEST_OVERFLOW ||
           fail(error, BERTH_ERROR_CORRUPT, "its image data runs on past the last row");
}

// The inflater may have taken up to 8 bytes past the end of its data, so the checksum is either
// among those or ends within the next four.
static void find_checksum(png_idat *idat) {
    release_last_bytes(idat);
    while (true) {
        for (int shift = 0; shift <= 32; shift += 8)
            if ((uint32_t)(idat->recent >> shift) == idat->adler)
                idat->tail_left = 0;
        if (idat->tail_left <= 1 || !idat->io.in_size)
            break;
        take_byte(idat);
        idat->tail_left--;
    }
    if (!idat->tail_left || (idat->tail_left > 1 && !idat->past_data))
        return;
    idat->tail_left = 0;
    idat->wrong_checksum = !idat->lacks_checksum;
    idat->flaw = idat->wrong_checksum ? "its image data has a wrong Adler-32, but the right CRCs"
                                      : "its image data lacks its checksum";
}

row_result png_idat_finish(png_idat *idat, uint64_t *effort, berth_error *error) {
    if (idat->ran_out) {
        idat->flaw = "its image data stops, without an end, after the last row";
        return ROW_END;
    }
    if (!idat->io.finished)
        return drain(idat, effort, error) ? ROW_PENDING : ROW_FAILED;
    *effort += EFFORT_PER_CALL;
    if (idat->tail_left)
        find_checksum(idat);
    if (!idat->past_data)
        return gather_input(idat, error) ? ROW_PENDING : ROW_FAILED;
    if (idat->wrong_checksum && idat->lacks_crc) {
        error_set(error, BERTH_ERROR_CORRUPT, "its image data fails its checksum");
        return ROW_FAILED;
    }
    if (!range_within(idat->offset, CHUNK_HEAD_BYTES, idat->file.file_bytes)) {
        idat->flaw = OR_DEFAULT(idat->flaw, "it lacks its IEND chunk");
        return ROW_END;
    }
    const uint8_t *head = excerpt_at(&idat->file, idat->offset, CHUNK_HEAD_BYTES, error);
    if (!head)
        return ROW_FAILED;
    idat->offset += (uint64_t)CHUNK_HEAD_BYTES + load_be32(head) + CHUNK_CRC_BYTES;
    return memcmp(head + 4, "IEND", 4) == 0 ? ROW_END : ROW_PENDING;
}
