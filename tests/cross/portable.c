// Runs the OS layer, the memory policy, the image path and the engine on the files that run.py puts
// in the current folder. What it prints must be the same on every platform.
#include <berth/berth.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define FOLDER "Größe 絵"

static berth_error error;

static void check(bool passed, const char *what) {
    if (!passed) {
        fprintf(stderr, "%s: %s\n", what, error.message);
        exit(1);
    }
}

#define CHECK(condition) check(condition, #condition)

// A sum over the texels, each weighted by its place, so that the order of regions does not matter.
static bool add_region(void *user, const berth_region *region) {
    uint64_t *sum = user;
    for (uint64_t y = 0; y < region->height; y++) {
        const uint8_t *row = (const uint8_t *)region->data + y * region->row_pitch;
        for (uint64_t x = 0; x < region->width * 4; x++)
            *sum += row[x] * ((region->y + y) * 7919 + region->x * 4 + x + region->level + 1);
    }
    return true;
}

static void decode(const char *path) {
    for (berth_usage usage = BERTH_USAGE_COLOR; usage <= BERTH_USAGE_OPAQUE_COLOR; usage++) {
        uint64_t sum = 0;
        CHECK(berth_image_decode(NULL, path, &(berth_image_desc){usage}, add_region, &sum, &error));
        printf("%s, usage %d: %" PRIx64 "\n", path, (int)usage, sum);
    }
}

static void refuse(berth_files *files, const char *path) {
    CHECK(!berth_image_probe(files, path, NULL, &(berth_image_info){0}, &error));
    printf("error %d: %s\n", (int)error.code, error.message);
}

// Past Windows's MAX_PATH. Wine cannot give so long a path's real name, which a mount would ask
// for.
static void find_long_path(void) {
    char path[400];
    snprintf(path, sizeof path, FOLDER "/folder/%0150d/%0150d.png", 0, 0);
    berth_files *files = berth_files_create(&(berth_files_desc){.unconfined = true}, &error);
    CHECK(files && berth_image_probe(files, path, NULL, &(berth_image_info){0}, &error));
    berth_files_destroy(files);
}

static void step(berth_context *context) {
    berth_wait(context, 20);
    berth_update(context);
    berth_null_sync(context);
}

static void load_scene(berth_context *context) {
    berth_scene scene = berth_scene_open(context, "模型.obj", &(berth_scene_desc){.preload = true});
    do
        step(context);
    while (!berth_settled(context));
    berth_scene_status status = berth_scene_query(context, scene);
    if (status.error)
        error = *status.error;
    CHECK(!status.error);
    printf("scene: %u meshes, %u textures, %" PRIu64 " bytes\n", status.resident_meshes,
           status.resident_textures, berth_get_stats(context).resident_bytes);
    berth_scene_close(context, scene);
}

// Nothing is warmed unless the sampler's thread runs and the OS gives it figures.
static void prewarm(berth_context *context) {
    berth_picture picture = {"pack/é.png"};
    CHECK(berth_files_mount(berth_context_files(context),
                            &(berth_mount_desc){"pack", FOLDER "/пакет.qpk"}, &error)
              .id);
    CHECK(berth_hint_pictures(context, &picture, 1));
    for (int steps = 0; berth_picture_query(context, &picture).state != BERTH_PICTURE_READY;
         steps++) {
        CHECK(steps < 3000);
        step(context);
    }
    printf("warm: %" PRIu64 " bytes\n", berth_get_stats(context).warm_bytes);
    berth_trim(context);
    do
        step(context);
    while (!berth_settled(context));
    printf("trimmed: %" PRIu64 " bytes\n", berth_get_stats(context).warm_bytes);
}

int main(void) {
    berth_memory_sample sample;
    CHECK(berth_memory_measure(&sample, &error));
    CHECK(sample.process_bytes && sample.available_bytes <= sample.total_bytes);
    sample = (berth_memory_sample){2048 * BERTH_MIB, 400 * BERTH_MIB, 450 * BERTH_MIB};
    printf("allowance: %" PRIu64 "\n", berth_memory_formula(NULL, &sample).resident_bytes);

    decode(FOLDER "/Ёлка.png");
    decode(FOLDER "/пакет.qpk[é.png]");
    find_long_path();

    // Without the sampler, since on a machine under pressure a scene rightly loses detail.
    berth_context *context = berth_create(&(berth_desc){.threads = 3}, &error);
    CHECK(context && berth_mount(context, FOLDER, &error));
    refuse(berth_context_files(context), "../outside.png");
    refuse(berth_context_files(context), "gone/ü.png");
    refuse(berth_context_files(context), "folder");
    load_scene(context);
    berth_destroy(context);
    context = berth_create(&(berth_desc){.threads = 3, .sample_memory = true}, &error);
    CHECK(context);
    prewarm(context);
    berth_destroy(context);
    return 0;
}
