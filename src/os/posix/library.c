#include "os/posix/features.h"

#include "base/error.h"
#include "os/library.h"

#include <dlfcn.h>
#include <string.h>

bool os_library_load(const char *file, const char *const *names, os_function *functions,
                     size_t count, berth_error *error) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return fail(error, BERTH_ERROR_UNSUPPORTED, "%s", dlerror());
    for (size_t i = 0; i < count; i++) {
        void *symbol = dlsym(library, names[i]);
        if (!symbol)
            return fail(error, BERTH_ERROR_UNSUPPORTED, "%s lacks %s", file, names[i]);
        memcpy(&functions[i], &symbol, sizeof symbol);
    }
    return true;
}
