#include "import/usd/store.h"

#include "base/arith.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    OBJECTS_PER_FREE_STEP = 4,
    BYTES_PER_STEP = 64, // about what a step leaves in memory
    LONGEST_NAME = 1024  // of those that are put together here
};

void usd_store_init(usd_store *store, asset *asset, usd_files *files, berth_error *error) {
    *store = (usd_store){.asset = asset,
                         .host = asset->host,
                         .cancel = asset->options.cancel,
                         .error = error,
                         .files = files,
                         .steps_left = asset->host->limits.objects / OBJECTS_PER_FREE_STEP,
                         .arena = {.host = asset->host},
                         .root = {.plain = &store->root, .name = ""}};
}

void usd_store_free(usd_store *store) {
    map *maps[] = {&store->names, &store->paths, &store->specs, &store->layers, &store->stacks};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(store->host, maps[i]);
    arena_free(&store->arena);
}

bool usd_fail_memory(usd_store *store) {
    return usd_fail(store, BERTH_ERROR_MEMORY, "out of memory");
}

bool usd_check(usd_store *store, bool ok) {
    store->failed |= !ok;
    return ok;
}

void usd_leave_out(usd_store *store, const char *what, const berth_error *cause) {
    if (cause->code == BERTH_ERROR_MEMORY || cause->code == BERTH_ERROR_LIMIT ||
        cause->code == BERTH_ERROR_CANCELLED)
        (void)usd_fail(store, cause->code, "%s", cause->message);
    else
        usd_warn(store, BERTH_ACCURACY_INCOMPLETE, "%s is left out: %s", what, cause->message);
}

void usd_earn(usd_store *store, uint64_t layer_bytes) {
    uint64_t allowed = sat_mul(layer_bytes, store->host->limits.decompression_ratio);
    store->steps_left = sat_add(store->steps_left, allowed / BYTES_PER_STEP);
}

bool usd_spend(usd_store *store, uint64_t steps) {
    if (steps > store->steps_left)
        return usd_fail(store, BERTH_ERROR_LIMIT,
                        "the scene expands to more than %u times the size of its layers",
                        store->host->limits.decompression_ratio);
    store->steps_left -= steps;
    return !store->failed && (may_go_on(store->cancel, store->error) || usd_check(store, false));
}

void *usd_alloc(usd_store *store, uint64_t size) {
    void *block = arena_alloc(&store->arena, size);
    if (!block)
        usd_fail_memory(store);
    return block;
}

void *usd_copy(usd_store *store, const void *bytes, uint64_t size) {
    void *block = usd_alloc(store, size);
    return block && size ? memcpy(block, bytes, (size_t)size) : block;
}

void *usd_pair_find(const map *map, const void *first, const void *second) {
    const void *key[] = {first, second};
    const map_value *found = map_find(map, key, sizeof key);
    return found ? found->pointer : NULL;
}

map_value *usd_slot(usd_store *store, map *map, const void *key, size_t size) {
    map_value *slot = map_insert(store->host, map, key, size);
    if (!slot)
        usd_fail_memory(store);
    return slot;
}

map_value *usd_pair_slot(usd_store *store, map *map, const void *first, const void *second) {
    const void *key[] = {first, second};
    return usd_slot(store, map, key, sizeof key);
}

const char *usd_intern(usd_store *store, const char *text, size_t length) {
    map_value *slot = map_insert(store->host, &store->names, text, length);
    if (slot && !slot->pointer)
        slot->pointer = arena_text(&store->arena, text, length);
    if (slot && slot->pointer)
        return slot->pointer;
    usd_fail_memory(store);
    return "";
}

const char *usd_name(usd_store *store, const char *format, ...) {
    char text[LONGEST_NAME];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return usd_intern(store, text, strlen(text));
}

const char *usd_known_name(const usd_store *store, const char *text) {
    const map_value *found = map_find(&store->names, text, strlen(text));
    return found ? found->pointer : NULL;
}

const char *usd_after(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool usd_is(const char *text, const char *other) {
    return text && strcmp(text, other) == 0;
}

// `name` is "{set=choice}".
static void offer_variant(usd_store *store, const char *name) {
    const char *equals = store->asset->options.lists_variants ? strchr(name, '=') : NULL;
    if (!equals || strlen(equals) <= strlen("=}"))
        return;
    berth_variant offer = {.set = usd_intern(store, name + 1, (size_t)(equals - name - 1)),
                           .name = usd_intern(store, equals + 1, strlen(equals) - 2)};
    if (!asset_offer_variant(store->asset, offer))
        usd_fail_memory(store);
}

const usd_path *usd_path_append(usd_store *store, const usd_path *parent, usd_path_kind kind,
                                const char *name) {
    // A prim and a property may share a name, so the kind is part of the key.
    const char *parent_and_kind = (const char *)parent + kind;
    const usd_path *known = usd_pair_find(&store->paths, parent_and_kind, name);
    if (known)
        return known;
    if (parent->length >= store->host->limits.nesting)
        (void)usd_fail(store, BERTH_ERROR_LIMIT, "prims are nested more than %u deep",
                       store->host->limits.nesting);
    usd_path *path = usd_spend(store, 1) ? usd_alloc(store, sizeof *path) : NULL;
    if (!path)
        return &store->root;
    *path = (usd_path){parent, path, name, parent->length + 1, kind};
    if (kind == PATH_VARIANT)
        offer_variant(store, name);
    if (kind == PATH_VARIANT)
        path->plain = parent->plain;
    else if (parent->plain != parent)
        path->plain = usd_path_append(store, parent->plain, kind, name);
    map_value *slot = usd_pair_slot(store, &store->paths, parent_and_kind, name);
    if (slot)
        slot->pointer = path;
    return path;
}

const usd_path *usd_path_parse(usd_store *store, const usd_path *anchor, const char *text) {
    const usd_path *path = !*text ? NULL : *text == '/' ? &store->root : anchor;
    while (path && *text) {
        size_t length = 1;
        if (usd_after(text, "..")) {
            path = path->parent;
            length = 2;
        } else if (*text == '.' && text[1] && text[1] != '/') {
            text++;
            length = strlen(text);
            path = usd_path_append(store, path, PATH_PROPERTY, usd_intern(store, text, length));
        } else if (*text == '{') {
            length = strcspn(text, "}");
            length += text[length] == '}';
            path = usd_path_append(store, path, PATH_VARIANT, usd_intern(store, text, length));
        } else if (*text != '/' && *text != '.') {
            length = strcspn(text, "/.{");
            path = usd_path_append(store, path, PATH_PRIM, usd_intern(store, text, length));
        }
        text += length;
    }
    return path;
}

bool usd_path_within(const usd_path *path, const usd_path *prefix) {
    while (path->length > prefix->length)
        path = path->parent;
    return path == prefix;
}

const usd_path *usd_path_move(usd_store *store, const usd_path *path, const usd_path *from,
                              const usd_path *to) {
    if (path == from || !path->parent)
        return to;
    return usd_path_append(store, usd_path_move(store, path->parent, from, to), path->kind,
                           path->name);
}

const char *usd_path_text(usd_store *store, const usd_path *path) {
    char text[LONGEST_NAME];
    char *end = text + sizeof text, *start = end;
    for (; path->parent; path = path->parent) {
        size_t length = strlen(path->name);
        if (length >= (size_t)(start - text))
            break;
        start -= length;
        memcpy(start, path->name, length);
        if (path->kind != PATH_VARIANT && path->parent->kind != PATH_VARIANT)
            *--start = path->kind == PATH_PRIM ? '/' : '.';
    }
    const char *copy = start < end ? arena_text(&store->arena, start, (size_t)(end - start)) : "/";
    if (!copy)
        usd_fail_memory(store);
    return copy ? copy : "";
}
