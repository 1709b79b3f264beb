#include "os/posix/features.h"

#include "os/confinement.h"

#include "base/arith.h"
#include "os/posix/orders.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#include <sys/syscall.h>

static void leave_host_unharmed(void) {
#ifndef __ANDROID__ // which ends a process that makes a system call that it does not list
    syscall(SYS_close_range, STDERR_FILENO + 1, UINT_MAX, 0);
#endif
    FILE *score = fopen("/proc/self/oom_score_adj", "w");
    if (score) {
        fputs("1000", score); // the first to be killed when memory runs out
        fclose(score);
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0); // a crash reporter is run whatever RLIMIT_CORE says
}
#endif

// False once berth has gone. `*channel` is -1 if none came.
static bool take_order(launcher_order *order, int *channel) {
    order_message message;
    order_prepare(&message);
    ssize_t size;
    while ((size = recvmsg(STDIN_FILENO, &message.header, 0)) < 0 && errno == EINTR) {
    }
    const struct cmsghdr *control = size > 0 ? CMSG_FIRSTHDR(&message.header) : NULL;
    *channel = -1;
    if (control)
        memcpy(channel, CMSG_DATA(control), sizeof *channel);
    *order = message.order;
    return size > 0;
}

// It outlives the host's thread that started it, so it goes by its channel and not by that thread's
// death.
void os_become_launcher(void) {
#ifdef __linux__
    syscall(SYS_close_range, STDERR_FILENO + 1, UINT_MAX, 0);
#endif
    signal(SIGCHLD, SIG_DFL);
    const os_channel berth = {STDIN_FILENO};
    pid_t child = -1;
    launcher_order order;
    for (int channel; take_order(&order, &channel);) {
        if (order == ORDER_LAUNCH) {
            child = channel < 0 ? -1 : fork();
            if (!child && dup2(channel, STDIN_FILENO) < 0)
                _Exit(EXIT_FAILURE);
            close(channel);
            if (!child)
                return;
            os_channel_send(berth, &child, sizeof child);
        } else if (order == ORDER_KILL && child > 0) {
            kill(child, SIGKILL);
        } else if (order == ORDER_WAIT && child > 0) {
            os_channel_send(berth, &(int){wait_for_child(child)}, sizeof(int));
            child = -1;
        }
    }
    if (child > 0 && kill(child, SIGKILL) == 0)
        wait_for_child(child);
    _Exit(EXIT_SUCCESS);
}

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
