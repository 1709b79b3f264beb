#include "support/heap.h"

static size_t start, peak;

#ifdef __SANITIZE_ADDRESS__
size_t __sanitizer_get_current_allocated_bytes(void);

// AddressSanitizer calls this after every allocation.
__attribute__((visibility("default"))) void __sanitizer_malloc_hook(const void *block,
                                                                    size_t size) {
    (void)block, (void)size;
    size_t now = __sanitizer_get_current_allocated_bytes();
    peak = now > peak ? now : peak;
}
#else
#define __sanitizer_get_current_allocated_bytes() 0
#endif

void heap_watch(void) {
    start = peak = __sanitizer_get_current_allocated_bytes();
}

size_t heap_peak_growth(void) {
    return peak - start;
}
