#include "os/windows/features.h"

#include "base/error.h"
#include "os/library.h"

bool os_library_load(const char *file, const char *const *names, os_function *functions,
                     size_t count, berth_error *error) {
    // The current folder is left out, since it may be where the models came from.
    HMODULE library = LoadLibraryExA(file, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    if (!library)
        return fail(error, BERTH_ERROR_UNSUPPORTED, "%s cannot be loaded (error %lu)", file,
                    GetLastError());
    for (size_t i = 0; i < count; i++) {
        functions[i] = (os_function)GetProcAddress(library, names[i]);
        if (!functions[i])
            return fail(error, BERTH_ERROR_UNSUPPORTED, "%s lacks %s", file, names[i]);
    }
    return true;
}
