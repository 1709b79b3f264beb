// The text files of /proc and /sys, a line at a time and without allocating.
#pragma once

#include "os/file.h"

typedef struct kernel_file {
    os_file file;
    uint64_t offset;
    size_t start, end; // of what is unread in the buffer
    char buffer[2 * OS_PATH_ROOM];
} kernel_file;

bool kernel_file_open(kernel_file *file, const char *folder, const char *name);
void kernel_file_close(kernel_file *file);

// The next line, without its end; NULL after the last. One longer than the buffer is skipped.
char *kernel_file_line(kernel_file *file);

// Finds the lines that start with `keys`, which ends with NULL, and reads the number after each.
// An empty key suits a file of one number. False unless the first key gave a number; the values of
// others that did not stay as they were.
bool kernel_file_numbers(const char *folder, const char *name, const char *const keys[],
                         uint64_t values[]);

// Whether a PSI file says that some task waited for memory this share of the last ten seconds.
bool kernel_file_stalls(const char *folder, const char *name, uint32_t percent);
