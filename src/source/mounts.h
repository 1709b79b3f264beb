// What resolve.c needs from a set of mounts. Errors give the cause alone, and `error` is not NULL.
#pragma once

#include "source/volume.h"

// By exact path, without a look inside packs.
source *mounts_find(berth_files *files, const char *path, berth_error *error);

// The pack that `file` is, retained. Its directory is remembered from one call to the next.
volume *mounts_open_pack(berth_files *files, source *file, berth_error *error);
