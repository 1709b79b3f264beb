// A file that appears whole or not at all: it is written under a temporary name, which an interrupt
// or exit removes, and then renamed. For the main thread.
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct output_file {
    FILE *stream; // seekable, unless the path names a pipe or device, which is written directly
    const char *path;
    char *destination; // where links lead
    char *temporary;
} output_file;

// These two report their own errors, and leave nothing behind when they fail. A failed write to
// `stream` need not be checked: it makes the commit fail.
bool output_open(output_file *output, const char *path);
bool output_commit(output_file *output);

// Does nothing after a commit, or to a zeroed file.
void output_abandon(output_file *output);
