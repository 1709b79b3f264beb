// The longest update with very many scenes, copies, textures or pictures, in the frame thread's CPU
// time. Each is the median of three tries, since the machine's own pauses fall on some.
#include "made_inputs.h"
#include "support/bench.h"

#include <berth/berth.h>

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TRIES = 3,
    SCENES = 50000,
    IMAGES = 100000,
    COPIES = 10000,
};

// Every name that ends in ".png" is the same small image, and any other the same model.
typedef struct stage {
    berth_context *context;
    void *image, *model;
    size_t image_size, model_size;
    atomic_size_t allocated;
    double longest_ms;
} stage;

static void *open_file(void *user, const char *path, uint64_t *size) {
    stage *stage = user;
    bool image = strstr(path, ".png") != NULL;
    *size = image ? stage->image_size : stage->model_size;
    return image ? stage->image : stage->model;
}

static bool read_file(void *user, void *file, uint64_t offset, void *bytes, size_t size) {
    (void)user;
    return memcpy(bytes, (char *)file + offset, size) != NULL;
}

static void close_file(void *user, void *file) {
    (void)user, (void)file;
}

static void *allocate(void *user, size_t size) {
    ((stage *)user)->allocated += size;
    return malloc(size);
}

static void release(void *user, void *block, size_t size) {
    ((stage *)user)->allocated -= size;
    free(block);
}

static void begin(stage *stage, town town, uint64_t budget, bool counting) {
    *stage = (struct stage){0};
    stage->image = make_png(32, 32, &stage->image_size);
    stage->model = town_write(town, &stage->model_size);
    berth_desc desc = {.gpu_budget = budget, .threads = 1, .gpu.can_copy = true};
    if (counting)
        desc.host.allocator = (berth_allocator){allocate, release, stage};
    stage->context = berth_create(&desc, NULL);
    berth_mount_desc mount = {.file_system = {open_file, read_file, close_file}, .user = stage};
    if (!stage->context || !berth_files_mount(berth_context_files(stage->context), &mount, NULL).id)
        bench_fail("cannot make a context");
}

static double end(stage *stage) {
    berth_destroy(stage->context);
    free(stage->image);
    free(stage->model);
    return stage->longest_ms;
}

static void note_time(stage *stage, double start_ms) {
    stage->longest_ms = fmax(stage->longest_ms, bench_thread_ms() - start_ms);
    berth_null_sync(stage->context);
}

static void update(stage *stage) {
    berth_supply_sample(stage->context,
                        &(berth_memory_sample){16 * BERTH_GIB, 8 * BERTH_GIB, BERTH_GIB});
    double start = bench_thread_ms();
    berth_update(stage->context);
    note_time(stage, start);
}

// With a pause, the worker gets ahead as it does between frames.
static void settle(stage *stage) {
    do {
        bench_pause_ms(1);
        update(stage);
    } while (!berth_settled(stage->context));
}

static void look(stage *stage, berth_view view) {
    berth_set_views(stage->context, &view, 1);
}

static berth_transform grid_place(uint32_t i, uint32_t side, float drift) {
    uint32_t column = i % side, row = i / side;
    return (berth_transform){
        {{1, 0, 0, (float)column * 4 + drift}, {0, 1, 0, 0}, {0, 0, 1, (float)row * 4}}};
}

static void open_grid(stage *stage, berth_scene *scenes, uint32_t count, uint32_t files) {
    uint32_t side = (uint32_t)ceilf(sqrtf((float)count));
    for (uint32_t i = 0; i < count; i++) {
        char path[32];
        snprintf(path, sizeof path, "%u/prop.glb", i % files);
        scenes[i] = berth_scene_open(stage->context, path, NULL);
        berth_transform place = grid_place(i, side, 0);
        berth_scene_place(stage->context, scenes[i], &place);
    }
}

static void walk(stage *stage, float x, float z) {
    for (int frame = 0; frame < 300; frame++) {
        look(stage,
             (berth_view){.position = {x, 6, z + (float)frame * 0.5F}, .forward = {0, 0, 1}});
        bench_pause_ms(1);
        update(stage);
    }
    settle(stage);
}

static double many_scenes(uint32_t files) {
    static berth_scene scenes[SCENES];
    stage stage;
    begin(&stage, (town){1, .textures = 1}, 32 * BERTH_MIB, false);
    open_grid(&stage, scenes, SCENES, files);
    settle(&stage);
    walk(&stage, 450, 100);
    berth_scene_status ahead = berth_scene_query(stage.context, scenes[70 * 224 + 112]);
    if (ahead.resident_meshes != 1 || ahead.resident_textures != 1)
        bench_fail("the scene ahead was not loaded");
    for (uint32_t i = 0; i < SCENES; i++)
        berth_scene_close(stage.context, scenes[i]);
    settle(&stage);
    return end(&stage);
}

static double instance_bytes(void) {
    static berth_scene scenes[SCENES + 1];
    stage stage;
    begin(&stage, (town){1, .textures = 1}, 0, true);
    open_grid(&stage, scenes + SCENES, 1, 1);
    settle(&stage);
    size_t before = stage.allocated;
    open_grid(&stage, scenes, SCENES, 1);
    look(&stage, (berth_view){.forward = {1, 0, 1}});
    settle(&stage);
    double each = (double)(stage.allocated - before) / SCENES;
    end(&stage);
    return each;
}

static double many_textures(uint32_t budget_mib) {
    stage stage;
    begin(&stage, (town){317, .textures = IMAGES}, budget_mib * BERTH_MIB, false);
    berth_scene scene = berth_scene_open(stage.context, "town.glb", NULL);
    berth_view above = {{634, 1300, 634}, {0, -1, 0}, .width = 4000, .height = 4000};
    look(&stage, above);
    settle(&stage);
    for (int frame = 0; frame < 300; frame++) {
        above.position[1] -= 2;
        look(&stage, above);
        bench_pause_ms(1);
        update(&stage);
    }
    if (berth_scene_query(stage.context, scene).resident_textures != IMAGES)
        bench_fail("not every texture was loaded");
    berth_scene_close(stage.context, scene);
    settle(&stage);
    return end(&stage);
}

static double many_pictures(uint32_t as_group) {
    static char names[IMAGES][16];
    static berth_picture pictures[IMAGES];
    for (int i = 0; i < IMAGES; i++) {
        snprintf(names[i], sizeof names[i], "%d.png", i);
        pictures[i] = (berth_picture){names[i]};
    }
    stage stage;
    begin(&stage, (town){1}, 0, false);
    berth_group group = berth_group_open(stage.context, pictures, as_group ? IMAGES : 0);
    for (size_t current = 0; current < 30; current++) {
        berth_show_pictures(stage.context, &pictures[current], 1);
        berth_hint_pictures(stage.context, &pictures[current + 1], IMAGES - current - 1);
        settle(&stage);
    }
    if (!berth_picture_query(stage.context, &pictures[as_group ? IMAGES - 1 : 1000]).slot)
        bench_fail("a picture was not loaded");
    berth_group_close(stage.context, group);
    berth_hint_pictures(stage.context, NULL, 0);
    settle(&stage);
    return end(&stage);
}

// The time includes placing them.
static double moving_copies(uint32_t scene_count) {
    static berth_scene scenes[COPIES];
    static berth_transform places[COPIES];
    stage stage;
    begin(&stage, (town){1, .textures = 1}, 0, false);
    open_grid(&stage, scenes, scene_count, 1);
    look(&stage, (berth_view){.position = {200, 30, -50}, .forward = {0, 0, 1}});
    settle(&stage);
    stage.longest_ms = 0;
    size_t each = COPIES / scene_count;
    for (int frame = 0; frame < 300; frame++) {
        for (uint32_t i = 0; i < COPIES; i++)
            places[i] = grid_place(i, 100, 20 * sinf((float)frame / 20 + (float)i));
        double start = bench_thread_ms();
        for (size_t i = 0; i < scene_count; i++)
            berth_scene_place_copies(stage.context, scenes[i], places + i * each, each);
        berth_update(stage.context);
        note_time(&stage, start);
    }
    return end(&stage);
}

// From the first view of a million placements until a load has begun, which must be a near one.
static double updates_to_first_load(void) {
    stage stage;
    begin(&stage, (town){1000, 100003}, 0, false);
    berth_scene scene = berth_scene_open(stage.context, "town.glb", NULL);
    settle(&stage);
    look(&stage, (berth_view){.position = {2800.5F, 0.5F, 3598}, .forward = {0, 0, 1}});
    int updates = 0;
    for (; !berth_get_stats(stage.context).jobs; updates++)
        berth_update(stage.context);
    while (!berth_scene_draws(stage.context, scene).count)
        update(&stage);
    uint32_t first = berth_scene_draws(stage.context, scene).draws[0].mesh;
    if (first != (900 * 1000 + 700) % 100003)
        bench_fail("mesh %u came first, and not the one ahead", first);
    end(&stage);
    return updates;
}

static void longest_update(const char *work, double (*try)(uint32_t), uint32_t setting,
                           double target_ms) {
    double times[TRIES];
    for (int i = 0; i < TRIES; i++)
        times[i] = try(setting);
    double middle = fmax(fmin(times[0], times[1]), fmin(fmax(times[0], times[1]), times[2]));
    bench_note("%s: %.2f, %.2f and %.2f ms", work, times[0], times[1], times[2]);
    bench_row(work, middle, AT_MOST, target_ms, " ms");
}

int main(void) {
    longest_update("50,000 scenes of one file: opened, viewed, closed", many_scenes, 1, 2);
    longest_update("50,000 scenes of as many files", many_scenes, SCENES, 2);
    bench_row("Memory for each further instance", instance_bytes(), AT_MOST, 1000, " B");
    longest_update("100,000 textures in view, with room", many_textures, 1024, 2);
    longest_update("100,000 textures in view, short of room", many_textures, 400, 2);
    longest_update("100,000 pictures hinted", many_pictures, false, 2);
    longest_update("100,000 pictures in a group", many_pictures, true, 2);
    longest_update("10,000 moving copies of one scene", moving_copies, 1, 0.5);
    longest_update("10,000 moving scenes", moving_copies, COPIES, 0.5);
    bench_row("Updates until the nearest mesh is asked for", updates_to_first_load(), AT_MOST, 5,
              "");
}
