#include "image/peers.h"

#include "support/bench.h"

#include <png.h>
#include <spng.h>
#include <stb_image.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>
#include <webp/decode.h>

static void by_stb_image(const encoded_picture *picture) {
    int width;
    int height;
    uint8_t *texels =
        stbi_load_from_memory(picture->bytes, (int)picture->size, &width, &height, NULL, 4);
    if (!texels)
        bench_fail("stb_image failed");
    stbi_image_free(texels);
}

static void read_png_bytes(png_structp png, png_bytep bytes, size_t size) {
    const uint8_t **next = png_get_io_ptr(png);
    memcpy(bytes, *next, size);
    *next += size;
}

static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

static void by_libpng(const encoded_picture *picture) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, ignore_warning);
    png_infop info = png_create_info_struct(png);
    const uint8_t *next = picture->bytes;
    png_set_read_fn(png, &next, read_png_bytes);
    png_read_info(png, info);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    png_set_gray_to_rgb(png);
    png_set_strip_16(png);
    png_set_expand(png);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--)
        for (size_t y = 0; y < picture->height; y++)
            png_read_row(png, picture->texels + 4 * y * picture->width, NULL);
    png_destroy_read_struct(&png, &info, NULL);
}

static void by_libspng(const encoded_picture *picture) {
    spng_ctx *context = spng_ctx_new(0);
    spng_set_png_buffer(context, picture->bytes, picture->size);
    if (spng_decode_image(context, picture->texels, 4 * (size_t)picture->width * picture->height,
                          SPNG_FMT_RGBA8, SPNG_DECODE_TRNS))
        bench_fail("libspng failed");
    spng_ctx_free(context);
}

static void by_libjpeg(const encoded_picture *picture) {
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct info = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&info);
    jpeg_mem_src(&info, picture->bytes, picture->size);
    jpeg_read_header(&info, TRUE);
    info.out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(&info);
    while (info.output_scanline < info.output_height) {
        JSAMPROW rows[16];
        JDIMENSION count = 0;
        for (size_t y = info.output_scanline; count < 16 && y < info.output_height; y++)
            rows[count++] = picture->texels + 4 * y * picture->width;
        jpeg_read_scanlines(&info, rows, count);
    }
    jpeg_destroy_decompress(&info);
}

static void by_libwebp(const encoded_picture *picture) {
    size_t stride = 4 * (size_t)picture->width;
    if (!WebPDecodeRGBAInto(picture->bytes, picture->size, picture->texels,
                            stride * picture->height, (int)stride))
        bench_fail("libwebp failed");
}

const peer peers[] = {
    {"stb_image", "png", by_stb_image}, {"libpng", "png", by_libpng},
    {"libspng", "png", by_libspng},     {"libjpeg-turbo", "jpeg", by_libjpeg},
    {"libwebp", "webp", by_libwebp},    {NULL},
};
