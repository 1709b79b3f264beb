#include "os/memory.h"

#include "base/arith.h"
#include "base/error.h"
#include "os/linux/kernel_file.h"
#include "os/linux/probe.h"

bool linux_measure(const char *root, berth_memory_sample *sample, uint32_t stall_percent,
                   berth_error *error) {
    uint64_t machine_kib[2], process_kib;
    machine_kib[1] = UINT64_MAX;
    if (!kernel_file_numbers(root, "proc/meminfo",
                             (const char *[]){"MemTotal:", "MemAvailable:", NULL}, machine_kib) ||
        machine_kib[1] == UINT64_MAX)
        return fail(error, BERTH_ERROR_IO, "/proc/meminfo: cannot read MemTotal and MemAvailable");
    if (!kernel_file_numbers(root, "proc/self/status", (const char *[]){"VmRSS:", NULL},
                             &process_kib))
        return fail(error, BERTH_ERROR_IO, "/proc/self/status: cannot read VmRSS");

    *sample = (berth_memory_sample){
        .total_bytes = sat_mul(machine_kib[0], BERTH_KIB),
        .available_bytes = sat_mul(machine_kib[1], BERTH_KIB),
        .process_bytes = sat_mul(process_kib, BERTH_KIB),
        .pressure = kernel_file_stalls(root, "proc/pressure/memory", stall_percent),
    };
    cgroups_tighten(root, sample, stall_percent);
    return true;
}

bool os_memory_measure(berth_memory_sample *sample, uint32_t stall_percent, berth_error *error) {
    return linux_measure("", sample, stall_percent, error);
}
