#include "os/posix/features.h"

#include "os/file.h"

#include "base/arith.h"
#include "base/error.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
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

static os_file_info info_from(const struct stat *status) {
    return (os_file_info){
        .device = (uint64_t)status->st_dev,
        .number = status->st_ino,
        .size = (uint64_t)status->st_size,
        .modified =
            (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec,
        .kind = S_ISREG(status->st_mode)   ? OS_FILE_REGULAR
                : S_ISDIR(status->st_mode) ? OS_FILE_FOLDER
                                           : OS_FILE_SPECIAL,
    };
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

bool os_folder_list(const char *path, bool (*visit)(void *user, const char *name), void *user,
                    berth_error *error) {
    DIR *folder = opendir(path);
    if (!folder)
        return fail_errno(error);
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

bool os_file_open(os_file *file, const char *path, berth_error *error) {
    do
        file->handle = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    while (file->handle < 0 && errno == EINTR);
    return file->handle >= 0 || fail_errno(error);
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
