// A folder as slow storage: a file system whose reads each wait, and share one bandwidth.
#pragma once

#include <berth/files.h>

#include <pthread.h>
#include <stdatomic.h>

// Set the first four. It must outlive its mount.
typedef struct slow_storage {
    const char *folder;
    double read_ms;       // the delay of each read; reads on different threads wait side by side
    double mb_per_second; // 0 for no bound
    double open_ms;       // the delay of each opening, as on a network share
    atomic_uint_fast64_t opens, reads, bytes;

    pthread_mutex_t lock;
    double busy_until_ms;
} slow_storage;

// Mounts it at the root.
void slow_storage_mount(slow_storage *storage, berth_files *files);
