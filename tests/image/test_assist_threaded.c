// A second thread that assists changes nothing but the time taken.
#include "harness.h"

#include <stdlib.h>

enum {
    WIDTH = 1030,
    HEIGHT = 515
};

static void check_assisted(encoded file) {
    decode_options options = {{.first_level = 1}};
    chain alone = decode(file, options);
    options.assisted = true;
    chain assisted = decode(file, options);
    assert_chains_equal(&alone, &assisted);
    chain_free(&alone);
    chain_free(&assisted);
    // An error that the assistant meets still comes from a step.
    file.bytes[file.size / 2] = 0xff;
    file.bytes[file.size / 2 + 1] = 0xd9;
    assert_refused(file, options, BERTH_ERROR_CORRUPT, "");
    free(file.bytes);
}

static void png_may_be_assisted(void **state) {
    check_assisted(png_from_recipe(&(png_recipe){WIDTH, HEIGHT, *state, 0, 8}));
    check_assisted(png_from_recipe(&(png_recipe){WIDTH, HEIGHT, *state, 0, 8, true}));
}

static void jpeg_may_be_assisted(void **state) {
    check_assisted(jpeg_from_texels(*state, WIDTH, HEIGHT, (jpeg_recipe){0}));
    check_assisted(jpeg_from_texels(*state, WIDTH, HEIGHT, (jpeg_recipe){JPEG_444, true}));
}

int main(void) {
    uint8_t *texels = texels_smooth(WIDTH, HEIGHT, 30, true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(png_may_be_assisted, texels),
        cmocka_unit_test_prestate(jpeg_may_be_assisted, texels),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(texels);
    return failures;
}
