// Keeps the folder within its limit, by removing the entries that were used least recently.
//
// Processes share no count. Each counts the folder again when it has written a sixteenth of the
// limit, or believes it to be over.
#pragma once

#include "cache/cache.h"

typedef struct trimming trimming;

// What a file is taken to occupy.
static inline uint64_t disk_bytes(uint64_t size) {
    return (size + 4095) / 4096 * 4096;
}

bool trimming_is_due(const cache *cache);

trimming *trimming_open(cache *cache); // NULL if memory ran out
bool trimming_step(trimming *self);    // returns whether it has ended
void trimming_close(trimming *self);   // takes NULL
