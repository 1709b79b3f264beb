// A volume holds sources by path: a folder, a pack, or the host's file system. It is counted, and
// shared between threads. References never lead from one volume to another.
#pragma once

#include "base/map.h"
#include "os/thread.h"
#include "source/kind.h"
#include "source/path.h"

#include <berth/files.h>

typedef struct volume volume;

typedef struct volume_kind {
    // `place` gives the path, the name and the volume of the source to make.
    source *(*find)(volume *volume, source_desc place, berth_error *error);
    // Lists a folder, as os_folder_list does. NULL if the kind cannot.
    bool (*list)(volume *volume, const char *folder, bool (*visit)(void *user, const char *name),
                 void *user, berth_error *error);
    // A value that changes with a folder's list. NULL for a volume that never changes and has no
    // folders: it lists whole paths.
    bool (*stamp)(volume *volume, const char *folder, uint64_t *stamp, berth_error *error);
    void (*destroy)(volume *volume); // may be NULL
} volume_kind;

// A kind with more to keep puts this first in a struct of its own.
struct volume {
    atomic_size_t references;
    const volume_kind *kind;
    berth_host host;
    bool unconfined;    // paths are the OS's own
    const char *prefix; // of its sources' names
    uint32_t depth;     // in packs named by brackets, so also how many `]` end those names
    volume *outermost;  // the mount that it lies in, or itself
    atomic_bool unmounted;
    struct shelf *shelf; // for its files' readers, or NULL

    os_mutex lock;
    map listings; // by folder; these two are spelling.c's
    struct listing *newest_listing;

    void (*release)(void *user);
    void *user;
};

// The name of a source in it is `name`, then `separator`, then its path. NULL if memory ran out.
volume *volume_create(const volume_kind *kind, size_t struct_bytes, const berth_host *host,
                      const char *name, const char *separator, berth_error *error);
volume *volume_retain(volume *volume);
void volume_release(volume *volume); // takes NULL

// By exact path, which need not be normalised. Errors give the cause alone, here and below.
source *volume_find(volume *volume, const char *path, berth_error *error);

// Each of these makes a volume whose names start with `at`.

// The folder `root` and nothing outside it, but for a link called `trusted`, which may be NULL.
volume *folder_open(const berth_host *host, const char *root, const char *trusted, const char *at,
                    berth_error *error);

// Every file that the OS has.
volume *folder_open_unconfined(const berth_host *host, berth_error *error);

// The mount's `file_system`, or else its `bytes` as one file whose path is empty. `key` is unique
// to the mount.
volume *hosted_open(const berth_host *host, const berth_mount_desc *desc, const char *at,
                    const char *key, berth_error *error);
