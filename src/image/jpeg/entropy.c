#include "image/jpeg/entropy.h"

#include "base/arith.h"
#include "base/error.h"
#include "image/jpeg/markers.h"

#include <string.h>

enum {
    INDEX_COUNT = 1 << HUFFMAN_INDEX_BITS,
    COEFFICIENTS = 64,
    SIXTEEN_ZEROS = 0xf0,
    NO_LEAP = UINT8_MAX,
    // A refill leaves at least 56 bits, and a leap takes at most 12 and 15.
    LEAPS_PER_REFILL = 2,
};

// ---- Tables

bool huffman_define(huffman_table *table, const uint8_t counts[HUFFMAN_LONGEST],
                    const uint8_t *symbols) {
    memset(table, 0, sizeof *table);
    uint32_t code = 0, defined = 0;
    for (uint32_t length = 1; length <= HUFFMAN_LONGEST; length++, code *= 2) {
        if (code + counts[length - 1] > 1U << length)
            return false;
        table->shifts[length] = (int32_t)defined - (int32_t)code;
        for (uint32_t i = 0; i < counts[length - 1]; i++, code++, defined++) {
            table->symbols[defined] = symbols[defined];
            uint32_t span = INDEX_COUNT >> length;
            for (uint32_t index = code * span; index < (code + 1) * span; index++)
                table->first[index] = (uint16_t)(length << 8 | symbols[defined]);
        }
        table->ends[length] = code << (HUFFMAN_LONGEST - length);
    }
    return table->defined = true;
}

// An AC symbol is a run of zeros, and the count of extra bits that give the coefficient after it.
static uint32_t coefficients_of(uint32_t symbol) {
    return symbol & 15 || symbol == SIXTEEN_ZEROS ? (symbol >> 4) + 1 : COEFFICIENTS;
}

void huffman_find_leaps(ac_table *table) {
    for (uint32_t index = 0; index < INDEX_COUNT; index++) {
        leap found = {0, NO_LEAP, NO_LEAP};
        for (uint32_t bits = 0, passed = 0; bits < HUFFMAN_INDEX_BITS && passed < COEFFICIENTS;) {
            uint32_t entry = table->codes.first[(index << bits) % INDEX_COUNT];
            if (!entry || bits + (entry >> 8) > HUFFMAN_INDEX_BITS)
                break;
            bits += (entry >> 8) + (entry & 15);
            found = (leap){(uint8_t)bits, (uint8_t)(passed + coefficients_of(entry & 255)),
                           (uint8_t)passed};
            passed = found.coefficients;
        }
        table->leaps[index] = found;
    }
}

// ---- Bytes

void entropy_start(entropy_reader *reader, file_excerpt *file, uint64_t offset) {
    reader->file = file;
    reader->offset = offset;
    reader->at_marker = false;
    reader->cursor = (bit_cursor){reader->held};
    reader->end = reader->held;
}

// Takes what the excerpt holds, as far as there is room, and drops the zero after each 0xff.
static bool unstuff(entropy_reader *self, berth_error *error) {
    file_excerpt *file = self->file;
    self->at_marker = !range_within(self->offset, 2, file->file_bytes);
    if (self->at_marker)
        return true;
    const uint8_t *start = excerpt_at(file, self->offset, 2, error), *at = start;
    if (!start)
        return false;
    size_t room = (size_t)(self->held + ENTROPY_HELD_BYTES - self->end);
    const uint8_t *last = start + MIN(excerpt_held(file, self->offset) - 1, room);
    while (at < last && !self->at_marker) {
        const uint8_t *mark = memchr(at, 0xff, (size_t)(last - at));
        size_t size = (size_t)(OR_DEFAULT(mark, last) - at);
        self->end = (uint8_t *)memcpy(self->end, at, size) + size;
        at += size;
        self->at_marker = mark && mark[1];
        if (mark && !mark[1]) {
            *self->end++ = 0xff;
            at += 2;
        }
    }
    self->offset += (uint64_t)(at - start);
    return true;
}

static bool hold_more(entropy_reader *self, berth_error *error) {
    size_t left = (size_t)(self->end - self->cursor.next);
    self->cursor.next = memmove(self->held, self->cursor.next, left);
    self->end = self->held + left;
    while (!self->at_marker && self->end < self->held + ENTROPY_BLOCK_BYTES)
        if (!unstuff(self, error))
            return false;
    memset(self->end, 0, ENTROPY_BLOCK_BYTES);
    return true;
}

bool entropy_restart(entropy_reader *reader, berth_error *error) {
    for (;; reader->offset++) {
        const uint8_t *marker = excerpt_at(reader->file, reader->offset, 2, error);
        if (!marker)
            return false;
        if (marker[0] == 0xff && marker_is_restart(marker[1]))
            break;
        if (marker[0] != 0xff || marker[1] != 0xff)
            return fail(error, BERTH_ERROR_CORRUPT, "a restart marker is missing");
    }
    entropy_start(reader, reader->file, reader->offset + 2);
    return true;
}

// ---- Bits

// Bits past `count` are the stream's own, so the next refill only sets them again.
static inline void refill(bit_cursor *at) {
    at->bits |= ((uint64_t)load_be32(at->next) << 32 | load_be32(at->next + 4)) >> at->count;
    at->next += (63 - at->count) / 8;
    at->count |= 56;
}

static inline void consume(bit_cursor *at, uint32_t count) {
    at->bits <<= count;
    at->count -= count;
}

// Negative if the bits are no code.
static inline int read_symbol(bit_cursor *at, const huffman_table *table) {
    refill(at);
    uint32_t entry = table->first[at->bits >> (64 - HUFFMAN_INDEX_BITS)];
    for (uint32_t length = HUFFMAN_INDEX_BITS + 1; !entry; length++) {
        if (length > HUFFMAN_LONGEST)
            return -1;
        if (at->bits >> (64 - HUFFMAN_LONGEST) < table->ends[length])
            entry = length << 8 |
                    table->symbols[(int32_t)(at->bits >> (64 - length)) + table->shifts[length]];
    }
    consume(at, entry >> 8);
    return (int)(entry & 255);
}

static inline bool pass_coefficients(bit_cursor *at, const ac_table *table) {
    for (uint32_t passed = 1; passed < COEFFICIENTS;) {
        refill(at);
        leap next;
        int leaps = 0;
        for (; leaps < LEAPS_PER_REFILL; leaps++) {
            next = table->leaps[at->bits >> (64 - HUFFMAN_INDEX_BITS)];
            if (passed + next.coefficients >= COEFFICIENTS)
                break;
            passed += next.coefficients;
            consume(at, next.bits);
        }
        if (leaps == LEAPS_PER_REFILL)
            continue;
        if (passed + next.before_last < COEFFICIENTS) {
            consume(at, next.bits);
            break;
        }
        // The code is a long one, or the leap would go on into the next block.
        int symbol = read_symbol(at, &table->codes);
        if (symbol < 0)
            return false;
        consume(at, (uint32_t)symbol & 15);
        passed += coefficients_of((uint32_t)symbol);
    }
    return true;
}

bool entropy_read_block(entropy_reader *reader, const huffman_table *differences,
                        const ac_table *ac, uint32_t *dc, berth_error *error) {
    if (!reader->at_marker && reader->end - reader->cursor.next < ENTROPY_BLOCK_BYTES &&
        !hold_more(reader, error))
        return false;
    bit_cursor at = reader->cursor;
    int size = read_symbol(&at, differences);
    if (size > 0 && size < 16) {
        // Those that start with a zero are negative.
        uint32_t bits = (uint32_t)(at.bits >> (64 - size));
        *dc += bits - (at.bits >> 63 ? 0 : (1U << size) - 1);
        consume(&at, (uint32_t)size);
    }
    if (size < 0 || size > 15 || (ac && !pass_coefficients(&at, ac)))
        return fail(error, BERTH_ERROR_CORRUPT, "its image data is corrupt");
    reader->cursor = at;
    return (at.next - reader->end) * 8 <= (ptrdiff_t)at.count ||
           fail(error, BERTH_ERROR_CORRUPT, "truncated");
}
