#include "base/array.h"

#include "base/arith.h"

// AddressSanitizer sees only past the end of a block, so under it small arrays keep no spare room.
#if defined(__SANITIZE_ADDRESS__)
#define EXACT_BYTES 4096
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define EXACT_BYTES 4096
#endif
#endif
#ifndef EXACT_BYTES
#define EXACT_BYTES 0
#endif

void *array_grow(const berth_host *host, void *items, size_t *capacity, size_t wanted,
                 size_t item_size) {
    uint64_t grown = MAX(wanted, (uint64_t)*capacity + *capacity / 2 + 8);
    if (sat_mul(wanted, item_size) <= EXACT_BYTES)
        grown = wanted;
    void *moved = mem_resize(host, items, sat_mul(grown, item_size));
    if (!moved)
        return items;
    *capacity = (size_t)grown;
    return moved;
}
