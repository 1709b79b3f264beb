#include "cook/fit.h"

#include "cook/pack.h"
#include "core/inputs.h"
#include "core/terminal.h"
#include "report/fitting.h"

#include <stdatomic.h>
#include <string.h>

typedef struct fitted_path {
    const char *path;
    size_t input;
    atomic_bool changed; // since it was fitted
} fitted_path;

typedef struct fitted_set {
    report report;
    ARRAY(fitted_path) paths; // sorted
} fitted_set;

static int compare_paths(const void *left, const void *right) {
    return strcmp(((const fitted_path *)left)->path, ((const fitted_path *)right)->path);
}

static void choose(void *user, const char *path, berth_cooking *cooking) {
    const fitted_set *set = user;
    fitted_path *found = set->paths.count ? bsearch(&(fitted_path){path}, set->paths.items,
                                                    set->paths.count, sizeof *found, compare_paths)
                                          : NULL;
    if (found && !berth_fit_apply(set->report.fit, found->input, cooking))
        found->changed = true;
}

static void describe(void *user, json *json) {
    fit_describe(&((fitted_set *)user)->report, json, false);
}

static void print_fit(const report *report) {
    enum {
        LISTED_CHANGES = 10
    };
    fit_print(report, LISTED_CHANGES);
    char *sentence = fit_explain(report);
    fputs(report->fit->change_count ? "\n" : "", stdout);
    print_text(stdout, sentence);
    putchar('\n');
    fflush(stdout);
    free(sentence);
}

// Nothing is cooked, so what could not be read is reported here.
static exit_status refuse(fitted_set *set) {
    const survey *survey = &set->report.survey;
    exit_status status = STATUS_OVER_BUDGET;
    survey_report_left_out(survey);
    for (size_t i = 0; i < survey->assets.count; i++)
        status = (exit_status)larger(status, survey_report(survey, &survey->assets.items[i]));
    if (option_given(survey->arguments, &option_json)) {
        json *line = json_begin(stdout);
        describe(set, line);
        json_end(line);
    }
    report_error("%s: nothing is written, since it would not fit",
                 option_text(survey->arguments, &option_output));
    return status;
}

static exit_status carry_out(fitted_set *set) {
    const report *report = &set->report;
    const survey *survey = &report->survey;
    exit_status status = STATUS_DONE;
    for (size_t i = 0; i < report->fit_assets.count; i++) {
        const surveyed *asset = &survey->assets.items[report->fit_assets.items[i]];
        if (asset->error) {
            report_error("%s; it is left out of the plan", asset->error);
            status = STATUS_UNREADABLE;
        } else {
            list_push(&set->paths, (fitted_path){asset->path, i});
        }
    }
    list_sort(&set->paths, compare_paths);
    exit_status cooked =
        cook_pack(survey->arguments, report->options, (pack_chooser){choose, set, describe});
    for (size_t i = 0; i < set->paths.count; i++)
        if (set->paths.items[i].changed)
            status = input_refused(
                survey->arguments, set->paths.items[i].path,
                "it is cooked otherwise than the plan says, so the total is not kept");
    free(set->paths.items);
    return (exit_status)larger(status, cooked);
}

exit_status cook_fit(const arguments *arguments, const asset_options *options) {
    fitted_set set = {{.options = options, .each = option_given(arguments, &option_each)}};
    if (!survey_run(&set.report.survey, arguments, arguments->operands, arguments->operand_count,
                    &options->desc, WITHOUT_LOGS))
        return STATUS_USAGE;
    report_list_images(&set.report);
    report_fit(&set.report);
    if (!option_given(arguments, &option_json))
        print_fit(&set.report);
    exit_status status = set.report.fit->fits ? carry_out(&set) : refuse(&set);
    report_free(&set.report);
    return status;
}
