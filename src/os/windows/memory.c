#include "os/memory.h"

#include "base/arith.h"
#include "base/error.h"
#include "os/windows/features.h"

#include <psapi.h>

static void tighten(berth_memory_sample *sample, uint64_t limit, uint64_t used) {
    sample->total_bytes = MIN(sample->total_bytes, limit);
    sample->available_bytes = MIN(sample->available_bytes, sat_sub(limit, used));
}

// A job limits committed memory, for each process and for all of them together.
static void apply_job_limits(berth_memory_sample *sample, uint64_t committed) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job;
    if (!QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job, NULL))
        return;
    DWORD flags = job.BasicLimitInformation.LimitFlags;
    if (flags & JOB_OBJECT_LIMIT_PROCESS_MEMORY)
        tighten(sample, job.ProcessMemoryLimit, committed);
    if (flags & JOB_OBJECT_LIMIT_JOB_MEMORY) {
        JOBOBJECT_LIMIT_VIOLATION_INFORMATION use = {0}; // stays zero before Windows 8
        QueryInformationJobObject(NULL, JobObjectLimitViolationInformation, &use, sizeof use, NULL);
        tighten(sample, job.JobMemoryLimit, MAX(use.JobMemory, committed));
    }
}

static bool memory_is_low(void) {
    BOOL low = FALSE;
    HANDLE notification = CreateMemoryResourceNotification(LowMemoryResourceNotification);
    if (notification) {
        QueryMemoryResourceNotification(notification, &low);
        CloseHandle(notification);
    }
    return low;
}

bool os_memory_measure(berth_memory_sample *sample, uint32_t stall_percent, berth_error *error) {
    (void)stall_percent;
    MEMORYSTATUSEX machine = {.dwLength = sizeof machine};
    PROCESS_MEMORY_COUNTERS_EX process = {.cb = sizeof process};
    if (!GlobalMemoryStatusEx(&machine) ||
        !GetProcessMemoryInfo(GetCurrentProcess(), (PROCESS_MEMORY_COUNTERS *)&process, process.cb))
        return fail(error, BERTH_ERROR_IO, "cannot measure memory: Windows error %lu",
                    GetLastError());
    // An allocation fails at the commit limit, however much RAM is free.
    *sample = (berth_memory_sample){
        machine.ullTotalPhys, MIN(machine.ullAvailPhys, machine.ullAvailPageFile),
        MAX(process.WorkingSetSize, process.PrivateUsage), memory_is_low()};
    apply_job_limits(sample, process.PrivateUsage);
    return true;
}
