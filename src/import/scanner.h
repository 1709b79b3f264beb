// A buffered view that slides over a source, for parsers that read a little at a time.
// A failure is recorded once and sticks: from then on the scanner is empty.
#pragma once

#include "base/alloc.h"
#include "source/source.h"

typedef struct scanner {
    const char *at, *end; // the unread bytes that are held; a zero byte follows them
    bool failed;
    berth_error *error;

    const berth_host *host;
    reader *reader;
    char *buffer;
    size_t capacity;
    uint64_t start; // the offset of buffer[0]
    uint64_t limit; // nothing is read from here on; at first, the source's size
} scanner;

// The most that a scanner holds, if it is never asked for more than `capacity` at once.
uint64_t scanner_bytes(const source *source, uint64_t capacity);

// Close it even if this fails.
bool scanner_open(scanner *scanner, source *source, uint64_t capacity, const cancel_flag *cancel,
                  berth_error *error);
void scanner_close(scanner *scanner);

// Records the first failure. The macro is false, for `return scanner_fail(...)`.
void scanner_set_error(scanner *scanner, berth_code code, const char *format, ...) PRINTF_LIKE(3);
#define scanner_fail(...) (scanner_set_error(__VA_ARGS__), false)

static inline uint64_t scanner_offset(const scanner *scanner) {
    return scanner->start + (uint64_t)(scanner->at - scanner->buffer);
}

static inline size_t scanner_held(const scanner *scanner) {
    return (size_t)(scanner->end - scanner->at);
}

// For a scanner that outlives a call: forgets any failure, and reports the next one in `error`.
static inline void scanner_resume(scanner *scanner, berth_error *error) {
    scanner->failed = false;
    scanner->error = error;
}

void scanner_seek(scanner *scanner, uint64_t offset);

// Reads on, growing if it must, until `wanted` bytes are held. False if fewer are left.
bool scanner_refill(scanner *scanner, size_t wanted);

static inline bool scanner_hold(scanner *scanner, size_t wanted) {
    return scanner_held(scanner) >= wanted || scanner_refill(scanner, wanted);
}

// Copies the next bytes out. Where there are too few it fails, and gives zeros.
bool scanner_read(scanner *scanner, void *bytes, size_t size);

// Steps over a UTF-8 byte order mark.
void scanner_skip_mark(scanner *scanner);
