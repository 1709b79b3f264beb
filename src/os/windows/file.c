#include "os/file.h"

#include "base/arith.h"
#include "base/error.h"
#include "os/windows/paths.h"

#include <string.h>
#include <wchar.h>

// Only with these prefixes may a path be longer than MAX_PATH.
#define LONG_PREFIX L"\\\\?\\"
#define LONG_SHARE_PREFIX L"\\\\?\\UNC\\"
#define LENGTH_OF(literal) (COUNT_OF(literal) - 1)

static bool fail_last_error(berth_error *error) {
    DWORD number = GetLastError();
    switch (number) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_DIRECTORY:
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_NO_UNICODE_TRANSLATION:
        return fail(error, BERTH_ERROR_NOT_FOUND, "no such file");
    case ERROR_ACCESS_DENIED:
        return fail(error, BERTH_ERROR_DENIED, "access is denied");
    case ERROR_SHARING_VIOLATION:
        return fail(error, BERTH_ERROR_IO, "another program has locked the file");
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return fail_memory(error);
    default:
        return fail(error, BERTH_ERROR_IO, "Windows error %lu", number);
    }
}

static bool fail_too_long(berth_error *error) {
    return fail(error, BERTH_ERROR_LIMIT, "the path is longer than %d bytes", OS_PATH_ROOM - 1);
}

bool os_widen(const char *path, wide_path *wide, berth_error *error) {
    wchar_t full[OS_PATH_ROOM];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide->text, OS_PATH_ROOM))
        return fail_last_error(error);
    DWORD length = GetFullPathNameW(wide->text, OS_PATH_ROOM, full, NULL);
    if (!length || length >= OS_PATH_ROOM)
        return length ? fail_too_long(error) : fail_last_error(error);
    bool rooted = full[0] == '\\', share = rooted && full[2] != '?' && full[2] != '.';
    wcscpy(wide->text, share ? LONG_SHARE_PREFIX : rooted ? L"" : LONG_PREFIX);
    wcscat(wide->text, share ? full + 2 : full);
    return true;
}

static bool narrow(const wchar_t *wide, char text[OS_PATH_ROOM]) {
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, OS_PATH_ROOM, NULL, NULL) > 0;
}

// Others stay free to change or remove the file, as on POSIX.
static bool open_path(os_file *file, const char *path, DWORD access, berth_error *error) {
    wide_path wide;
    if (!os_widen(path, &wide, error))
        return false;
    HANDLE handle =
        CreateFileW(wide.text, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                    OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    file->handle = (intptr_t)handle;
    return handle != INVALID_HANDLE_VALUE || fail_last_error(error);
}

static bool real_path_of(os_file file, char real[OS_PATH_ROOM], berth_error *error) {
    wchar_t wide[OS_PATH_ROOM];
    DWORD length = GetFinalPathNameByHandleW((HANDLE)file.handle, wide, OS_PATH_ROOM, 0);
    if (!length || length >= OS_PATH_ROOM)
        return length ? fail_too_long(error) : fail_last_error(error);

    wchar_t *start = wide + LENGTH_OF(LONG_PREFIX);
    if (wcsncmp(wide, LONG_SHARE_PREFIX, LENGTH_OF(LONG_SHARE_PREFIX)) == 0) {
        start = wide + LENGTH_OF(LONG_SHARE_PREFIX) - 2;
        *start = '\\';
    }
    for (wchar_t *at = start; (at = wcschr(at, '\\'));)
        *at = '/';
    return narrow(start, real) || fail_too_long(error);
}

// Win32 cannot be told to refuse links on the way, so the handle is asked where it has led.
static bool open_real(os_file *file, const char *path, DWORD access, berth_error *error) {
    if (!open_path(file, path, access, error))
        return false;
    char real[OS_PATH_ROOM];
    if (real_path_of(*file, real, error)) {
        size_t length = strlen(real);
        if (strncmp(path, real, length) == 0 && (!path[length] || strcmp(path + length, "/") == 0))
            return true;
        error_set(error, BERTH_ERROR_IO, "its path changed into a link while in use");
    }
    os_file_close(*file);
    return false;
}

static bool inspect_and_close(os_file file, os_file_info *info, berth_error *error) {
    bool ok = os_file_inspect(file, info, error);
    FILE_BASIC_INFO times;
    if (GetFileInformationByHandleEx((HANDLE)file.handle, FileBasicInfo, &times, sizeof times))
        info->changed = (uint64_t)times.ChangeTime.QuadPart;
    os_file_close(file);
    return ok;
}

bool os_path_inspect(const char *path, os_file_info *info, berth_error *error) {
    os_file file;
    return open_path(&file, path, FILE_READ_ATTRIBUTES, error) &&
           inspect_and_close(file, info, error);
}

bool os_real_path_inspect(const char *path, os_file_info *info, berth_error *error) {
    os_file file;
    return open_real(&file, path, FILE_READ_ATTRIBUTES, error) &&
           inspect_and_close(file, info, error);
}

bool os_path_real(const char *path, char real[OS_PATH_ROOM], berth_error *error) {
    os_file file;
    if (!open_path(&file, path, FILE_READ_ATTRIBUTES, error))
        return false;
    bool ok = real_path_of(file, real, error);
    os_file_close(file);
    return ok;
}

static bool visit_entries(const char *entries, bool (*visit)(void *user, const char *name),
                          void *user) {
    for (const FILE_ID_BOTH_DIR_INFO *entry;; entries += entry->NextEntryOffset) {
        entry = (const void *)entries;
        char name[OS_PATH_ROOM];
        int length = WideCharToMultiByte(CP_UTF8, 0, entry->FileName,
                                         (int)(entry->FileNameLength / sizeof(wchar_t)), name,
                                         sizeof name - 1, NULL, NULL);
        name[length] = 0;
        if (length && strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !visit(user, name))
            return false;
        if (!entry->NextEntryOffset)
            return true;
    }
}

static bool list_and_close(os_file folder, bool (*visit)(void *user, const char *name), void *user,
                           berth_error *error) {
    _Alignas(FILE_ID_BOTH_DIR_INFO) char entries[8 << 10];
    bool ok = true;
    while (ok && GetFileInformationByHandleEx((HANDLE)folder.handle, FileIdBothDirectoryInfo,
                                              entries, sizeof entries))
        ok = visit_entries(entries, visit, user);
    ok = ok && (GetLastError() == ERROR_NO_MORE_FILES || fail_last_error(error));
    os_file_close(folder);
    return ok;
}

bool os_folder_list(const char *path, bool (*visit)(void *user, const char *name), void *user,
                    berth_error *error) {
    os_file folder;
    return open_path(&folder, path, GENERIC_READ, error) &&
           list_and_close(folder, visit, user, error);
}

bool os_real_folder_list(const char *path, bool (*visit)(void *user, const char *name), void *user,
                         berth_error *error) {
    os_file folder;
    return open_real(&folder, path, GENERIC_READ, error) &&
           list_and_close(folder, visit, user, error);
}

bool os_file_open(os_file *file, const char *path, berth_error *error) {
    return open_path(file, path, GENERIC_READ, error);
}

bool os_real_file_open(os_file *file, const char *path, berth_error *error) {
    return open_real(file, path, GENERIC_READ, error);
}

static uint64_t join_halves(DWORD high, DWORD low) {
    return (uint64_t)high << 32 | low;
}

uint64_t os_file_time_now(void) {
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return join_halves(now.dwHighDateTime, now.dwLowDateTime);
}

bool os_file_inspect(os_file file, os_file_info *info, berth_error *error) {
    *info = (os_file_info){.kind = OS_FILE_SPECIAL};
    if (GetFileType((HANDLE)file.handle) != FILE_TYPE_DISK)
        return true;
    BY_HANDLE_FILE_INFORMATION facts;
    if (!GetFileInformationByHandle((HANDLE)file.handle, &facts))
        return fail_last_error(error);
    *info = (os_file_info){
        .device = facts.dwVolumeSerialNumber,
        .number = join_halves(facts.nFileIndexHigh, facts.nFileIndexLow),
        .size = join_halves(facts.nFileSizeHigh, facts.nFileSizeLow),
        .modified =
            join_halves(facts.ftLastWriteTime.dwHighDateTime, facts.ftLastWriteTime.dwLowDateTime),
        .kind =
            facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FILE_FOLDER : OS_FILE_REGULAR,
    };
    return true;
}

void os_file_close(os_file file) {
    CloseHandle((HANDLE)file.handle);
}

bool os_file_read(os_file file, uint64_t offset, void *bytes, size_t size, size_t *got,
                  berth_error *error) {
    OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    DWORD count = 0;
    bool ok = ReadFile((HANDLE)file.handle, bytes, (DWORD)MIN(size, BERTH_GIB), &count, &place);
    *got = count;
    return ok || GetLastError() == ERROR_HANDLE_EOF || fail_last_error(error);
}
