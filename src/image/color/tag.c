#include "image/color/tag.h"

#include "base/alloc.h"
#include "base/arith.h"

#include <string.h>

#ifdef BERTH_HAS_PNG
#include "source/inflate.h"
#endif

enum {
    // Curves deflate far better than tables do, but they are short.
    DEFLATED_RATIO = 8,
    DEFLATED_CURVE_BYTES = 64 << 10,
    PORTION = 1024,
    GAMMA_22 = 45455,
    // A profile's header is followed by the count of its tags, and an entry for each.
    PROFILE_HEAD_BYTES = 128,
    TAG_ENTRY_BYTES = 12,
};

#define D65 31270, 32900
#define P3 68000, 32000, 26500, 69000, 15000, 6000
#define SMPTE_170 63000, 34000, 31000, 59500, 15500, 7000

const chromaticities srgb_primaries = {{D65, 64000, 33000, 30000, 60000, 15000, 6000}};
const char damaged_profile[] = "its colour profile is damaged, and is ignored";

void color_note_profile(color_tag *tag, profile_storage storage, uint64_t offset, uint64_t size) {
    uint64_t bytes = size;
    if (storage == PROFILE_DEFLATED && size <= PROFILE_LIMIT)
        bytes = MIN(DEFLATED_CURVE_BYTES + DEFLATED_RATIO * size, PROFILE_LIMIT);
    if (storage == PROFILE_SEGMENTS && tag->storage) {
        bytes += tag->profile_bytes;
        size += offset - tag->offset;
        offset = tag->offset;
    }
    if (bytes > PROFILE_LIMIT)
        *tag = (color_tag){.channels = tag->channels,
                           .flaw = "its colour profile is over 4 MiB, and is ignored"};
    else
        *tag = (color_tag){storage, (uint32_t)bytes, offset, size, .channels = tag->channels};
}

static bool within(uint32_t value, uint32_t wanted, uint32_t tolerance) {
    return MAX(value, wanted) - MIN(value, wanted) <= tolerance;
}

void color_note_primaries(color_tag *tag, chromaticities primaries) {
    for (size_t i = 0; i < COUNT_OF(primaries.xy); i++)
        if (!within(primaries.xy[i], srgb_primaries.xy[i], 100))
            tag->primaries = primaries;
}

// Writers state a gamma of 2.2 when they mean sRGB.
void color_note_gamma(color_tag *tag, uint32_t gamma) {
    tag->gamma = within(gamma, GAMMA_22, GAMMA_22 / 100) ? 0 : gamma;
}

bool color_note_code_points(color_tag *tag, uint32_t primaries, uint32_t transfer) {
    static const chromaticities known[] = {
        [4] = {{31000, 31600, 67000, 33000, 21000, 71000, 14000, 8000}},
        [5] = {{D65, 64000, 33000, 29000, 60000, 15000, 6000}},
        [6] = {{D65, SMPTE_170}},
        [7] = {{D65, SMPTE_170}},
        [8] = {{31000, 31600, 68100, 31900, 24300, 69200, 14500, 4900}},
        [9] = {{D65, 70800, 29200, 17000, 79700, 13100, 4600}},
        [11] = {{31400, 35100, P3}},
        [12] = {{D65, P3}},
        [22] = {{D65, 63000, 34000, 29500, 60500, 15500, 7700}},
    };
    static const uint32_t gammas[] = {[4] = GAMMA_22, [5] = 35714, [8] = 100000};
    // The curves of video cameras are shown as sRGB's is, and so is one that is unspecified.
    static const uint32_t like_srgb = 1 << 1 | 1 << 2 | 1 << 6 | 1 << 7 | 7 << 13;
    color_tag noted = {.channels = tag->channels,
                       .gamma = transfer < COUNT_OF(gammas) ? gammas[transfer] : 0};
    if (primaries < COUNT_OF(known))
        noted.primaries = known[primaries];
    if ((primaries > 2 && !noted.primaries.xy[0]) ||
        (transfer && !noted.gamma && !(transfer < 32 && like_srgb >> transfer & 1))) {
        if (!tag->storage)
            tag->flaw = "its colour space is HDR or unknown, and is ignored";
        return false;
    }
    *tag = noted;
    return true;
}

// Segments are nearly always in order, and each pass takes all that are.
static bool read_segments(file_excerpt *file, const color_tag *tag, uint8_t *bytes, size_t *size,
                          berth_error *error) {
    size_t filled = 0;
    uint32_t next = 1, count = 1;
    for (uint32_t passes = 0; next <= count && passes < 8; passes++) {
        for (uint64_t at = tag->offset; at + 4 + PROFILE_SEGMENT_HEAD_BYTES <= file->file_bytes;) {
            const uint8_t *head = excerpt_at(file, at, 4 + PROFILE_SEGMENT_HEAD_BYTES, error);
            if (!head)
                return false;
            if (head[0] != 0xff || head[1] == 0xff) {
                at++;
                continue;
            }
            size_t length = load_be16(head + 2);
            size_t part = (size_t)sat_sub(length, 2 + PROFILE_SEGMENT_HEAD_BYTES);
            at += 2 + length;
            if (head[1] != 0xe2 || !part || head[16] != next || at > file->file_bytes ||
                memcmp(head + 4, PROFILE_SEGMENT_NAME, sizeof PROFILE_SEGMENT_NAME) != 0 ||
                part > tag->profile_bytes - filled)
                continue;
            count = head[17];
            if (!reader_read(file->reader, at - part, bytes + filled, part, error))
                return false;
            filled += part;
            next++;
        }
    }
    *size = next > count ? filled : 0;
    return true;
}

#ifdef BERTH_HAS_PNG
// Until the output is full, or the stream ends or is damaged.
static bool inflate_profile(const berth_host *host, reader *reader, const color_tag *tag,
                            inflate_io *io, berth_error *error) {
    if (!tag->size)
        return true;
    uint8_t held[PORTION];
    file_excerpt *file = &(file_excerpt){reader, tag->offset + tag->size, held, sizeof held};
    size_t start_bytes = (size_t)MIN(tag->size, PORTION);
    const uint8_t *start = excerpt_at(file, tag->offset, start_bytes, error);
    if (!start)
        return false;
    const uint8_t *name_end = memchr(start, 0, start_bytes);
    if (!name_end)
        return true;
    inflater *stream = inflater_create(host, true);
    if (!stream)
        return fail_memory(error);
    bool read = true;
    // A byte for the compression method follows the name.
    for (uint64_t at = tag->offset + (uint64_t)(name_end - start) + 2;
         at < file->file_bytes && io->out_size && !io->finished; at += PORTION) {
        io->in_size = (size_t)MIN(file->file_bytes - at, PORTION);
        io->in = excerpt_at(file, at, io->in_size, error);
        read = io->in != NULL;
        if (!read || !inflater_advance(stream, io, NULL))
            break;
    }
    inflater_destroy(stream);
    io->in = NULL;
    return read;
}

// Tables are tags that lead from the device's values: A2B0 to A2B2, and D2B0 to D2B3.
static bool lacks_tables(const uint8_t *start, size_t size) {
    uint64_t end =
        PROFILE_HEAD_BYTES + 4 + (uint64_t)TAG_ENTRY_BYTES * load_be32(start + PROFILE_HEAD_BYTES);
    for (size_t at = PROFILE_HEAD_BYTES + 4; end <= size && at < end; at += TAG_ENTRY_BYTES)
        if (memcmp(start + at + 1, "2B", 2) == 0)
            return false;
    return end <= size;
}
#endif

bool color_measure_profile(const berth_host *host, reader *reader, color_tag *tag,
                           berth_error *error) {
#ifdef BERTH_HAS_PNG
    if (tag->storage != PROFILE_DEFLATED)
        return true;
    uint8_t start[PORTION];
    inflate_io io = {.out = start, .out_size = sizeof start};
    if (!inflate_profile(host, reader, tag, &io, error))
        return false;
    size_t size = sizeof start - io.out_size;
    if (size < PROFILE_HEAD_BYTES + 4)
        return true;
    // With room for a writer's padding.
    tag->profile_bytes = (uint32_t)MIN(tag->profile_bytes, (uint64_t)load_be32(start) + PORTION);
    tag->without_tables = lacks_tables(start, size);
#else
    (void)host, (void)reader, (void)tag, (void)error;
#endif
    return true;
}

uint64_t color_reading_bytes(const color_tag *tag) {
#ifdef BERTH_HAS_PNG
    if (tag->storage == PROFILE_DEFLATED)
        return inflater_bytes();
#endif
    (void)tag;
    return 0;
}

bool color_read_profile(const berth_host *host, reader *reader, const color_tag *tag,
                        uint8_t *bytes, size_t *size, berth_error *error) {
    uint8_t held[PORTION];
    file_excerpt file = {reader, tag->offset + tag->size, held, sizeof held};
    *size = 0;
    if (tag->storage == PROFILE_SEGMENTS)
        return read_segments(&file, tag, bytes, size, error);
    if (tag->storage == PROFILE_PLAIN) {
        *size = tag->profile_bytes;
        return reader_read(reader, tag->offset, bytes, *size, error);
    }
#ifdef BERTH_HAS_PNG
    inflate_io io = {.out = bytes, .out_size = tag->profile_bytes};
    bool read = inflate_profile(host, reader, tag, &io, error);
    *size = io.finished ? tag->profile_bytes - io.out_size : 0;
    return read;
#else
    (void)host;
    return fail(error, BERTH_ERROR_UNSUPPORTED, "this build of berth does not decode png");
#endif
}
