#include "base/arith.h"
#include "image/harness.h"
#include "support/sweep.h"

#include <stdlib.h>
#include <string.h>

#include <avif/avif.h>
#include <libheif/heif.h>

// The HEVC encoder that makes the fixtures leaks. berth uses only a decoder.
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
    return "leak:libx265";
}

static bool process(berth_files *files, const char *path, void *user, berth_error *error) {
    (void)user;
    encoded texels = {0};
    bool decoded = berth_image_decode(files, path, NULL, encoded_receive, &texels, error);
    free(texels.bytes);
    return decoded;
}

static void sweep_and_free(encoded file, size_t stride) {
    sweep_all(&(sweep){.files = {{"picture", file.bytes, file.size}},
                       .process = process,
                       .limits = {.image_side = 256},
                       .stride = stride});
    free(file.bytes);
}

// ---- First frames, at (2, 4) of a canvas that is 3 wider and 5 higher

static void assert_on_canvas(encoded file, const uint8_t *texels, size_t width, size_t height) {
    chain chain = decode(file, (decode_options){0});
    assert_int_equal(chain.shape.width, width + 3);
    assert_int_equal(chain.shape.height, height + 5);
    uint8_t *wanted = calloc((width + 3) * (height + 5), 4);
    for (size_t y = 0; y < height; y++)
        memcpy(wanted + 4 * ((y + 4) * (width + 3) + 2), texels + 4 * y * width, 4 * width);
    assert_memory_equal(chain.levels[0], wanted, level_bytes(&chain, 0));
    free(wanted);
    chain_free(&chain);
}

// Of four colours. The table is never cleared, so a long picture fills it.
static encoded lzw_of(const uint8_t *indices, size_t count) {
    uint16_t(*longer)[4] = calloc(4096, sizeof *longer);
    bit_writer out = {0};
    uint32_t bits = 3, next = 6, code = indices[0];
    put_bits(&out, 4, bits);
    for (size_t i = 1; i < count; i++) {
        if (longer[code][indices[i]]) {
            code = longer[code][indices[i]];
            continue;
        }
        put_bits(&out, code, bits);
        if (next < 4096) {
            bits += next >> bits;
            longer[code][indices[i]] = (uint16_t)next++;
        }
        code = indices[i];
    }
    put_bits(&out, code, bits);
    free(longer);
    return out.file;
}

static encoded checked_gif(uint8_t side, bool interlaced) {
    static const uint8_t colors[4][4] = {
        {1, 2, 3, 255}, {4, 5, 6, 0}, {7, 8, 9, 255}, {9, 0, 0, 255}};
    static const uint8_t passes[][2] = {{0, 1}, {0, 8}, {4, 8}, {2, 4}, {1, 2}};
    size_t count = (size_t)side * side, written = 0;
    uint8_t *indices = malloc(count), *texels = malloc(4 * count);
    rng random = {side};
    for (size_t pass = interlaced; pass < (interlaced ? 5 : 1); pass++) {
        for (size_t y = passes[pass][0]; y < side; y += passes[pass][1]) {
            for (size_t x = 0; x < side; x++, written++) {
                indices[written] = (uint8_t)(y ? rng_below(&random, 4) : 2);
                memcpy(texels + 4 * (y * side + x), colors[indices[written]], 4);
            }
        }
    }
    encoded file = {0}, data = lzw_of(indices, count);
    encoded_append(&file, "GIF89a", 6);
    encoded_append(&file, (uint8_t[]){(uint8_t)(side + 3), 0, (uint8_t)(side + 5), 0, 0x81, 0, 0},
                   7);
    for (size_t i = 0; i < 4; i++)
        encoded_append(&file, colors[i], 3);
    encoded_append(&file, (uint8_t[]){0x21, 0xf9, 4, 1, 0, 0, 1, 0}, 8);
    encoded_append(&file, (uint8_t[]){0x2c, 2, 0, 4, 0, side, 0, side, 0, interlaced ? 0x40 : 0, 2},
                   11);
    for (size_t at = 0; at < data.size; at += 255) {
        uint8_t size = (uint8_t)MIN(data.size - at, 255);
        encoded_append(&file, &size, 1);
        encoded_append(&file, data.bytes + at, size);
    }
    encoded_append(&file, "\0;", 2);
    assert_on_canvas(file, texels, side, side);
    free(data.bytes);
    free(indices);
    free(texels);
    return file;
}

static void a_gif_gives_its_first_frame(void **state) {
    (void)state;
    free(checked_gif(201, false).bytes);
    free(checked_gif(43, true).bytes);
    sweep_and_free(checked_gif(9, true), 1);
}

static void an_animated_webp_gives_its_first_frame(void **state) {
    (void)state;
    for (int kind = 0; kind < 3; kind++) {
        uint8_t *source = texels_noise(8, 6, 1, kind == 2);
        encoded still = webp_from_texels(source, 8, 6, kind == 0, 0), file = {0};
        size_t head = memcmp(still.bytes + 12, "VP8X", 4) == 0 ? 30 : 12, size = still.size - head;
        encoded_append(&file, "RIFF", 4);
        encoded_append_le32(&file, (uint32_t)size + 60);
        encoded_append(&file,
                       "WEBPVP8X\12\0\0\0\22\0\0\0\12\0\0\12\0\0ANIM\6\0\0\0\0\0\0\0\0\0ANMF", 40);
        encoded_append_le32(&file, (uint32_t)size + 16);
        encoded_append(&file, (uint8_t[16]){1, 0, 0, 2, 0, 0, 7, 0, 0, 5}, 16);
        encoded_append(&file, still.bytes + head, size);
        uint8_t *texels = oracle_texels(still, "webp");
        assert_on_canvas(file, texels, 8, 6);
        sweep_and_free(file, 1);
        free(texels);
        free(still.bytes);
        free(source);
    }
}

// ---- AVIF and HEIC

// Red rises to the right and green downwards.
static uint8_t *ramps(uint32_t width, uint32_t height, bool opaque) {
    uint8_t *texels = texels_flat(width, height, opaque ? 0x000080ff : 0x00008060);
    for (size_t i = 0; i < (size_t)width * height; i++) {
        texels[4 * i] = (uint8_t)(60 + i % width * 140 / width);
        texels[4 * i + 1] = (uint8_t)(60 + i / width * 140 / height);
    }
    return texels;
}

static int distance(const uint8_t *a, const uint8_t *b, size_t size) {
    int most = 0;
    for (size_t i = 0; i < size; i++)
        most = MAX(most, abs(a[i] - b[i]));
    return most;
}

static avifImage *avif_ramps(uint32_t width, uint32_t height, uint8_t bits, bool opaque) {
    avifImage *image = avifImageCreate(width, height, bits, AVIF_PIXEL_FORMAT_YUV420);
    avifRGBImage rgb;
    avifRGBImageSetDefaults(&rgb, image);
    rgb.depth = 8;
    rgb.pixels = ramps(width, height, opaque);
    rgb.rowBytes = 4 * width;
    rgb.ignoreAlpha = opaque;
    require(avifImageRGBToYUV(image, &rgb) == AVIF_RESULT_OK);
    free(rgb.pixels);
    return image;
}

static encoded avif_of(avifImage *image) {
    avifEncoder *encoder = avifEncoderCreate();
    encoder->speed = AVIF_SPEED_FASTEST;
    encoder->maxQuantizer = encoder->maxQuantizerAlpha = 2;
    avifRWData data = AVIF_DATA_EMPTY;
    require(avifEncoderWrite(encoder, image, &data) == AVIF_RESULT_OK);
    encoded file = {0};
    encoded_append(&file, data.data, data.size);
    avifRWDataFree(&data);
    avifEncoderDestroy(encoder);
    avifImageDestroy(image);
    return file;
}

// The harness checks the estimate too.
static void assert_ramps(encoded file, uint32_t width, uint32_t height, bool opaque) {
    chain chain = decode(file, (decode_options){0});
    uint8_t *texels = ramps(width, height, opaque);
    assert_int_equal(level_bytes(&chain, 0), 4 * (size_t)width * height);
    assert_int_equal(chain.header.opaque, opaque);
    assert_in_range(distance(chain.levels[0], texels, level_bytes(&chain, 0)), 0, 8);
    free(texels);
    chain_free(&chain);
    free(file.bytes);
}

static void avif_has_its_pixels_and_alpha(void **state) {
    (void)state;
    assert_ramps(avif_of(avif_ramps(67, 49, 8, false)), 67, 49, false);
    assert_ramps(avif_of(avif_ramps(320, 200, 10, false)), 320, 200, false);
    assert_ramps(avif_of(avif_ramps(1280, 960, 8, true)), 1280, 960, true);
    sweep_and_free(avif_of(avif_ramps(16, 16, 8, true)), 3);
}

static void avif_is_cropped_turned_and_converted(void **state) {
    (void)state;
    avifImage *image = avif_ramps(64, 48, 8, true);
    image->transformFlags = AVIF_TRANSFORM_CLAP | AVIF_TRANSFORM_IROT;
    image->clap = (avifCleanApertureBox){32, 1, 40, 1, 8, 1, 2, 1};
    image->irot.angle = 1;
    image->colorPrimaries = AVIF_COLOR_PRIMARIES_SMPTE432;
    image->transferCharacteristics = AVIF_TRANSFER_CHARACTERISTICS_SRGB;
    encoded file = avif_of(image);
    chain own = decode(file, (decode_options){{.orient = true, .file_colors = true}});
    chain converted = decode(file, (decode_options){{.orient = true}});
    assert_int_equal(own.shape.width, 40);
    assert_int_equal(own.shape.height, 32);
    // Anticlockwise, the crop's top right corner comes first.
    uint8_t *texels = ramps(64, 48, true);
    assert_in_range(distance(own.levels[0], texels + (size_t)4 * (6 * 64 + 55), 4), 0, 4);
    assert_in_range(converted.levels[0][0] - own.levels[0][0], 10, 20);
    assert_refused(file, (decode_options){.limits.image_side = 50}, BERTH_ERROR_LIMIT, "64x48");
    chain_free(&own);
    chain_free(&converted);
    free(texels);
    free(file.bytes);
}

static struct heif_error append(struct heif_context *context, const void *bytes, size_t size,
                                void *file) {
    (void)context;
    encoded_append(file, bytes, size);
    return (struct heif_error){.message = ""};
}

static encoded heic_ramps(uint32_t width, uint32_t height, bool opaque) {
    struct heif_context *context = heif_context_alloc();
    struct heif_encoder *encoder;
    struct heif_image *image;
    require(!heif_context_get_encoder_for_format(context, heif_compression_HEVC, &encoder).code);
    heif_encoder_set_lossy_quality(encoder, 90);
    heif_encoder_set_parameter_string(encoder, "preset", "ultrafast");
    heif_image_create((int)width, (int)height, heif_colorspace_RGB,
                      opaque ? heif_chroma_interleaved_RGB : heif_chroma_interleaved_RGBA, &image);
    heif_image_add_plane(image, heif_channel_interleaved, (int)width, (int)height, 8);
    int stride;
    uint8_t *rows = heif_image_get_plane(image, heif_channel_interleaved, &stride);
    uint8_t *texels = ramps(width, height, opaque);
    size_t bytes = opaque ? 3 : 4;
    for (size_t i = 0; i < (size_t)width * height; i++)
        memcpy(rows + i / width * (size_t)stride + i % width * bytes, texels + 4 * i, bytes);
    encoded file = {0};
    struct heif_image_handle *primary;
    require(!heif_context_encode_image(context, image, encoder, NULL, &primary).code);
    if (width > 1000)
        require(
            !heif_context_encode_thumbnail(context, image, primary, encoder, NULL, 320, NULL).code);
    heif_image_handle_release(primary);
    require(!heif_context_write(context, &(struct heif_writer){1, append}, &file).code);
    free(texels);
    heif_image_release(image);
    heif_encoder_release(encoder);
    heif_context_free(context);
    return file;
}

static void heic_has_its_pixels_alpha_and_thumbnail(void **state) {
    (void)state;
    if (!heif_have_encoder_for_format(heif_compression_HEVC))
        skip();
    assert_ramps(heic_ramps(67, 49, true), 67, 49, true);
    assert_ramps(heic_ramps(640, 480, false), 640, 480, false);
    encoded large = heic_ramps(1280, 960, true);
    chain preview = decode(large, (decode_options){.preview = true});
    uint8_t *small = ramps(320, 240, true);
    require(preview.shape.width == 320 && preview.shape.height == 240);
    assert_in_range(distance(preview.levels[0], small, level_bytes(&preview, 0)), 0, 8);
    chain_free(&preview);
    free(small);
    assert_ramps(large, 1280, 960, true);
    sweep_and_free(heic_ramps(64, 64, true), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gif_gives_its_first_frame),
        cmocka_unit_test(an_animated_webp_gives_its_first_frame),
        cmocka_unit_test(avif_has_its_pixels_and_alpha),
        cmocka_unit_test(avif_is_cropped_turned_and_converted),
        cmocka_unit_test(heic_has_its_pixels_alpha_and_thumbnail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
