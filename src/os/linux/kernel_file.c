#include "os/linux/kernel_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool kernel_file_open(kernel_file *file, const char *folder, const char *name) {
    file->offset = file->start = file->end = 0;
    int length = snprintf(file->buffer, sizeof file->buffer, "%s/%s", folder, name);
    return (size_t)length < sizeof file->buffer && os_file_open(&file->file, file->buffer, NULL);
}

void kernel_file_close(kernel_file *file) {
    os_file_close(file->file);
}

char *kernel_file_line(kernel_file *file) {
    for (bool skipping = false;;) {
        char *line = file->buffer + file->start;
        size_t unread = file->end - file->start, got;
        char *end = memchr(line, '\n', unread);
        if (end) {
            *end = 0;
            file->start += (size_t)(end - line) + 1;
            if (!skipping)
                return line;
            skipping = false;
            continue;
        }
        if (unread == sizeof file->buffer) {
            skipping = true;
            unread = 0;
        }
        memmove(file->buffer, line, unread);
        if (!os_file_read(file->file, file->offset, file->buffer + unread,
                          sizeof file->buffer - unread, &got, NULL) ||
            !got)
            return NULL;
        file->offset += got;
        file->start = 0;
        file->end = unread + got;
    }
}

bool kernel_file_numbers(const char *folder, const char *name, const char *const keys[],
                         uint64_t values[]) {
    kernel_file file;
    if (!kernel_file_open(&file, folder, name))
        return false;
    bool found = false;
    for (char *line; (line = kernel_file_line(&file));) {
        for (size_t i = 0; keys[i]; i++) {
            size_t length = strlen(keys[i]);
            if (strncmp(line, keys[i], length) != 0)
                continue;
            char *end;
            uint64_t value = strtoull(line + length, &end, 10);
            if (end != line + length) {
                values[i] = value;
                found |= i == 0;
            }
        }
    }
    kernel_file_close(&file);
    return found;
}

bool kernel_file_stalls(const char *folder, const char *name, uint32_t percent) {
    uint64_t whole_percent;
    return kernel_file_numbers(folder, name, (const char *[]){"some avg10=", NULL},
                               &whole_percent) &&
           whole_percent >= percent;
}
