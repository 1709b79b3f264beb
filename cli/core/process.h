// The tool's own process.
#pragma once

#include "core/command.h"
#include "system/system.h"

// `words` are the arguments, or NULL.
void process_start(char **words);

// As it was started: the first of the words that process_start was first given.
const char *process_name(void);

// Makes the status an error if standard output did not take all that was written to it.
exit_status process_finish(exit_status status);

// Says so, and exits.
_Noreturn void out_of_memory(void);

// Returns `block`, unless it is NULL: then memory ran out.
void *must_have(void *block) __attribute__((returns_nonnull));

// Monotonic.
double process_now_ms(void);
