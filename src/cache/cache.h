// The cache folder: what was dear to make, kept for later runs. An *entry* is a sealed file that is
// named by its key, and appears whole or not at all. Whatever is wrong with one is a miss.
//
// A miss never writes. It queues a *deposit*, which makes and writes the entry when nothing loads.
// All here is safe from any thread.
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "derived/sealing.h"

#include <stdatomic.h>

typedef struct cache {
    const berth_host *host;
    char *folder; // the real path of this user's own
    uint64_t limit;
    derived_store store; // where a deposit's parts wait
    _Atomic uint64_t hits, writes;

    os_mutex lock; // over the next five
    list_node queue;
    uint64_t queued, tickets;
    map pending, distrusted; // by key: the best deposit that is not yet freed; and nothing

    // Of whichever thread works on deposits: one at a time.
    uint64_t used_bytes;    // when they were last counted, and all written since
    uint64_t written_bytes; // since then
    bool counted;
    uint32_t failures;     // of writing, in a row
    atomic_bool closed;    // to deposits, after too many of those
    berth_error complaint; // why
} cache;

// NULL if the folder cannot be used. The error names it.
cache *cache_create(const berth_host *host, const char *folder, uint64_t limit, berth_error *error);
void cache_destroy(cache *self); // takes NULL; once the queue is empty

// The entry's payload, under this name, or NULL. It holds a descriptor until it is released.
source *cache_find(cache *self, const fingerprint *key, const char *name);

// An entry has turned out damaged. It is not found again until it has been replaced.
void cache_distrust(cache *self, const fingerprint *key);

// The most that an entry's payload and one reader hold.
#define CACHE_READING_BYTES ((uint64_t)640 << 10)

// No entry may take more of the limit, or it would push out all others.
static inline uint64_t cache_largest_entry(const cache *self) {
    return self->limit / 2;
}

// ---- Deposits

typedef struct deposit deposit;

typedef struct deposit_kind {
    // Makes `payload`, and may change `key`. STEP_FAILED drops the deposit, and is no fault of the
    // cache's.
    step_result (*make)(deposit *self, berth_error *error);
    void (*close)(deposit *self);   // frees all that `make` made
    void (*release)(deposit *self); // optional: lets go of what it was queued with
} deposit_kind;

typedef enum deposit_stage {
    DEPOSIT_NEW,
    DEPOSIT_MAKING,
    DEPOSIT_WRITING,
    DEPOSIT_TRIMMING,
} deposit_stage;

// A kind puts this first in a struct of its own, from mem_alloc. Zero it, and set the first four
// fields.
struct deposit {
    const deposit_kind *kind;
    cache *cache;
    fingerprint key;
    uint64_t scratch_bytes;
    uint64_t worth; // optional: it takes the place of a queued one with its key and less worth
    // Optional: it reads what this owns, and calls this when it is freed.
    void (*let_go)(void *owner);
    void *owner;

    fingerprint queued_as;
    atomic_bool outdone;
    uint64_t ticket; // rises with each that is queued
    list_node node;
    span_list payload;
    deposit_stage stage;
    struct entry_file_writer *file;
    struct trimming *trimming;
};

// Takes it over. False if as good a one is queued or the cache takes no more: it is then freed,
// without a call to `let_go`.
bool cache_queue(deposit *deposit);

// The first in the queue, if its scratch is within `most_bytes`; else NULL.
deposit *cache_take(cache *self, uint64_t most_bytes);

// The scratch of the first in the queue, or 0 if there is none.
uint64_t cache_next_scratch(cache *self);

// Works for about a millisecond, where the format allows. Returns whether it has ended.
bool deposit_step(deposit *self);

// At any stage. The first may be called on a worker before the second.
void deposit_close(deposit *self);
void deposit_free(deposit *self);

// ---- For this folder

// False if it is too long. `suffix` follows the key.
bool cache_path(const cache *self, const fingerprint *key, const char *suffix,
                char path[OS_PATH_ROOM]);

#define UNFINISHED_SUFFIX ".new"
