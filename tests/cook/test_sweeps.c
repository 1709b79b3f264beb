// Cooked files, and cooking, with one thing wrong at a time.
#include "cook/drain_cooked.h"
#include "cook/fixtures.h"
#include "gltf/animated.h"
#include "support/pictures.h"
#include "support/sweep.h"

static void sweep_payload(const char *path, size_t stride) {
    cooked_file file = cook_to_memory(open_cooking(path, DESKTOP), 1);
    size_t size = (size_t)load_le64(file.bytes + SEALED_SIZE_AT);
    sweep_all(&(sweep){.files = {{"payload", file.bytes + file.size - size, size}},
                       .process = drain_payload,
                       .fuzzer = "cooked",
                       .stride = stride});
    free(file.bytes);
}

static void model_with_nodes(void **state) {
    (void)state;
    sweep_payload(glb_write(animated_glb(WEIGHTS_OF_BODY, (float[]){0, 1}), "a.glb"), 1);
}

static void model_with_detail_and_variants(void **state) {
    (void)state;
    sweep_payload(glb_write(varied_glb(6, 4), "b.glb"), 1);
}

static void picture(void **state) {
    (void)state;
    encoded png = png_flat(8, 4, 0);
    sweep_payload(scratch_write("a.png", png.bytes, png.size), 1);
    free(png.bytes);
}

static bool drain_sealed(berth_files *files, const char *path, void *user, berth_error *error) {
    source *file = files_find(files, path, error);
    bool drained = file && drain_cooked_source(files, file, error);
    fingerprint found, expected = {{0}};
    const cooked_file *original = user;
    fingerprint_add(&expected, original->bytes, original->size);
    if (drained && fingerprint_source(file, &found, NULL))
        require(fingerprints_equal(&found, &expected));
    source_release(file);
    return drained;
}

static void no_damage_goes_unnoticed(void **state) {
    (void)state;
    cooked_file file =
        cook_to_memory(open_cooking(glb_write(varied_glb(6, 4), "c.glb"), DESKTOP), 1);
    sweep_all(&(sweep){
        .files = {{"c.glb", file.bytes, file.size}}, .process = drain_sealed, .user = &file});
    free(file.bytes);
}

static bool cook_and_drain(berth_files *files, const char *path, void *user, berth_error *error) {
    (void)user;
    berth_cooking *cooking = berth_cook_open(files, path, &DESKTOP, error);
    if (cooking && cooking->mesh_count)
        cooking->mesh_rungs[0] = 1;
    cooked_file file = {0};
    bool cooked =
        cooking &&
        berth_cook_write(cooking, &(berth_cook_output){cooked_file_write, .user = &file}, error);
    bool complete = cooked && !cooking->incomplete;
    berth_cook_close(cooking);
    // Whatever was written without a complaint opens.
    berth_files *plain = berth_files_create(NULL, NULL);
    berth_mount_desc mount = {"cooked", .bytes = file.bytes, .size = file.size};
    source *source = complete && berth_files_mount(plain, &mount, NULL).id
                         ? files_find(plain, "cooked", error)
                         : NULL;
    asset *asset =
        source ? import_asset(plain, source, &(asset_options){ASSET_PLACED, .nodes = true}, error)
               : NULL;
    require_ok(!complete || asset, *error);
    asset_close(asset);
    source_release(source);
    berth_files_destroy(plain);
    free(file.bytes);
    return cooked;
}

static void cooking(void **state) {
    (void)state;
    glb *sources[] = {varied_glb(8, 4), animated_glb(WEIGHTS_OF_BODY, (float[]){0, 1})};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        size_t size;
        uint8_t *bytes = glb_finish(sources[i], GLB_BINARY, &size);
        sweep_all(
            &(sweep){.files = {{"a.glb", bytes, size}}, .process = cook_and_drain, .stride = 17});
        free(bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(model_with_nodes), cmocka_unit_test(model_with_detail_and_variants),
        cmocka_unit_test(picture), cmocka_unit_test(no_damage_goes_unnoticed),
        cmocka_unit_test(cooking)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
