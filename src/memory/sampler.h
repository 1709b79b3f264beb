// A thread that measures the machine's memory at an interval, and sleeps in between.
#pragma once

#include <berth/memory.h>

typedef struct sampler sampler;

// `deliver` runs on the sampler's thread: at once, then every rules->interval_ms. It gets NULL when
// the OS gave no answer.
sampler *sampler_start(const berth_host *host, const berth_memory_rules *rules,
                       void (*deliver)(void *user, const berth_memory_sample *sample), void *user);

// Returns promptly, after the last delivery. Takes NULL.
void sampler_stop(sampler *sampler);
