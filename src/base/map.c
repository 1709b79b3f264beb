#include "base/map.h"

#include <string.h>

enum {
    INLINE_KEY = 16,
    FIRST_CAPACITY = 16
};

// Open addressing with linear probing. A zero hash marks a free entry.
struct map_entry {
    uint32_t hash, size;
    union {
        uint8_t bytes[INLINE_KEY];
        const uint8_t *block;
    } key;
    map_value value;
};

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static inline uint64_t hash_inline(const void *bytes, size_t size) {
    const uint8_t *at = bytes;
    uint64_t hash = mix(1, size), word;
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; size; size--)
        word = word << 8 | *at++;
    return mix(mix(hash, word), 0);
}

uint64_t hash_bytes(const void *bytes, size_t size) {
    return hash_inline(bytes, size);
}

// The commonest key is a pair of pointers, and with a constant size these two need no loop or call.
static inline uint32_t hash_key(const void *key, size_t size) {
    uint64_t hash = size == INLINE_KEY ? hash_inline(key, INLINE_KEY) : hash_bytes(key, size);
    return (uint32_t)hash | 1U << 31;
}

static inline bool has_key(const struct map_entry *entry, const void *key, size_t size) {
    if (size == INLINE_KEY)
        return memcmp(entry->key.bytes, key, INLINE_KEY) == 0;
    return memcmp(size > INLINE_KEY ? entry->key.block : entry->key.bytes, key, size) == 0;
}

// The key's entry, or the free one where it would go.
static inline struct map_entry *probe(const map *map, uint32_t hash, const void *key, size_t size) {
    size_t mask = map->capacity - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        struct map_entry *entry = &map->entries[at];
        if (!entry->hash)
            return entry;
        if (entry->hash == hash && entry->size == size && has_key(entry, key, size))
            return entry;
    }
}

map_value *map_find(const map *map, const void *key, size_t size) {
    if (!map->count)
        return NULL;
    struct map_entry *entry = probe(map, hash_key(key, size), key, size);
    return entry->hash ? &entry->value : NULL;
}

static bool grow(const berth_host *host, map *map) {
    size_t capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY;
    struct map_entry *entries = mem_zalloc(host, (uint64_t)capacity * sizeof *entries);
    if (!entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (!map->entries[i].hash)
            continue;
        size_t at = map->entries[i].hash & (capacity - 1);
        while (entries[at].hash)
            at = (at + 1) & (capacity - 1);
        entries[at] = map->entries[i];
    }
    mem_free(host, map->entries);
    map->entries = entries;
    map->capacity = capacity;
    return true;
}

map_value *map_insert(const berth_host *host, map *map, const void *key, size_t size) {
    if (size != (uint32_t)size || (map->count >= map->capacity / 4 * 3 && !grow(host, map)))
        return NULL;
    uint32_t hash = hash_key(key, size);
    struct map_entry *entry = probe(map, hash, key, size);
    if (entry->hash)
        return &entry->value;

    if (size <= INLINE_KEY) {
        memcpy(entry->key.bytes, key, size);
    } else if (map->borrows) {
        entry->key.block = key;
    } else {
        uint8_t *copy = mem_alloc(host, size);
        if (!copy)
            return NULL;
        entry->key.block = memcpy(copy, key, size);
    }
    entry->hash = hash;
    entry->size = (uint32_t)size;
    entry->value.number = 0;
    map->count++;
    return &entry->value;
}

map_value *map_insert_borrowed(const berth_host *host, map *map, const void *key, size_t size) {
    map->borrows = true;
    return map_insert(host, map, key, size);
}

void map_remove(const berth_host *host, map *map, const void *key, size_t size) {
    if (!map->count)
        return;
    struct map_entry *entry = probe(map, hash_key(key, size), key, size);
    if (!entry->hash)
        return;
    if (entry->size > INLINE_KEY && !map->borrows)
        mem_free(host, entry->key.block);

    // Later entries of the run move up, unless that would put them before their home.
    size_t mask = map->capacity - 1, hole = (size_t)(entry - map->entries);
    for (size_t at = (hole + 1) & mask; map->entries[at].hash; at = (at + 1) & mask) {
        if (((at - map->entries[at].hash) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].hash = 0;
    map->count--;
}

void map_free(const berth_host *host, map *map) {
    for (size_t i = 0; i < map->capacity && !map->borrows; i++)
        if (map->entries[i].hash && map->entries[i].size > INLINE_KEY)
            mem_free(host, map->entries[i].key.block);
    mem_free(host, map->entries);
    *map = (struct map){0};
}
