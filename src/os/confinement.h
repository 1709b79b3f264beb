// What a program that os_process_start started does to itself before it reads anything.
#pragma once

#include "os/process.h"

// Drops what it inherited, makes a crash silent, and where the OS allows, gives up opening files.
os_channel os_confine_self(void);

// Past `bytes`, allocations fail. Past `milliseconds` of processor time in all, the process ends.
void os_limit_self(uint64_t bytes, uint64_t milliseconds);
