// Paths as text. Nothing here touches a file.
#pragma once

#include "base/error.h"
#include "os/file.h"

typedef struct path_text {
    char text[OS_PATH_ROOM];
} path_text;

// No argument may lie in `path`. Each fails if the result is too long.
bool path_format(path_text *path, berth_error *error, const char *format, ...) PRINTF_LIKE(3);
bool path_copy(path_text *path, berth_error *error, const char *text);

// Drops `.`, repeated and trailing slashes, and each `..` with the name before it, in place.
void path_normalise(char *path);

// The length of the part of a path that ends in its last separator.
size_t path_folder_length(const char *path);

// From the root of any OS: `/a` and `C:/a`.
bool path_is_absolute(const char *path);

// Whether a normalised path is absolute or starts with `..`.
bool path_leaves_root(const char *path);

// What follows `folder` in `path`, both normalised: "" if they are equal, NULL if it is not there.
const char *path_below(const char *folder, const char *path);

// The `[` of `pack[entry]`; NULL for any other path. Names may hold stray brackets, so where they
// do not pair up, it is the first that follows an extension.
const char *path_entry_bracket(const char *path);

// These two work in place, and are true if they changed anything.
bool path_turn_backslashes(char *path);
bool path_decode_percents(char *path);

// Writes a form that is equal for names that differ only in the case of Latin, Greek or Cyrillic
// letters, or in how a Latin-1 accent is composed. It is at most 1.5 times as long as the name.
size_t path_fold(const char *name, size_t length, uint8_t *folded);
