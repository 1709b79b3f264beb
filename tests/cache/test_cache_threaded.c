// A load from the cache is the load without it, whatever has happened to the files or the folder.
#include "assimp/fixtures.h"
#include "cache/loading.h"
#include "cook/fixtures.h"
#include "support/pictures.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define COMPRESSED .compress = BERTH_COMPRESS_ALWAYS
#define write_text(name, text) scratch_write(name, text, strlen(text))

// Until then a file's times prove nothing, and the cache reads it.
static void let_files_age(void) {
    usleep(120000);
}

static int write_sources(void **state) {
    (void)state;
    write_picture("wall.png", 256, 128, 1);
    write_text("hills.mtl", "newmtl m\nKd 1 0 0\nmap_Kd wall.png\nnorm gone.png\n");
    write_hills("hills.obj", 24, "mtllib hills.mtl\nusemtl m\n");
    write_text("rigged.fbx", rigged_fbx);
    glb_write(varied_glb(30, 128), "varied.glb");
    glb *wordy = varied_glb(4, 128);
    for (int i = 0; i < 3000; i++)
        glb_root(wordy, glb_add(wordy, "nodes", "{\"mesh\":1,\"translation\":[%d,0,0]}", i));
    glb_write(wordy, "wordy.glb");
    return 0;
}

static void a_second_load_makes_nothing(void **state) {
    (void)state;
    const struct {
        const char *path;
        uint64_t entries;
    } cases[] = {
        {"wall.png", 1}, {"hills.obj", 2}, {"rigged.fbx", 1}, {"varied.glb", 3}, {"wordy.glb", 3}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        loading how = {PATHS(cases[i / 2].path), new_cache(), {.threads = i % 2 * 3}};
        how.desc.compress = i % 2 ? BERTH_COMPRESS_ALWAYS : BERTH_COMPRESS_NEVER;
        how.scene.nodes = i % 2;
        berth_stats first = load_rightly(how).stats, second = load_rightly(how).stats;
        require(!first.cache_hits && !second.cache_writes);
        assert_int_equal(first.cache_writes, cases[i / 2].entries);
        assert_int_equal(second.cache_hits, cases[i / 2].entries);
    }
}

static void detail_is_built_once(void **state) {
    (void)state;
    write_hills("large.obj", 120, "");
    glb *grid = glb_create();
    glb_root(grid, glb_add(grid, "nodes", "{\"mesh\":%u}", glb_grid(grid, 60, GLB_NONE)));
    glb_write(grid, "grid.gltf");
    for (int i = 0; i < 2; i++) {
        loading how = {PATHS(i ? "large.obj" : "grid.gltf"), new_cache(), {64 * BERTH_KIB}};
        loaded first = load_rightly(how), second = load(how);
        require(first.stats.builds == 1 && first.stats.cache_writes == 2);
        require(!second.stats.builds && second.stats.cache_hits == 2);
        require(second.content == first.content);
    }
}

static void finer_levels_serve_coarser(void **state) {
    (void)state;
    write_picture("odd.png", 500, 301, 2);
    loading how = {
        PATHS("odd.png"), new_cache(), {100 * BERTH_KIB, .compress = BERTH_COMPRESS_NEVER}};
    require(load_rightly(how).stats.cache_writes == 1);
    how.desc.gpu_budget = BERTH_GIB;
    require(load_rightly(how).stats.cache_writes == 1);
    for (how.desc.gpu_budget = 300 * BERTH_KIB; how.desc.gpu_budget > 10000;
         how.desc.gpu_budget /= 4) {
        berth_stats stats = load_rightly(how).stats;
        require(stats.cache_hits == 1 && !stats.cache_writes);
    }
    require(!cache_files(how.cache)[1]);
}

static void options_are_kept_apart(void **state) {
    (void)state;
    loading how = {PATHS("hills.obj", "rigged.fbx", "varied.glb", "wordy.glb"), new_cache()};
    for (int round = 0; round < 2; round++) {
        for (int option = 0; option < 5; option++) {
            how.scene = (berth_scene_desc){.premultiply = option == 1,
                                           .nodes = option == 2,
                                           .compress = option == 3 ? BERTH_COMPRESS_ALWAYS : 0,
                                           .variants = &(berth_variant){.name = "red"},
                                           .variant_count = option == 4};
            require(!load_rightly(how).stats.cache_writes == (round == 1));
        }
    }
}

// In place, with the same size and the same time of modification.
static void rewrite(const char *name, long offset, char byte) {
    char path[600];
    snprintf(path, sizeof path, "%s/%s", scratch_folder(), name);
    struct stat before;
    int file = open(path, O_WRONLY | O_CLOEXEC);
    require(fstat(file, &before) == 0 && pwrite(file, &byte, 1, offset) == 1);
    require(futimens(file, (struct timespec[]){before.st_atim, before.st_mtim}) == 0);
    close(file);
}

static void it_is_never_stale(void **state) {
    (void)state;
    enum {
        SIDE = 128,
        TGA_HEADER_BYTES = 18
    };
    static uint8_t tga[TGA_HEADER_BYTES + SIDE * SIDE * 4] = {
        [2] = 2, [12] = SIDE, [14] = SIDE, [16] = 32, 8};
    memset(tga + TGA_HEADER_BYTES, 200, sizeof tga - TGA_HEADER_BYTES);
    scratch_write("a.tga", tga, sizeof tga);
    write_text("a.mtl", "newmtl m\nKd 1 0 0\nmap_Kd a.tga\nmap_Ke later.png\n");
    write_hills("a.obj", 24, "mtllib a.mtl\nusemtl m\n");
    glb *grid = glb_create();
    glb_root(grid, glb_add(grid, "nodes", "{\"mesh\":%u}", glb_grid(grid, 60, GLB_NONE)));
    glb_write(grid, "b.gltf");

    size_t size;
    char path[600];
    snprintf(path, sizeof path, "%s/a.obj", scratch_folder());
    char *obj = (char *)read_whole_file(path, &size);
    // Where the sample that finds an entry does not look.
    long vertex = strstr(obj + 1500, "\nv ") + 3 - obj;
    free(obj);
    const struct {
        const char *scene, *changed;
        long offset;
        uint64_t budget;
    } cases[] = {{"a.obj", "a.obj", vertex},
                 {"a.obj", "a.mtl", 14},
                 {"a.obj", "a.tga", 5000},
                 {"b.gltf", "b.gltf.bin", 30 * 12 + 11, 64 * BERTH_KIB}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        loading how = {PATHS(cases[i].scene), new_cache(), {cases[i].budget}};
        uint64_t before = 0;
        for (char step = 0; step < 4; step++) {
            rewrite(cases[i].changed, cases[i].offset, (char)('6' + step));
            if (step != 2)
                let_files_age();
            uint64_t content = load_rightly(how).content;
            require(content != before && load(how).stats.cache_hits);
            before = content;
        }
    }

    loading how = {PATHS("a.obj"), new_cache()};
    require(load_rightly(how).failed);
    write_picture("later.png", 8, 8, 1);
    require(!load_rightly(how).failed);

    how = (loading){PATHS("hosted.obj"), new_cache()};
    for (int step = 0; step < 4; step++) {
        how.hosted = step < 2 ? "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
                              : "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n";
        assert_int_equal(load_rightly(how).stats.cache_hits, step % 2);
    }
}

static void damage_costs_only_time(void **state) {
    (void)state;
    loading how = {PATHS("hills.obj", "varied.glb"), new_cache(), {40 * BERTH_KIB, COMPRESSED}};
    loaded right = load_rightly(how);
    rng random = {1};
    for (int round = 0; round < 12; round++) {
        for (char **path = cache_files(how.cache); *path; path++) {
            size_t size;
            uint8_t *bytes = read_whole_file(*path, &size);
            if (size)
                bytes[rng_below(&random, (uint32_t)size)] ^= 0x10;
            FILE *file = fopen(*path, "wbe");
            fwrite(bytes, 1, round % 4 == 3 ? rng_below(&random, (uint32_t)size + 1) : size, file);
            fclose(file);
            free(bytes);
        }
        loaded damaged = load(how);
        require(damaged.content == right.content && damaged.warnings == right.warnings);
        require(damaged.stats.cache_writes);
    }
    require(!load(how).stats.cache_writes);
}

static void a_folder_that_fails_costs_a_warning(void **state) {
    (void)state;
    loading how = {PATHS("wall.png"), scratch_write("a file", "", 0)};
    loaded result = load_rightly(how);
    require(result.warnings == 1 && strstr(result.last_warning, "there will be no cache"));

    how.cache = new_cache();
    load(how);
    struct stat status;
    char *entry = *cache_files(how.cache);
    require(stat(entry, &status) == 0 && (status.st_mode & 0777) == 0600);
    *strrchr(entry, '/') = 0;
    require(stat(entry, &status) == 0 && (status.st_mode & 0777) == 0700);
    require(chmod(entry, 0777) == 0);
    result = load_rightly(how);
    require(!result.stats.cache_hits && strstr(result.last_warning, "this user's alone"));
}

static void the_least_recently_used_go(void **state) {
    (void)state;
    static const char *const names[] = {"0.png", "1.png", "2.png", "3.png", "4.png", "5.png"};
    loading how = {NULL, new_cache(), {.cache_limit = 400 * BERTH_KIB}}; // for four
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_picture(names[i], 128, 128, i + 1);
        usleep(12000);
        how.paths = PATHS(names[0], i ? names[i] : NULL);
        assert_int_equal(load(how).stats.cache_hits, i > 0);
        require(cache_bytes(how.cache) <= how.desc.cache_limit);
    }
    how.paths = PATHS(names[5]);
    require(load(how).stats.cache_hits);
    how.paths = PATHS(names[1]);
    require(!load(how).stats.cache_hits);
}

static void nothing_is_written_while_anything_loads(void **state) {
    (void)state;
    const char *cache = new_cache();
    rig *rig = rig_create((berth_desc){.cache_folder = cache, .threads = 2});
    berth_mount(rig->context, scratch_folder(), NULL);
    rig->lag = 40;
    berth_scene scene = berth_scene_open(rig->context, "varied.glb", NULL);
    while (berth_scene_query(rig->context, scene).progress < 1) {
        require(!rig_stats(rig).cache_writes);
        berth_wait(rig->context, 1);
        rig_frame(rig);
    }
    // What is queued outlasts its scene.
    berth_scene_close(rig->context, scene);
    rig_settle(rig);
    assert_int_equal(rig_stats(rig).cache_writes, 3);
    rig_destroy(rig);
}

static void destroying_at_any_time_leaves_nothing_half_made(void **state) {
    (void)state;
    bool settled = false;
    for (uint32_t frames = 1; !settled; frames += 2) {
        const char *cache = scratch_write("halves/x", "", 0);
        char folder[600];
        snprintf(folder, sizeof folder, "%s%u", cache, frames);
        rig *rig =
            rig_create((berth_desc){40 * BERTH_KIB, .cache_folder = folder, .time_slice_us = 1});
        rig->tick_ns = 1000;
        berth_mount(rig->context, scratch_folder(), NULL);
        berth_scene_open(rig->context, "hills.obj", NULL);
        rig_frames(rig, frames);
        settled = berth_settled(rig->context);
        rig_destroy(rig);
        for (char **path = cache_files(folder); *path; path++)
            require(!strstr(*path, ".new"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_load_makes_nothing),
        cmocka_unit_test(detail_is_built_once),
        cmocka_unit_test(finer_levels_serve_coarser),
        cmocka_unit_test(options_are_kept_apart),
        cmocka_unit_test(it_is_never_stale),
        cmocka_unit_test(damage_costs_only_time),
        cmocka_unit_test(a_folder_that_fails_costs_a_warning),
        cmocka_unit_test(the_least_recently_used_go),
        cmocka_unit_test(nothing_is_written_while_anything_loads),
        cmocka_unit_test(destroying_at_any_time_leaves_nothing_half_made)};
    return cmocka_run_group_tests(tests, write_sources, NULL);
}
