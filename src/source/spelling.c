#include "source/spelling.h"

#include <string.h>

enum {
    MOST_LISTINGS = 1024, // past this many, all are forgotten
    FOLDED_ROOM = OS_PATH_ROOM / 2 * 3
};

typedef struct spelled_name {
    struct spelled_name *alike;
    char text[];
} spelled_name;

typedef struct listing {
    struct listing *older;
    uint64_t stamp;
    bool complete;
    map names; // folded name to spelled_name
    arena arena;
} listing;

static void empty_listing(listing *listing) {
    map_free(listing->arena.host, &listing->names);
    arena_free(&listing->arena);
    listing->complete = false;
}

void spelling_forget(volume *volume) {
    while (volume->newest_listing) {
        listing *newest = volume->newest_listing;
        volume->newest_listing = newest->older;
        empty_listing(newest);
        mem_free(&volume->host, newest);
    }
    map_free(&volume->host, &volume->listings);
}

typedef struct filling {
    listing *listing;
    berth_error *error;
} filling;

static bool add_name(void *user, const char *text) {
    const filling *work = user;
    listing *into = work->listing;
    uint8_t folded[FOLDED_ROOM];
    size_t length = strlen(text);
    spelled_name *name = arena_alloc(&into->arena, sizeof *name + length + 1);
    map_value *alike =
        name ? map_insert(into->arena.host, &into->names, folded, path_fold(text, length, folded))
             : NULL;
    if (!alike)
        return fail_memory(work->error);
    memcpy(name->text, text, length + 1);
    name->alike = alike->pointer;
    alike->pointer = name;
    return true;
}

static listing *current_listing(volume *volume, const char *folder, berth_error *error) {
    uint64_t stamp = 0;
    if (volume->kind->stamp && !volume->kind->stamp(volume, folder, &stamp, error))
        return NULL;
    if (volume->listings.count >= MOST_LISTINGS)
        spelling_forget(volume);
    map_value *slot = map_insert(&volume->host, &volume->listings, folder, strlen(folder));
    if (slot && !slot->pointer && (slot->pointer = mem_alloc(&volume->host, sizeof(listing)))) {
        *(listing *)slot->pointer = (listing){volume->newest_listing, .arena = {&volume->host}};
        volume->newest_listing = slot->pointer;
    }
    listing *found = slot ? slot->pointer : NULL;
    if (!found)
        return (void)fail_memory(error), NULL;

    if (!found->complete || found->stamp != stamp) {
        empty_listing(found);
        found->stamp = stamp;
        found->complete =
            volume->kind->list(volume, folder, add_name, &(filling){found, error}, error);
    }
    return found->complete ? found : NULL;
}

// Adds the right spelling of the `length` bytes at `name` to `folder`.
static spelling_result append_name(volume *volume, path_text *folder, const char *name,
                                   size_t length, berth_error *error) {
    size_t folder_length = strlen(folder->text);
    if (length != 2 || strncmp(name, "..", 2) != 0) {
        const listing *names = current_listing(volume, folder->text, error);
        if (!names)
            return error->code == BERTH_ERROR_MEMORY ? SPELLING_FAILED : SPELLING_NONE;
        uint8_t folded[FOLDED_ROOM];
        const map_value *alike = map_find(&names->names, folded, path_fold(name, length, folded));
        const spelled_name *first = alike ? alike->pointer : NULL, *exact = first;
        if (!first)
            return SPELLING_NONE;
        while (exact && (strncmp(exact->text, name, length) != 0 || exact->text[length]))
            exact = exact->alike;
        if (!exact && first->alike) {
            const char *a = first->text, *b = first->alike->text;
            error_set(error, BERTH_ERROR_NOT_FOUND, "it could mean '%s%s' or '%s%s'", folder->text,
                      strcmp(a, b) < 0 ? a : b, folder->text, strcmp(a, b) < 0 ? b : a);
            return SPELLING_FAILED;
        }
        name = exact ? exact->text : first->text;
        length = strlen(name);
    }
    if (folder_length + length + 2 > sizeof folder->text)
        return SPELLING_NONE;
    memcpy(folder->text + folder_length, name, length);
    memcpy(folder->text + folder_length + length, "/", 2);
    return SPELLING_FOUND;
}

spelling_result spelling_correct(volume *volume, path_text *path, size_t known,
                                 berth_error *error) {
    if (!volume->kind->list)
        return SPELLING_NONE;
    bool has_folders = volume->kind->stamp;
    if (!volume->unconfined) {
        // With `..` gone, the known folder may be too.
        path_normalise(path->text);
        known = 0;
    }
    const char *rest = path->text + known;
    if (!*rest || (!volume->unconfined && path_leaves_root(rest)))
        return SPELLING_NONE;

    path_text spelled;
    memcpy(spelled.text, path->text, known);
    spelled.text[known] = 0;
    spelling_result result = SPELLING_FOUND;
    os_mutex_lock(&volume->lock);
    while (*rest && result == SPELLING_FOUND) {
        size_t length = strcspn(rest, has_folders ? "/" : "");
        result = append_name(volume, &spelled, rest, length, error);
        rest += length + (rest[length] == '/');
    }
    os_mutex_unlock(&volume->lock);
    if (result == SPELLING_FOUND) {
        size_t length = strlen(spelled.text) - 1;
        memcpy(path->text, spelled.text, length);
        path->text[length] = 0;
    }
    return result;
}
