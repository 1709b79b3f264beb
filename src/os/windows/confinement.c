#include "os/confinement.h"

#include "base/arith.h"
#include "os/windows/features.h"

#define TICKS_PER_MILLISECOND 10000

static HANDLE job;

// Windows has no fork, so nothing starts one.
void os_become_launcher(void) {
    ExitProcess(1);
}

os_channel os_confine_self(void) {
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    job = CreateJobObjectW(NULL, NULL);
    AssignProcessToJobObject(job, GetCurrentProcess());
    return (os_channel){(intptr_t)GetStdHandle(STD_INPUT_HANDLE)};
}

void os_limit_self(uint64_t bytes, uint64_t milliseconds) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        {.PerProcessUserTimeLimit.QuadPart =
             (LONGLONG)MIN(sat_mul(milliseconds, TICKS_PER_MILLISECOND), INT64_MAX / 2),
         .LimitFlags = JOB_OBJECT_LIMIT_PROCESS_TIME | JOB_OBJECT_LIMIT_PROCESS_MEMORY |
                       JOB_OBJECT_LIMIT_ACTIVE_PROCESS,
         .ActiveProcessLimit = 1},
        .ProcessMemoryLimit = (SIZE_T)MIN(bytes, SIZE_MAX / 2)};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}
