#include "os/posix/features.h"

#include "os/process.h"

#include "base/arith.h"
#include "base/error.h"
#include "os/file.h"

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
static int spawn_first(pid_t *child, const char *name, const char *folder,
                       const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes) {
    char own[OS_PATH_ROOM] = "", path[OS_PATH_ROOM];
    find_own_folder(own);
    char *const words[] = {(char *)name, NULL};
    const char *const folders[] = {own, folder};
    for (size_t i = 0; i < 2; i++)
        if (*folders[i] && snprintf(path, sizeof path, "%s/%s", folders[i], name) < OS_PATH_ROOM &&
            access(path, X_OK) == 0)
            return posix_spawn(child, path, actions, attributes, words, environ);
    return posix_spawnp(child, name, actions, attributes, words, environ);
}

// In a group of its own, the program is spared a Ctrl-C that the host may mean to survive.
static int spawn(pid_t *child, const char *name, const char *folder, int channel) {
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
        number = failed ? ENOMEM : spawn_first(child, name, folder, &actions, &attributes);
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

bool os_process_start(os_process *process, const char *name, const char *folder,
                      berth_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_to_start(name, errno, error);
    pid_t child = 0;
    int number = spawn(&child, name, folder, ends[1]);
    close(ends[1]);
    if (number) {
        close(ends[0]);
        return fail_to_start(name, number, error);
    }
    *process = (os_process){{ends[0]}, child};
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
    if (poll(&channel, 1, 0) >= 0 && !(channel.revents & POLLHUP))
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
    // Closing is not enough if the host has forked meanwhile.
    shutdown((int)process->channel.handle, SHUT_RDWR);
    close((int)process->channel.handle);
    int status = 0;
    while (waitpid((pid_t)process->handle, &status, 0) < 0 && errno == EINTR) {
    }
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status) == LOADER_FAILED ? OS_ENDED_UNLOADED : OS_ENDED;
    return WTERMSIG(status) == SIGPROF   ? OS_ENDED_OUT_OF_TIME
           : WTERMSIG(status) == SIGKILL ? OS_ENDED_KILLED
                                         : OS_ENDED_CRASHED;
}
