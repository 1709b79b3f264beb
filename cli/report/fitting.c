#include "report/fitting.h"

#include "core/arith.h"
#include "core/terminal.h"
#include "report/lines.h"
#include "survey/parallel.h"
#include "survey/patterns.h"

#include <string.h>

const option option_fit = {"fit", OPTION_FLAG, NULL,
                           "compress, reduce and coarsen what shows least, until all fits whole"};
const option option_each = {"each", OPTION_FLAG, NULL,
                            "give the budget to each asset by itself, not to the set"};
const option option_protect = {
    "protect", OPTION_TEXT, "PATTERN",
    "under --fit, leave the assets and textures that match as they are; may be repeated"};

bool fit_check_usage(const arguments *arguments, const asset_options *options) {
    bool fits = option_given(arguments, &option_fit);
    if (!fits && option_given(arguments, &option_protect))
        usage_error(arguments, "--protect needs --fit");
    else if (fits && options->device_count > 1)
        usage_error(arguments, "--fit is for one --device at a time");
    else
        return true;
    return false;
}

// ---- Finding

// An image is matched as if it lay within its asset, and also where its own file does.
static bool is_protected(patterns *patterns, const surveyed *asset,
                         const berth_profile_texture *texture) {
    char *plain = path_without_brackets(asset->shown);
    char *within = text_format("%s/%s", plain, texture->name);
    bool matched = patterns_match(patterns, within, strlen(plain));
    if (texture->path) {
        const char *slash = strrchr(texture->path, '/');
        matched |=
            patterns_match(patterns, texture->path, slash ? (size_t)(slash - texture->path) : 0);
    }
    free(within);
    free(plain);
    return matched;
}

static berth_fit_input describe_input(const report *report, size_t number, patterns *patterns) {
    const surveyed *asset = &report->survey.assets.items[number];
    size_t count = asset->profile->texture_count;
    berth_fit_image *images = must_have(calloc(count + 1, sizeof *images));
    for (size_t i = 0; i < count; i++) {
        const set_image *image = report_find_image(report, number, i);
        images[i].likeness = image ? (uint64_t)(image->original - report->images.items) + 1 : 0;
        images[i].protect =
            patterns->list.count && is_protected(patterns, asset, &asset->profile->textures[i]);
    }
    return (berth_fit_input){asset->path, patterns_match(patterns, asset->shown, asset->outer),
                             images, count};
}

static void for_each(void *arguments, size_t count, void (*run)(void *work, size_t item),
                     void *work) {
    run_parallel(arguments, "fitting", count, run, work);
}

void report_fit(report *report) {
    survey *survey = &report->survey;
    patterns patterns = patterns_read(survey->arguments, &option_protect);
    ARRAY(berth_fit_input) inputs = {0};
    for (size_t i = 0; i < survey->assets.count; i++) {
        if (survey->assets.items[i].profile) {
            list_push(&inputs, describe_input(report, i, &patterns));
            list_push(&report->fit_assets, i);
        }
    }
    patterns_warn(&patterns);
    patterns_free(&patterns);
    berth_fit_desc desc = {inputs.items, inputs.count, *survey->desc,
                           report->each, for_each,     (void *)survey->arguments};
    report->fit = must_have(berth_fit_files(survey->files, &desc, NULL));
    for (size_t i = 0; i < inputs.count; i++) {
        const berth_error *error = report->fit->results[i].error;
        if (error)
            survey->assets.items[report->fit_assets.items[i]].error =
                must_have(strdup(error->message));
        free((void *)inputs.items[i].images);
    }
    free(inputs.items);
}

size_t fit_asset_of(const report *report, const berth_change *change) {
    return report->fit_assets.items[change->input];
}

// ---- Telling

static uint64_t budget_of(const report *report) {
    return report->survey.desc->gpu_budget;
}

static const char *device_of(const report *report) {
    return report->options->devices->name;
}

// The input that takes most once it is changed. There must be one.
static size_t largest_input(const report *report) {
    size_t largest = 0;
    for (size_t i = 0; i < report->fit_assets.count; i++)
        if (report->fit->results[i].after_bytes > report->fit->results[largest].after_bytes)
            largest = i;
    return largest;
}

// What the budget is for: the set, or its largest asset.
static uint64_t judged_bytes(const report *report) {
    return report->each && report->fit_assets.count
               ? report->fit->results[largest_input(report)].after_bytes
               : report->fit->after_bytes;
}

static char *explain_floor(const report *report) {
    uint64_t floor = judged_bytes(report);
    const char *what =
        report->each
            ? report->survey.assets.items[report->fit_assets.items[largest_input(report)]].shown
            : "the set";
    return text_format(
        "No plan fits: with all%s at its coarsest, %s has a floor of %s, which is %s over the %s of %s.",
        option_given(report->survey.arguments, &option_protect) ? " that is not protected" : "",
        what, size_text(floor).text, size_text(floor - budget_of(report)).text,
        size_text(budget_of(report)).text, device_of(report));
}

char *fit_explain(const report *report) {
    const berth_fit *fit = report->fit;
    if (!fit->fits)
        return explain_floor(report);
    return text_format("With %s change%s, %s fits whole on %s: %s%s of %s.",
                       fit->change_count ? count_text(fit->change_count).text : "no",
                       fit->change_count == 1 ? "" : "s", report->each ? "each asset" : "the set",
                       device_of(report), report->each ? "at most " : "",
                       size_text(judged_bytes(report)).text, size_text(budget_of(report)).text);
}

static char *explain_change(const berth_change *change) {
    const berth_shape *before = &change->before, *after = &change->after;
    const char *format = berth_format_describe(after->format)->name;
    if (change->kind == BERTH_CHANGE_MESH)
        return text_format("%sgoes from %s to %s triangles",
                           change->users > 1 ? "with the meshes that share its vertices " : "",
                           count_text(change->before_triangles).text,
                           count_text(change->after_triangles).text);
    if (!change->first_level)
        return text_format("is compressed as %s", format);
    bool compressed = after->format != before->format;
    return text_format("goes from %ux%u to %ux%u%s%s", before->width, before->height, after->width,
                       after->height, compressed ? ", compressed as " : "",
                       compressed ? format : "");
}

// Empty for a lone picture.
static const char *subject_of(const report *report, const berth_change *change) {
    const berth_profile *profile =
        report->survey.assets.items[fit_asset_of(report, change)].profile;
    const char *path =
        change->kind == BERTH_CHANGE_TEXTURE && change->image < profile->texture_count
            ? profile->textures[change->image].path
            : NULL;
    return path && strcmp(path, profile->name) == 0 ? "" : change->name;
}

typedef struct change_group {
    const char *kind, *title;
    size_t count;
    uint64_t saves;
} change_group;

enum {
    GROUP_COUNT = 3
};

static size_t group_of(const berth_change *change) {
    return change->kind == BERTH_CHANGE_MESH ? 2 : change->first_level != 0;
}

static void group_changes(const berth_fit *fit, change_group groups[GROUP_COUNT]) {
    groups[0] = (change_group){"compress", "by compressing textures"};
    groups[1] = (change_group){"resize", "by making textures smaller"};
    groups[2] = (change_group){"simplify", "by making meshes coarser"};
    for (const berth_change *each = fit->changes; each < fit->changes + fit->change_count; each++) {
        change_group *group = &groups[group_of(each)];
        group->count++;
        group->saves = plus(group->saves, each->before_bytes - each->after_bytes);
    }
}

void fit_print(const report *report, size_t top) {
    const berth_fit *fit = report->fit;
    if (!fit->change_count)
        return;
    char *title =
        text_format("%s for %s: from %s to %s bytes%s", fit->fits ? "The plan" : "The floor",
                    device_of(report), count_text(fit->before_bytes).text,
                    count_text(fit->after_bytes).text, report->each ? " in all" : "");
    print_title(title);
    free(title);
    change_group groups[GROUP_COUNT];
    group_changes(fit, groups);
    for (const change_group *group = groups; group < groups + GROUP_COUNT; group++)
        if (group->count)
            print_total(group->saves, group->title, group->count);
    if (top)
        print_title("What loses most, and what that saves");
    for (const berth_change *each = fit->changes; each < fit->changes + MIN(fit->change_count, top);
         each++) {
        char *text = explain_change(each);
        print_item(size_text(each->before_bytes - each->after_bytes).text,
                   report->survey.assets.items[fit_asset_of(report, each)].shown,
                   subject_of(report, each), text);
        free(text);
    }
    print_more(top ? fit->change_count : 0, top);
}

static void write_shape(json *json, const char *key, berth_shape shape) {
    json_open_object(json, key);
    json_text(json, "format", berth_format_describe(shape.format)->name);
    json_number(json, "width", shape.width);
    json_number(json, "height", shape.height);
    json_close_object(json);
}

static void write_change(const report *report, const berth_change *change, const char *kind,
                         json *json) {
    char *text = explain_change(change);
    json_text(json, "kind", kind);
    json_text(json, "path", report->survey.assets.items[fit_asset_of(report, change)].shown);
    json_text(json, "subject", subject_of(report, change));
    json_text(json, "text", text);
    free(text);
    json_number(json, "before_bytes", change->before_bytes);
    json_number(json, "after_bytes", change->after_bytes);
    json_number(json, "saves_bytes", change->before_bytes - change->after_bytes);
    json_real(json, "loss_percent", change->loss * 100);
    json_number(json, "users", change->users);
    if (change->kind == BERTH_CHANGE_TEXTURE) {
        json_text(json, "usage", usage_names[change->usage]);
        write_shape(json, "before", change->before);
        write_shape(json, "after", change->after);
    } else {
        json_number(json, "before_triangles", change->before_triangles);
        json_number(json, "after_triangles", change->after_triangles);
    }
}

static void write_groups(const change_group *groups, json *json) {
    json_open_array(json, "totals");
    for (const change_group *group = groups; group < groups + GROUP_COUNT; group++) {
        json_open_object(json, NULL);
        json_text(json, "kind", group->kind);
        json_text(json, "text", group->title);
        json_number(json, "count", group->count);
        json_number(json, "saves_bytes", group->saves);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_results(const report *report, json *json) {
    json_open_array(json, "assets");
    for (size_t i = 0; i < report->fit_assets.count; i++) {
        if (report->fit->results[i].error)
            continue;
        json_open_object(json, NULL);
        json_text(json, "path", report->survey.assets.items[report->fit_assets.items[i]].shown);
        json_number(json, "before_bytes", report->fit->results[i].before_bytes);
        json_number(json, "total_bytes", report->fit->results[i].after_bytes);
        json_close_object(json);
    }
    json_close_array(json);
}

void fit_describe(const report *report, json *json, bool for_page) {
    const berth_fit *fit = report->fit;
    change_group groups[GROUP_COUNT];
    group_changes(fit, groups);
    json_open_object(json, "fit");
    json_bool(json, "fits", fit->fits);
    json_number(json, "before_bytes", fit->before_bytes);
    json_number(json, "total_bytes", fit->after_bytes);
    if (!fit->fits) {
        json_number(json, "floor_bytes", judged_bytes(report));
        json_number(json, "over_bytes", judged_bytes(report) - budget_of(report));
    }
    write_groups(groups, json);
    json_open_array(json, "changes");
    for (const berth_change *each = fit->changes; each < fit->changes + fit->change_count; each++) {
        json_open_object(json, NULL);
        write_change(report, each, groups[group_of(each)].kind, json);
        if (for_page)
            describe_comparison(report, each, json);
        json_close_object(json);
    }
    json_close_array(json);
    write_results(report, json);
    json_close_object(json);
}
