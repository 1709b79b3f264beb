// A family is filed under as few of its traits as tell it from all others. Where two agree, their
// entry becomes a fork, and both are filed under one trait more.
#include "stream/twins.h"

#include "base/arith.h"
#include "source/digest.h"

#include <string.h>

enum {
    TRAIT_SIZE,
    TRAIT_SHAPE,
    TRAIT_SAMPLE,
    TRAIT_DIGEST,
    TRAIT_COUNT,
    FREE_TRAITS = TRAIT_SAMPLE, // known without reading
    SAMPLE_BYTES = 4096,
};

// The images that are known to be identical.
typedef struct family {
    list_node members;
    uint32_t holds; // of members, and of threads that are reading one
    uint32_t depth; // the traits that it is filed under, or 0
    uint64_t traits[TRAIT_COUNT];
    char identity[];
} family;

// A fork's entry is an odd number, which counts the families below it in twos.
static bool is_fork(const map_value *entry) {
    return entry->number & 1;
}

void twins_init(twins *twins, const berth_host *host) {
    twins->host = host;
    os_mutex_init(&twins->lock);
}

void twins_free(twins *twins) {
    map_free(twins->host, &twins->by_key);
    map_free(twins->host, &twins->by_traits);
    os_mutex_destroy(&twins->lock);
}

const char *twin_identity(const twin *twin) {
    return twin->family->identity;
}

// ---- With the lock

static map_value *entry_at(twins *twins, const uint64_t *traits, uint32_t depth) {
    return map_find(&twins->by_traits, traits, depth * sizeof *traits);
}

// Every entry above must be a fork. For want of memory it stays unfiled, and finds no twins.
static void file(twins *twins, family *family, uint32_t depth) {
    map_value *entry =
        map_insert(twins->host, &twins->by_traits, family->traits, depth * sizeof(uint64_t));
    if (!entry)
        return;
    entry->pointer = family;
    family->depth = depth;
    for (uint32_t above = FREE_TRAITS; above < depth; above++)
        entry_at(twins, family->traits, above)->number += 2;
}

static void unfile(twins *twins, family *family) {
    for (uint32_t depth = FREE_TRAITS; depth <= family->depth; depth++)
        if (depth == family->depth || (entry_at(twins, family->traits, depth)->number -= 2) == 1)
            map_remove(twins->host, &twins->by_traits, family->traits, depth * sizeof(uint64_t));
    family->depth = 0;
}

static void push_down(twins *twins, family *family, uint64_t trait) {
    uint32_t depth = family->depth;
    family->traits[depth] = trait;
    map_value *entry =
        map_insert(twins->host, &twins->by_traits, family->traits, (depth + 1) * sizeof trait);
    if (!entry) {
        unfile(twins, family);
        return;
    }
    entry->pointer = family;
    family->depth++;
    entry_at(twins, family->traits, depth)->number = 3;
}

static void let_go(twins *twins, family *family) {
    if (!--family->holds)
        mem_free(twins->host, family);
}

static void enter(twin *twin, family *family) {
    twin->family = family;
    family->holds++;
    list_append(&family->members, &twin->node);
}

static bool enter_by_key(twins *twins, twin *twin) {
    const char *key = source_key(twin->source);
    const map_value *entry = map_find(&twins->by_key, key, strlen(key));
    if (entry)
        enter(twin, entry->pointer);
    return entry != NULL;
}

// `depth` is 0 for one that is not to be filed.
static bool found_family(twins *twins, twin *twin, const uint64_t *traits, uint32_t depth) {
    const char *key = source_key(twin->source);
    size_t length = strlen(key);
    family *made = mem_zalloc(twins->host, sizeof *made + length + 1);
    map_value *entry = made ? map_insert(twins->host, &twins->by_key, key, length) : NULL;
    if (!entry) {
        mem_free(twins->host, made);
        return false;
    }
    entry->pointer = made;
    list_init(&made->members);
    memcpy(made->traits, traits, sizeof made->traits);
    memcpy(made->identity, key, length + 1);
    enter(twin, made);
    if (depth)
        file(twins, made, depth);
    return true;
}

// A model's images join one after another, so the latest few members tell.
static bool has_member_of(const family *family, const void *model) {
    enum {
        MOST_THREADS = 256
    };
    const list_node *node = family->members.previous;
    for (uint32_t i = 0; i < MOST_THREADS && node != &family->members; i++, node = node->previous)
        if (CONTAINER_OF(node, const twin, node)->model == model)
            return true;
    return false;
}

// ---- These let go of the lock while they read

static bool read_trait(twins *twins, source *source, uint32_t trait, uint64_t *value) {
    source_retain(source);
    os_mutex_unlock(&twins->lock);
    berth_error ignored;
    bool read =
        source_digest(source, trait == TRAIT_SAMPLE ? SAMPLE_BYTES : UINT64_MAX, value, &ignored);
    source_release(source);
    os_mutex_lock(&twins->lock);
    return read;
}

static source *source_of(const family *family) {
    return CONTAINER_OF(family->members.next, twin, node)->source;
}

static void examine(twins *twins, family *family) {
    uint32_t depth = family->depth;
    uint64_t trait;
    family->holds++;
    bool read = read_trait(twins, source_of(family), depth, &trait);
    if (family->depth == depth && read)
        push_down(twins, family, trait);
    else if (family->depth == depth)
        unfile(twins, family);
    let_go(twins, family);
}

static bool enter_if_equal(twins *twins, twin *twin, family *family) {
    source *other = source_retain(source_of(family));
    family->holds++;
    os_mutex_unlock(&twins->lock);
    berth_error ignored;
    bool equal;
    equal = sources_equal(twin->source, other, &equal, &ignored) && equal;
    source_release(other);
    os_mutex_lock(&twins->lock);
    equal = equal && !list_empty(&family->members);
    if (equal)
        enter(twin, family);
    let_go(twins, family);
    return equal;
}

// Much may change during a read, so each is followed by a new look from the top.
static bool join(twins *twins, twin *twin, uint64_t *traits) {
    for (uint32_t known = FREE_TRAITS; !enter_by_key(twins, twin);) {
        uint32_t depth = FREE_TRAITS;
        const map_value *entry;
        while ((entry = entry_at(twins, traits, depth)) && is_fork(entry) && depth < known)
            depth++;
        if (!entry)
            return found_family(twins, twin, traits, depth);
        bool apart;
        if (is_fork(entry)) {
            apart = !read_trait(twins, twin->source, known, &traits[known]);
            known++;
        } else if (depth < TRAIT_COUNT) {
            examine(twins, entry->pointer);
            apart = false;
        } else if (!has_member_of(entry->pointer, twin->model) &&
                   enter_if_equal(twins, twin, entry->pointer)) {
            return true;
        } else {
            apart = true;
        }
        if (apart)
            return enter_by_key(twins, twin) || found_family(twins, twin, traits, 0);
    }
    return true;
}

bool twins_join(twins *twins, twin *twin, const image_header *header) {
    uint64_t traits[TRAIT_COUNT] = {[TRAIT_SIZE] = source_size(twin->source),
                                    [TRAIT_SHAPE] = (uint64_t)header->width << 32 | header->height};
    os_mutex_lock(&twins->lock);
    bool joined = source_is_keyed_by_content(twin->source)
                      ? enter_by_key(twins, twin) || found_family(twins, twin, traits, 0)
                      : join(twins, twin, traits);
    os_mutex_unlock(&twins->lock);
    return joined;
}

void twins_leave(twins *twins, twin *twin) {
    family *family = twin->family;
    if (!family)
        return;
    os_mutex_lock(&twins->lock);
    list_remove(&twin->node);
    if (list_empty(&family->members)) {
        unfile(twins, family);
        map_remove(twins->host, &twins->by_key, family->identity, strlen(family->identity));
    }
    let_go(twins, family);
    os_mutex_unlock(&twins->lock);
    twin->family = NULL;
}
