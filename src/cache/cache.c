// Finding entries, and the queue of deposits.
#include "cache/cache.h"

#include "base/arith.h"
#include "os/private.h"
#include "source/kind.h"

#include <stdio.h>

enum {
    MOST_QUEUED = 1 << 16
};

cache *cache_create(const berth_host *host, const char *folder, uint64_t limit,
                    berth_error *error) {
    char own[OS_PATH_ROOM];
    cache *self = NULL;
    if (fingerprints_supported(error) && os_private_folder(folder, own, error) &&
        !(mem_table(host, self, 1) && (self->folder = mem_text(host, own))))
        (void)fail_memory(error);
    if (!self || !self->folder) {
        mem_free(host, self);
        error_name(error, folder);
        return NULL;
    }
    self->host = host;
    self->limit = limit;
    store_init(&self->store, host, INT64_MAX);
    os_mutex_init(&self->lock);
    list_init(&self->queue);
    return self;
}

void cache_destroy(cache *self) {
    if (!self)
        return;
    map_free(self->host, &self->pending);
    map_free(self->host, &self->distrusted);
    os_mutex_destroy(&self->lock);
    store_destroy(&self->store);
    mem_free(self->host, self->folder);
    mem_free(self->host, self);
}

bool cache_path(const cache *self, const fingerprint *key, const char *suffix,
                char path[OS_PATH_ROOM]) {
    return snprintf(path, OS_PATH_ROOM, "%s/%s%s", self->folder, fingerprint_in_hex(key).text,
                    suffix) < OS_PATH_ROOM;
}

// ---- Reading

// It stays open, since another process may remove or replace the entry at any time.
typedef struct open_entry {
    source source;
    os_file file;
} open_entry;

static bool read_entry(source *source, void *state, uint64_t offset, void *bytes, size_t size,
                       berth_error *error) {
    (void)state;
    for (size_t done = 0, got; done < size; done += got) {
        if (!os_file_read(((open_entry *)source)->file, offset + done, (char *)bytes + done,
                          size - done, &got, error))
            return false;
        if (!got)
            return fail(error, BERTH_ERROR_CORRUPT, "truncated");
    }
    return true;
}

static void close_entry(source *source) {
    os_file_close(((open_entry *)source)->file);
}

static source *open_file(cache *self, const fingerprint *key, const char *name) {
    static const source_kind kind = {.read = read_entry, .destroy = close_entry};
    char path[OS_PATH_ROOM];
    os_file file;
    if (!cache_path(self, key, "", path) || !os_private_open(&file, path))
        return NULL;
    os_file_info info;
    open_entry *entry = NULL;
    if (os_file_inspect(file, &info, NULL)) {
        fingerprint_text hex = fingerprint_in_hex(key);
        source_desc desc = {&kind, sizeof *entry, info.size, name, hex.text, .host = self->host};
        entry = (open_entry *)source_create(&desc, NULL);
    }
    if (entry)
        entry->file = file;
    else
        os_file_close(file);
    return (source *)entry;
}

source *cache_find(cache *self, const fingerprint *key, const char *name) {
    os_mutex_lock(&self->lock);
    bool distrusted = map_find(&self->distrusted, key, sizeof *key);
    os_mutex_unlock(&self->lock);
    fingerprint found;
    source *file = distrusted ? NULL : open_file(self, key, name);
    source *payload = file ? sealed_open(file, SEALED_CACHE_ENTRY, &found, NULL) : NULL;
    source_release(file);
    if (!payload || fingerprints_equal(&found, key))
        return payload;
    source_release(payload);
    return NULL;
}

// It is removed as well, in case memory is too short to remember it.
void cache_distrust(cache *self, const fingerprint *key) {
    os_mutex_lock(&self->lock);
    map_insert(self->host, &self->distrusted, key, sizeof *key);
    os_mutex_unlock(&self->lock);
    char path[OS_PATH_ROOM];
    if (cache_path(self, key, "", path))
        os_private_remove(path);
}

// ---- The queue

static void release(deposit *self) {
    if (self->kind->release)
        self->kind->release(self);
    mem_free(self->cache->host, self);
}

bool cache_queue(deposit *deposit) {
    cache *self = deposit->cache;
    os_mutex_lock(&self->lock);
    map_value *pending =
        self->closed || self->queued == MOST_QUEUED
            ? NULL
            : map_insert(self->host, &self->pending, &deposit->key, sizeof deposit->key);
    struct deposit *rival = pending ? pending->pointer : NULL;
    bool queued = pending && (!rival || rival->worth < deposit->worth);
    if (queued) {
        if (rival)
            rival->outdone = true;
        pending->pointer = deposit;
        deposit->queued_as = deposit->key;
        deposit->ticket = ++self->tickets;
        deposit->payload.host = self->host;
        deposit->scratch_bytes += SEALING_CHUNK_BYTES;
        list_append(&self->queue, &deposit->node);
        self->queued++;
    }
    os_mutex_unlock(&self->lock);
    if (!queued)
        release(deposit);
    return queued;
}

// With the lock.
static deposit *first_queued(const cache *self) {
    return self->queued ? CONTAINER_OF(self->queue.next, deposit, node) : NULL;
}

deposit *cache_take(cache *self, uint64_t most_bytes) {
    os_mutex_lock(&self->lock);
    deposit *first = first_queued(self);
    if (first && first->scratch_bytes <= most_bytes) {
        list_remove(&first->node);
        self->queued--;
    } else {
        first = NULL;
    }
    os_mutex_unlock(&self->lock);
    return first;
}

uint64_t cache_next_scratch(cache *self) {
    os_mutex_lock(&self->lock);
    uint64_t bytes = self->queued ? first_queued(self)->scratch_bytes : 0;
    os_mutex_unlock(&self->lock);
    return bytes;
}

void deposit_free(deposit *self) {
    cache *cache = self->cache;
    deposit_close(self);
    os_mutex_lock(&cache->lock);
    if (!self->outdone)
        map_remove(cache->host, &cache->pending, &self->queued_as, sizeof self->queued_as);
    os_mutex_unlock(&cache->lock);
    void (*let_go)(void *) = self->let_go;
    void *owner = self->owner;
    release(self);
    if (let_go)
        let_go(owner);
}
