// Growable arrays of any type. A zeroed one is empty. The macros evaluate `array` more than once.
#pragma once

#include "base/alloc.h"

#include <string.h>

#define ARRAY(type)             \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

// Returns the items' new place, or the old one with `capacity` unchanged if memory ran out.
void *array_grow(const berth_host *host, void *items, size_t *capacity, size_t wanted,
                 size_t item_size);

// These three are false if memory ran out.
#define array_reserve(host, array, wanted)                                                  \
    ((array)->capacity >= (wanted) ||                                                       \
     ((array)->items = array_grow(host, (void *)(array)->items, &(array)->capacity, wanted, \
                                  sizeof *(array)->items),                                  \
      (array)->capacity >= (wanted)))

#define array_push(host, array, ...)                   \
    (array_reserve(host, array, (array)->count + 1) && \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

// Gives an empty array the items of another.
#define array_copy(host, to, from)                                                      \
    (!(from)->count ||                                                                  \
     (array_reserve(host, to, (from)->count) &&                                         \
      (memcpy((void *)(to)->items, (from)->items, (from)->count * sizeof *(to)->items), \
       (to)->count = (from)->count, true)))

#define array_free(host, array) \
    (mem_free(host, (array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)
