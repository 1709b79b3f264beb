// What cooking keeps of an asset, and what a host may choose.
#include "assimp/fixtures.h"
#include "context/rig.h"
#include "cook/drain_cooked.h"
#include "cook/fixtures.h"
#include "detail/shapes.h"
#include "gltf/animated.h"

#define VARIANTS(...)                                            \
    ((asset_options){.variants = (berth_variant[]){__VA_ARGS__}, \
                     .variant_count =                            \
                         sizeof((berth_variant[]){__VA_ARGS__}) / sizeof(berth_variant)})

static void nodes_skins_and_clips_survive(void **state) {
    (void)state;
    const char *const paths[] = {
        glb_write(animated_glb(WEIGHTS_OF_BODY, (float[]){0, 1}), "a.glb"),
        model_write("rigged.fbx", rigged_fbx), model_write("a.dae", collada),
        model_write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 1\nf 1//1 2//1 3//1\nl 1 2\n")};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_same_files(paths[i], cook_path(paths[i], EXACT), (asset_options){0});
}

static void gltf_variants_survive(void **state) {
    (void)state;
    const char *source = glb_write(varied_glb(12, 40), "v.gltf"),
               *cooked = cook_path(source, EXACT);
    assert_same_files(source, cooked, (asset_options){0});
    assert_same_files(source, cooked, VARIANTS({.name = "red"}));
    assert_same_files(source, cooked, VARIANTS({.name = "green"}, {"/a", "b", "blue"}));
    berth_error error;
    require(
        has_warning(model_try(cooked, VARIANTS({.name = "green"}), &error), "no variant 'green'"));
}

#define CUBE(size) "{ def Cube \"c" #size "\" { double size = " #size " } }\n"

static void usd_variants_survive(void **state) {
    (void)state;
    const char *source = model_write(
        "v.usda", "#usda 1.0\n"
                  "def \"Car\" (variantSets = [\"body\", \"wheel\"]\n"
                  "  variants = { string body = \"small\"\n string wheel = \"small\" }) {\n"
                  "variantSet \"body\" = { \"small\" " CUBE(1) "\"long\" " CUBE(
                      2) "}\n"
                         "variantSet \"wheel\" = { \"small\" " CUBE(3) "\"wide\" " CUBE(4) "} }\n");
    const char *cooked = cook_path(source, EXACT);
    const asset_options choices[] = {{0},
                                     VARIANTS({.name = "long"}),
                                     VARIANTS({.name = "small"}),
                                     VARIANTS({NULL, "wheel", "wide"}),
                                     VARIANTS({"/Car", "wheel", "wide"}),
                                     VARIANTS({"/Car", NULL, "long"}, {.name = "pink"})};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        assert_same_files(source, cooked, choices[i]);

    asset_options both = VARIANTS({NULL, "body", "long"}, {.name = "wide"});
    berth_error error;
    require(!model_try(cooked, both, &error));
    assert_error(&error, BERTH_ERROR_UNSUPPORTED, "not cooked with this choice of variants");
    berth_cook_desc desc = {.variants = both.variants, .variant_count = 2};
    assert_same_files(source, cook_path(source, desc), both);
}

static uint8_t *drain_rung(const asset *asset, const detail *detail, uint32_t rung) {
    berth_error error;
    producer *producer = detail_open_rung(asset, asset->meshes.items, detail, rung, &error);
    uint8_t *bytes =
        producer ? drain_producer(producer, detail->rungs[rung].bytes, 1 << 16, &error) : NULL;
    require_ok(bytes, error);
    return bytes;
}

static void rungs_and_pages_are_those_that_are_built(void **state) {
    (void)state;
    shape torus = shape_torus(130, 100, 1);
    const char *path = shape_write(&torus, 4);
    built made;
    build_all(&made, model_open(path));
    const asset *cooked = model_open(cook_path(path, EXACT));
    berth_error error;
    detail *read = detail_read_cooked(cooked, 0, &error);
    require_ok(read, error);
    require(read->page_count > 1 && read->page_count == made.detail->page_count &&
            read->rung_count == made.detail->rung_count &&
            read->first_top_page == made.detail->first_top_page);
    assert_memory_equal(read->pages, made.detail->pages, read->page_count * sizeof *read->pages);
    assert_memory_equal(read->rungs, made.detail->rungs, read->rung_count * sizeof *read->rungs);
    for (uint32_t rung = 0; rung < read->rung_count; rung++) {
        uint8_t *a = drain_rung(made.asset, made.detail, rung), *b = drain_rung(cooked, read, rung);
        require(memcmp(a, b, (size_t)read->rungs[rung].bytes) == 0);
        free(a);
        free(b);
    }
    require_ok(drain_detail(cooked, 0, &error), error);

    // A chosen rung becomes the mesh, and has coarser ones in its turn.
    berth_cooking *cooking = open_cooking(path, EXACT);
    cooking->mesh_rungs[0] = 2;
    const asset *reduced = model_open(cook_to_file(cooking));
    const detail_rung *chosen = &read->rungs[read->rung_count - 2];
    buffer_facts facts;
    uint8_t *a = drain_rung(cooked, read, read->rung_count - 2);
    uint8_t *b = drain_buffer(reduced, 0, 1 << 16, &facts, &error);
    require(b && reduced->buffers.count == 1 && facts.bytes == chosen->bytes &&
            memcmp(a, b, (size_t)facts.bytes) == 0 && detail_is_cooked(reduced, 0));
    assert_int_equal(reduced->counts.triangles, chosen->size.indices / 3);
    free(a);
    free(b);
    detail_free(read);
    built_free(&made);
    shape_free(&torus);
}

static void textures_follow_the_hosts_choice(void **state) {
    (void)state;
    berth_cooking *cooking = open_cooking(glb_write(varied_glb(2, 64), "t.glb"), DESKTOP);
    require(cooking->texture_count == 4 && cooking->textures[1].format == BERTH_FORMAT_BC7);
    cooking->textures[0].first_level = 2;
    cooking->textures[0].format = BERTH_FORMAT_BC1;
    const char *cooked = cook_to_file(cooking);
    berth_error error;
    berth_profile *profile = berth_profile_file(NULL, cooked, NULL, &error);
    require_ok(profile, error);
    assert_int_equal(profile->texture_bytes, (16 + 4 + 3) * 8 + (256 + 64 + 16 + 4 + 3) * 16);
    require(profile->accuracy == BERTH_ACCURACY_EXACT && strcmp(profile->format, "cooked") == 0);
    berth_profile_free(profile);

    berth_profile_desc phone = {.target = berth_device_find("ios-low")->target};
    require(!berth_profile_file(NULL, cooked, &phone, &error));
    assert_error(&error, BERTH_ERROR_UNSUPPORTED, "cooked for another GPU: the target lacks bc1");
}

static void threads_change_no_byte(void **state) {
    (void)state;
    const char *path = glb_write(varied_glb(40, 100), "same.glb");
    cooked_file one = cook_to_memory(open_cooking(path, DESKTOP), 1);
    cooked_file many = cook_to_memory(open_cooking(path, DESKTOP), 5);
    require(one.size == many.size && memcmp(one.bytes, many.bytes, one.size) == 0);

    store_le32(one.bytes + SEALED_VERSION_AT, SEALED_VERSION + 1);
    model_refused(model_write_bytes("newer.glb", one.bytes, one.size), BERTH_ERROR_UNSUPPORTED,
                  "version 2 of the format");
    free(one.bytes);
    free(many.bytes);
}

// These files were written by the first release. Never cook them again.
static void version_1_still_opens(void **state) {
    (void)state;
    const char *const names[] = {"animated", "varied"}, *root = getenv("BERTH_SOURCE_DIR");
    if (!root)
        skip();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char source[1024], cooked[1024];
        snprintf(source, sizeof source, "%s/tests/cook/version1/%s.glb", root, names[i]);
        snprintf(cooked, sizeof cooked, "%s/tests/cook/version1/%s.cooked", root, names[i]);
        assert_same_files(source, cooked, (asset_options){0});
        assert_same_files(source, cooked, VARIANTS({.name = "blue"}));
        berth_error error;
        require_ok(drain_detail(model_open(cooked), 0, &error), error);
    }
}

static void equal_data_is_stored_once(void **state) {
    (void)state;
    size_t sizes[2];
    for (uint32_t copies = 1, i = 0; i < 2; i++, copies = 10) {
        glb *file = glb_create();
        for (uint32_t copy = 0; copy < copies; copy++)
            glb_grid(file, 40, glb_material(file, glb_texture(file, 128, 128, 1)));
        const char *source = glb_write(file, i ? "ten.glb" : "one.glb");
        cooked_file cooked = cook_to_memory(open_cooking(source, EXACT), 2);
        assert_same_files(source, model_write_bytes("copies", cooked.bytes, cooked.size),
                          (asset_options){0});
        sizes[i] = cooked.size;
        free(cooked.bytes);
    }
    require(sizes[1] < sizes[0] + sizes[0] / 10);
}

static void note_first_loads(void *levels, const berth_event *event) {
    if (event->kind == BERTH_EVENT_JOB && ((uint64_t *)levels)[0]++ < 4)
        ((uint64_t *)levels)[1] += event->bytes;
}

// Two meshes and two textures. Without a camera, nothing is loaded twice.
static void floors_come_first_from_one_read(void **state) {
    (void)state;
    glb *file = glb_create();
    for (uint32_t i = 0; i < 2; i++)
        glb_root(file, glb_add(file, "nodes", "{\"mesh\":%u}",
                               glb_grid(file, 100 + 60 * i,
                                        glb_material(file, glb_texture(file, 512, 512, i + 1)))));
    cooked_file cooked = cook_to_memory(open_cooking(glb_write(file, "f.glb"), DESKTOP), 2);
    for (int viewed = 0; viewed < 2; viewed++) {
        uint64_t first[2] = {0};
        rig *rig = rig_create((berth_desc){.tracer = {note_first_loads, first}});
        rig_add_file(rig, "f.glb", cooked.bytes, cooked.size);
        berth_scene scene = berth_scene_open(
            rig->context, "f.glb",
            &(berth_scene_desc){.preset = viewed ? BERTH_PRESET_COMBINED_STREAMING : 0,
                                .detail = BERTH_DETAIL_PAGES});
        berth_set_views(rig->context, &(berth_view){{0, 0, 1}, {0, 0, -1}}, (size_t)viewed);
        while (berth_scene_query(rig->context, scene).state == BERTH_SCENE_OPENING)
            rig_frame(rig);
        rig->reads_fail = viewed;
        rig_frames(rig, 10);
        berth_scene_status status = berth_scene_query(rig->context, scene);
        require(!viewed ||
                (status.resident_meshes == 2 && status.resident_textures == 2 && first[1] < 8192));
        rig->reads_fail = false;
        rig->now_ns += 60000000000;
        rig_settle(rig);
        status = berth_scene_query(rig->context, scene);
        berth_stats stats = rig_stats(rig);
        assert_int_equal(stats.resident_bytes,
                         status.profile->geometry_bytes + status.profile->texture_bytes);
        require(!stats.builds && (stats.uploaded_bytes > stats.resident_bytes) == viewed);
        rig_destroy(rig);
    }
    free(cooked.bytes);
}

static void meshes_that_share_arrays_need_no_build(void **state) {
    (void)state;
    size_t size;
    uint8_t *bytes = town_write((town){4, .vertices = 300, .shared_uvs = true}, &size);
    cooked_file cooked =
        cook_to_memory(open_cooking(scratch_write("s.glb", bytes, size), EXACT), 1);
    rig *rig = rig_create((berth_desc){.gpu_budget = 16 * BERTH_KIB});
    rig_add_file(rig, "s.glb", cooked.bytes, cooked.size);
    berth_scene scene =
        berth_scene_open(rig->context, "s.glb", &(berth_scene_desc){.preload = true});
    rig_settle(rig);
    berth_scene_status status = berth_scene_query(rig->context, scene);
    require(status.resident_meshes == 16 && status.reduced_meshes && !rig_stats(rig).builds);
    rig_destroy(rig);
    free(cooked.bytes);
    free(bytes);
}

static void a_model_counts_the_bytes_of_all_its_files(void **state) {
    (void)state;
    const char *mtl = "newmtl a\n", *obj = "mtllib n.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    scratch_write("n.mtl", mtl, strlen(mtl));
    berth_cooking *cooking = open_cooking(scratch_write("n.obj", obj, strlen(obj)), DESKTOP);
    assert_int_equal(cooking->file_bytes, strlen(obj) + strlen(mtl));
    berth_cook_close(cooking);
}

static bool stop_at_the_fifth(void *calls, uint64_t done, uint64_t total) {
    require(done < total);
    return ++*(atomic_int *)calls < 5;
}

static void the_host_can_stop_it(void **state) {
    (void)state;
    berth_cooking *cooking = open_cooking(glb_write(varied_glb(40, 100), "stop.glb"), DESKTOP);
    berth_error error;
    atomic_int calls = 0;
    berth_cook_output output = {cooked_file_write, stop_at_the_fifth, &calls, 3};
    require(berth_cook_write(cooking, &output, &error) == BERTH_COOK_FAILED);
    assert_error(&error, BERTH_ERROR_CANCELLED, "stop.glb: cooking was stopped");
    require(berth_cook_write_texture(cooking, 4, &output, &error) == BERTH_COOK_FAILED);
    assert_error(&error, BERTH_ERROR_ARGUMENT, "no texture 4");
    berth_cook_close(cooking);
}

int main(void) {
    const struct CMUnitTest tests[] = {MODEL_TEST(nodes_skins_and_clips_survive),
                                       MODEL_TEST(gltf_variants_survive),
                                       MODEL_TEST(usd_variants_survive),
                                       MODEL_TEST(rungs_and_pages_are_those_that_are_built),
                                       MODEL_TEST(textures_follow_the_hosts_choice),
                                       MODEL_TEST(threads_change_no_byte),
                                       MODEL_TEST(version_1_still_opens),
                                       MODEL_TEST(equal_data_is_stored_once),
                                       MODEL_TEST(floors_come_first_from_one_read),
                                       MODEL_TEST(meshes_that_share_arrays_need_no_build),
                                       MODEL_TEST(a_model_counts_the_bytes_of_all_its_files),
                                       MODEL_TEST(the_host_can_stop_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
