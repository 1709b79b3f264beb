#include "recording.h"

#include "core/arith.h"
#include "core/output_file.h"
#include "core/process.h"
#include "core/terminal.h"

#include <berth/trace.h>

#include <stdlib.h>

struct recording {
    output_file trace_file;
    berth_trace *trace;
    const arguments *arguments;
    const scene_set *set;
    const asset_options *options;
    const slideshow *show;
    scene_totals
        settled; // when last nothing was on its way: what is missing then is for want of room
    double start_ms;
    timeline timeline;
};

const option option_trace = {"trace", OPTION_PATH, "FILE",
                             "write jobs, uploads and evictions as a trace that Perfetto opens",
                             .writes = &trace_kind};

static void write_trace(void *stream, const char *text, size_t size) {
    fwrite(text, 1, size, stream);
}

static bool begin_trace(recording *recording, const char *path) {
    if (!output_open(&recording->trace_file, path))
        return false;
    berth_error error;
    recording->trace = berth_trace_create(
        &(berth_trace_desc){.write = write_trace, .user = recording->trace_file.stream}, &error);
    if (!recording->trace)
        report_error("%s", error.message);
    return recording->trace;
}

recording *recording_begin(const arguments *arguments, berth_desc *desc) {
    recording *recording = must_have(calloc(1, sizeof *recording));
    const char *trace_path = option_text(arguments, &option_trace);
    if (trace_path && !begin_trace(recording, trace_path)) {
        output_abandon(&recording->trace_file);
        free(recording);
        return NULL;
    }
    recording->arguments = arguments;
    recording->start_ms = process_now_ms();
    desc->tracer = berth_trace_tracer(recording->trace);
    return recording;
}

void recording_of_scenes(recording *recording, const scene_set *set, const asset_options *options) {
    recording->set = set;
    recording->options = options;
}

void recording_of_pictures(recording *recording, const slideshow *show) {
    recording->show = show;
}

void recording_frame(recording *recording, const berth_context *context) {
    berth_stats stats = berth_get_stats(context);
    berth_trace_stats(recording->trace, &stats, 0);
    if (!option_given(recording->arguments, &option_html))
        return;
    timeline_sample sample = {process_now_ms() - recording->start_ms, stats.wanted_bytes,
                              stats.resident_bytes, stats.budget_bytes, stats.shortfall_bytes};
    if (recording->set) {
        if (berth_settled(context))
            recording->settled = scenes_survey(recording->set);
        sample.reduced_meshes = recording->settled.reduced_meshes;
        sample.absent_meshes = recording->settled.absent_meshes;
        sample.error_pixels = recording->settled.worst_error_pixels;
    } else {
        sample.allowed_bytes =
            MIN(stats.budget_bytes, stats.pinned_bytes + stats.allowance.resident_bytes +
                                        stats.allowance.preparation_bytes);
        sample.short_bytes = stats.wanted_bytes - MIN(stats.wanted_bytes, sample.allowed_bytes);
    }
    timeline_add(&recording->timeline, sample);
}

exit_status recording_end(recording *recording) {
    berth_trace_destroy(recording->trace);
    bool written = !recording->trace || output_commit(&recording->trace_file);
    exit_status paged = timeline_write_page(&recording->timeline, recording->arguments,
                                            recording->options, recording->show);
    free(recording);
    return written ? paged : STATUS_UNREADABLE;
}
