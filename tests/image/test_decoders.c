// Each picture format against its reference library, and the files that must be refused.
#include "base/arith.h"
#include "harness.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define LEVEL_0 ((decode_options){{.target = {.single_level = true}}})

// Frees the file.
static void assert_as_oracle(encoded file, const char *format) {
    chain chain = decode(file, LEVEL_0);
    assert_string_equal(chain.header.format, format);
    uint8_t *expected = oracle_texels(file, format);
    if (memcmp(chain.levels[0], expected, level_bytes(&chain, 0)) != 0)
        fail_msg("a %s of %ux%u differs", format, chain.shape.width, chain.shape.height);
    free(expected);
    chain_free(&chain);
    free(file.bytes);
}

static encoded random_png(rng *rng, uint32_t kind, uint32_t width, uint32_t height) {
    static const int kinds[][2] = {{0, 1}, {0, 2}, {0, 4}, {0, 8}, {0, 16}, {2, 8}, {2, 16}, {3, 1},
                                   {3, 2}, {3, 4}, {3, 8}, {4, 8}, {4, 16}, {6, 8}, {6, 16}};
    uint8_t *rows = texels_noise(2 * width, height, rng_next(rng), false);
    uint8_t *palette = texels_noise(16, 16, rng_next(rng), false);
    uint8_t *filters = malloc(height);
    for (uint32_t y = 0, types = 1 + rng_below(rng, 5); y < height; y++)
        filters[y] = (uint8_t)rng_below(rng, types);
    png_recipe recipe = {width,
                         height,
                         rows,
                         kinds[kind % 15][0],
                         kinds[kind % 15][1],
                         kind / 15 % 2,
                         filters,
                         .chunk_bytes = 6 + rng_below(rng, 1 << rng_below(rng, 16))};
    bool transparent = kind / 30 % 2;
    const uint16_t key[3] = {1, 0, 1};
    if (recipe.color_type == 3) {
        recipe.palette = palette;
        recipe.palette_count = 1 << recipe.bit_depth;
        recipe.palette_alphas = palette + 768;
        recipe.palette_alpha_count =
            transparent ? 1 + (int)rng_below(rng, 1U << recipe.bit_depth) : 0;
    } else if (transparent && recipe.color_type < 4) {
        // With so few values, some pixels have the key and some differ from it in one byte.
        for (size_t i = 0; recipe.bit_depth >= 8 && i < 8 * (size_t)width * height; i++)
            rows[i] &= 1;
        recipe.key = key;
    }
    encoded file = png_from_recipe(&recipe);
    free(filters);
    free(palette);
    free(rows);
    return file;
}

static void every_kind_of_png_matches_libpng(void **state) {
    (void)state;
    rng rng = {10};
    for (uint32_t round = 0; round < 60 * 8; round++) {
        uint32_t most = round < 60 * 3 ? 9 : 80;
        uint32_t width = 1 + rng_below(&rng, most);
        assert_as_oracle(random_png(&rng, round, width, 1 + rng_below(&rng, most)), "png");
    }
    // So wide that it is unfiltered in shorter groups.
    assert_as_oracle(random_png(&rng, 14, 5000, 19), "png");
}

static void store_be32(uint8_t *bytes, uint32_t value) {
    for (size_t i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(value >> (24 - 8 * i));
}

static void append_chunk(encoded *file, const char *type, const void *data, size_t size) {
    size_t start = file->size;
    encoded_append(file, NULL, 4);
    encoded_append(file, type, 4);
    encoded_append(file, data, size);
    encoded_append(file, NULL, 4);
    store_be32(file->bytes + start, (uint32_t)size);
    store_be32(file->bytes + file->size - 4,
               (uint32_t)crc32_z(0, file->bytes + start + 4, size + 4));
}

typedef enum zlib_flaw {
    SOUND,
    TRAILING_BYTES,
    WRONG_HEADER,
} zlib_flaw;

// A grey PNG whose rows inflate to `raw_size` bytes of `value`.
static encoded png_by_hand(uint32_t side, size_t raw_size, uint8_t value, zlib_flaw flaw,
                           const char *extra_chunk) {
    uint8_t header[13] = {[8] = 8};
    store_be32(header, side);
    store_be32(header + 4, side);
    uint8_t *raw = memset(malloc(raw_size), value, raw_size);
    uint8_t packed[4096] = {0};
    uLongf size = sizeof packed;
    require(compress(packed, &size, raw, raw_size) == Z_OK);
    packed[1] ^= flaw == WRONG_HEADER;
    size = size + (flaw == TRAILING_BYTES ? 30 : 0);
    free(raw);
    encoded file = {0};
    encoded_append(&file, "\x89PNG\r\n\x1a\n", 8);
    append_chunk(&file, "IHDR", header, sizeof header);
    append_chunk(&file, "IDAT", NULL, 0);
    append_chunk(&file, "IDAT", packed, size);
    append_chunk(&file, "IDAT", NULL, 0);
    append_chunk(&file, extra_chunk, "text", 4);
    append_chunk(&file, "IEND", NULL, 0);
    return file;
}

static void refuse(encoded file, berth_code code, const char *text) {
    assert_refused(file, LEVEL_0, code, text);
    free(file.bytes);
}

static void damaged_pngs_are_refused_with_the_cause(void **state) {
    (void)state;
    assert_as_oracle(png_by_hand(4, 20, 1, SOUND, "abCd"), "png");
    assert_as_oracle(png_by_hand(4, 3000, 1, SOUND, "abCd"), "png");
    refuse(png_by_hand(4, 2 << 20, 1, SOUND, "abCd"), BERTH_ERROR_CORRUPT, "past the last row");
    refuse(png_by_hand(4, 19, 1, SOUND, "abCd"), BERTH_ERROR_CORRUPT, "before the last row");
    refuse(png_by_hand(4, 20, 5, SOUND, "abCd"), BERTH_ERROR_CORRUPT, "filter type 5");
    assert_as_oracle(png_by_hand(4, 20, 1, TRAILING_BYTES, "abCd"), "png");
    refuse(png_by_hand(4, 20, 1, WRONG_HEADER, "abCd"), BERTH_ERROR_CORRUPT, "zlib header");
    refuse(png_by_hand(0, 20, 1, SOUND, "abCd"), BERTH_ERROR_CORRUPT, "no width");
    refuse(png_by_hand(1000, 20, 1, SOUND, "abCd"), BERTH_ERROR_CORRUPT, "too short");
    refuse(png_by_hand(32769, 20, 1, SOUND, "abCd"), BERTH_ERROR_LIMIT, "32768 pixels a side");
    refuse(png_by_hand(32768, 20, 1, SOUND, "abCd"), BERTH_ERROR_LIMIT, "536870912 pixels");
}

// Puts a chunk before the first one of type `before`.
static encoded with_chunk(encoded file, const char *before, const char *type, const void *data,
                          size_t size) {
    size_t place = (size_t)((uint8_t *)memmem(file.bytes, file.size, before, 4) - file.bytes) - 4;
    encoded grown = {0};
    encoded_append(&grown, file.bytes, place);
    append_chunk(&grown, type, data, size);
    encoded_append(&grown, file.bytes + place, file.size - place);
    free(file.bytes);
    return grown;
}

static void png_chunks_count_only_in_their_place(void **state) {
    (void)state;
    enum {
        WITH_PALETTE = 10,
        ORIENTATION_AT = 19
    };
    refuse(with_chunk(png_flat(4, 4, 0), "IDAT", "AbCd", "abc", 3), BERTH_ERROR_CORRUPT,
           "critical");
    assert_as_oracle(with_chunk(random_png(&(rng){1}, WITH_PALETTE, 4, 4), "IEND", "tRNS", "a", 1),
                     "png");

    // Larger than the decoder's window.
    static uint8_t exif[100000] = "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06";
    encoded file = with_chunk(png_flat(4, 2, 0), "IDAT", "eXIf", exif, sizeof exif);
    exif[ORIENTATION_AT] = 3;
    file = with_chunk(file, "IDAT", "eXIf", exif, 30);
    chain chain = decode(file, LEVEL_0);
    assert_int_equal(chain.header.orientation, 6);
    chain_free(&chain);
    ((uint8_t *)memmem(file.bytes, file.size, "MM\0*", 4))[ORIENTATION_AT] = 7;
    refuse(file, BERTH_ERROR_CORRUPT, "checksum in its eXIf");
}

// Every chunk of this file matters to its pixels, so no damage to it can go unnoticed.
static void no_flipped_bit_of_a_png_passes(void **state) {
    (void)state;
    encoded file = random_png(&(rng){11}, 38, 9, 5);
    chain chain;
    // All but the length and checksum of IEND, which say nothing.
    for (size_t at = 8; at < file.size - 12; at++) {
        // A chunk whose name is damaged is an unknown one, and may be passed over.
        bool in_name = memmem(file.bytes + at - 3, 7, "tRNS", 4);
        file.bytes[at] ^= (uint8_t)(in_name ? 0x80 : 1 << at % 8);
        if (try_decode(file, &LEVEL_0, &chain, NULL))
            fail_msg("damage at %zu passed", at);
        file.bytes[at] ^= (uint8_t)(in_name ? 0x80 : 1 << at % 8);
    }
    free(file.bytes);
}

static void every_kind_of_jpeg_matches_libjpeg(void **state) {
    (void)state;
    rng rng = {12};
    for (uint32_t round = 0; round < 8 * 4 * 5; round++) {
        // The large ones are fed to the library in several portions.
        uint32_t least = round < 8 * 4 ? 230 : 1;
        uint32_t width = least + rng_below(&rng, round % 3 ? 70 : 5);
        uint32_t height = least + rng_below(&rng, 70);
        jpeg_recipe recipe = {(jpeg_colors)(round % 8), round / 8 % 4 == 1, round / 8 % 4 == 2,
                              round / 8 % 4 == 3 && round % 8 < JPEG_GREY,
                              rng_below(&rng, 2) * rng_below(&rng, 9)};
        uint8_t *texels = texels_noise(width, height, round, false);
        assert_as_oracle(jpeg_from_texels(texels, width, height, recipe), "jpeg");
        free(texels);
    }
}

static encoded small_jpeg(jpeg_recipe recipe) {
    uint8_t *texels = texels_noise(24, 20, 13, true);
    encoded file = jpeg_from_texels(texels, 24, 20, recipe);
    free(texels);
    return file;
}

static uint8_t *find_marker(encoded file, uint8_t marker) {
    uint8_t *found = memmem(file.bytes, file.size, (uint8_t[]){0xff, marker}, 2);
    require(found);
    return found;
}

static void long_jpeg_segments_are_skipped(void **state) {
    (void)state;
    encoded plain = small_jpeg((jpeg_recipe){0});
    encoded file = {0};
    encoded_append(&file, plain.bytes, 2);
    for (int i = 0; i < 3; i++) {
        encoded_append(&file, "\xff\xff\xff\xe2\xff\xff", 6);
        encoded_append(&file, NULL, 0xffff - 2);
    }
    encoded_append(&file, plain.bytes + 2, plain.size - 2);
    free(plain.bytes);
    assert_as_oracle(file, "jpeg");
}

static void damaged_jpegs_are_refused_with_the_cause(void **state) {
    (void)state;
    encoded file = small_jpeg((jpeg_recipe){0});
    memcpy(file.bytes + file.size - 100, (uint8_t[]){0xff, 0xd9}, 2);
    refuse(file, BERTH_ERROR_CORRUPT, "premature end");

    // It ends, in good form, after the first of three scans.
    file = small_jpeg((jpeg_recipe){.scan_per_component = true});
    uint8_t *scan = find_marker(file, 0xda) + 2;
    find_marker((encoded){scan, file.size - (size_t)(scan - file.bytes)}, 0xda)[1] = 0xd9;
    refuse(file, BERTH_ERROR_CORRUPT, "no scan");

    encoded once = small_jpeg((jpeg_recipe){.arithmetic = true, .scan_per_component = true});
    scan = find_marker(once, 0xda);
    file = (encoded){0};
    encoded_append(&file, once.bytes, once.size - 2);
    encoded_append(&file, scan, once.size - (size_t)(scan - once.bytes));
    free(once.bytes);
    refuse(file, BERTH_ERROR_CORRUPT, "repeats");

    file = small_jpeg((jpeg_recipe){0});
    find_marker(file, 0xc0)[4] = 12;
    refuse(file, BERTH_ERROR_UNSUPPORTED, "12-bit");

    file = small_jpeg((jpeg_recipe){.progressive = true});
    assert_refused(file, (decode_options){.limits = {.jpeg_scans = 9}}, BERTH_ERROR_LIMIT,
                   "9 scans");
    chain chain = decode(file, (decode_options){.limits = {.jpeg_scans = 10}});
    chain_free(&chain);
    memcpy(find_marker(file, 0xc2) + 5, (uint8_t[]){0x10, 0, 0x10, 0}, 4);
    refuse(file, BERTH_ERROR_LIMIT, "expands");
}

static void every_kind_of_webp_matches_libwebp(void **state) {
    (void)state;
    rng rng = {14};
    for (uint32_t round = 0; round < 96; round++) {
        uint32_t least = round < 4 ? 260 : 1;
        uint32_t width = least + rng_below(&rng, round < 48 ? 140 : 4);
        uint32_t height = least + rng_below(&rng, round % 5 ? 40 : 3);
        uint8_t *texels = texels_noise(width, height, round, round & 2);
        for (size_t i = 0; round % 12 >= 8 && i < 4 * (size_t)width * height; i++)
            texels[i] = (uint8_t)(texels[i] & 128 && i % 4 < 3 ? 0 : 255);
        assert_as_oracle(webp_from_texels(texels, width, height, round & 1, 0), "webp");
        free(texels);
    }
}

static void damaged_webps_are_refused_with_the_cause(void **state) {
    (void)state;
    uint8_t *texels = texels_noise(20, 20, 15, false);
    encoded file = webp_from_texels(texels, 20, 20, false, 1);
    assert_refused((encoded){file.bytes, file.size - 1}, LEVEL_0, BERTH_ERROR_CORRUPT, "truncated");
    file.bytes[20] |= 2;
    refuse(file, BERTH_ERROR_UNSUPPORTED, "feature");

    file = webp_from_texels(texels, 20, 20, true, 0);
    memcpy(file.bytes + 21, (uint8_t[]){0xff, 0xff, 0xff, 0x0f}, 4);
    refuse(file, BERTH_ERROR_LIMIT, "expands");
    free(texels);
}

static void a_webp_has_only_the_alpha_that_it_announces(void **state) {
    (void)state;
    uint8_t *texels = texels_noise(20, 20, 15, false);
    encoded file = webp_from_texels(texels, 20, 20, false, 1);
    chain with = decode(file, LEVEL_0);
    file.bytes[20] ^= 0x10;
    chain without = decode(file, LEVEL_0);
    require(!with.header.opaque && without.header.flaw);
    for (size_t i = 0; i < level_bytes(&with, 0); i++)
        assert_int_equal(without.levels[0][i], i % 4 == 3 ? 255 : with.levels[0][i]);
    chain_free(&with);
    chain_free(&without);
    free(file.bytes);
    free(texels);
}

static void bytes_after_the_end_are_ignored(void **state) {
    (void)state;
    uint8_t *texels = texels_noise(20, 20, 16, false);
    encoded files[] = {png_rgba(texels, 20, 20), small_jpeg((jpeg_recipe){0}),
                       small_jpeg((jpeg_recipe){.progressive = true}),
                       webp_from_texels(texels, 20, 20, true, 0)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        chain clean = decode(files[i], (decode_options){0});
        encoded_append(&files[i], texels, 1000);
        chain trailed = decode(files[i], (decode_options){0});
        assert_chains_equal(&clean, &trailed);
        chain_free(&clean);
        chain_free(&trailed);
        free(files[i].bytes);
    }
    free(texels);
}

static void wide_images_are_decoded_in_many_steps(void **state) {
    (void)state;
    // One band takes all of the output, so only the work done can end a step.
    decode_options options = {{.first_level = 8}};
    uint8_t *texels = texels_noise(32768, 16, 18, true);
    encoded files[] = {png_rgba(texels, 32768, 16),
                       jpeg_from_texels(texels, 32768, 16, (jpeg_recipe){.quality = 100})};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        chain chain = decode(files[i], options);
        assert_int_equal(chain.bands, 1);
        require(chain.steps >= files[i].size / (150 << 10));
        chain_free(&chain);
        free(files[i].bytes);
    }
    free(texels);
}

static void a_4k_png_needs_under_a_megabyte(void **state) {
    (void)state;
    uint8_t *texels = texels_flat(3840, 160, 0x10203040);
    encoded file = png_rgba(texels, 3840, 160);
    chain chain = decode(file, (decode_options){0});
    assert_in_range(chain.estimate, chain.peak, BERTH_MIB);
    // Bands are well filled.
    assert_in_range(chain.bands, 1, berth_shape_bytes(chain.shape) / (450 << 10) + 1);
    chain_free(&chain);
    free(file.bytes);
    free(texels);
}

static bool count_region(void *user, const berth_region *region) {
    int *allowed = user;
    return region->size && --*allowed > 0;
}

static void the_public_functions_go_by_content(void **state) {
    (void)state;
    const char *path =
        scratch_write_encoded("lies.png", small_jpeg((jpeg_recipe){.orientation = 6}));
    berth_image_info info;
    berth_error error;
    require_ok(berth_image_probe(NULL, path, &(berth_image_desc){.orient = true}, &info, &error),
               error);
    assert_string_equal(info.format, "jpeg");
    assert_int_equal(info.width, 24);
    assert_int_equal(info.shape.width, 20);
    assert_int_equal(info.gpu_bytes, 4 * (480 + 120 + 30 + 6 + 1));

    int allowed = 100;
    require_ok(berth_image_decode(NULL, path, NULL, count_region, &allowed, &error), error);
    assert_int_equal(allowed, 95);
    allowed = 2;
    require(!berth_image_decode(NULL, path, NULL, count_region, &allowed, &error));
    assert_error(&error, BERTH_ERROR_CANCELLED, "lies.png");
    require(!berth_image_probe(NULL, path, &(berth_image_desc){9}, &info, &error));
    assert_error(&error, BERTH_ERROR_ARGUMENT, "usage");
    require(!berth_image_probe(NULL, scratch_write("a.png", "just some words, no more", 24), NULL,
                               &info, &error));
    assert_error(&error, BERTH_ERROR_UNSUPPORTED, "a.png: not an image");
    require(!berth_image_probe(NULL, scratch_write("b.png", "", 0), NULL, &info, &error));
    assert_error(&error, BERTH_ERROR_CORRUPT, "empty");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_png_matches_libpng),
        cmocka_unit_test(damaged_pngs_are_refused_with_the_cause),
        cmocka_unit_test(png_chunks_count_only_in_their_place),
        cmocka_unit_test(no_flipped_bit_of_a_png_passes),
        cmocka_unit_test(every_kind_of_jpeg_matches_libjpeg),
        cmocka_unit_test(long_jpeg_segments_are_skipped),
        cmocka_unit_test(damaged_jpegs_are_refused_with_the_cause),
        cmocka_unit_test(every_kind_of_webp_matches_libwebp),
        cmocka_unit_test(damaged_webps_are_refused_with_the_cause),
        cmocka_unit_test(a_webp_has_only_the_alpha_that_it_announces),
        cmocka_unit_test(bytes_after_the_end_are_ignored),
        cmocka_unit_test(wide_images_are_decoded_in_many_steps),
        cmocka_unit_test(a_4k_png_needs_under_a_megabyte),
        cmocka_unit_test(the_public_functions_go_by_content),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
