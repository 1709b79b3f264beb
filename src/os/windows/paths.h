#pragma once

#include "os/file.h"
#include "os/windows/features.h"

typedef struct wide_path {
    wchar_t text[OS_PATH_ROOM + 16]; // with room for a prefix
} wide_path;

// Absolute, and with the prefix that lets it be long.
bool os_widen(const char *path, wide_path *wide, berth_error *error);
