#include "system/system.h"

#include <errno.h>
#include <stdlib.h>

bool system_exchange_in_steps(const char *from, const char *to) {
    char *aside;
    if (asprintf(&aside, "%s.aside", from) < 0)
        return false;
    bool moved = system_replace(to, aside), exchanged = moved && system_replace(from, to);
    int cause = errno;
    if (moved)
        system_replace(aside, exchanged ? from : to);
    free(aside);
    errno = cause;
    return exchanged;
}
