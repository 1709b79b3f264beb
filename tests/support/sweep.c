#include "support/sweep.h"

#include "base/arith.h"
#include "base/map.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

typedef struct trial {
    sweep_file files[SWEEP_MOST_FILES + 1];
    watched_allocator watched;
    size_t failing_read; // from 1; 0 for none
    atomic_size_t reads, open_files;
    berth_code only_code; // that a failure may have, unless it is BERTH_OK
    bool must_pass;
} trial;

// What is wrong in the run under way, for whatever ends it.
static char described[200];

static void *open_file(void *user, const char *path, uint64_t *size) {
    trial *run = user;
    for (sweep_file *file = run->files; file->name; file++) {
        if (strcmp(file->name, path) == 0) {
            *size = file->size;
            run->open_files++;
            return file;
        }
    }
    return NULL;
}

static bool read_file(void *user, void *handle, uint64_t offset, void *bytes, size_t size) {
    trial *run = user;
    const sweep_file *file = handle;
    require(range_within(offset, size, file->size));
    if (++run->reads == run->failing_read)
        return false;
    memcpy(bytes, (const uint8_t *)file->bytes + offset, size);
    return true;
}

static void close_file(void *user, void *handle) {
    (void)handle;
    ((trial *)user)->open_files--;
}

static bool run_trial(const sweep *sweep, trial *run) {
    berth_files_desc desc = {{watched_host(&run->watched).allocator, .limits = sweep->limits}};
    berth_mount_desc mount = {.file_system = {open_file, read_file, close_file}, .user = run};
    berth_error error = {0};
    berth_files *files = berth_files_create(&desc, &error);
    bool succeeded = files && berth_files_mount(files, &mount, &error).id &&
                     sweep->process(files, run->files[0].name, sweep->user, &error);
    berth_files_destroy(files);

    if (!succeeded && (error.code == BERTH_OK || !error.message[0]))
        fail_msg("%s: it failed without an error", described);
    if (!succeeded && (run->must_pass || (run->only_code && error.code != run->only_code)))
        fail_msg("%s: it gave error %d: %s", described, error.code, error.message);
    if (run->watched.live_bytes || run->open_files)
        fail_msg("%s: %zu bytes leaked and %zu files left open", described,
                 (size_t)run->watched.live_bytes, (size_t)run->open_files);
    if (run->watched.peak_bytes > OR_DEFAULT(sweep->most_bytes, 64 * BERTH_MIB))
        fail_msg("%s: it held %zu bytes", described, (size_t)run->watched.peak_bytes);
    return succeeded;
}

static trial *prepare(trial *run, const sweep *sweep, size_t file, const char *what, size_t at) {
    memset(run, 0, sizeof *run);
    memcpy(run->files, sweep->files, sizeof run->files);
    snprintf(described, sizeof described, "%s, %s %zu", sweep->files[file].name, what, at);
    return run;
}

static void damage_file(const sweep *sweep, size_t index) {
    const sweep_file *file = &sweep->files[index];
    uint8_t *copy = malloc(file->size + 1);
    require(copy);
    memcpy(copy, file->bytes, file->size);
    rng random = {file->size};
    trial run;
    for (size_t at = 0; at < file->size; at += OR_DEFAULT(sweep->stride, 1)) {
        prepare(&run, sweep, index, "cut at", at)->files[index].size = at;
        run_trial(sweep, &run);

        // One flipped bit gives a value near the old one, and all flipped one far from it. The next
        // value takes the last index of something just past its end.
        const uint8_t flips[] = {(uint8_t)(1U << rng_below(&random, 8)), 0xff,
                                 (uint8_t)(copy[at] ^ (copy[at] + 1))};
        for (size_t i = 0; i < sizeof flips; i++) {
            char what[32];
            snprintf(what, sizeof what, "bits %#x flipped at", flips[i]);
            prepare(&run, sweep, index, what, at)->files[index].bytes = copy;
            copy[at] ^= flips[i];
            run_trial(sweep, &run);
            copy[at] ^= flips[i];
        }
    }
    free(copy);
}

static void write_seed(const char *folder, const char *fuzzer, const sweep_file *seed) {
    char path[4096];
    int length = snprintf(path, sizeof path, "%s/%s", folder, fuzzer);
    mkdir(path, 0777);
    snprintf(path + length, sizeof path - (size_t)length, "/seed-%" PRIx64,
             hash_bytes(seed->bytes, seed->size));
    FILE *file = fopen(path, "wb");
    require(file && fwrite(seed->bytes, 1, seed->size, file) == seed->size);
    require(fclose(file) == 0);
}

#ifdef __SANITIZE_ADDRESS__
static void name_last_trial(void) {
    fprintf(stderr, "The last sweep was at: %s\n", described);
}
#endif

void sweep_all(const sweep *sweep) {
    const char *seeds = getenv("BERTH_SEEDS");
    if (seeds) {
        if (sweep->fuzzer)
            write_seed(seeds, sweep->fuzzer, &sweep->files[0]);
        return;
    }
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_set_death_callback(name_last_trial);
#endif

    trial untouched, run;
    prepare(&untouched, sweep, 0, "untouched, of size", sweep->files[0].size)->must_pass = true;
    run_trial(sweep, &untouched);

    for (size_t number = 1; number <= untouched.watched.allocations; number++) {
        prepare(&run, sweep, 0, "refusing allocation", number)->watched.refuse = number;
        run.only_code = BERTH_ERROR_MEMORY;
        run_trial(sweep, &run);
    }
    for (size_t number = 1; sweep->cancel && number <= untouched.watched.allocations; number++) {
        prepare(&run, sweep, 0, "cancelling at allocation", number)->watched.refuse = number;
        run.watched.raised_instead = sweep->cancel;
        run.only_code = BERTH_ERROR_CANCELLED;
        bool succeeded = run_trial(sweep, &run);
        *sweep->cancel = false;
        require(!succeeded || number > 1);
    }
    for (size_t number = 1; number <= untouched.reads; number++) {
        prepare(&run, sweep, 0, "failing read", number)->failing_read = number;
        run.only_code = BERTH_ERROR_IO;
        run_trial(sweep, &run);
    }
    for (size_t index = 0; sweep->files[index].name; index++)
        damage_file(sweep, index);
}
