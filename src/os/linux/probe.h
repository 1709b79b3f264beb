// The Linux probe, over the /proc and /sys that lie under `root`. That is "" but in tests.
#pragma once

#include <berth/memory.h>

bool linux_measure(const char *root, berth_memory_sample *sample, uint32_t stall_percent,
                   berth_error *error);

// Lowers the machine's figures to those of each cgroup that holds this process.
void cgroups_tighten(const char *root, berth_memory_sample *sample, uint32_t stall_percent);
