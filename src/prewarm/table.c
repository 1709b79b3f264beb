// The pictures by their requests, and their siblings and previews.
#include "prewarm/prewarm.h"

#include <string.h>

// The path follows it, with its terminator. From `settings` on, siblings' keys are equal.
typedef struct key_head {
    uint32_t display_width, display_height;
    uint32_t settings;
    berth_crop crop;
} key_head;

#define SIZE_BYTES offsetof(key_head, settings)

static inline key_head head_of(const berth_picture *request, bool is_preview) {
    uint32_t flags = (uint32_t)request->premultiply | (uint32_t)request->compress << 1 |
                     (uint32_t)request->file_colors << 2 | (uint32_t)request->in_gamma << 3 |
                     (uint32_t)request->keep_depth << 4 | (uint32_t)request->keep_grey << 5 |
                     (uint32_t)is_preview << 6;
    return (key_head){request->display_width, request->display_height,
                      (uint32_t)request->usage << 7 | flags, request->crop};
}

static size_t make_key(prewarmer *prewarmer, const berth_picture *request, bool is_preview) {
    const char *path = OR_DEFAULT(request->path, "");
    key_head head = head_of(request, is_preview);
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

static bool answers(const picture *picture, const berth_picture *request) {
    key_head head = head_of(request, false);
    return memcmp(&head, picture->key, sizeof head) == 0 &&
           strcmp(picture->key + sizeof head, OR_DEFAULT(request->path, "")) == 0;
}

static void leave_recent(picture *picture) {
    if (picture->recent && *picture->recent == picture)
        *picture->recent = NULL;
}

// A host mostly names a picture by the same string in every frame. Its address is then a good
// guess, and checking a guess is several times as fast as making a key and hashing it.
picture *picture_find(prewarmer *prewarmer, const berth_picture *request, bool create) {
    uint32_t token = (uint32_t)(uintptr_t)request->path + request->display_width;
    picture **recent = &prewarmer->recent[token * 0x9e3779b9U >> (32 - RECENT_BITS)];
    if (*recent && answers(*recent, request))
        return *recent;
    picture *found = find(prewarmer, request, false, create);
    if (found) {
        leave_recent(found);
        found->recent = recent;
        *recent = found;
    }
    return found;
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
    leave_recent(picture);
    list_remove(&picture->reckoning.node);
    map_remove(owner->engine->host, &owner->by_key, picture->key, picture->key_size);
    mem_free(owner->engine->host, picture);
}
