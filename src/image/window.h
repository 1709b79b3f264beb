// A buffer that slides along a file, so that parsing it takes few reads, all of them forwards.
#pragma once

#include "source/source.h"

typedef struct file_window {
    reader *reader;
    uint64_t file_bytes;
    uint8_t *bytes;
    size_t capacity;
    uint64_t start; // the offset of bytes[0]
    size_t filled;
} file_window;

// The `size` bytes at `offset`, which last until the next call. `size` is within the capacity.
uint8_t *window_at(file_window *window, uint64_t offset, size_t size, berth_error *error);

// How many bytes the window holds from an `offset` that was just asked for.
size_t window_held(const file_window *window, uint64_t offset);
