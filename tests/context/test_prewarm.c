// Prewarming, on a supplied clock and supplied samples.
#include "base/arith.h"
#include "context/rig.h"

#include <stdio.h>
#include <string.h>

#define MIB BERTH_MIB

// A picture of this side costs 0.33 MiB, and about 0.9 MiB while it is prepared.
enum {
    SIDE = 256
};

typedef struct show {
    rig *rig;
    berth_picture pictures[200];
} show;

// The usual rules, scaled down so that each allowance is exactly `each` MiB on an easy machine.
static berth_desc allowing(uint64_t each) {
    return (berth_desc){
        .memory_rules = {.max_combined = 2 * each * MIB, .granule = 1, .min_combined = 1}};
}

static void easy_sample(show *show) {
    rig_sample(show->rig, 16384, 8192, 500);
}

static show start(berth_desc desc, int count, uint32_t side) {
    show show = {rig_create(desc)};
    for (int i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d.png", i);
        show.pictures[i].path = rig_add_png(show.rig, name, side, side)->name;
    }
    return show;
}

static void hint(show *show, int first, size_t count) {
    require(berth_hint_pictures(show->rig->context, show->pictures + first, count));
}

static void display(show *show, int first, size_t count) {
    require(berth_show_pictures(show->rig->context, show->pictures + first, count));
}

static berth_picture_status query(show *show, int i) {
    return berth_picture_query(show->rig->context, &show->pictures[i]);
}

// A letter for each picture's state.
static void assert_states(show *show, const char *expected) {
    char states[201] = {0};
    for (int i = 0; expected[i]; i++)
        states[i] = ".RL0DEXF"[query(show, i).state];
    assert_string_equal(states, expected);
}

static void a_picture_is_known_by_its_path_and_not_by_the_strings_address(void **state) {
    (void)state;
    show show = start((berth_desc){0}, 2, SIDE);
    berth_context *context = show.rig->context;
    char path[] = "0.png";
    berth_picture request = {path};
    require(berth_show_pictures(context, &request, 1));
    rig_settle(show.rig);
    assert_states(&show, "R.");
    assert_int_equal(berth_picture_query(context, &request).state, BERTH_PICTURE_READY);
    assert_int_equal(
        berth_picture_query(context, &(berth_picture){path, .usage = BERTH_USAGE_DATA}).state,
        BERTH_PICTURE_UNKNOWN);

    path[0] = '1';
    assert_int_equal(berth_picture_query(context, &request).state, BERTH_PICTURE_UNKNOWN);
    require(berth_show_pictures(context, &request, 1));
    rig_settle(show.rig);
    assert_states(&show, ".R");

    // It is freed, though two strings have found it.
    display(&show, 0, 0);
    rig_settle(show.rig);
    assert_states(&show, "..");
    assert_int_equal(berth_picture_query(context, &request).state, BERTH_PICTURE_UNKNOWN);
    rig_destroy(show.rig);
}

static void prewarming_is_off_without_a_fresh_sample(void **state) {
    (void)state;
    show show = start((berth_desc){0}, 2, SIDE);
    hint(&show, 0, 2);
    rig_settle(show.rig);
    assert_states(&show, "00");
    assert_int_equal(rig_stats(show.rig).peak_scratch_bytes, 0);

    easy_sample(&show);
    rig_settle(show.rig);
    assert_states(&show, "RR");
    display(&show, 0, 1);
    show.rig->now_ns += 2999999999;
    rig_settle(show.rig);
    assert_states(&show, "RR");
    show.rig->now_ns += 1;
    rig_settle(show.rig);
    assert_states(&show, "R0");
    assert_non_null(strstr(query(&show, 1).no_allowance_reason, "sample_memory"));
    assert_non_null(strstr(rig_stats(show.rig).no_allowance_reason, "sample_memory"));
    assert_int_equal(rig_stats(show.rig).gpu_bytes, chain_bytes(SIDE, SIDE));
    rig_destroy(show.rig);
}

static void a_4k_show_is_warm_on_a_2_gib_machine(void **state) {
    (void)state;
    show show = {rig_create((berth_desc){.gpu.separate_memory = true})};
    const char *names[] = {"a.png", "b.png", "c.png"};
    for (int i = 0; i < 3; i++)
        show.pictures[i].path = rig_add_png(show.rig, names[i], 3840, 2160)->name;
    show.rig->lag = 2;
    for (int i = 0; i < 3; i++) {
        rig_sample(show.rig, 2048, 1024, 200);
        display(&show, i, 1);
        hint(&show, i + 1, i < 2);
        assert_int_equal(query(&show, i).state, i ? BERTH_PICTURE_READY : BERTH_PICTURE_LOADING);
        rig_settle(show.rig);
    }
    berth_stats stats = rig_stats(show.rig);
    assert_int_equal(stats.allowance.preparation_bytes, 64 * MIB);
    assert_int_equal(stats.loads, 3);
    assert_in_range(stats.peak_preparation_bytes, 44236220, 52 * MIB);
    require(stats.peak_warm_bytes <= 64 * MIB);
    rig_destroy(show.rig);
}

// Everything that the engine allocates or charges for one picture, with the host at its slowest.
static void the_estimate_covers_the_true_peak(void **state) {
    (void)state;
    const uint32_t sides[] = {1, 16, 100, 700, 2048};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        show show = start((berth_desc){0}, 1, sides[i]);
        show.rig->lag = 20;
        display(&show, 0, 1);
        rig_frame(show.rig);
        // The queue and the tables are the context's, not the picture's: let them grow first.
        rig_settle(show.rig);
        display(&show, 0, 0);
        rig_settle(show.rig);
        display(&show, 0, 1);
        rig_frame(show.rig);
        size_t before = atomic_load(&show.rig->watched.live_bytes);
        show.rig->watched.peak_bytes = before;
        rig_settle(show.rig);
        berth_stats stats = rig_stats(show.rig);
        uint64_t peak =
            show.rig->watched.peak_bytes - before + stats.peak_staging_bytes + stats.peak_gpu_bytes;
        assert_in_range(query(&show, 0).peak_bytes, peak,
                        sides[i] >= 700 ? peak * 5 / 4 : UINT32_MAX);
        rig_destroy(show.rig);
    }
}

static void finished_pictures_wait_when_the_resident_allowance_is_full(void **state) {
    (void)state;
    show show = start(allowing(2), 12, SIDE);
    easy_sample(&show);
    hint(&show, 0, 12);
    rig_settle(show.rig);
    berth_stats stats = rig_stats(show.rig);
    uint64_t cost = chain_bytes(SIDE, SIDE), peak = query(&show, 0).peak_bytes;
    uint64_t waiting = (2 * MIB - peak) / cost + 1;
    assert_int_equal(stats.warm_bytes, 6 * cost);
    assert_int_equal(stats.preparation_bytes, waiting * cost);
    require(stats.peak_preparation_bytes <= 2 * MIB && stats.peak_gpu_bytes <= 4 * MIB);
    for (int i = 0; i < 12; i++)
        assert_int_equal(query(&show, i).state,
                         i < 6 + (int)waiting ? BERTH_PICTURE_READY : BERTH_PICTURE_DEFERRED);

    // One that waits goes as soon as it is no longer hinted; warm ones stay.
    hint(&show, 0, 6);
    rig_settle(show.rig);
    assert_states(&show, "RRRRRR......");
    assert_int_equal(rig_stats(show.rig).preparation_bytes, 0);
    rig_destroy(show.rig);
}

static void a_large_hint_is_deferred_and_not_read_again(void **state) {
    (void)state;
    show show = start(allowing(64), 3, SIDE);
    rig_file *large = rig_add_png(show.rig, "large.png", 2048, 2048);
    show.pictures[0].path = large->name;
    for (int i = 0; i < 3; i++) {
        rig_sample(show.rig, 2048, 400, 450);
        hint(&show, 0, 3);
        rig_settle(show.rig);
    }
    assert_states(&show, "DRR");
    size_t opens = large->opens;
    for (int i = 0; i < 20; i++) {
        rig_sample(show.rig, 2048, 400, 450);
        hint(&show, 0, 2 + (size_t)i % 2);
        rig_frames(show.rig, 2);
        require(berth_settled(show.rig->context));
    }
    assert_int_equal(large->opens, opens);

    for (int i = 0; i < 3; i++)
        easy_sample(&show);
    rig_settle(show.rig);
    assert_states(&show, "RRR");
    rig_destroy(show.rig);
}

static void a_sooner_hint_takes_the_place_of_a_later_one_that_waits(void **state) {
    (void)state;
    show show = start(allowing(1), 6, SIDE);
    easy_sample(&show);
    hint(&show, 1, 5);
    rig_settle(show.rig);
    assert_states(&show, ".RRRRD");
    hint(&show, 0, 6);
    rig_settle(show.rig);
    assert_states(&show, "RRRRDD");
    rig_destroy(show.rig);
}

static void eviction_takes_pictures_outside_the_window_then_the_least_recent(void **state) {
    (void)state;
    show show = start(allowing(1), 6, SIDE);
    easy_sample(&show);
    for (int i = 0; i < 4; i++) {
        display(&show, i, 1);
        rig_settle(show.rig);
    }
    assert_states(&show, "RRRR..");
    hint(&show, 0, 1);
    rig_settle(show.rig);
    for (int i = 4; i < 6; i++) {
        display(&show, i, 1);
        rig_settle(show.rig);
    }
    assert_states(&show, "R..RRR");
    rig_destroy(show.rig);
}

static void the_cache_of_tiny_pictures_is_bounded_by_the_allowance(void **state) {
    (void)state;
    show show = start(allowing(3), 0, 1);
    easy_sample(&show);
    for (int i = 1; i <= 1542; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d.png", i);
        show.pictures[0].path = rig_add_png(show.rig, name, 1, 1)->name;
        display(&show, 0, 1);
        rig_settle(show.rig);
    }
    assert_int_equal(rig_stats(show.rig).warm_bytes, 1536 * 4);
    show.pictures[0].path = "5.png";
    show.pictures[1].path = "6.png";
    assert_states(&show, ".R");
    rig_destroy(show.rig);
}

static void a_loss_sheds_at_once_and_only_a_rise_brings_pictures_back(void **state) {
    (void)state;
    show show = start((berth_desc){0}, 4, SIDE);
    easy_sample(&show);
    display(&show, 0, 1);
    hint(&show, 1, 3);
    rig_settle(show.rig);
    rig_sample(show.rig, 8192, 300, 400);
    rig_frame(show.rig);
    assert_states(&show, "R000");
    assert_int_equal(rig_stats(show.rig).resident_bytes, chain_bytes(SIDE, SIDE));
    for (int i = 1; i <= 3; i++) {
        easy_sample(&show);
        rig_settle(show.rig);
        assert_states(&show, i < 3 ? "R000" : "RRRR");
    }
    berth_trim(show.rig->context);
    rig_frame(show.rig);
    assert_states(&show, "R000");
    rig_destroy(show.rig);
}

static void what_a_lower_allowance_shed_stays_out_until_the_window_changes(void **state) {
    (void)state;
    berth_desc desc = allowing(2);
    desc.gpu.separate_memory = true;
    show show = start(desc, 6, SIDE);
    easy_sample(&show);
    hint(&show, 0, 5);
    rig_settle(show.rig);
    for (int i = 0; i < 5; i++) {
        rig_sample(show.rig, 16384, 8192, 2044);
        hint(&show, 0, 5);
        rig_settle(show.rig);
        assert_states(&show, "RRREE.");
    }
    hint(&show, 0, 6);
    rig_settle(show.rig);
    assert_states(&show, "RRRRDD");
    rig_destroy(show.rig);
}

static void our_own_pictures_in_the_process_figure_cause_no_reload(void **state) {
    (void)state;
    show show = {rig_create((berth_desc){0})};
    show.pictures[0].path = rig_add_png(show.rig, "4k.png", 3840, 2160)->name;
    hint(&show, 0, 1);
    // Samples fall in the middle of the load too.
    for (int i = 0; i < 120; i++) {
        berth_stats stats = rig_stats(show.rig);
        uint64_t own = (show.rig->live_bytes + stats.scratch_bytes + stats.staging_bytes) / MIB;
        rig_sample(show.rig, 2048, 1024 - own, 300 + own);
        rig_frames(show.rig, 2);
    }
    assert_states(&show, "R");
    berth_stats stats = rig_stats(show.rig);
    require(stats.loads == 1 && !stats.evictions && !stats.cancellations);
    rig_destroy(show.rig);
}

static void cancelled_work_stays_charged_until_it_lets_go(void **state) {
    (void)state;
    show show = start(allowing(16), 2, 1024);
    show.rig->stalled = true;
    easy_sample(&show);
    hint(&show, 0, 1);
    rig_frames(show.rig, 3);
    uint64_t peak = query(&show, 0).peak_bytes;
    require(2 * peak > 16 * MIB);
    hint(&show, 1, 1);
    rig_frames(show.rig, 10);
    assert_int_equal(rig_stats(show.rig).preparation_bytes, peak);
    assert_int_equal(show.rig->creates, 1);

    show.rig->stalled = false;
    rig_settle(show.rig);
    assert_states(&show, ".R");
    assert_int_equal(rig_stats(show.rig).cancellations, 1);
    assert_int_equal(rig_stats(show.rig).peak_preparation_bytes, peak);
    rig_destroy(show.rig);
}

static void a_cancelled_picture_uploads_nothing_more(void **state) {
    (void)state;
    berth_desc desc = {.upload_per_frame = 65536};
    show show = start(desc, 1, 1024);
    display(&show, 0, 1);
    rig_frames(show.rig, 4);
    uint64_t uploaded = rig_stats(show.rig).uploaded_bytes;
    require(uploaded && rig_stats(show.rig).staging_bytes);
    display(&show, 0, 0);
    rig_settle(show.rig);
    assert_int_equal(rig_stats(show.rig).uploaded_bytes, uploaded);
    assert_int_equal(rig_stats(show.rig).gpu_bytes, 0);
    rig_destroy(show.rig);
}

// With one step in each update, at the probing stage and again in the middle of decoding.
static void demand_goes_ahead_of_200_hints_and_is_decoded_once(void **state) {
    (void)state;
    for (uint32_t head_start = 1; head_start <= 230; head_start += 229) {
        show show = start((berth_desc){.time_slice_us = 1}, 200, 64);
        show.rig->tick_ns = 1000;
        easy_sample(&show);
        hint(&show, 0, 200);
        rig_frames(show.rig, head_start);
        require(query(&show, 199).state == BERTH_PICTURE_LOADING);
        display(&show, 199, 1);
        rig_frames(show.rig, 3);
        assert_int_equal(query(&show, 199).state, BERTH_PICTURE_READY);
        rig_settle(show.rig);
        assert_int_equal(rig_count_events(show.rig, BERTH_EVENT_JOB, "199.png", NULL), 1);
        assert_int_equal(rig_stats(show.rig).loads, 200);
        rig_destroy(show.rig);
    }
}

static void no_hint_starts_while_a_shown_picture_is_loading(void **state) {
    (void)state;
    show show = start((berth_desc){0}, 3, SIDE);
    show.rig->stalled = true;
    easy_sample(&show);
    display(&show, 0, 1);
    hint(&show, 1, 2);
    rig_frames(show.rig, 10);
    assert_int_equal(show.rig->creates, 1);
    show.rig->stalled = false;
    rig_settle(show.rig);
    assert_states(&show, "RRR");
    rig_destroy(show.rig);
}

static void stale_hints_go_first_when_the_budget_is_nearly_full(void **state) {
    (void)state;
    show show = start((berth_desc){.gpu_budget = 12 * MIB}, 6, 512);
    show.pictures[0].path = rig_add_png(show.rig, "outgoing.png", 1024, 1024)->name;
    show.pictures[1].path = rig_add_png(show.rig, "incoming.png", 1024, 1024)->name;
    easy_sample(&show);
    display(&show, 0, 1);
    hint(&show, 2, 4);
    rig_settle(show.rig);
    display(&show, 0, 2);
    rig_settle(show.rig);
    assert_states(&show, "RRRXXX");
    require(rig_stats(show.rig).peak_gpu_bytes <= 12 * MIB);
    rig_destroy(show.rig);
}

static void demand_over_the_preparation_limit_comes_reduced(void **state) {
    (void)state;
    show show = start((berth_desc){.preparation_limit = 4 * MIB}, 3, 1024);
    display(&show, 0, 3);
    do {
        rig_frame(show.rig);
        require(rig_stats(show.rig).jobs <= 1);
    } while (!berth_settled(show.rig->context));
    assert_states(&show, "RRR");
    require(query(&show, 0).reduced);
    assert_int_equal(query(&show, 0).shape.width, 512);
    rig_destroy(show.rig);

    show = start((berth_desc){.preparation_limit = 1024}, 1, 1024);
    display(&show, 0, 1);
    rig_settle(show.rig);
    assert_error(query(&show, 0).error, BERTH_ERROR_CANNOT_FIT, "0.png: decoding it takes");
    rig_destroy(show.rig);
}

static void pictures_are_decoded_to_their_display_size(void **state) {
    (void)state;
    show show = {rig_create((berth_desc){0})};
    rig_add_png(show.rig, "a.png", 800, 400);
    const uint32_t boxes[][3] = {{0, 0, 800},  {400, 400, 400}, {401, 400, 800}, {900, 100, 200},
                                 {0, 51, 200}, {100, 0, 100},   {1, 1, 1},       {9000, 9000, 800}};
    for (int i = 0; i < (int)COUNT_OF(boxes); i++) {
        show.pictures[i] = (berth_picture){"a.png", boxes[i][0], boxes[i][1]};
        display(&show, i, 1);
        rig_settle(show.rig);
        assert_int_equal(rig_drawable(show.rig, query(&show, i).slot)->desc.shape.width,
                         boxes[i][2]);
        require(!query(&show, i).reduced);
    }
    rig_destroy(show.rig);
}

static void a_bad_hint_fails_alone_and_once(void **state) {
    (void)state;
    show show = start((berth_desc){0}, 4, SIDE);
    show.pictures[0].path = "missing.png";
    show.rig->files[1].bytes[show.rig->files[1].size / 2] ^= 1;
    show.rig->files[2].size = 20;
    easy_sample(&show);
    hint(&show, 0, 4);
    rig_settle(show.rig);
    assert_states(&show, "FFFR");
    assert_error(query(&show, 0).error, BERTH_ERROR_NOT_FOUND, "missing.png");
    assert_error(query(&show, 1).error, BERTH_ERROR_CORRUPT, "1.png: ");

    size_t calls = show.rig->file_calls;
    for (int i = 0; i < 10; i++) {
        easy_sample(&show);
        hint(&show, i % 3 ? 0 : 1, i % 3 ? 4 : 3);
        display(&show, i % 3, 1);
        rig_settle(show.rig);
    }
    assert_states(&show, "FFFR");
    assert_int_equal(show.rig->file_calls, calls);
    rig_destroy(show.rig);
}

static void choosing_a_warm_picture_touches_no_file(void **state) {
    (void)state;
    show show = start((berth_desc){0}, 3, SIDE);
    easy_sample(&show);
    hint(&show, 0, 3);
    rig_settle(show.rig);
    size_t calls = show.rig->file_calls;
    display(&show, 0, 1);
    hint(&show, 1, 2);
    rig_drawable(show.rig, query(&show, 0).slot);
    rig_frame(show.rig);
    require(berth_settled(show.rig->context));
    assert_int_equal(show.rig->file_calls, calls);
    rig_destroy(show.rig);
}

static void count_release(void *user) {
    ++*(int *)user;
}

static void a_new_mount_replaces_what_is_warm_but_not_what_is_shown(void **state) {
    (void)state;
    show show = start((berth_desc){0}, 1, 8);
    berth_files *files = berth_context_files(show.rig->context);
    const rig_file *small = rig_add_png(show.rig, "small", 32, 32),
                   *large = rig_add_png(show.rig, "large", 64, 64);
    int released = 0;
    berth_mount_desc desc = {.at = "x.png",
                             .bytes = small->bytes,
                             .size = small->size,
                             .release = count_release,
                             .user = &released};
    berth_mount_id first = berth_files_mount(files, &desc, NULL);
    show.pictures[1].path = "x.png";
    easy_sample(&show);
    display(&show, 1, 1);
    hint(&show, 0, 2);
    rig_settle(show.rig);

    berth_files_unmount(files, first);
    desc.bytes = large->bytes;
    desc.size = large->size;
    require(berth_files_mount(files, &desc, NULL).id);
    rig_settle(show.rig);
    assert_states(&show, "RR");
    require(query(&show, 1).shape.width == 32 && !released);
    assert_int_equal(rig_stats(show.rig).loads, 2);

    display(&show, 0, 1);
    assert_states(&show, "RL");
    rig_settle(show.rig);
    require(query(&show, 1).shape.width == 64 && released == 1);
    rig_destroy(show.rig);
}

static berth_group_status wait_for_group(show *show, berth_group group) {
    size_t ready = 0, steps = 0;
    berth_group_status status;
    while ((status = berth_group_query(show->rig->context, group)).state == BERTH_GROUP_LOADING) {
        require(status.ready >= ready && show->rig->frame < 1000);
        steps += status.ready > ready;
        ready = status.ready;
        rig_frame(show->rig);
    }
    require(steps > 5);
    return status;
}

static void a_group_reports_progress_and_then_how_it_ended(void **state) {
    (void)state;
    show show = start(
        (berth_desc){.gpu_budget = 60 * chain_bytes(64, 64), .upload_per_frame = 65536}, 61, 64);
    berth_context *context = show.rig->context;
    berth_group group = berth_group_open(context, show.pictures, 60);
    berth_group_status status = wait_for_group(&show, group);
    require(status.state == BERTH_GROUP_READY && status.ready == 60 && status.count == 60);
    berth_group_close(context, group);
    assert_int_equal(berth_group_query(context, group).state, BERTH_GROUP_CLOSED);
    rig_settle(show.rig);
    assert_int_equal(rig_stats(show.rig).gpu_bytes, 0);

    group = berth_group_open(context, show.pictures, 61);
    status = wait_for_group(&show, group);
    require(status.state == BERTH_GROUP_CANNOT_FIT && status.ready == 60);
    berth_group_close(context, group);
    rig_settle(show.rig);

    show.pictures[7].path = "missing.png";
    status = wait_for_group(&show, berth_group_open(context, show.pictures, 60));
    require(status.state == BERTH_GROUP_FAILED && status.ready == 59 && status.failed == 1);
    rig_destroy(show.rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prewarming_is_off_without_a_fresh_sample),
        cmocka_unit_test(a_4k_show_is_warm_on_a_2_gib_machine),
        cmocka_unit_test(the_estimate_covers_the_true_peak),
        cmocka_unit_test(finished_pictures_wait_when_the_resident_allowance_is_full),
        cmocka_unit_test(a_large_hint_is_deferred_and_not_read_again),
        cmocka_unit_test(a_sooner_hint_takes_the_place_of_a_later_one_that_waits),
        cmocka_unit_test(eviction_takes_pictures_outside_the_window_then_the_least_recent),
        cmocka_unit_test(the_cache_of_tiny_pictures_is_bounded_by_the_allowance),
        cmocka_unit_test(a_loss_sheds_at_once_and_only_a_rise_brings_pictures_back),
        cmocka_unit_test(what_a_lower_allowance_shed_stays_out_until_the_window_changes),
        cmocka_unit_test(our_own_pictures_in_the_process_figure_cause_no_reload),
        cmocka_unit_test(cancelled_work_stays_charged_until_it_lets_go),
        cmocka_unit_test(a_cancelled_picture_uploads_nothing_more),
        cmocka_unit_test(demand_goes_ahead_of_200_hints_and_is_decoded_once),
        cmocka_unit_test(no_hint_starts_while_a_shown_picture_is_loading),
        cmocka_unit_test(stale_hints_go_first_when_the_budget_is_nearly_full),
        cmocka_unit_test(demand_over_the_preparation_limit_comes_reduced),
        cmocka_unit_test(pictures_are_decoded_to_their_display_size),
        cmocka_unit_test(a_picture_is_known_by_its_path_and_not_by_the_strings_address),
        cmocka_unit_test(a_bad_hint_fails_alone_and_once),
        cmocka_unit_test(choosing_a_warm_picture_touches_no_file),
        cmocka_unit_test(a_new_mount_replaces_what_is_warm_but_not_what_is_shown),
        cmocka_unit_test(a_group_reports_progress_and_then_how_it_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
