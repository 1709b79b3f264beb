// The options that describe a machine, in place of the one that the tool runs on.
#pragma once

#include "core/command.h"

#include <berth/memory.h>

extern const option option_total, option_available, option_process;

// For a command's list of options.
#define MACHINE_OPTIONS &option_total, &option_available, &option_process

// A machine is described if option_total is given. Reports its own error, which is STATUS_USAGE.
bool machine_read(const arguments *arguments, berth_memory_sample *machine);
