// Where derived data is kept: one unnamed temporary file with a cap, made when it is first written.
// The store is safe from any thread.
#pragma once

#include "base/array.h"
#include "os/file.h"
#include "os/thread.h"

// Records take room in extents of 4 KiB, 8 KiB and so on up to 4 MiB.
#define STORE_EXTENT_SIZES 11

typedef ARRAY(uint64_t) extent_list; // offsets in the file

typedef struct derived_store {
    const berth_host *host;
    uint64_t cap;
    os_mutex lock;
    os_file file;
    bool has_file;
    uint64_t end;        // of the extents ever given out
    uint64_t used_bytes; // by records
    extent_list unused[STORE_EXTENT_SIZES];
} derived_store;

void store_init(derived_store *store, const berth_host *host, uint64_t cap);
void store_destroy(derived_store *store); // after its records
uint64_t store_used_bytes(derived_store *store);

// Bytes that are appended by one thread, and then read by any number. Zero it and set `store`.
typedef struct store_record {
    derived_store *store;
    uint64_t size;
    extent_list extents;
} store_record;

// A full store is BERTH_ERROR_LIMIT. After any failure the record is fit only to be dropped.
bool store_append(store_record *record, const void *bytes, size_t size, berth_error *error);

// Lengthens it by bytes that are unspecified until they are written.
bool store_grow(store_record *record, uint64_t size, berth_error *error);
bool store_write(store_record *record, uint64_t offset, const void *bytes, size_t size,
                 berth_error *error);

// The range must lie within the record. Never reads `bytes`, which may be staging.
bool store_read(const store_record *record, uint64_t offset, void *bytes, size_t size,
                berth_error *error);

// Gives its room back and leaves it empty. It does no I/O.
void store_drop(store_record *record);

// The most memory that a record of this size holds, or leaves in the store when it is dropped.
uint64_t store_record_memory(uint64_t size);
