// PNG, JPEG and DDS files that end wrongly: they load if every pixel is there, and only then.
#include "base/arith.h"
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define LEVEL_0 ((decode_options){{.target = {.single_level = true}}})

static void assert_loads_as(encoded file, const chain *clean, const char *flaw) {
    chain chain = decode(file, LEVEL_0);
    assert_chains_equal(&chain, clean);
    if (!chain.flaw || !strstr(chain.flaw, flaw))
        fail_msg("at %zu bytes the flaw is '%s'", file.size, OR_DEFAULT(chain.flaw, ""));
    chain_free(&chain);
}

static encoded noisy_jpeg(uint32_t width, uint32_t height, jpeg_recipe recipe) {
    uint8_t *texels = texels_noise(width, height, 21, true);
    encoded file = jpeg_from_texels(texels, width, height, recipe);
    free(texels);
    return file;
}

static const jpeg_recipe jpegs[] = {{JPEG_420},
                                    {JPEG_GREY, .restart_interval = 2},
                                    {JPEG_CMYK},
                                    {JPEG_444, .progressive = true},
                                    {JPEG_420, .scan_per_component = true}};

static void a_jpeg_needs_no_end_marker(void **state) {
    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(jpegs); i++) {
        // The large ones are fed to the library in several portions.
        encoded file = noisy_jpeg(i % 2 ? 400 : 24, i % 2 ? 300 : 20, jpegs[i / 2]);
        chain clean = decode(file, LEVEL_0);
        assert_null(clean.flaw);
        file.size--;
        assert_loads_as(file, &clean, "no end marker");
        file.size--;
        assert_loads_as(file, &clean, "no end marker");
        encoded_append(&file, NULL, 100000);
        assert_loads_as(file, &clean, "no end marker");
        file.size -= 100000;
        encoded_append(&file, "trailer\xff\x48\xff\xda\0\0\xff\xd8SEFT", 19);
        assert_loads_as(file, &clean, "no end marker");
        chain_free(&clean);
        free(file.bytes);
    }
}

static void no_cut_in_a_jpegs_data_passes(void **state) {
    (void)state;
    for (size_t i = 0; i <= COUNT_OF(jpegs); i++) {
        bool arithmetic = i == COUNT_OF(jpegs);
        encoded file = noisy_jpeg(17, 9, arithmetic ? (jpeg_recipe){.arithmetic = true} : jpegs[i]);
        for (size_t size = 3; size < file.size - (arithmetic ? 0 : 2); size++)
            assert_refused((encoded){file.bytes, size}, LEVEL_0, BERTH_ERROR_CORRUPT, "truncated");
        free(file.bytes);
    }
}

static void a_scan_may_end_within_its_last_blocks(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(jpegs) - 1; i++) {
        encoded file = noisy_jpeg(64, 48, jpegs[i]);
        chain clean = decode(file, LEVEL_0);
        for (size_t missing = 1; missing <= 2; missing++) {
            memcpy(file.bytes + --file.size - 2, (uint8_t[]){0xff, 0xd9}, 2);
            chain chain = decode(file, LEVEL_0);
            require(chain.flaw && strstr(chain.flaw, "last blocks"));
            assert_memory_equal(chain.levels[0], clean.levels[0], 4 * 64 * 30);
            chain_free(&chain);
        }
        // Whole blocks of the last row, and then whole rows.
        for (size_t missing = 0; !jpegs[i].progressive && missing < 2; missing++) {
            file.size -= file.size / 6;
            memcpy(file.bytes + file.size - 2, (uint8_t[]){0xff, 0xd9}, 2);
            assert_refused(file, LEVEL_0, BERTH_ERROR_CORRUPT, "");
        }
        chain_free(&clean);
        free(file.bytes);
    }
}

static void any_progressive_scan_may_end_early(void **state) {
    (void)state;
    encoded file = noisy_jpeg(64, 48, (jpeg_recipe){.progressive = true});
    chain clean = decode(file, LEVEL_0);
    size_t scans = 0;
    for (size_t at = 2, in_scan = 0; at + 1 < file.size; at++) {
        if (file.bytes[at] != 0xff || !file.bytes[at + 1])
            continue;
        if (in_scan) {
            encoded cut = {0};
            encoded_append(&cut, file.bytes, at - 1);
            encoded_append(&cut, file.bytes + at, file.size - at);
            chain chain = decode(cut, LEVEL_0);
            assert_memory_equal(chain.levels[0], clean.levels[0], 4 * 64 * 30);
            chain_free(&chain);
            // But not if the scans after it are missing.
            memcpy(cut.bytes + at - 1, (uint8_t[]){0xff, 0xd9}, 2);
            if (++scans == 1)
                assert_refused(cut, LEVEL_0, BERTH_ERROR_CORRUPT, "truncated");
            free(cut.bytes);
        }
        in_scan = file.bytes[at + 1] == 0xda;
    }
    assert_int_equal(scans, 10);
    chain_free(&clean);
    free(file.bytes);

    uint8_t *white = texels_flat(64, 48, UINT32_MAX);
    file = jpeg_from_texels(white, 64, 48, (jpeg_recipe){.progressive = true});
    memcpy(file.bytes + --file.size - 2, (uint8_t[]){0xff, 0xd9}, 2);
    clean = decode(file, LEVEL_0);
    assert_memory_equal(clean.levels[0], white, level_bytes(&clean, 0));
    chain_free(&clean);
    free(file.bytes);
    free(white);
}

enum {
    IEND_BYTES = 12,
    CHECKSUM_BYTES = 8 // the Adler-32 and the chunk's CRC
};

static void a_cut_png_loads_only_with_every_pixel(void **state) {
    (void)state;
    uint8_t *texels = texels_noise(9, 5, 22, false);
    for (size_t chunk_bytes = 7; chunk_bytes < 1000; chunk_bytes *= 7) {
        encoded file =
            png_from_recipe(&(png_recipe){9, 5, texels, 6, 8, .chunk_bytes = chunk_bytes});
        chain clean = decode(file, LEVEL_0);
        assert_null(clean.flaw);
        size_t least = file.size;
        for (size_t size = file.size - 5; size >= 8; size--) {
            chain chain;
            berth_error error;
            if (!try_decode((encoded){file.bytes, size}, &LEVEL_0, &chain, &error)) {
                assert_error(&error, BERTH_ERROR_CORRUPT, "truncated");
                continue;
            }
            assert_chains_equal(&chain, &clean);
            require(chain.flaw);
            chain_free(&chain);
            least = size;
        }
        assert_in_range(least, 8, file.size - IEND_BYTES - CHECKSUM_BYTES);
        file.size -= IEND_BYTES;
        encoded_append(&file, "no chunk, but words", 19);
        assert_loads_as(file, &clean, "IEND");
        chain_free(&clean);
        free(file.bytes);
    }
    free(texels);
}

// Replaces the data of a PNG's only IDAT.
static encoded with_data(encoded file, const uint8_t *data, size_t size) {
    size_t start = (size_t)((uint8_t *)memmem(file.bytes, file.size, "IDAT", 4) - file.bytes);
    encoded made = {0};
    encoded_append(&made, file.bytes, start - 4);
    encoded_append_le32(&made, __builtin_bswap32((uint32_t)size));
    encoded_append(&made, "IDAT", 4);
    encoded_append(&made, data, size);
    encoded_append_le32(&made,
                        __builtin_bswap32((uint32_t)crc32_z(0, made.bytes + start, size + 4)));
    encoded_append(&made, file.bytes + file.size - IEND_BYTES, IEND_BYTES);
    return made;
}

static void a_pngs_stream_needs_no_end(void **state) {
    (void)state;
    uint8_t rows[3][1 + 4] = {{0, 1, 2, 3, 4}, {0, 5, 6, 7, 8}, {0, 9, 1, 2, 3}}, data[100];
    encoded header = png_from_recipe(&(png_recipe){4, 3, rows[0], 0, 8});
    for (int cut = 0; cut <= 4; cut++) {
        z_stream stream = {rows[0], sizeof rows, 0, data, sizeof data};
        require(deflateInit(&stream, cut) == Z_OK);
        require(deflate(&stream, cut ? Z_FINISH : Z_SYNC_FLUSH) >= Z_OK);
        encoded file = with_data(header, data, stream.total_out - (size_t)cut);
        deflateEnd(&stream);
        chain chain = decode(file, LEVEL_0);
        assert_int_equal(chain.levels[0][4 * 11], 3);
        require(chain.flaw && strstr(chain.flaw, cut ? "lacks its checksum" : "without an end"));
        chain_free(&chain);
        free(file.bytes);
    }
    free(header.bytes);
}

static void a_wrong_adler_sum_passes_only_with_the_right_crc(void **state) {
    (void)state;
    uint8_t rows[1 + 4] = {0, 1, 2, 3, 4}, data[100];
    encoded sound = png_from_recipe(&(png_recipe){4, 1, rows + 1, 0, 8});
    uLongf size = sizeof data;
    require(compress(data, &size, rows, sizeof rows) == Z_OK);
    data[size - 1] ^= 1;
    encoded file = with_data(sound, data, size);
    chain clean = decode(sound, LEVEL_0);
    assert_loads_as(file, &clean, "Adler");
    file.size -= IEND_BYTES + 1;
    assert_refused(file, LEVEL_0, BERTH_ERROR_CORRUPT, "checksum");
    chain_free(&clean);
    free(file.bytes);
    free(sound.bytes);
}

static void assert_dds_levels(berth_shape held, uint8_t declared, uint32_t levels) {
    encoded file = dds_from_recipe(&(texture_recipe){held, .fourcc = "DXT1"});
    file.bytes[28] = declared;
    chain chain = decode(file, (decode_options){0});
    assert_int_equal(chain.shape.levels, levels);
    require(chain.header.flaw);
    uint32_t last = levels - 1, layers = chain.shape.layers;
    size_t size = level_bytes(&chain, last) / layers;
    assert_int_equal(chain.levels[last][size * (layers - 1)], texture_byte(last, layers - 1, 0));
    chain_free(&chain);
    if (held.levels == levels)
        assert_refused((encoded){file.bytes, file.size - 1}, (decode_options){0},
                       BERTH_ERROR_CORRUPT, "truncated");
    free(file.bytes);
}

static void a_dds_has_the_levels_that_it_holds(void **state) {
    (void)state;
    for (uint32_t layers = 1; layers <= 6; layers += 5) {
        berth_shape shape = {BERTH_FORMAT_BC1, 16, 16, 1, layers, 6, layers == 6};
        assert_dds_levels(shape, 6, 5);
        shape.levels = 5;
        assert_dds_levels(shape, 6, 5);
        assert_dds_levels(shape, 200, 5);
        for (shape.levels = 1; shape.levels < 3; shape.levels++)
            assert_dds_levels(shape, 5, shape.levels);
    }
}

static void keep_line(void *user, berth_log_level level, const char *line) {
    assert_int_equal(level, BERTH_LOG_WARNING);
    snprintf(user, 256, "%s", line);
}

static bool ignore_region(void *user, const berth_region *region) {
    (void)user, (void)region;
    return true;
}

static void a_flaw_is_logged_with_the_files_name(void **state) {
    (void)state;
    char line[256] = "";
    encoded file = png_flat(4, 4, 0);
    berth_error error;
    berth_files *files =
        berth_files_create(&(berth_files_desc){{.log = {keep_line, line}}}, &error);
    berth_mount_desc mount = {"a.png", .bytes = file.bytes, file.size - IEND_BYTES};
    require_ok(files && berth_files_mount(files, &mount, &error).id &&
                   berth_image_decode(files, "a.png", NULL, ignore_region, NULL, &error),
               error);
    assert_string_equal(line, "a.png: it lacks its IEND chunk");
    berth_files_destroy(files);
    free(file.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jpeg_needs_no_end_marker),
        cmocka_unit_test(no_cut_in_a_jpegs_data_passes),
        cmocka_unit_test(a_scan_may_end_within_its_last_blocks),
        cmocka_unit_test(any_progressive_scan_may_end_early),
        cmocka_unit_test(a_cut_png_loads_only_with_every_pixel),
        cmocka_unit_test(a_pngs_stream_needs_no_end),
        cmocka_unit_test(a_wrong_adler_sum_passes_only_with_the_right_crc),
        cmocka_unit_test(a_dds_has_the_levels_that_it_holds),
        cmocka_unit_test(a_flaw_is_logged_with_the_files_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
