// Writing a zip of stored entries, each aligned, with no dates: equal files give equal zips.
#pragma once

#include "cook/sources.h"

// It ends with this, which tells it from a zip of sources.
#define ZIP_COMMENT "cooked by berth"

// `names` are files under `folder`. False, with errno set, on a failure or an interrupt.
bool zip_write(const char *path, const char *folder, const texts *names);
