#include "report/timeline.h"

#include "report/page.h"

#include <math.h>

static timeline_sample peaks_of(timeline_sample first, timeline_sample second) {
    return (timeline_sample){second.ms,
                             larger(first.wanted_bytes, second.wanted_bytes),
                             larger(first.resident_bytes, second.resident_bytes),
                             larger(first.allowed_bytes, second.allowed_bytes),
                             larger(first.short_bytes, second.short_bytes),
                             larger(first.reduced_meshes, second.reduced_meshes),
                             larger(first.absent_meshes, second.absent_meshes),
                             fmaxf(first.error_pixels, second.error_pixels)};
}

void timeline_add(timeline *timeline, timeline_sample sample) {
    timeline_sample *samples = timeline->samples;
    if (timeline->count && timeline->merged < (size_t)1 << timeline->halvings) {
        samples[timeline->count - 1] = peaks_of(samples[timeline->count - 1], sample);
        timeline->merged++;
        return;
    }
    if (timeline->count == TIMELINE_MOST_SAMPLES) {
        timeline->count /= 2;
        timeline->halvings++;
        for (size_t i = 0; i < timeline->count; i++)
            samples[i] = peaks_of(samples[2 * i], samples[2 * i + 1]);
    }
    samples[timeline->count++] = sample;
    timeline->merged = 1;
}

typedef struct run {
    const timeline *timeline;
    const slideshow *show;
} run;

static void add_run(const void *user, json *json) {
    const run *run = user;
    json_open_array(json, "timeline");
    for (size_t i = 0; i < run->timeline->count; i++) {
        const timeline_sample *sample = &run->timeline->samples[i];
        json_open_object(json, NULL);
        json_real(json, "ms", sample->ms);
        json_number(json, "wanted", sample->wanted_bytes);
        json_number(json, "resident", sample->resident_bytes);
        json_number(json, "allowed", sample->allowed_bytes);
        json_number(json, "short", sample->short_bytes);
        json_number(json, "reduced", sample->reduced_meshes);
        json_number(json, "absent", sample->absent_meshes);
        json_real(json, "error", sample->error_pixels);
        json_close_object(json);
    }
    json_close_array(json);
    if (!run->show)
        return;
    json_open_object(json, "slideshow");
    json_number(json, "shown", run->show->shown);
    json_number(json, "warm_hits", run->show->warm_hits);
    json_real(json, "first_wait_ms", run->show->first_wait_ms);
    json_real(json, "worst_wait_ms", run->show->worst_wait_ms);
    json_close_object(json);
}

exit_status timeline_write_page(const timeline *timeline, const arguments *arguments,
                                const asset_options *options, const slideshow *show) {
    const char *page = option_text(arguments, &option_html);
    if (!page)
        return STATUS_DONE;
    berth_device device = *berth_device_find("desktop");
    asset_options defaults = {
        .desc.gpu_budget = device.gpu_budget, .devices = &device, .device_count = 1};
    report report = {.options = options ? options : &defaults};
    const char *const *paths = show ? (const char *const *)show->list.typed : arguments->operands;
    size_t path_count = show ? show->list.count : arguments->operand_count;
    if (!survey_run(&report.survey, arguments, paths, path_count, &report.options->desc,
                    WITHOUT_LOGS))
        return STATUS_USAGE;
    report_judge(&report);
    report_advise(&report, false);
    report_make_thumbnails(&report);
    bool written = page_write(page, &report, add_run, &(run){timeline, show});
    report_free(&report);
    return written ? STATUS_DONE : STATUS_UNREADABLE;
}
