#include "gaps.h"

#include <stddef.h>

enum {
    GAPS_TRIED_PER_CLASS = 32
};

static unsigned class_of(uint64_t size) {
    unsigned size_class = 0;
    while (size >>= 1)
        size_class++;
    return size_class;
}

static uint64_t gap_start(const gap_span *span) {
    return span->offset + span->size;
}

static uint64_t gap_size(const gap_span *span) {
    const gap_block *block = span->block;
    return (span->after == &block->head ? block->size : span->after->offset) - gap_start(span);
}

static uint64_t aligned_start(const gap_span *span, uint64_t alignment) {
    return (gap_start(span) + alignment - 1) / alignment * alignment;
}

static void list_gap(gap_span *span) {
    uint64_t size = gap_size(span);
    if (size == 0 || span->block->closed)
        return;
    gap_pool *pool = span->block->pool;
    span->listed_at = &pool->classes[class_of(size)];
    span->next_listed = *span->listed_at;
    if (span->next_listed)
        span->next_listed->listed_at = &span->next_listed;
    *span->listed_at = span;
    pool->free_bytes += size;
}

// Call it before the gap changes.
static void unlist_gap(gap_span *span) {
    if (!span->listed_at)
        return;
    *span->listed_at = span->next_listed;
    if (span->next_listed)
        span->next_listed->listed_at = span->listed_at;
    span->listed_at = NULL;
    span->block->pool->free_bytes -= gap_size(span);
}

void gap_block_start(gap_block *block, gap_pool *pool, uint64_t size) {
    *block = (gap_block){.pool = pool, .size = size};
    block->head = (gap_span){.block = block, .before = &block->head, .after = &block->head};
    list_gap(&block->head);
}

static void visit_spans(gap_block *block, void (*visit)(gap_span *span)) {
    gap_span *span = &block->head;
    do {
        visit(span);
        span = span->after;
    } while (span != &block->head);
}

void gap_block_close(gap_block *block) {
    block->closed = true;
    visit_spans(block, unlist_gap);
}

void gap_block_open(gap_block *block) {
    block->closed = false;
    visit_spans(block, list_gap);
}

void gap_place_after(gap_span *owner, gap_span *span, uint64_t alignment) {
    uint64_t offset = aligned_start(owner, alignment);
    unlist_gap(owner);
    *span = (gap_span){owner->block, offset, span->size, owner, owner->after};
    owner->after->before = span;
    owner->after = span;
    span->block->used += span->size;
    span->block->pool->used_bytes += span->size;
    list_gap(owner);
    list_gap(span);
}

gap_span *gap_find(const gap_pool *pool, uint64_t size, uint64_t alignment) {
    gap_span *best = NULL;
    for (unsigned size_class = class_of(size); !best && size_class < GAP_CLASSES; size_class++) {
        gap_span *owner = pool->classes[size_class];
        for (int tried = 0; owner && tried < GAPS_TRIED_PER_CLASS; tried++) {
            uint64_t needed = aligned_start(owner, alignment) - gap_start(owner) + size;
            if (needed <= gap_size(owner) && (!best || gap_size(owner) < gap_size(best)))
                best = owner;
            owner = owner->next_listed;
        }
    }
    return best;
}

bool gap_place(gap_pool *pool, gap_span *span, uint64_t alignment) {
    gap_span *owner = gap_find(pool, span->size, alignment);
    if (owner)
        gap_place_after(owner, span, alignment);
    return owner;
}

void gap_remove(gap_span *span) {
    unlist_gap(span->before);
    unlist_gap(span);
    span->before->after = span->after;
    span->after->before = span->before;
    span->block->used -= span->size;
    span->block->pool->used_bytes -= span->size;
    list_gap(span->before);
    span->block = NULL;
}
