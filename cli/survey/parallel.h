// Running one function over many items, on several threads, with a progress bar.
#pragma once

#include "core/command.h"

extern const option option_jobs;

uint32_t parallel_threads(const arguments *arguments);

void run_parallel(const arguments *arguments, const char *label, size_t count,
                  void (*run)(void *user, size_t item), void *user);
