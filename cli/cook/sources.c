#include "cook/sources.h"

#include "core/inputs.h"
#include "survey/patterns.h"

#include <string.h>

void texts_free(texts *texts) {
    while (texts->count)
        free(texts->items[--texts->count]);
    free((void *)texts->items);
    texts->items = NULL;
}

int compare_texts(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

typedef struct lister {
    sources *sources;
    patterns excluded;
    texts excluded_models;
    size_t outer; // the length of the folder's or pack's path, which the walk's paths start with
    bool in_pack;
} lister;

// Takes over `shown` if it is.
static bool is_excluded(lister *self, char *shown, size_t outer, found_kind kind) {
    if (!patterns_match(&self->excluded, shown, outer))
        return false;
    if (kind == FOUND_MODEL)
        list_push(&self->excluded_models, shown);
    else
        free(shown);
    return true;
}

static void add_found(void *user, char *path, found_kind kind, const char *problem) {
    lister *self = user;
    if (is_excluded(self, path, self->outer, kind))
        return;
    const char *rest = path + self->outer;
    listed_file file = {path, .kind = kind};
    file.packed = self->in_pack && *rest ? text_format("%.*s", (int)strlen(rest) - 2, rest + 1)
                                         : must_have(strdup(rest + strspn(rest, "/")));
    if (kind == FOUND_PROBLEM) {
        file.outcome = OUTCOME_FAILED;
        file.error = text_format("%s: %s", path, problem);
    }
    list_push(&self->sources->files, file);
}

// A file keeps its last name. What does not exist may be an entry of a pack.
static void add_file(lister *self, const char *typed, bool exists) {
    const char *start = typed;
    for (const char *at = typed; *at; at++)
        if (*at == '/' || (*at == '[' && !exists))
            start = at + 1;
    char *shown = must_have(strdup(typed)), *packed = must_have(strdup(start));
    packed[strcspn(packed, exists ? "" : "]")] = 0;
    found_kind kind = kind_of_name(packed);
    if (is_excluded(self, shown, (size_t)(start - typed), kind))
        free(packed);
    else
        list_push(&self->sources->files,
                  (listed_file){shown, .packed = packed, .kind = kind, .named = true});
}

static void add_operand(lister *self, const arguments *arguments, const char *boundary,
                        const char *typed) {
    system_file status;
    bool here = system_inspect(typed, &status);
    char *located = here ? must_have(strdup(typed)) : input_os_path(arguments, typed);
    bool exists = here || system_inspect(located, &status);
    char *place = exists ? system_real_path(located) : input_real_path(arguments, typed);
    if (place)
        list_push(&self->sources->places, place);
    folder_walk walk = {.boundary = boundary, .found = add_found, .user = self, .every_file = true};
    bool folder = exists && status.kind == SYSTEM_FOLDER;
    self->in_pack = exists && !folder && walk_enters_pack(&walk, typed, place);
    self->outer = strlen(self->in_pack ? typed : located);
    if (folder)
        walk_folder(&walk, located);
    else if (self->in_pack)
        walk_pack(&walk, located, typed);
    else
        add_file(self, typed, exists);
    file_set_free(&walk.seen);
    free(located);
}

static int compare_packed(const void *left, const void *right) {
    const listed_file *a = left, *b = right;
    int order = strcmp(a->packed, b->packed);
    return order ? order : strcmp(a->shown, b->shown);
}

static int compare_real(const void *left, const void *right) {
    const listed_file *a = *(listed_file *const *)left, *b = *(listed_file *const *)right;
    int order = strcmp(a->real, b->real);
    return order ? order : ORDER(a, b);
}

static bool are_apart(const arguments *arguments, const listed_file *a, const listed_file *b) {
    if (a->error || b->error || strcmp(a->packed, b->packed) != 0)
        return true;
    usage_error(arguments, "%s and %s would both be %s in the pack", a->shown, b->shown, a->packed);
    return false;
}

// An excluded model takes its textures and buffers with it, but for those that another uses.
static void take_out_files_of(sources *sources, const arguments *arguments, berth_files *files,
                              const char *model) {
    char *path = input_path(arguments, model);
    berth_profile *profile = berth_profile_file(files, path, NULL, NULL);
    for (size_t i = 0; profile && i < profile->file_count; i++) {
        char *real = input_real_name(arguments, profile->files[i]);
        listed_file *file = sources_find(sources, real);
        if (file && !file->named && file->kind != FOUND_MODEL)
            file->outcome = OUTCOME_TAKEN_IN;
        free(real);
    }
    berth_profile_free(profile);
    free(path);
}

bool sources_make(sources *sources, const arguments *arguments, berth_files *files) {
    *sources = (struct sources){0};
    const char *root = option_text(arguments, &option_root);
    char *boundary = root ? system_real_path(root) : NULL;
    lister lister = {sources, patterns_read(arguments, &option_exclude)};
    for (size_t i = 0; i < arguments->operand_count; i++)
        add_operand(&lister, arguments, boundary, arguments->operands[i]);
    patterns_warn(&lister.excluded);
    patterns_free(&lister.excluded);
    list_sort(&sources->files, compare_packed);
    bool apart = true;
    for (size_t i = 0; i < sources->files.count; i++) {
        listed_file *file = &sources->files.items[i];
        file->path = input_path(arguments, file->shown);
        file->real = input_real_name(arguments, file->path);
        if (file->real && boundary && !file->error && !real_path_within(file->real, boundary)) {
            file->outcome = OUTCOME_FAILED;
            file->error = text_format("%s: outside the root", file->shown);
        }
        if (file->real)
            list_push(&sources->by_real, file);
        apart = apart && (!i || are_apart(arguments, file - 1, file));
    }
    list_sort(&sources->by_real, compare_real);
    for (size_t i = 0; i < lister.excluded_models.count; i++)
        take_out_files_of(sources, arguments, files, lister.excluded_models.items[i]);
    texts_free(&lister.excluded_models);
    free(boundary);
    return apart;
}

listed_file *sources_find(const sources *sources, const char *real) {
    size_t low = 0;
    for (size_t high = sources->by_real.count; real && low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(sources->by_real.items[middle]->real, real) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    listed_file *found = real && low < sources->by_real.count ? sources->by_real.items[low] : NULL;
    return found && strcmp(found->real, real) == 0 ? found : NULL;
}

void sources_free(sources *sources) {
    for (size_t i = 0; i < sources->files.count; i++) {
        listed_file *file = &sources->files.items[i];
        void *const blocks[] = {file->shown, file->path,  file->packed,
                                file->real,  file->error, file->uses.items};
        for (size_t b = 0; b < sizeof blocks / sizeof *blocks; b++)
            free(blocks[b]);
        texts_free(&file->warnings);
        texts_free(&file->needs);
        berth_cook_close(file->cooking);
    }
    free(sources->files.items);
    free((void *)sources->by_real.items);
    texts_free(&sources->places);
}
