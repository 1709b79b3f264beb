// The envelope of every file that berth keeps: a version, and a checksum for each block of its
// payload, so that any range is checked as it is read. docs/cooked-format.md specifies it.
#pragma once

#include "source/fingerprint.h"

#define SEALED_SIGNATURE \
    "\x89"               \
    "BERTH\r\n"

enum {
    SEALED_VERSION = 1,
    SEALED_BLOCK_BYTES = 16 << 10,
    SEALED_ALIGNMENT = 16, // of the payload, and of each part of it

    // Where the head has each field.
    SEALED_VERSION_AT = 8,
    SEALED_KIND_AT = 12,
    SEALED_SIZE_AT = 16,
    SEALED_FINGERPRINT_AT = 24,
    SEALED_CHECKSUMS_AT = 40,
};

typedef enum sealed_kind {
    SEALED_NOTHING,
    SEALED_MODEL,
    SEALED_PICTURE,
    SEALED_CACHE_ENTRY,
} sealed_kind;

// The kind of the file that starts so; SEALED_NOTHING if it is not sealed. What is cut short or of
// no known kind is taken for a model, so that opening it says what is wrong.
sealed_kind sealed_recognise(const uint8_t *start, size_t size);

// The bytes before a payload of this size.
uint64_t sealed_head_bytes(uint64_t payload_bytes);

// The payload, under the file's name. `print` may be NULL. Errors give the cause alone.
source *sealed_open(source *file, sealed_kind kind, fingerprint *print, berth_error *error);

// Reads a range at once and serves it from memory. Call it once, before the payload is shared.
bool sealed_hold(source *payload, uint64_t offset, uint64_t size, berth_error *error);

// The most that sealed_open and one reader of the payload hold.
uint64_t sealed_open_bytes(const source *file);
