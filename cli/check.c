// `berth check`: whether a set of assets fits a device.
#include "core/inputs.h"
#include "core/terminal.h"
#include "core/text.h"
#include "report/baseline.h"
#include "report/fitting.h"
#include "report/lines.h"
#include "report/page.h"
#include "report/timeline.h"
#include "survey/parallel.h"
#include "survey/patterns.h"

#include <string.h>

static const option option_streaming = {"allow-streaming", OPTION_FLAG, NULL,
                                        "accept a set whose least working size fits"};
static const option option_baseline = {"baseline", OPTION_PATH, "FILE",
                                       "compare with an earlier result of --json"};
static const option option_growth = {
    "max-growth", OPTION_TEXT, "SIZE|N%",
    "fail if the total has grown more than this since the baseline"};
static const option option_pixels = {"pixels", OPTION_FLAG, NULL,
                                     "decode images too, to find those of one flat colour"};
static const option option_top = {
    "top", OPTION_NUMBER, "N",
    "list this many offenders, changes and pieces of advice (default: 10)"};

typedef struct check {
    const arguments *arguments;
    report report;
    baseline baseline;
    size_t top;
    exit_status status;
    char *conclusion;
} check;

static bool parse_growth(const char *text, uint64_t total, uint64_t *bytes) {
    size_t digits = strspn(text, "0123456789.");
    if (!digits || strcmp(text + digits, "%") != 0)
        return parse_size(text, bytes);
    char *end;
    long double allowed = strtold(text, &end) * (long double)total / 100;
    *bytes = allowed < 0x1p64L ? (uint64_t)allowed : UINT64_MAX;
    return *end == '%';
}

static exit_status read_baseline(check *check) {
    const char *path = option_text(check->arguments, &option_baseline);
    const char *growth = option_text(check->arguments, &option_growth);
    uint64_t bytes;
    if (growth && !path)
        return usage_error(check->arguments, "--max-growth needs --baseline");
    if (growth && !parse_growth(growth, 0, &bytes))
        return usage_error(check->arguments, "--max-growth takes a size or a percentage, not '%s'",
                           growth);
    return path ? baseline_read(&check->baseline, check->arguments, path, check->report.options)
                : STATUS_DONE;
}

// Whether it has a problem. One that only a thumbnail has shown is a warning.
static bool report_image(const report *report, const set_image *image) {
    const char *path = report->survey.assets.items[image->asset].shown;
    const char *part = image_part_name(report, image), *colon = *part ? ": " : "";
    if (image->problem)
        report_error("%s%s%s: %s", path, colon, part, image->problem);
    else if (image->no_thumbnail)
        report_warning("%s%s%s: no thumbnail: %s; --pixels fails the check for this", path, colon,
                       part, image->no_thumbnail);
    return image->problem;
}

// Reports all that could not be read, and counts it.
static size_t report_problems(const report *report) {
    size_t count = 0;
    survey_report_left_out(&report->survey);
    for (size_t i = 0; i < report->survey.assets.count; i++)
        count += survey_report(&report->survey, &report->survey.assets.items[i]) != STATUS_DONE;
    for (size_t i = 0; i < report->images.count; i++)
        count += report_image(report, &report->images.items[i]);
    for (size_t i = 0; i < report->judgements.count; i++)
        count += report->judgements.items[i].chosen && report->judgements.items[i].incomplete;
    return count;
}

static char *explain_failure(const report *report, const judgement *judgement, verdict accepted) {
    const char *device = judgement->device->name;
    short_text budget = size_text(judgement->device->gpu_budget);
    if (report->each)
        return text_format("%zu of %zu assets %s the %s of %s.",
                           judgement->tally[CANNOT_FIT] +
                               (accepted == FITS_WHOLE ? judgement->tally[FITS_BY_STREAMING] : 0),
                           report->survey.assets.count,
                           accepted == FITS_WHOLE ? "do not fit whole in" : "cannot even stream in",
                           budget.text, device);
    if (judgement->verdict == CANNOT_FIT)
        return text_format("Even streamed, the set needs %s, and %s has %s.",
                           size_text(judgement->cost.least).text, device, budget.text);
    return text_format("The set needs %s, and %s has %s. It would fit by streaming, which "
                       "--allow-streaming accepts.",
                       size_text(judgement->cost.total).text, device, budget.text);
}

static char *explain_refusals(const report *report, const judgement *judgement) {
    const refusal *first = judgement->refusals.items;
    return text_format("%s of the images would not load on %s: %s%s%s %s.",
                       count_text(judgement->refusals.count).text, judgement->device->name,
                       first->image, *first->image ? " in " : "",
                       report->survey.assets.items[first->asset].shown, first->cause);
}

// NULL unless the set has grown too much on the chosen device of this number.
static char *explain_growth(const check *check, size_t device) {
    const char *growth = option_text(check->arguments, &option_growth);
    if (!growth)
        return NULL;
    const judgement *judgement = &check->report.judgements.items[device];
    uint64_t before = check->baseline.totals[device], allowed = 0;
    parse_growth(growth, before, &allowed);
    if (judgement->cost.total <= plus(before, allowed))
        return NULL;
    return text_format("The set has grown by %s on %s since the baseline, and %s is allowed.",
                       size_text(judgement->cost.total - before).text, judgement->device->name,
                       size_text(allowed).text);
}

// Adds to the conclusion, and takes the sentence over. False if it is NULL.
static bool tell(check *check, char *sentence) {
    if (!sentence)
        return false;
    char *before = check->conclusion;
    check->conclusion = text_format("%s%s%s", before ? before : "", before ? " " : "", sentence);
    free(before);
    free(sentence);
    return true;
}

// Tells all that is wrong on the first chosen device where anything is.
static bool tell_failures(check *check) {
    const report *report = &check->report;
    verdict accepted =
        option_given(check->arguments, &option_streaming) ? FITS_BY_STREAMING : FITS_WHOLE;
    bool failed = false;
    for (size_t i = 0; i < report->options->device_count && !failed; i++) {
        const judgement *judgement = &report->judgements.items[i];
        if (report->fit && judgement->verdict != NO_VERDICT)
            failed |= tell(check, fit_explain(report)) && !report->fit->fits;
        else if (judgement->verdict > accepted && judgement->verdict != NO_VERDICT)
            failed |= tell(check, explain_failure(report, judgement, accepted));
        if (judgement->refusals.count)
            failed |= tell(check, explain_refusals(report, judgement));
        failed |= tell(check, explain_growth(check, i));
    }
    return failed;
}

static char *explain_success(const report *report) {
    verdict worst = FITS_WHOLE;
    for (size_t i = 0; i < report->options->device_count; i++)
        worst = (verdict)larger(worst, report->judgements.items[i].verdict);
    return text_format(
        "%s fits %s on %s%s.", report->each ? "Each asset" : "The set",
        worst == FITS_WHOLE ? "whole" : "by streaming",
        report->options->device_count > 1 ? "each chosen device" : report->main->device->name,
        report->survey.passed_over.count ? ", not counting what was passed over" : "");
}

static exit_status conclude(check *check) {
    size_t problems = report_problems(&check->report);
    bool failed = tell_failures(check);
    if (problems)
        tell(check, text_format("%zu %s unreadable or incomplete, so the figures may be too low.",
                                problems, problems == 1 ? "input is" : "inputs are"));
    else if (!failed && check->report.fit)
        tell(check, check->report.fit->change_count
                        ? text_format("'berth cook --fit' carries that out.")
                        : NULL);
    else if (!failed)
        tell(check, explain_success(&check->report));
    return problems ? STATUS_UNREADABLE : failed ? STATUS_OVER_BUDGET : STATUS_DONE;
}

static void add_outcome(const void *user, json *json) {
    const check *check = user;
    json_bool(json, "passed", check->status == STATUS_DONE);
    json_bool(json, "complete", check->status != STATUS_UNREADABLE);
    json_text(json, "conclusion", check->conclusion);
    baseline_describe(&check->baseline, &check->report, json);
}

static void print_devices(const report *report, bool all_read) {
    static const char *const words[] = {"fits whole", "fits by streaming", "cannot fit",
                                        "unknown: nothing could be read"};
    static const style styles[] = {STYLE_GOOD, STYLE_WARNING, STYLE_BAD, STYLE_BAD};
    print_title("  device           budget       whole       least  verdict");
    for (size_t i = 0; i < report->judgements.count; i++) {
        const judgement *judgement = &report->judgements.items[i];
        fputs(judgement->chosen ? "* " : "  ", stdout);
        print_padded(stdout, judgement->device->name, 12);
        printf(" %10s  %10s  %10s  %s%s%s", size_text(judgement->device->gpu_budget).text,
               size_text(judgement->cost.total).text, size_text(judgement->cost.least).text,
               styled(stdout, styles[judgement->verdict]), words[judgement->verdict],
               styled(stdout, STYLE_PLAIN));
        bool judged = judgement->verdict != NO_VERDICT;
        if (report->each && judged && judgement->verdict != FITS_WHOLE)
            printf(" (%s of the assets)", count_text(judgement->tally[judgement->verdict]).text);
        if (judgement->refusals.count)
            printf(", but does not take %s of the images",
                   count_text(judgement->refusals.count).text);
        puts(judged && (judgement->incomplete || !all_read) ? ", but incomplete" : "");
    }
}

static void print_refusals(const report *report) {
    for (size_t i = 0, printed = 0; i < report->options->device_count; i++) {
        const judgement *judgement = &report->judgements.items[i];
        for (size_t r = 0; r < judgement->refusals.count; r++) {
            const refusal *refusal = &judgement->refusals.items[r];
            if (!printed++)
                print_title("Images that a chosen device refuses");
            print_item("", report->survey.assets.items[refusal->asset].shown, refusal->image,
                       refusal->cause);
        }
    }
}

static void print_offenders(const report *report, size_t top) {
    if (top && report->offenders.count)
        print_title("Largest assets, and the largest part of each");
    for (size_t i = 0; i < report->offenders.count && i < top; i++) {
        const surveyed *asset = report->offenders.items[i];
        uint64_t bytes, total = cost_of_asset(asset->profile).total;
        const char *part = largest_part(asset->profile, &bytes);
        char *share = text_format("(%s)", size_text(bytes).text);
        print_item(size_text(total).text, asset->shown, bytes < total ? part : "",
                   bytes < total ? share : "");
        free(share);
    }
}

// Every kind with its total, and under them the `top` pieces that save most.
static void print_advice(const report *report, size_t top) {
    if (!top || !report->advice.count)
        return;
    char *title = text_format("Advice for %s; the savings of different kinds do not add up",
                              report->main->device->name);
    print_title(title);
    free(title);
    for (size_t g = 0; g < report->advice_groups.count; g++) {
        const advice_group *group = &report->advice_groups.items[g];
        print_total(group->saves, group->kind->title, group->count);
        size_t shown = 0;
        for (size_t i = 0; i < report->advice.count && i < top; i++) {
            const advice *advice = &report->advice.items[i];
            if (advice->kind != group->kind)
                continue;
            print_item(size_text(advice->saves).text,
                       report->survey.assets.items[advice->asset].shown, advice->subject,
                       advice->text);
            shown++;
        }
        print_more(shown ? group->count : 0, shown);
    }
}

static void print_change(const set_change *change, const char *note) {
    uint64_t before = change->before, after = change->after;
    char *figure = text_format("%c%s", after < before ? '-' : '+',
                               size_text(after < before ? before - after : after - before).text);
    print_item(figure, change->path, change->image ? change->image : "", note);
    free(figure);
}

static void print_changes(const check *check) {
    const baseline *baseline = &check->baseline;
    print_title("Since the baseline");
    for (size_t i = 0; i < check->report.options->device_count; i++) {
        const judgement *judgement = &check->report.judgements.items[i];
        char *device = text_format("on %s", judgement->device->name);
        if (baseline->comparable)
            print_change(&(set_change){"in all", baseline->totals[i], judgement->cost.total},
                         device);
        else
            print_item("unknown", "in all", "", device);
        free(device);
    }
    for (size_t i = 0; i < baseline->unreadable.count; i++) {
        const set_change *lost = &baseline->unreadable.items[i];
        char *was = text_format("(it took %s)", size_text(lost->before).text);
        print_item("unreadable", lost->path, "", was);
        free(was);
    }
    if (baseline->changes.count && baseline->itemised != check->report.main)
        print_item("", "by asset, on", "", baseline->itemised->device->name);
    for (size_t i = 0; i < baseline->changes.count && i < check->top; i++) {
        const set_change *change = &baseline->changes.items[i];
        char *note = text_format("%s%s", change->image ? "(a shared image) " : "",
                                 !change->before  ? "(new)"
                                 : !change->after ? "(gone)"
                                                  : "");
        print_change(change, note);
        free(note);
    }
    print_more(baseline->changes.count, check->top);
    if (baseline->changes.count && baseline->overlapping)
        print_item("", "", "", "An image that assets share counts in each, and once in all.");
}

static void print_check(const check *check) {
    const report *report = &check->report;
    set_cost cost = report->main->cost;
    printf("%s %s: %s of geometry and %s of textures, with identical images counted once\n",
           count_text(report->survey.assets.count).text,
           report->survey.assets.count == 1 ? "asset" : "assets", size_text(cost.geometry).text,
           size_text(cost.textures).text);
    print_devices(report, check->status != STATUS_UNREADABLE);
    print_refusals(report);
    print_offenders(report, check->top);
    if (report->fit)
        fit_print(report, check->top);
    else
        print_advice(report, check->top);
    if (check->baseline.root)
        print_changes(check);
    bool passed = check->status == STATUS_DONE;
    printf("\n%s%s%s ", styled(stdout, passed ? STYLE_GOOD : STYLE_BAD), passed ? "PASS" : "FAIL",
           styled(stdout, STYLE_PLAIN));
    print_text(stdout, check->conclusion);
    putchar('\n');
}

static exit_status check_survey(check *check) {
    const arguments *arguments = check->arguments;
    const char *page = option_text(arguments, &option_html);
    report_judge(&check->report);
    report_advise(&check->report, option_given(arguments, &option_pixels));
    if (option_given(arguments, &option_fit))
        report_fit(&check->report);
    if (page && check->report.fit)
        report_make_comparisons(&check->report);
    if (page)
        report_make_thumbnails(&check->report);
    if (check->baseline.root)
        baseline_compare(&check->baseline, &check->report);
    check->status = conclude(check);

    if (option_given(arguments, &option_json)) {
        json *line = json_begin(stdout);
        add_outcome(check, line);
        report_describe(&check->report, line, check->top, false);
        json_end(line);
    } else {
        print_check(check);
    }
    bool written = !page || page_write(page, &check->report, add_outcome, check);
    free(check->conclusion);
    report_free(&check->report);
    return written ? check->status : STATUS_UNREADABLE;
}

static exit_status run(const arguments *arguments) {
    asset_options options;
    if (!asset_options_read(arguments, &options))
        return STATUS_USAGE;
    check check = {.arguments = arguments,
                   .report = {.options = &options, .each = option_given(arguments, &option_each)},
                   .top = (size_t)option_number(arguments, &option_top, 10)};
    exit_status status =
        fit_check_usage(arguments, &options) ? read_baseline(&check) : STATUS_USAGE;
    if (!status && option_given(arguments, &option_fit) &&
        option_given(arguments, &option_streaming))
        status = usage_error(arguments, "give --fit or --allow-streaming, not both");
    if (status == STATUS_DONE) {
        bool surveyed = survey_run(&check.report.survey, arguments, arguments->operands,
                                   arguments->operand_count, &options.desc, WITHOUT_LOGS);
        status = surveyed ? check_survey(&check) : STATUS_USAGE;
    }
    baseline_free(&check.baseline);
    asset_options_free(&options);
    return status;
}

const command check_command = {
    .name = "check",
    .operands = "PATH...",
    .summary = "judge whether a set of assets fits a device, and say what to change",
    .description =
        "Totals the models and images in the files, folders and packs, with identical images counted once, "
        "and gives a verdict for every device. It exits with 1 unless the set fits whole on each "
        "--device, which may be repeated, and each takes all its images. "
        "It exits with 3 if anything could not be read.\n"
        "With --fit it finds the changes with which the set fits whole at the least loss, and exits with 1 only if there are none.\n"
        "The least working size is every mesh at its coarsest, the largest of those that cannot "
        "be simplified, and every texture at 64 pixels a side.",
    .options = {&option_device, &option_budget, &option_streaming, &option_each, &option_fit,
                &option_protect, &option_baseline, &option_growth, &option_pixels, &option_top,
                &option_html, &option_json, &option_exclude, &option_variant, &option_compress,
                &option_root, &option_jobs},
    .examples = {{"berth check assets --device ios-low", "Fail unless everything fits at once."},
                 {"berth check levels --each --fit --protect ui --budget 384M",
                  "See what each level must give up, sparing a folder."},
                 {"berth check assets --baseline main.json --max-growth 2%",
                  "Fail on growth since an earlier --json."},
                 {"berth check assets --pixels --html report.html",
                  "Write a page to pass around."}},
    .run = run,
};
