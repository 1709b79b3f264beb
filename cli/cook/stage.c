#include "cook/stage.h"

#include "cook/zip.h"
#include "core/pictures.h"
#include "core/terminal.h"

#include <errno.h>
#include <string.h>

// In a folder, it lists what was put there, so that the next cook can tell that from the user's.
#define LIST_NAME ".berth-pack"

enum {
    COPY_BYTES = 64 << 10
};

static bool note_failure(stage *stage) {
    atomic_compare_exchange_strong(&stage->failure, &(int){0}, errno ? errno : EIO);
    return false;
}

static bool report_failure(const stage *stage) {
    report_error("%s: cannot write: %s", stage->typed, strerror(stage->failure));
    return false;
}

bool stage_stopped(const stage *stage) {
    return stage->failure || system_interrupted();
}

char *stage_new_path(const stage *stage, const char *packed) {
    return text_format("%s/%s", stage->tree, packed);
}

char *stage_old_path(const stage *stage, const char *packed) {
    return text_format(stage->zip ? "%s[%s]" : "%s/%s", stage->output, packed);
}

// ---- Trees

// Those that lead to the path, from its first `known` bytes on.
static bool make_folders(char *path, size_t known) {
    bool made = true;
    for (char *slash = path + known; made && (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        made = system_make_folder(path) || errno == EEXIST;
        *slash = '/';
    }
    return made;
}

static void add_name(void *names, const char *name, system_kind kind) {
    (void)kind;
    list_push((texts *)names, must_have(strdup(name)));
}

static bool is_real_folder(const char *path) {
    system_file status;
    return system_inspect_link(path, &status) && status.kind == SYSTEM_FOLDER;
}

static void remove_tree(const char *path) {
    texts names = {0};
    if (!is_real_folder(path) || !system_list(path, add_name, &names))
        system_remove(path);
    for (size_t i = 0; i < names.count; i++) {
        char *within = text_format("%s/%s", path, names.items[i]);
        remove_tree(within);
        free(within);
    }
    texts_free(&names);
    system_remove_folder(path);
}

// ---- Planning

// Of a path whose last names may not exist yet.
static char *real_path_to_be(const char *typed) {
    char *real = system_real_path(typed);
    if (real || errno != ENOENT || !*typed)
        return real;
    char *folder = must_have(strdup(typed)), *end = folder + strlen(folder);
    while (end > folder + 1 && end[-1] == '/')
        *--end = 0;
    char *slash = strrchr(folder, '/'), *name = slash ? slash + 1 : folder;
    if (slash)
        *slash = 0;
    char *above = real_path_to_be(!slash ? "." : *folder ? folder : "/");
    if (above && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
        real = text_format("%s/%s", strcmp(above, "/") == 0 ? "" : above, name);
    free(above);
    free(folder);
    return real;
}

// Each path ends with a zero byte.
static bool read_earlier(stage *stage) {
    char *path = stage_old_path(stage, LIST_NAME), line[8192];
    FILE *list = system_open(path, false);
    free(path);
    size_t length = 0;
    for (int byte; list && (byte = getc(list)) != EOF && length < sizeof line;) {
        line[length++] = (char)byte;
        if (!byte) {
            list_push(&stage->earlier, must_have(strdup(line)));
            length = 0;
        }
    }
    list_sort(&stage->earlier, compare_texts);
    return list && fclose(list) == 0;
}

static bool is_cooked_zip(const char *path) {
    char end[sizeof ZIP_COMMENT] = "";
    FILE *zip = system_open(path, false);
    if (zip && fseeko(zip, -(off_t)strlen(ZIP_COMMENT), SEEK_END) == 0)
        end[fread(end, 1, strlen(ZIP_COMMENT), zip)] = 0;
    return zip && fclose(zip) == 0 && strcmp(end, ZIP_COMMENT) == 0;
}

static const char *why_not_replaced(stage *stage) {
    system_file status;
    stage->exists = system_inspect(stage->output, &status);
    if (!stage->exists)
        return NULL;
    if (stage->zip)
        return status.kind == SYSTEM_FILE && (!status.size || is_cooked_zip(stage->output))
                   ? NULL
                   : "a zip that is not a cooked pack";
    if (status.kind != SYSTEM_FOLDER)
        return "a file with a folder";
    texts names = {0};
    bool empty = system_list(stage->output, add_name, &names) && !names.count;
    texts_free(&names);
    return empty || read_earlier(stage) ? NULL : "a folder that is neither empty nor a cooked pack";
}

exit_status stage_plan(stage *stage, const char *typed, const texts *places) {
    *stage = (struct stage){typed, real_path_to_be(typed), .mutex = PTHREAD_MUTEX_INITIALIZER};
    if (!stage->output) {
        note_failure(stage);
        report_failure(stage);
        return STATUS_UNREADABLE;
    }
    stage->zip = has_extension(typed, (const char *[]){"zip", NULL}) && !system_is_folder(typed);
    for (size_t i = 0; i < places->count; i++) {
        bool within = real_path_within(stage->output, places->items[i]);
        if (within || real_path_within(places->items[i], stage->output)) {
            report_error("%s: --output will not %s an input", typed,
                         within ? "write into" : "replace");
            return STATUS_USAGE;
        }
    }
    const char *refusal = why_not_replaced(stage);
    if (refusal)
        report_error("%s: --output will not replace %s", typed, refusal);
    return refusal ? STATUS_USAGE : STATUS_DONE;
}

// A cook that was killed leaves its room, which the next one clears.
bool stage_open(stage *stage) {
    const char *name = strrchr(stage->output, '/') + 1;
    stage->room = text_format("%.*s.%s.cooking", (int)(name - stage->output), stage->output, name);
    stage->tree = text_format("%s/pack", stage->room);
    char *lock = text_format("%s/lock", stage->room);
    system_defer_interrupts();
    stage->lock = make_folders(lock, 0) ? system_open_locked(lock) : NULL;
    free(lock);
    if (!stage->lock && errno == EBUSY) {
        report_error("%s: another cook is writing it", stage->typed);
        return false;
    }
    if (stage->lock)
        remove_tree(stage->tree);
    return (stage->lock && system_make_folder(stage->tree)) || note_failure(stage) ||
           report_failure(stage);
}

void stage_close(stage *stage) {
    if (stage->lock) {
        remove_tree(stage->tree);
        fclose(stage->lock);
        remove_tree(stage->room);
    }
    texts_free(&stage->earlier);
    texts_free(&stage->written);
    free(stage->output);
    free(stage->room);
    free(stage->tree);
    system_heed_interrupts();
}

// ---- Files

bool staged_write(staged_file *file, uint64_t offset, const void *bytes, size_t size) {
    if (!file->stream) {
        char *path = stage_new_path(file->stage, file->packed);
        file->stream =
            make_folders(path, strlen(file->stage->tree)) ? system_open(path, true) : NULL;
        free(path);
    }
    return (file->stream && fseeko(file->stream, (off_t)offset, SEEK_SET) == 0 &&
            fwrite(bytes, 1, size, file->stream) == size) ||
           note_failure(file->stage);
}

// False with errno set if reading fails. A write that fails is the stage's to tell of.
static bool copy_stream(FILE *from, staged_file *to) {
    uint8_t *chunk = must_have(malloc(COPY_BYTES));
    size_t size = COPY_BYTES;
    for (uint64_t at = 0; size == COPY_BYTES && !stage_stopped(to->stage); at += size)
        staged_write(to, at, chunk, size = fread(chunk, 1, COPY_BYTES, from));
    free(chunk);
    return !ferror(from);
}

// By a second name, where the file system has those.
static bool carry_over(staged_file *file) {
    stage *stage = file->stage;
    char *from = stage_old_path(stage, file->packed), *to = stage_new_path(stage, file->packed);
    bool carried = make_folders(to, strlen(stage->tree)) && system_link(from, to);
    FILE *old = carried || errno == EEXIST ? NULL : system_open(from, false);
    if (old) {
        carried = copy_stream(old, file);
        fclose(old);
    }
    free(from);
    free(to);
    return carried || note_failure(stage);
}

static bool close_file(staged_file *file) {
    bool closed = !file->stream || fclose(file->stream) == 0 || note_failure(file->stage);
    file->stream = NULL;
    return closed;
}

bool staged_keep(staged_file *file) {
    stage *stage = file->stage;
    bool kept = file->stream || carry_over(file);
    char *path = stage_new_path(stage, file->packed);
    system_file status = {0};
    kept = close_file(file) && kept && system_inspect(path, &status);
    free(path);
    pthread_mutex_lock(&stage->mutex);
    list_push(&stage->written, must_have(strdup(file->packed)));
    stage->bytes += status.size;
    pthread_mutex_unlock(&stage->mutex);
    return kept;
}

void staged_discard(staged_file *file) {
    char *path = stage_new_path(file->stage, file->packed);
    if (file->stream && close_file(file))
        system_remove(path);
    free(path);
}

static bool matches_next(void *stream, const void *bytes, size_t size) {
    void *next = must_have(malloc(size));
    bool same = fread(next, 1, size, stream) == size && memcmp(next, bytes, size) == 0;
    free(next);
    return same;
}

static bool is_in_old_folder(const staged_file *file, berth_files *files, const char *from) {
    char *path = stage_old_path(file->stage, file->packed);
    FILE *old = file->stage->zip ? NULL : system_open(path, false);
    free(path);
    bool same = old && berth_files_read(files, from, matches_next, old, NULL) && getc(old) == EOF;
    if (old)
        fclose(old);
    return same;
}

static bool append(void *user, const void *bytes, size_t size) {
    staged_file *file = user;
    return !stage_stopped(file->stage) &&
           (fwrite(bytes, 1, size, file->stream) == size || note_failure(file->stage));
}

bool stage_copy(staged_file *file, berth_files *files, const char *from, bool *unchanged,
                berth_error *error) {
    *unchanged = is_in_old_folder(file, files, from);
    bool copied = *unchanged || (staged_write(file, 0, "", 0) &&
                                 berth_files_read(files, from, append, file, error));
    if (copied)
        staged_keep(file);
    else
        staged_discard(file);
    return copied || stage_stopped(file->stage);
}

// ---- Committing

static bool has_text(const texts *sorted, const char *text) {
    return sorted->count && bsearch((const void *)&text, (void *)sorted->items, sorted->count,
                                    sizeof text, compare_texts);
}

// What the user put in the old folder goes into the new one. `folder` is empty, or ends in a slash.
static bool keep_users_files(stage *stage, const char *folder) {
    texts names = {0};
    char *path = stage_old_path(stage, folder);
    bool kept = system_list(path, add_name, &names) || note_failure(stage);
    for (size_t i = 0; kept && i < names.count; i++) {
        char *packed = text_format("%s%s", folder, names.items[i]);
        char *old = stage_old_path(stage, packed), *below = text_format("%s/", packed);
        staged_file file = {stage, packed};
        if (is_real_folder(old))
            kept = keep_users_files(stage, below);
        else if (!has_text(&stage->earlier, packed) && strcmp(packed, LIST_NAME) != 0)
            kept = carry_over(&file);
        kept = close_file(&file) && kept;
        free(packed);
        free(old);
        free(below);
    }
    texts_free(&names);
    free(path);
    return kept;
}

static bool commit_folder(stage *stage) {
    staged_file list = {stage, LIST_NAME};
    bool listed = staged_write(&list, 0, "", 0);
    for (size_t i = 0, at = 0; listed && i < stage->written.count; i++) {
        size_t size = strlen(stage->written.items[i]) + 1;
        listed = staged_write(&list, at, stage->written.items[i], size);
        at += size;
    }
    if (!close_file(&list) || !listed || (stage->exists && !keep_users_files(stage, "")))
        return false;
    return stage_stopped(stage) ||
           (stage->exists ? system_exchange : system_replace)(stage->tree, stage->output);
}

static bool commit_zip(stage *stage) {
#ifdef BERTH_HAS_ZIP
    char *path = text_format("%s/zip", stage->room);
    bool written = zip_write(path, stage->tree, &stage->written) &&
                   (stage_stopped(stage) || system_replace(path, stage->output));
    free(path);
    return written;
#else
    (void)stage;
    errno = ENOTSUP;
    return false;
#endif
}

bool stage_commit(stage *stage) {
    list_sort(&stage->written, compare_texts);
    if (!stage_stopped(stage) && !(stage->zip ? commit_zip : commit_folder)(stage))
        note_failure(stage);
    return !system_interrupted() && (!stage->failure || report_failure(stage));
}
