// Finds room inside blocks of memory, in constant time and without allocating.
//
// A block is a ring of spans in address order, from an empty head span at offset 0. Each span owns
// the gap that follows it, and spans with a gap are listed by the gap's size.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct gap_span {
    struct gap_block *block;
    uint64_t offset, size;
    struct gap_span *before, *after;
    struct gap_span *next_listed, **listed_at;
} gap_span;

typedef struct gap_block {
    gap_span head;
    struct gap_pool *pool;
    uint64_t size, used;
    bool closed;
} gap_block;

#define GAP_CLASSES 64

// Blocks whose spans are interchangeable. A zeroed one is empty.
typedef struct gap_pool {
    gap_span *classes[GAP_CLASSES];
    uint64_t free_bytes; // in open blocks
    uint64_t used_bytes;
} gap_pool;

// Makes an empty, open block.
void gap_block_start(gap_block *block, gap_pool *pool, uint64_t size);

// The gaps of a closed block are not offered. Close a block before freeing it.
void gap_block_close(gap_block *block);
void gap_block_open(gap_block *block);

// The span that a tight gap follows, or NULL if none is wide enough.
gap_span *gap_find(const gap_pool *pool, uint64_t size, uint64_t alignment);

// Puts `span`, whose size is set and above 0, in a gap that it fills well. False if none is found.
bool gap_place(gap_pool *pool, gap_span *span, uint64_t alignment);

// Puts `span` in the gap that follows `owner`, which must have room.
void gap_place_after(gap_span *owner, gap_span *span, uint64_t alignment);

void gap_remove(gap_span *span);
