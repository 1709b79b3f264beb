// Random use of a whole context, with every invariant checked after every step.
#pragma once

#include "context/rig.h"

typedef struct simulation_desc {
    uint64_t seed;
    uint32_t steps;
    uint32_t threads;
    size_t refused_allocation; // see watched_allocator
} simulation_desc;

// Returns how many allocations the context made.
size_t simulate(simulation_desc desc);

// Runs seeds from BERTH_SEED (default 1) until BERTH_STEPS (default `usual_steps`) are done. A
// failure prints the seed.
void simulate_many(uint32_t threads, uint64_t usual_steps);

// A cmocka teardown that names the seed of a run that did not finish.
int report_seed(void **state);
