// berth_fit_files with every allocation and read failing, and with damaged files.
#include "base/arith.h"
#include "support/sweep.h"

#include <berth/fit.h>

#include <stdio.h>
#include <string.h>

enum {
    SIDE = 5,       // in vertices
    IMAGE_SIDE = 32 // in texels
};

// The same model twice, in room for neither its texture nor its mesh.
static bool fit_twice(berth_files *files, const char *path, void *user, berth_error *error) {
    berth_fit_input inputs[] = {{path}, {path}};
    berth_fit_desc desc = {inputs, 2, {.gpu_budget = 1500, .target.families = BERTH_FAMILY_BC}};
    berth_fit *fit = berth_fit_files(files, &desc, error);
    if (!fit)
        return false;
    const berth_error *failure =
        fit->results[0].error ? fit->results[0].error : fit->results[1].error;
    if (failure)
        *error = *failure;
    uint64_t saved = 0;
    for (size_t i = 0; i < fit->change_count; i++)
        saved += fit->changes[i].before_bytes - fit->changes[i].after_bytes;
    assert_int_equal(fit->before_bytes - saved, fit->after_bytes);
    assert_int_equal(fit->fits, fit->after_bytes <= desc.profile.gpu_budget);
    *(size_t *)user = MAX(*(size_t *)user, fit->change_count);
    berth_fit_free(fit);
    return !failure;
}

static void a_fit_survives_every_fault(void **state) {
    (void)state;
    static const char materials[] = "newmtl a\nmap_Kd a.tga\n";
    static const uint8_t image[18 + IMAGE_SIDE * IMAGE_SIDE] = {
        [2] = 3, [12] = IMAGE_SIDE, [14] = IMAGE_SIDE, [16] = 8};
    char model[2048] = "mtllib a.mtl\nusemtl a\n";
    for (int i = 0; i < SIDE * SIDE; i++)
        sprintf(model + strlen(model), "v %d %d %d\nvt %d %d\n", i % SIDE, i % 2, i / SIDE,
                i % SIDE, i / SIDE);
    for (int i = 1; i < SIDE * (SIDE - 1); i++)
        if (i % SIDE)
            sprintf(model + strlen(model), "f %d/%d %d/%d %d/%d %d/%d\n", i, i, i + 1, i + 1,
                    i + SIDE + 1, i + SIDE + 1, i + SIDE, i + SIDE);
    size_t changes = 0;
    sweep_all(&(sweep){{{"a.obj", model, strlen(model)},
                        {"a.mtl", materials, sizeof materials - 1},
                        {"a.tga", image, sizeof image}},
                       fit_twice,
                       &changes,
                       .stride = 13});
    assert_in_range(changes, 2, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_fit_survives_every_fault)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
