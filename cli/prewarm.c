// `berth prewarm`: plays pictures in order, and says how many were ready when their turn came.
#include "core/arith.h"
#include "core/inputs.h"
#include "core/json.h"
#include "core/overwrite.h"
#include "core/pictures.h"
#include "core/process.h"
#include "core/terminal.h"
#include "core/text.h"
#include "gpu/backend.h"
#include "gpu/recording.h"
#include "machine.h"

enum {
    DEFAULT_DWELL_MS = 250,
    DEFAULT_AHEAD = 8,
    SAMPLE_MS = 1000,
    LONGEST_SLEEP_MS = 100
};

static const option option_dwell = {"dwell", OPTION_NUMBER, "MS",
                                    "how long each picture stays (default: 250)"};
static const option option_ahead = {"ahead", OPTION_NUMBER, "N",
                                    "how many upcoming pictures are hinted (default: 8)"};
static const option option_watch = {"watch", OPTION_FLAG, NULL,
                                    "log each picture, and each change in what is allowed or held"};

typedef struct show {
    const arguments *arguments;
    backend *backend;
    recording *recording;
    berth_context *context;
    slideshow slides;
    const berth_picture *on_screen;
    const berth_memory_sample *machine; // NULL for the real one
    double started_ms, next_sample_ms;
    berth_stats logged;
    bool device_lost;

    exit_status status;
    berth_stats stats;
} show;

static void log_time(const show *show) {
    fprintf(stderr, "%8.3f s  ", (process_now_ms() - show->started_ms) / 1000);
}

static void log_changes(show *show) {
    berth_stats now = berth_get_stats(show->context);
    const berth_stats *then = &show->logged;
    if (now.allowance.resident_bytes == then->allowance.resident_bytes &&
        now.warm_bytes == then->warm_bytes && now.preparation_bytes == then->preparation_bytes &&
        now.pinned_bytes == then->pinned_bytes)
        return;
    log_time(show);
    fprintf(stderr, "allowed %s, warm %s, preparing %s, on screen %s\n",
            size_text(now.allowance.resident_bytes).text, size_text(now.warm_bytes).text,
            size_text(now.preparation_bytes).text, size_text(now.pinned_bytes).text);
    show->logged = now;
}

static void run_frame(show *show) {
    if (show->machine && process_now_ms() >= show->next_sample_ms) {
        berth_supply_sample(show->context, show->machine);
        show->next_sample_ms = process_now_ms() + SAMPLE_MS;
    }
    show->device_lost = !backend_frame(show->backend, show->context);
    recording_frame(show->recording, show->context);
    if (option_given(show->arguments, &option_watch))
        log_changes(show);
}

static void dwell(show *show) {
    double end_ms =
        process_now_ms() + (double)option_number(show->arguments, &option_dwell, DEFAULT_DWELL_MS);
    for (run_frame(show); !show->device_lost; run_frame(show)) {
        double left_ms = end_ms - process_now_ms();
        if (left_ms <= 0)
            break;
        backend_wait(show->backend, show->context, (uint32_t)MIN(left_ms + 1, LONGEST_SLEEP_MS));
    }
}

static berth_picture_status await(show *show, const berth_picture *picture) {
    for (;;) {
        run_frame(show);
        berth_picture_status status = berth_picture_query(show->context, picture);
        if (show->device_lost || status.state == BERTH_PICTURE_READY ||
            status.state == BERTH_PICTURE_FAILED ||
            (status.state == BERTH_PICTURE_NO_ROOM && berth_settled(show->context)))
            return status;
        backend_wait(show->backend, show->context, LONGEST_SLEEP_MS);
    }
}

// The old picture stays on screen until the new one is ready. False if that never is.
static bool turn_to(show *show, size_t index) {
    const berth_picture *picture = &show->slides.list.pictures[index];
    bool warm = berth_picture_query(show->context, picture).state == BERTH_PICTURE_READY;
    double asked_ms = process_now_ms();
    berth_picture both[] = {*picture, *(show->on_screen ? show->on_screen : picture)};
    size_t ahead = MIN(option_number(show->arguments, &option_ahead, DEFAULT_AHEAD),
                       show->slides.list.count - index - 1);
    if (!berth_show_pictures(show->context, both, show->on_screen && !warm ? 2 : 1) ||
        !berth_hint_pictures(show->context, picture + 1, ahead))
        out_of_memory();

    berth_picture_status status = await(show, picture);
    if (status.state != BERTH_PICTURE_READY) {
        if (status.error)
            input_failed(show->arguments, picture->path, status.error->message);
        else if (!show->device_lost)
            input_refused(show->arguments, picture->path, "there is no room for it on the GPU");
        show->status = STATUS_UNREADABLE;
        return false;
    }

    double wait_ms = warm ? 0 : process_now_ms() - asked_ms;
    if (!berth_show_pictures(show->context, picture, 1))
        out_of_memory();
    show->on_screen = picture;
    show->slides.first_wait_ms = show->slides.shown++ ? show->slides.first_wait_ms : wait_ms;
    show->slides.worst_wait_ms = MAX(show->slides.worst_wait_ms, wait_ms);
    show->slides.warm_hits += warm;
    if (option_given(show->arguments, &option_watch)) {
        log_time(show);
        fprintf(stderr, "shown %s after %.0f ms: ", warm ? "warm" : "cold", wait_ms);
        print_text(stderr, picture->path);
        fputc('\n', stderr);
    }
    return true;
}

static void play(show *show) {
    show->status =
        pictures_gather(show->arguments, berth_context_files(show->context), &show->slides.list);
    show->started_ms = process_now_ms();
    for (size_t i = 0; i < show->slides.list.count && !show->device_lost; i++) {
        if (!option_given(show->arguments, &option_watch))
            progress_show(show->slides.list.pictures[i].path, i, show->slides.list.count);
        if (turn_to(show, i) && i + 1 < show->slides.list.count)
            dwell(show);
    }
    while (option_given(show->arguments, &option_cache) && !show->device_lost &&
           !berth_settled(show->context)) {
        backend_wait(show->backend, show->context, LONGEST_SLEEP_MS);
        run_frame(show);
    }
    progress_clear();
    if (show->device_lost)
        show->status = STATUS_UNREADABLE;
    show->stats = berth_get_stats(show->context);
}

static void print_json(const show *show) {
    json *line = json_begin(stdout);
    json_text(line, "backend", backend_name(show->backend));
    json_number(line, "shown", show->slides.shown);
    json_number(line, "warm_hits", show->slides.warm_hits);
    json_number(line, "peak_preparation_bytes", show->stats.peak_preparation_bytes);
    json_number(line, "peak_resident_bytes", show->stats.peak_warm_bytes);
    json_number(line, "peak_gpu_bytes", show->stats.peak_gpu_bytes);
    json_number(line, "peak_rss_bytes", system_peak_rss());
    json_number(line, "loads", show->stats.loads);
    json_number(line, "evictions", show->stats.evictions);
    json_number(line, "cache_hits", show->stats.cache_hits);
    json_number(line, "cache_writes", show->stats.cache_writes);
    json_real(line, "first_wait_ms", show->slides.first_wait_ms);
    json_real(line, "worst_wait_ms", show->slides.worst_wait_ms);
    json_end(line);
}

static void print_summary(const show *show) {
    const berth_stats *stats = &show->stats;
    printf("backend    %s\n", backend_name(show->backend));
    printf("shown      %s pictures, of which %s were warm\n", count_text(show->slides.shown).text,
           count_text(show->slides.warm_hits).text);
    printf("waits      %.0f ms for the first, %.0f ms at worst\n", show->slides.first_wait_ms,
           show->slides.worst_wait_ms);
    printf("peaks      %s warm and %s in preparation, with %s allowed for each at the end\n",
           size_text(stats->peak_warm_bytes).text, size_text(stats->peak_preparation_bytes).text,
           size_text(stats->allowance.resident_bytes).text);
    if (stats->no_allowance_reason)
        printf("off, as    %s\n", stats->no_allowance_reason);
    printf("RSS peak   %s\n", size_text(system_peak_rss()).text);
}

// After the start the log tells only of bad pictures, which are reported when their turn comes.
static void log_start(void *user, berth_log_level level, const char *line) {
    const show *show = user;
    if (!show->context && level == BERTH_LOG_WARNING)
        report_warning("%s", line);
}

static exit_status run_on_backend(show *show) {
    const arguments *arguments = show->arguments;
    berth_desc desc = {.sample_memory = !show->machine,
                       .host.log = {log_start, show},
                       .unconfined = inputs_unconfined(arguments)};
    backend_describe(show->backend, &desc);
    fit_cache(arguments, &desc);
    // A simulated machine's figures do not grow with the pictures that are held.
    desc.gpu.separate_memory |= show->machine != NULL;
    if (!(show->recording = recording_begin(arguments, &desc)))
        return STATUS_UNREADABLE;
    recording_of_pictures(show->recording, &show->slides);

    berth_error error;
    show->context = berth_create(&desc, &error);
    if (!show->context) {
        report_error("%s", error.message);
        show->status = STATUS_UNREADABLE;
    } else if (!inputs_mount(arguments, berth_context_files(show->context))) {
        show->status = STATUS_USAGE;
    } else {
        play(show);
        if (option_given(arguments, &option_json))
            print_json(show);
        else if (show->slides.shown)
            print_summary(show);
    }
    berth_destroy(show->context);
    exit_status recorded = recording_end(show->recording);
    pictures_free(&show->slides.list);
    return MAX(show->status, recorded);
}

static exit_status run(const arguments *arguments) {
    berth_memory_sample machine;
    show show = {arguments, .machine = option_given(arguments, &option_total) ? &machine : NULL};
    if (!machine_read(arguments, &machine) || !outputs_spare_operands(arguments, NULL) ||
        !(show.backend = backend_open(arguments)))
        return STATUS_USAGE;
    exit_status status = run_on_backend(&show);
    backend_close(show.backend);
    return status;
}

const command prewarm_command = {
    .name = "prewarm",
    .operands = "PATH...",
    .summary = "play pictures in order, preparing the next within what the machine can spare",
    .description = "Each PATH is an image, a folder of images, or a zip or QPK pack. A picture is "
                   "warm if it was on the GPU before its turn came. The allowances follow this "
                   "machine's memory each second, or stay fixed for a simulated one.",
    .options = {&option_dwell, &option_ahead, MACHINE_OPTIONS, &option_backend, &option_threads,
                &option_watch, CACHE_OPTIONS, RECORDING_OPTIONS, &option_root, &option_json},
    .examples = {{"berth prewarm story.qpk --dwell 2000 --watch",
                  "Play a pack, and follow what is allowed and held."},
                 {"berth prewarm slides/ --total 2G --available 1G --process 200M",
                  "See how the show would go on a 2 GiB kiosk."}},
    .run = run,
};
