#include "import/scanner.h"

#include "base/arith.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

uint64_t scanner_bytes(const source *source, uint64_t capacity) {
    return source_reader_bytes(source) + capacity + 1 + MEM_OVERHEAD;
}

static void empty_at(scanner *scanner, uint64_t offset) {
    scanner->start = offset;
    scanner->at = scanner->end = scanner->buffer;
    scanner->buffer[0] = 0;
}

static bool give_up(scanner *scanner) {
    scanner->failed = true;
    empty_at(scanner, scanner_offset(scanner));
    return false;
}

bool scanner_open(scanner *scanner, source *source, uint64_t capacity, const cancel_flag *cancel,
                  berth_error *error) {
    capacity = MIN(capacity, source_size(source));
    *scanner = (struct scanner){.error = error,
                                .host = source_host(source),
                                .capacity = (size_t)capacity,
                                .limit = source_size(source)};
    scanner->buffer = mem_alloc(scanner->host, capacity + 1);
    if (!scanner->buffer)
        return fail_memory(error);
    empty_at(scanner, 0);
    scanner->reader = reader_open_cancellable(source, cancel, error);
    return scanner->reader;
}

void scanner_close(scanner *scanner) {
    reader_close(scanner->reader);
    mem_free(scanner->host, scanner->buffer);
}

void scanner_set_error(scanner *scanner, berth_code code, const char *format, ...) {
    if (scanner->failed)
        return;
    berth_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    error_set(scanner->error, code, "%s", cause.message);
    give_up(scanner);
}

void scanner_seek(scanner *scanner, uint64_t offset) {
    if (offset >= scanner->start &&
        offset - scanner->start <= (uint64_t)(scanner->end - scanner->buffer))
        scanner->at = scanner->buffer + (offset - scanner->start);
    else
        empty_at(scanner, offset);
}

bool scanner_refill(scanner *scanner, size_t wanted) {
    uint64_t offset = scanner_offset(scanner);
    uint64_t left = sat_sub(scanner->limit, offset);
    size_t held = scanner_held(scanner);
    if (scanner->failed || held >= left)
        return held >= wanted;

    char *buffer = scanner->buffer;
    if (MIN(wanted, left) > scanner->capacity) {
        size_t capacity = (size_t)MIN(MAX(wanted, (uint64_t)scanner->capacity * 2), left);
        buffer = mem_alloc(scanner->host, (uint64_t)capacity + 1);
        if (!buffer)
            return scanner_fail(scanner, BERTH_ERROR_MEMORY, "out of memory");
        scanner->capacity = capacity;
    }
    memmove(buffer, scanner->at, held);
    if (buffer != scanner->buffer)
        mem_free(scanner->host, scanner->buffer);
    size_t size = (size_t)MIN(scanner->capacity, left);
    scanner->at = scanner->buffer = buffer;
    scanner->end = buffer + size;
    scanner->start = offset;
    buffer[size] = 0;
    if (!reader_read(scanner->reader, offset + held, buffer + held, size - held, scanner->error))
        return give_up(scanner);
    return size >= wanted;
}

bool scanner_read(scanner *scanner, void *bytes, size_t size) {
    size_t held = scanner_held(scanner);
    if (size > held && size > scanner->capacity && !scanner->failed) {
        uint64_t offset = scanner_offset(scanner);
        memcpy(bytes, scanner->at, held);
        empty_at(scanner, sat_add(offset, size));
        if (reader_read(scanner->reader, offset + held, (char *)bytes + held, size - held,
                        scanner->error))
            return true;
        give_up(scanner);
    } else if (scanner_hold(scanner, size)) {
        memcpy(bytes, scanner->at, size);
        scanner->at += size;
        return true;
    }
    memset(bytes, 0, size);
    return scanner_fail(scanner, BERTH_ERROR_CORRUPT, "truncated");
}

void scanner_skip_mark(scanner *scanner) {
    if (scanner_hold(scanner, 3) && memcmp(scanner->at, "\xef\xbb\xbf", 3) == 0)
        scanner->at += 3;
}
