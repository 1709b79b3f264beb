#include "os/posix/features.h"

#include "os/file.h"

#include "base/arith.h"
#include "base/error.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

// Android ends a process that makes a system call which it does not list.
#if defined(__linux__) && !defined(__ANDROID__)
#include <sys/syscall.h>
#ifdef SYS_openat2
#include <linux/openat2.h>
#endif
#endif

#define TO_READ (O_RDONLY | O_NONBLOCK | O_NOCTTY)
#define TO_LIST (O_RDONLY | O_DIRECTORY)

// Passing through a folder should not need the right to list it.
#if defined(O_PATH)
#define TO_PASS (O_PATH | O_DIRECTORY)
#elif defined(__O_PATH)
#define TO_PASS (__O_PATH | O_DIRECTORY)
#elif defined(O_SEARCH)
#define TO_PASS (O_SEARCH | O_DIRECTORY)
#else
#define TO_PASS TO_LIST
#endif

_Static_assert(PATH_MAX <= OS_PATH_ROOM, "realpath needs PATH_MAX bytes");

static bool fail_errno(berth_error *error) {
    int number = errno;
    if (number == ENOENT || number == ENOTDIR || number == ENAMETOOLONG)
        return fail(error, BERTH_ERROR_NOT_FOUND, "no such file");
    if (number == ENOMEM)
        return fail_memory(error);
    char cause[128] = "";
    strerror_r(number, cause, sizeof cause);
    bool denied = number == EACCES || number == EPERM || number == ELOOP;
    return fail(error, denied ? BERTH_ERROR_DENIED : BERTH_ERROR_IO, "%s", cause);
}

static uint64_t ticks_of(struct timespec time) {
    return (uint64_t)time.tv_sec * OS_FILE_TICKS_PER_SECOND + (uint64_t)time.tv_nsec;
}

uint64_t os_file_time_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return ticks_of(now);
}

static os_file_info info_from(const struct stat *status) {
    return (os_file_info){
        .device = (uint64_t)status->st_dev,
        .number = status->st_ino,
        .size = (uint64_t)status->st_size,
        .modified = ticks_of(status->st_mtim),
        .changed = ticks_of(status->st_ctim),
        .kind = S_ISREG(status->st_mode)   ? OS_FILE_REGULAR
                : S_ISDIR(status->st_mode) ? OS_FILE_FOLDER
                                           : OS_FILE_SPECIAL,
    };
}

static bool fail_link(berth_error *error) {
    return fail(error, BERTH_ERROR_IO, "its path changed into a link while in use");
}

static bool fail_real_path(berth_error *error) {
    return errno == ELOOP ? fail_link(error) : fail_errno(error);
}

static int open_in(int folder, const char *path, int flags) {
    int opened;
    do
        opened = openat(folder, path, flags | O_CLOEXEC);
    while (opened < 0 && errno == EINTR);
    return opened;
}

static void close_keeping_errno(int descriptor) {
    int number = errno;
    close(descriptor);
    errno = number;
}

// The first name keeps its slash, since qemu may have another folder stand in for the root itself.
static int open_name_by_name(const char *path, int flags) {
    int opened = AT_FDCWD;
    for (const char *name = path, *end; name; name = end ? end + 1 : NULL) {
        end = strchr(name + (name == path), '/');
        char step[OS_PATH_ROOM];
        snprintf(step, sizeof step, "%.*s", end ? (int)(end - name) : OS_PATH_ROOM - 1, name);
        int folder = opened;
        opened = open_in(folder, *step ? step : ".", (end ? TO_PASS : flags) | O_NOFOLLOW);
        if (folder != AT_FDCWD)
            close_keeping_errno(folder);
        if (opened < 0)
            break;
    }
    return opened;
}

// Fails with ENOSYS where the kernel cannot be told to refuse every link.
static int open_real_at_once(const char *path, int flags) {
#if defined(O_NOFOLLOW_ANY)
    return open_in(AT_FDCWD, path, flags | O_NOFOLLOW_ANY);
#elif defined(RESOLVE_NO_SYMLINKS)
    struct open_how how = {(unsigned)(flags | O_CLOEXEC), .resolve = RESOLVE_NO_SYMLINKS};
    int opened = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
    // Some sandboxes answer EPERM to calls that they do not know.
    if (opened < 0 && (errno == EPERM || errno == EINTR))
        errno = ENOSYS;
    return opened;
#else
    (void)path, (void)flags;
    errno = ENOSYS;
    return -1;
#endif
}

static int open_real(const char *path, int flags) {
    int opened = open_real_at_once(path, flags);
    return opened >= 0 || errno != ENOSYS ? opened : open_name_by_name(path, flags);
}

// By way of its folder, since merely opening a device can set it going.
bool os_real_path_inspect(const char *path, os_file_info *info, berth_error *error) {
    const char *name = strrchr(path, '/') + 1;
    char around[OS_PATH_ROOM];
    snprintf(around, sizeof around, "%.*s", (int)(name - path), path);
    int folder = open_real(around, TO_PASS);
    if (folder < 0)
        return fail_real_path(error);
    struct stat status;
    int result = fstatat(folder, *name ? name : ".", &status, AT_SYMLINK_NOFOLLOW);
    close_keeping_errno(folder);
    if (result != 0)
        return fail_errno(error);
    *info = info_from(&status);
    return !S_ISLNK(status.st_mode) || fail_link(error);
}

bool os_path_inspect(const char *path, os_file_info *info, berth_error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error);
    *info = info_from(&status);
    return true;
}

bool os_path_real(const char *path, char real[OS_PATH_ROOM], berth_error *error) {
    return realpath(path, real) || fail_errno(error);
}

static bool list_and_close(int descriptor, bool (*visit)(void *user, const char *name), void *user,
                           berth_error *error) {
    DIR *folder = fdopendir(descriptor);
    if (!folder) {
        close_keeping_errno(descriptor);
        return fail_errno(error);
    }
    bool ok = true;
    while (ok) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry) {
            ok = errno == 0 || fail_errno(error);
            break;
        }
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            ok = visit(user, entry->d_name);
    }
    closedir(folder);
    return ok;
}

bool os_folder_list(const char *path, bool (*visit)(void *user, const char *name), void *user,
                    berth_error *error) {
    int folder = open_in(AT_FDCWD, path, TO_LIST);
    return folder >= 0 ? list_and_close(folder, visit, user, error) : fail_errno(error);
}

bool os_real_folder_list(const char *path, bool (*visit)(void *user, const char *name), void *user,
                         berth_error *error) {
    int folder = open_real(path, TO_LIST);
    return folder >= 0 ? list_and_close(folder, visit, user, error) : fail_real_path(error);
}

bool os_file_open(os_file *file, const char *path, berth_error *error) {
    file->handle = open_in(AT_FDCWD, path, TO_READ);
    return file->handle >= 0 || fail_errno(error);
}

bool os_real_file_open(os_file *file, const char *path, berth_error *error) {
    file->handle = open_real(path, TO_READ);
    return file->handle >= 0 || fail_real_path(error);
}

bool os_file_inspect(os_file file, os_file_info *info, berth_error *error) {
    struct stat status;
    if (fstat((int)file.handle, &status) != 0)
        return fail_errno(error);
    *info = info_from(&status);
    return true;
}

void os_file_close(os_file file) {
    close((int)file.handle);
}

bool os_file_read(os_file file, uint64_t offset, void *bytes, size_t size, size_t *got,
                  berth_error *error) {
    ssize_t count;
    do // macOS refuses a read of over INT_MAX bytes
        count = pread((int)file.handle, bytes, MIN(size, (size_t)INT_MAX), (off_t)offset);
    while (count < 0 && errno == EINTR);
    *got = count < 0 ? 0 : (size_t)count;
    return count >= 0 || fail_errno(error);
}
