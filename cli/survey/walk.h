// Finding the models and images under a folder, or in a pack.
#pragma once

#include "system/system.h"

#include <berth/files.h>

// A set of files, by what they are rather than by name. A zeroed one is empty.
typedef struct file_set {
    void *tree;
} file_set;

typedef struct file_id {
    uint64_t device, number;
    const char *entry; // empty unless the file is a pack, and one of its entries is meant
} file_id;

static inline file_id file_id_of(const system_file *file) {
    return (file_id){file->device, file->number, ""};
}

bool file_set_add(file_set *set, file_id file); // false if it was there already
bool file_set_has(const file_set *set, file_id file);
void file_set_free(file_set *set);

// Whether one real path is another, or lies under it.
bool real_path_within(const char *path, const char *place);

typedef enum found_kind {
    FOUND_MODEL,
    FOUND_IMAGE,
    FOUND_PROBLEM,
    FOUND_OTHER, // a model or picture of a kind that is passed over
    FOUND_UNKNOWN,
} found_kind;

// By its extension.
found_kind kind_of_name(const char *name);

typedef struct folder_walk {
    const char *boundary; // a real path that the walk does not leave, or NULL
    file_set seen;        // folders, each of which is entered once, so that link loops end
    // Takes over `path`. `problem` is why a folder cannot be listed, or a file is passed over.
    void (*found)(void *user, char *path, found_kind kind, const char *problem);
    void *user;
    bool every_file; // those of unknown kinds too
} folder_walk;

// Goes by extension, and passes over names that start with a dot.
void walk_folder(folder_walk *walk, const char *folder);

// Whether a file that the user named, with this real path or NULL, is a pack within the boundary.
// One outside is taken for a file, and so is refused as any other is.
bool walk_enters_pack(const folder_walk *walk, const char *typed, const char *real);

// As walk_folder, for the zip or QPK pack at `located`. Its entries are found as `shown[entry]`.
void walk_pack(folder_walk *walk, const char *located, const char *shown);
