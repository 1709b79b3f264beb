// Measurements for storage.py, on the demo's city in FOLDER. Each prints its figures on a line.
//
//   bytes FOLDER    the bytes read for all its meshes, and the bytes that those hold
//   street FOLDER   seconds until 20 textures are resident at 5 ms a read, and the reads and
//                   openings until then
//   share FOLDER    the same where opening a file takes 5 ms too
#include "support/bench.h"
#include "support/slow_storage.h"

#include <berth/berth.h>

#include <stdio.h>
#include <string.h>

static berth_scene_status frame(berth_context *context, berth_scene scene) {
    berth_wait(context, 16);
    return bench_frame(context, scene);
}

// With this preset and no camera, all its meshes load and no texture does.
static void count_bytes(berth_context *context, const slow_storage *storage) {
    berth_scene scene = berth_scene_open(
        context, "city.gltf", &(berth_scene_desc){.preset = BERTH_PRESET_TEXTURE_STREAMING});
    berth_scene_status status;
    uint64_t opening_bytes = 0;
    do {
        status = frame(context, scene);
        opening_bytes = berth_get_stats(context).jobs || status.resident_meshes ? opening_bytes
                                                                                : storage->bytes;
    } while (!berth_settled(context));
    if (status.resident_meshes != status.meshes || status.resident_textures)
        bench_fail("the meshes did not load alone");
    printf("%f %f\n", (double)(storage->bytes - opening_bytes),
           (double)status.profile->geometry_bytes);
}

static void time_street(berth_context *context, const slow_storage *storage) {
    double start_ms = bench_wall_ms();
    berth_scene scene = berth_scene_open(context, "city.gltf", NULL);
    berth_set_views(context, &(berth_view){.position = {40, 1.7F, 20}, .forward = {0, 0, -1}}, 1);
    while (frame(context, scene).resident_textures < 20)
        if (berth_settled(context))
            bench_fail("the view has fewer than 20 textures");
    printf("%f %f %f\n", (bench_wall_ms() - start_ms) / 1e3, (double)storage->reads,
           (double)storage->opens);
}

int main(int count, char **words) {
    if (count != 3)
        bench_fail("run this through bench/run.sh storage");
    bool share = strcmp(words[1], "share") == 0, street = share || strcmp(words[1], "street") == 0;
    slow_storage storage = {words[2], street ? 5 : 0, .open_ms = share ? 5 : 0};
    berth_context *context = berth_create(
        &(berth_desc){.gpu_budget = (street ? 96 : 2048) * BERTH_MIB, .threads = street ? 2 : 0},
        NULL);
    if (!context)
        bench_fail("out of memory");
    slow_storage_mount(&storage, berth_context_files(context));
    (street ? time_street : count_bytes)(context, &storage);
    berth_destroy(context);
}
