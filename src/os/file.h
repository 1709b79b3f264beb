// Files and folders, for reading. Paths are UTF-8 with `/`. Errors give the cause alone.
#pragma once

#include <berth/base.h>

// Room for any path that berth handles, with its terminator.
#define OS_PATH_ROOM 4096

#ifdef _WIN32
#define OS_BACKSLASH_SEPARATES true
#define OS_FILE_TICKS_PER_SECOND UINT64_C(10000000)
#else
#define OS_BACKSLASH_SEPARATES false
#define OS_FILE_TICKS_PER_SECOND UINT64_C(1000000000)
#endif

typedef enum os_file_kind {
    OS_FILE_REGULAR,
    OS_FILE_FOLDER,
    OS_FILE_SPECIAL, // a pipe, a socket or a device
} os_file_kind;

typedef struct os_file_info {
    uint64_t device, number; // together they identify the file
    uint64_t size, modified;
    os_file_kind kind;
    // When it was last touched in any way, which no program can set back. Only by path; 0 if
    // unknown.
    uint64_t changed;
} os_file_info;

// As files' times count.
uint64_t os_file_time_now(void);

typedef struct os_file {
    intptr_t handle;
} os_file;

// Follows links.
bool os_path_inspect(const char *path, os_file_info *info, berth_error *error);

// The absolute path of an existing file, without links, `.` or `..`.
bool os_path_real(const char *path, char real[OS_PATH_ROOM], berth_error *error);

// Visits each name but `.` and `..`. If `visit` fails, it has set the error.
bool os_folder_list(const char *path, bool (*visit)(void *user, const char *name), void *user,
                    berth_error *error);

// Never blocks, whatever the path names by now.
bool os_file_open(os_file *file, const char *path, berth_error *error);
bool os_file_inspect(os_file file, os_file_info *info, berth_error *error);
void os_file_close(os_file file);

// As os_path_inspect, os_file_open and os_folder_list, for an absolute path without `.` or `..`.
// They fail if any name in it is a link, whenever that appears, so what they reach does lie there.
bool os_real_path_inspect(const char *path, os_file_info *info, berth_error *error);
bool os_real_file_open(os_file *file, const char *path, berth_error *error);
bool os_real_folder_list(const char *path, bool (*visit)(void *user, const char *name), void *user,
                         berth_error *error);

// Reads some of the bytes asked for; `*got` is zero only at the end of the file.
bool os_file_read(os_file file, uint64_t offset, void *bytes, size_t size, size_t *got,
                  berth_error *error);
