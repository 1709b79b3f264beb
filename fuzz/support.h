// What every fuzz target needs.
#pragma once

#include <berth/files.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Mounts the input as `name` and calls `process`, as a sweep does. Aborts if that fails
// without an error. Limits are low, so that a large but valid input is not taken for a hang.
int fuzz_file(const char *name, const uint8_t *data, size_t size,
              bool (*process)(berth_files *files, const char *path, void *user,
                              berth_error *error));
