// A buffered view that slides over a source, for parsers that read a little at a time.
// A failure is recorded once and sticks: from then on the window is empty.
#pragma once

#include "base/alloc.h"
#include "source/source.h"

typedef struct window {
    const char *at, *end; // the unread bytes that are held; a zero byte follows them
    bool failed;
    berth_error *error;

    const berth_host *host;
    reader *reader;
    char *buffer;
    size_t capacity;
    uint64_t start; // the offset of buffer[0]
    uint64_t limit; // nothing is read from here on; at first, the source's size
} window;

// The most that a window holds, if it is never asked for more than `capacity` at once.
uint64_t window_bytes(const source *source, uint64_t capacity);

// Close it even if this fails.
bool window_open(window *window, source *source, uint64_t capacity, berth_error *error);
void window_close(window *window);

// Records the first failure. The macro is false, for `return window_fail(...)`.
void window_set_error(window *window, berth_code code, const char *format, ...) PRINTF_LIKE(3);
#define window_fail(...) (window_set_error(__VA_ARGS__), false)

static inline uint64_t window_offset(const window *window) {
    return window->start + (uint64_t)(window->at - window->buffer);
}

static inline size_t window_held(const window *window) {
    return (size_t)(window->end - window->at);
}

void window_seek(window *window, uint64_t offset);

// Reads on, growing if it must, until `wanted` bytes are held. False if fewer are left.
bool window_refill(window *window, size_t wanted);

static inline bool window_hold(window *window, size_t wanted) {
    return window_held(window) >= wanted || window_refill(window, wanted);
}

// Copies the next bytes out. Where there are too few it fails, and gives zeros.
bool window_read(window *window, void *bytes, size_t size);

// Steps over a UTF-8 byte order mark.
void window_skip_mark(window *window);
