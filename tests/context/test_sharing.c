// Assets and textures that are shared, copies of a scene, and what else a host can ask for.
#include "base/arith.h"
#include "context/viewing.h"
#include "support/glb.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void opens_of_one_file_take_the_memory_of_one(void **state) {
    (void)state;
    for (uint32_t threads = 0; threads <= 4; threads += 4) {
        rig *rig = rig_create((berth_desc){.threads = threads});
        rig_add_town(rig, "town.glb", (town){2, .textures = 1}, 64);
        berth_scene scenes[500];
        for (int i = 0; i < 500; i++)
            scenes[i] = open_at(rig, "town.glb", NULL, (float)i * 10, 0);
        rig_settle(rig);
        assert_int_equal(rig_stats(rig).uploaded_bytes, 4 * MESH_BYTES + chain_bytes(64, 64));
        for (int i = 0; i < 500; i++) {
            berth_draws draws = berth_scene_draws(rig->context, scenes[i]);
            require(draws.count == 4 && draws.textures[0].slot &&
                    draws.transform.m[0][3] == (float)i * 10);
            assert_ptr_equal(draws.draws, berth_scene_draws(rig->context, scenes[499]).draws);
            berth_scene_close(rig->context, scenes[i]);
        }
        rig_settle(rig);
        assert_int_equal(rig_stats(rig).gpu_bytes, 0);
        rig_destroy(rig);
    }
}

static void a_run_of_loads_opens_its_file_seldom_and_leaves_it_closed(void **state) {
    (void)state;
    for (uint32_t threads = 0; threads <= 2; threads += 2) {
        rig *rig = rig_create((berth_desc){.threads = threads});
        rig_add_town(rig, "town.glb", (town){20}, 0);
        berth_scene_desc eager = {.preset = BERTH_PRESET_FULL_LOAD};
        berth_scene scene = open_at(rig, "town.glb", &eager, 0, 0);
        assert_int_equal(settle(rig, scene).resident_meshes, 400);
        assert_int_equal(rig->open_files, 0);
        // Threads may run out of jobs at any moment, and then close it.
        assert_true(threads || rig->files[0].opens < 40);
        rig_destroy(rig);
    }
}

static void each_instance_has_its_own_policy_and_radius(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){0});
    rig_add_town(rig, "town.glb", (town){1}, 0);
    berth_scene_desc bounded = {.unload_radius = 50};
    berth_scene near = open_at(rig, "town.glb", &streamed, 0, 10);
    berth_scene far = open_at(rig, "town.glb", &bounded, 0, 100);
    look(rig, view_from(0, 0, 1));
    require(settle(rig, near).profile->policy.stream_geometry);
    require(!settle(rig, far).profile->policy.stream_geometry);
    require(settle(rig, near).resident_meshes == 1 && settle(rig, far).resident_meshes == 0);
    berth_scene_close(rig->context, near);
    rig_settle(rig);
    assert_int_equal(rig_stats(rig).gpu_bytes, 0);
    rig_destroy(rig);
}

static uint64_t checksum_of_first_buffer(rig *rig, berth_scene scene) {
    settle(rig, scene);
    return rig_drawable(rig, find_draw(rig, scene, 0)->attributes[0].slot)->checksum;
}

static void replace_file(const char *path, const char *name, size_t flipped_byte) {
    size_t size;
    uint8_t *bytes = read_whole_file(path, &size);
    bytes[flipped_byte] ^= 1;
    require(rename(scratch_write(name, bytes, size), path) == 0);
    free(bytes);
}

static void write_image(const char *name, uint32_t seed) {
    size_t size;
    uint8_t *png = glb_png(32, 32, seed, &size);
    char path[600];
    snprintf(path, sizeof path, "%s/%s", scratch_folder(), name);
    require(rename(scratch_write("new.png", png, size), path) == 0);
    free(png);
}

static void opening_anew_gets_what_has_changed(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){0});
    rig->check_content = true;
    glb *file = glb_create();
    glb_grid(file, 4, glb_material(file, glb_texture_file(file, "skin.png")));
    char buffer_path[600];
    snprintf(buffer_path, sizeof buffer_path, "%s.bin", glb_write(file, "prop.gltf"));
    require(berth_mount(rig->context, scratch_folder(), NULL));
    berth_scene without_image = berth_scene_open(rig->context, "prop.gltf", NULL);
    assert_int_equal(settle(rig, without_image).failures, 1);

    uint64_t images[2];
    for (uint32_t i = 0; i < 2; i++) {
        write_image("skin.png", i + 1);
        berth_scene scene = berth_scene_open(rig->context, "prop.gltf", NULL);
        require(!settle(rig, scene).failures);
        images[i] = rig_drawable(rig, texture(rig, scene, 0).slot)->checksum;
    }
    require(images[0] != images[1]);

    uint64_t before = checksum_of_first_buffer(rig, without_image);
    replace_file(buffer_path, "new.bin", 3);
    require(checksum_of_first_buffer(rig, berth_scene_open(rig->context, "prop.gltf", NULL)) !=
            before);
    assert_int_equal(checksum_of_first_buffer(rig, without_image), before);

    // A host's file system tells only the size.
    berth_scene hosted = open_town(rig, (town){1}, 0, NULL);
    before = checksum_of_first_buffer(rig, hosted);
    rig->files[0].bytes[rig->files[0].size - MESH_BYTES + 3] ^= 1;
    require(checksum_of_first_buffer(rig, berth_scene_open(rig->context, "town.glb", NULL)) !=
            before);
    rig_destroy(rig);
}

static berth_scene open_prop(rig *rig, int number, uint32_t atlas_seed) {
    glb *file = glb_create();
    glb_grid(file, 2 + (uint32_t)number % 5,
             glb_material(file, glb_texture(file, 128, 128, atlas_seed)));
    size_t size;
    uint8_t *bytes = glb_finish(file, GLB_BINARY, &size);
    char name[16];
    snprintf(name, sizeof name, "%d.glb", number);
    rig_add_file(rig, name, bytes, size);
    free(bytes);
    return berth_scene_open(rig->context, name, NULL);
}

static void an_atlas_that_many_props_embed_is_one_texture(void **state) {
    (void)state;
    for (uint32_t threads = 0; threads <= 4; threads += 4) {
        rig *rig = rig_create((berth_desc){.threads = threads});
        berth_scene props[60];
        for (int i = 0; i < 60; i++)
            props[i] = open_prop(rig, i, 1 + (uint32_t)i % 3);
        rig_settle(rig);
        assert_int_equal(rig_stats(rig).resident_textures, 3);
        for (int i = 0; i < 60; i++)
            assert_int_equal(texture(rig, props[i], 0).slot, texture(rig, props[i % 3], 0).slot);

        // The others do not depend on the files of those that have gone.
        for (int i = 0; i < 57; i++) {
            berth_scene_close(rig->context, props[i]);
            rig->files[i].size = 0;
        }
        rig_lose_device(rig);
        for (int i = 57; i < 60; i++)
            require(settle(rig, props[i]).resident_textures == 1 && !rig_stats(rig).failures);
        rig_destroy(rig);
    }
}

// Raw TGA files all have one size, and these differ in a byte that no sample takes in.
static void images_that_differ_in_one_byte_stay_apart(void **state) {
    (void)state;
    enum {
        SIDE = 128,
        SIZE = 18 + SIDE * SIDE * 4
    };
    static uint8_t tga[SIZE] = {[2] = 2, [12] = SIDE, [14] = SIDE, [16] = 32, [17] = 8};
    rig *rig = rig_create((berth_desc){0});
    for (int i = 0; i < 12; i++) {
        tga[5000] = (uint8_t)(i % 4);
        berth_scene_open(rig->context,
                         rig_add_file(rig, (char[]){(char)('a' + i), 0}, tga, SIZE)->name, NULL);
    }
    rig_settle(rig);
    assert_int_equal(rig_stats(rig).resident_textures, 4);

    // One that differs where a sample sees it is not read whole.
    size_t read_bytes = rig->read_bytes;
    tga[SIZE - 1] = 1;
    rig_add_file(rig, "t0.png", tga, SIZE);
    settle(rig, open_town(rig, (town){1, .textures = 1}, 0, &streamed));
    assert_in_range(rig->read_bytes - read_bytes, 1, SIZE / 4);
    rig_destroy(rig);
}

// Each block of a grid is either a scene of its own or a copy, and some move or close all the time.
static void what_is_near_any_copy_is_loaded(void **state) {
    (void)state;
    enum {
        KINDS = 120,
        COPIES = 12
    };
    rig *rig = rig_create((berth_desc){0});
    rng rng = {1};
    static berth_transform places[KINDS][COPIES];
    berth_scene scenes[KINDS];
    char names[KINDS][16];
    berth_scene_desc desc = {streamed.preset, .load_radius = 30, .unload_radius = 30};
    for (int step = -KINDS; step < 400; step++) {
        uint32_t kind = step < 0 ? (uint32_t)(step + KINDS) : rng_below(&rng, KINDS);
        if (step < 0) {
            snprintf(names[kind], sizeof names[kind], "%u.glb", kind);
            rig_add_town(rig, names[kind], (town){1, .unit = 0.01F}, 0);
        }
        if (step < 0 || !rng_below(&rng, 4)) {
            berth_scene_close(rig->context, step < 0 ? (berth_scene){0} : scenes[kind]);
            scenes[kind] = berth_scene_open(rig->context, names[kind], &desc);
        }
        for (int i = 0; i < COPIES; i++) {
            places[kind][i] = moved_to(rng_between(&rng, 0, 400), rng_between(&rng, 0, 400));
            places[kind][i].m[1][1] = 100;
        }
        require(berth_scene_place_copies(rig->context, scenes[kind], places[kind], COPIES));
        if (step < 0)
            continue;
        float x = rng_between(&rng, 0, 400), z = rng_between(&rng, 0, 400);
        look(rig, view_from(x, z, 1));
        rig_frames(rig, rng_below(&rng, 3));
        if (step % 8)
            continue;
        rig_settle(rig);
        for (int k = 0; k < KINDS; k++) {
            float nearest = INFINITY, nearest_ahead = INFINITY;
            for (int i = 0; i < COPIES; i++) {
                float right = places[k][i].m[0][3] - x, ahead = places[k][i].m[2][3] - z;
                nearest = fminf(nearest, hypotf(right, ahead));
                if (ahead > fabsf(right))
                    nearest_ahead = fminf(nearest_ahead, hypotf(right, ahead));
            }
            berth_draws draws = berth_scene_draws(rig->context, scenes[k]);
            require(draws.transform_count == COPIES &&
                    draws.transforms[7].m[0][3] == places[k][7].m[0][3]);
            require(draws.count ? nearest < 30.1F : nearest_ahead > 29.9F);
        }
    }
    rig_destroy(rig);
}

static void a_view_can_ask_for_less_of_the_textures_or_none(void **state) {
    (void)state;
    const float weights[] = {0, 0.25F, BERTH_NO_TEXTURES};
    const uint32_t levels[] = {0, 2, 4};
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        rig *rig = rig_create((berth_desc){0});
        berth_scene scene = open_town(rig, (town){1, .textures = 1}, 1024, &streamed);
        berth_view views[] = {view_from(0.5F, -500, 1), view_from(0.5F, -4, 1)};
        views[1].texture_weight = weights[i];
        berth_set_views(rig->context, views, 2);
        assert_int_equal(settle(rig, scene).resident_meshes, 1);
        assert_int_equal(texture(rig, scene, 0).level, levels[i]);
        rig_destroy(rig);
    }
}

static void a_hosts_texture_streams_by_its_size_on_screen(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){.gpu_budget = 7 * MIB});
    rig->check_content = true;
    berth_texture tiles[] = {
        berth_texture_open(rig->context, rig_add_png(rig, "a.png", 1024, 1024)->name, NULL),
        berth_texture_open(rig->context, rig_add_png(rig, "b.png", 1024, 1024)->name, NULL),
        berth_texture_open(rig->context, "missing.png", NULL)};
    rig_settle(rig);
    assert_int_equal(rig->creates, 0);
    assert_error(berth_texture_query(rig->context, tiles[2]).error, BERTH_ERROR_NOT_FOUND,
                 "missing");

    const float sizes[][2] = {{200, 10}, {1000, 10}, {600, 1000}, {0, 1000}};
    const uint32_t levels[][2] = {{2, 4}, {0, 4}, {1, 0}, {1, 0}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for (int t = 0; t < 2; t++)
            berth_texture_want(rig->context, tiles[t], sizes[i][t]);
        rig_settle(rig);
        for (int t = 0; t < 2; t++)
            assert_int_equal(berth_texture_query(rig->context, tiles[t]).status.level,
                             levels[i][t]);
    }
    berth_texture_info info = berth_texture_query(rig->context, tiles[1]);
    assert_int_equal(info.shape.width, 1024);
    assert_int_equal(rig_drawable(rig, info.status.slot)->checksum,
                     rig_expected_checksum(rig, "b.png", NULL));
    for (size_t t = 0; t < COUNT_OF(tiles); t++)
        berth_texture_close(rig->context, tiles[t]);
    rig_settle(rig);
    assert_int_equal(rig_stats(rig).gpu_bytes, 0);
    rig_destroy(rig);
}

static void require_logged(rig *rig, const char *start) {
    if (strncmp(rig->last_warning, start, strlen(start)) != 0)
        fail_msg("expected '%s' in the log, not '%s'", start, rig->last_warning);
    rig->last_warning[0] = 0;
}

static void a_misused_call_is_named_in_the_log_and_ignored(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){0});
    berth_context *context = rig->context;
    berth_scene scene = open_town(rig, (town){1}, 0, NULL);
    settle(rig, scene);
    berth_transform broken[] = {moved_to(1, 1), moved_to(NAN, 0), moved_to(0, -INFINITY)};
    require(!berth_scene_place_copies(context, scene, broken, 2));
    require_logged(rig, "berth_scene_place_copies: ignored, as a transform is not finite");
    berth_scene_place(context, scene, &broken[2]);
    require_logged(rig, "berth_scene_place: ignored, as a transform is not finite");
    require(berth_scene_draws(context, scene).transform.m[0][3] == 0);
    berth_acknowledge(context, 0, false);
    require_logged(rig, "berth_acknowledge: ignored, as the ticket");
    look(rig, view_from(NAN, 0, 1));
    require_logged(rig, "berth_set_views: ignored");
    assert_int_equal(settle(rig, scene).resident_meshes, 1);

    // Answers from a lost device, and handles that stand for nothing, are no misuse.
    rig_lose_device(rig);
    berth_acknowledge(context, 0, false);
    berth_scene_close(context, (berth_scene){0});
    berth_scene_close(context, scene);
    assert_string_equal(rig->last_warning, "");
    for (int i = 0; i < 1000; i++)
        berth_scene_close(context, scene);
    require_logged(rig, "berth_scene_close: ignored, as the handle is closed");
    assert_int_equal(rig->warnings, 100);
    rig_destroy(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opens_of_one_file_take_the_memory_of_one),
        cmocka_unit_test(a_run_of_loads_opens_its_file_seldom_and_leaves_it_closed),
        cmocka_unit_test(each_instance_has_its_own_policy_and_radius),
        cmocka_unit_test(opening_anew_gets_what_has_changed),
        cmocka_unit_test(an_atlas_that_many_props_embed_is_one_texture),
        cmocka_unit_test(images_that_differ_in_one_byte_stay_apart),
        cmocka_unit_test(what_is_near_any_copy_is_loaded),
        cmocka_unit_test(a_view_can_ask_for_less_of_the_textures_or_none),
        cmocka_unit_test(a_hosts_texture_streams_by_its_size_on_screen),
        cmocka_unit_test(a_misused_call_is_named_in_the_log_and_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
