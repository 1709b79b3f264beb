#include "survey/survey.h"

#include "core/inputs.h"
#include "core/overwrite.h"
#include "core/pictures.h"
#include "core/terminal.h"
#include "survey/parallel.h"
#include "survey/walk.h"

#include <string.h>

// berth logs on the calling thread. Lines are kept with their asset, to be printed in order.
static _Thread_local surveyed *logged_asset;

static void keep_log_line(void *user, berth_log_level level, const char *line) {
    (void)user;
    if (!logged_asset || level != BERTH_LOG_INFO)
        return;
    char *before = logged_asset->log;
    logged_asset->log = text_format("%s%s\n", before ? before : "", line);
    free(before);
}

static bool inspect_file(const survey *survey, const char *path, system_file *status) {
    char *located = input_os_path(survey->arguments, path);
    bool found = system_inspect(located, status);
    free(located);
    return found;
}

bool survey_covers(const survey *survey, const char *path) {
    char *real = input_real_path(survey->arguments, path);
    bool covered = false;
    for (size_t i = 0; real && !covered && i < survey->places.count; i++)
        covered = real_path_within(real, survey->places.items[i]);
    free(real);
    return covered;
}

static void add_found(void *user, char *path, found_kind kind, const char *problem) {
    survey *survey = user;
    if (kind == FOUND_OTHER) {
        list_push(&survey->passed_over, (other_file){path, problem});
        return;
    }
    list_push(&survey->assets,
              (surveyed){.shown = path,
                         .error = problem ? text_format("%s: %s", path, problem) : NULL,
                         .is_image = kind == FOUND_IMAGE});
}

static int compare_shown(const void *left, const void *right) {
    return strcmp(((const surveyed *)left)->shown, ((const surveyed *)right)->shown);
}

static void add_named(survey *survey, folder_walk *walk, const char *typed) {
    system_file status;
    bool here = system_inspect(typed, &status);
    char *located = here ? must_have(strdup(typed)) : input_os_path(survey->arguments, typed);
    bool exists = here || system_inspect(located, &status);
    if (exists)
        list_push(&survey->places, must_have(system_real_path(located)));
    size_t first = survey->assets.count;
    if (!exists || status.kind != SYSTEM_FOLDER) {
        list_push(&survey->assets, (surveyed){.shown = must_have(strdup(typed)), .named = true});
    } else if (!file_set_has(&walk->seen, &status)) {
        list_push(&survey->folders, must_have(strdup(located)));
        walk_folder(walk, located);
        if (survey->assets.count == first)
            add_found(survey, must_have(strdup(typed)), FOUND_PROBLEM,
                      "holds no model or image that berth reads");
        qsort(survey->assets.items + first, survey->assets.count - first, sizeof(surveyed),
              compare_shown);
    }
    free(located);
}

typedef struct selection {
    survey *survey;
    ARRAY(surveyed *) assets;
} selection;

static void profile_one(void *user, size_t item) {
    const selection *chosen = user;
    const survey *survey = chosen->survey;
    surveyed *asset = chosen->assets.items[item];
    berth_error error;
    logged_asset = asset->named ? asset : NULL;
    asset->profile = berth_profile_file(survey->files, asset->path, survey->desc, &error);
    logged_asset = NULL;
    if (!asset->profile)
        asset->error = must_have(strdup(error.message));
}

static selection profile_kind(survey *survey, bool images) {
    selection chosen = {survey};
    for (size_t i = 0; i < survey->assets.count; i++) {
        surveyed *asset = &survey->assets.items[i];
        if (asset->is_image == images && !asset->error && !asset->belongs)
            list_push(&chosen.assets, asset);
    }
    run_parallel(survey->arguments, images ? "profiling images" : "profiling", chosen.assets.count,
                 profile_one, &chosen);
    return chosen;
}

static size_t file_count(const surveyed *asset) {
    return asset->profile ? asset->profile->file_count : 0;
}

static int compare_claims(const void *left, const void *right) {
    const surveyed *a = *(surveyed *const *)left, *b = *(surveyed *const *)right;
    if (a->named != b->named)
        return b->named - a->named;
    return file_count(a) != file_count(b) ? ORDER(file_count(b), file_count(a)) : ORDER(a, b);
}

// Marks an asset that is one of the files in `owned`, or else adds its own to them.
static void claim_files(const survey *survey, surveyed *asset, file_set *owned) {
    system_file status;
    bool known = (owned->tree || asset->named) && inspect_file(survey, asset->path, &status);
    asset->belongs = known && !asset->named && file_set_has(owned, &status);
    if (known && asset->named)
        file_set_add(owned, &status);
    for (size_t i = 0; !asset->belongs && i < file_count(asset); i++)
        if (inspect_file(survey, asset->profile->files[i], &status))
            file_set_add(owned, &status);
}

static int compare_others(const void *left, const void *right) {
    return strcmp(((const other_file *)left)->path, ((const other_file *)right)->path);
}

// A file that was named, or that a model refers to, has been read or has been reported already.
static void sift_passed_over(survey *survey, const file_set *owned) {
    size_t kept = 0;
    for (size_t i = 0; i < survey->passed_over.count; i++) {
        other_file file = survey->passed_over.items[i];
        system_file status;
        if (system_inspect(file.path, &status) && file_set_has(owned, &status))
            free(file.path);
        else
            survey->passed_over.items[kept++] = file;
    }
    survey->passed_over.count = kept;
    list_sort(&survey->passed_over, compare_others);
}

// An asset needs all that its layers do, so it claims its files before they can. Of layers that
// need each other, one stays.
static void profile_all(survey *survey) {
    file_set owned = {0};
    selection models = profile_kind(survey, false);
    list_sort(&models.assets, compare_claims);
    for (size_t i = 0; i < models.assets.count; i++)
        claim_files(survey, models.assets.items[i], &owned);
    for (size_t i = 0; i < survey->assets.count; i++)
        if (survey->assets.items[i].is_image)
            claim_files(survey, &survey->assets.items[i], &owned);
    sift_passed_over(survey, &owned);
    file_set_free(&owned);
    free((void *)models.assets.items);
    free((void *)profile_kind(survey, true).assets.items);
}

static void free_asset(surveyed *asset) {
    free(asset->shown);
    free(asset->path);
    free(asset->error);
    free(asset->log);
    berth_profile_free(asset->profile);
    berth_content_close(asset->content);
}

bool survey_run(survey *survey, const arguments *arguments, const char *const *paths,
                size_t path_count, const berth_profile_desc *desc) {
    *survey = (struct survey){arguments, desc, inputs_open(arguments, (berth_log){keep_log_line})};
    if (!survey->files)
        return false;
    const char *root = option_text(arguments, &option_root);
    char *boundary = root ? must_have(system_real_path(root)) : NULL;
    folder_walk walk = {.boundary = boundary, .found = add_found, .user = survey};
    for (size_t i = 0; i < path_count; i++)
        add_named(survey, &walk, paths[i]);
    file_set_free(&walk.seen);
    free(boundary);
    for (size_t i = 0; i < survey->assets.count; i++)
        survey->assets.items[i].path = input_path(arguments, survey->assets.items[i].shown);
    profile_all(survey);
    for (size_t i = 0; i < survey->assets.count; i++) {
        const surveyed *asset = &survey->assets.items[i];
        if (!outputs_spare_asset(arguments, asset->path, asset->profile)) {
            survey_free(survey);
            return false;
        }
    }

    size_t kept = 0;
    for (size_t i = 0; i < survey->assets.count; i++) {
        if (survey->assets.items[i].belongs)
            free_asset(&survey->assets.items[i]);
        else
            survey->assets.items[kept++] = survey->assets.items[i];
    }
    survey->assets.count = kept;
    return true;
}

void survey_free(survey *survey) {
    for (size_t i = 0; i < survey->assets.count; i++)
        free_asset(&survey->assets.items[i]);
    for (size_t i = 0; i < survey->places.count; i++)
        free(survey->places.items[i]);
    for (size_t i = 0; i < survey->folders.count; i++)
        free(survey->folders.items[i]);
    for (size_t i = 0; i < survey->passed_over.count; i++)
        free(survey->passed_over.items[i].path);
    free(survey->passed_over.items);
    free((void *)survey->folders.items);
    free(survey->assets.items);
    free((void *)survey->places.items);
    berth_files_destroy(survey->files);
}

exit_status survey_report(const survey *survey, const surveyed *asset) {
    const berth_profile *profile = asset->profile;
    if (!profile)
        return input_failed(survey->arguments, asset->shown, asset->error);
    for (size_t i = 0; i < profile->warning_count; i++)
        report_warning("%s: %s", asset->shown, without_name(profile->warnings[i], profile->name));
    return profile->accuracy == BERTH_ACCURACY_INCOMPLETE ? STATUS_UNREADABLE : STATUS_DONE;
}

void survey_report_passed_over(const survey *survey) {
    for (size_t i = 0; i < survey->passed_over.count; i++)
        report_passed_over(survey->passed_over.items[i].path, survey->passed_over.items[i].cause);
}
