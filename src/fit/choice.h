// Choosing a rung for each of many things within one budget, by the arbiter.
#pragma once

#include "arbiter/arbiter.h"
#include "base/alloc.h"

#define FIT_MOST_RUNGS 64

typedef struct fit_rung {
    uint64_t bytes;
    float loss; // see loss.h; above 0 for all but the first
} fit_rung;

// The first rung is the thing as it is, and the others are smaller, in any order.
typedef struct choice {
    fit_rung *rungs;
    uint32_t count;
    uint32_t chosen;
} choice;

// Leaves no rung of less loss that would still fit. Where not even the smallest rungs fit, it
// chooses those. The arbiter must be empty, and is left so. False if memory ran out.
bool choose_rungs(const berth_host *host, arbiter *arbiter, choice *const *choices, size_t count,
                  uint64_t budget);
