// windows.manifest makes UTF-8 the process's code page, so the narrow calls take it.
#include "system/console.h"
#include "system/system.h"

#define WIN32_LEAN_AND_MEAN
#define PSAPI_VERSION 2 // in kernel32
#include <windows.h>

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <psapi.h>
#include <share.h>
#include <stdlib.h>
#include <string.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

enum {
    PATH_ROOM = 4096
};

// No shell expands *.glb here, so MinGW's start-up code does.
int _dowildcard = -1;

static bool succeeded(BOOL done) {
    if (done)
        return true;
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
        errno = ENOENT;
        break;
    case ERROR_DIRECTORY:
        errno = ENOTDIR;
        break;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_WRITE_PROTECT:
        errno = EACCES;
        break;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        errno = EEXIST;
        break;
    case ERROR_DISK_FULL:
        errno = ENOSPC;
        break;
    case ERROR_FILENAME_EXCED_RANGE:
        errno = ENAMETOOLONG;
        break;
    default:
        errno = EIO;
    }
    return false;
}

static void turn_backslashes(char *text) {
    while ((text = strchr(text, '\\')))
        *text = '/';
}

// ---- The process

static HANDLE job; // of this process and its children
static void (*tidy_up)(void);
static volatile LONG deferring, interrupted;

static BOOL WINAPI end_by_interrupt(DWORD event) {
    (void)event;
    if (deferring && !InterlockedExchange(&interrupted, TRUE))
        return TRUE;
    if (tidy_up)
        tidy_up();
    return FALSE;
}

void system_start(char **words) {
    for (; words && *words; words++)
        turn_backslashes(*words);
    console_start();
    SetConsoleCtrlHandler(end_by_interrupt, TRUE);
    job = CreateJobObjectW(NULL, NULL);
    AssignProcessToJobObject(job, GetCurrentProcess());
}

uint32_t system_processors(void) {
    SYSTEM_INFO machine;
    GetSystemInfo(&machine);
    return machine.dwNumberOfProcessors;
}

uint64_t system_peak_rss(void) {
    PROCESS_MEMORY_COUNTERS counters = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return counters.PeakWorkingSetSize;
}

uint64_t system_child_peak_rss(void) {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts = {0};
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION peaks = {0};
    QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &counts, sizeof counts,
                              NULL);
    QueryInformationJobObject(job, JobObjectExtendedLimitInformation, &peaks, sizeof peaks, NULL);
    return counts.TotalProcesses > 1 ? peaks.PeakProcessMemoryUsed : 0;
}

void system_on_interrupt(void (*tidy)(void)) {
    tidy_up = tidy;
}

void system_defer_interrupts(void) {
    deferring = TRUE;
}

bool system_interrupted(void) {
    return interrupted;
}

void system_heed_interrupts(void) {
    if (interrupted)
        exit((int)STATUS_CONTROL_C_EXIT);
}

// The only other program is the viewer, which is not built for Windows.
void system_become(char **words) {
    (void)words;
    errno = ENOSYS;
}

// ---- Streams

void system_lock(FILE *stream) {
    _lock_file(stream);
}

void system_unlock(FILE *stream) {
    _unlock_file(stream);
}

// ---- Files

static HANDLE open_to_ask(const char *path, DWORD flags) {
    return CreateFileA(path, FILE_READ_ATTRIBUTES, SHARE_ALL, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS | flags, NULL);
}

static uint64_t join_halves(DWORD high, DWORD low) {
    return (uint64_t)high << 32 | low;
}

// Other reparse points, such as files in the cloud, are what they seem.
static system_kind kind_of(DWORD attributes, DWORD tag) {
    return attributes & FILE_ATTRIBUTE_REPARSE_POINT && IsReparseTagNameSurrogate(tag) ? SYSTEM_LINK
           : attributes & FILE_ATTRIBUTE_DIRECTORY ? SYSTEM_FOLDER
                                                   : SYSTEM_FILE;
}

// A FILETIME counts 100 ns from 1601.
static int64_t seconds_of(FILETIME time) {
    return (int64_t)(join_halves(time.dwHighDateTime, time.dwLowDateTime) / 10000000) - 11644473600;
}

static bool inspect(const char *path, DWORD flags, system_file *file) {
    HANDLE handle = open_to_ask(path, flags);
    if (!succeeded(handle != INVALID_HANDLE_VALUE))
        return false;
    *file = (system_file){.kind = SYSTEM_OTHER};
    BY_HANDLE_FILE_INFORMATION facts;
    FILE_ATTRIBUTE_TAG_INFO tag = {0};
    if (GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, &facts)) {
        GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &tag, sizeof tag);
        *file = (system_file){
            facts.dwVolumeSerialNumber, join_halves(facts.nFileIndexHigh, facts.nFileIndexLow),
            join_halves(facts.nFileSizeHigh, facts.nFileSizeLow), seconds_of(facts.ftLastWriteTime),
            kind_of(facts.dwFileAttributes, tag.ReparseTag)};
    }
    CloseHandle(handle);
    return true;
}

bool system_inspect(const char *path, system_file *file) {
    return inspect(path, 0, file);
}

bool system_inspect_link(const char *path, system_file *file) {
    return inspect(path, FILE_FLAG_OPEN_REPARSE_POINT, file);
}

bool system_is_absolute(const char *path) {
    return *path == '/' || (*path && path[1] == ':');
}

char *system_real_path(const char *path) {
    HANDLE handle = open_to_ask(path, 0);
    if (!succeeded(handle != INVALID_HANDLE_VALUE))
        return NULL;
    char real[PATH_ROOM];
    DWORD length = GetFinalPathNameByHandleA(handle, real, sizeof real, 0);
    CloseHandle(handle);
    // A device has no such name, and Wine cannot give a long one.
    if ((!length || length >= sizeof real) && !_fullpath(real, path, sizeof real))
        return NULL;
    turn_backslashes(real);
    if (strncmp(real, "//?/UNC/", 8) == 0)
        return _strdup(memset(real + 6, '/', 1));
    return _strdup(strncmp(real, "//?/", 4) == 0 ? real + 4 : real);
}

// By the wide calls: a narrow entry has room for only 260 bytes of a name.
bool system_list(const char *folder, void (*visit)(void *user, const char *name, system_kind kind),
                 void *user) {
    WCHAR pattern[PATH_ROOM + 2];
    if (!succeeded(MultiByteToWideChar(CP_UTF8, 0, folder, -1, pattern, PATH_ROOM)))
        return false;
    WIN32_FIND_DATAW entry;
    HANDLE listing = FindFirstFileW(wcscat(pattern, L"/*"), &entry);
    if (!succeeded(listing != INVALID_HANDLE_VALUE))
        return false;
    do {
        char name[3 * MAX_PATH];
        WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, name, sizeof name, NULL, NULL);
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            visit(user, name, kind_of(entry.dwFileAttributes, entry.dwReserved0));
    } while (FindNextFileW(listing, &entry));
    bool whole = succeeded(GetLastError() == ERROR_NO_MORE_FILES);
    FindClose(listing);
    return whole;
}

FILE *system_open(const char *path, bool writing) {
    return fopen(path, writing ? "wbN" : "rbN");
}

FILE *system_open_locked(const char *path) {
    FILE *stream = _fsopen(path, "wbN", _SH_DENYRW);
    if (!stream && GetLastError() == ERROR_SHARING_VIOLATION)
        errno = EBUSY;
    return stream;
}

bool system_may_read(const char *path) {
    return _access(path, 4) == 0;
}

bool system_may_write(const char *path) {
    return _access(path, 2) == 0;
}

// Its permissions are its folder's. It is shared so that an interrupt can remove it while open.
FILE *system_create_unique(char *path, const char *like) {
    (void)like;
    HANDLE handle;
    DWORD number = GetCurrentProcessId() << 8;
    do {
        snprintf(path + strlen(path) - 6, 7, "%06lx", number++ & 0xffffff);
        handle = CreateFileA(path, GENERIC_READ | GENERIC_WRITE, SHARE_ALL, NULL, CREATE_NEW,
                             FILE_ATTRIBUTE_NORMAL, NULL);
    } while (handle == INVALID_HANDLE_VALUE && GetLastError() == ERROR_FILE_EXISTS);
    if (!succeeded(handle != INVALID_HANDLE_VALUE))
        return NULL;
    FILE *stream = _fdopen(_open_osfhandle((intptr_t)handle, _O_BINARY), "w+b");
    if (!stream)
        DeleteFileA(path);
    return stream;
}

bool system_sync(FILE *stream) {
    return succeeded(FlushFileBuffers((HANDLE)_get_osfhandle(_fileno(stream))));
}

bool system_make_folder(const char *path) {
    return succeeded(CreateDirectoryA(path, NULL));
}

bool system_replace(const char *from, const char *to) {
    return succeeded(MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING));
}

void system_remove(const char *path) {
    DeleteFileA(path);
}

void system_remove_folder(const char *path) {
    RemoveDirectoryA(path);
}

bool system_link(const char *from, const char *to) {
    return succeeded(CreateHardLinkA(to, from, NULL));
}

bool system_exchange(const char *from, const char *to) {
    return system_exchange_in_steps(from, to);
}
