// One full load onto Vulkan, by berth or by a plain loader. vulkan_load.py compares the two.
//
//   bench_vulkan_load berth THREADS SCENE
//   bench_vulkan_load plain THREADS FILE...     the scene's images, and its buffers (*.bin)
//
// Prints the milliseconds, and by how many bytes the process's peak exceeded what stays on the
// device. That holds for a software driver, whose memory is the process's.
#include "plain_loader.h"
#include "support/bench.h"

#include "core/process.h"

#include <berth/berth.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Returns the device memory that it took.
static uint64_t load_with_berth(const vulkan_device *device, uint32_t threads, const char *path) {
    berth_error error;
    berth_vulkan *vulkan = berth_vulkan_create(&device->desc, &error);
    berth_desc desc = {.gpu_budget = 4 * BERTH_GIB, .threads = threads, .unconfined = true};
    if (vulkan)
        desc.gpu = berth_vulkan_gpu(vulkan);
    berth_context *context = vulkan ? berth_create(&desc, &error) : NULL;
    if (!context)
        bench_fail("%s", error.message);
    berth_scene scene = berth_scene_open(
        context, path, &(berth_scene_desc){.preset = BERTH_PRESET_FULL_LOAD, .preload = true});
    do {
        if (!berth_vulkan_wait(vulkan, 100))
            berth_wait(context, 100);
        berth_update(context);
        if (!berth_vulkan_sync(vulkan, context, &error))
            bench_fail("%s", error.message);
    } while (!berth_settled(context));
    const berth_error *problem = berth_scene_query(context, scene).error;
    if (problem)
        bench_fail("%s", problem->message);
    return berth_get_stats(context).resident_bytes;
}

int main(int argc, char **argv) {
    if (argc < 4)
        bench_fail("usage: %s berth|plain THREADS FILE...", argv[0]);
    vulkan_device device;
    const char *problem = vulkan_device_open(&device, NULL);
    if (problem)
        bench_fail("%s", problem);
    uint32_t threads = (uint32_t)strtoul(argv[2], NULL, 10);
    uint64_t before = system_peak_rss();
    double start = bench_wall_ms();
    uint64_t resident = strcmp(argv[1], "berth") == 0
                            ? load_with_berth(&device, threads, argv[3])
                            : plain_load(&device, threads, argv + 3, (size_t)argc - 3);
    double ms = bench_wall_ms() - start;
    printf("%f %" PRIu64 " %" PRIu64 "\n", ms, system_peak_rss() - before - resident, resident);
    return 0;
}
