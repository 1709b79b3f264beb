// Usage: bench_closing opened|loaded FILE
//
// Of a zip, the file is its model.glb.
// Prints the wall milliseconds until the file is opened or loaded, and the longest that
// berth_destroy took at moments spread over that time, by the wall clock and in processor time.
#include "support/bench.h"

#include <berth/berth.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOMENTS = 12
};

typedef struct visit {
    double open_ms, destroy_ms, destroy_cpu_ms;
} visit;

static visit open_for(const char *path, bool load, double most_ms) {
    berth_error error;
    berth_desc desc = {.gpu_budget = 4 * BERTH_GIB, .threads = 1, .unconfined = true};
    berth_context *context = berth_create(&desc, &error);
    if (!context)
        bench_fail("%s", error.message);
    bool packed = strcmp(strrchr(path, '.'), ".zip") == 0;
    if (packed && !berth_mount(context, path, &error))
        bench_fail("%s", error.message);
    double start = bench_wall_ms();
    berth_scene scene =
        berth_scene_open(context, packed ? "model.glb" : path,
                         &(berth_scene_desc){.preset = BERTH_PRESET_FULL_LOAD, .preload = load});
    bool there;
    do {
        berth_wait(context, 1);
        berth_update(context);
        berth_null_sync(context);
        there = load ? berth_settled(context)
                     : berth_scene_query(context, scene).state != BERTH_SCENE_OPENING;
    } while (!there && bench_wall_ms() - start < most_ms);
    const berth_error *problem = berth_scene_query(context, scene).error;
    if (problem)
        bench_fail("%s", problem->message);
    double end = bench_wall_ms(), used = bench_process_ms();
    berth_destroy(context);
    return (visit){end - start, bench_wall_ms() - end, bench_process_ms() - used};
}

int main(int count, char **words) {
    if (count != 3)
        bench_fail("usage: bench_closing opened|loaded FILE");
    bool load = strcmp(words[1], "loaded") == 0;
    double whole_ms = open_for(words[2], load, INFINITY).open_ms, longest_ms = 0, most_cpu_ms = 0;
    for (int moment = 0; moment < MOMENTS; moment++) {
        visit cut = open_for(words[2], load, whole_ms * (moment + 0.5) / MOMENTS);
        longest_ms = fmax(longest_ms, cut.destroy_ms);
        most_cpu_ms = fmax(most_cpu_ms, cut.destroy_cpu_ms);
    }
    printf("%f %f %f\n", whole_ms, longest_ms, most_cpu_ms);
    return 0;
}
