// From a path or a reference to a source: into packs by brackets, and through authors' spellings.
#include "source/files.h"

#include "base/arith.h"
#include "source/mounts.h"
#include "source/pack.h"
#include "source/spelling.h"

#include <string.h>

enum {
    // Of an absolute path, this many last names are tried below the referring file's folder.
    ABSOLUTE_TAIL = 3
};

typedef struct search {
    berth_files *files;
    volume *volume;     // NULL to look in all the mounts
    const source *from; // NULL at the top of a pack
    const char *from_path;
    bool lenient, respelled;
    bool stopped;      // by a failure that no other spelling can mend
    berth_error error; // the failure that says most
} search;

static void note_failure(search *search, const berth_error *error) {
    bool absent = error->code == BERTH_ERROR_NOT_FOUND;
    search->stopped = !absent && error->code != BERTH_ERROR_DENIED;
    if (search->stopped || search->error.code == BERTH_OK ||
        (!absent && search->error.code == BERTH_ERROR_NOT_FOUND))
        search->error = *error;
}

static source *find_exactly(const search *search, const char *path, berth_error *error) {
    return search->volume ? volume_find(search->volume, path, error)
                          : mounts_find(search->files, path, error);
}

// Looks for a relative path below the referring file's folder.
static source *try_path(search *search, const char *relative, bool any_case) {
    const char *from = search->from ? search->from_path : "";
    size_t known = path_folder_length(from);
    path_text normal, path;
    berth_error error;
    if (search->stopped || path_is_absolute(relative) || (any_case && !search->volume))
        return NULL;
    memcpy(normal.text, relative, strlen(relative) + 1);
    path_normalise(normal.text);

    source *found = NULL;
    if (path_format(&path, &error, "%.*s%s", (int)known, from, normal.text)) {
        spelling_result result =
            any_case ? spelling_correct(search->volume, &path, known, &error) : SPELLING_FOUND;
        if (result == SPELLING_FAILED) {
            search->error = error;
            search->stopped = true;
        }
        if (result != SPELLING_FOUND)
            return NULL;
        found = find_exactly(search, path.text, &error);
    }
    if (!found)
        note_failure(search, &error);
    return found;
}

// The last `count` names of a path; NULL if it has no more than that.
static const char *tail_of(const char *path, int count) {
    for (const char *at = path + strlen(path); at > path; at--)
        if (at[-1] == '/' && --count == 0)
            return at;
    return NULL;
}

// Tries the path as it is, then without its percent escapes, then both in any letter case.
static source *try_spellings(search *search, const char *path) {
    path_text decoded;
    memcpy(decoded.text, path, strlen(path) + 1);
    bool escaped = path_decode_percents(decoded.text);
    path_turn_backslashes(decoded.text);
    source *found = NULL;
    for (int any_case = 0; any_case < 2 && !found; any_case++)
        if (!(found = try_path(search, path, any_case)) && escaped)
            found = try_path(search, decoded.text, any_case);
    return found;
}

// Tries the last `count` names of a path in a folder that counts from the referring file's.
static source *guess(search *search, const char *folder, const char *path, int count) {
    const char *tail = tail_of(path, count);
    path_text guessed;
    if (!tail || strstr(tail, "../") || !path_format(&guessed, NULL, "%s%s", folder, tail))
        return NULL;
    source *found = try_spellings(search, guessed.text);
    // A guess that leads back to the referring file is not what its author meant.
    if (found && search->from && strcmp(found->key, search->from->key) == 0) {
        source_release(found);
        found = NULL;
    }
    return found;
}

// The author's own folder, as a sibling of the model's or of its parent; then the folders into
// which sites and exporters gather images. Any other may hold another model's image of this name.
static source *guess_in_other_folders(search *search, const char *path) {
    static const char *const usual[] = {"textures/", "../textures/", "texture/", "../texture/"};
    source *found = NULL;
    for (int count = ABSOLUTE_TAIL; count > 1 && !found; count--)
        if (!(found = guess(search, "../", path, count)))
            found = guess(search, "../../", path, count);
    for (size_t i = 0; i < COUNT_OF(usual) && !found; i++)
        found = guess(search, usual[i], path, 1);
    return found;
}

static bool is_url(const char *path) {
    size_t length =
        strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-.");
    return length > 1 && strncmp(path + length, "://", 3) == 0;
}

static source *find_leniently(search *search, const char *reference) {
    path_text path;
    memcpy(path.text, reference, strlen(reference) + 1);
    // Windows would take it as it is, but its author should hear that other systems do not.
    bool foreign = path_turn_backslashes(path.text) && OS_BACKSLASH_SEPARATES;
    bool absolute = path_is_absolute(path.text) || strncmp(path.text, "file:/", 6) == 0;
    if (absolute || is_url(path.text)) {
        error_set(&search->error, BERTH_ERROR_DENIED, "%s is never followed",
                  absolute ? "an absolute path" : "a URL");
        if (!absolute)
            return NULL;
    }

    source *found = absolute || foreign ? NULL : try_path(search, reference, false);
    if (found)
        return found;
    if (!absolute)
        found = try_spellings(search, path.text);
    for (int count = absolute ? ABSOLUTE_TAIL : 1; count && !found; count--)
        found = guess(search, "", path.text, count);
    if (absolute && !found)
        found = guess_in_other_folders(search, path.text);
    search->respelled |= found != NULL;
    return found;
}

static source *find_here(search *search, const char *path) {
    search->error.code = BERTH_OK;
    return search->lenient ? find_leniently(search, path)
                           : find_exactly(search, path, &search->error);
}

// A name with brackets in it is tried as it stands before it is taken for an entry of a pack.
static source *find_through_packs(search *search, const char *whole_path) {
    path_text path;
    if (!path_copy(&path, &search->error, whole_path))
        return NULL;
    volume *pack = NULL;
    source *found;
    for (char *rest = path.text; !(found = find_here(search, rest));) {
        char *bracket = (char *)path_entry_bracket(rest);
        bool absent =
            search->error.code == BERTH_ERROR_NOT_FOUND || search->error.code == BERTH_ERROR_DENIED;
        if (!bracket || !absent || search->stopped)
            break;
        rest[strlen(rest) - 1] = 0;
        *bracket = 0;
        source *file = find_here(search, rest);
        volume_release(pack);
        pack = file ? mounts_open_pack(search->files, file, &search->error) : NULL;
        source_release(file);
        if (!pack)
            break;
        search->volume = pack;
        search->from = NULL;
        rest = bracket + 1;
    }
    volume_release(pack);
    return found;
}

static source *carry_out(search *search, const char *path, berth_error *error) {
    source *found = find_through_packs(search, path);
    if (!found && error) {
        *error = search->error;
        error_name(error, path);
    }
    return found;
}

source *files_find(berth_files *files, const char *path, berth_error *error) {
    return carry_out(&(search){.files = files}, path, error);
}

source *files_resolve(berth_files *files, source *from, const char *reference, bool *respelled,
                      berth_error *error) {
    search search = {files, from->volume, from, from->path, .lenient = true};
    path_text mounted_as;
    source *found = NULL;
    if (!from->volume) {
        error_set(error, BERTH_ERROR_NOT_FOUND, "no such file: %s is in no folder or pack",
                  from->name);
        error_name(error, reference);
    } else if (*from->path) {
        found = carry_out(&search, reference, error);
    } else if (path_copy(&mounted_as, error, from->volume->prefix)) {
        // A file that is a mount by itself has the other mounts for neighbours.
        path_normalise(mounted_as.text);
        search.volume = NULL;
        search.from_path = mounted_as.text;
        found = carry_out(&search, reference, error);
    }
    if (respelled)
        *respelled = found && search.respelled;
    return found;
}

source *files_first_entry(berth_files *files, source *package, berth_error *error) {
    volume *pack = mounts_open_pack(files, package, error);
    const char *path = pack ? pack_entry_path(pack, 0) : NULL;
    if (pack && !path)
        error_set(error, BERTH_ERROR_CORRUPT, "the package is empty");
    source *found = path ? volume_find(pack, path, error) : NULL;
    volume_release(pack);
    if (!found)
        error_name(error, package->name);
    return found;
}

source *files_package_entry(berth_files *files, source *package, const char *path,
                            berth_error *error) {
    volume *pack = mounts_open_pack(files, package, error);
    source *found = pack ? carry_out(&(search){files, pack, .lenient = true}, path, error) : NULL;
    volume_release(pack);
    return found;
}

bool files_list_package(berth_files *files, source *package,
                        void (*visit)(void *user, const char *path), void *user,
                        berth_error *error) {
    volume *pack = mounts_open_pack(files, package, error);
    if (!pack)
        return false;
    const char *path;
    for (size_t i = 0; (path = pack_entry_path(pack, i)); i++)
        visit(user, path);
    volume_release(pack);
    return true;
}
