// What each kind of source implements.
#pragma once

#include "source/source.h"

#include <stdatomic.h>

// Each reader has `state_bytes` of zeroed state. Ranges are in bounds and not empty. All but `read`
// may be NULL; `close` is called only after `open` has succeeded.
typedef struct source_kind {
    size_t state_bytes;
    bool (*open)(source *source, void *state, berth_error *error);
    bool (*read)(source *source, void *state, uint64_t offset, void *bytes, size_t size,
                 berth_error *error);
    void (*close)(source *source, void *state);
    void (*destroy)(source *source);
    // As reader_verify, through about VERIFIED_AT_ONCE bytes.
    bool (*verify)(source *source, void *state, bool *done, berth_error *error);
    // The reader underneath, where one read may take any number of that one's.
    reader *(*input)(void *state);
} source_kind;

#define VERIFIED_AT_ONCE (256 * BERTH_KIB)

#define fail_entry_checksum(error) \
    fail(error, BERTH_ERROR_CORRUPT, "the zip entry fails its checksum")

// A kind with more to keep puts this first in a struct of its own.
struct source {
    atomic_size_t references;
    const source_kind *kind; // NULL for a slice
    const berth_host *host;
    uint64_t size, reader_bytes;
    const char *name, *key;
    const uint8_t *memory;
    bool changes_unseen;
    uint64_t stamp; // of a file: with its key, it changes whenever its bytes do. 0 if nothing does
    bool keyed_by_content;
    bool checks_parent; // it is its parent's bytes, with a checksum
    bool forward_only;  // reading backwards is costly
    source *parent;     // what it is cut or decoded from; a slice's parent is never a slice
    uint64_t offset;    // of a slice in its parent
    // Where references in it are looked up; NULL if it was not found in a volume.
    struct volume *volume;
    const char *path;
};

typedef struct source_desc {
    const source_kind *kind;
    size_t struct_bytes; // sizeof(source) by default
    uint64_t size;
    const char *name, *key;
    // The host comes from the first of these three that is set.
    struct volume *volume;
    source *parent;
    const berth_host *host;
    const char *path;
} source_desc;

// Copies the strings, retains the parent and the volume, and zeroes the kind's own fields.
source *source_create(const source_desc *desc, berth_error *error);

// Each of these takes its name and place from `desc`.
source *source_create_slice(source_desc desc, source *parent, uint64_t offset, berth_error *error);
source *source_create_borrowed(source_desc desc, const void *bytes, berth_error *error);
source *source_create_inflated(source_desc desc, source *deflated, uint32_t crc,
                               berth_error *error);
source *source_create_stored(source_desc desc, source *pack, uint64_t offset, uint32_t crc,
                             berth_error *error);
