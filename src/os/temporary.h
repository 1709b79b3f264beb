// A file without a name, which is written once and then read through a mapping. That holds no
// descriptor, and the file goes when it is unmapped or the process ends.
#pragma once

#include "os/file.h"

// Until it is mapped, os_file_close discards it.
bool os_temporary_create(os_file *file, berth_error *error);
bool os_temporary_append(os_file file, const void *bytes, size_t size, berth_error *error);

// The file may be closed afterwards. NULL on failure.
const uint8_t *os_temporary_map(os_file file, size_t size);
void os_temporary_unmap(const uint8_t *mapped, size_t size);

// Takes pages that have been read out of the process's RSS. `start` is aligned to a page.
void os_temporary_forget(const uint8_t *start, size_t size);
