#include "asset/window.h"

#include "base/arith.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

uint64_t window_bytes(const source *source, uint64_t capacity) {
    return source_reader_bytes(source) + capacity + 1 + MEM_OVERHEAD;
}

static void empty_at(window *window, uint64_t offset) {
    window->start = offset;
    window->at = window->end = window->buffer;
    window->buffer[0] = 0;
}

static bool give_up(window *window) {
    window->failed = true;
    empty_at(window, window_offset(window));
    return false;
}

bool window_open(window *window, source *source, uint64_t capacity, berth_error *error) {
    capacity = MIN(capacity, source_size(source));
    *window = (struct window){.error = error,
                              .host = source_host(source),
                              .capacity = (size_t)capacity,
                              .limit = source_size(source)};
    window->buffer = mem_alloc(window->host, capacity + 1);
    if (!window->buffer)
        return fail_memory(error);
    empty_at(window, 0);
    window->reader = reader_open(source, error);
    return window->reader;
}

void window_close(window *window) {
    reader_close(window->reader);
    mem_free(window->host, window->buffer);
}

void window_set_error(window *window, berth_code code, const char *format, ...) {
    if (window->failed)
        return;
    berth_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    error_set(window->error, code, "%s", cause.message);
    give_up(window);
}

void window_seek(window *window, uint64_t offset) {
    if (offset >= window->start &&
        offset - window->start <= (uint64_t)(window->end - window->buffer))
        window->at = window->buffer + (offset - window->start);
    else
        empty_at(window, offset);
}

bool window_refill(window *window, size_t wanted) {
    uint64_t offset = window_offset(window);
    uint64_t left = sat_sub(window->limit, offset);
    size_t held = window_held(window);
    if (window->failed || held >= left)
        return held >= wanted;

    char *buffer = window->buffer;
    if (MIN(wanted, left) > window->capacity) {
        size_t capacity = (size_t)MIN(MAX(wanted, (uint64_t)window->capacity * 2), left);
        buffer = mem_alloc(window->host, (uint64_t)capacity + 1);
        if (!buffer)
            return window_fail(window, BERTH_ERROR_MEMORY, "out of memory");
        window->capacity = capacity;
    }
    memmove(buffer, window->at, held);
    if (buffer != window->buffer)
        mem_free(window->host, window->buffer);
    size_t size = (size_t)MIN(window->capacity, left);
    window->at = window->buffer = buffer;
    window->end = buffer + size;
    window->start = offset;
    buffer[size] = 0;
    if (!reader_read(window->reader, offset + held, buffer + held, size - held, window->error))
        return give_up(window);
    return size >= wanted;
}

bool window_read(window *window, void *bytes, size_t size) {
    size_t held = window_held(window);
    if (size > held && size > window->capacity && !window->failed) {
        uint64_t offset = window_offset(window);
        memcpy(bytes, window->at, held);
        empty_at(window, sat_add(offset, size));
        if (reader_read(window->reader, offset + held, (char *)bytes + held, size - held,
                        window->error))
            return true;
        give_up(window);
    } else if (window_hold(window, size)) {
        memcpy(bytes, window->at, size);
        window->at += size;
        return true;
    }
    memset(bytes, 0, size);
    return window_fail(window, BERTH_ERROR_CORRUPT, "truncated");
}

void window_skip_mark(window *window) {
    if (window_hold(window, 3) && memcmp(window->at, "\xef\xbb\xbf", 3) == 0)
        window->at += 3;
}
