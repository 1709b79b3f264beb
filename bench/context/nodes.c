// What moving nodes adds to a frame, and what the rarer steps of edits take, in CPU time.
#include "made_inputs.h"
#include "support/bench.h"

#include <berth/berth.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 317, // blocks; just over 100,000 in all
    MOVED = 1000,
    FRAMES = 400
};

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The median frame: the moves, the update and the draw list. The camera creeps, so rounds go on.
static double frame_ms(berth_context *context, berth_scene scene, uint32_t moved) {
    const berth_content *content = berth_scene_query(context, scene).content;
    double times[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        double start = bench_thread_ms();
        for (uint32_t i = 0; i < moved; i++) {
            uint32_t node = i * (content->node_count / MOVED);
            berth_transform local = content->nodes[node].local;
            local.m[1][3] += (float)(1 + frame % 7);
            if (!berth_scene_move_node(context, scene, node, &local))
                bench_fail("a node did not move");
        }
        berth_set_views(context, &(berth_view){{600, 20, 600 + (float)frame / 10}, {0, 0, 1}}, 1);
        berth_update(context);
        berth_scene_draws(context, scene);
        times[frame] = bench_thread_ms() - start;
        berth_null_sync(context);
    }
    qsort(times, FRAMES, sizeof *times, compare);
    return times[FRAMES / 2];
}

static double reload_ms(berth_context *context, berth_scene scene, uint32_t meshes) {
    mount_town(context, (town){SIDE, meshes, .vertices = 54}, 16);
    berth_scene_reload(context, scene);
    double longest = 0;
    for (; !berth_settled(context); berth_wait(context, 1)) {
        double start = bench_thread_ms();
        berth_update(context);
        berth_scene_draws(context, scene);
        longest = fmax(longest, bench_thread_ms() - start);
        berth_null_sync(context);
    }
    if (berth_scene_query(context, scene).reloads != 1)
        bench_fail("the town was not reloaded");
    return longest;
}

static void move_nodes(uint32_t meshes) {
    berth_context *context =
        berth_create(&(berth_desc){.gpu_budget = 256 * BERTH_MIB, .threads = 1}, NULL);
    if (!context)
        bench_fail("cannot make a context");
    mount_town(context, (town){SIDE, meshes}, 16);
    berth_scene scene = berth_scene_open(context, "town.glb", &(berth_scene_desc){.nodes = true});
    berth_set_views(context, &(berth_view){{600, 20, 600}, {0, 0, 1}}, 1);
    for (; !berth_settled(context); berth_wait(context, 1)) {
        berth_update(context);
        berth_null_sync(context);
    }
    if (!berth_scene_query(context, scene).content)
        bench_fail("the town did not open");
    double still = frame_ms(context, scene, 0);
    char work[96];
    snprintf(work, sizeof work, "Moving 1,000 of 100,000 nodes, of %u meshes, adds", meshes);
    double start = bench_thread_ms();
    berth_scene_hide_node(context, scene, 1, true);
    berth_scene_draws(context, scene);
    double first_ms = bench_thread_ms() - start;
    bench_row(work, frame_ms(context, scene, MOVED) - still, AT_MOST, 0.5, " ms");
    bench_row("Its first edit, with the draw list", first_ms, AT_MOST, 0.5, " ms");
    bench_row("Its longest update while it is reloaded with those edits",
              reload_ms(context, scene, meshes), AT_MOST, 2, " ms");
    berth_destroy(context);
}

int main(void) {
    for (uint32_t meshes = 100; meshes <= 10000; meshes *= 100)
        move_nodes(meshes);
}
