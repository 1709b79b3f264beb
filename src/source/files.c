#include "source/files.h"

#include "base/array.h"
#include "os/host.h"
#include "source/mount_table.h"
#include "source/mounts.h"
#include "source/pack.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_REMEMBERED_PACKS = 256 // past this many, all are forgotten
};

typedef struct pack_cache {
    map by_identity;
    ARRAY(volume *) packs;
} pack_cache;

struct berth_files {
    berth_host host;
    volume *os;   // NULL unless unconfined
    shelf *shelf; // may be NULL
    _Atomic uint64_t generation;
    _Atomic uint32_t last_id;
    whole_parses parses;

    os_mutex lock; // never held while the host's `release` or `file_system` is called
    mount_table mounts;
    pack_cache cache;
};

const berth_host *files_host(const berth_files *files) {
    return &files->host;
}

void files_use_shelf(berth_files *files, shelf *shelf) {
    files->shelf = shelf;
    if (files->os)
        files->os->shelf = shelf;
}

uint64_t files_generation(const berth_files *files) {
    return atomic_load(&files->generation);
}

whole_parses *files_whole_parses(berth_files *files) {
    return &files->parses;
}

berth_files *berth_files_create(const berth_files_desc *desc, berth_error *error) {
    berth_host host = host_resolve(desc ? &desc->host : NULL);
    berth_files *files = mem_zalloc(&host, sizeof *files);
    if (!files)
        return (void)fail_memory(error), NULL;
    files->host = host;
    os_mutex_init(&files->lock);
    os_mutex_init(&files->parses.turn);
    if (desc && desc->unconfined && !(files->os = folder_open_unconfined(&host, error))) {
        berth_files_destroy(files);
        return NULL;
    }
    return files;
}

static void free_cache(const berth_host *host, pack_cache *cache) {
    for (size_t i = 0; i < cache->packs.count; i++)
        volume_release(cache->packs.items[i]);
    array_free(host, &cache->packs);
    map_free(host, &cache->by_identity);
}

static pack_cache take_cache(berth_files *files) {
    pack_cache taken = files->cache;
    files->cache = (pack_cache){0};
    return taken;
}

static void free_mount(const berth_host *host, const mount *freed) {
    mem_free(host, freed->at);
    source_release(freed->file);
    volume_release(freed->volume);
}

void berth_files_destroy(berth_files *files) {
    if (!files)
        return;
    berth_host host = files->host;
    free_cache(&host, &files->cache);
    for (const mount *newest; (newest = mount_table_newest(&files->mounts));) {
        mount removed = mount_table_remove(&host, &files->mounts, newest->id);
        free_mount(&host, &removed);
    }
    mount_table_free(&host, &files->mounts);
    volume_release(files->os);
#ifdef BERTH_HAS_ASSIMP
    os_launchers_end(&files->parses.launchers);
#endif
    os_mutex_destroy(&files->lock);
    os_mutex_destroy(&files->parses.turn);
    mem_free(&host, files);
}

static bool open_path(berth_files *files, const char *path, const char *trusted, mount *made,
                      berth_error *error) {
    os_file_info info;
    if (!os_path_inspect(path, &info, error))
        return false;
    if (info.kind == OS_FILE_FOLDER)
        return (made->volume = folder_open(&files->host, path, trusted, made->at, error));

    // The pack's file, in a volume that is no way into the folder around it.
    path_text real;
    volume *alone = os_path_real(path, real.text, error)
                        ? folder_open(&files->host, real.text, NULL, made->at, error)
                        : NULL;
    made->file = alone ? volume_find(alone, "", error) : NULL;
    volume_release(alone);
    return made->file && (made->volume = pack_open(made->file, made->at, error));
}

static bool open_hosted_mount(berth_files *files, const berth_mount_desc *desc, mount *made,
                              berth_error *error) {
    char key[48];
    snprintf(key, sizeof key, "h%p:%x", (void *)files, made->id);
    if (!(made->volume = hosted_open(&files->host, desc, made->at, key, error)))
        return false;
    if (!desc->bytes)
        return true;
    if (!(made->file = volume_find(made->volume, "", error)))
        return false;
    if (!pack_recognise(desc->bytes, desc->size))
        return *made->at ||
               fail(error, BERTH_ERROR_ARGUMENT, "not a zip or QPK pack, so `at` must name it");
    volume_release(made->volume);
    return (made->volume = pack_open(made->file, made->at, error));
}

static bool open_mount(berth_files *files, const berth_mount_desc *desc, const char *trusted,
                       mount *made, berth_error *error) {
    const berth_file_system *calls = &desc->file_system;
    if (!!desc->path + !!desc->bytes + !!calls->open != 1)
        return fail(error, BERTH_ERROR_ARGUMENT, "set one of path, bytes and file_system");
    if (calls->open && (!calls->read || !calls->close))
        return fail(error, BERTH_ERROR_ARGUMENT, "a file_system needs open, read and close");
    if (!(made->at = mem_text(&files->host, desc->at ? desc->at : "")))
        return fail_memory(error);
    path_normalise(made->at);
    return desc->path ? open_path(files, desc->path, trusted, made, error)
                      : open_hosted_mount(files, desc, made, error);
}

static berth_mount_id add_mount(berth_files *files, const berth_mount_desc *desc,
                                const char *trusted, berth_error *error) {
    mount made = {.id = atomic_fetch_add(&files->last_id, 1) + 1};
    bool ok = open_mount(files, desc, trusted, &made, error);
    if (ok) {
        os_mutex_lock(&files->lock);
        ok = mount_table_add(&files->host, &files->mounts, &made) || fail_memory(error);
        if (ok) {
            // A pack holds its file, so the file's volume is the last to go.
            volume *last = made.file ? made.file->volume : made.volume;
            last->shelf = files->shelf;
            last->release = desc->release;
            if (desc->path)
                last->user = desc->user;
            made.volume->outermost = last;
            files->generation++;
        }
        os_mutex_unlock(&files->lock);
    }
    if (!ok)
        free_mount(&files->host, &made);
    return (berth_mount_id){ok ? made.id : 0};
}

berth_mount_id berth_files_mount(berth_files *files, const berth_mount_desc *desc,
                                 berth_error *error) {
    const berth_mount_desc *given = desc ? desc : &(berth_mount_desc){0};
    berth_mount_id added = add_mount(files, given, NULL, error);
    if (!added.id)
        error_name(error, given->path               ? given->path
                          : given->at && *given->at ? given->at
                                                    : "mount");
    return added;
}

void berth_files_unmount(berth_files *files, berth_mount_id mount) {
    pack_cache forgotten = {0};
    os_mutex_lock(&files->lock);
    struct mount removed = mount_table_remove(&files->host, &files->mounts, mount.id);
    if (removed.id) {
        removed.volume->outermost->unmounted = true;
        forgotten = take_cache(files);
        files->generation++;
    }
    os_mutex_unlock(&files->lock);
    free_cache(&files->host, &forgotten);
    free_mount(&files->host, &removed);
}

void berth_files_list(berth_files *files, berth_mount_id mount,
                      bool (*visit)(void *user, const char *path), void *user) {
    os_mutex_lock(&files->lock);
    const struct mount *found = mount_table_find(&files->mounts, mount.id);
    volume *listed = found ? volume_retain(found->volume) : NULL;
    os_mutex_unlock(&files->lock);

    const char *entry;
    for (size_t i = 0; listed && (entry = pack_entry_path(listed, i)); i++) {
        path_text path;
        if (path_format(&path, NULL, "%s%s", listed->prefix, entry) && !visit(user, path.text))
            break;
    }
    volume_release(listed);
}

// The volume and file of `next` are retained; its `at` is not to be used.
static bool next_mount(berth_files *files, const char *path, mount_cursor *cursor, mount *next,
                       const char **rest) {
    os_mutex_lock(&files->lock);
    const mount *best = mount_table_next(&files->mounts, path, cursor, rest);
    if (best) {
        *next = (mount){.volume = volume_retain(best->volume),
                        .file = best->file ? source_retain(best->file) : NULL};
    }
    os_mutex_unlock(&files->lock);
    return best;
}

source *mounts_find(berth_files *files, const char *path, berth_error *error) {
    path_text normal;
    if (!path_copy(&normal, error, path))
        return NULL;
    path_normalise(normal.text);
    mount next;
    const char *rest;
    bool tried = false;
    for (mount_cursor cursor = {0}; next_mount(files, normal.text, &cursor, &next, &rest);
         tried = true) {
        source *found =
            next.file && !*rest ? source_retain(next.file) : volume_find(next.volume, rest, error);
        free_mount(&files->host, &next);
        if (found || error->code != BERTH_ERROR_NOT_FOUND)
            return found;
    }
    if (files->os)
        return volume_find(files->os, path, error);
    if (tried)
        return NULL;
    if (path_leaves_root(normal.text))
        error_set(error, BERTH_ERROR_DENIED, "it lies outside everything that is mounted");
    else
        error_set(error, BERTH_ERROR_NOT_FOUND, "no such file in anything that is mounted");
    return NULL;
}

// Takes no harm from a lack of memory: the directory is then read again.
static void remember_pack(berth_files *files, const char *identity, volume *pack) {
    pack_cache forgotten = {0}, *cache = &files->cache;
    os_mutex_lock(&files->lock);
    if (cache->packs.count >= MOST_REMEMBERED_PACKS)
        forgotten = take_cache(files);
    if (!pack->outermost->unmounted &&
        array_reserve(&files->host, &cache->packs, cache->packs.count + 1)) {
        map_value *slot = map_insert(&files->host, &cache->by_identity, identity, strlen(identity));
        if (slot && !slot->pointer)
            slot->pointer = cache->packs.items[cache->packs.count++] = volume_retain(pack);
    }
    os_mutex_unlock(&files->lock);
    free_cache(&files->host, &forgotten);
}

volume *mounts_open_pack(berth_files *files, source *file, berth_error *error) {
    // The name counts too, since the entries' names are made from it.
    char *identity =
        mem_format(&files->host, "%zu:%s%s", strlen(file->name), file->name, file->key);
    if (!identity)
        return (void)fail_memory(error), NULL;
    os_mutex_lock(&files->lock);
    const map_value *slot = map_find(&files->cache.by_identity, identity, strlen(identity));
    volume *pack = slot ? volume_retain(slot->pointer) : NULL;
    os_mutex_unlock(&files->lock);
    if (!pack && (pack = pack_open(file, NULL, error)))
        remember_pack(files, identity, pack);
    mem_free(&files->host, identity);
    return pack;
}

// The named file is the user's own choice, so it may be a link to anywhere.
static bool mount_folder_of(berth_files *files, const char *path, berth_error *error) {
    path_text file, folder;
    if (!path_copy(&file, error, path))
        return false;
    os_file_info info;
    const char *bracket = path_entry_bracket(path);
    if (bracket && !os_path_inspect(path, &info, NULL))
        file.text[bracket - path] = 0;
    size_t length = path_folder_length(file.text);
    if (!path_format(&folder, error, "%.*s.", (int)length, file.text))
        return false;
    berth_mount_desc desc = {.at = folder.text, .path = folder.text};
    return add_mount(files, &desc, file.text + length, error).id;
}

bool entry_file_open(entry_file *entry, berth_files *files, const char *path, berth_error *error) {
    *entry = (entry_file){.files = files, .owns_files = !files};
    if (!path)
        return fail(error, BERTH_ERROR_ARGUMENT, "no path was given");
    if (files || ((entry->files = berth_files_create(NULL, error)) &&
                  mount_folder_of(entry->files, path, error)))
        entry->source = files_find(entry->files, path, error);
    if (entry->source)
        return true;
    error_name(error, path);
    entry_file_close(entry);
    return false;
}

void entry_file_close(entry_file *entry) {
    source_release(entry->source);
    if (entry->owns_files)
        berth_files_destroy(entry->files);
    *entry = (entry_file){0};
}
