#include "report/matching.h"

#include "survey/patterns.h"

#include <string.h>

// Bytes that are not UTF-8 are replaced, as in a baseline.
static char *key_of(const char *path) {
    char *plain = path_without_brackets(path), *key = valid_utf8(plain), *out = key;
    free(plain);
    for (const char *at = key; *at; at++) {
        bool starts_name = out == key || out[-1] == '/';
        if (starts_name && at[0] == '.' && at[1] == '/')
            at++;
        else if (!starts_name || *at != '/' || at == key)
            *out++ = *at;
    }
    *out = 0;
    return key;
}

static void narrow_folder(listing *listing, const char *key) {
    if (!listing->folder)
        listing->folder = must_have(strdup(key));
    size_t shared = 0;
    for (size_t i = 0; key[i] && key[i] == listing->folder[i]; i++)
        shared = key[i] == '/' ? i + 1 : shared;
    listing->folder[shared] = 0;
}

void listing_add(listing *listing, const char *path, size_t index) {
    char *key = key_of(path);
    narrow_folder(listing, key);
    list_push(&listing->paths, (listed_path){key, index});
}

void listing_bound(listing *listing, const char *folder) {
    char *closed = text_format("%s/", folder), *key = key_of(closed);
    narrow_folder(listing, key);
    free(key);
    free(closed);
}

static int compare_keys(const void *left, const void *right) {
    return strcmp(((const listed_path *)left)->key, ((const listed_path *)right)->key);
}

static size_t count_pairs(const listing *earlier, const listing *later) {
    size_t pairs = 0;
    for (size_t i = 0, j = 0; i < earlier->paths.count && j < later->paths.count;) {
        int order = strcmp(path_in_set(earlier, i), path_in_set(later, j));
        pairs += !order;
        i += order <= 0;
        j += order >= 0;
    }
    return pairs;
}

// False if the shared folder has no more to leave out.
static bool skip_folder(listing *listing) {
    const char *slash = listing->folder ? strchr(listing->folder + listing->skipped, '/') : NULL;
    if (slash)
        listing->skipped = (size_t)(slash + 1 - listing->folder);
    return slash;
}

void listings_align(listing *earlier, listing *later) {
    list_sort(&earlier->paths, compare_keys);
    list_sort(&later->paths, compare_keys);
    size_t most = 0;
    listing first = *earlier;
    do {
        listing second = *later;
        second.skipped = 0;
        do {
            size_t pairs = count_pairs(&first, &second);
            if (pairs > most) {
                most = pairs;
                earlier->skipped = first.skipped;
                later->skipped = second.skipped;
            }
        } while (skip_folder(&second));
    } while (skip_folder(&first));
}

void listing_free(listing *listing) {
    for (size_t i = 0; i < listing->paths.count; i++)
        free(listing->paths.items[i].key);
    free(listing->paths.items);
    free(listing->folder);
}
