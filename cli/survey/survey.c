#include "survey/survey.h"

#include "core/arith.h"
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

// `id` points into `path`.
static bool identify_file(const survey *survey, const char *path, file_id *id) {
    char *located = input_os_path(survey->arguments, path);
    size_t length = strlen(located);
    bool may_be_entry = length && located[length - 1] == ']', found;
    system_file status;
    for (char *bracket; !(found = system_inspect(located, &status)); *bracket = 0)
        if (!may_be_entry || !(bracket = strrchr(located, '[')))
            break;
    if (found)
        *id = (file_id){status.device, status.number,
                        path + strlen(path) - (length - strlen(located))};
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

typedef struct finding {
    survey *survey;
    folder_walk walk;
    size_t outer; // as in `surveyed`, for the folder or pack that is being walked
} finding;

static void add_found(void *user, char *path, found_kind kind, const char *problem) {
    finding *finding = user;
    size_t outer = MIN(finding->outer, strlen(path));
    bool excluded = patterns_match(&finding->survey->excluded, path, outer);
    if (kind == FOUND_OTHER && excluded)
        free(path);
    else if (kind == FOUND_OTHER)
        list_push(&finding->survey->passed_over, (other_file){path, problem});
    else
        list_push(&finding->survey->assets,
                  (surveyed){.shown = path,
                             .error = problem ? text_format("%s: %s", path, problem) : NULL,
                             .is_image = kind == FOUND_IMAGE,
                             .outer = outer,
                             .excluded = excluded});
}

static int compare_shown(const void *left, const void *right) {
    return strcmp(((const surveyed *)left)->shown, ((const surveyed *)right)->shown);
}

static void add_file(finding *finding, const char *typed) {
    const char *slash = strrchr(typed, '/');
    size_t outer = slash ? (size_t)(slash + 1 - typed) : 0;
    list_push(&finding->survey->assets,
              (surveyed){.shown = must_have(strdup(typed)),
                         .named = true,
                         .outer = outer,
                         .excluded = patterns_match(&finding->survey->excluded, typed, outer)});
}

static void add_contents(finding *finding, const char *typed, const char *located, bool pack) {
    survey *survey = finding->survey;
    size_t first = survey->assets.count;
    finding->outer = strlen(pack ? typed : located);
    list_push(&survey->folders, must_have(strdup(pack ? typed : located)));
    if (pack)
        walk_pack(&finding->walk, located, typed);
    else
        walk_folder(&finding->walk, located);
    if (survey->assets.count == first)
        add_found(finding, must_have(strdup(typed)), FOUND_PROBLEM,
                  "holds no model or image that berth reads");
    qsort(survey->assets.items + first, survey->assets.count - first, sizeof(surveyed),
          compare_shown);
}

static void add_named(finding *finding, const char *typed) {
    survey *survey = finding->survey;
    system_file status;
    bool here = system_inspect(typed, &status);
    char *located = here ? must_have(strdup(typed)) : input_os_path(survey->arguments, typed);
    bool exists = here || system_inspect(located, &status);
    char *path = input_path(survey->arguments, typed);
    char *place = exists ? system_real_path(located) : input_real_path(survey->arguments, path);
    if (place)
        list_push(&survey->places, place);
    if (exists && status.kind == SYSTEM_FOLDER) {
        if (!file_set_has(&finding->walk.seen, file_id_of(&status)))
            add_contents(finding, typed, located, false);
    } else if (exists && walk_enters_pack(&finding->walk, typed, place)) {
        if (file_set_add(&finding->walk.seen, file_id_of(&status)))
            add_contents(finding, typed, located, true);
    } else {
        add_file(finding, typed);
    }
    free(path);
    free(located);
}

static void find_all(survey *survey, const char *const *paths, size_t path_count) {
    const arguments *arguments = survey->arguments;
    const char *root = option_text(arguments, &option_root);
    char *boundary = root ? must_have(system_real_path(root)) : NULL;
    finding finding = {survey, {.boundary = boundary, .found = add_found, .user = &finding}};
    survey->excluded = patterns_read(arguments, &option_exclude);
    for (size_t i = 0; i < path_count; i++)
        add_named(&finding, paths[i]);
    file_set_free(&finding.walk.seen);
    free(boundary);
    for (size_t i = 0; i < survey->assets.count; i++)
        survey->assets.items[i].path = input_path(arguments, survey->assets.items[i].shown);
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

static selection profile_kind(survey *survey, bool images, bool excluded) {
    selection chosen = {survey};
    for (size_t i = 0; i < survey->assets.count; i++) {
        surveyed *asset = &survey->assets.items[i];
        if (asset->is_image == images && asset->excluded == excluded && !asset->error &&
            !asset->belongs)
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
    file_id id;
    bool known = (owned->tree || asset->named) && identify_file(survey, asset->path, &id);
    asset->belongs = known && !asset->named && file_set_has(owned, id);
    if (known && asset->named)
        file_set_add(owned, id);
    for (size_t i = 0; !asset->belongs && i < file_count(asset); i++)
        if (identify_file(survey, asset->profile->files[i], &id))
            file_set_add(owned, id);
}

static int compare_others(const void *left, const void *right) {
    return strcmp(((const other_file *)left)->path, ((const other_file *)right)->path);
}

// A file that was named, or that a model refers to, has been read or has been reported already.
static void sift_passed_over(survey *survey, const file_set *owned) {
    size_t kept = 0;
    for (size_t i = 0; i < survey->passed_over.count; i++) {
        other_file file = survey->passed_over.items[i];
        char *path = input_path(survey->arguments, file.path);
        file_id id;
        if (identify_file(survey, path, &id) && file_set_has(owned, id))
            free(file.path);
        else
            survey->passed_over.items[kept++] = file;
        free(path);
    }
    survey->passed_over.count = kept;
    list_sort(&survey->passed_over, compare_others);
}

// An asset needs all that its layers do, so it claims its files before they can. Of layers that
// need each other, one stays. Returns whether any picture is left that belongs to no model.
static bool profile_models(survey *survey, bool excluded, file_set *owned) {
    selection models = profile_kind(survey, false, excluded);
    list_sort(&models.assets, compare_claims);
    for (size_t i = 0; i < models.assets.count; i++)
        claim_files(survey, models.assets.items[i], owned);
    free((void *)models.assets.items);
    bool left = false;
    for (size_t i = 0; i < survey->assets.count; i++) {
        surveyed *asset = &survey->assets.items[i];
        if (asset->is_image && !asset->belongs && !asset->excluded) {
            claim_files(survey, asset, owned);
            left |= !asset->belongs;
        }
    }
    return left;
}

// Models that are excluded are read only to take their textures with them.
static void profile_all(survey *survey) {
    file_set owned = {0};
    if (profile_models(survey, false, &owned))
        profile_models(survey, true, &owned);
    sift_passed_over(survey, &owned);
    file_set_free(&owned);
    free((void *)profile_kind(survey, true, false).assets.items);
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
                size_t path_count, const berth_profile_desc *desc, survey_logs logs) {
    berth_log log = {logs == WITH_LOGS ? keep_log_line : NULL};
    *survey = (struct survey){arguments, desc, inputs_open(arguments, log)};
    if (!survey->files)
        return false;
    find_all(survey, paths, path_count);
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
        if (survey->assets.items[i].belongs || survey->assets.items[i].excluded)
            free_asset(&survey->assets.items[i]);
        else
            survey->assets.items[kept++] = survey->assets.items[i];
    }
    survey->assets.count = kept;
    if (kept || !option_given(arguments, &option_exclude))
        return true;
    usage_error(arguments, "--exclude leaves no model or image");
    survey_free(survey);
    return false;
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
    patterns_free(&survey->excluded);
    berth_files_destroy(survey->files);
}

exit_status survey_report(const survey *survey, const surveyed *asset) {
    const berth_profile *profile = asset->profile;
    if (asset->error)
        return input_failed(survey->arguments, asset->shown, asset->error);
    for (size_t i = 0; i < profile->warning_count; i++)
        report_warning("%s: %s", asset->shown, without_name(profile->warnings[i], profile->name));
    return profile->accuracy == BERTH_ACCURACY_INCOMPLETE ? STATUS_UNREADABLE : STATUS_DONE;
}

void survey_report_left_out(const survey *survey) {
    patterns_warn(&survey->excluded);
    for (size_t i = 0; i < survey->passed_over.count; i++)
        report_passed_over(survey->passed_over.items[i].path, survey->passed_over.items[i].cause);
}
