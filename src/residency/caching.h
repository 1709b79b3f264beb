// Has a worker write the cache's deposits, at the lowest urgency and only once nothing has been
// loading for a while. Frame thread only.
#pragma once

#include "cache/cache.h"
#include "residency/task.h"

typedef struct caching {
    cache *cache; // or NULL
    task task;
    uint32_t quiet_updates;
    uint64_t scratch_bytes; // charged to the task
    bool complained;
    atomic_bool yielding; // the task is to begin no further deposit

    // The task's.
    deposit *current;
    list_node ended;
    uint32_t ended_count;
} caching;

// Does without a cache, and warns, if the folder cannot be used.
void caching_init(engine *engine, const char *folder);

// In each update.
void caching_advance(engine *engine);

// Whether further updates would begin some writing.
bool caching_has_news(const engine *engine);

// Once the engine has halted: drops what is queued. The second is for after the last asset.
void caching_halt(engine *engine);
void caching_free(engine *engine);
