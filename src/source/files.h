// Finding sources: by the host's path, or by a reference inside an asset.
#pragma once

#include "os/process.h"
#include "os/thread.h"
#include "source/shelf.h"

#include <berth/files.h>

const berth_host *files_host(const berth_files *files);

// Call it before anything is mounted. The shelf must outlive every source that is found.
void files_use_shelf(berth_files *files, shelf *shelf);

// Rises with every mount and unmount. Lock-free.
uint64_t files_generation(const berth_files *files);

// What is shared by the parses of files that another program reads whole.
typedef struct whole_parses {
    os_mutex turn; // held while one takes much of the machine's memory
    os_launchers launchers;
    _Atomic uint64_t available_bytes, measured_ns; // the machine's memory, when last asked
} whole_parses;

whole_parses *files_whole_parses(berth_files *files);

// Errors name the path.
source *files_find(berth_files *files, const char *path, berth_error *error);

// What a public function does with its `files` and `path`. If `files` is NULL, it makes a set that
// holds the path's folder.
typedef struct entry_file {
    berth_files *files;
    source *source;
    bool owns_files;
} entry_file;

bool entry_file_open(entry_file *entry, berth_files *files, const char *path, berth_error *error);
void entry_file_close(entry_file *entry);

// Follows a reference in the file `from`, within that file's mount or pack; from a lone file in
// memory, among the mounts. `reference` is a path, already free of its format's own escapes. The
// exact spelling wins; failing that, backslashes, percent escapes, other letter case and the bare
// name beside `from` are tried, and `*respelled` is set. Errors name the reference.
source *files_resolve(berth_files *files, source *from, const char *reference, bool *respelled,
                      berth_error *error);

// Opens the first entry of a zip package, which is where a USDZ keeps its root layer. References
// from it resolve inside the package.
source *files_first_entry(berth_files *files, source *package, berth_error *error);

// Opens an entry by its path from the package's top, in any of an author's spellings.
source *files_package_entry(berth_files *files, source *package, const char *path,
                            berth_error *error);

// Gives `visit` the path of each entry, which lasts only for that call.
bool files_list_package(berth_files *files, source *package,
                        void (*visit)(void *user, const char *path), void *user,
                        berth_error *error);
