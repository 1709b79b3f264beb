// Every real model, cooked without compression, is its source. Textures are compared from a small
// level on, or all of them with BERTH_LARGE=1.
#include "cook/fixtures.h"

#include "base/arith.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t compared;

static int compare_model(const char *path, const struct stat *status, int kind) {
    static const char *const models[] = {".gltf", ".glb", ".usd", ".usda", ".usdc", ".usdz", ".obj",
                                         ".fbx",  ".stl", ".ply", ".dae",  ".3ds",  ".3mf"};
    const char *dot = strrchr(path, '.');
    bool large = getenv("BERTH_LARGE"), is_model = false;
    for (size_t i = 0; dot && i < COUNT_OF(models); i++)
        is_model |= strcmp(dot, models[i]) == 0;
    if (kind != FTW_F || !is_model ||
        (!large && (status->st_size > 300000 || strstr(path, "/usd/"))))
        return 0;
    berth_cook_desc desc = EXACT;
    desc.target.max_texture_side = large ? 0 : 64;
    print_message("%s\n", path);
    const char *cooked = cook_path(path, desc);
    assert_same_files(path, cooked, (asset_options){.target = desc.target});
    compared++;
    return remove(cooked);
}

static void models_are_their_sources(void **state) {
    (void)state;
    require(ftw(corpus_folder(), compare_model, 16) == 0 && compared);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(models_are_their_sources)};
    return corpus_folder() ? cmocka_run_group_tests(tests, NULL, NULL) : EXIT_SKIPPED;
}
