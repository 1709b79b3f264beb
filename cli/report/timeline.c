#include "report/timeline.h"

#include "report/page.h"

static timeline_sample peaks_of(timeline_sample first, timeline_sample second) {
    return (timeline_sample){second.ms, larger(first.wanted_bytes, second.wanted_bytes),
                             larger(first.resident_bytes, second.resident_bytes),
                             larger(first.allowed_bytes, second.allowed_bytes)};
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

static void add_timeline(const void *user, json *json) {
    const timeline *timeline = user;
    json_open_array(json, "timeline");
    for (size_t i = 0; i < timeline->count; i++) {
        json_open_object(json, NULL);
        json_real(json, "ms", timeline->samples[i].ms);
        json_number(json, "wanted", timeline->samples[i].wanted_bytes);
        json_number(json, "resident", timeline->samples[i].resident_bytes);
        json_number(json, "allowed", timeline->samples[i].allowed_bytes);
        json_close_object(json);
    }
    json_close_array(json);
}

exit_status timeline_write_page(const timeline *timeline, const arguments *arguments,
                                const char *const *paths, size_t path_count,
                                const asset_options *options) {
    const char *page = option_text(arguments, &option_html);
    if (!page)
        return STATUS_DONE;
    berth_device device = *berth_device_find("desktop");
    asset_options defaults = {
        .desc.gpu_budget = device.gpu_budget, .devices = &device, .device_count = 1};
    report report = {.options = options ? options : &defaults};
    if (!survey_run(&report.survey, arguments, paths, path_count, &report.options->desc))
        return STATUS_USAGE;
    report_judge(&report);
    report_advise(&report, false);
    report_make_thumbnails(&report);
    bool written = page_write(page, &report, add_timeline, timeline);
    report_free(&report);
    return written ? STATUS_DONE : STATUS_UNREADABLE;
}
