#include "base/alloc.h"

#include "base/arith.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// A block's size is kept just before it, since the host's allocator wants it back.
static size_t *header_of(const void *block) {
    return (size_t *)((const char *)block - MEM_OVERHEAD);
}

void *mem_alloc(const berth_host *host, uint64_t size) {
    if (size > PTRDIFF_MAX - MEM_OVERHEAD)
        return NULL;
    size_t *header = host->allocator.allocate(host->allocator.user, (size_t)size + MEM_OVERHEAD);
    if (!header)
        return NULL;
    *header = (size_t)size;
    return (char *)header + MEM_OVERHEAD;
}

void *mem_zalloc(const berth_host *host, uint64_t size) {
    void *block = mem_alloc(host, size);
    return block ? memset(block, 0, (size_t)size) : NULL;
}

void *mem_resize(const berth_host *host, void *block, uint64_t size) {
    void *resized = mem_alloc(host, size);
    if (resized && block) {
        memcpy(resized, block, MIN((size_t)size, *header_of(block)));
        mem_free(host, block);
    }
    return resized;
}

void mem_free(const berth_host *host, const void *block) {
    if (block)
        host->allocator.release(host->allocator.user, header_of(block),
                                *header_of(block) + MEM_OVERHEAD);
}

char *mem_text(const berth_host *host, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = mem_alloc(host, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

// Formats into the arena if there is one, else into a block of its own.
static char *format_text(const berth_host *host, arena *arena, const char *format,
                         va_list arguments) {
    va_list measuring;
    va_copy(measuring, arguments);
    int length = vsnprintf(NULL, 0, format, measuring);
    va_end(measuring);
    if (length < 0)
        return NULL;
    size_t size = (size_t)length + 1;
    char *text = arena ? arena_alloc(arena, size) : mem_alloc(host, size);
    if (text)
        vsnprintf(text, size, format, arguments);
    return text;
}

char *mem_format(const berth_host *host, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_text(host, NULL, format, arguments);
    va_end(arguments);
    return text;
}

struct arena_chunk {
    struct arena_chunk *older;
    _Alignas(8) char bytes[];
};

enum {
    FIRST_CHUNK = 1 << 10,
    LARGEST_CHUNK = 1 << 20
};

void *arena_alloc(arena *arena, uint64_t size) {
    size = align_up(size, 8);
    if (!arena->newest || size > arena->capacity - arena->used) {
        uint64_t doubled = MIN(MAX((uint64_t)arena->capacity * 2, FIRST_CHUNK), LARGEST_CHUNK);
        uint64_t capacity = MAX(size, doubled);
        struct arena_chunk *chunk = mem_alloc(arena->host, sat_add(sizeof *chunk, capacity));
        if (!chunk)
            return NULL;
        chunk->older = arena->newest;
        arena->newest = chunk;
        arena->used = 0;
        arena->capacity = (size_t)capacity;
    }
    char *block = arena->newest->bytes + arena->used;
    arena->used += (size_t)size;
    return memset(block, 0, (size_t)size);
}

char *arena_text(arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, (uint64_t)length + 1);
    return copy && length ? memcpy(copy, text, length) : copy;
}

char *arena_format(arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_text(arena->host, arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(arena *arena) {
    while (arena->newest) {
        struct arena_chunk *chunk = arena->newest;
        arena->newest = chunk->older;
        mem_free(arena->host, chunk);
    }
    arena->used = arena->capacity = 0;
}
