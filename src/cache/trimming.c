#include "cache/trimming.h"

#include "base/arith.h"
#include "os/private.h"
#include "source/path.h"

#include <stdlib.h>
#include <string.h>

enum {
    INSPECTED_PER_STEP = 256,
    REMOVED_PER_STEP = 8,
    ABANDONED_SECONDS = 600, // an unfinished file that is so old is a dead process's
};

typedef struct listed_file {
    const char *name;
    uint64_t bytes, used;
} listed_file;

struct trimming {
    cache *cache;
    ARRAY(listed_file) files;
    arena names;
    bool listed;
    size_t inspected, removed;
    uint64_t total_bytes;
};

bool trimming_is_due(const cache *cache) {
    return !cache->counted || cache->used_bytes > cache->limit ||
           cache->written_bytes > cache->limit / 16;
}

trimming *trimming_open(cache *cache) {
    trimming *self = mem_alloc(cache->host, sizeof *self);
    if (self)
        *self = (trimming){cache, .names.host = cache->host};
    return self;
}

void trimming_close(trimming *self) {
    if (!self)
        return;
    array_free(self->cache->host, &self->files);
    arena_free(&self->names);
    mem_free(self->cache->host, self);
}

// Only what starts with a key is berth's.
static bool add_name(void *user, const char *name) {
    trimming *self = user;
    if (strspn(name, "0123456789abcdef") != 2 * sizeof(fingerprint))
        return true;
    listed_file file = {arena_text(&self->names, name, strlen(name))};
    return file.name && array_push(self->cache->host, &self->files, file);
}

static void inspect(trimming *self, listed_file *file) {
    path_text path;
    os_file_info info;
    if (!path_format(&path, NULL, "%s/%s", self->cache->folder, file->name) ||
        !os_path_inspect(path.text, &info, NULL))
        return;
    if (strstr(file->name, UNFINISHED_SUFFIX) &&
        sat_sub(os_file_time_now(), info.modified) > ABANDONED_SECONDS * OS_FILE_TICKS_PER_SECOND) {
        os_private_remove(path.text);
        return;
    }
    file->bytes = disk_bytes(info.size);
    file->used = info.modified;
    self->total_bytes += file->bytes;
}

static int compare_use(const void *left, const void *right) {
    const listed_file *a = left, *b = right;
    return (a->used > b->used) - (a->used < b->used);
}

// It goes an eighth below the limit, so that the next write need not count again.
static bool remove_some(trimming *self) {
    cache *cache = self->cache;
    for (int i = 0; i < REMOVED_PER_STEP; i++) {
        uint64_t goal = self->removed ? cache->limit - cache->limit / 8 : cache->limit;
        if (self->total_bytes <= goal || self->removed == self->files.count) {
            cache->counted = true;
            cache->used_bytes = self->total_bytes;
            cache->written_bytes = 0;
            return true;
        }
        if (!self->removed)
            qsort(self->files.items, self->files.count, sizeof *self->files.items, compare_use);
        const listed_file *oldest = &self->files.items[self->removed++];
        path_text path;
        if (path_format(&path, NULL, "%s/%s", cache->folder, oldest->name))
            os_private_remove(path.text);
        self->total_bytes -= oldest->bytes;
    }
    return false;
}

bool trimming_step(trimming *self) {
    if (!self->listed) {
        self->listed = true;
        return !os_folder_list(self->cache->folder, add_name, self, NULL);
    }
    if (self->inspected == self->files.count)
        return remove_some(self);
    for (size_t end = MIN(self->inspected + INSPECTED_PER_STEP, self->files.count);
         self->inspected < end;)
        inspect(self, &self->files.items[self->inspected++]);
    return false;
}
