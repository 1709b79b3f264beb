// Other ways to have a picture: a crop, its own depth and channels, a preview, the host's decoder.
#include "base/arith.h"
#include "image/harness.h"
#include "support/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool process(berth_files *files, const char *path, void *desc, berth_error *error) {
    encoded texels = {0};
    bool decoded = berth_image_decode(files, path, desc, encoded_receive, &texels, error);
    free(texels.bytes);
    return decoded;
}

// ---- Crops

static void assert_part_of(const chain *part, const chain *whole, berth_crop crop) {
    size_t texel = berth_format_describe(whole->shape.format)->block_bytes;
    assert_int_equal(part->shape.width,
                     MIN(OR_DEFAULT(crop.width, 999), whole->shape.width - crop.x));
    assert_int_equal(part->shape.height,
                     MIN(OR_DEFAULT(crop.height, 999), whole->shape.height - crop.y));
    for (size_t y = 0; y < part->shape.height; y++)
        assert_memory_equal(part->levels[0] + y * part->shape.width * texel,
                            whole->levels[0] + ((crop.y + y) * whole->shape.width + crop.x) * texel,
                            part->shape.width * texel);
}

static void a_crop_is_that_part_of_the_upright_picture(void **state) {
    (void)state;
    rng rng = {1};
    uint8_t *texels = texels_noise(70, 2 * 45, 1, false);
    for (uint32_t round = 0; round < 8 * 5 * 3; round++) {
        uint32_t way = 1 + round % 8, kind = round / 8 % 5;
        encoded file =
            kind == 0   ? jpeg_from_texels(texels, 70, 45, (jpeg_recipe){.orientation = way})
            : kind == 1 ? webp_from_texels(texels, 70, 45, true, way)
            : kind == 2 ? hdr_from_rgbe(texels, 70, 45)
                        : png_from_recipe(&(png_recipe){70, 45, texels, 6, kind == 3 ? 8 : 16,
                                                        round % 3 == 0, .orientation = way});
        berth_image_desc desc = {kind == 4 ? BERTH_USAGE_DATA : BERTH_USAGE_COLOR, .orient = true,
                                 .keep_depth = true};
        chain whole = decode(file, (decode_options){desc});
        desc.crop = (berth_crop){rng_below(&rng, 45), rng_below(&rng, 45), rng_below(&rng, 40),
                                 rng_below(&rng, 40)};
        chain part = decode(file, (decode_options){desc, .band_bytes = 1});
        assert_part_of(&part, &whole, desc.crop);
        if (part.shape.format == BERTH_FORMAT_RGBA8)
            assert_mips_of(&part, part.levels[0], part.shape.width, part.shape.height,
                           &(berth_image_desc){0});
        chain_free(&part);
        chain_free(&whole);
        free(file.bytes);
    }
    free(texels);
}

static void a_crop_reads_no_further_and_may_be_refused(void **state) {
    (void)state;
    uint8_t *texels = texels_noise(200, 400, 1, true);
    encoded file = jpeg_from_texels(texels, 200, 400, (jpeg_recipe){0});
    file.size /= 2;
    chain top = decode(file, (decode_options){{.crop.height = 100}});
    assert_refused(file, (decode_options){{.crop.y = 100}}, BERTH_ERROR_CORRUPT, "truncated");
    assert_refused(file, (decode_options){{.crop.x = 200}}, BERTH_ERROR_ARGUMENT,
                   "outside its 200x400");
    chain_free(&top);
    free(file.bytes);
    free(texels);
    file = ktx2_from_recipe(&(texture_recipe){{BERTH_FORMAT_BC1, 16, 16}});
    assert_refused(file, (decode_options){{.crop.x = 4}}, BERTH_ERROR_UNSUPPORTED, "cropped");
    free(file.bytes);
}

// ---- Depth and grey

static uint16_t word_at(const chain *chain, uint32_t level, size_t index) {
    uint16_t word;
    memcpy(&word, chain->levels[level] + 2 * index, sizeof word);
    return word;
}

// Halving by area keeps the mean, so the last level is that.
static void assert_samples(const chain *chain, const png_recipe *png, size_t stored) {
    size_t channels = chain->shape.format == BERTH_FORMAT_R16 ? 1 : 4;
    size_t count = (size_t)png->width * png->height;
    for (size_t channel = 0; channel < channels; channel++) {
        double sum = 0;
        for (size_t i = 0; i < count; i++) {
            const uint8_t *pixel = png->rows + 2 * stored * i;
            uint32_t wanted = load_be16(pixel + 2 * (channel == 3 ? stored - 1
                                                     : stored < 3 ? 0
                                                                  : channel));
            if (channel == 3 && stored % 2)
                wanted = png->key && memcmp(pixel, png->rows, 2 * stored) == 0 ? 0 : UINT16_MAX;
            assert_int_equal(word_at(chain, 0, i * channels + channel), wanted);
            sum += wanted;
        }
        require(fabs(word_at(chain, chain->shape.levels - 1, channel) - sum / (double)count) < 0.6);
    }
}

static void sixteen_bits_stay_sixteen(void **state) {
    (void)state;
    static const int color_types[] = {0, 4, 2, 6};
    rng rng = {2};
    uint8_t *bytes = texels_noise(2 * 50, 50, 2, false);
    const uint16_t key[] = {load_be16(bytes), load_be16(bytes + 2), load_be16(bytes + 4)};
    for (uint32_t round = 0; round < 96; round++) {
        size_t stored = 1 + round % 4;
        png_recipe png = {1 + rng_below(&rng, 50),
                          1 + rng_below(&rng, 50),
                          bytes,
                          color_types[stored - 1],
                          16,
                          round & 4,
                          .key = round & 8 && stored % 2 ? key : NULL};
        encoded file = png_from_recipe(&png);
        berth_image_desc desc = {BERTH_USAGE_DATA, .keep_depth = true, .keep_grey = round & 16};
        chain chain = decode(file, (decode_options){desc});
        assert_int_equal(chain.shape.format, desc.keep_grey && stored == 1 && !png.key
                                                 ? BERTH_FORMAT_R16
                                                 : BERTH_FORMAT_RGBA16);
        assert_samples(&chain, &png, stored);
        desc.usage = BERTH_USAGE_COLOR;
        assert_int_equal(image_shape(&chain.header, &desc).format, BERTH_FORMAT_RGBA8);
        chain_free(&chain);
        free(file.bytes);
    }
    encoded file = png_from_recipe(&(png_recipe){5, 3, bytes, 0, 16, true, .orientation = 6});
    sweep_all(
        &(sweep){.files = {{"picture", file.bytes, file.size}},
                 .process = process,
                 .user = &(berth_image_desc){BERTH_USAGE_DATA, .orient = true, .keep_depth = true,
                                             .keep_grey = true, .crop = {1, 1}}});
    free(file.bytes);
    free(bytes);
}

static void grey_is_the_red_of_four_channels(void **state) {
    (void)state;
    uint8_t *texels = texels_noise(67, 41, 3, true);
    for (uint32_t round = 0; round < 24; round++) {
        uint32_t way = 1 + round % 8;
        encoded file =
            round < 8
                ? jpeg_from_texels(texels, 67, 41, (jpeg_recipe){JPEG_GREY, .orientation = way})
                : png_from_recipe(
                      &(png_recipe){67, 41, texels, 0, round < 16 ? 2 : 16, .orientation = way});
        berth_image_desc desc = {BERTH_USAGE_DATA, .orient = true, .keep_depth = true};
        chain four = decode(file, (decode_options){desc});
        desc.keep_grey = true;
        chain one = decode(file, (decode_options){desc, .row_alignment = 1U << round % 3});
        size_t size = round < 16 ? 1 : 2;
        assert_int_equal(one.shape.format, size == 1 ? BERTH_FORMAT_R8 : BERTH_FORMAT_R16);
        for (uint32_t level = 0; level < one.shape.levels; level++)
            for (size_t at = 0; at < level_bytes(&one, level); at += size)
                assert_memory_equal(one.levels[level] + at, four.levels[level] + 4 * at, size);
        chain_free(&one);
        chain_free(&four);
        free(file.bytes);
    }
    free(texels);
}

// ---- Previews

enum {
    WIDTH = 1283,
    HEIGHT = 829
};

static void a_jpegs_preview_is_the_mean_of_each_block(void **state) {
    (void)state;
    const jpeg_recipe recipes[] = {{JPEG_420},
                                   {JPEG_GREY, .restart_interval = 1},
                                   {JPEG_422, .quality = 100},
                                   {JPEG_440, .restart_interval = 7},
                                   {JPEG_RGB},
                                   {JPEG_420, .progressive = true, .restart_interval = 50},
                                   {JPEG_GREY, .progressive = true},
                                   {JPEG_420, .scan_per_component = true}};
    uint8_t *texels = texels_smooth(WIDTH, HEIGHT, 4, true);
    // Blue's checks are too fine for halved chroma. As greys, they make each block differ.
    for (uint8_t *at = texels; at < texels + (size_t)4 * WIDTH * HEIGHT; at += 4)
        memcpy(at, (uint8_t[]){at[0] / 2 + at[2], at[1] / 2 + at[2], at[2]}, 3);
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        encoded file = jpeg_from_texels(texels, WIDTH, HEIGHT, recipes[i]);
        chain whole =
            decode(file, (decode_options){{BERTH_USAGE_DATA, .target.single_level = true}});
        // The later scans are not read.
        file.size /= recipes[i].progressive ? 2 : 1;
        chain preview = decode(file, (decode_options){.preview = true});
        require(preview.shape.width == 161 && preview.shape.height == 104);
        double error = 0;
        for (size_t at = 0; at < (size_t)4 * 160 * 103; at++) {
            size_t x = at / 4 % 160, y = at / 4 / 160, sum = 0;
            for (size_t k = 0; k < 64; k++)
                sum += whole.levels[0][4 * ((8 * y + k / 8) * WIDTH + 8 * x + k % 8) + at % 4];
            error += fabs((double)sum / 64 - preview.levels[0][4 * (y * 161 + x) + at % 4]);
        }
        require(error / (4 * 160 * 103) < 1);
        assert_refused((encoded){file.bytes, file.size / 40}, (decode_options){.preview = true},
                       BERTH_ERROR_CORRUPT, "");
        chain_free(&preview);
        chain_free(&whole);
        free(file.bytes);
    }
    free(texels);
}

static void damage_never_takes_a_preview_out_of_bounds(void **state) {
    (void)state;
    rng rng = {7};
    uint8_t *texels = texels_flat(WIDTH, HEIGHT, 0x4080c0ff),
            *noise = texels_noise(WIDTH, 16, 1, true);
    memcpy(texels, noise, (size_t)4 * WIDTH * 16);
    size_t refused = 0;
    for (uint32_t kind = 0; kind < 3; kind++) {
        encoded file = jpeg_from_texels(
            texels, WIDTH, HEIGHT,
            (jpeg_recipe){.progressive = kind == 1, .restart_interval = kind * 40, .quality = 100});
        for (size_t at = 2; at < file.size; at += at < 640 ? 1 + rng_below(&rng, 6) : 2003) {
            uint8_t before = file.bytes[at];
            file.bytes[at] =
                (uint8_t)(rng_below(&rng, 4) ? before ^ 1U << rng_below(&rng, 8) : 255);
            chain preview;
            if (try_decode(file, &(decode_options){{.first_level = 9}, .preview = true}, &preview,
                           NULL))
                chain_free(&preview);
            else
                refused++;
            file.bytes[at] = before;
        }
        free(file.bytes);
    }
    assert_in_range(refused, 100, 600);
    free(noise);
    free(texels);
}

// The picture is turned, and its second directory leads to a green thumbnail.
static encoded with_thumbnail(encoded jpeg, uint32_t width, uint32_t height) {
    uint8_t *green = texels_flat(width, height, 0x00ff00ff);
    encoded thumbnail = jpeg_from_texels(green, width, height, (jpeg_recipe){0}), file = {0};
    size_t length = 2 + 6 + 56 + thumbnail.size;
    encoded_append(&file,
                   (uint8_t[]){0xff, 0xd8, 0xff, 0xe1, (uint8_t)(length >> 8), (uint8_t)length}, 6);
    encoded_append(&file,
                   "Exif\0\0II*\0\x08\0\0\0"
                   "\1\0\x12\1\3\0\1\0\0\0\6\0\0\0\x1a\0\0\0"
                   "\2\0\1\2\4\0\1\0\0\0\x38\0\0\0\2\2\4\0\1\0\0\0",
                   6 + 48);
    encoded_append_le32(&file, (uint32_t)thumbnail.size);
    encoded_append_le32(&file, 0);
    encoded_append(&file, thumbnail.bytes, thumbnail.size);
    encoded_append(&file, jpeg.bytes + 2, jpeg.size - 2);
    free(thumbnail.bytes);
    free(green);
    return file;
}

static void a_thumbnail_is_the_preview_unless_its_proportions_differ(void **state) {
    (void)state;
    uint8_t *red = texels_flat(WIDTH, HEIGHT, 0xff0000ff);
    encoded jpeg = jpeg_from_texels(red, WIDTH, HEIGHT, (jpeg_recipe){0});
    decode_options options = {{.orient = true}, .preview = true};
    for (uint32_t barred = 0; barred < 2; barred++) {
        encoded file = with_thumbnail(jpeg, 80, barred ? 60 : 52);
        chain preview = decode(file, options);
        assert_int_equal(preview.shape.height, barred ? 161 : 80);
        require(preview.levels[0][!barred] > 250 && preview.levels[0][barred] < 5);
        chain_free(&preview);
        // Damage to the metadata gives either preview, or a clean failure.
        for (size_t at = 6; !barred && at < file.size - jpeg.size; at += at < 80 ? 1 : 7) {
            file.bytes[at] ^= (uint8_t)(1 << at % 8);
            if (try_decode(file, &options, &preview, NULL))
                chain_free(&preview);
            file.bytes[at] ^= (uint8_t)(1 << at % 8);
        }
        free(file.bytes);
    }
    free(jpeg.bytes);
    free(red);
}

// ---- The host's decoder, of "RAW!", a byte each for width, height and orientation, and texels

enum {
    RAW_HEAD_BYTES = 7
};

static bool recognise_raw(void *magic, const uint8_t *start, size_t size) {
    return size >= 4 && memcmp(start, magic, 4) == 0;
}

static bool probe_raw(void *user, const berth_decoder_file *file, berth_decoder_header *header,
                      berth_error *error) {
    (void)user, (void)error;
    uint8_t head[RAW_HEAD_BYTES];
    if (!file->read(file, 0, head, sizeof head))
        return false;
    *header = (berth_decoder_header){head[4], head[5], head[6], .scratch_bytes = BERTH_MIB};
    return true;
}

static bool decode_raw(void *user, const void *file, size_t file_size, uint32_t width,
                       uint32_t height, uint8_t *texels, berth_error *error) {
    (void)user;
    size_t size = 4 * (size_t)width * height;
    if (file_size < RAW_HEAD_BYTES + size) {
        strcpy(error->message, "too few texels");
        return false;
    }
    memcpy(texels, (const uint8_t *)file + RAW_HEAD_BYTES, size);
    return true;
}

static void the_host_decodes_a_format_of_its_own_or_one_of_berths(void **state) {
    (void)state;
    uint8_t *texels = texels_noise(9, 6, 5, false);
    for (int replaces = 0; replaces < 2; replaces++) {
        berth_decoder decoder = {"raw", recognise_raw, probe_raw, decode_raw,
                                 replaces ? "GIF8" : "RAW!"};
        encoded file = {0};
        encoded_append(&file, decoder.user, 4);
        encoded_append(&file, replaces ? "9a\1" : "\x09\x06\x06", 3);
        encoded_append(&file, replaces ? NULL : texels, replaces ? 4 * '9' * 'a' : 4 * 9 * 6);
        decode_options options = {.decoder = &decoder};
        chain chain = decode(file, options);
        assert_string_equal(chain.header.format, "raw");
        require(chain.estimate > BERTH_MIB);
        if (!replaces) {
            assert_int_equal(chain.header.orientation, 6);
            assert_memory_equal(chain.levels[0], texels, level_bytes(&chain, 0));
            assert_mips_of(&chain, texels, 9, 6, &options.desc);
            assert_refused(file, (decode_options){0}, BERTH_ERROR_UNSUPPORTED, "known format");
        }
        assert_refused((encoded){file.bytes, 20}, options, BERTH_ERROR_CORRUPT,
                       "the raw decoder refuses it: too few texels");
        assert_refused((encoded){file.bytes, 5}, options, BERTH_ERROR_CORRUPT, "truncated");
        options.limits.image_side = 8;
        assert_refused(file, options, BERTH_ERROR_LIMIT, "8 pixels a side");
        chain_free(&chain);
        free(file.bytes);
    }
    free(texels);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crop_is_that_part_of_the_upright_picture),
        cmocka_unit_test(a_crop_reads_no_further_and_may_be_refused),
        cmocka_unit_test(sixteen_bits_stay_sixteen),
        cmocka_unit_test(grey_is_the_red_of_four_channels),
        cmocka_unit_test(a_jpegs_preview_is_the_mean_of_each_block),
        cmocka_unit_test(damage_never_takes_a_preview_out_of_bounds),
        cmocka_unit_test(a_thumbnail_is_the_preview_unless_its_proportions_differ),
        cmocka_unit_test(the_host_decodes_a_format_of_its_own_or_one_of_berths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
