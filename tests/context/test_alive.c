// Under a game's ordinary use nothing starves, hangs or thrashes.
#include "base/arith.h"
#include "context/viewing.h"
#include "source/files.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// It takes several updates to plan, and from the middle wants more than 6 MiB.
static const town city = {50, .vertices = 300, .textures = 40};
static const berth_view in_the_city = {.position = {98, 2, 98}, .forward = {0, 0, 1}};

static berth_opaque want_opaque(rig *rig, uint64_t bytes, berth_need need) {
    berth_opaque opaque = berth_opaque_add(rig->context, "opaque", bytes, NULL);
    berth_opaque_want(rig->context, opaque, need, 255);
    return opaque;
}

static berth_group open_group(rig *rig, uint32_t count, uint32_t side) {
    berth_picture pictures[16];
    for (uint32_t i = 0; i < count; i++)
        pictures[i] =
            (berth_picture){rig_add_png(rig, (char[]){(char)('a' + i), 0}, side, side)->name};
    return berth_group_open(rig->context, pictures, count);
}

static void closing_a_scene_in_every_frame_starves_no_other(void **state) {
    (void)state;
    uint32_t meshes[2];
    for (int churn = 0; churn < 2; churn++) {
        rig *rig = rig_create((berth_desc){0});
        berth_scene scene = open_town(rig, city, 64, NULL), small = {0};
        rig_add_town(rig, "small.glb", (town){1}, 0);
        look(rig, in_the_city);
        for (int frame = 0; frame < 30; frame++) {
            berth_scene_close(rig->context, small);
            small = churn ? berth_scene_open(rig->context, "small.glb", NULL) : (berth_scene){0};
            rig_frame(rig);
        }
        meshes[churn] = berth_scene_query(rig->context, scene).resident_meshes;
        rig_destroy(rig);
    }
    require(meshes[0] > 500);
    assert_int_equal(meshes[1], meshes[0]);
}

static void far_props_do_not_crowd_out_near_ones(void **state) {
    (void)state;
    enum {
        PROPS = 400
    };
    for (int with_radius = 0; with_radius < 2; with_radius++) {
        rig *rig = rig_create((berth_desc){.gpu_budget = 12 * MIB});
        berth_scene props[PROPS];
        for (int i = 0; i < PROPS; i++) {
            char name[24];
            snprintf(name, sizeof name, "%d.glb", i);
            rig_add_town(rig, name, (town){1, .vertices = 3000}, 0);
            props[i] =
                open_at(rig, name, &(berth_scene_desc){.unload_radius = with_radius ? 200 : 0}, 0,
                        (float)i * 10);
        }
        rig_settle(rig);
        look(rig, view_from(0.5F, (PROPS - 19) * 10 - 5, 1));
        rig_settle(rig);
        for (int i = 0; i < PROPS; i++) {
            uint32_t resident = berth_scene_query(rig->context, props[i]).resident_meshes;
            require(i < PROPS - 19 || resident);
        }
        if (with_radius)
            assert_in_range(rig_stats(rig).resident_buffers, 19, 40);
        rig_destroy(rig);
    }
}

static void one_update_for_each_wake_is_enough(void **state) {
    (void)state;
    for (uint32_t kind = 0; kind < 4; kind++) {
        rig *rig = rig_create((berth_desc){.threads = kind % 2 * 2, .upload_per_frame = 100000});
        rig->lag = rig->destroy_lag = kind / 2 * 2;
        berth_scene scene = open_town(rig, (town){30, .textures = 2}, 256, NULL);
        look(rig, view_from(58, -80, 1));
        rig_settle_on_wakes(rig);
        assert_int_equal(berth_scene_query(rig->context, scene).resident_meshes, 900);
        berth_picture picture = {rig_add_png(rig, "a.png", 600, 600)->name};
        berth_show_pictures(rig->context, &picture, 1);
        rig_settle_on_wakes(rig);
        require(berth_picture_query(rig->context, &picture).slot);
        rig_destroy(rig);
    }
}

static void all_arrives_after_a_brief_read_error(void **state) {
    (void)state;
    for (uint32_t start = 0; start < 5; start++) {
        rig *rig = rig_create((berth_desc){0});
        berth_scene scene = open_town(rig, (town){30, .textures = 3}, 64, &preloaded);
        berth_picture picture = {rig_add_png(rig, "a.png", 60, 60)->name};
        berth_show_pictures(rig->context, &picture, 1);
        rig_frames(rig, start);
        rig->reads_fail = true;
        rig_frames(rig, 6);
        rig->reads_fail = false;
        berth_scene_status status = settle(rig, scene);
        require(status.resident_meshes == 900 && status.resident_textures == 3 && !status.error);
        require(berth_picture_query(rig->context, &picture).slot && !rig->warnings);
        rig_destroy(rig);
    }
}

static void a_long_read_error_is_reported_and_tried_ever_less_often(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){0});
    berth_scene scene = open_town(rig, (town){1}, 0, &streamed);
    settle(rig, scene);
    rig->reads_fail = true;
    look(rig, view_from(0.5F, -5, 1));
    assert_error(settle(rig, scene).error, BERTH_ERROR_IO, "town.glb");
    rig_frames(rig, 1000);
    assert_in_range(rig_count_events(rig, BERTH_EVENT_JOB, "m0", NULL), 7, 10);
    assert_int_equal(rig->warnings, 1);

    rig->reads_fail = false;
    rig->now_ns += UINT64_C(40000000000);
    berth_scene_status status = settle(rig, scene);
    require(status.resident_meshes == 1 && !status.error);
    rig_destroy(rig);
}

static void a_damaged_file_is_tried_once(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){0});
    berth_scene scene = open_town(rig, (town){1, .textures = 1}, 64, NULL);
    rig->files[1].bytes[rig->files[1].size - 20] ^= 1;
    assert_error(settle(rig, scene).error, BERTH_ERROR_CORRUPT, "t0.png");
    rig_frames(rig, 200);
    assert_int_equal(rig_count_events(rig, BERTH_EVENT_JOB, "t0.png", NULL), 1);
    rig_destroy(rig);
}

static void a_group_ends_although_the_camera_drifts(void **state) {
    (void)state;
    for (uint32_t pictures = 1; pictures <= 16; pictures *= 16) {
        rig *rig = rig_create((berth_desc){.gpu_budget = 8 * MIB});
        open_town(rig, city, 128, NULL);
        want_opaque(rig, 4 * MIB, BERTH_NEED_PINNED);
        berth_group group = open_group(rig, pictures, pictures > 1 ? 256 : 1024);
        berth_view view = in_the_city;
        do {
            require(rig->frame < 60);
            view.position[0] += 0.01F;
            look(rig, view);
            rig_frame(rig);
        } while (berth_group_query(rig->context, group).state == BERTH_GROUP_LOADING);
        assert_int_equal(berth_group_query(rig->context, group).state, BERTH_GROUP_CANNOT_FIT);
        rig_destroy(rig);
    }
}

static void a_group_that_cannot_fit_blocks_no_scene(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){.gpu_budget = 6 * chain_bytes(512, 512)});
    berth_group group = open_group(rig, 16, 512);
    rig_settle(rig);
    assert_int_equal(berth_group_query(rig->context, group).ready, 6);
    assert_int_equal(settle(rig, open_town(rig, (town){1, .vertices = 3}, 0, NULL)).resident_meshes,
                     1);
    assert_int_equal(berth_group_query(rig->context, group).state, BERTH_GROUP_CANNOT_FIT);
    rig_destroy(rig);
}

static void nothing_is_evicted_for_what_cannot_fit(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){.gpu_budget = 8 * MIB, .gpu.can_copy = true});
    berth_scene scene = open_town(rig, (town){2, .textures = 1}, 1024, &streamed);
    look(rig, view_from(0.5F, -1, 1));
    settle(rig, scene);
    look(rig, view_from(0.5F, -300, 1));
    settle(rig, scene);
    uint64_t loads = rig_stats(rig).loads;
    want_opaque(rig, 10 * MIB, BERTH_NEED_NOW);
    require(settle(rig, scene).resident_meshes == 4 && texture(rig, scene, 0).level == 0);
    require(!rig_stats(rig).evictions && rig_stats(rig).loads == loads);
    rig_destroy(rig);
}

static void a_picture_is_ready_only_at_its_own_level(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){0});
    berth_scene scene = open_town(rig, (town){1, .textures = 1}, 1024, &streamed);
    look(rig, view_from(0.5F, -500, 1));
    settle(rig, scene);
    assert_int_equal(texture(rig, scene, 0).level, 4);
    rig->lag = 2;
    berth_picture picture = {"t0.png"};
    berth_show_pictures(rig->context, &picture, 1);
    while (berth_picture_query(rig->context, &picture).state == BERTH_PICTURE_LOADING)
        rig_frame(rig);
    uint32_t slot = berth_picture_query(rig->context, &picture).slot;
    assert_int_equal(rig_drawable(rig, slot)->desc.shape.width, 1024);
    assert_int_equal(texture(rig, scene, 0).slot, slot);
    rig_destroy(rig);
}

static void slides_are_warm_beside_a_scene_that_wants_everything(void **state) {
    (void)state;
    enum {
        SLIDES = 12
    };
    rig *rig = rig_create((berth_desc){.gpu_budget = 4 * MIB, .gpu.can_copy = true});
    open_town(rig, city, 128, NULL);
    berth_picture slides[SLIDES];
    for (int i = 0; i < SLIDES; i++)
        slides[i] = (berth_picture){rig_add_png(rig, (char[]){(char)('a' + i), 0}, 256, 256)->name};
    berth_view view = in_the_city;
    for (size_t i = 0; i < SLIDES; i++) {
        rig_sample(rig, 16384, 8192, 500);
        berth_show_pictures(rig->context, &slides[i], 1);
        berth_hint_pictures(rig->context, &slides[i + 1], SLIDES - i - 1);
        require(!i || berth_picture_query(rig->context, &slides[i]).slot);
        for (int frame = 0; frame < 20; frame++) {
            view.position[2] += 0.1F;
            look(rig, view);
            rig_frame(rig);
        }
    }
    require(rig_stats(rig).shortfall_bytes > 2 * MIB);
    rig_destroy(rig);
}

static void progress_is_1_when_all_that_fits_and_can_be_read_is_there(void **state) {
    (void)state;
    const uint64_t budgets[] = {64 * MIB, MIB};
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        rig *rig = rig_create((berth_desc){.gpu_budget = budgets[i], .upload_per_frame = 100000});
        rig->lag = 1;
        town town = {8, .textures = 8, .uv_span = 0.25F};
        berth_scene scene = open_town(rig, town, 512, &streamed);
        rig->files[1].bytes[rig->files[1].size - 20] ^= 1;
        require(settle(rig, scene).progress == 0);
        look(rig, view_from(14, -6, 1));
        uint32_t partial_frames = 0;
        for (float progress; (progress = berth_scene_query(rig->context, scene).progress) < 1;) {
            require(rig->frame < 1000);
            partial_frames += progress > 0.1F && progress < 0.9F;
            rig_frame(rig);
        }
        uint64_t loads = rig_stats(rig).loads;
        berth_scene_status status = settle(rig, scene);
        require(partial_frames > 3 && status.resident_textures == 7 && status.progress == 1);
        assert_int_equal(rig_stats(rig).loads, loads);
        rig_destroy(rig);
    }
}

static void a_texture_larger_than_the_preparation_limit_comes_whole(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){.gpu_budget = 48 * MIB, .preparation_limit = 12 * MIB});
    berth_scene scene =
        open_town(rig, (town){1, .textures = 1}, 2048, &(berth_scene_desc){BERTH_PRESET_FULL_LOAD});
    const berth_profile *profile = settle(rig, scene).profile;
    assert_int_equal(rig_stats(rig).uploaded_bytes,
                     profile->geometry_bytes + profile->texture_bytes);
    rig_destroy(rig);
}

// The plane is 8 km across, with as many texels to the metre as a 4,096 texture every 2 m.
static void the_ground_is_sharp_underfoot_and_coarse_from_high_up(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){0});
    town ground = {1, .textures = 1, .uv_span = 16000};
    berth_scene scene = open_town(rig, ground, 1024, &streamed);
    berth_scene_place(
        rig->context, scene,
        &(berth_transform){{{8000, 0, 0, -4000}, {0, 0.01F, 0, 0}, {0, 0, 8000, -4000}}});
    look(rig, (berth_view){.position = {0, 1.7F, 0}, .forward = {0, -0.3F, 1}});
    settle(rig, scene);
    require(texture(rig, scene, 0).level == 0 && texture(rig, scene, 0).wanted_level == 0);
    look(rig, (berth_view){.position = {0, 300, 0}, .forward = {0, -0.3F, 1}});
    settle(rig, scene);
    assert_int_equal(texture(rig, scene, 0).wanted_level, 4);
    rig_destroy(rig);
}

// With one step of work in each update.
static void a_level_of_high_priority_loads_as_fast_while_props_open(void **state) {
    (void)state;
    uint64_t frames[2];
    for (int with_props = 0; with_props < 2; with_props++) {
        rig *rig = rig_create((berth_desc){.time_slice_us = 1});
        rig->tick_ns = 1000;
        for (int i = 0; i < with_props * 100; i++) {
            char name[24];
            snprintf(name, sizeof name, "%d.glb", i);
            rig_add_town(rig, name, (town){1}, 0);
            berth_scene_open(rig->context, name, NULL);
        }
        berth_scene level = open_town(rig, (town){2}, 0, &(berth_scene_desc){.priority = 100});
        while (berth_scene_query(rig->context, level).resident_meshes < 4)
            rig_frame(rig);
        frames[with_props] = rig->frame;
        rig_destroy(rig);
    }
    assert_int_equal(frames[1], frames[0]);
}

// Five turns, among blocks whose textures want several times the budget.
static void turning_decodes_no_texture_again_and_again(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){.gpu_budget = 2 * MIB});
    berth_scene scene =
        open_town(rig, (town){10, .vertices = 300, .textures = 100}, 256, &streamed);
    for (int frame = 0; frame < 1200; frame++) {
        float angle = (float)frame * 1.5F * (float)M_PI / 180;
        look(rig, (berth_view){.position = {18.5F, 1, 18.5F}, {sinf(angle), 0, cosf(angle)}});
        rig_frame(rig);
    }
    for (int i = 0; i < 100; i++) {
        char name[24];
        snprintf(name, sizeof name, "t%d.png", i);
        assert_in_range(rig_count_events(rig, BERTH_EVENT_JOB, name, NULL), 1, 5);
    }
    // Once it has stopped, what it looks at gets the room.
    uint64_t loads = rig_stats(rig).loads;
    require(settle(rig, scene).coverage == 1 && rig_stats(rig).loads > loads);
    rig_destroy(rig);
}

// A distant crowd makes a round take hundreds of updates, in which the camera passes many blocks.
static void what_the_camera_comes_to_is_exact_although_rounds_are_long(void **state) {
    (void)state;
    enum {
        SIDE = 40,
        FRAMES = 560,
        FRAMES_PER_BLOCK = 16
    };
    static berth_transform copies[1500];
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        copies[i] = moved_to(0, 400);
    rig *rig = rig_create((berth_desc){.gpu_budget = 2 * MIB});
    berth_scene scene = open_town(rig, (town){SIDE, .vertices = 900}, 0, &streamed);
    rig_add_town(rig, "crowd.glb", (town){32, .meshes = 1}, 0);
    berth_scene crowd = berth_scene_open(rig->context, "crowd.glb", &streamed);
    assert_true(berth_scene_place_copies(rig->context, crowd, copies, COUNT_OF(copies)));
    const float x = SIDE * TOWN_SPACING / 2.0F + 2;
    look(rig, view_from(x, 0, 1));
    rig_settle(rig);

    uint32_t coarse_frames = 0;
    for (uint32_t frame = 1; frame <= FRAMES; frame++) {
        look(rig, view_from(x, (float)frame * TOWN_SPACING / FRAMES_PER_BLOCK, 1));
        rig_frame(rig);
        uint32_t next_row = frame / FRAMES_PER_BLOCK + 1;
        const berth_draw *draw = find_draw(rig, scene, next_row * SIDE + SIDE / 2);
        assert_non_null(draw);
        coarse_frames += draw->error > 0;
    }
    assert_in_range(coarse_frames, 0, FRAMES / 10);
    settle(rig, scene);
    rig_destroy(rig);
}

static void what_is_wanted_does_not_depend_on_the_budget(void **state) {
    (void)state;
    uint64_t wanted[2][100];
    for (int large = 0; large < 2; large++) {
        rig *rig = rig_create((berth_desc){.gpu_budget = large ? 64 * MIB : MIB});
        settle(rig, open_town(rig, (town){20, .vertices = 300, .textures = 40}, 128, &streamed));
        for (size_t frame = 0; frame < COUNT_OF(wanted[0]); frame++) {
            look(rig, view_from(38, (float)frame * 0.4F, 1));
            rig_settle(rig);
            wanted[large][frame] = rig_stats(rig).wanted_bytes;
        }
        rig_destroy(rig);
    }
    require(wanted[0][50] > 2 * MIB);
    assert_memory_equal(wanted[0], wanted[1], sizeof wanted[0]);

    rig *rig = rig_create((berth_desc){0});
    berth_hint_pictures(rig->context, &(berth_picture){rig_add_png(rig, "a", 64, 64)->name}, 1);
    rig_settle(rig);
    assert_int_equal(rig_stats(rig).wanted_bytes, chain_bytes(64, 64));
    rig_destroy(rig);
}

static void costs_follow_the_new_device(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){.gpu_budget = 2 * MIB, .gpu.measure = rig_measure});
    berth_scene scene = open_town(rig, (town){2, .textures = 2}, 100, NULL);
    berth_picture shown = {rig_add_png(rig, "a.png", 10, 10)->name};
    berth_picture hinted = {rig_add_png(rig, "b.png", 10, 10)->name};
    berth_show_pictures(rig->context, &shown, 1);
    berth_hint_pictures(rig->context, &hinted, 1);
    rig_sample(rig, 16384, 8192, 500);
    settle(rig, scene);
    rig->padding = MIB / 8;
    rig_lose_device(rig);
    settle(rig, scene);
    berth_stats stats = rig_stats(rig);
    assert_int_equal(stats.gpu_bytes, MIB);
    assert_int_equal(stats.wanted_bytes, MIB);
    assert_int_equal(stats.warm_bytes, MIB / 8);
    rig_destroy(rig);
}

// The test takes the turn, as a parse on another thread would. An update does the work here, so one
// that waited would never return.
static void a_large_parse_waits_its_turn_without_holding_a_worker(void **state) {
    (void)state;
#ifndef BERTH_HAS_ASSIMP
    skip();
#endif
    berth_memory_sample machine;
    require(berth_memory_measure(&machine, NULL));
    size_t size = (size_t)(machine.available_bytes / 4096);
    void *zeros = calloc(size, 1);
    rig *rig = rig_create((berth_desc){0});
    berth_scene large =
        berth_scene_open(rig->context, rig_add_file(rig, "a.zae", zeros, size)->name, NULL);
    free(zeros);
    berth_scene small = open_town(rig, (town){1}, 0, NULL);
    os_mutex *turn = &files_whole_parses(berth_context_files(rig->context))->turn;
    os_mutex_lock(turn);
    rig_frames(rig, 100);
    assert_int_equal(berth_scene_query(rig->context, large).state, BERTH_SCENE_OPENING);
    assert_int_equal(berth_scene_query(rig->context, small).resident_meshes, 1);
    os_mutex_unlock(turn);
    assert_error(settle(rig, large).error, BERTH_ERROR_CORRUPT, "a.zae");
    rig_destroy(rig);
}

// A host whose memory comes in blocks, each as large as the budget can spare.
static void room_that_comes_and_goes_with_a_block_is_not_given_out(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 24; seed++) {
        rng rng = {seed};
        uint64_t block = 20000 + rng_below(&rng, 200000), held = 0;
        rig *rig = rig_create((berth_desc){.gpu_budget = MIB + rng_below(&rng, MIB)});
        open_town(rig, (town){8, .vertices = 1000 + rng_below(&rng, 1000), .textures = 8}, 256,
                  &streamed);
        look(rig, view_from(14, -3, 1));
        do {
            require(rig->frame < 300);
            rig_frame(rig);
            berth_stats stats = rig_stats(rig);
            uint64_t used = stats.gpu_bytes - stats.slack_bytes;
            held = MIN(div_up(used, block) * block, stats.budget_bytes);
            berth_set_slack(rig->context, held - used);
        } while (!berth_settled(rig->context));
        require(rig->live_bytes + 2 * block >= rig_stats(rig).budget_bytes * 15 / 16);
        rig_destroy(rig);
    }
}

// Neither the old level nor its replacement may be missing, though both together do not fit.
static void a_level_that_fits_only_without_the_old_one_arrives(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){.gpu_budget = chain_bytes(1024, 1024) + MIB / 4});
    berth_scene scene = open_town(rig, (town){1, .textures = 1}, 1024, &streamed);
    look(rig, view_from(0.5F, -8, 1));
    settle(rig, scene);
    assert_int_equal(texture(rig, scene, 0).level, 1);
    look(rig, view_from(0.5F, -1, 1));
    do {
        rig_frame(rig);
        require(texture(rig, scene, 0).slot && rig->frame < 100);
    } while (!berth_settled(rig->context));
    assert_int_equal(texture(rig, scene, 0).level, 0);
    rig_destroy(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closing_a_scene_in_every_frame_starves_no_other),
        cmocka_unit_test(far_props_do_not_crowd_out_near_ones),
        cmocka_unit_test(one_update_for_each_wake_is_enough),
        cmocka_unit_test(all_arrives_after_a_brief_read_error),
        cmocka_unit_test(a_long_read_error_is_reported_and_tried_ever_less_often),
        cmocka_unit_test(a_damaged_file_is_tried_once),
        cmocka_unit_test(a_group_ends_although_the_camera_drifts),
        cmocka_unit_test(a_group_that_cannot_fit_blocks_no_scene),
        cmocka_unit_test(nothing_is_evicted_for_what_cannot_fit),
        cmocka_unit_test(a_picture_is_ready_only_at_its_own_level),
        cmocka_unit_test(slides_are_warm_beside_a_scene_that_wants_everything),
        cmocka_unit_test(progress_is_1_when_all_that_fits_and_can_be_read_is_there),
        cmocka_unit_test(a_texture_larger_than_the_preparation_limit_comes_whole),
        cmocka_unit_test(the_ground_is_sharp_underfoot_and_coarse_from_high_up),
        cmocka_unit_test(a_level_of_high_priority_loads_as_fast_while_props_open),
        cmocka_unit_test(turning_decodes_no_texture_again_and_again),
        cmocka_unit_test(what_the_camera_comes_to_is_exact_although_rounds_are_long),
        cmocka_unit_test(what_is_wanted_does_not_depend_on_the_budget),
        cmocka_unit_test(costs_follow_the_new_device),
        cmocka_unit_test(a_large_parse_waits_its_turn_without_holding_a_worker),
        cmocka_unit_test(room_that_comes_and_goes_with_a_block_is_not_given_out),
        cmocka_unit_test(a_level_that_fits_only_without_the_old_one_arrives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
