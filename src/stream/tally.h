// What one buffer or texture adds to its asset's progress and failures.
#pragma once

#include "stream/interest.h"

typedef struct gpu_asset gpu_asset;

typedef struct tally {
    uint64_t bytes : 56;
    uint64_t there : 1, failed : 1;
} tally;

// `error` is NULL if it has not failed, or no longer.
void tally_failure(gpu_asset *asset, tally *tally, const berth_error *error);
void tally_progress(gpu_asset *asset, tally *tally, const interest *interest);
