// Graphics libraries are opened at run time, so that the tool starts on a machine without them.
#pragma once

typedef void (*shared_function)(void);

// NULL if the library or the function is missing. The library stays open.
shared_function shared_library_function(const char *library, const char *name);
