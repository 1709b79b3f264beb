// The memory policy alone, sizing a cache of your own. It needs no context and no thread.
#include <berth/memory.h>

#include <inttypes.h>
#include <stdio.h>

#define SECOND UINT64_C(1000000000)

int main(void) {
    berth_memory_sample here;
    if (berth_memory_measure(&here, NULL))
        printf("this machine can spare %" PRIu64 " MiB\n",
               berth_memory_formula(NULL, &here).resident_bytes / BERTH_MIB);

    // On a 4 GiB machine, a neighbour takes most of the memory for two seconds. The allowance falls
    // at once, and comes back in steps.
    const uint64_t available_mib[] = {2048, 2048, 300, 300, 2048, 2048, 2048, 2048, 2048, 2048};
    berth_memory_policy policy = {0};
    uint64_t cached = 0;
    for (uint64_t second = 0; second < sizeof available_mib / sizeof *available_mib; second++) {
        berth_memory_sample sample = {.total_bytes = 4 * BERTH_GIB,
                                      .available_bytes = available_mib[second] * BERTH_MIB - cached,
                                      .process_bytes = 200 * BERTH_MIB + cached};
        berth_memory_observe(&policy, &sample, cached, second * SECOND);
        cached = berth_memory_allowance(&policy, second * SECOND).resident_bytes;
        printf("second %" PRIu64 ": keep %" PRIu64 " MiB\n", second, cached / BERTH_MIB);
    }
    return 0;
}
