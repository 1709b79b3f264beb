// The pictures by their requests, and their siblings and previews.
#include "prewarm/prewarm.h"

#include <string.h>

// A host has a picture at two or three sizes. However many there are, a search stays short.
enum {
    MOST_SIBLINGS_SEEN = 8
};

// The path follows it, with its terminator. From `settings` on, siblings' keys are equal.
typedef struct key_head {
    uint32_t display_width, display_height;
    uint32_t settings;
    berth_crop crop;
} key_head;

#define SIZE_BYTES offsetof(key_head, settings)

static size_t make_key(prewarmer *prewarmer, const berth_picture *request, bool is_preview) {
    const char *path = OR_DEFAULT(request->path, "");
    const bool flags[] = {request->premultiply,
                          request->compress,
                          request->file_colors,
                          request->in_gamma,
                          request->keep_depth,
                          request->keep_grey,
                          is_preview};
    key_head head = {request->display_width, request->display_height, request->usage,
                     request->crop};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        head.settings = head.settings << 1 | flags[i];
    size_t size = sizeof head + strlen(path) + 1;
    if (!array_reserve(prewarmer->engine->host, &prewarmer->key, size))
        return 0;
    memcpy(prewarmer->key.items, &head, sizeof head);
    memcpy(prewarmer->key.items + sizeof head, path, size - sizeof head);
    return size;
}

// The table of rings has the oldest of each, under that one's own key.
static map_value *enter_ring(picture *picture) {
    prewarmer *owner = picture->owner;
    map_value *entry =
        map_insert_borrowed(owner->engine->host, &owner->rings, picture->key + SIZE_BYTES,
                            picture->key_size - SIZE_BYTES);
    if (entry && !entry->pointer)
        entry->pointer = picture;
    return entry;
}

// If memory runs out, it does without siblings.
static void join_siblings(picture *picture) {
    list_init(&picture->siblings);
    const map_value *entry = enter_ring(picture);
    struct picture *oldest = entry ? entry->pointer : picture;
    if (oldest != picture)
        list_append(&oldest->siblings, &picture->siblings);
}

static void leave_siblings(picture *picture) {
    prewarmer *owner = picture->owner;
    const char *key = picture->key + SIZE_BYTES;
    struct picture *next = CONTAINER_OF(picture->siblings.next, struct picture, siblings);
    list_remove(&picture->siblings);
    const map_value *entry = map_find(&owner->rings, key, picture->key_size - SIZE_BYTES);
    if (!entry || entry->pointer != picture)
        return;
    map_remove(owner->engine->host, &owner->rings, key, picture->key_size - SIZE_BYTES);
    if (next != picture)
        enter_ring(next);
}

picture *picture_sibling(const picture *of,
                         bool (*test)(const picture *sibling, const picture *of)) {
    const list_node *node = of->siblings.previous;
    for (int seen = 0; seen < MOST_SIBLINGS_SEEN && node != &of->siblings;
         seen++, node = node->previous)
        if (test(CONTAINER_OF(node, picture, siblings), of))
            return CONTAINER_OF(node, picture, siblings);
    return NULL;
}

static picture *find(prewarmer *prewarmer, const berth_picture *request, bool is_preview,
                     bool create) {
    const berth_host *host = prewarmer->engine->host;
    size_t size = make_key(prewarmer, request, is_preview);
    if (!size)
        return NULL;
    map_value *entry = map_find(&prewarmer->by_key, prewarmer->key.items, size);
    if (entry || !create)
        return entry ? entry->pointer : NULL;

    picture *picture = mem_zalloc(host, sizeof *picture + size);
    const char *key = picture ? memcpy(picture->key, prewarmer->key.items, size) : NULL;
    entry = key ? map_insert_borrowed(host, &prewarmer->by_key, key, size) : NULL;
    if (!entry) {
        mem_free(host, picture);
        return NULL;
    }
    entry->pointer = picture;
    picture->owner = prewarmer;
    picture->is_preview = is_preview;
    picture->key_size = size;
    picture->request = *request;
    picture->request.path = picture->key + sizeof(key_head);
    join_siblings(picture);
    finding_init(picture);
    prewarm_outdate(picture);
    return picture;
}

picture *picture_find(prewarmer *prewarmer, const berth_picture *request, bool create) {
    return find(prewarmer, request, false, create);
}

picture *picture_find_preview(picture *subject) {
    if (!subject->preview)
        subject->preview = find(subject->owner, &subject->request, true, true);
    if (subject->preview)
        subject->preview->subject = subject;
    return subject->preview;
}

void picture_free(picture *picture) {
    prewarmer *owner = picture->owner;
    picture_release(picture, "no longer wanted");
    picture_forget(picture);
    if (picture->preview)
        picture->preview->subject = NULL;
    if (picture->subject)
        picture->subject->preview = NULL;
    leave_siblings(picture);
    list_remove(&picture->reckoning.node);
    map_remove(owner->engine->host, &owner->by_key, picture->key, picture->key_size);
    mem_free(owner->engine->host, picture);
}
