// Fields as stored bytes, little-endian and unpadded. A wire either writes or reads, so that one
// function states a record for both. After a failure it reads zeros, and it need be asked only at
// the end. Writing changes nothing that it is given.
#pragma once

#include "base/array.h"
#include "source/source.h"

// To write, zero it and set `host`.
typedef struct wire {
    const berth_host *host;
    bool reading;
    arena *arena; // for the texts and lists that are read
    ARRAY(uint8_t) bytes;
    size_t at; // of reading
    berth_code failure;
} wire;

// Reads a range into a new wire. Free it also if this fails.
bool wire_load(wire *wire, reader *reader, uint64_t offset, uint64_t size, arena *arena,
               berth_error *error);
void wire_free(wire *wire);

// Whether all went well and, when reading, all was read. `what` names the record.
bool wire_check(const wire *wire, const char *what, berth_error *error);

// Fails unless the rule holds. Returns whether all has gone well so far.
bool wire_expect(wire *wire, bool holds);

void wire_bytes(wire *wire, void *bytes, size_t size);
void wire_bool(wire *wire, bool *value);
void wire_u16(wire *wire, uint16_t *value);
void wire_u32(wire *wire, uint32_t *value);
void wire_u64(wire *wire, uint64_t *value);

// `size` is the bytes of some floats, which are read as finite; or of one that may be infinite.
void wire_floats(wire *wire, void *floats, size_t size);
void wire_unbounded(wire *wire, float *value);
#define WIRE_FLOATS(wire, field) wire_floats(wire, &(field), sizeof(field))

// A number below `count`; for the second, or UINT32_MAX for none.
void wire_index(wire *wire, uint32_t *index, size_t count);
void wire_index_or_none(wire *wire, uint32_t *index, size_t count);

// A field of any integer type, in one byte. It is at most `last`.
uint8_t wire_small(wire *wire, uint32_t value, uint32_t last);
#define WIRE_SMALL(wire, field, last)                              \
    do {                                                           \
        uint8_t small = wire_small(wire, (uint32_t)(field), last); \
        if ((wire)->reading)                                       \
            (field) = small;                                       \
    } while (0)

void wire_text(wire *wire, const char **text);
void wire_text_or_null(wire *wire, const char **text);

// A count of items that follow, each of at least `least_bytes`. That bounds what a file can have
// allocated.
void wire_count(wire *wire, uint32_t *count, size_t least_bytes);

// The list to write from, or a zeroed one to read into. NULL after a failure, and for no items.
void *wire_list(wire *wire, const void *items, uint32_t count, size_t item_size);

// The count of an ARRAY, which reading gives that many zeroed items. The array was empty.
void *wire_array(wire *wire, void *items, size_t *count, size_t *capacity, size_t item_size,
                 size_t least_bytes);
#define WIRE_ARRAY(wire, array, least_bytes)                                               \
    do {                                                                                   \
        void *items = wire_array(wire, (void *)(array)->items, &(array)->count,            \
                                 &(array)->capacity, sizeof *(array)->items, least_bytes); \
        if ((wire)->reading)                                                               \
            (array)->items = items;                                                        \
    } while (0)
