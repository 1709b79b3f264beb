#include "os/process.h"

#include "base/arith.h"
#include "base/error.h"
#include "os/file.h"
#include "os/windows/features.h"

#include <wchar.h>

enum {
    PIPE_BYTES = 256 << 10,
    EAGER_LOOKS = 1000, // before sleeping, which may take 16 ms, for a message that follows another
    LONGEST_VARIABLE = 32767
};

#define NO_SUCH_DLL 0xC0000135
#define PAST_QUOTA 0xC0000044
#define IS_EXCEPTION(status) ((status) >= 0xC0000000)

// Never in the current folder, which may be where the models came from.
static bool find_program(const char *name, const char *folder, wchar_t path[OS_PATH_ROOM]) {
    wchar_t wide_name[MAX_PATH], folders[LONGEST_VARIABLE];
    if (!MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name, MAX_PATH))
        return false;
    for (int place = 0; place < 3; place++) {
        DWORD length = place == 0   ? GetModuleFileNameW(NULL, folders, LONGEST_VARIABLE)
                       : place == 1 ? (DWORD)MultiByteToWideChar(CP_UTF8, 0, folder, -1, folders,
                                                                 LONGEST_VARIABLE)
                                    : GetEnvironmentVariableW(L"PATH", folders, LONGEST_VARIABLE);
        if (!length || length >= LONGEST_VARIABLE)
            continue;
        wchar_t *own_name = place == 0 ? wcsrchr(folders, '\\') : NULL;
        if (own_name)
            *own_name = 0;
        length = SearchPathW(folders, wide_name, L".exe", OS_PATH_ROOM, path, NULL);
        if (length && length < OS_PATH_ROOM)
            return true;
    }
    return false;
}

// Only a named pipe runs both ways. It takes one client, so nobody else can come between.
static bool open_pipe(HANDLE *ours, HANDLE *theirs) {
    wchar_t name[64];
    swprintf(name, COUNT_OF(name), L"\\\\.\\pipe\\berth-%lu-%lu", GetCurrentProcessId(),
             GetCurrentThreadId());
    *ours = CreateNamedPipeW(name, PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
                             PIPE_REJECT_REMOTE_CLIENTS, 1, PIPE_BYTES, PIPE_BYTES, 0, NULL);
    if (*ours == INVALID_HANDLE_VALUE)
        return false;
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, .bInheritHandle = TRUE};
    *theirs =
        CreateFileW(name, GENERIC_READ | GENERIC_WRITE, 0, &inherited, OPEN_EXISTING, 0, NULL);
    if (*theirs == INVALID_HANDLE_VALUE)
        CloseHandle(*ours);
    return *theirs != INVALID_HANDLE_VALUE;
}

// The program inherits the channel and nothing else. NULL on failure.
static HANDLE spawn(const wchar_t *path, HANDLE channel) {
    uint64_t list[16];
    SIZE_T size = sizeof list;
    STARTUPINFOEXW start = {{sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = channel},
                            (LPPROC_THREAD_ATTRIBUTE_LIST)list};
    if (!InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size))
        return NULL;
    PROCESS_INFORMATION started = {0};
    if (UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  &channel, sizeof channel, NULL, NULL) &&
        CreateProcessW(path, NULL, NULL, NULL, TRUE,
                       EXTENDED_STARTUPINFO_PRESENT | DETACHED_PROCESS, NULL, NULL,
                       &start.StartupInfo, &started))
        CloseHandle(started.hThread);
    DeleteProcThreadAttributeList(start.lpAttributeList);
    return started.hProcess;
}

void os_launchers_end(os_launchers *launchers) {
    (void)launchers;
}

bool os_process_start(os_process *process, os_launchers *launchers, const char *name,
                      const char *folder, berth_error *error) {
    (void)launchers;
    wchar_t path[OS_PATH_ROOM];
    if (!find_program(name, folder, path))
        return fail(error, BERTH_ERROR_UNSUPPORTED,
                    "it needs the program %s, beside this one or on the PATH", name);
    HANDLE ours, theirs;
    bool connected = open_pipe(&ours, &theirs);
    HANDLE child = connected ? spawn(path, theirs) : NULL;
    DWORD number = GetLastError();
    if (connected)
        CloseHandle(theirs);
    if (connected && !child)
        CloseHandle(ours);
    *process = (os_process){{(intptr_t)ours}, (intptr_t)child};
    return child || fail(error, BERTH_ERROR_IO, "cannot start %s: Windows error %lu", name, number);
}

// Its job object bounds its memory. A read of the pipe cannot be given up, so the pipe is polled.
bool os_process_await(os_process *process, uint64_t most_bytes, const cancel_flag *cancel) {
    (void)most_bytes;
    for (DWORD looks = 0, held = 0; !is_cancelled(cancel); looks++) {
        if (!cancel ||
            !PeekNamedPipe((HANDLE)process->channel.handle, NULL, 0, NULL, &held, NULL) || held)
            return true;
        Sleep(looks < EAGER_LOOKS ? 0 : 1);
    }
    TerminateProcess((HANDLE)process->handle, 1);
    return false;
}

os_ending os_process_finish(os_process *process) {
    CloseHandle((HANDLE)process->channel.handle);
    DWORD status = 0;
    WaitForSingleObject((HANDLE)process->handle, INFINITE);
    GetExitCodeProcess((HANDLE)process->handle, &status);
    CloseHandle((HANDLE)process->handle);
    return status == NO_SUCH_DLL                                      ? OS_ENDED_UNLOADED
           : status == PAST_QUOTA || status == ERROR_NOT_ENOUGH_QUOTA ? OS_ENDED_OUT_OF_TIME
           : IS_EXCEPTION(status)                                     ? OS_ENDED_CRASHED
                                                                      : OS_ENDED;
}
