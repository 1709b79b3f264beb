#include "support/slow_storage.h"

#include "support/bench.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static void wait_for(slow_storage *storage, double delay_ms, size_t size) {
    double now_ms = bench_wall_ms();
    pthread_mutex_lock(&storage->lock);
    storage->busy_until_ms = fmax(storage->busy_until_ms, now_ms + delay_ms);
    if (storage->mb_per_second > 0)
        storage->busy_until_ms += (double)size / storage->mb_per_second / 1e3;
    long wait_ns = lround((storage->busy_until_ms - now_ms) * 1e6);
    pthread_mutex_unlock(&storage->lock);
    if (wait_ns > 0)
        nanosleep(&(struct timespec){wait_ns / 1000000000, wait_ns % 1000000000}, NULL);
}

static void *open_file(void *user, const char *path, uint64_t *size) {
    slow_storage *storage = user;
    char whole[4096];
    snprintf(whole, sizeof whole, "%s/%s", storage->folder, path);
    struct stat status;
    if (stat(whole, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    storage->opens++;
    wait_for(storage, storage->open_ms, 0);
    *size = (uint64_t)status.st_size;
    return fopen(whole, "rb");
}

static bool read_file(void *user, void *file, uint64_t offset, void *bytes, size_t size) {
    slow_storage *storage = user;
    storage->reads++;
    storage->bytes += size;
    wait_for(storage, storage->read_ms, size);
    return pread(fileno(file), bytes, size, (off_t)offset) == (ssize_t)size;
}

static void close_file(void *user, void *file) {
    (void)user;
    fclose(file);
}

void slow_storage_mount(slow_storage *storage, berth_files *files) {
    pthread_mutex_init(&storage->lock, NULL);
    berth_mount_desc desc = {.file_system = {open_file, read_file, close_file}, .user = storage};
    berth_error error;
    if (!berth_files_mount(files, &desc, &error).id)
        bench_fail("%s", error.message);
}
