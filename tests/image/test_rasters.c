// BMP, TGA and Radiance HDR.
#include "base/arith.h"
#include "harness.h"

#include <stdlib.h>
#include <string.h>

#define LEVEL_0 ((decode_options){{.target = {.single_level = true}}})
#define BYTES(text)                         \
    (encoded) {                             \
        (uint8_t *)(text), sizeof(text) - 1 \
    }

// Each letter is a texel, from the top left: red, green, blue, black, white, half-transparent red,
// or a dot for none. Frees the file.
static void assert_picture(encoded file, const char *expected) {
    static const char letters[] = "rgbkwh.";
    static const uint8_t texels[][4] = {{255, 0, 0, 255},
                                        {0, 255, 0, 255},
                                        {0, 0, 255, 255},
                                        {0, 0, 0, 255},
                                        {255, 255, 255, 255},
                                        {255, 0, 0, 136},
                                        {0}};
    chain chain = decode(file, LEVEL_0);
    assert_int_equal(level_bytes(&chain, 0), 4 * strlen(expected));
    for (size_t i = 0; expected[i]; i++)
        if (memcmp(chain.levels[0] + 4 * i, texels[strchr(letters, expected[i]) - letters], 4) != 0)
            fail_msg("texel %zu of %s is %08x", i, expected, load_be32(chain.levels[0] + 4 * i));
    chain_free(&chain);
    free(file.bytes);
}

static void refuse(encoded file, berth_code code, const char *text) {
    assert_refused(file, LEVEL_0, code, text);
    free(file.bytes);
}

typedef struct bmp {
    uint32_t header;
    int32_t width, height;
    uint32_t bits, compression;
    encoded data;
    uint32_t masks[4];
    bool palette;     // of red, green and blue
    bool lazy_offset; // that points at the palette
} bmp;

static encoded make_bmp(bmp from) {
    uint32_t fields[31] = {from.header,           (uint32_t)from.width,
                           (uint32_t)from.height, 1 | from.bits << 16,
                           from.compression,      [8] = from.lazy_offset ? 3 : 0};
    if (from.header == 12)
        memcpy(fields + 1, (uint32_t[]){fields[1] | fields[2] << 16, fields[3]}, 8);
    memcpy(fields + 10, from.masks, sizeof from.masks);
    uint32_t size =
        from.header +
        (from.header == 40 && from.compression >= 3 ? from.compression == 3 ? 12 : 16 : 0);
    uint32_t entry = from.header == 12 ? 3 : 4;
    encoded file = {0};
    encoded_append(&file, (char[10]){'B', 'M'}, 10);
    encoded_append_le32(&file, 14 + size + (from.palette && !from.lazy_offset ? 3 * entry : 0));
    for (size_t i = 0; i < size / 4; i++)
        encoded_append_le32(&file, fields[i]);
    for (size_t i = 0; from.palette && i < 3; i++)
        encoded_append(&file, &"\0\0\xff\0\0\0"[i], entry);
    encoded_append(&file, from.data.bytes, from.data.size);
    return file;
}

static void bmps_of_every_header_and_depth(void **state) {
    (void)state;
    static const uint32_t headers[] = {12, 16, 40, 52, 56, 64, 108, 124};
    const bmp depths[] = {
        {.bits = 2, .data = BYTES("\xb0\0\0\0\x10\0\0\0"), .palette = true},
        {.bits = 4, .data = BYTES("\x2f\0\0\0\x01\0\0\0"), .palette = true},
        {.bits = 8, .data = BYTES("\2\xff\0\0\0\1"), .palette = true},
        {.bits = 16, .data = BYTES("\x1f\0\0\x80\0\x7c\xe0\3")},
        {.bits = 24, .data = BYTES("\xff\0\0\0\0\0\0\0\0\0\xff\0\xff\0\0\0"), .palette = true},
        {.bits = 32, .data = BYTES("\xff\0\0\1\0\0\0\2\0\0\xff\3\0\xff\0\4")},
    };
    for (size_t i = 0; i < COUNT_OF(headers) * COUNT_OF(depths); i++) {
        bmp file = depths[i % COUNT_OF(depths)];
        file.header = headers[i / COUNT_OF(depths)];
        file.width = file.height = 2;
        assert_picture(make_bmp(file), "rgbk");
        file.height = -2;
        file.lazy_offset = file.header >= 40 && file.bits <= 8;
        if (file.header != 12)
            assert_picture(make_bmp(file), "bkrg");
    }
    assert_picture(make_bmp((bmp){40, 9, 1, 1, 0, BYTES("\x81\x80\0\0"), .palette = true}),
                   "grrrrrrgg");
}

static void only_a_mask_gives_a_bmp_alpha(void **state) {
    (void)state;
    bmp file = {56, 2, 1, 16, 3, BYTES("\0\x8f\0\0"), {0xf00, 0xf0, 0xf, 0xf000}};
    assert_picture(make_bmp(file), "h.");
    file.header = 40;
    assert_picture(make_bmp(file), "rk");
    file.compression = 6;
    assert_picture(make_bmp(file), "h.");
    file.data = BYTES("\0\x0f\0\0");
    assert_picture(make_bmp(file), "rk");
    assert_picture(make_bmp((bmp){124, 1, 1, 32, 0, BYTES("\0\0\xff\x88"), {[3] = 0xff000000}}),
                   "h");
    assert_picture(make_bmp((bmp){108, 1, 1, 24, 0, BYTES("\0\0\xff"), {[3] = 0xff000000}}), "r");
    assert_picture(
        make_bmp((bmp){52, 1, 1, 32, 3, BYTES("\0\0\xf0\xff"), {0x3ff, 0xffc00, 0x3ff00000}}), "b");
}

static void run_length_bmps(void **state) {
    (void)state;
    bmp file = {40, 4, 2, 8, 1, BYTES("\1\2\0\3\0\1\2\0\0\0\x09\1\0\0\0\1"), .palette = true};
    assert_picture(make_bmp(file), "ggggbrgb");
    file.data.size -= 4;
    assert_picture(make_bmp(file), "ggggbrgb");
    file.data.size -= 2;
    refuse(make_bmp(file), BERTH_ERROR_CORRUPT, "truncated");
    assert_picture(make_bmp((bmp){40, 3, 4, 8, 1, BYTES("\1\0\0\2\1\2\1\1\0\1"), .palette = true}),
                   ".....g...r..");
    assert_picture(
        make_bmp((bmp){108, 8, 1, 4, 2, BYTES("\3\x12\0\5\x01\x20\x10\0"), .palette = true}),
        "gbgrgbrg");
    assert_picture(make_bmp((bmp){64, 3, 1, 24, 4, BYTES("\2\0\0\xff\1\xff\xff\xff\0\1")}), "rrw");
    refuse(make_bmp((bmp){40, 9000, 9000, 8, 1, BYTES("\0\1"), .palette = true}), BERTH_ERROR_LIMIT,
           "expands");
    refuse(make_bmp((bmp){124, 1, 1, 0, 5, BYTES("\x89PNG")}), BERTH_ERROR_UNSUPPORTED,
           "JPEG or PNG");
}

// Two by two, with a palette of red, green and blue whose first index is 5.
static encoded make_tga(uint8_t kind, uint8_t bits, uint8_t flags, encoded data) {
    encoded file = {0};
    encoded_append(&file, (uint8_t[19]){1, 1, kind, 5, 0, 3, 0, 24, [12] = 2, 0, 2, 0, bits, flags},
                   19);
    encoded_append(&file, "\0\0\xff\0\xff\0\xff\0\0", 9);
    encoded_append(&file, data.bytes, data.size);
    return file;
}

static void tgas_from_every_corner(void **state) {
    (void)state;
    static const char *const by_corner[] = {"bkrg", "kbgr", "rgbk", "grkb"};
    for (uint8_t corner = 0; corner < 4; corner++) {
        uint8_t flags = (uint8_t)(corner << 4);
        assert_picture(make_tga(1, 8, flags, BYTES("\5\6\7\0")), by_corner[corner]);
        assert_picture(make_tga(9, 16, flags, BYTES("\2\5\0\6\0\7\0\x80\0\1")), by_corner[corner]);
        assert_picture(make_tga(2, 15, flags, BYTES("\0\x7c\xe0\3\x1f\0\0\0")), by_corner[corner]);
    }
    assert_picture(make_tga(3, 1, 0, BYTES("\x40\xc0")), "wwkw");
    assert_picture(make_tga(11, 8, 0x20, BYTES("\x82\xff\0\0")), "wwwk");
    assert_picture(make_tga(10, 32, 0, BYTES("\x83\0\0\xff\0")), "rrrr");
    assert_picture(make_tga(10, 32, 0, BYTES("\x81\0\0\0\0\x81\0\0\xff\x88")), "hh..");
    assert_picture(make_tga(10, 32, 8, BYTES("\x83\0\0\0\0")), "....");
}

// Three by one, with a palette that starts with red and blue.
static encoded make_indexed_dds(uint8_t red_alpha, uint8_t blue_alpha, encoded data) {
    encoded file = {0};
    encoded_append(&file,
                   (uint8_t[128]){'D', 'D', 'S', ' ',
                                  124, [12] = 1, [16] = 3, [76] = 32, [80] = 0x20, [88] = 8},
                   128);
    encoded_append(&file, (uint8_t[1024]){255, 0, 0, red_alpha, 0, 0, 255, blue_alpha}, 1024);
    encoded_append(&file, data.bytes, data.size);
    return file;
}

static void a_dds_with_a_palette_is_a_picture(void **state) {
    (void)state;
    assert_picture(make_indexed_dds(136, 255, BYTES("\1\0\2")), "bh.");
    assert_picture(make_indexed_dds(0, 0, BYTES("\1\0\2")), "brk");
    refuse(make_indexed_dds(0, 0, BYTES("\1\0")), BERTH_ERROR_CORRUPT, "truncated");
}

static void hdr_headers_as_programs_write_them(void **state) {
    (void)state;
    static const char *const headers[] = {"#?RGBE\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n-Y 2 +X 1\r\n",
                                          "#?HDRSHOP\n# -Y 9\n\n\nEXPOSURE=1\n+Y  2 +X 1\n",
                                          "#?RADIANCE\n\n-Y 1 -X 2\n"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        encoded file = {0};
        encoded_append(&file, headers[i], strlen(headers[i]));
        encoded_append(&file, "\x80\0\0\x81\x80\0\0\x82", 8);
        chain chain = decode(file, LEVEL_0);
        assert_int_equal(load_le16(chain.levels[0]), i ? 0x4000 : 0x3c00);
        chain_free(&chain);
        free(file.bytes);
    }
}

static void a_large_one_is_decoded_in_many_steps(void **state) {
    (void)state;
    uint8_t *texels = texels_noise(1024, 512, 23, true);
    encoded file = bmp_from_texels(texels, 1024, 512);
    chain chain = decode(file, (decode_options){{.first_level = 8}});
    require(chain.bands == 1 && chain.steps >= 5);
    chain_free(&chain);
    free(file.bytes);
    free(texels);
}

static void tga_and_bmp_give_their_texels(void **state) {
    (void)state;
    uint8_t *texels = texels_noise(61, 9, 17, true);
    memset(texels + 40, 255, 100);
    encoded files[] = {tga_from_texels(texels, 61, 9, false), tga_from_texels(texels, 61, 9, true),
                       bmp_from_texels(texels, 61, 9)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        chain chain = decode(files[i], (decode_options){0});
        assert_string_equal(chain.header.format, i < 2 ? "tga" : "bmp");
        assert_mips_of(&chain, texels, 61, 9, &(berth_image_desc){0});
        chain_free(&chain);
        for (size_t size = 18; size < files[i].size - 1; size += 41)
            assert_refused((encoded){files[i].bytes, size}, LEVEL_0, BERTH_ERROR_CORRUPT,
                           "truncated");
        free(files[i].bytes);
    }
    free(texels);
}

static void hdr_becomes_half_floats(void **state) {
    (void)state;
    // Red is 1 or 4 by turns, green 0.5 or 2, and blue 0. The first pixel is past a half's range.
    uint8_t *rgbe = texels_flat(10, 2, 0x80400081);
    for (size_t i = 1; i < 20; i += 2)
        rgbe[4 * i + 3] = 0x83;
    rgbe[3] = 0xa0;
    encoded file = hdr_from_rgbe(rgbe, 10, 2);
    chain chain = decode(file, (decode_options){.band_bytes = 1});
    assert_int_equal(chain.shape.format, BERTH_FORMAT_RGBA16F);
    assert_false(chain.shape.srgb);
    assert_memory_equal(chain.levels[0],
                        ((uint16_t[]){0x7bff, 0x7bff, 0, 0x3c00, 0x4400, 0x4000, 0, 0x3c00}), 16);
    assert_memory_equal(chain.levels[1] + 8, ((uint16_t[]){0x4100, 0x3d00, 0, 0x3c00}), 8);
    chain_free(&chain);
    file.size--;
    refuse(file, BERTH_ERROR_CORRUPT, "truncated");
    free(rgbe);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bmps_of_every_header_and_depth),
        cmocka_unit_test(only_a_mask_gives_a_bmp_alpha),
        cmocka_unit_test(run_length_bmps),
        cmocka_unit_test(tgas_from_every_corner),
        cmocka_unit_test(a_dds_with_a_palette_is_a_picture),
        cmocka_unit_test(hdr_headers_as_programs_write_them),
        cmocka_unit_test(a_large_one_is_decoded_in_many_steps),
        cmocka_unit_test(tga_and_bmp_give_their_texels),
        cmocka_unit_test(hdr_becomes_half_floats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
