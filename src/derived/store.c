#include "derived/store.h"

#include "base/arith.h"
#include "os/temporary.h"

#include <inttypes.h>

#define FIRST_EXTENT (UINT64_C(4) << 10)
#define LAST_SIZE (STORE_EXTENT_SIZES - 1)
#define LARGEST_EXTENT (FIRST_EXTENT << LAST_SIZE)

void store_init(derived_store *store, const berth_host *host, uint64_t cap) {
    *store = (derived_store){.host = host, .cap = cap};
    os_mutex_init(&store->lock);
}

void store_destroy(derived_store *store) {
    if (store->has_file)
        os_file_close(store->file);
    for (size_t size = 0; size < STORE_EXTENT_SIZES; size++)
        array_free(store->host, &store->unused[size]);
    os_mutex_destroy(&store->lock);
}

uint64_t store_used_bytes(derived_store *store) {
    os_mutex_lock(&store->lock);
    uint64_t bytes = store->used_bytes;
    os_mutex_unlock(&store->lock);
    return bytes;
}

// A record's extents double in size until they reach the largest.
static size_t size_of_extent(size_t extent) {
    return MIN(extent, LAST_SIZE);
}

typedef struct spot {
    size_t extent;
    uint64_t within, left;
} spot;

static spot find_spot(uint64_t offset) {
    size_t extent = 0;
    for (; extent < LAST_SIZE && offset >= FIRST_EXTENT << extent; extent++)
        offset -= FIRST_EXTENT << extent;
    uint64_t bytes = FIRST_EXTENT << extent;
    return (spot){extent + (size_t)(offset / bytes), offset % bytes, bytes - offset % bytes};
}

// Under the lock.
static bool take_extent(derived_store *store, size_t size, uint64_t *offset, berth_error *error) {
    uint64_t bytes = FIRST_EXTENT << size;
    if (!store->has_file && !(store->has_file = os_temporary_create(&store->file, error)))
        return false;
    if (store->unused[size].count) {
        *offset = store->unused[size].items[--store->unused[size].count];
    } else if (range_within(store->end, bytes, store->cap)) {
        *offset = store->end;
        store->end += bytes;
    } else {
        return fail(error, BERTH_ERROR_LIMIT,
                    "the store of derived data is full (derived_limit is %" PRIu64 " bytes)",
                    store->cap);
    }
    store->used_bytes += bytes;
    return true;
}

static bool extend(store_record *record, berth_error *error) {
    derived_store *store = record->store;
    extent_list *extents = &record->extents;
    if (!array_reserve(store->host, extents, extents->count + 1))
        return fail_memory(error);
    os_mutex_lock(&store->lock);
    bool taken =
        take_extent(store, size_of_extent(extents->count), &extents->items[extents->count], error);
    os_mutex_unlock(&store->lock);
    extents->count += taken;
    return taken;
}

bool store_grow(store_record *record, uint64_t size, berth_error *error) {
    while (size && find_spot(record->size + size - 1).extent >= record->extents.count)
        if (!extend(record, error))
            return false;
    record->size += size;
    return true;
}

bool store_write(store_record *record, uint64_t offset, const void *bytes, size_t size,
                 berth_error *error) {
    for (size_t done = 0, part; done < size; done += part) {
        spot at = find_spot(offset + done);
        part = (size_t)MIN(size - done, at.left);
        if (!os_temporary_write(record->store->file, record->extents.items[at.extent] + at.within,
                                (const uint8_t *)bytes + done, part, error))
            return false;
    }
    return true;
}

bool store_append(store_record *record, const void *bytes, size_t size, berth_error *error) {
    return store_grow(record, size, error) &&
           store_write(record, record->size - size, bytes, size, error);
}

bool store_read(const store_record *record, uint64_t offset, void *bytes, size_t size,
                berth_error *error) {
    for (size_t done = 0, got; done < size; done += got) {
        spot at = find_spot(offset + done);
        if (!os_file_read(record->store->file, record->extents.items[at.extent] + at.within,
                          (uint8_t *)bytes + done, (size_t)MIN(size - done, at.left), &got, error))
            return false;
        if (!got)
            return fail(error, BERTH_ERROR_IO, "the store of derived data was cut short");
    }
    return true;
}

void store_drop(store_record *record) {
    derived_store *store = record->store;
    if (!record->extents.items)
        return;
    os_mutex_lock(&store->lock);
    for (size_t i = 0; i < record->extents.count; i++) {
        size_t size = size_of_extent(i);
        // Without the memory to list it, an extent lies idle until the store is empty.
        (void)array_push(store->host, &store->unused[size], record->extents.items[i]);
        store->used_bytes -= FIRST_EXTENT << size;
    }
    if (!store->used_bytes) {
        store->end = 0;
        for (size_t size = 0; size < STORE_EXTENT_SIZES; size++)
            array_free(store->host, &store->unused[size]);
    }
    os_mutex_unlock(&store->lock);
    array_free(store->host, &record->extents);
    record->size = 0;
}

uint64_t store_record_memory(uint64_t size) {
    // A list that doubles holds three times its items while it moves.
    return 4 * (size / LARGEST_EXTENT + 16 * STORE_EXTENT_SIZES) * sizeof(uint64_t);
}
