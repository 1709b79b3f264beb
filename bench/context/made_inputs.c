#include "made_inputs.h"

#include "support/bench.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>

// It needs stdio.h first.
#include <jpeglib.h>

static void write_input(const char *name, const void *bytes, size_t size) {
    char *path = bench_data_path(name);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, size, 1, file) != 1 || fclose(file) != 0)
        bench_fail("cannot write %s", path);
    free(path);
}

// A gradient under a little noise, which compresses about as a photo does.
static uint32_t *make_pixels(uint32_t width, uint32_t height) {
    uint32_t *pixels = malloc((size_t)width * height * 4), noise = 1;
    if (!pixels)
        bench_fail("out of memory");
    for (uint32_t i = 0; i < width * height; i++) {
        noise = noise * 1664525 + 1013904223;
        pixels[i] = 0xff000000 | ((i % width / 32 * 0x010101) + (noise >> 8 & 0x070707));
    }
    return pixels;
}

void *make_png(uint32_t width, uint32_t height, size_t *size) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = width,
                       .height = height,
                       .format = PNG_FORMAT_RGBA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    uint32_t *pixels = make_pixels(width, height);
    void *png = malloc(*size = PNG_IMAGE_PNG_SIZE_MAX(image));
    if (!png || !png_image_write_to_memory(&image, png, size, 0, pixels, 0, NULL))
        bench_fail("cannot make a PNG");
    free(pixels);
    return png;
}

void *make_jpeg(uint32_t width, uint32_t height, size_t *size) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL;
    unsigned long length = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &length);
    jpeg.image_width = width;
    jpeg.image_height = height;
    jpeg.input_components = 4;
    jpeg.in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 95, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    uint32_t *pixels = make_pixels(width, height);
    for (size_t y = 0; y < height; y++)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){(JSAMPROW)(pixels + y * width)}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    free(pixels);
    *size = length;
    return bytes;
}

void mount_town(berth_context *context, town town, uint32_t image_side) {
    size_t size;
    void *bytes = make_png(image_side, image_side, &size);
    for (uint32_t i = 0; i < town.textures; i++) {
        char name[32];
        snprintf(name, sizeof name, "t%u.png", i);
        write_input(name, bytes, size);
    }
    free(bytes);
    bytes = town_write(town, &size);
    write_input("town.glb", bytes, size);
    free(bytes);

    char *folder = bench_data_path(".");
    berth_error error;
    if (!berth_mount(context, folder, &error))
        bench_fail("%s", error.message);
    free(folder);
}
