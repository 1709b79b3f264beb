#include "image/window.h"

#include "base/arith.h"
#include "base/error.h"

#include <string.h>

size_t window_held(const file_window *window, uint64_t offset) {
    return offset < window->start ? 0 : (size_t)sat_sub(window->start + window->filled, offset);
}

uint8_t *window_at(file_window *window, uint64_t offset, size_t size, berth_error *error) {
    size_t held = window_held(window, offset);
    if (held && held >= size)
        return window->bytes + (offset - window->start);
    if (!range_within(offset, size, window->file_bytes)) {
        error_set(error, BERTH_ERROR_CORRUPT, "truncated");
        return NULL;
    }
    if (held)
        memmove(window->bytes, window->bytes + (offset - window->start), held);
    window->start = offset;
    window->filled = held;
    size_t wanted = (size_t)MIN(window->capacity, window->file_bytes - offset);
    if (!reader_read(window->reader, offset + held, window->bytes + held, wanted - held, error))
        return NULL;
    window->filled = wanted;
    return window->bytes;
}
