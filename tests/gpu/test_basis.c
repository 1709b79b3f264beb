// The blocks that Basis textures become, as the OpenGL driver decodes them, against their texels.
#include "base/arith.h"
#include "support/basis_files.h"
#include "system/gl_context.h"

#include <berth/image.h>

#include <GL/glcorearb.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static gl_context egl;

#define GL(type, name) ((PFNGL##type##PROC)egl.desc.get_proc_address("gl" #name))

#define EXACT INFINITY

static encoded load(const char *path, uint32_t families, berth_format format) {
    berth_image_desc desc = {.target = {.families = families, .partial_blocks = true}};
    if (format == BERTH_FORMAT_BC7)
        desc.format = format;
    berth_image_info info;
    berth_error error;
    encoded level = {0};
    require_ok(berth_image_probe(NULL, path, &desc, &info, &error), error);
    assert_int_equal(info.shape.format, format);
    require_ok(berth_image_decode(NULL, path, &desc, encoded_receive, &level, &error), error);
    assert_int_equal(level.size, info.gpu_bytes);
    return level;
}

static const char *write_file(const basis_recipe *recipe) {
    return scratch_write_encoded("a.ktx2",
                                 recipe->endpoints ? etc1s_file(recipe) : uastc_file(recipe));
}

// NULL if the driver lacks the format.
static uint8_t *driver_texels(encoded blocks, berth_format format, berth_shape shape) {
    static const GLenum names[] = {[BERTH_FORMAT_BC1] = GL_COMPRESSED_RGBA_S3TC_DXT1_EXT,
                                   [BERTH_FORMAT_BC7] = GL_COMPRESSED_RGBA_BPTC_UNORM,
                                   [BERTH_FORMAT_ETC2_RGB] = GL_COMPRESSED_RGB8_ETC2,
                                   [BERTH_FORMAT_ETC2_RGBA] = GL_COMPRESSED_RGBA8_ETC2_EAC,
                                   [BERTH_FORMAT_ASTC_4X4] = GL_COMPRESSED_RGBA_ASTC_4x4_KHR};
    PFNGLCOMPRESSEDTEXIMAGE2DPROC upload = GL(COMPRESSEDTEXIMAGE2D, CompressedTexImage2D);
    upload(GL_TEXTURE_2D, 0, names[format], (GLsizei)shape.width, (GLsizei)shape.height, 0,
           (GLsizei)blocks.size, blocks.bytes);
    if (GL(GETERROR, GetError)() == GL_INVALID_ENUM)
        return NULL;
    uint8_t *texels = malloc((size_t)shape.width * shape.height * 4);
    GL(GETTEXIMAGE, GetTexImage)(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    assert_int_equal(GL(GETERROR, GetError)(), GL_NO_ERROR);
    return texels;
}

// Alpha of 0 and 255 must stay so, but for UASTC's, where it depends on the ends alone.
static void assert_near(basis_recipe recipe, berth_format format, double least_decibels) {
    const char *path = write_file(&recipe);
    encoded blocks = load(path, berth_format_describe(format)->family, format);
    uint8_t *texels = driver_texels(blocks, format, recipe.shape);
    free(blocks.bytes);
    if (!texels) {
        skip();
        return;
    }
    encoded expected = load(path, 0, BERTH_FORMAT_RGBA8);
    bool keeps_extremes = recipe.endpoints || !recipe.alpha;
    double squares = 0;
    for (size_t i = 0; i < expected.size; i++) {
        int miss = texels[i] - expected.bytes[i];
        squares += miss * miss;
        if (miss && keeps_extremes && i % 4 == 3 && expected.bytes[i] % 255 == 0)
            fail_msg("an alpha of %d became %d", expected.bytes[i], texels[i]);
    }
    double decibels = squares > 0 ? 10 * log10(255 * 255 * (double)expected.size / squares) : EXACT;
    if (decibels < least_decibels)
        fail_msg("%s has %.2f dB", berth_format_describe(format)->name, decibels);
    free(expected.bytes);
    free(texels);
}

// The bounds are what the reference transcoder scores on these files, rounded down. Random
// endpoints clamp often, and random hints do not suit their blocks, so some are low.
static const basis_recipe etc1s = {{.width = 301, 170}, 1, false, 700, 900, 64};
static const basis_recipe etc1s_alpha = {{.width = 301, 170}, 2, true, 700, 900, 64, true};
static const basis_recipe uastc = {{.width = 301, 170}, 3};
static const basis_recipe uastc_alpha = {{.width = 301, 270}, 4, true};

static void basis_as_bc(void **state) {
    (void)state;
    assert_near(etc1s, BERTH_FORMAT_BC1, 27.9);
    assert_near(etc1s, BERTH_FORMAT_BC7, 27.9);
    assert_near(etc1s_alpha, BERTH_FORMAT_BC7, 32.9);
    assert_near(uastc, BERTH_FORMAT_BC7, 46.8);
    assert_near(uastc_alpha, BERTH_FORMAT_BC7, 46.8);
}

static void basis_as_astc(void **state) {
    (void)state;
    assert_near(etc1s, BERTH_FORMAT_ASTC_4X4, 27.8);
    assert_near(etc1s_alpha, BERTH_FORMAT_ASTC_4X4, 32.5);
    assert_near(uastc, BERTH_FORMAT_ASTC_4X4, EXACT);
    assert_near(uastc_alpha, BERTH_FORMAT_ASTC_4X4, EXACT);
}

static void basis_as_etc2(void **state) {
    (void)state;
    assert_near(etc1s, BERTH_FORMAT_ETC2_RGB, EXACT);
    assert_near(etc1s_alpha, BERTH_FORMAT_ETC2_RGBA, 59.7);
    assert_near(uastc, BERTH_FORMAT_ETC2_RGB, 14.8);
    assert_near(uastc_alpha, BERTH_FORMAT_ETC2_RGBA, 15.8);
}

// All but the indices is laid down by the specification. The CRC is of the reference's blocks.
static void the_hints_of_uastc_give_the_colors_of_etc2(void **state) {
    (void)state;
    encoded blocks = load(write_file(&uastc_alpha), BERTH_FAMILY_ETC2, BERTH_FORMAT_ETC2_RGBA);
    uLong crc = 0;
    for (const uint8_t *block = blocks.bytes; block < blocks.bytes + blocks.size; block += 16)
        crc = crc32(crc32(crc, block, 1), block + 8, 4);
    assert_int_equal(crc, 0xbe95c3e8);
    free(blocks.bytes);
}

int main(void) {
    if (gl_context_open(&egl, false))
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(basis_as_bc),
        cmocka_unit_test(basis_as_astc),
        cmocka_unit_test(basis_as_etc2),
        cmocka_unit_test(the_hints_of_uastc_give_the_colors_of_etc2),
    };
    // The context stays open: the driver leaks when it is unloaded.
    return cmocka_run_group_tests(tests, NULL, NULL);
}
