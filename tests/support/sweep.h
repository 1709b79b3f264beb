// Runs a parser over a fixture again and again, with one thing wrong each time. Every run must end
// in success or a clear error, with nothing leaked and no file left open.
#pragma once

#include "support/check.h"

#include <berth/files.h>

enum {
    SWEEP_MOST_FILES = 8
};

typedef struct sweep_file {
    const char *name;
    const void *bytes;
    size_t size;
} sweep_file;

typedef struct sweep {
    // The first is the one processed; it may refer to the others. Each is cut and altered in turn.
    sweep_file files[SWEEP_MOST_FILES + 1];
    // Allocates through files_host(files), and frees everything before it returns.
    bool (*process)(berth_files *files, const char *path, void *user, berth_error *error);
    void *user;
    atomic_bool *cancel; // optional: a flag that `process` watches
    const char *fuzzer;  // "png" makes the first file a seed of fuzz/fuzz_png.c
    berth_limits limits;
    size_t stride;     // cuts and alters only every so many bytes, for a larger fixture
    size_t most_bytes; // that any run may hold at once; 64 MiB
} sweep;

// Checks that the fixture passes untouched. Then it refuses each allocation, which must give
// success or BERTH_ERROR_MEMORY; fails each read, which must give success or BERTH_ERROR_IO; cuts
// each file at each length; and alters each byte in three ways. A flag is raised at each
// allocation, which must give success or BERTH_ERROR_CANCELLED.
//
// If BERTH_SEEDS names a folder, it only writes the fuzzer's seed there.
void sweep_all(const sweep *sweep);
