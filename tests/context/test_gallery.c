// Pictures as a gallery uses them: resized, previewed, cropped and replaced.
#include "base/arith.h"
#include "context/rig.h"
#include "support/pictures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Just large enough to have a preview.
enum {
    WIDTH = 1280,
    HEIGHT = 832
};

static void show(rig *rig, const berth_picture *pictures, size_t count) {
    require(berth_show_pictures(rig->context, pictures, count));
}

static berth_picture_status query(rig *rig, berth_picture picture) {
    return berth_picture_query(rig->context, &picture);
}

// What a host would draw now, or NULL.
static const rig_slot *drawn(rig *rig, berth_picture picture) {
    berth_picture_status status = query(rig, picture);
    require(!status.slot == (status.state != BERTH_PICTURE_READY));
    require(!status.slot || !status.preview);
    if (!status.slot && !status.preview)
        return NULL;
    const rig_slot *slot = rig_drawable(rig, OR_DEFAULT(status.slot, status.preview));
    assert_int_equal(slot->desc.shape.width,
                     (status.slot ? status.shape : status.preview_shape).width);
    return slot;
}

static uint32_t drawn_width(rig *rig, berth_picture picture) {
    const rig_slot *slot = drawn(rig, picture);
    return slot ? slot->desc.shape.width : 0;
}

static void allow(rig *rig) {
    rig_sample(rig, 16384, 8192, 500);
}

// One step of work in each update.
static rig *slow_rig(berth_desc desc) {
    desc.time_slice_us = 1;
    rig *rig = rig_create(desc);
    rig->tick_ns = 1000;
    return rig;
}

static void add_encoded(rig *rig, const char *name, encoded file) {
    rig_add_file(rig, name, file.bytes, file.size);
    free(file.bytes);
}

static encoded photo(jpeg_recipe recipe) {
    uint8_t *texels = texels_smooth(WIDTH, HEIGHT, 1, true);
    encoded file = jpeg_from_texels(texels, WIDTH, HEIGHT, recipe);
    free(texels);
    return file;
}

// ---- Sizes

static void a_picture_is_drawable_in_every_frame_of_a_resize(void **state) {
    (void)state;
    for (uint32_t kind = 0; kind < 16; kind++) {
        rig *rig =
            rig_create((berth_desc){.gpu = {.target.single_level = kind & 1, .can_copy = kind & 2},
                                    .threads = kind & 8 ? 1 : 0});
        rig->lag = 2;
        if (kind & 4)
            allow(rig);
        berth_picture picture = {rig_add_png(rig, "a.png", 512, 256)->name, 40};
        show(rig, &picture, 1);
        rig_settle(rig);
        for (uint32_t frame = 0; frame < 120; frame++) {
            picture.display_width = 40 + 9 * MIN(frame, 119 - frame);
            show(rig, &picture, 1);
            require(drawn(rig, picture));
            rig_frame(rig);
            require(drawn(rig, picture));
            // It does not wait for the resizing to stop.
            if (frame == 59 && !rig->desc.threads)
                assert_int_equal(drawn_width(rig, picture), 512);
        }
        rig_settle(rig);
        require(query(rig, picture).slot);
        berth_stats stats = rig_stats(rig);
        require(stats.warm_bytes <= 2 * chain_bytes(512, 256));
        if (!(kind & 4))
            require(drawn_width(rig, picture) == 64 && stats.resident_textures == 1);
        rig_destroy(rig);
    }
}

static void a_picture_that_opens_while_it_is_resized_arrives(void **state) {
    (void)state;
    rig *rig = slow_rig((berth_desc){0});
    berth_picture picture = {rig_add_png(rig, "a.png", 256, 256)->name, 130};
    for (; picture.display_width < 150; picture.display_width++) {
        show(rig, &picture, 1);
        rig_frame(rig);
    }
    picture.display_width--;
    require(query(rig, picture).slot && rig_stats(rig).loads == 1 && !rig_stats(rig).cancellations);
    rig_destroy(rig);
}

static void a_picture_at_two_sizes_is_decoded_once_and_shrinks_back(void **state) {
    (void)state;
    rig *rig =
        slow_rig((berth_desc){.gpu = {.target.families = BERTH_FAMILY_BC, .can_copy = true}});
    rig_file *file = rig_add_png(rig, "a.png", 512, 512);
    berth_picture sizes[] = {{"a.png", 64}, {"a.png"}};
    show(rig, sizes, 2);
    rig_settle(rig);
    require(drawn_width(rig, sizes[0]) == 512 && drawn(rig, sizes[0]) == drawn(rig, sizes[1]));
    require(rig_stats(rig).loads == 1 && !rig_stats(rig).cancellations);

    size_t opens = file->opens;
    show(rig, sizes, 1);
    rig_settle(rig);
    assert_int_equal(rig_stats(rig).gpu_bytes, chain_bytes(64, 64));
    require(query(rig, sizes[0]).slot && file->opens == opens && rig->copies == 1);

    // The thumbnail is the preview of the large one.
    show(rig, &sizes[1], 1);
    rig_frame(rig);
    require(query(rig, sizes[1]).preview && drawn_width(rig, sizes[1]) == 64);
    rig_destroy(rig);
}

static void a_shown_thumbnail_does_not_pin_its_large_size(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){0});
    rig_add_png(rig, "a.png", 512, 512);
    berth_picture sizes[] = {{"a.png", 64}, {"a.png"}};
    allow(rig);
    show(rig, sizes, 2);
    rig_settle(rig);
    show(rig, sizes, 1);
    rig_settle(rig);
    assert_int_equal(rig_stats(rig).warm_bytes, chain_bytes(512, 512));
    show(rig, sizes, 2);
    assert_int_equal(drawn_width(rig, sizes[1]), 512);
    rig_settle(rig);

    show(rig, sizes, 1);
    berth_set_budget(rig->context, BERTH_MIB);
    do {
        rig_frame(rig);
        require(query(rig, sizes[0]).slot);
    } while (!berth_settled(rig->context));
    require(rig_stats(rig).gpu_bytes == chain_bytes(64, 64) && !rig_stats(rig).warm_bytes);
    rig_destroy(rig);
}

static void hints_keep_their_work_through_a_resize(void **state) {
    (void)state;
    rig *rig = slow_rig((berth_desc){0});
    berth_picture hints[] = {{rig_add_png(rig, "a.png", 512, 512)->name},
                             {rig_add_png(rig, "b.png", 512, 512)->name}};
    allow(rig);
    for (uint32_t width = 300; width < 360; width++) {
        hints[0].display_width = hints[1].display_width = width;
        require(berth_hint_pictures(rig->context, hints, 2));
        rig_frame(rig);
    }
    berth_stats stats = rig_stats(rig);
    require(query(rig, hints[1]).slot && stats.loads == 2 && !stats.cancellations);
    assert_int_equal(stats.warm_bytes, 2 * chain_bytes(512, 512));
    rig_destroy(rig);
}

static void a_crop_has_full_detail_past_the_largest_side(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){.gpu.target.max_texture_side = 256});
    rig->check_content = true;
    add_encoded(rig, "a.jpg", photo((jpeg_recipe){0}));
    berth_picture parts[] = {
        {"a.jpg"}, {"a.jpg", .crop = {700, 300, 256, 200}}, {"a.jpg", .crop = {WIDTH}}};
    show(rig, parts, 3);
    rig_settle(rig);
    require(drawn_width(rig, parts[0]) == 160 && drawn_width(rig, parts[1]) == 256);
    assert_int_equal(
        drawn(rig, parts[1])->checksum,
        rig_expected_checksum(rig, "a.jpg", &(berth_image_desc){.crop = parts[1].crop}));
    assert_error(query(rig, parts[2]).error, BERTH_ERROR_ARGUMENT,
                 "a.jpg: the crop starts outside");
    rig_destroy(rig);
}

static void data_keeps_its_depth_and_its_one_channel(void **state) {
    (void)state;
    rig *rig = rig_create(
        (berth_desc){.gpu.target.families = BERTH_FAMILY_BC, .compress = BERTH_COMPRESS_ALWAYS});
    uint8_t *bytes = texels_noise(32, 64, 1, false);
    add_encoded(rig, "h.png", png_from_recipe(&(png_recipe){64, 64, bytes, 0, 16}));
    free(bytes);
    berth_picture ways[] = {{"h.png", .usage = BERTH_USAGE_DATA, .keep_grey = true},
                            {"h.png", .usage = BERTH_USAGE_DATA, .keep_depth = true}};
    berth_texture texture = berth_texture_open(
        rig->context, "h.png",
        &(berth_texture_desc){BERTH_USAGE_DATA, .keep_depth = true, .keep_grey = true});
    berth_texture_want(rig->context, texture, 64);
    show(rig, ways, 2);
    rig_settle(rig);
    assert_int_equal(drawn(rig, ways[0])->desc.shape.format, BERTH_FORMAT_R8);
    assert_int_equal(drawn(rig, ways[1])->desc.shape.format, BERTH_FORMAT_RGBA16);
    assert_int_equal(berth_texture_query(rig->context, texture).status.format, BERTH_FORMAT_R16);
    rig_destroy(rig);
}

static void a_flawed_picture_shows_with_one_warning(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){0});
    encoded dds = dds_from_recipe(&(texture_recipe){{BERTH_FORMAT_BC1, 16, 16}, .fourcc = "DXT1"});
    dds.bytes[28] = 5;
    add_encoded(rig, "a.dds", dds);
    encoded png = png_flat(4, 4, 0);
    png.size -= 12;
    add_encoded(rig, "a.png", png);
    const char *const flaws[][2] = {{"a.dds", "a.dds: it counts mips that it does not hold"},
                                    {"a.png", "a.png: it lacks its IEND chunk"}};
    for (size_t i = 0; i < COUNT_OF(flaws); i++) {
        berth_picture sizes[] = {{flaws[i][0], .preview = true}, {flaws[i][0], 2}};
        show(rig, sizes, 2);
        rig_settle(rig);
        require(query(rig, sizes[0]).slot && rig->warnings == i + 1);
        assert_string_equal(rig->last_warning, flaws[i][1]);
    }
    rig_destroy(rig);
}

// ---- Previews

static void a_preview_comes_first_and_leaves_no_gap(void **state) {
    (void)state;
    rig *rig = slow_rig((berth_desc){0});
    add_encoded(rig, "a.jpg", photo((jpeg_recipe){0}));
    add_encoded(
        rig, "a.ktx2",
        ktx2_from_recipe(&(texture_recipe){{BERTH_FORMAT_BC1, WIDTH, HEIGHT, .levels = 11}}));
    rig_add_png(rig, "a.png", WIDTH, HEIGHT);
    const char *const names[] = {"a.jpg", "a.ktx2", "a.png"};
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        berth_picture picture = {names[i / 2], .preview = i % 2};
        show(rig, &picture, 1);
        uint32_t previewed = 0;
        do {
            rig_frame(rig);
            uint32_t width = drawn_width(rig, picture);
            require(width || !previewed);
            require(!width || width == (query(rig, picture).slot ? WIDTH : WIDTH / 8));
            previewed += width == WIDTH / 8;
        } while (!berth_settled(rig->context));
        assert_int_equal(previewed > 0, picture.preview && i / 2 < 2);
        require(query(rig, picture).slot && rig_stats(rig).resident_textures == 1);
        show(rig, NULL, 0);
        rig_settle(rig);
    }
    assert_int_equal(rig->warnings, 0);
    rig_destroy(rig);
}

// Each slide has time for its preview, and not for itself.
static void skipping_shows_something_of_every_slide(void **state) {
    (void)state;
    enum {
        SLIDES = 8
    };
    encoded file = photo((jpeg_recipe){0});
    for (int hinted = 0; hinted < 2; hinted++) {
        rig *rig = slow_rig((berth_desc){0});
        berth_picture slides[SLIDES];
        for (size_t i = 0; i < SLIDES; i++)
            slides[i] = (berth_picture){
                rig_add_file(rig, (char[]){(char)('a' + i), 0}, file.bytes, file.size)->name,
                .preview = true};
        allow(rig);
        for (size_t i = 0; i < SLIDES; i++) {
            show(rig, &slides[i], 1);
            require(berth_hint_pictures(rig->context, &slides[i + 1], hinted ? SLIDES - i - 1 : 0));
            rig_frames(rig, 10);
            assert_int_equal(drawn_width(rig, slides[i]), WIDTH / 8);
        }
        rig_settle(rig);
        assert_int_equal(drawn_width(rig, slides[SLIDES - 1]), WIDTH);
        rig_destroy(rig);
    }
    free(file.bytes);
}

static void hinted_previews_go_on_while_a_shown_picture_loads(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){.gpu.staging_bytes = 32 * BERTH_MIB});
    add_encoded(rig, "b.jpg", photo((jpeg_recipe){0}));
    berth_picture slides[] = {{rig_add_png(rig, "a.png", 64, 64)->name},
                              {"b.jpg", .preview = true}};
    allow(rig);
    rig->stalled = true;
    show(rig, slides, 1);
    require(berth_hint_pictures(rig->context, &slides[1], 1));
    rig_frames(rig, 5);
    assert_int_equal(rig_stats(rig).uploading_bytes,
                     chain_bytes(64, 64) + chain_bytes(WIDTH / 8, HEIGHT / 8));
    rig->stalled = false;
    rig_settle(rig);
    assert_int_equal(rig_stats(rig).warm_bytes, chain_bytes(WIDTH, HEIGHT));
    rig_destroy(rig);
}

static void only_the_next_screenful_is_previewed_before_what_is_shown_is_exact(void **state) {
    (void)state;
    rig *rig = slow_rig((berth_desc){0});
    encoded file = photo((jpeg_recipe){0});
    berth_picture cells[6];
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        cells[i] = (berth_picture){
            rig_add_file(rig, (char[]){(char)('a' + i), 0}, file.bytes, file.size)->name,
            .preview = true};
    free(file.bytes);
    allow(rig);
    show(rig, cells, 2);
    require(berth_hint_pictures(rig->context, &cells[2], 4));
    while (!query(rig, cells[1]).slot || !query(rig, cells[0]).slot)
        rig_frame(rig);
    require(query(rig, cells[2]).preview && query(rig, cells[3]).preview);
    require(!query(rig, cells[4]).preview && !query(rig, cells[5]).preview);
    rig_destroy(rig);
}

// A preview takes about twice as long as the scroll allows it. A queue would finish none in time.
static void a_scroll_that_is_too_fast_still_fills_some_places(void **state) {
    (void)state;
    enum {
        CELLS = 60,
        VISIBLE = 8
    };
    encoded file = photo((jpeg_recipe){.quality = 100});
    rig *rig = slow_rig((berth_desc){0});
    berth_picture cells[CELLS];
    for (size_t i = 0; i < CELLS; i++)
        cells[i] = (berth_picture){
            rig_add_file(rig, (char[]){(char)('A' + i), 0}, file.bytes, file.size)->name,
            .preview = true};
    free(file.bytes);
    allow(rig);
    size_t filled = 0, passed = 0;
    for (; passed + 2 * VISIBLE <= CELLS; passed++) {
        show(rig, &cells[passed], VISIBLE);
        require(berth_hint_pictures(rig->context, &cells[passed + VISIBLE], VISIBLE));
        rig_frames(rig, 4);
        filled += drawn(rig, cells[passed + VISIBLE / 2]) != NULL;
    }
    assert_in_range(filled, passed / 4, passed - 10);
    rig_destroy(rig);
}

// Each goes from hinted to shown and back, faster than they load.
static void scrolling_cancels_nothing_that_is_still_named(void **state) {
    (void)state;
    enum {
        CELLS = 24,
        VISIBLE = 4
    };
    rig *rig = slow_rig((berth_desc){0});
    berth_picture cells[CELLS], hints[CELLS];
    for (size_t i = 0; i < CELLS; i++)
        cells[i] = (berth_picture){rig_add_png(rig, (char[]){(char)('a' + i), 0}, 512, 512)->name,
                                   64, .preview = true};
    allow(rig);
    for (size_t top = 0; top + VISIBLE <= CELLS; top++) {
        for (size_t i = 0; i < CELLS - VISIBLE; i++)
            hints[i] = cells[(top + VISIBLE + i) % CELLS];
        show(rig, &cells[top], VISIBLE);
        require(berth_hint_pictures(rig->context, hints, CELLS - VISIBLE));
        rig_frames(rig, 3);
    }
    require(rig_stats(rig).loads < CELLS);
    rig_settle(rig);
    require(rig_stats(rig).loads == CELLS && !rig_stats(rig).cancellations);
    rig_destroy(rig);
}

static void a_hint_that_is_too_large_still_has_its_preview(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){
        .memory_rules = {.max_combined = 4 * BERTH_MIB, .granule = 1, .min_combined = 1}});
    add_encoded(rig, "a.jpg", photo((jpeg_recipe){0}));
    berth_picture picture = {"a.jpg", .preview = true};
    allow(rig);
    require(berth_hint_pictures(rig->context, &picture, 1));
    rig_settle(rig);
    assert_int_equal(query(rig, picture).state, BERTH_PICTURE_DEFERRED);
    show(rig, &picture, 1);
    assert_int_equal(drawn_width(rig, picture), WIDTH / 8);
    rig_destroy(rig);
}

// ---- Replaced files

typedef struct save {
    rig *rig;
    bool on_disk, raw;
    const char *path;
    size_t size;
} save;

// The rig's file always has one size, as its key does not tell.
static void write_save(save *save, uint8_t shade) {
    uint8_t *texels = texels_flat(64, 64, 0x808080ff);
    texels[4 * (32 * 64 + 32)] = shade;
    encoded file = save->raw ? bmp_from_texels(texels, 64, 64) : png_rgba(texels, 64, 64);
    free(texels);
    if (save->on_disk) {
        encoded_append(&file, NULL, shade);
        save->path = scratch_write_encoded("save", file);
        return;
    }
    save->size = OR_DEFAULT(save->size, file.size + 100);
    encoded_append(&file, NULL, save->size - file.size);
    if (!save->path)
        save->path = rig_add_file(save->rig, "save", file.bytes, file.size)->name;
    memcpy(save->rig->files[0].bytes, file.bytes, file.size);
    free(file.bytes);
}

// In every frame from now on.
static void assert_never_stale(rig *rig, berth_picture picture) {
    uint64_t fresh = rig_expected_checksum(
        rig, picture.path, &(berth_image_desc){.first_level = picture.display_width == 32});
    for (int frames = 0; !query(rig, picture).slot; frames++) {
        require(frames < 100 && !drawn(rig, picture));
        rig->now_ns += 100000000;
        allow(rig);
        rig_frame(rig);
    }
    assert_int_equal(drawn(rig, picture)->checksum, fresh);
}

static save start_save(int kind) {
    save save = {rig_new((berth_desc){.unconfined = kind == 0}), kind == 0, kind == 2};
    if (save.on_disk)
        save.rig->context = berth_create(&save.rig->desc, NULL);
    require(save.on_disk ? save.rig->context != NULL : rig_start(save.rig, NULL));
    save.rig->check_content = true;
    allow(save.rig);
    write_save(&save, 1);
    return save;
}

static void a_replaced_file_is_never_shown_stale(void **state) {
    (void)state;
    for (int kind = 0; kind < 3; kind++) {
        save save = start_save(kind);
        rig *rig = save.rig;
        berth_picture picture = {save.path};
        // Unchanged, changed, and changed and wanted at another size.
        for (uint8_t round = 0; round < 4; round++) {
            if (round > 1)
                write_save(&save, round);
            picture.display_width = round == 3 ? 32 : 0;
            show(rig, &picture, 1);
            assert_never_stale(rig, picture);
            assert_int_equal(rig_stats(rig).loads, round + (save.raw || !round));
            show(rig, NULL, 0);
            rig_settle(rig);
            require(rig_stats(rig).warm_bytes);
        }

        show(rig, &picture, 1);
        rig_settle(rig);
        write_save(&save, 9);
        berth_reload_pictures(rig->context, save.path);
        assert_never_stale(rig, picture);
        rig_destroy(rig);
    }
}

static void a_file_that_is_replaced_after_its_header_was_read_loads(void **state) {
    (void)state;
    save save = start_save(0);
    rig *rig = save.rig;
    berth_picture picture = {save.path};
    berth_trim(rig->context);
    require(berth_hint_pictures(rig->context, &picture, 1));
    rig_settle(rig);
    require(query(rig, picture).shape.width && !query(rig, picture).slot);
    write_save(&save, 2);
    show(rig, &picture, 1);
    assert_never_stale(rig, picture);
    assert_int_equal(rig->warnings, 0);
    rig_destroy(rig);
}

static void reloading_finds_a_file_that_was_missing(void **state) {
    (void)state;
    rig *rig = rig_create((berth_desc){0});
    berth_picture picture = {"slot.png"};
    show(rig, &picture, 1);
    rig_settle(rig);
    assert_int_equal(query(rig, picture).state, BERTH_PICTURE_FAILED);
    rig_add_png(rig, "slot.png", 8, 8);
    berth_reload_pictures(rig->context, "slot.png");
    rig_settle_on_wakes(rig);
    assert_int_equal(drawn_width(rig, picture), 8);
    rig_destroy(rig);
}

// A scene's loads wait for their retries beside the probe's, and leave after it.
static void a_context_may_end_while_siblings_wait_to_read_again(void **state) {
    (void)state;
    for (uint32_t frames = 1; frames < 12; frames++) {
        rig *rig = rig_create((berth_desc){0});
        rig_add_town(rig, "town.glb", (town){20}, 0);
        berth_scene_open(rig->context, "town.glb", NULL);
        rig_settle(rig);
        const char *name = rig_add_png(rig, "a.png", 64, 64)->name;
        berth_picture pictures[] = {{name, 32, 32}, {name, 16, 16}};
        rig->reads_fail = true;
        berth_set_views(rig->context, &(berth_view){{40, 200, 40}, {0, -1, 0.1F}}, 1);
        show(rig, pictures, 2);
        rig_frames(rig, frames);
        require(query(rig, pictures[1]).state == BERTH_PICTURE_LOADING);
        rig_destroy(rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_picture_is_drawable_in_every_frame_of_a_resize),
        cmocka_unit_test(a_picture_that_opens_while_it_is_resized_arrives),
        cmocka_unit_test(a_picture_at_two_sizes_is_decoded_once_and_shrinks_back),
        cmocka_unit_test(a_shown_thumbnail_does_not_pin_its_large_size),
        cmocka_unit_test(hints_keep_their_work_through_a_resize),
        cmocka_unit_test(a_crop_has_full_detail_past_the_largest_side),
        cmocka_unit_test(data_keeps_its_depth_and_its_one_channel),
        cmocka_unit_test(a_flawed_picture_shows_with_one_warning),
        cmocka_unit_test(a_preview_comes_first_and_leaves_no_gap),
        cmocka_unit_test(skipping_shows_something_of_every_slide),
        cmocka_unit_test(hinted_previews_go_on_while_a_shown_picture_loads),
        cmocka_unit_test(only_the_next_screenful_is_previewed_before_what_is_shown_is_exact),
        cmocka_unit_test(a_scroll_that_is_too_fast_still_fills_some_places),
        cmocka_unit_test(scrolling_cancels_nothing_that_is_still_named),
        cmocka_unit_test(a_hint_that_is_too_large_still_has_its_preview),
        cmocka_unit_test(a_replaced_file_is_never_shown_stale),
        cmocka_unit_test(a_file_that_is_replaced_after_its_header_was_read_loads),
        cmocka_unit_test(reloading_finds_a_file_that_was_missing),
        cmocka_unit_test(a_context_may_end_while_siblings_wait_to_read_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
