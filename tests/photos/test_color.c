#include "base/arith.h"
#include "image/harness.h"
#include "image/kernels/kernels.h"
#include "support/sweep.h"

#include <stdlib.h>
#include <string.h>

#include <lcms2.h>
#include <zlib.h>

enum {
    WIDTH = 131,
    HEIGHT = 64,
    TEXELS = WIDTH * HEIGHT,
    PNG_HEAD_BYTES = 33,
};

static const cmsCIExyY d65 = {0.3127, 0.329, 1};
static const cmsCIExyYTRIPLE p3 = {{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}},
                             adobe = {{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}},
                             pro = {{0.7347, 0.2653, 1}, {0.1596, 0.8404, 1}, {0.0366, 0.0001, 1}};
static const double srgb_curve[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};

static encoded saved(cmsHPROFILE profile) {
    cmsUInt32Number size = 0;
    require(profile && cmsSaveProfileToMem(profile, NULL, &size));
    encoded file = {malloc(size), size};
    require(cmsSaveProfileToMem(profile, file.bytes, &size));
    cmsCloseProfile(profile);
    return file;
}

// A gamma of 0 is sRGB's curve, and no primaries make it grey.
static encoded curve_profile(const cmsCIExyYTRIPLE *primaries, double gamma) {
    cmsToneCurve *curve =
        gamma > 0 ? cmsBuildGamma(NULL, gamma) : cmsBuildParametricToneCurve(NULL, 4, srgb_curve);
    cmsHPROFILE profile =
        primaries ? cmsCreateRGBProfile(&d65, primaries, (cmsToneCurve *[]){curve, curve, curve})
                  : cmsCreateGrayProfile(cmsD50_xyY(), curve);
    cmsFreeToneCurve(curve);
    return saved(profile);
}

static int lab_of_inks(const uint16_t inks[], uint16_t lab[], void *user) {
    (void)user;
    lab[0] = (uint16_t)(65535 - inks[3] / 2 - (inks[0] + inks[1] + inks[2]) / 8);
    lab[1] = (uint16_t)(32896 + (inks[1] - inks[0]) / 6);
    lab[2] = (uint16_t)(32896 + (inks[2] - inks[0]) / 6);
    return true;
}

static encoded press_profile(void) {
    cmsHPROFILE profile = cmsCreateProfilePlaceholder(NULL);
    cmsSetProfileVersion(profile, 2.1);
    cmsSetDeviceClass(profile, cmsSigInputClass);
    cmsSetColorSpace(profile, cmsSigCmykData);
    cmsSetPCS(profile, cmsSigLabData);
    cmsPipeline *pipeline = cmsPipelineAlloc(NULL, 4, 3);
    cmsStage *table = cmsStageAllocCLut16bit(NULL, 11, 4, 3, NULL);
    require(cmsStageSampleCLut16bit(table, lab_of_inks, NULL, 0));
    require(cmsPipelineInsertStage(pipeline, cmsAT_END, table));
    require(cmsWriteTag(profile, cmsSigAToB0Tag, pipeline));
    cmsPipelineFree(pipeline);
    return saved(profile);
}

static void insert(encoded *file, size_t at, const void *bytes, size_t size) {
    encoded_append(file, NULL, size);
    memmove(file->bytes + at + size, file->bytes + at, file->size - size - at);
    memcpy(file->bytes + at, bytes, size);
}

static void add_chunk(encoded *png, const char *type, const void *data, size_t size) {
    uint8_t head[8] = {0, (uint8_t)(size >> 16), (uint8_t)(size >> 8), (uint8_t)size};
    memcpy(head + 4, type, 4);
    insert(png, PNG_HEAD_BYTES, (uint8_t[4]){0}, 4);
    insert(png, PNG_HEAD_BYTES, data, size);
    insert(png, PNG_HEAD_BYTES, head, sizeof head);
}

static encoded with_iccp(encoded png, encoded profile) {
    uint8_t data[4096] = "p";
    uLongf size = sizeof data - 3;
    require(compress(data + 3, &size, profile.bytes, profile.size) == Z_OK);
    add_chunk(&png, "iCCP", data, size + 3);
    return png;
}

// In two segments, of which the second comes first.
static encoded with_segments(encoded jpeg, encoded profile) {
    for (size_t part = 0, half = profile.size / 2; part < 2; part++) {
        size_t size = part ? profile.size - half : half, length = size + 16;
        uint8_t head[18] = {
            0xff, 0xe2, (uint8_t)(length >> 8), (uint8_t)length, [16] = (uint8_t)(part + 1), 2};
        memcpy(head + 4, "ICC_PROFILE", 12);
        insert(&jpeg, 2, profile.bytes + part * half, size);
        insert(&jpeg, 2, head, sizeof head);
    }
    return jpeg;
}

// Requires level 0 to be within two codes of what Little CMS makes of `values`, or of the file's.
static void assert_converted(encoded file, encoded profile, cmsUInt32Number format,
                             const uint8_t *values) {
    chain own = decode(file, (decode_options){{.file_colors = true}});
    chain converted = decode(file, (decode_options){0});
    cmsHPROFILE from = cmsOpenProfileFromMem(profile.bytes, (cmsUInt32Number)profile.size);
    cmsHPROFILE to = cmsCreate_sRGBProfile();
    cmsHTRANSFORM transform =
        cmsCreateTransform(from, format, to, TYPE_RGB_8, INTENT_PERCEPTUAL,
                           T_COLORSPACE(format) == PT_GRAY ? cmsFLAGS_NOOPTIMIZE : 0);
    require(transform);
    for (size_t at = 0; at < 4 * (size_t)TEXELS; at += 4) {
        uint8_t wanted[3];
        cmsDoTransform(transform, OR_DEFAULT(values, own.levels[0]) + at, wanted, 1);
        for (size_t channel = 0; channel < 3; channel++)
            assert_in_range(abs(converted.levels[0][at + channel] - wanted[channel]), 0, 2);
        assert_int_equal(converted.levels[0][at + 3], own.levels[0][at + 3]);
    }
    assert_null(converted.flaw);
    assert_mips_of(&converted, converted.levels[0], WIDTH, HEIGHT, &(berth_image_desc){0});
    cmsDeleteTransform(transform);
    cmsCloseProfile(from);
    cmsCloseProfile(to);
    chain_free(&own);
    chain_free(&converted);
    free(file.bytes);
}

static void assert_unchanged(encoded file, const uint8_t *texels, berth_usage usage, bool warns) {
    chain chain = decode(file, (decode_options){{usage}});
    assert_memory_equal(chain.levels[0], texels, 4 * (size_t)TEXELS);
    assert_int_equal(chain.flaw != NULL, warns);
    chain_free(&chain);
    free(file.bytes);
}

static void profiles_agree_with_little_cms(void **state) {
    encoded profiles[] = {curve_profile(&p3, 0), curve_profile(&adobe, 2.2),
                          curve_profile(&pro, 1.8), curve_profile(&p3, 1), curve_profile(&p3, 0.7)};
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        encoded jpeg = jpeg_from_texels(*state, WIDTH, HEIGHT, (jpeg_recipe){JPEG_444});
        assert_converted(with_segments(jpeg, profiles[i]), profiles[i], TYPE_RGBA_8, NULL);
        assert_converted(with_iccp(png_rgba(*state, WIDTH, HEIGHT), profiles[i]), profiles[i],
                         TYPE_RGBA_8, NULL);
        free(profiles[i].bytes);
    }
}

// With a curve for each channel, it is Little CMS that converts, and holds its tables meanwhile.
static void a_wide_png_with_a_profile_takes_under_a_mebibyte(void **state) {
    cmsToneCurve *curves[] = {cmsBuildGamma(NULL, 1.8), cmsBuildGamma(NULL, 2),
                              cmsBuildGamma(NULL, 2.4)};
    encoded profile = saved(cmsCreateRGBProfile(&d65, &adobe, curves));
    cmsFreeToneCurveTriple(curves);
    assert_converted(with_iccp(png_rgba(*state, WIDTH, HEIGHT), profile), profile, TYPE_RGBA_8,
                     NULL);
    encoded file = with_iccp(png_flat(5120, 40, 0x406080ff), profile);
    chain wide = decode(file, (decode_options){0});
    require(!wide.flaw && wide.levels[0][0] != 0x40 && wide.estimate < BERTH_MIB);
    chain_free(&wide);
    free(file.bytes);
    free(profile.bytes);
}

static void grey_and_cmyk_use_their_profiles(void **state) {
    encoded grey = curve_profile(NULL, 1.8), press = press_profile();
    encoded jpeg = jpeg_from_texels(*state, WIDTH, HEIGHT, (jpeg_recipe){JPEG_GREY});
    assert_converted(with_segments(jpeg, grey), grey, TYPE_GRAY_8, NULL);
    uint8_t *inks = texels_flat(WIDTH, HEIGHT, 0x40c0e0d0);
    jpeg = jpeg_from_texels(inks, WIDTH, HEIGHT, (jpeg_recipe){JPEG_CMYK, .quality = 100});
    assert_converted(with_segments(jpeg, press), press, TYPE_CMYK_8_REV, inks);
    free(inks);
    free(grey.bytes);
    free(press.bytes);
}

static void png_names_a_colour_space(void **state) {
    encoded wide = curve_profile(&p3, 0), linear = curve_profile(&p3, 1);
    encoded png = with_iccp(png_rgba(*state, WIDTH, HEIGHT), linear);
    add_chunk(&png, "cICP", (uint8_t[]){12, 13, 0, 1}, 4);
    assert_converted(png, wide, TYPE_RGBA_8, NULL);

    static const uint32_t numbers[] = {100000, 31270, 32900, 68000, 32000,
                                       26500,  69000, 15000, 6000};
    uint8_t bytes[sizeof numbers];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(numbers[i / 4] >> (24 - i % 4 * 8));
    png = png_rgba(*state, WIDTH, HEIGHT);
    add_chunk(&png, "gAMA", bytes, 4);
    add_chunk(&png, "cHRM", bytes + 4, 32);
    uint8_t room[2048];
    encoded made = {room};
    require(berth_image_color_profile(NULL, scratch_write("named.png", png.bytes, png.size), room,
                                      sizeof room, &made.size, NULL));
    encoded copy = {0};
    encoded_append(&copy, png.bytes, png.size);
    assert_converted(png, linear, TYPE_RGBA_8, NULL);
    assert_converted(copy, made, TYPE_RGBA_8, NULL);
    free(wide.bytes);
    free(linear.bytes);
}

static void srgb_data_and_damaged_profiles_keep_their_bytes(void **state) {
    encoded srgb = saved(cmsCreate_sRGBProfile()), wide = curve_profile(&p3, 0);
    encoded grey = curve_profile(NULL, 1.8), cut = {wide.bytes, 200};
    const struct {
        encoded profile;
        berth_usage usage;
        bool warns;
    } cases[] = {{srgb}, {wide, BERTH_USAGE_DATA}, {cut, .warns = true}, {grey, .warns = true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_unchanged(with_iccp(png_rgba(*state, WIDTH, HEIGHT), cases[i].profile), *state,
                         cases[i].usage, cases[i].warns);
    encoded png = png_rgba(*state, WIDTH, HEIGHT);
    add_chunk(&png, "gAMA", (uint8_t[]){0, 0, 0xb1, 0x8f}, 4);
    assert_unchanged(png, *state, BERTH_USAGE_COLOR, false);
    png = png_rgba(*state, WIDTH, HEIGHT);
    add_chunk(&png, "cICP", (uint8_t[]){9, 16, 0, 1}, 4);
    assert_unchanged(png, *state, BERTH_USAGE_COLOR, true);
    free(srgb.bytes);
    free(wide.bytes);
    free(grey.bytes);
}

static void premultiplying_in_gamma_scales_the_codes_of_every_level(void **state) {
    encoded file = png_rgba(*state, WIDTH, HEIGHT);
    for (int cutout = 0; cutout < 2; cutout++) {
        berth_usage usage = cutout ? BERTH_USAGE_CUTOUT : BERTH_USAGE_COLOR;
        chain straight = decode(file, (decode_options){{usage}});
        chain scaled =
            decode(file, (decode_options){{usage, .premultiply = true, .in_gamma = true}});
        for (uint32_t level = 0; level < straight.shape.levels; level++) {
            const uint8_t *codes = straight.levels[level];
            for (size_t at = 0; at < level_bytes(&straight, level); at++)
                assert_int_equal(scaled.levels[level][at],
                                 at % 4 == 3 ? codes[at] : (codes[at] * codes[at | 3] + 127) / 255);
        }
        chain_free(&straight);
        chain_free(&scaled);
    }
    free(file.bytes);
}

static void kernels_agree(void **state) {
    color_matrix matrix = {{3e-4F, 1e-6F},
                           {1e-3F, 1e-4F, 1e-5F, 1e-8F},
                           {{1.2F, -0.2F, 0}, {-0.1F, 1.1F, 0}, {0, -0.1F, 1.1F}}};
    uint8_t first[4 * 1001], other[sizeof first];
    kernels_choose(0)->recolor(*state, sizeof first / 4, &matrix, first);
    for (uint32_t rank = 1; kernels_choose(rank); rank++) {
        kernels_choose(rank)->recolor(*state, sizeof first / 4, &matrix, other);
        assert_memory_equal(first, other, sizeof first);
    }
}

static bool process(berth_files *files, const char *path, void *user, berth_error *error) {
    (void)user;
    encoded texels = {0};
    bool decoded = berth_image_decode(files, path, NULL, encoded_receive, &texels, error);
    free(texels.bytes);
    return decoded;
}

static void tagged_files_survive_the_sweeps(void **state) {
    encoded wide = curve_profile(&p3, 0);
    encoded files[] = {with_iccp(png_rgba(*state, 4, 4), wide),
                       with_segments(jpeg_from_texels(*state, 8, 8, (jpeg_recipe){0}), wide)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        sweep_all(&(sweep){.files = {{"tagged", files[i].bytes, files[i].size}},
                           .process = process,
                           .limits = {.image_side = 256},
                           .stride = 3});
        free(files[i].bytes);
    }
    free(wide.bytes);
}

int main(void) {
    uint8_t *texels = texels_noise(WIDTH, HEIGHT, 7, false);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(profiles_agree_with_little_cms, texels),
        cmocka_unit_test_prestate(a_wide_png_with_a_profile_takes_under_a_mebibyte, texels),
        cmocka_unit_test_prestate(grey_and_cmyk_use_their_profiles, texels),
        cmocka_unit_test_prestate(png_names_a_colour_space, texels),
        cmocka_unit_test_prestate(srgb_data_and_damaged_profiles_keep_their_bytes, texels),
        cmocka_unit_test_prestate(premultiplying_in_gamma_scales_the_codes_of_every_level, texels),
        cmocka_unit_test_prestate(kernels_agree, texels),
        cmocka_unit_test_prestate(tagged_files_survive_the_sweeps, texels),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(texels);
    return failures;
}
