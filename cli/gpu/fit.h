// Fits what the user asked for to the GPU and the machine that are really there.
#pragma once

#include "core/command.h"

#include <berth/context.h>

extern const option option_threads, option_cache, option_cache_limit;

// For a command's list of options.
#define CACHE_OPTIONS &option_cache, &option_cache_limit

// Sets the cache's fields.
void fit_cache(const arguments *arguments, berth_desc *desc);

// --threads, or by default one for each processor.
uint32_t fit_threads(const arguments *arguments);

// The most that a GPU may take now if it uses the machine's memory.
uint64_t fit_machine_budget(void);

// Sets `desc->gpu`, keeping the narrower of its target and the one that `desc` had. Lowers the
// budget, and says so, if it is over `device_bytes` or, where GPU memory is system memory, over
// what the machine can give.
// The target is the GPU's own, unless --device narrows it.
void fit_gpu(const arguments *arguments, berth_desc *desc, berth_gpu gpu, uint64_t device_bytes);
