#include "source/fingerprint.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "source/kind.h"

#include <string.h>

#ifdef BERTH_HAS_COOKED
#define XXH_INLINE_ALL
#include <xxhash.h>

bool fingerprints_supported(berth_error *error) {
    (void)error;
    return true;
}

uint64_t checksum_of(const void *bytes, size_t size) {
#ifdef CHECKSUM_HAS_AVX2
    if (__builtin_cpu_supports("avx2"))
        return checksum_with_avx2(bytes, size);
#endif
    return XXH3_64bits(bytes, size);
}

static fingerprint hash_wide(const void *bytes, size_t size) {
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes, size));
    fingerprint print;
    memcpy(print.bytes, hash.digest, sizeof print.bytes);
    return print;
}
#else
bool fingerprints_supported(berth_error *error) {
    return fail(error, BERTH_ERROR_UNSUPPORTED,
                "this build of berth has neither cooked files nor a cache");
}

uint64_t checksum_of(const void *bytes, size_t size) {
    (void)bytes, (void)size;
    return 0;
}

static fingerprint hash_wide(const void *bytes, size_t size) {
    (void)bytes, (void)size;
    return (fingerprint){{0}};
}
#endif

void fingerprint_add(fingerprint *print, const void *bytes, size_t size) {
    fingerprint both[] = {*print, hash_wide(bytes, size)};
    *print = hash_wide(both, sizeof both);
}

void fingerprint_add_number(fingerprint *print, uint64_t number) {
    uint8_t bytes[sizeof number];
    store_le64(bytes, number);
    fingerprint_add(print, bytes, sizeof bytes);
}

void fingerprint_add_text(fingerprint *print, const char *text) {
    fingerprint_add(print, OR_DEFAULT(text, ""), text ? strlen(text) + 1 : 0);
}

bool fingerprints_equal(const fingerprint *a, const fingerprint *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

fingerprint_text fingerprint_in_hex(const fingerprint *print) {
    fingerprint_text hex = {""};
    for (size_t i = 0; i < 2 * sizeof print->bytes; i++)
        hex.text[i] = "0123456789abcdef"[print->bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return hex;
}

fingerprint source_stamp(const source *source) {
    fingerprint stamp = {{0}};
    if (source->stamp) {
        fingerprint_add_number(&stamp, source->stamp);
        fingerprint_add_text(&stamp, source->key);
    }
    return stamp;
}

bool fingerprinting_step(fingerprinting *self, bool *done, berth_error *error) {
    enum {
        PIECES_PER_STEP = 32
    };
    uint64_t size = source_size(self->source);
    if (!self->piece &&
        !(self->piece = mem_alloc(source_host(self->source), MIN(size, FINGERPRINT_PIECE_BYTES))))
        return fail_memory(error);
    if (!self->reader && !(self->reader = reader_open(self->source, error)))
        return false;
    for (int i = 0; i < PIECES_PER_STEP && self->offset < size; i++) {
        size_t length = (size_t)MIN(size - self->offset, FINGERPRINT_PIECE_BYTES);
        if (!reader_read(self->reader, self->offset, self->piece, length, error))
            return false;
        fingerprint_add(&self->print, self->piece, length);
        self->offset += length;
    }
    *done = self->offset == size;
    return true;
}

void fingerprinting_close(fingerprinting *self) {
    reader_close(self->reader);
    if (self->piece)
        mem_free(source_host(self->source), self->piece);
    self->reader = NULL;
    self->piece = NULL;
}

bool fingerprint_source(source *source, fingerprint *print, berth_error *error) {
    fingerprinting work = {source};
    bool done = false;
    while (!done && fingerprinting_step(&work, &done, error)) {
    }
    fingerprinting_close(&work);
    *print = work.print;
    return done;
}
