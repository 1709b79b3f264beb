#include "os/posix/features.h"

#include "os/confinement.h"

#include "base/arith.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#include <sys/syscall.h>

static void leave_host_unharmed(void) {
    syscall(SYS_close_range, STDERR_FILENO + 1, UINT_MAX, 0);
    FILE *score = fopen("/proc/self/oom_score_adj", "w");
    if (score) {
        fputs("1000", score); // the first to be killed when memory runs out
        fclose(score);
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0); // a crash reporter is run whatever RLIMIT_CORE says
}
#endif

os_channel os_confine_self(void) {
#ifdef __linux__
    leave_host_unharmed();
#endif
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPROF, SIG_DFL);
    const struct rlimit nothing = {0, 0};
    setrlimit(RLIMIT_CORE, &nothing);
    setrlimit(RLIMIT_NOFILE, &nothing);
    setrlimit(RLIMIT_NPROC, &nothing);
    return (os_channel){STDIN_FILENO};
}

void os_limit_self(uint64_t bytes, uint64_t milliseconds) {
    struct rlimit data;
    if (getrlimit(RLIMIT_DATA, &data) == 0) {
        data.rlim_cur = (rlim_t)MIN(bytes, data.rlim_max);
        setrlimit(RLIMIT_DATA, &data);
    }
    const uint64_t most = UINT64_C(100000000000); // that macOS takes
    uint64_t used = (uint64_t)clock() / (CLOCKS_PER_SEC / 1000);
    uint64_t rest = MAX(sat_sub(MIN(milliseconds, most), used), 1);
    struct itimerval left = {
        .it_value = {(time_t)(rest / 1000), (suseconds_t)(rest % 1000 * 1000)}};
    setitimer(ITIMER_PROF, &left, NULL);
}
