// What the sweeps and the fuzz target do to a pack.
#pragma once

#include "source/files.h"

// Reads the first entry, takes its text as a reference, and reads what that names.
static inline bool read_pack(berth_files *files, const char *path, void *user, berth_error *error) {
    (void)user;
    source *from = files_find(files, path, error);
    bool ok = from;
    char text[64] = "";
    for (int step = 0; ok && step < 2; step++) {
        source *next = step ? files_resolve(files, from, text, NULL, error)
                            : files_first_entry(files, from, error);
        source_release(from);
        from = next;
        reader *in = from ? reader_open(from, error) : NULL;
        uint64_t size = in ? source_size(from) : 0;
        size_t tail = size < sizeof text ? (size_t)size : sizeof text - 1;
        ok = in && reader_read(in, size - tail, text, tail, error);
        reader_close(in);
    }
    source_release(from);
    return ok;
}
