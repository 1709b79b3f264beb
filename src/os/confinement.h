// What a program that os_process_start started does to itself before it reads anything.
#pragma once

#include "os/process.h"

// Returns only in each new process that it launches, as if that had been started by itself.
void os_become_launcher(void);

// Drops what it inherited, makes a crash silent, and where the OS allows, gives up opening files.
os_channel os_confine_self(void);

// Past `bytes`, allocations fail. Past `milliseconds` of processor time in all, the process ends.
void os_limit_self(uint64_t bytes, uint64_t milliseconds);
