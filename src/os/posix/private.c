#include "os/posix/features.h"

#include "os/private.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_errno(berth_error *error) {
    char cause[128] = "";
    strerror_r(errno, cause, sizeof cause);
    return fail(error, BERTH_ERROR_IO, "%s", cause);
}

bool os_private_folder(const char *path, char own[OS_PATH_ROOM], berth_error *error) {
    char wanted[OS_PATH_ROOM];
    if (snprintf(wanted, sizeof wanted, "%s/berth-%lu", path, (unsigned long)geteuid()) >=
        OS_PATH_ROOM)
        return fail(error, BERTH_ERROR_LIMIT, "the path is too long");
    for (char *slash = wanted; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(wanted, S_IRWXU); // the last one tells what is wrong
        *slash = '/';
    }
    struct stat status;
    if ((mkdir(wanted, S_IRWXU) != 0 && errno != EEXIST) || lstat(wanted, &status) != 0)
        return fail_errno(error);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        status.st_mode & (S_IRWXG | S_IRWXO))
        return fail(error, BERTH_ERROR_DENIED, "%s is not a folder of this user's alone", wanted);
    return os_path_real(wanted, own, error);
}

bool os_private_open(os_file *file, const char *path) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid()) {
        close(descriptor);
        return false;
    }
    futimens(descriptor, NULL); // which a read-only folder does without
    file->handle = descriptor;
    return true;
}

bool os_private_create(os_file *file, const char *path, berth_error *error) {
    file->handle = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return file->handle >= 0 || fail_errno(error);
}

bool os_private_rename(const char *from, const char *to) {
    return rename(from, to) == 0;
}

void os_private_remove(const char *path) {
    unlink(path);
}
