#include "system/shared_library.h"

#ifdef _WIN32
#include <windows.h>

shared_function shared_library_function(const char *library, const char *name) {
    HMODULE module = LoadLibraryExA(library, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    return module ? (shared_function)GetProcAddress(module, name) : NULL;
}
#else
#include <dlfcn.h>
#include <string.h>

shared_function shared_library_function(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *symbol = handle ? dlsym(handle, name) : NULL;
    shared_function function;
    memcpy(&function, &symbol, sizeof function);
    return function;
}
#endif
