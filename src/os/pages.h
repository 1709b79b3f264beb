// Memory straight from the OS, which takes it back at once when it is unmapped.
#pragma once

#include <stddef.h>

void *os_pages_map(size_t size); // NULL on failure
void os_pages_unmap(void *pages, size_t size);
