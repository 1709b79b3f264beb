#include "script.h"
#include "strict_device.h"
#include "support/pictures.h"
#include "vulkan_rig.h"

#include "base/arith.h"

#include <stdlib.h>
#include <string.h>

static vulkan_rig open_with(berth_vulkan_desc desc, uint64_t budget) {
    berth_error error;
    vulkan_rig vk = vulkan_rig_open(desc, &error);
    require_ok(vk.adapter, error);
    script_start(&vk.rig.gpu, budget);
    return vk;
}

static vulkan_rig open_strict(uint64_t budget) {
    return open_with(strict_device_over(vulkan_host()), budget);
}

static void every_shape_reads_back(void **state) {
    (void)state;
    vulkan_rig vk = open_strict(0);
    assert_true(vk.rig.gpu.separate_memory);
    check_every_shape(&vk.rig, true);
    vulkan_rig_close(&vk);

    berth_vulkan_desc elsewhere = vulkan_host();
    elsewhere.draw_families = &elsewhere.queue_family;
    elsewhere.draw_family_count = 1;
    elsewhere.cube_arrays = false;
    vk = open_with(elsewhere, 0);
    check_every_shape(&vk.rig, false);
    vulkan_rig_close(&vk);
}

static void a_picture_reads_back_and_shrinks(void **state) {
    (void)state;
    berth_vulkan_desc desc = vulkan_host();
    desc.staging_bytes = 300001;
    vulkan_rig vk = open_with(desc, 0);
    check_real_picture(&vk.rig);
    vulkan_rig_close(&vk);
}

static void real_models_read_back(void **state) {
    (void)state;
    if (!corpus_folder())
        skip();
    vulkan_rig vk = open_with(vulkan_host(), 0);
    check_corpus(&vk.rig);
    vulkan_rig_close(&vk);
}

static void sync_once(vulkan_rig *vk) {
    berth_error error;
    require_ok(vk->rig.sync(&vk->rig, SCRIPT, &error), error);
}

static void nothing_is_acknowledged_before_its_fence(void **state) {
    (void)state;
    vulkan_rig vk = open_strict(BERTH_MIB);
    strict.late_fences = 100;
    for (int frame = 0; frame < 20; frame++) {
        script_load(buffer_of(100));
        sync_once(&vk);
    }
    assert_int_equal(script.unacknowledged, 40);
    strict.late_fences = 0;
    script_run(&vk.rig);
    assert_int_equal(rig_check_contents(&vk.rig), 20);
    vulkan_rig_close(&vk);
}

// With `waiting` batches in flight. Returns how many more a sync that fills staging submits.
static uint32_t submits_for_full_staging(uint32_t waiting) {
    berth_vulkan_desc desc = strict_device_over(vulkan_host());
    desc.staging_bytes = BERTH_MIB;
    vulkan_rig vk = open_with(desc, 256 * BERTH_MIB);
    strict.late_fences = 100;
    for (uint32_t i = 0; i < waiting; i++) {
        script_load(buffer_of(100));
        sync_once(&vk);
    }
    assert_int_equal(strict.submits, waiting);
    for (int i = 0; i < 30; i++)
        script_load(buffer_of(32768));
    sync_once(&vk);
    uint32_t submits = strict.submits - waiting;
    strict.late_fences = 0;
    script_run(&vk.rig);
    assert_int_equal(rig_check_contents(&vk.rig), waiting + 30);
    vulkan_rig_close(&vk);
    return submits;
}

static void staging_comes_back_in_quarters_as_far_as_there_are_batches(void **state) {
    (void)state;
    assert_int_equal(submits_for_full_staging(0), 4);
    assert_int_equal(submits_for_full_staging(10), 2);
    assert_int_equal(submits_for_full_staging(11), 1);
}

static bool count_create(void *user, void *resource) {
    return resource && ++*(int *)user;
}

static void count_destroy(void *user, void *resource) {
    require(resource);
    --*(int *)user;
}

static void destroys_wait_for_the_hosts_frames(void **state) {
    (void)state;
    int alive = 0;
    berth_vulkan_desc desc = strict_device_over(vulkan_host());
    desc.opaque = (berth_opaque_handler){count_create, count_destroy, &alive};
    vulkan_rig vk = open_with(desc, BERTH_MIB);
    uint32_t slots[] = {script_load(texture_of((berth_shape){.width = 64, .height = 64})),
                        script_load((berth_resource_desc){BERTH_RESOURCE_OPAQUE, 9, .user = &vk}),
                        script_load((berth_resource_desc){BERTH_RESOURCE_OPAQUE, 9})};
    script_run(&vk.rig);
    assert_int_equal(script.failures, 1);

    berth_vulkan_frames(vk.adapter, 7, 4);
    for (int i = 0; i < 3; i++)
        script_destroy(slots[i]);
    for (uint64_t finished = 4; finished <= 7; finished++) {
        assert_true(alive == 1 && strict.device_bytes > 0 && script.unacknowledged >= 2);
        berth_vulkan_frames(vk.adapter, finished + 3, finished);
        sync_once(&vk);
        berth_vulkan_wait(vk.adapter, 1000);
    }
    assert_true(alive == 0 && strict.device_bytes == 0 && script.unacknowledged == 0);
    assert_int_equal(berth_vulkan_get(vk.adapter, slots[0]).id, 0);
    vulkan_rig_close(&vk);
}

static berth_resource_desc random_resource(rng *rng, uint64_t most_bytes) {
    uint64_t bytes = MAX(most_bytes >> rng_below(rng, 6), 64);
    bytes = bytes / 2 + rng_below(rng, (uint32_t)bytes / 2);
    if (rng_below(rng, 5))
        return buffer_of(bytes);
    return texture_of((berth_shape){.width = 16, .height = (uint32_t)bytes / 80 + 2, .levels = 2});
}

static void destroy_any(rng *rng) {
    uint32_t slot;
    while (!mirrors[slot = rng_below(rng, MOST_SLOTS)].filled)
        continue;
    script_destroy(slot);
}

// As the engine does: admits what fits, and else evicts as much as would make room.
static void churn(vulkan_rig *vk, rng *rng, uint64_t most_bytes) {
    for (int i = 0; i < 64; i++) {
        berth_resource_desc desc = random_resource(rng, most_bytes);
        if (script.charged + script.slack + script_measure(&desc) > script.budget) {
            script_run(&vk->rig);
            for (int evicted = 0; evicted < 24; evicted++)
                destroy_any(rng);
            break;
        }
        script_load(desc);
    }
    // Some resources are destroyed, and others made, while a move is under way.
    sync_once(vk);
    berth_vulkan_wait(vk->adapter, 1000);
    sync_once(vk);
    destroy_any(rng);
    script_run(&vk->rig);
}

static void check_slack_under_churn(uint64_t seed, uint32_t late_fences) {
    const uint64_t budget = 8 * BERTH_MIB;
    vulkan_rig vk = open_strict(budget);
    strict.late_fences = late_fences;
    strict.rng = (rng){~seed};
    rng rng = {seed};
    uint64_t most_slack = 0;
    uint32_t most_allocations = 0;
    for (int round = 0; round < 160; round++) {
        churn(&vk, &rng, round < 100 ? 24 << 10 : 10 << 10);
        assert_int_equal(strict.device_bytes, script.charged + script.slack);
        most_slack = MAX(most_slack, script.slack);
        most_allocations = MAX(most_allocations, strict.allocations);
    }
    berth_vulkan_stats stats = berth_vulkan_get_stats(vk.adapter);
    size_t resources = rig_check_contents(&vk.rig);
    print_message("%zu resources, at most %u allocations and %.1f%% slack, %.1f MiB moved\n",
                  resources, most_allocations, 100.0 * (double)most_slack / (double)budget,
                  (double)stats.moved_bytes / BERTH_MIB);
    assert_true(script.failures == 0 && stats.moved_bytes > 0 && stats.slack_bytes == script.slack);
    assert_true(most_slack < budget / 20 && most_allocations < resources / 2);

    // Evicting nine in ten at random empties few blocks by itself.
    for (size_t i = 0; i < resources * 9 / 10; i++)
        destroy_any(&rng);
    script_run(&vk.rig);
    assert_true(script.slack < budget / 20);
    rig_check_contents(&vk.rig);
    vulkan_rig_close(&vk);
}

static void slack_stays_small_under_churn(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < 4; seed++)
        check_slack_under_churn(seed, seed * 20);
}

// Sizes that leave an end over in every block, which no packing can win back.
static void moves_come_to_an_end(void **state) {
    (void)state;
    vulkan_rig vk = open_with(vulkan_host(), 4 * BERTH_MIB);
    rng rng = {3};
    for (int round = 0; round < 12; round++) {
        while (script.charged + script.slack < script.budget * 7 / 8)
            script_load(buffer_of(6000 + 700 * rng_below(&rng, 4)));
        script_run(&vk.rig);
        for (int i = 0; i < 40; i++)
            destroy_any(&rng);
        script_run(&vk.rig);
    }
    assert_true(berth_vulkan_get_stats(vk.adapter).moved_bytes > 0);
    vulkan_rig_close(&vk);
}

static void one_allocation_serves_a_backlog_with_nothing_to_spare(void **state) {
    (void)state;
    for (uint64_t granularity = 1024; granularity <= 65536; granularity *= 64) {
        berth_vulkan_desc desc = strict_device_over(vulkan_host());
        strict.granularity = granularity;
        vulkan_rig vk = open_with(desc, 64 * BERTH_MIB);
        for (uint32_t i = 0; i < 300; i++)
            script_load(i % 3 ? buffer_of(1024)
                              : texture_of((berth_shape){.width = 8, .height = 8}));
        script.charged = script.budget; // the rest is taken
        uint32_t before = strict.allocations;
        sync_once(&vk);
        assert_int_equal(strict.allocations - before, granularity == 1024 ? 1 : 2);
        script_run(&vk.rig);
        assert_int_equal(strict.allocations - before, granularity == 1024 ? 1 : 2);
        assert_int_equal(rig_check_contents(&vk.rig), 300);
        vulkan_rig_close(&vk);
    }
}

static void large_resources_arrive_two_in_a_sync(void **state) {
    (void)state;
    vulkan_rig vk = open_strict(4 * BERTH_MIB);
    for (int i = 0; i < 7; i++)
        script_load(buffer_of(400 << 10));
    script_destroy(6);
    for (uint32_t sync = 1; sync <= 3; sync++) {
        sync_once(&vk);
        assert_int_equal(strict.allocations, 1 + 2 * sync);
    }
    script_run(&vk.rig);
    assert_int_equal(strict.device_bytes, 6 * (400 << 10));

    // What is still waiting goes with the adapter.
    for (int i = 0; i < 4; i++)
        script_load(buffer_of(400 << 10));
    sync_once(&vk);
    vulkan_rig_close(&vk);
}

static void a_lower_budget_gets_smaller_blocks(void **state) {
    (void)state;
    vulkan_rig vk = open_strict(256 * BERTH_MIB);
    for (int i = 0; i < 120; i++)
        script_load(buffer_of(60000));
    script_run(&vk.rig);
    script.former_budget = strict.device_bytes;
    script.budget = BERTH_MIB;
    for (uint32_t slot = 1; slot <= 120; slot++)
        if (slot % 10)
            script_destroy(slot);
    script_run(&vk.rig);
    assert_in_range(strict.device_bytes, 12 * 60000, BERTH_MIB);
    assert_int_equal(rig_check_contents(&vk.rig), 12);
    vulkan_rig_close(&vk);
}

static void measuring_seldom_asks_the_driver(void **state) {
    (void)state;
    vulkan_rig vk = open_strict(64 * BERTH_MIB);
    size_t before = strict.handles_destroyed;
    rng rng = {5};
    for (int i = 0; i < 100000; i++) {
        berth_shape shape = {.width = 4U << rng_below(&rng, 10),
                             .height = 4U << rng_below(&rng, 10)};
        berth_resource_desc desc = i % 2 ? buffer_of(rng_below(&rng, 1 << 20)) : texture_of(shape);
        assert_true(script_measure(&desc) >= desc.bytes);
    }
    assert_int_equal(strict.handles_destroyed - before, 100);

    // More shapes than are remembered, and a driver that pads only some buffers.
    for (uint32_t i = 0; i < 3000; i++) {
        berth_resource_desc desc =
            texture_of((berth_shape){.width = 1 + i % 50, .height = 1 + i / 50});
        script_measure(&desc);
    }
    strict.buffer_padding = 300;
    for (uint32_t i = 0; i < 200; i++)
        script_load(i % 2 ? buffer_of(1 + rng_below(&rng, 50000))
                          : texture_of((berth_shape){.width = 1 + i % 50, .height = 1 + i / 4}));
    script_run(&vk.rig);
    assert_int_equal(strict.device_bytes, script.charged + script.slack);
    assert_int_equal(rig_check_contents(&vk.rig), 200);
    vulkan_rig_close(&vk);
}

static void remember(void *user, berth_log_level level, const char *line) {
    (void)level;
    error_set(user, BERTH_ERROR_GPU, "%s", line);
}

static void what_the_device_cannot_take_fails_alone(void **state) {
    (void)state;
    berth_error logged = {0};
    berth_vulkan_desc desc = strict_device_over(vulkan_host());
    desc.host.log = (berth_log){remember, &logged};
    strict.most_allocations = 8;
    vulkan_rig vk = open_with(desc, 8 * BERTH_MIB);
    script_load(texture_of((berth_shape){.width = 1 << 17, .height = 1, .levels = 1}));
    script_run(&vk.rig);
    assert_error(&logged, BERTH_ERROR_GPU, "131072x1 rgba8 texture: the device does not take");
    for (int i = 0; i < 9; i++)
        script_load(buffer_of(800000));
    script_run(&vk.rig);
    assert_error(&logged, BERTH_ERROR_GPU, "no more allocations");
    assert_int_equal(rig_check_contents(&vk.rig), 6);
    vulkan_rig_close(&vk);
}

// False once the adapter says that it cannot go on.
static bool drain(vulkan_rig *vk) {
    berth_error error;
    do {
        if (!berth_vulkan_sync(vk->adapter, SCRIPT, &error)) {
            assert_error(&error, BERTH_ERROR_GPU, "out of device memory");
            return false;
        }
    } while (berth_vulkan_wait(vk->adapter, 1000) || script.unacknowledged);
    return true;
}

// Loads, shrinks, leaves gaps that are then closed, and unloads.
static void exercise(vulkan_rig *vk) {
    size_t refused_call = strict.refused_call;
    strict.refused_call = 0;
    script_start(&vk->rig.gpu, BERTH_MIB);
    uint32_t last = 0;
    for (int i = 0; i < 18; i++)
        last =
            script_load(i ? buffer_of(8000) : texture_of((berth_shape){.width = 4, .height = 2}));
    strict.refused_call = refused_call;
    if (!drain(vk))
        return;
    // A failed upload leaves the rest of its resource's commands to succeed.
    bool intact = script.failures == 0;
    for (uint32_t slot = 3; slot < last; slot++)
        script_destroy(slot);
    if (!drain(vk))
        return;
    if (intact)
        assert_int_equal(rig_check_contents(&vk->rig), 3);
    script_destroy(1);
    script_destroy(2);
    script_destroy(last);
    if (drain(vk))
        assert_true(strict.device_bytes == 0 && script.slack == 0);
}

static void every_refusal_is_survived(void **state) {
    (void)state;
    for (int by_host = 0; by_host < 2; by_host++) {
        for (size_t refusal = 1, calls = 1; refusal <= calls; refusal++) {
            watched_allocator watched = {.refuse = by_host ? refusal : 0};
            berth_vulkan_desc desc = strict_device_over(vulkan_host());
            desc.host = watched_host(&watched);
            desc.staging_bytes = 256 << 10;
            strict.refused_call = by_host ? 0 : refusal;
            berth_error error;
            vulkan_rig vk = vulkan_rig_open(desc, &error);
            if (vk.adapter)
                exercise(&vk);
            else
                assert_non_null(strstr(error.message, "memory"));
            vulkan_rig_close(&vk);
            assert_true(strict.allocations == 0 && watched.live_bytes == 0);
            size_t made = by_host ? watched.allocations : strict.calls;
            calls = MAX(made, vk.adapter ? calls : refusal + 1);
        }
    }
}

static void a_lost_device_is_replaced(void **state) {
    (void)state;
    encoded png = png_rgba((const uint8_t[]){9, 8, 7, 255}, 1, 1);
    const char *path = scratch_write("a.png", png.bytes, png.size);
    free(png.bytes);
    vulkan_rig lost = open_strict(0);
    berth_error error;
    berth_context *context =
        berth_create(&(berth_desc){.gpu = lost.rig.gpu, .unconfined = true}, &error);
    require_ok(context, error);
    berth_scene scene = berth_scene_open(context, path, NULL);
    strict.lost = true;
    for (int frame = 0; berth_vulkan_sync(lost.adapter, context, &error); frame++) {
        require(frame < 100);
        berth_update(context);
    }
    assert_error(&error, BERTH_ERROR_GPU, "the device is lost");

    vulkan_rig fresh = open_with(vulkan_host(), 0);
    require_ok(berth_reset_gpu(context, &fresh.rig.gpu, &error), error);
    vulkan_rig_close(&lost);
    rig_settle(&fresh.rig, context);
    assert_int_equal(berth_scene_query(context, scene).resident_textures, 1);
    assert_int_equal(rig_check_contents(&fresh.rig), 1);
    berth_destroy(context);
    vulkan_rig_close(&fresh);
}

static void the_budget_follows_the_driver(void **state) {
    (void)state;
    berth_vulkan_desc desc = strict_device_over(vulkan_host());
    desc.memory_budget = false;
    vulkan_rig vk = open_with(desc, BERTH_GIB);
    assert_int_equal(berth_vulkan_budget(vk.adapter), 900 * BERTH_MIB);
    vulkan_rig_close(&vk);

    desc.memory_budget = true;
    vk = open_with(desc, BERTH_GIB);
    script_load(buffer_of(2 * BERTH_MIB));
    script_run(&vk.rig);
    strict.heap_budget = 500 * BERTH_MIB;
    strict.heap_usage = 100 * BERTH_MIB;
    assert_int_equal(berth_vulkan_budget(vk.adapter), 350 * BERTH_MIB);
    strict.heap_budget = 50 * BERTH_MIB;
    assert_int_equal(berth_vulkan_budget(vk.adapter), 1);
    vulkan_rig_close(&vk);
}

static void a_wrong_description_is_refused(void **state) {
    (void)state;
    berth_error error;
    assert_null(berth_vulkan_create(NULL, &error));
    assert_error(&error, BERTH_ERROR_ARGUMENT, "vkGetInstanceProcAddr");
    berth_vulkan_desc desc = vulkan_host();
    desc.queue_family = 99;
    assert_null(berth_vulkan_create(&desc, &error));
    assert_error(&error, BERTH_ERROR_ARGUMENT, "queue family");
}

int main(void) {
    if (!vulkan_start())
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_reads_back),
        cmocka_unit_test(nothing_is_acknowledged_before_its_fence),
        cmocka_unit_test(staging_comes_back_in_quarters_as_far_as_there_are_batches),
        cmocka_unit_test(destroys_wait_for_the_hosts_frames),
        cmocka_unit_test(slack_stays_small_under_churn),
        cmocka_unit_test(moves_come_to_an_end),
        cmocka_unit_test(one_allocation_serves_a_backlog_with_nothing_to_spare),
        cmocka_unit_test(large_resources_arrive_two_in_a_sync),
        cmocka_unit_test(a_lower_budget_gets_smaller_blocks),
        cmocka_unit_test(measuring_seldom_asks_the_driver),
        cmocka_unit_test(what_the_device_cannot_take_fails_alone),
        cmocka_unit_test(every_refusal_is_survived),
        cmocka_unit_test(the_budget_follows_the_driver),
        cmocka_unit_test(a_wrong_description_is_refused),
        cmocka_unit_test(a_lost_device_is_replaced),
        cmocka_unit_test(a_picture_reads_back_and_shrinks),
        cmocka_unit_test(real_models_read_back),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return failures || vulkan_finish();
}
