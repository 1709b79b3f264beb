#include "base/arith.h"
#include "base/array.h"
#include "base/handles.h"
#include "base/map.h"
#include "base/space.h"
#include "support/check.h"

#include <berth/cost.h>

#include <math.h>
#include <string.h>

static void the_map_agrees_with_a_plain_table(void **state) {
    (void)state;
    watched_allocator watched = {0};
    berth_host host = watched_host(&watched);
    uint64_t expected[300] = {0};
    map map = {0};
    rng rng = {1};
    for (uint64_t step = 1; step < 30000; step++) {
        uint32_t key[8] = {rng_below(&rng, COUNT_OF(expected))};
        size_t size = 4 + key[0] % 29;
        const map_value *found = map_find(&map, key, size);
        assert_int_equal(found ? found->number : 0, expected[key[0]]);
        if (rng_below(&rng, 2)) {
            map_value *value = map_insert(&host, &map, key, size);
            require(value && value->number == expected[key[0]]);
            value->number = expected[key[0]] = step;
        } else {
            map_remove(&host, &map, key, size);
            expected[key[0]] = 0;
        }
    }
    map_free(&host, &map);
    assert_int_equal(watched.live_bytes, 0);
}

static void an_array_keeps_its_items_when_it_cannot_grow(void **state) {
    (void)state;
    watched_allocator watched = {.refuse = 3};
    berth_host host = watched_host(&watched);
    ARRAY(size_t) numbers = {0};
    while (array_push(&host, &numbers, numbers.count))
        require(numbers.count < 1000);
    for (size_t i = 0; i < numbers.count; i++)
        assert_int_equal(numbers.items[i], i);
    require(!array_reserve(&host, &numbers, SIZE_MAX / 4));
    array_free(&host, &numbers);
    assert_int_equal(watched.live_bytes, 0);
}

static void a_removed_handle_is_never_honoured_again(void **state) {
    (void)state;
    berth_host host = host_resolve(NULL);
    handle_table table = {0};
    int first, second;
    uint64_t old = handle_add(&host, &table, &first);
    assert_ptr_equal(handle_remove(&table, old), &first);
    uint64_t fresh = handle_add(&host, &table, &second);
    require(!handle_find(&table, old) && !handle_remove(&table, old) && !handle_find(&table, 0));
    assert_ptr_equal(handle_find(&table, fresh), &second);
    array_free(&host, &table.entries);
}

static void messages_stay_printable_and_keep_their_cause(void **state) {
    (void)state;
    berth_error error;
    error_set(&error, BERTH_ERROR_IO, "%s", "caf\xc3\xa9\x1b[2J\n\xc2\x9b\xff\xe2\x9d\xa4");
    assert_string_equal(error.message, "caf\xc3\xa9?[2J????\xe2\x9d\xa4");

    char name[2000] = {0};
    memset(name, 'n', sizeof name - 1);
    error_set(&error, BERTH_ERROR_IO, "the cause");
    error_name(&error, name);
    size_t length = strlen(error.message);
    error_name(&error, name);
    assert_int_equal(strlen(error.message), length);
    assert_error(&error, BERTH_ERROR_IO, "nnn: the cause");
}

static void a_transformed_box_holds_its_corners_tightly(void **state) {
    (void)state;
    berth_transform turn = {{{0, -1, 0, 10}, {2, 0, 0, 0}, {0, 0, 1, 0}}};
    berth_transform twice = transform_multiply(&turn, &turn);
    berth_box box = box_transform(&(berth_box){{0, 0, 0}, {1, 2, 3}}, &twice);
    const berth_box expected = {{8, 16, 0}, {10, 20, 3}};
    for (int axis = 0; axis < 3; axis++) {
        require(fabsf(box.min[axis] - expected.min[axis]) < 1e-4F);
        require(fabsf(box.max[axis] - expected.max[axis]) < 1e-4F);
    }
}

static uint64_t chain(berth_format format, uint32_t width, uint32_t height) {
    return berth_shape_bytes(
        (berth_shape){format, width, height, .levels = berth_level_count(width, height)});
}

static void a_chain_costs_whole_blocks_at_every_level(void **state) {
    (void)state;
    assert_int_equal(chain(BERTH_FORMAT_BC3, 512, 384), 262192);
    assert_int_equal(chain(BERTH_FORMAT_BC1, 16, 4), 72);
    assert_int_equal(chain(BERTH_FORMAT_RGBA8, 4096, 1), 32764);
    assert_int_equal(chain(BERTH_FORMAT_RGBA8, 3840, 2160), 44236220);
    assert_int_equal(berth_level_count(2048, 4096), 13);
    assert_int_equal(chain(BERTH_FORMAT_RGBA32F, UINT32_MAX, UINT32_MAX), UINT64_MAX);
    berth_shape volume = {BERTH_FORMAT_R8, 4, 4, .depth = 8, .layers = 2, .levels = 4};
    assert_int_equal(berth_shape_bytes(volume), 2 * (128 + 16 + 2 + 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_map_agrees_with_a_plain_table),
        cmocka_unit_test(an_array_keeps_its_items_when_it_cannot_grow),
        cmocka_unit_test(a_removed_handle_is_never_honoured_again),
        cmocka_unit_test(messages_stay_printable_and_keep_their_cause),
        cmocka_unit_test(a_transformed_box_holds_its_corners_tightly),
        cmocka_unit_test(a_chain_costs_whole_blocks_at_every_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
