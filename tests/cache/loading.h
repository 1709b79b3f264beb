// Loading files with and without a cache, and telling whether the GPU got the same.
#pragma once

#include "base/arith.h"
#include "context/rig.h"

typedef struct loading {
    const char *const *paths; // ends with NULL
    const char *cache;        // or NULL
    berth_desc desc;
    berth_scene_desc scene;
    const char *hosted; // optional: the text of the first path, in a host's file system
    size_t refuse;      // an allocation, from 1
} loading;

typedef struct loaded {
    uint64_t content; // stands for all that is on the GPU, the placements and the materials
    berth_stats stats;
    size_t warnings, allocations;
    bool failed;
    char last_warning[600];
} loaded;

// Of scenes under the scratch folder, until the context is settled.
loaded load(loading how);

// Requires what is loaded with the cache to be what is loaded without. Returns the first.
loaded load_rightly(loading how);

#define PATHS(...) ((const char *const[]){__VA_ARGS__, NULL})

// An empty one.
const char *new_cache(void);

// The paths of a cache's files, which last until the next call. Ends with NULL.
char **cache_files(const char *cache);
uint64_t cache_bytes(const char *cache);

// These write under the scratch folder.
void write_picture(const char *name, uint32_t width, uint32_t height, uint64_t seed);
void write_hills(const char *name, uint32_t side, const char *preamble);
