// What a file says about the meaning of its values.
#pragma once

#include "image/excerpt.h"

// The largest ICC profile that is believed. Those of printing presses take up to 3 MiB.
#define PROFILE_LIMIT (4 * BERTH_MIB)

typedef enum profile_storage {
    PROFILE_NONE,
    PROFILE_PLAIN,
    PROFILE_DEFLATED, // PNG's iCCP: a name, then a zlib stream
    PROFILE_SEGMENTS, // JPEG's: numbered APP2 segments, with any others among them
} profile_storage;

// The x and y of white, red, green and blue, in units of 1/100,000, as PNG's cHRM has them.
typedef struct chromaticities {
    uint32_t xy[8];
} chromaticities;

// Zeroed, it says nothing, and the values are taken for sRGB.
typedef struct color_tag {
    profile_storage storage;
    uint32_t profile_bytes; // at most, once it is put together
    uint64_t offset, size;  // of what holds the profile

    // Without a profile. Each is zero where it is sRGB's.
    chromaticities primaries;
    uint32_t gamma; // the encoding's exponent, in units of 1/100,000

    bool without_tables; // the profile is known to have only curves and a matrix
    uint8_t channels;    // 1 for grey and 4 for CMYK; any other value is RGB
    const char *flaw;    // static: why what the file says is ignored; or NULL
} color_tag;

static inline bool color_is_tagged(const color_tag *tag) {
    return tag->storage || tag->gamma || tag->primaries.xy[0];
}

extern const chromaticities srgb_primaries;
extern const char damaged_profile[];

// For the probes. A range of PROFILE_SEGMENTS grows with each call.
void color_note_profile(color_tag *tag, profile_storage storage, uint64_t offset, uint64_t size);
void color_note_primaries(color_tag *tag, chromaticities primaries);
void color_note_gamma(color_tag *tag, uint32_t gamma);

// The code points of ITU-T H.273. False, with a flaw, if berth cannot follow them.
bool color_note_code_points(color_tag *tag, uint32_t primaries, uint32_t transfer);

// Narrows down what a deflated profile will take, by its first bytes. Only a failed read or
// allocation is an error.
bool color_measure_profile(const berth_host *host, reader *reader, color_tag *tag,
                           berth_error *error);

// An APP2 segment of a profile starts with this name and its terminator, its number from 1, and the
// count of such segments.
#define PROFILE_SEGMENT_NAME "ICC_PROFILE"
#define PROFILE_SEGMENT_HEAD_BYTES 14

// Puts the profile together in `bytes`, which has room for tag->profile_bytes. `*size` is 0 if it
// is damaged; only a failed read or allocation is an error.
bool color_read_profile(const berth_host *host, reader *reader, const color_tag *tag,
                        uint8_t *bytes, size_t *size, berth_error *error);

// The most that this allocates.
uint64_t color_reading_bytes(const color_tag *tag);
