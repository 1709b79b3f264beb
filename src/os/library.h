// Shared libraries that are loaded only when they are needed.
#pragma once

#include <berth/base.h>

typedef void (*os_function)(void);

// Searches where the OS keeps libraries, and fills in a function for each name. The library then
// stays for as long as the process, so loading it again is cheap.
bool os_library_load(const char *file, const char *const *names, os_function *functions,
                     size_t count, berth_error *error);
