// A few readers that are kept after use, so that a run of jobs on one file opens it once. On a
// network share, opening takes as long as reading. Safe from any thread.
#pragma once

#include "os/thread.h"
#include "source/source.h"

#include <stdatomic.h>

#define SHELF_PLACES 4

typedef struct shelf {
    os_mutex lock;
    atomic_bool stocking; // otherwise it is empty, and takes nothing
    uint64_t puts;
    struct shelved {
        const source *file;
        reader *reader; // NULL in a free place
        uint64_t put;
    } places[SHELF_PLACES];
} shelf;

void shelf_init(shelf *self);
void shelf_destroy(shelf *self); // it must not be stocking

void shelf_start(shelf *self);

// Closes all that it holds, on this thread.
void shelf_stop(shelf *self);

// NULL if it has none for this file.
reader *shelf_take(shelf *self, const source *file);

// Keeps the reader of a whole file, or else discards it. It may discard an older one.
void shelf_put(shelf *self, const source *file, reader *reader);
