// Tours a town and plays pictures for the given number of minutes, on the tool's default backend.
// Fails if the process's memory or its descriptors creep up.
#include "gpu/backend.h"
#include "load/tour.h"
#include "made_inputs.h"
#include "support/bench.h"

#include <berth/berth.h>

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    LAP_FRAMES = 1500,
    SLIDE_FRAMES = 25,
    FRAME_NS = 16000000,
    IMAGES = 60,
    WINDOW = 4
};

// A lap's peak depends a little on how work falls between frames.
static const double ALLOWED_GROWTH_MIB = 4;

static double rss_mib(void) {
    berth_memory_sample sample;
    berth_error error;
    if (!berth_memory_measure(&sample, &error))
        bench_fail("%s", error.message);
    return (double)sample.process_bytes / BERTH_MIB;
}

static size_t open_descriptors(void) {
    size_t count = 0;
    DIR *folder = opendir("/dev/fd");
    if (!folder)
        bench_fail("cannot count descriptors");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

typedef struct lap {
    double peak_rss_mib;
    size_t least_descriptors; // jobs and the sampler hold some for a moment
} lap;

// Opens the town, flies through it beside a slideshow, and closes it in mid-load.
// The radius leaves the pictures some of the budget.
static lap fly_lap(backend *backend, berth_context *context, const berth_picture *slides) {
    lap lap = {0, SIZE_MAX};
    berth_scene scene =
        berth_scene_open(context, "town.glb", &(berth_scene_desc){.load_radius = 70});
    for (int frame = 0; frame < LAP_FRAMES; frame++) {
        berth_scene_status status = berth_scene_query(context, scene);
        if (status.error)
            bench_fail("%s", status.error->message);
        berth_view view = tour_view(&status.bounds, (float)frame / LAP_FRAMES);
        berth_set_views(context, &view, 1);
        const berth_picture *slide = &slides[frame / SLIDE_FRAMES % (IMAGES - WINDOW)];
        berth_show_pictures(context, slide, 1);
        berth_hint_pictures(context, slide + 1, WINDOW);
        if (!backend_frame(backend, context))
            bench_fail("the device was lost");
        nanosleep(&(struct timespec){0, FRAME_NS}, NULL);
        if (frame % SLIDE_FRAMES == SLIDE_FRAMES - 1) {
            double rss = rss_mib();
            size_t descriptors = open_descriptors();
            lap.peak_rss_mib = rss > lap.peak_rss_mib ? rss : lap.peak_rss_mib;
            if (descriptors < lap.least_descriptors)
                lap.least_descriptors = descriptors;
        }
    }
    berth_scene_close(context, scene);
    return lap;
}

int main(int count, char **words) {
    double length_ms = (count > 1 ? strtod(words[1], NULL) : 20) * 60000;
    backend *backend = backend_open(&(arguments){0});
    berth_desc desc = {.gpu_budget = 96 * BERTH_MIB,
                       .threads = 2,
                       .sample_memory = true,
                       .memory_rules.max_combined = 32 * BERTH_MIB};
    if (backend)
        backend_describe(backend, &desc);
    berth_context *context = backend ? berth_create(&desc, NULL) : NULL;
    if (!context)
        bench_fail("cannot make a context");
    mount_town(context, (town){100, .meshes = 4000, .vertices = 4000, .textures = IMAGES}, 512);
    static char names[IMAGES][16];
    berth_picture slides[IMAGES];
    for (int i = 0; i < IMAGES; i++) {
        snprintf(names[i], sizeof names[i], "t%d.png", i);
        slides[i] = (berth_picture){names[i], .premultiply = true};
    }

    // The first third is the reference, and the last must not exceed it.
    double peaks[3] = {0}, start = bench_wall_ms();
    size_t first_descriptors = 0, last_descriptors = 0;
    for (double spent; (spent = bench_wall_ms() - start) < length_ms;) {
        lap lap = fly_lap(backend, context, slides);
        double *peak = &peaks[(int)(spent * 3 / length_ms)];
        *peak = lap.peak_rss_mib > *peak ? lap.peak_rss_mib : *peak;
        last_descriptors = lap.least_descriptors;
        first_descriptors = first_descriptors ? first_descriptors : last_descriptors;
        berth_stats stats = berth_get_stats(context);
        bench_note(
            "%4.1f min on %s: RSS %.1f MiB, %zu descriptors, %ju loads, %ju evictions, %.0f MiB warm",
            spent / 60000, backend_name(backend), lap.peak_rss_mib, last_descriptors,
            (uintmax_t)stats.loads, (uintmax_t)stats.evictions,
            (double)stats.warm_bytes / BERTH_MIB);
    }
    berth_destroy(context);
    backend_close(backend);

    double growth = peaks[2] - peaks[0],
           leaked = (double)last_descriptors - (double)first_descriptors;
    if (peaks[2] == 0)
        bench_fail("too short a run to tell");
    bench_row("Growth of peak RSS from the first third to the last", growth, AT_MOST,
              ALLOWED_GROWTH_MIB, " MiB");
    bench_row("Growth of open descriptors", leaked, AT_MOST, 0, "");
    return growth > ALLOWED_GROWTH_MIB || leaked > 0;
}
