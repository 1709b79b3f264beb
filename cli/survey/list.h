// Growable arrays for the tool, which ends if memory runs out. A zeroed array is empty.
#pragma once

#include "core/process.h"
#include "core/text.h"

#include <stdlib.h>

#define ARRAY(type)   \
    struct {          \
        type *items;  \
        size_t count; \
    }

// The capacity is the next power of two, so it need not be kept.
static inline void *list_grow(void *items, size_t count, size_t size) {
    return count & (count - 1) ? items : must_have(realloc(items, (count ? count * 2 : 1) * size));
}

#define list_push(list, ...)                                                                 \
    ((list)->items = list_grow((void *)(list)->items, (list)->count, sizeof *(list)->items), \
     (list)->items[(list)->count] = (__VA_ARGS__), (void)(list)->count++)

#define list_sort(list, compare)                                                                 \
    ((list)->count ? qsort((void *)(list)->items, (list)->count, sizeof *(list)->items, compare) \
                   : (void)0)

// For qsort: ascending order.
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

// Sums that stop at the largest value, as berth's costs do.
static inline uint64_t plus(uint64_t a, uint64_t b) {
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static inline uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}
