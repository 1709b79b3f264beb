// Where a pack is put together: a hidden folder beside the output. The output stays as it was until
// the commit replaces it whole.
#pragma once

#include "cook/sources.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct stage {
    const char *typed;
    char *output;      // its real path
    char *room, *tree; // the hidden folder, and the new pack within it
    bool zip, exists;
    FILE *lock;
    texts earlier; // what the last cook put in the folder, sorted

    pthread_mutex_t mutex; // over the next two
    texts written;
    uint64_t bytes;
    atomic_int failure; // the errno of the first write that failed
} stage;

// Finds the output, and refuses one that lies in or holds one of `places`, or that is not berth's
// to replace. It writes nothing. These three report their own errors.
exit_status stage_plan(stage *stage, const char *typed, const texts *places);
bool stage_open(stage *stage);
bool stage_commit(stage *stage);

// After any of the above. If an interrupt came meanwhile, it then ends the process.
void stage_close(stage *stage);

// Whether a write has failed or an interrupt has come. The rest is safe on any thread.
bool stage_stopped(const stage *stage);

// Where a file of the new pack is, for the OS; and of the old one, for berth. From malloc.
char *stage_new_path(const stage *stage, const char *packed);
char *stage_old_path(const stage *stage, const char *packed);

// A file on its way. Zero it, and set the first two fields. It is made by the first write.
typedef struct staged_file {
    stage *stage;
    const char *packed;
    FILE *stream;
} staged_file;

bool staged_write(staged_file *file, uint64_t offset, const void *bytes, size_t size);

// One that got no write is the old folder's, unchanged.
bool staged_keep(staged_file *file);
void staged_discard(staged_file *file);

// Writes and keeps a whole file. False if `from` cannot be read.
bool stage_copy(staged_file *file, berth_files *files, const char *from, bool *unchanged,
                berth_error *error);
