// What cooked.py cannot do by itself. Each command prints its figures on one line.
//
//   bench_cooked draw FOLDER PATH CAMERA DELAY_MS MB_PER_SECOND
//       ms until all that is in view is drawn at some detail, how many meshes that is, and the
//       reads and bytes that it took. A bandwidth of 0 is the folder itself.
//   bench_cooked scenes|pictures exact|blocks CACHE SIDE PATH...
//       CPU ms, with berth-assimp's, to load each in turn. CACHE may be empty. Pictures are fitted
//       into a square of SIDE pixels, unless that is 0.
#include "support/bench.h"
#include "support/slow_storage.h"

#include <berth/berth.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static berth_context *create(berth_desc desc) {
    desc.gpu.target = berth_device_find("desktop")->target;
    berth_error error;
    berth_context *context = berth_create(&desc, &error);
    if (!context)
        bench_fail("%s", error.message);
    return context;
}

static berth_view view_of(const char *camera) {
    berth_view view = {0};
    float *eye = view.position, *forward = view.forward;
    if (sscanf(camera, "%f,%f,%f,%f,%f,%f", eye, eye + 1, eye + 2, forward, forward + 1,
               forward + 2) != 6)
        bench_fail("%s is no camera", camera);
    for (int axis = 0; axis < 3; axis++)
        forward[axis] -= eye[axis];
    return view;
}

// A scene's coverage and absent meshes are those of the last whole round, so both must say so.
static void draw(const char *path, berth_view view, slow_storage *storage) {
    double start_ms = bench_wall_ms();
    berth_context *context = create((berth_desc){.threads = 2});
    berth_error error;
    if (storage->mb_per_second > 0)
        slow_storage_mount(storage, berth_context_files(context));
    else if (!berth_mount(context, storage->folder, &error))
        bench_fail("%s", error.message);
    berth_scene scene =
        berth_scene_open(context, path, &(berth_scene_desc){.detail = BERTH_DETAIL_PAGES});
    berth_set_views(context, &view, 1);
    berth_scene_status status;
    for (status = bench_frame(context, scene);
         !status.resident_meshes || status.absent_meshes || status.coverage == 0;
         status = bench_frame(context, scene))
        berth_wait(context, 1);
    printf("%.1f %u %.0f %.0f\n", bench_wall_ms() - start_ms, status.resident_meshes,
           (double)storage->reads, (double)storage->bytes);
    berth_destroy(context);
}

static double cpu_ms(void) {
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    return bench_process_ms() +
           (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) * 1e3 +
           (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) / 1e3;
}

static void load_scene(berth_context *context, const char *path) {
    berth_scene scene = berth_scene_open(context, path, &(berth_scene_desc){.preload = true});
    while (bench_frame(context, scene).progress < 1) {
    }
}

static void load_picture(berth_context *context, const berth_picture *picture) {
    berth_show_pictures(context, picture, 1);
    for (berth_picture_status status = {0}; status.state != BERTH_PICTURE_READY;) {
        berth_update(context);
        berth_null_sync(context);
        status = berth_picture_query(context, picture);
        if (status.error)
            bench_fail("%s", status.error->message);
    }
}

// The cache is written after each, and not timed.
static void load_all(bool pictures, bool blocks, const char *cache, uint32_t side, char **paths) {
    berth_context *context =
        create((berth_desc){.unconfined = true,
                            .compress = blocks ? BERTH_COMPRESS_ALWAYS : BERTH_COMPRESS_NEVER,
                            .cache_folder = cache});
    double total_ms = 0;
    for (; *paths; paths++) {
        double start_ms = cpu_ms();
        if (pictures)
            load_picture(context, &(berth_picture){*paths, side, side, .compress = blocks});
        else
            load_scene(context, *paths);
        total_ms += cpu_ms() - start_ms;
        for (; !berth_settled(context); berth_null_sync(context))
            berth_update(context);
    }
    printf("%.2f\n", total_ms);
    berth_destroy(context);
}

int main(int count, char **words) {
    if (count == 7 && strcmp(words[1], "draw") == 0)
        draw(words[3], view_of(words[4]),
             &(slow_storage){words[2], strtod(words[5], NULL), strtod(words[6], NULL)});
    else if (count > 5)
        load_all(strcmp(words[1], "pictures") == 0, strcmp(words[2], "blocks") == 0, words[3],
                 (uint32_t)strtoul(words[4], NULL, 10), words + 5);
    else
        bench_fail("run it through bench/run.sh cooked");
    return 0;
}
