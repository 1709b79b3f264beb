// Gathers bytes that are made once and read by range later. Few stay in memory; more go to a
// temporary file.
#pragma once

#include "os/file.h"
#include "source/source.h"

// Zero it and set `host`.
typedef struct spool {
    const berth_host *host;
    uint64_t size, hash;
    uint8_t *held; // until there is a file
    os_file file;
    bool has_file;
} spool;

// At most 1 GiB at a time.
bool spool_append(spool *spool, const void *bytes, size_t size, berth_error *error);

// The bytes so far, named as the source that they were made from.
source *spool_finish(spool *spool, source *made_from, berth_error *error);

// Call it whether or not the spool was finished.
void spool_close(spool *spool);
