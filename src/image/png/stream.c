#include "image/png/stream.h"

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

const uint8_t *png_read_chunk(file_window *file, png_chunk chunk, berth_error *error) {
    const uint8_t *head =
        window_at(file, chunk.offset, CHUNK_HEAD_BYTES + chunk.size + CHUNK_CRC_BYTES, error);
    if (!head)
        return NULL;
    const uint8_t *data = head + CHUNK_HEAD_BYTES;
    if (crc32_update(0, head + 4, 4 + chunk.size) == load_be32(data + chunk.size))
        return data;
    fail_checksum((const char *)head + 4, error);
    return NULL;
}

// For one that may be larger than the window.
static bool verify_chunk(file_window *file, png_chunk chunk, const char *type, berth_error *error) {
    uint32_t crc = crc32_update(0, (const uint8_t *)type, 4);
    for (uint64_t at = chunk.offset + CHUNK_HEAD_BYTES, end = at + chunk.size;;) {
        const uint8_t *bytes = window_at(file, at, CHUNK_CRC_BYTES, error);
        if (!bytes)
            return false;
        if (at == end)
            return load_be32(bytes) == crc || fail_checksum(type, error);
        size_t size = (size_t)MIN(window_held(file, at), end - at);
        crc = crc32_update(crc, bytes, size);
        at += size;
    }
}

static void enter_data_chunk(png_stream *stream, uint64_t offset, uint32_t size) {
    stream->offset = offset + CHUNK_HEAD_BYTES;
    stream->chunk_left = size;
    stream->crc = crc32_update(0, (const uint8_t *)"IDAT", 4);
}

bool png_stream_start(png_stream *stream, const image_input *input, berth_error *error) {
    const png_details *png = &input->header.png;
    if (input->header.orientation != 1 && !verify_chunk(&stream->file, png->exif, "eXIf", error))
        return false;
    enter_data_chunk(stream, png->data.offset, png->data.size);
    stream->has_palette = png->palette.offset;
    stream->kernels = input->kernels;
    stream->adler = 1;
    stream->head_left = 2;
    stream->tail_left = 1 + sizeof stream->adler;
    stream->inflater = inflater_create(input->host, false);
    return stream->inflater || fail_memory(error);
}

// `seam` is an IDAT's CRC and the head of the next chunk.
static bool cross_seam(png_stream *stream, const uint8_t *seam, berth_error *error) {
    if (load_be32(seam) != stream->crc)
        return fail_checksum("IDAT", error);
    const uint8_t *head = seam + CHUNK_CRC_BYTES;
    stream->offset += CHUNK_CRC_BYTES;
    if (!png_check_chunk(&stream->file, stream->offset, head, error))
        return false;
    stream->past_data = memcmp(head + 4, "IDAT", 4) != 0;
    if (!stream->past_data)
        enter_data_chunk(stream, stream->offset, load_be32(head));
    return true;
}

// Reads on, and closes up the data of the chunks in the window: inflating is faster in long runs.
static bool gather_input(png_stream *stream, berth_error *error) {
    enum {
        SEAM_BYTES = CHUNK_CRC_BYTES + CHUNK_HEAD_BYTES
    };
    uint8_t *start = window_at(&stream->file, stream->offset, SEAM_BYTES, error);
    if (!start)
        return false;
    const uint8_t *end = start + window_held(&stream->file, stream->offset);
    uint8_t *gathered = start;
    for (const uint8_t *at = start; !stream->past_data; at += SEAM_BYTES) {
        size_t size = MIN(stream->chunk_left, (size_t)(end - at));
        stream->crc = crc32_update(stream->crc, at, size);
        if (gathered != at)
            memmove(gathered, at, size);
        gathered += size;
        at += size;
        stream->offset += size;
        stream->chunk_left -= (uint32_t)size;
        if (end - at < SEAM_BYTES)
            break;
        if (!cross_seam(stream, at, error))
            return false;
    }
    stream->io.in = start;
    stream->io.in_size = (size_t)(gathered - start);
    return true;
}

static void remember(png_stream *stream, const uint8_t *taken, size_t size) {
    for (size_t i = (size_t)sat_sub(size, sizeof stream->recent); i < size; i++)
        stream->recent = stream->recent << 8 | taken[i];
}

static void take_byte(png_stream *stream) {
    remember(stream, stream->io.in++, 1);
    stream->io.in_size--;
}

static bool read_wrapper(png_stream *stream, berth_error *error) {
    for (; stream->head_left && stream->io.in_size; stream->head_left--)
        take_byte(stream);
    // Deflate, a window of at most 32 KiB, no preset dictionary, and a check of its own.
    return stream->head_left || ((stream->recent & 0x8f20) == 0x0800 && stream->recent % 31 == 0) ||
           fail(error, BERTH_ERROR_CORRUPT, "its image data has an invalid zlib header");
}

// Inflates what it can of a piece, and leaves the room that is left in `io.out_size`.
static bool inflate_piece(png_stream *stream, uint8_t *out, size_t size, uint64_t *effort,
                          berth_error *error) {
    inflate_io *io = &stream->io;
    if (!io->in_size && !stream->past_data && !gather_input(stream, error))
        return false;
    if (stream->head_left && !read_wrapper(stream, error))
        return false;
    inflate_io before = *io;
    io->out = out;
    io->out_size = size;
    if (!inflater_run(stream->inflater, io, error))
        return false;
    size_t taken = before.in_size - io->in_size;
    remember(stream, before.in, taken);
    stream->adler = stream->kernels->adler32(stream->adler, out, size - io->out_size);
    *effort += EFFORT_PER_CALL + EFFORT_PER_INPUT_BYTE * taken + (size - io->out_size) / 2;
    return !io->out_size || io->finished || io->in_size || !stream->past_data ||
           fail(error, BERTH_ERROR_CORRUPT, "its image data is truncated");
}

row_result png_stream_read(png_stream *stream, uint8_t *out, size_t size, size_t *filled,
                           uint64_t *effort, berth_error *error) {
    if (stream->io.finished) {
        error_set(error, BERTH_ERROR_CORRUPT, "its image data ends before the last row");
        return ROW_FAILED;
    }
    size_t piece = MIN(size - *filled, LARGEST_PIECE);
    if (!inflate_piece(stream, out + *filled, piece, effort, error))
        return ROW_FAILED;
    *filled += piece - stream->io.out_size;
    return *filled == size ? ROW_READY : ROW_PENDING;
}

static bool drain(png_stream *stream, uint64_t *effort, berth_error *error) {
    uint8_t ignored[1024];
    if (!inflate_piece(stream, ignored, sizeof ignored, effort, error))
        return false;
    stream->overflow += sizeof ignored - stream->io.out_size;
    return stream->overflow <= LARGEST_OVERFLOW ||
           fail(error, BERTH_ERROR_CORRUPT, "its image data runs on past the last row");
}

// The inflater may have taken up to 8 bytes past the end of its data, so the checksum is either
// among those or ends within the next four.
static bool find_checksum(png_stream *stream, berth_error *error) {
    while (true) {
        for (int shift = 0; shift <= 32; shift += 8)
            if ((uint32_t)(stream->recent >> shift) == stream->adler)
                stream->tail_left = 0;
        if (stream->tail_left <= 1 || !stream->io.in_size)
            break;
        take_byte(stream);
        stream->tail_left--;
    }
    if (stream->tail_left == 1 || (stream->tail_left && stream->past_data))
        return fail(error, BERTH_ERROR_CORRUPT, "its image data fails its checksum");
    return true;
}

row_result png_stream_finish(png_stream *stream, uint64_t *effort, berth_error *error) {
    if (!stream->io.finished)
        return drain(stream, effort, error) ? ROW_PENDING : ROW_FAILED;
    *effort += EFFORT_PER_CALL;
    if (stream->tail_left && !find_checksum(stream, error))
        return ROW_FAILED;
    if (!stream->past_data)
        return gather_input(stream, error) ? ROW_PENDING : ROW_FAILED;
    const uint8_t *head = window_at(&stream->file, stream->offset, CHUNK_HEAD_BYTES, error);
    if (!head || !png_check_chunk(&stream->file, stream->offset, head, error))
        return ROW_FAILED;
    if (stream->has_palette && memcmp(head + 4, "PLTE", 4) == 0) {
        error_set(error, BERTH_ERROR_CORRUPT, "the PNG has a second palette");
        return ROW_FAILED;
    }
    stream->offset += (uint64_t)CHUNK_HEAD_BYTES + load_be32(head) + CHUNK_CRC_BYTES;
    return memcmp(head + 4, "IEND", 4) == 0 ? ROW_END : ROW_PENDING;
}
