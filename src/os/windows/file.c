#include "os/file.h"

#include "base/arith.h"
#include "base/error.h"
#include "os/windows/features.h"

#include <string.h>
#include <wchar.h>

// Only with these prefixes may a path be longer than MAX_PATH.
#define LONG_PREFIX L"\\\\?\\"
#define LONG_SHARE_PREFIX L"\\\\?\\UNC\\"
#define LENGTH_OF(literal) (COUNT_OF(literal) - 1)

typedef struct wide_path {
    wchar_t text[OS_PATH_ROOM + 16]; // with room for a prefix and a wildcard
} wide_path;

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

static bool widen(const char *path, wide_path *wide, berth_error *error) {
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
    if (!widen(path, &wide, error))
        return false;
    HANDLE handle =
        CreateFileW(wide.text, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                    OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    file->handle = (intptr_t)handle;
    return handle != INVALID_HANDLE_VALUE || fail_last_error(error);
}

bool os_path_inspect(const char *path, os_file_info *info, berth_error *error) {
    os_file file;
    if (!open_path(&file, path, FILE_READ_ATTRIBUTES, error))
        return false;
    bool ok = os_file_inspect(file, info, error);
    os_file_close(file);
    return ok;
}

bool os_path_real(const char *path, char real[OS_PATH_ROOM], berth_error *error) {
    os_file file;
    if (!open_path(&file, path, FILE_READ_ATTRIBUTES, error))
        return false;
    wchar_t wide[OS_PATH_ROOM];
    DWORD length = GetFinalPathNameByHandleW((HANDLE)file.handle, wide, OS_PATH_ROOM, 0);
    bool ok = length ? length < OS_PATH_ROOM || fail_too_long(error) : fail_last_error(error);
    os_file_close(file);
    if (!ok)
        return false;

    wchar_t *start = wide + LENGTH_OF(LONG_PREFIX);
    if (wcsncmp(wide, LONG_SHARE_PREFIX, LENGTH_OF(LONG_SHARE_PREFIX)) == 0) {
        start = wide + LENGTH_OF(LONG_SHARE_PREFIX) - 2;
        *start = '\\';
    }
    for (wchar_t *at = start; (at = wcschr(at, '\\'));)
        *at = '/';
    return narrow(start, real) || fail_too_long(error);
}

bool os_folder_list(const char *path, bool (*visit)(void *user, const char *name), void *user,
                    berth_error *error) {
    wide_path pattern;
    if (!widen(path, &pattern, error))
        return false;
    wcscat(pattern.text, pattern.text[wcslen(pattern.text) - 1] == '\\' ? L"*" : L"\\*");
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(pattern.text, &entry);
    if (search == INVALID_HANDLE_VALUE)
        return fail_last_error(error);
    bool ok = true;
    do {
        char name[OS_PATH_ROOM];
        if (narrow(entry.cFileName, name) && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            ok = visit(user, name);
    } while (ok && FindNextFileW(search, &entry));
    ok = ok && (GetLastError() == ERROR_NO_MORE_FILES || fail_last_error(error));
    FindClose(search);
    return ok;
}

bool os_file_open(os_file *file, const char *path, berth_error *error) {
    return open_path(file, path, GENERIC_READ, error);
}

static uint64_t join_halves(DWORD high, DWORD low) {
    return (uint64_t)high << 32 | low;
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
