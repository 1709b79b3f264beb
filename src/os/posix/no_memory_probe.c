#include "os/memory.h"

#include "base/error.h"

bool os_memory_measure(berth_memory_sample *sample, uint32_t stall_percent, berth_error *error) {
    (void)sample, (void)stall_percent;
    return fail(error, BERTH_ERROR_UNSUPPORTED, "on this system the host supplies memory samples");
}
