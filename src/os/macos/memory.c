#include "os/posix/features.h"

#include "os/memory.h"

#include "base/arith.h"
#include "base/error.h"

#include <mach/mach.h>
#include <sys/sysctl.h>

enum {
    PRESSURE_NORMAL = 1 // then 2 for a warning and 4 for critical
};

static bool measure_available(uint64_t *bytes) {
    vm_statistics64_data_t pages;
    mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
    vm_size_t page_size;
    mach_port_t host = mach_host_self();
    bool ok =
        host_statistics64(host, HOST_VM_INFO64, (host_info64_t)&pages, &count) == KERN_SUCCESS &&
        host_page_size(host, &page_size) == KERN_SUCCESS;
    mach_port_deallocate(mach_task_self(), host);
    // Speculative pages are counted both as free and as file-backed.
    if (ok)
        *bytes = (sat_sub(pages.free_count, pages.speculative_count) + pages.external_page_count +
                  pages.purgeable_count) *
                 page_size;
    return ok;
}

bool os_memory_measure(berth_memory_sample *sample, uint32_t stall_percent, berth_error *error) {
    (void)stall_percent;
    uint64_t total, available;
    size_t size = sizeof total;
    if (sysctlbyname("hw.memsize", &total, &size, NULL, 0) != 0 || !measure_available(&available))
        return fail(error, BERTH_ERROR_IO, "the kernel gave no figures for the machine's memory");

    task_vm_info_data_t task = {0};
    mach_msg_type_number_t count = TASK_VM_INFO_COUNT;
    if (task_info(mach_task_self(), TASK_VM_INFO, (task_info_t)&task, &count) != KERN_SUCCESS)
        return fail(error, BERTH_ERROR_IO, "the kernel gave no figures for this process");

    int level = PRESSURE_NORMAL; // which stays if a sandbox hides the level
    size = sizeof level;
    sysctlbyname("kern.memorystatus_vm_pressure_level", &level, &size, NULL, 0);
    *sample = (berth_memory_sample){total, MIN(available, total),
                                    MAX(task.resident_size, task.phys_footprint),
                                    level > PRESSURE_NORMAL};
    return true;
}
