// Hashes that are stored, and so must never change: XXH3, from xxHash.
#pragma once

#include "source/source.h"

// 128 bits that stand for some bytes. A zeroed one stands for none.
typedef struct fingerprint {
    uint8_t bytes[16];
} fingerprint;

// False, with the cause, in a build without xxHash. The rest then gives zeros.
bool fingerprints_supported(berth_error *error);

uint64_t checksum_of(const void *bytes, size_t size);

// MinGW's GCC spills wide vectors as if the stack were aligned for them.
#if defined(BERTH_HAS_COOKED) && defined(__x86_64__) && !defined(_WIN32)
#define CHECKSUM_HAS_AVX2
uint64_t checksum_with_avx2(const void *bytes, size_t size); // for the above
#endif

// The result depends on how the bytes were divided among calls.
void fingerprint_add(fingerprint *print, const void *bytes, size_t size);
void fingerprint_add_number(fingerprint *print, uint64_t number);
void fingerprint_add_text(fingerprint *print, const char *text); // takes NULL
bool fingerprints_equal(const fingerprint *a, const fingerprint *b);

typedef struct fingerprint_text {
    char text[2 * sizeof(fingerprint) + 1];
} fingerprint_text;

fingerprint_text fingerprint_in_hex(const fingerprint *print);

// Stands for a source's bytes without reading them, in any process. Zeros where nothing can.
fingerprint source_stamp(const source *source);

// Adds a source's bytes, a piece at a time. Zero it and set `source`.
typedef struct fingerprinting {
    source *source;
    fingerprint print;
    uint64_t offset;
    reader *reader;
    uint8_t *piece;
} fingerprinting;

// Errors give the cause alone, here and below.
bool fingerprinting_step(fingerprinting *self, bool *done, berth_error *error);
void fingerprinting_close(fingerprinting *self);

bool fingerprint_source(source *source, fingerprint *print, berth_error *error);

// The most that one of these two holds, beside a reader.
#define FINGERPRINT_PIECE_BYTES ((size_t)64 << 10)
