// A JPEG's Huffman-coded data, read for each block's DC coefficient alone. The others are stepped
// over several at a time, which libjpeg has no way to do.
#pragma once

#include "image/excerpt.h"

enum {
    HUFFMAN_LONGEST = 16,
    HUFFMAN_INDEX_BITS = 12,
    ENTROPY_HELD_BYTES = 8 << 10,
    // A block's codes and their extra bits at their longest, and what a refill reads ahead.
    ENTROPY_BLOCK_BYTES = 64 * 4 + 32,
};

typedef struct huffman_table {
    bool defined;
    uint16_t first[1 << HUFFMAN_INDEX_BITS]; // a length times 256 and a symbol; 0 if it is longer
    // For each length: where its codes end, as 16 bits, and what leads from a code to its symbol.
    uint32_t ends[HUFFMAN_LONGEST + 1];
    int32_t shifts[HUFFMAN_LONGEST + 1];
    uint8_t symbols[256];
} huffman_table;

// What all the AC codes that lie within the next few bits come to.
typedef struct leap {
    uint8_t bits;
    uint8_t coefficients; // 64 more with the end of the block
    uint8_t before_last;  // the coefficients of all but the last code
    uint8_t unused;
} leap;

typedef struct ac_table {
    huffman_table codes;
    leap leaps[1 << HUFFMAN_INDEX_BITS];
} ac_table;

// `symbols` has as many as `counts` add up to, which is at most 256. False if they are too many
// for their lengths.
bool huffman_define(huffman_table *table, const uint8_t counts[HUFFMAN_LONGEST],
                    const uint8_t *symbols);
void huffman_find_leaps(ac_table *table);

typedef struct bit_cursor {
    const uint8_t *next;
    uint64_t bits; // from the top
    uint32_t count;
} bit_cursor;

typedef struct entropy_reader {
    file_excerpt *file;
    uint64_t offset; // of the first byte not yet in `held`
    bool at_marker;  // or at the end of the file; zeros then follow the held bytes
    bit_cursor cursor;
    uint8_t *end;
    uint8_t held[ENTROPY_HELD_BYTES + 2 * ENTROPY_BLOCK_BYTES]; // without their stuffing
} entropy_reader;

void entropy_start(entropy_reader *reader, file_excerpt *file, uint64_t offset);

// Goes on after the restart marker that must be next.
bool entropy_restart(entropy_reader *reader, berth_error *error);

// Adds the next block's difference to `*dc`. `ac` is NULL in a scan that has only those.
bool entropy_read_block(entropy_reader *reader, const huffman_table *differences,
                        const ac_table *ac, uint32_t *dc, berth_error *error);
