// Who may read a file follows from its folder here, so the host names one in the user's profile.
#include "os/private.h"

#include "base/error.h"
#include "os/windows/paths.h"

#include <stdio.h>
#include <string.h>

static bool make_folder(const char *path) {
    wide_path wide;
    return os_widen(path, &wide, NULL) && CreateDirectoryW(wide.text, NULL);
}

bool os_private_folder(const char *path, char own[OS_PATH_ROOM], berth_error *error) {
    char wanted[OS_PATH_ROOM];
    if (snprintf(wanted, sizeof wanted, "%s/berth", path) >= OS_PATH_ROOM)
        return fail(error, BERTH_ERROR_LIMIT, "the path is too long");
    for (char *at = wanted; (at = strpbrk(at + 1, "/\\"));) {
        *at = 0;
        make_folder(wanted);
        *at = '/';
    }
    make_folder(wanted);
    return os_path_real(wanted, own, error);
}

static bool open_shared(os_file *file, const char *path, DWORD access, DWORD disposition) {
    wide_path wide;
    HANDLE handle = os_widen(path, &wide, NULL)
                        ? CreateFileW(wide.text, access, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                                      disposition, FILE_ATTRIBUTE_NORMAL, NULL)
                        : INVALID_HANDLE_VALUE;
    file->handle = (intptr_t)handle;
    return handle != INVALID_HANDLE_VALUE;
}

bool os_private_open(os_file *file, const char *path) {
    if (!open_shared(file, path, GENERIC_READ | FILE_WRITE_ATTRIBUTES, OPEN_EXISTING))
        return open_shared(file, path, GENERIC_READ, OPEN_EXISTING);
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    SetFileTime((HANDLE)file->handle, NULL, NULL, &now);
    return true;
}

bool os_private_create(os_file *file, const char *path, berth_error *error) {
    return open_shared(file, path, GENERIC_WRITE, CREATE_NEW) ||
           fail(error, BERTH_ERROR_IO, "Windows error %lu", GetLastError());
}

bool os_private_rename(const char *from, const char *to) {
    wide_path old, new;
    return os_widen(from, &old, NULL) && os_widen(to, &new, NULL) &&
           MoveFileExW(old.text, new.text, MOVEFILE_REPLACE_EXISTING);
}

void os_private_remove(const char *path) {
    wide_path wide;
    if (os_widen(path, &wide, NULL))
        DeleteFileW(wide.text);
}
