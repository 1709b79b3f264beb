// Assimp's formats, and the scenes that berth-assimp makes of them, with one thing wrong at a time.
#include "converted_file.h"
#include "fixtures.h"
#include "import/assimp/conversion.h"
#include "support/model.h"
#include "support/sweep.h"

// Each run starts a process, so the everyday test takes only some of the bytes.
static void sweep_through_assimp(sweep_file file) {
    sweep_all(&(sweep){.files = {file},
                       .cancel = drain_cancel(),
                       .process = drain_file,
                       .limits.assimp_ms_per_kib = 4,
                       .stride = getenv("BERTH_LARGE") ? 1 : file.size / 40});
}

static void files(void **state) {
    (void)state;
    sweep_through_assimp((sweep_file){"a.fbx", fbx, sizeof fbx - 1});
    sweep_through_assimp((sweep_file){"a.dae", collada, sizeof collada - 1});
}

static bool only_convert(asset *asset, berth_error *error) {
    const assimp_format *format = assimp_inspect(asset, error);
    asset->importer_state = format ? assimp_convert(asset, format, error) : NULL;
    return asset->importer_state;
}

static void release_scene(asset *asset) {
    source_release(asset->importer_state);
}

static void sweep_converted(const char *path) {
    static const importer converter = {.index = only_convert, .close = release_scene};
    berth_error error;
    asset *model = model_try(
        path, (asset_options){ASSET_PLACED, .importer = &converter, .nodes = true}, &error);
    require_ok(model, error);
    uint8_t bytes[2048];
    size_t size = (size_t)source_size(model->importer_state);
    reader *reader = reader_open(model->importer_state, &error);
    require_ok(size <= sizeof bytes && reader && reader_read(reader, 0, bytes, size, &error),
               error);
    reader_close(reader);
    sweep_all(&(sweep){
        .files = {{"converted", bytes, size}}, .process = drain_converted, .fuzzer = "converted"});
}

static void converted_scenes(void **state) {
    (void)state;
    sweep_converted(model_write("a.fbx", fbx));
    sweep_converted(model_write("b.fbx", rigged_fbx));
    sweep_converted(model_write("c.fbx", lit_fbx));
    sweep_converted(model_write("a.off", off));
    sweep_converted(model_write("a.dae", collada));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(files), MODEL_TEST(converted_scenes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
