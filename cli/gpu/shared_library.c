#include "shared_library.h"

#include <dlfcn.h>
#include <string.h>

shared_function shared_library_function(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *symbol = handle ? dlsym(handle, name) : NULL;
    shared_function function;
    memcpy(&function, &symbol, sizeof function);
    return function;
}
