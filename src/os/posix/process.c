#include "os/posix/features.h"

#include "os/process.h"

#include "base/arith.h"
#include "base/error.h"
#include "os/file.h"
#include "os/posix/orders.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <libproc.h>
#include <mach-o/dyld.h>
#define SOCK_CLOEXEC 0
#else
#define POSIX_SPAWN_CLOEXEC_DEFAULT 0
#endif

enum {
    LOADER_FAILED = 127,
    WATCH_MS = 5
};

extern char **environ;

// `path` is zeroed, and stays so if the OS does not say.
static void find_own_folder(char path[OS_PATH_ROOM]) {
#ifdef __APPLE__
    bool found = _NSGetExecutablePath(path, &(uint32_t){OS_PATH_ROOM}) == 0;
#else
    bool found = readlink("/proc/self/exe", path, OS_PATH_ROOM - 1) > 0;
#endif
    char *slash = found ? strrchr(path, '/') : NULL;
    *(slash ? slash : path) = 0;
}

// Returns an error number.
static int spawn_first(pid_t *child, char *const words[], const char *folder,
                       const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes) {
    char own[OS_PATH_ROOM] = "", path[OS_PATH_ROOM];
    find_own_folder(own);
    const char *name = words[0];
    const char *const folders[] = {own, folder};
    for (size_t i = 0; i < 2; i++)
        if (*folders[i] && snprintf(path, sizeof path, "%s/%s", folders[i], name) < OS_PATH_ROOM &&
            access(path, X_OK) == 0)
            return posix_spawn(child, path, actions, attributes, words, environ);
    return posix_spawnp(child, name, actions, attributes, words, environ);
}

// In a group of its own, the program is spared a Ctrl-C that the host may mean to survive.
static int spawn(pid_t *child, char *const words[], const char *folder, int channel) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return ENOMEM;
    int number = posix_spawnattr_init(&attributes);
    if (!number) {
        bool failed =
            posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO) ||
            posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) ||
            posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO) ||
            posix_spawnattr_setflags(&attributes,
                                     POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_CLOEXEC_DEFAULT);
        number = failed ? ENOMEM : spawn_first(child, words, folder, &actions, &attributes);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return number;
}

static bool fail_to_start(const char *name, int number, berth_error *error) {
    if (number == ENOENT)
        return fail(error, BERTH_ERROR_UNSUPPORTED,
                    "it needs the program %s, beside this one or on the PATH", name);
    char cause[128] = "";
    strerror_r(number, cause, sizeof cause);
    return fail(error, number == ENOMEM ? BERTH_ERROR_MEMORY : BERTH_ERROR_IO,
                "cannot start %s: %s", name, cause);
}

// A launcher is its process's number and, in the low half, its channel.
static pid_t number_of(uint64_t launcher) {
    return (pid_t)(launcher >> 32);
}

static os_channel channel_of(uint64_t launcher) {
    return (os_channel){(intptr_t)(uint32_t)launcher};
}

static int hang_up_and_wait(os_channel channel, pid_t child) {
    // Closing is not enough if the host has forked meanwhile.
    shutdown((int)channel.handle, SHUT_RDWR);
    close((int)channel.handle);
    return child ? wait_for_child(child) : 0;
}

// 0 if the place is empty. One that has died is let go of, and so is, in a fork of the host, the
// parent's.
static uint64_t take_launcher(_Atomic uint64_t *place) {
    uint64_t launcher = atomic_exchange(place, 0);
    if (!launcher || waitpid(number_of(launcher), NULL, WNOHANG) == 0)
        return launcher;
    close((int)channel_of(launcher).handle);
    return 0;
}

static void end_launcher(uint64_t launcher) {
    if (launcher)
        hang_up_and_wait(channel_of(launcher), number_of(launcher));
}

void os_launchers_end(os_launchers *launchers) {
    for (size_t i = 0; i < COUNT_OF(launchers->idle); i++)
        end_launcher(take_launcher(&launchers->idle[i]));
}

static void keep_launcher(os_launchers *launchers, uint64_t launcher) {
    for (size_t i = 0; i < COUNT_OF(launchers->idle); i++)
        if (atomic_compare_exchange_strong(&launchers->idle[i], &(uint64_t){0}, launcher))
            return;
    end_launcher(launcher);
}

// 0 if there is none to be had.
static uint64_t find_launcher(os_launchers *launchers, const char *name, const char *folder) {
    uint64_t launcher = 0;
    for (size_t i = 0; !launcher && i < COUNT_OF(launchers->idle); i++)
        launcher = take_launcher(&launchers->idle[i]);
    int ends[2];
    if (launcher || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return launcher;
    pid_t child = 0;
    int number =
        spawn(&child, (char *const[]){(char *)name, OS_LAUNCHER_ARGUMENT, NULL}, folder, ends[1]);
    close(ends[1]);
    if (number)
        close(ends[0]);
    return number ? 0 : (uint64_t)child << 32 | (uint32_t)ends[0];
}

static bool give_order(uint64_t launcher, launcher_order order) {
    return os_channel_send(channel_of(launcher), &(unsigned char){(unsigned char)order}, 1);
}

static bool launch(pid_t *child, uint64_t launcher, int channel) {
    order_message message;
    order_prepare(&message);
    message.order = ORDER_LAUNCH;
    struct cmsghdr *control = CMSG_FIRSTHDR(&message.header);
    *control = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof channel), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(control), &channel, sizeof channel);
    return sendmsg((int)channel_of(launcher).handle, &message.header, MSG_NOSIGNAL) == 1 &&
           os_channel_receive(channel_of(launcher), child, sizeof *child) && *child > 0;
}

bool os_process_start(os_process *process, os_launchers *launchers, const char *name,
                      const char *folder, berth_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_to_start(name, errno, error);
    pid_t child = 0;
    uint64_t launcher =
        atomic_exchange(&launchers->wanted, true) ? find_launcher(launchers, name, folder) : 0;
    if (launcher && !launch(&child, launcher, ends[1])) {
        end_launcher(launcher);
        launcher = 0;
    }
    int number = launcher ? 0 : spawn(&child, (char *const[]){(char *)name, NULL}, folder, ends[1]);
    close(ends[1]);
    if (number) {
        close(ends[0]);
        return fail_to_start(name, number, error);
    }
    *process = (os_process){{ends[0]}, child, launchers, launcher};
    return true;
}

// Without the pages of its files. 0 where the OS does not say.
static uint64_t private_bytes(pid_t child) {
#ifdef __APPLE__
    struct rusage_info_v0 usage;
    return proc_pid_rusage(child, RUSAGE_INFO_V0, (rusage_info_t *)&usage) == 0
               ? usage.ri_phys_footprint
               : 0;
#else
    char text[128], *at = text;
    snprintf(text, sizeof text, "/proc/%ld/statm", (long)child);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    text[size > 0 ? size : 0] = 0;
    uint64_t pages[3]; // mapped, resident, and shared among those
    for (int i = 0; i < 3; i++)
        pages[i] = strtoull(at, &at, 10);
    return sat_sub(pages[1], pages[2]) * (uint64_t)sysconf(_SC_PAGESIZE);
#endif
}

// While its end of the channel is open, the number is still the program's.
static void stop(const os_process *process) {
    struct pollfd channel = {(int)process->channel.handle, POLLIN};
    if (process->launcher)
        give_order(process->launcher, ORDER_KILL);
    else if (poll(&channel, 1, 0) >= 0 && !(channel.revents & POLLHUP))
        kill((pid_t)process->handle, SIGKILL);
}

bool os_process_await(os_process *process, uint64_t most_bytes, const cancel_flag *cancel) {
    struct pollfd channel = {(int)process->channel.handle, POLLIN};
    while (!is_cancelled(cancel)) {
        int ready = poll(&channel, 1, WATCH_MS);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true;
        if (private_bytes((pid_t)process->handle) > most_bytes)
            break;
    }
    stop(process);
    return false;
}

os_ending os_process_finish(os_process *process) {
    uint64_t launcher = process->launcher;
    int status = hang_up_and_wait(process->channel, launcher ? 0 : (pid_t)process->handle);
    if (launcher) {
        if (!give_order(launcher, ORDER_WAIT) ||
            !os_channel_receive(channel_of(launcher), &status, sizeof status)) {
            end_launcher(launcher);
            return OS_ENDED_KILLED;
        }
        keep_launcher(process->launchers, launcher);
    }
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status) == LOADER_FAILED ? OS_ENDED_UNLOADED : OS_ENDED;
    return WTERMSIG(status) == SIGPROF   ? OS_ENDED_OUT_OF_TIME
           : WTERMSIG(status) == SIGKILL ? OS_ENDED_KILLED
                                         : OS_ENDED_CRASHED;
}
