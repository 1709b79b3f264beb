#include "base/array.h"

#include "base/arith.h"

void *array_grow(const berth_host *host, void *items, size_t *capacity, size_t wanted,
                 size_t item_size) {
    uint64_t grown = MAX(wanted, (uint64_t)*capacity + *capacity / 2 + 8);
    void *moved = mem_resize(host, items, sat_mul(grown, item_size));
    if (!moved)
        return items;
    *capacity = (size_t)grown;
    return moved;
}
