#include "derived/wire.h"

#include "base/arith.h"

#include <float.h>
#include <math.h>
#include <string.h>

bool wire_load(wire *self, reader *reader, uint64_t offset, uint64_t size, arena *arena,
               berth_error *error) {
    *self = (wire){arena->host, true, arena, {mem_alloc(arena->host, size), (size_t)size}};
    return self->bytes.items ? reader_read(reader, offset, self->bytes.items, (size_t)size, error)
                             : fail_memory(error);
}

void wire_free(wire *wire) {
    if (wire->host)
        array_free(wire->host, &wire->bytes);
}

bool wire_check(const wire *wire, const char *what, berth_error *error) {
    if (wire->failure == BERTH_ERROR_MEMORY)
        return fail_memory(error);
    return (!wire->failure && (!wire->reading || wire->at == wire->bytes.count)) ||
           fail(error, BERTH_ERROR_CORRUPT, "%s breaks the rules of the cooked format", what);
}

static bool require(wire *wire, bool holds, berth_code failure) {
    if (!holds && !wire->failure)
        wire->failure = failure;
    return holds && !wire->failure;
}

bool wire_expect(wire *wire, bool holds) {
    return require(wire, holds, BERTH_ERROR_CORRUPT);
}

// NULL after a failure.
static uint8_t *advance(wire *wire, size_t size) {
    size_t *at = wire->reading ? &wire->at : &wire->bytes.count;
    if (wire->reading ? !wire_expect(wire, size <= wire->bytes.count - *at)
                      : !require(wire, array_reserve(wire->host, &wire->bytes, *at + size + 1),
                                 BERTH_ERROR_MEMORY))
        return NULL;
    *at += size;
    return wire->bytes.items + (*at - size);
}

void wire_bytes(wire *wire, void *bytes, size_t size) {
    uint8_t *place = advance(wire, size);
    if (place)
        memcpy(wire->reading ? bytes : place, wire->reading ? place : bytes, size);
    else if (wire->reading)
        memset(bytes, 0, size);
}

static uint32_t pass_u32(wire *wire, uint32_t value) {
    uint8_t *place = advance(wire, sizeof value);
    if (wire->reading)
        return place ? load_le32(place) : 0;
    if (place)
        store_le32(place, value);
    return value;
}

uint8_t wire_small(wire *wire, uint32_t value, uint32_t last) {
    uint8_t small = (uint8_t)value;
    wire_bytes(wire, &small, 1);
    return wire_expect(wire, (wire->reading ? small : value) <= last) ? small : 0;
}

void wire_bool(wire *wire, bool *value) {
    WIRE_SMALL(wire, *value, 1);
}

void wire_u16(wire *wire, uint16_t *value) {
    uint8_t bytes[] = {(uint8_t)*value, (uint8_t)(*value >> 8)};
    wire_bytes(wire, bytes, sizeof bytes);
    if (wire->reading)
        *value = load_le16(bytes);
}

void wire_u32(wire *wire, uint32_t *value) {
    uint32_t passed = pass_u32(wire, *value);
    if (wire->reading)
        *value = passed;
}

void wire_u64(wire *wire, uint64_t *value) {
    uint64_t low = pass_u32(wire, (uint32_t)*value),
             high = pass_u32(wire, (uint32_t)(*value >> 32));
    if (wire->reading)
        *value = high << 32 | low;
}

static void pass_float(wire *wire, float *value, float most) {
    uint32_t bits;
    memcpy(&bits, value, sizeof bits);
    bits = pass_u32(wire, bits);
    if (!wire->reading)
        return;
    memcpy(value, &bits, sizeof bits);
    if (!(fabsf(*value) <= most))
        *value = isnan(*value) ? 0 : copysignf(most, *value);
}

void wire_floats(wire *wire, void *floats, size_t size) {
    for (size_t i = 0; i < size / sizeof(float); i++)
        pass_float(wire, (float *)floats + i, FLT_MAX);
}

void wire_unbounded(wire *wire, float *value) {
    pass_float(wire, value, INFINITY);
}

void wire_index(wire *wire, uint32_t *index, size_t count) {
    wire_u32(wire, index);
    wire_expect(wire, *index < count);
}

void wire_index_or_none(wire *wire, uint32_t *index, size_t count) {
    wire_u32(wire, index);
    wire_expect(wire, *index < count || *index == UINT32_MAX);
}

void wire_text_or_null(wire *wire, const char **text) {
    size_t own = wire->reading ? 0 : *text ? strlen(*text) : UINT32_MAX;
    uint32_t length = pass_u32(wire, (uint32_t)own);
    uint8_t *place = length == UINT32_MAX ? NULL : advance(wire, length);
    if (!wire->reading) {
        if (place && *text)
            memcpy(place, *text, length);
        return;
    }
    *text = !place ? NULL : length ? arena_text(wire->arena, (char *)place, length) : "";
    require(wire, *text || !place, BERTH_ERROR_MEMORY);
}

void wire_text(wire *wire, const char **text) {
    const char *passed = OR_DEFAULT(*text, "");
    wire_text_or_null(wire, &passed);
    if (wire->reading)
        *text = wire_expect(wire, passed) ? passed : "";
}

void wire_count(wire *wire, uint32_t *count, size_t least_bytes) {
    wire_u32(wire, count);
    if (wire->reading && !wire_expect(wire, *count <= (wire->bytes.count - wire->at) / least_bytes))
        *count = 0;
}

void *wire_list(wire *wire, const void *items, uint32_t count, size_t item_size) {
    if (!count || wire->failure)
        return NULL;
    void *list =
        wire->reading ? arena_alloc(wire->arena, (uint64_t)count * item_size) : (void *)items;
    require(wire, list, BERTH_ERROR_MEMORY);
    return list;
}

void *wire_array(wire *wire, void *items, size_t *count, size_t *capacity, size_t item_size,
                 size_t least_bytes) {
    uint32_t passed = (uint32_t)*count;
    wire_count(wire, &passed, least_bytes);
    if (!wire->reading || !passed)
        return items;
    items = mem_zalloc(wire->host, (uint64_t)passed * item_size);
    if (require(wire, items, BERTH_ERROR_MEMORY))
        *count = *capacity = passed;
    return items;
}
