// HEIC, by libheif, one tile at a time.
#include "base/arith.h"
#include "image/heif/library.h"

#include <string.h>

#include <libheif/heif.h>

#define LIBRARY BERTH_HEIC_LIBRARY

#define CODEC_BYTES (3 * BERTH_MIB)

// A tile is held by the HEVC decoder, with its notes on each block, and again by libheif. The whole
// goes from planes of YCbCr to planes of RGB, and from those to RGBA.
static uint64_t scratch_bytes(const image_header *header) {
    const heif_details *heif = &header->heif;
    return whole_scratch_bytes(heif->coded) + 3 * header->file_bytes + CODEC_BYTES +
           padded_pixels(heif->tile_width, heif->tile_height) * (heif->half_bytes + 4) +
           padded_pixels(heif->coded.width, heif->coded.height) * (heif->deep ? 16 : 8);
}

static void unmultiply(uint8_t *texels, size_t count) {
    for (uint8_t *texel = texels; texel < texels + 4 * count; texel += 4)
        for (size_t channel = 0; channel < 3 && texel[3]; channel++)
            texel[channel] = (uint8_t)MIN((texel[channel] * 255 + texel[3] / 2) / texel[3], 255);
}

static bool fail_as(struct heif_error cause, berth_error *error) {
    return fail(error,
                cause.code == heif_error_Unsupported_feature ? BERTH_ERROR_UNSUPPORTED
                                                             : BERTH_ERROR_CORRUPT,
                "libheif cannot decode it: %s", cause.message);
}

static bool decode_handle(const heif_details *heif, struct heif_image_handle *handle,
                          uint8_t *texels, berth_error *error) {
    bool found = true;
    IMPORT(heif_decoding_options_alloc);
    IMPORT(heif_decoding_options_free);
    IMPORT(heif_decode_image);
    IMPORT(heif_image_get_width);
    IMPORT(heif_image_get_height);
    IMPORT(heif_image_get_plane_readonly);
    IMPORT(heif_image_handle_is_premultiplied_alpha);
    IMPORT(heif_image_release);
    if (!found)
        return fail_library(error);
    struct heif_decoding_options *options = heif_decoding_options_alloc();
    options->ignore_transformations = options->convert_hdr_to_8bit = true;
    struct heif_image *image = NULL;
    struct heif_error result = heif_decode_image(handle, &image, heif_colorspace_RGB,
                                                 heif_chroma_interleaved_RGBA, options);
    heif_decoding_options_free(options);
    if (result.code)
        return fail_as(result, error);
    int stride = 0;
    const uint8_t *rows = heif_image_get_plane_readonly(image, heif_channel_interleaved, &stride);
    // HEVC pads a picture to whole blocks.
    bool sized = rows &&
                 heif_image_get_width(image, heif_channel_interleaved) >= (int)heif->coded.width &&
                 heif_image_get_height(image, heif_channel_interleaved) >= (int)heif->coded.height;
    size_t row_bytes = 4 * (size_t)heif->coded.width;
    for (size_t y = 0; sized && y < heif->coded.height; y++)
        memcpy(texels + y * row_bytes, rows + y * (size_t)stride, row_bytes);
    heif_image_release(image);
    if (sized && heif_image_handle_is_premultiplied_alpha(handle))
        unmultiply(texels, (size_t)heif->coded.width * heif->coded.height);
    return sized || fail_size(error);
}

static bool decode(const image_header *header, const uint8_t *file, uint8_t *texels,
                   berth_error *error) {
    bool found = true;
    IMPORT(heif_init);
    IMPORT(heif_context_alloc);
    IMPORT(heif_context_free);
    IMPORT(heif_context_set_max_decoding_threads);
    IMPORT(heif_context_read_from_memory_without_copy);
    IMPORT(heif_context_get_primary_image_handle);
    IMPORT(heif_image_handle_get_thumbnail);
    IMPORT(heif_image_handle_release);
    if (!found)
        return fail_library(error);
    // This is never undone, so that its plug-ins are loaded only once.
    heif_init(NULL);
    struct heif_context *context = heif_context_alloc();
    heif_context_set_max_decoding_threads(context, 0);
    struct heif_image_handle *handle = NULL, *thumbnail = NULL;
    struct heif_error result =
        heif_context_read_from_memory_without_copy(context, file, (size_t)header->file_bytes, NULL);
    if (!result.code)
        result = heif_context_get_primary_image_handle(context, &handle);
    if (!result.code && header->preview)
        result = heif_image_handle_get_thumbnail(handle, header->heif.thumbnail, &thumbnail);
    bool decoded = result.code
                       ? fail_as(result, error)
                       : decode_handle(&header->heif, OR_DEFAULT(thumbnail, handle), texels, error);
    heif_image_handle_release(thumbnail);
    heif_image_handle_release(handle);
    heif_context_free(context);
    return decoded;
}

static row_decoder *open_decoder(const image_input *input, berth_error *error) {
    return heif_open(input, decode, error);
}

const picture_decoder heic_decoder = {scratch_bytes, open_decoder, .needs_whole_file = true};
