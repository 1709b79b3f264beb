// The OS's files, as volumes and sources.
#include "source/volume.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct folder {
    volume volume;
    char *root; // a real path; NULL if unconfined
    char *trusted;
} folder;

typedef struct file_source {
    source source;
    os_file_info info;
    char os_path[];
} file_source;

static bool check_unchanged(const file_source *file, os_file handle, berth_error *error) {
    os_file_info now;
    if (!os_file_inspect(handle, &now, error))
        return false;
    const os_file_info *then = &file->info;
    return (now.kind == then->kind && now.device == then->device && now.number == then->number &&
            now.size == then->size && now.modified == then->modified) ||
           fail(error, BERTH_ERROR_IO, "the file changed while in use");
}

static bool open_file(source *source, void *state, berth_error *error) {
    const file_source *file = (file_source *)source;
    os_file *handle = state;
    if (!(source->volume->unconfined ? os_file_open : os_real_file_open)(handle, file->os_path,
                                                                         error))
        return false;
    if (check_unchanged(file, *handle, error))
        return true;
    os_file_close(*handle);
    return false;
}

static bool read_file(source *source, void *state, uint64_t offset, void *bytes, size_t size,
                      berth_error *error) {
    const os_file *handle = state;
    for (size_t done = 0, got; done < size; done += got) {
        if (!os_file_read(*handle, offset + done, (char *)bytes + done, size - done, &got, error))
            return false;
        if (!got)
            return fail(error, BERTH_ERROR_IO, "the file changed while in use");
    }
    // Checked after the read, so that old and new bytes are never taken for one file.
    return check_unchanged((file_source *)source, *handle, error);
}

static void close_file(source *source, void *state) {
    (void)source;
    os_file_close(*(os_file *)state);
}

// The OS's path for one in the volume, and what is there, unless links lead it outside. In a
// confined volume the path is a real one, and is only ever used so that a new link in it fails.
static bool locate(const folder *folder, const char *path, path_text *located, os_file_info *info,
                   berth_error *error) {
    if (!folder->root)
        return path_copy(located, error, *path ? path : ".") &&
               os_path_inspect(located->text, info, error);
    const char *separator = !*path || folder->root[strlen(folder->root) - 1] == '/' ? "" : "/";
    if (!path_format(located, error, "%s%s%s", folder->root, separator, path))
        return false;
    if (os_real_path_inspect(located->text, info, NULL))
        return true;

    path_text linked = *located;
    if (!os_path_real(linked.text, located->text, error))
        return false;
    if (!path_below(folder->root, located->text) &&
        !(folder->trusted && strcmp(path, folder->trusted) == 0))
        return fail(error, BERTH_ERROR_DENIED, "a link leads outside the mounted folder");
    return os_real_path_inspect(located->text, info, error);
}

// A second write within the file system's tick would leave the same times, so those of a file that
// was just written prove nothing. Whole seconds are the mark of a coarse file system.
static uint64_t stamp_of(const os_file_info *info) {
    uint64_t tick = info->changed % OS_FILE_TICKS_PER_SECOND ? OS_FILE_TICKS_PER_SECOND / 10
                                                             : 3 * OS_FILE_TICKS_PER_SECOND;
    return info->changed + tick < os_file_time_now() ? info->changed : 0;
}

static source *find_file(volume *volume, source_desc place, berth_error *error) {
    static const source_kind kind = {sizeof(os_file), open_file, read_file, close_file};
    path_text located;
    os_file_info info;
    if (!locate((folder *)volume, place.path, &located, &info, error))
        return NULL;
    if (info.kind != OS_FILE_REGULAR) {
        error_set(error, BERTH_ERROR_DENIED, "%s, not a regular file",
                  info.kind == OS_FILE_FOLDER ? "a folder" : "a pipe, socket or device");
        return NULL;
    }

    char key[72];
    snprintf(key, sizeof key, "f%" PRIx64 ":%" PRIx64 ":%" PRIx64 ":%" PRIx64, info.device,
             info.number, info.size, info.modified);
    size_t path_size = strlen(located.text) + 1;
    place.kind = &kind;
    place.struct_bytes = sizeof(file_source) + path_size;
    place.size = info.size;
    place.key = key;
    file_source *file = (file_source *)source_create(&place, error);
    if (!file)
        return NULL;
    file->info = info;
    file->source.stamp = stamp_of(&info);
    memcpy(file->os_path, located.text, path_size);
    return &file->source;
}

static bool list_folder(volume *volume, const char *path,
                        bool (*visit)(void *user, const char *name), void *user,
                        berth_error *error) {
    path_text located;
    os_file_info info;
    return locate((folder *)volume, path, &located, &info, error) &&
           (volume->unconfined ? os_folder_list : os_real_folder_list)(located.text, visit, user,
                                                                       error);
}

static bool stamp_folder(volume *volume, const char *path, uint64_t *stamp, berth_error *error) {
    path_text located;
    os_file_info info;
    if (!locate((folder *)volume, path, &located, &info, error))
        return false;
    uint64_t parts[] = {info.device, info.number, info.size, info.modified};
    *stamp = hash_bytes(parts, sizeof parts);
    return true;
}

static void destroy_folder(volume *volume) {
    mem_free(&volume->host, ((folder *)volume)->root);
    mem_free(&volume->host, ((folder *)volume)->trusted);
}

static const volume_kind folder_kind = {find_file, list_folder, stamp_folder, destroy_folder};

volume *folder_open(const berth_host *host, const char *root, const char *trusted, const char *at,
                    berth_error *error) {
    path_text real;
    if (!os_path_real(root, real.text, error))
        return NULL;
    folder *made = (folder *)volume_create(&folder_kind, sizeof *made, host, at, "/", error);
    if (!made)
        return NULL;
    if ((made->root = mem_text(host, real.text)) &&
        (!trusted || (made->trusted = mem_text(host, trusted))))
        return &made->volume;
    volume_release(&made->volume);
    return (void)fail_memory(error), NULL;
}

volume *folder_open_unconfined(const berth_host *host, berth_error *error) {
    volume *made = volume_create(&folder_kind, sizeof(folder), host, "", "", error);
    if (made)
        made->unconfined = true;
    return made;
}
