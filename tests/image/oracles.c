#include "harness.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>
#include <webp/decode.h>

static void read_png_bytes(png_structp png, png_bytep bytes, size_t size) {
    encoded *left = png_get_io_ptr(png);
    require(size <= left->size);
    memcpy(bytes, left->bytes, size);
    *left = (encoded){left->bytes + size, left->size - size};
}

static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

static uint8_t *by_libpng(encoded file) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &file, read_png_bytes);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_strip_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_bytes = png_get_rowbytes(png, info);
    size_t height = png_get_image_height(png, info);
    uint8_t *texels = calloc(row_bytes, height);
    while (passes--)
        for (size_t y = 0; y < height; y++)
            png_read_row(png, texels + y * row_bytes, NULL);
    png_destroy_read_struct(&png, &info, NULL);
    return texels;
}

static uint8_t *by_libjpeg(encoded file) {
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct info = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&info);
    jpeg_mem_src(&info, file.bytes, file.size);
    jpeg_read_header(&info, TRUE);
    bool inks = info.num_components == 4;
    info.out_color_space = inks ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(&info);
    size_t row_bytes = 4 * (size_t)info.output_width;
    uint8_t *texels = calloc(row_bytes, info.output_height);
    require(texels);
    while (info.output_scanline < info.output_height)
        jpeg_read_scanlines(&info, &(JSAMPROW){texels + info.output_scanline * row_bytes}, 1);
    for (size_t at = 0; inks && at < row_bytes * info.output_height; at++)
        texels[at] = (uint8_t)(at % 4 == 3 ? 255 : (2 * texels[at] * texels[at | 3] + 255) / 510);
    jpeg_destroy_decompress(&info);
    return texels;
}

uint8_t *oracle_texels(encoded file, const char *format) {
    uint8_t *texels = strcmp(format, "png") == 0 ? by_libpng(file)
                      : strcmp(format, "jpeg") == 0
                          ? by_libjpeg(file)
                          : WebPDecodeRGBA(file.bytes, file.size, NULL, NULL);
    require(texels);
    return texels;
}
