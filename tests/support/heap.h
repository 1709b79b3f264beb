// The peak of the whole heap, which includes what libraries allocate behind the host's back. It is
// known only under AddressSanitizer, and is otherwise zero. For tests without threads.
#pragma once

#include <stddef.h>

void heap_watch(void);

// The most by which the heap has grown since heap_watch.
size_t heap_peak_growth(void);
