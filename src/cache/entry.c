// Writing a deposit's entry: under a name of its own, and then renamed. Nothing is synced, since
// the checksums tell of an entry that a crash has torn.
#include "cache/cache.h"
#include "cache/trimming.h"
#include "os/private.h"
#include "os/temporary.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_FAILURES = 3
};

typedef struct entry_file_writer {
    char path[OS_PATH_ROOM];
    os_file file;
    bool open;
    sealing sealing;
} entry_file_writer;

static bool write_at(void *user, uint64_t offset, const void *bytes, size_t size,
                     berth_error *error) {
    return os_temporary_write(((entry_file_writer *)user)->file, offset, bytes, size, NULL) ||
           fail(error, BERTH_ERROR_IO, "a write failed; the disk may be full");
}

// The file comes first, so that nothing is made for a folder that cannot take it.
static bool begin(deposit *self, berth_error *error) {
    entry_file_writer *writer = self->file = mem_zalloc(self->cache->host, sizeof *writer);
    if (!writer)
        return fail_memory(error);
    const uint64_t unique[] = {os_now_ns(), (uintptr_t)writer, (uintptr_t)&writer};
    char suffix[32];
    snprintf(suffix, sizeof suffix, ".%" PRIx64 UNFINISHED_SUFFIX,
             hash_bytes(unique, sizeof unique));
    writer->open = (cache_path(self->cache, &self->key, suffix, writer->path) ||
                    fail(error, BERTH_ERROR_LIMIT, "the path is too long")) &&
                   os_private_create(&writer->file, writer->path, error);
    return writer->open;
}

// A reader on Windows can keep the old entry in place, which is no failure.
static void commit(deposit *self) {
    cache *cache = self->cache;
    entry_file_writer *writer = self->file;
    os_file_close(writer->file);
    writer->open = false;
    cache->failures = 0;
    char path[OS_PATH_ROOM];
    if (!cache_path(cache, &self->key, "", path) || !os_private_rename(writer->path, path)) {
        os_private_remove(writer->path);
        return;
    }
    uint64_t bytes = sealed_head_bytes(self->payload.size) + self->payload.size;
    cache->used_bytes += disk_bytes(bytes);
    cache->written_bytes += disk_bytes(bytes);
    cache->writes++;
    os_mutex_lock(&cache->lock);
    map_remove(cache->host, &cache->distrusted, &self->key, sizeof self->key);
    os_mutex_unlock(&cache->lock);
}

// Is true, since the deposit has then ended.
static bool note_failure(cache *cache, const berth_error *error) {
    if (error->code != BERTH_ERROR_MEMORY && ++cache->failures == MOST_FAILURES) {
        cache->complaint = *error;
        cache->closed = true;
    }
    return true;
}

bool deposit_step(deposit *self) {
    cache *cache = self->cache;
    berth_error error;
    step_result result;
    switch (self->stage) {
    case DEPOSIT_NEW:
        self->stage = DEPOSIT_MAKING;
        return cache->closed || self->outdone ||
               (!begin(self, &error) && note_failure(cache, &error));
    case DEPOSIT_MAKING:
        result = self->kind->make(self, &error);
        if (result == STEP_DONE) {
            self->stage = DEPOSIT_WRITING;
            self->file->sealing =
                (sealing){&self->payload, SEALED_CACHE_ENTRY, self->key, {write_at, self->file}};
        }
        return result == STEP_FAILED || self->payload.size > cache_largest_entry(cache);
    case DEPOSIT_WRITING:
        result = sealing_step(&self->file->sealing, &error);
        if (result != STEP_DONE)
            return result == STEP_FAILED && note_failure(cache, &error);
        commit(self);
        self->stage = DEPOSIT_TRIMMING;
        return !trimming_is_due(cache) || !(self->trimming = trimming_open(cache));
    default:
        return trimming_step(self->trimming);
    }
}

void deposit_close(deposit *self) {
    entry_file_writer *writer = self->file;
    if (writer && writer->open) {
        os_file_close(writer->file);
        os_private_remove(writer->path);
    }
    if (writer)
        sealing_close(&writer->sealing);
    mem_free(self->cache->host, writer);
    trimming_close(self->trimming);
    spans_free(&self->payload);
    if (self->stage != DEPOSIT_NEW)
        self->kind->close(self);
    self->file = NULL;
    self->trimming = NULL;
    self->stage = DEPOSIT_NEW;
}
