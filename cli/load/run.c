#include "run.h"

#include "core/process.h"
#include "core/terminal.h"
#include "gpu/recording.h"
#include "tour.h"

// The camera waits at each stop until all that it wants and that fits has come.
enum {
    TOUR_STOPS = 48,
    FRAMES_BETWEEN_STOPS = 8,
    LONGEST_WAIT_MS = 100,
};

typedef struct run {
    backend *backend;
    recording *recording;
    scene_set set;
    bool tour, has_view, lost;
    double start_ms, loaded_ms; // the second is when a load or build last ended
    load_result *result;
} run;

static void note_usable(run *run) {
    if (run->result->first_usable_ms == 0)
        run->result->first_usable_ms = process_now_ms() - run->start_ms;
}

static void frame(run *run) {
    load_result *result = run->result;
    run->lost = !backend_frame(run->backend, run->set.context);
    recording_frame(run->recording, run->set.context);
    const berth_stats *stats = &result->stats;
    uint64_t ended = stats->loads + stats->builds;
    result->stats = berth_get_stats(run->set.context);
    if (stats->loads + stats->builds != ended)
        run->loaded_ms = process_now_ms();
    if (stats->slack_bytes > result->peak_slack_bytes)
        result->peak_slack_bytes = stats->slack_bytes;
    if (result->first_usable_ms == 0) {
        result->totals = scenes_survey(&run->set);
        if (result->totals.usable && run->has_view == run->tour)
            note_usable(run);
    }
    if (!run->tour)
        progress_show("loading", stats->resident_bytes,
                      stats->wanted_bytes < stats->budget_bytes ? stats->wanted_bytes
                                                                : stats->budget_bytes);
}

static void settle(run *run) {
    for (frame(run); !run->lost && !berth_settled(run->set.context); frame(run))
        backend_wait(run->backend, run->set.context, LONGEST_WAIT_MS);
    note_usable(run);
}

static void fly(run *run) {
    for (frame(run); !run->lost && run->result->totals.opening; frame(run))
        backend_wait(run->backend, run->set.context, LONGEST_WAIT_MS);
    berth_box bounds = run->result->totals.bounds;
    const int steps = TOUR_STOPS * FRAMES_BETWEEN_STOPS;
    run->has_view = true;
    for (int step = 0; step <= steps && !run->lost; step++) {
        berth_view view = tour_view(&bounds, (float)step / (float)steps);
        berth_set_views(run->set.context, &view, 1);
        progress_show("touring", (uint64_t)step, (uint64_t)steps);
        if (step % FRAMES_BETWEEN_STOPS)
            frame(run);
        else
            settle(run);
    }
}

exit_status load_run(const arguments *arguments, backend *backend, const load_request *request,
                     load_result *result) {
    *result = (load_result){.start_rss_bytes = system_peak_rss()};
    berth_desc desc = {.gpu_budget = request->options->desc.gpu_budget,
                       .gpu.target = request->options->desc.target,
                       .host.log = request->log,
                       .compress = request->options->desc.compress};
    backend_describe(backend, &desc);
    run run = {backend, recording_begin(arguments, &desc), .tour = request->tour,
               .start_ms = process_now_ms(), .result = result};
    if (!run.recording)
        return STATUS_UNREADABLE;
    recording_of_scenes(run.recording, &run.set, request->options);

    berth_context *context = scenes_context(arguments, &desc);
    exit_status status = STATUS_USAGE;
    if (context) {
        run.set = scenes_open(context, arguments, request->paths, request->count, request->options,
                              !request->tour);
        (request->tour ? fly : settle)(&run);
        // Writing the cache comes after, and nothing waits for it.
        bool wrote = result->stats.cache_writes && run.loaded_ms > 0 && !request->tour;
        result->total_ms = (wrote ? run.loaded_ms : process_now_ms()) - run.start_ms;
        result->peak_rss_bytes = system_peak_rss();
        result->totals = scenes_survey(&run.set);
        result->ran = !run.lost;
        progress_clear();
        status = scenes_close(&run.set, arguments);
        berth_destroy(context);
        // The OS counts a launcher's children only once it has ended.
        result->assimp_rss_bytes = system_child_peak_rss();
        result->peak_rss_bytes += result->assimp_rss_bytes;
    }
    return recording_end(run.recording) || run.lost ? STATUS_UNREADABLE : status;
}
