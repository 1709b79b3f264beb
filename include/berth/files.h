// Where bytes come from: folders, packs, memory and the host's own file system.
//
// berth opens nothing outside what is mounted, only regular files, and no URL. Paths use `/`.
// `a.zip[b/c.png]` names an entry of a pack that is itself a mounted file.
#ifndef BERTH_FILES_H
#define BERTH_FILES_H

#include "base.h"

// A set of mounts. Every function here is safe from any thread, except berth_files_destroy.
// Where another part of the API takes one, NULL means the named file's folder and a default host.
typedef struct berth_files berth_files;

typedef struct berth_files_desc {
    berth_host host;
    // For local tools: a path that no mount has is an OS path, and relative references may leave
    // the asset's folder. Absolute references and URLs inside assets are still never followed.
    bool unconfined;
} berth_files_desc;

// The host's own file access. Called on any thread that does berth's work.
typedef struct berth_file_system {
    // Returns NULL if there is no such file. `path` is relative to the mount and has no `..`.
    void *(*open)(void *user, const char *path, uint64_t *size);
    // Reads exactly `size` bytes. One handle is used by one thread at a time.
    bool (*read)(void *user, void *file, uint64_t offset, void *bytes, size_t size);
    void (*close)(void *user, void *file);
} berth_file_system;

// Set one of `path`, `bytes` and `file_system`.
typedef struct berth_mount_desc {
    // Where the mount appears; the root by default. A path is looked up only in the mounts with
    // the longest `at` that it starts with, newest first.
    const char *at;
    const char *path;  // a folder, or a zip or QPK pack
    const void *bytes; // a pack, or any other file, which is then named by `at`; read in place
    size_t size;
    berth_file_system file_system;
    // Called once nothing reads from the mount any more, on the thread that let go last.
    void (*release)(void *user);
    void *user;
} berth_mount_desc;

typedef struct berth_mount_id {
    uint32_t id;
} berth_mount_id;

BERTH_API berth_files *berth_files_create(const berth_files_desc *desc, berth_error *error);

// Call last: after everything that was given `files` has returned or been freed.
BERTH_API void berth_files_destroy(berth_files *files);

// Reads a pack's directory at once, and refuses a damaged one. On failure `release` is not called.
BERTH_API berth_mount_id berth_files_mount(berth_files *files, const berth_mount_desc *desc,
                                           berth_error *error);

// New look-ups stop finding the mount. Scenes already open go on reading from it.
BERTH_API void berth_files_unmount(berth_files *files, berth_mount_id mount);

// Calls `visit` with the path of each entry of a mounted pack, in stored order, until it returns
// false. Other mounts have no entries.
BERTH_API void berth_files_list(berth_files *files, berth_mount_id mount,
                                bool (*visit)(void *user, const char *path), void *user);

// Gives a whole file to `take`, a piece at a time, and so not at all if it is empty. A zip entry's
// checksum is known to be right only at the end. BERTH_ERROR_CANCELLED if `take` returns false.
BERTH_API bool berth_files_read(berth_files *files, const char *path,
                                bool (*take)(void *user, const void *bytes, size_t size),
                                void *user, berth_error *error);

#endif
