#include "support/check.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void fail_here(const char *file, int line) {
    _fail(file, line);
    abort();
}

void assert_error(const berth_error *error, berth_code code, const char *text) {
    if (error->code != code || !strstr(error->message, text))
        fail_msg("wanted error %d with \"%s\", got %d: %s", code, text, error->code,
                 error->message);
}

uint64_t rng_next(rng *rng) {
    uint64_t value = rng->state += 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

uint32_t rng_below(rng *rng, uint32_t bound) {
    return (uint32_t)((rng_next(rng) >> 32) * bound >> 32);
}

float rng_between(rng *rng, float low, float high) {
    return low + (high - low) * (float)(rng_next(rng) >> 40) / (float)(1 << 24);
}

static struct {
    char *folder;
    struct kept_path {
        struct kept_path *next;
        char text[];
    } * paths;
} scratch;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void) {
    nftw(scratch.folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_folder(void) {
    if (!scratch.folder) {
        const char *parent = getenv("TMPDIR");
        require(asprintf(&scratch.folder, "%s/berth-test-XXXXXX", parent ? parent : "/tmp") > 0);
        require(mkdtemp(scratch.folder));
        atexit(remove_scratch);
    }
    return scratch.folder;
}

const char *scratch_write(const char *name, const void *bytes, size_t size) {
    size_t folder_length = strlen(scratch_folder());
    size_t room = folder_length + strlen(name) + 2;
    struct kept_path *path = malloc(sizeof *path + room);
    require(path);
    path->next = scratch.paths;
    scratch.paths = path;
    snprintf(path->text, room, "%s/%s", scratch.folder, name);

    for (char *slash = path->text + folder_length; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(path->text, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path->text, "wb");
    require(file);
    require(size == 0 || fwrite(bytes, size, 1, file) == 1);
    require(fclose(file) == 0);
    return path->text;
}

uint8_t *read_whole_file(const char *path, size_t *size) {
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status) != 0)
        fail_msg("cannot open %s", path);
    *size = (size_t)status.st_size;
    uint8_t *bytes = calloc(*size + 1, 1);
    require(bytes && fread(bytes, 1, *size, file) == *size);
    fclose(file);
    return bytes;
}

const char *corpus_folder(void) {
    const char *folder = getenv("BERTH_CORPUS");
    return folder && access(folder, R_OK) == 0 ? folder : NULL;
}

enum {
    SIZE_HEADER = 16
};

static void *watched_allocate(void *user, size_t size) {
    watched_allocator *watched = user;
    bool chosen = ++watched->allocations == watched->refuse;
    if (chosen && watched->raised_instead)
        *watched->raised_instead = true;
    if ((chosen && !watched->raised_instead) || size > (size_t)8 << 30)
        return NULL;
    uint8_t *block = malloc(size + SIZE_HEADER);
    if (!block)
        return NULL;
    memcpy(block, &size, sizeof size);
    size_t live = atomic_fetch_add(&watched->live_bytes, size) + size;
    size_t peak = watched->peak_bytes;
    while (live > peak && !atomic_compare_exchange_weak(&watched->peak_bytes, &peak, live))
        continue;
    return block + SIZE_HEADER;
}

static void watched_release(void *user, void *block, size_t size) {
    watched_allocator *watched = user;
    uint8_t *start = (uint8_t *)block - SIZE_HEADER;
    if (memcmp(start, &size, sizeof size) != 0)
        abort();
    watched->live_bytes -= size;
    free(start);
}

berth_host watched_host(watched_allocator *watched) {
    return host_resolve(&(berth_host){.allocator = {watched_allocate, watched_release, watched}});
}
