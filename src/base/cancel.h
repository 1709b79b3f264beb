// Ending long work early. One thread raises a flag; the thread at work looks at it as it reads and
// in its long loops, and then fails as it would on any other error.
#pragma once

#include "base/error.h"

#include <stdatomic.h>

// Once raised it stays so. Wherever one is passed, NULL is for work that nobody can cancel.
typedef atomic_bool cancel_flag;

static inline bool is_cancelled(const cancel_flag *flag) {
    return flag && atomic_load_explicit(flag, memory_order_relaxed);
}

// False, with BERTH_ERROR_CANCELLED, once the flag is raised.
static inline bool may_go_on(const cancel_flag *flag, berth_error *error) {
    return !is_cancelled(flag) || fail(error, BERTH_ERROR_CANCELLED, "cancelled");
}
