// Sizes in units of 2^20 bytes, written the same in every locale.
#pragma once

#include <berth/base.h>

#include <inttypes.h>
#include <stdio.h>

typedef struct size_text {
    char text[20];
} size_text;

// To the nearest tenth.
static inline size_text megabytes(uint64_t bytes) {
    uint64_t tenths = bytes / BERTH_MIB * 10 + (bytes % BERTH_MIB * 10 + BERTH_MIB / 2) / BERTH_MIB;
    size_text size;
    snprintf(size.text, sizeof size.text, "%" PRIu64 ".%" PRIu64, tenths / 10, tenths % 10);
    return size;
}

// Without the fraction, where there is none.
static inline size_text round_megabytes(uint64_t bytes) {
    if (bytes % BERTH_MIB)
        return megabytes(bytes);
    size_text size;
    snprintf(size.text, sizeof size.text, "%" PRIu64, bytes / BERTH_MIB);
    return size;
}
