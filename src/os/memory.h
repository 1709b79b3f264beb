// What the OS says of the machine's memory and of this process.
#pragma once

#include <berth/memory.h>

// Where the OS reports stalls and not a level, `stall_percent` of the time or more is pressure.
bool os_memory_measure(berth_memory_sample *sample, uint32_t stall_percent, berth_error *error);
