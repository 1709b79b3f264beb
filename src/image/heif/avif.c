// AVIF, by libavif, on the calling thread.
#include "base/arith.h"
#include "image/heif/library.h"

#include <avif/avif.h>

#define LIBRARY BERTH_AVIF_LIBRARY

// An AV1 decoder's tables and state. Alpha has a decoder of its own, and so may each tile.
#define CODEC_BYTES (2 * BERTH_MIB)

// Each tile is held as planes, twice over with film grain, and a grid's once more as a whole.
static uint64_t scratch_bytes(const image_header *header) {
    const heif_details *heif = &header->heif;
    uint64_t tiles = div_up(heif->coded.width, MAX(heif->tile_width, 64)) *
                     div_up(heif->coded.height, MAX(heif->tile_height, 64));
    uint64_t tile = padded_pixels(heif->tile_width, heif->tile_height) * (heif->half_bytes + 1) +
                    CODEC_BYTES * (header->opaque ? 1 : 2);
    return whole_scratch_bytes(heif->coded) + header->file_bytes + tiles * tile +
           (tiles > 1 ? padded_pixels(heif->coded.width, heif->coded.height) * heif->half_bytes / 2
                      : 0);
}

static bool decode(const image_header *header, const uint8_t *file, uint8_t *texels,
                   berth_error *error) {
    bool found = true;
    IMPORT(avifDecoderCreate);
    IMPORT(avifDecoderDestroy);
    IMPORT(avifDecoderSetIOMemory);
    IMPORT(avifDecoderParse);
    IMPORT(avifDecoderNextImage);
    IMPORT(avifRGBImageSetDefaults);
    IMPORT(avifImageYUVToRGB);
    IMPORT(avifResultToString);
    if (!found)
        return fail_library(error);
    avifDecoder *decoder = avifDecoderCreate();
    if (!decoder)
        return fail_memory(error);
    const heif_details *heif = &header->heif;
    decoder->requestedSource = AVIF_DECODER_SOURCE_PRIMARY_ITEM;
    decoder->strictFlags = AVIF_STRICT_DISABLED;
    decoder->ignoreExif = decoder->ignoreXMP = AVIF_TRUE;
    // The AV1 stream is held to this too, whatever size it claims.
    uint64_t pixels = MAX(padded_pixels(heif->coded.width, heif->coded.height),
                          padded_pixels(heif->tile_width, heif->tile_height));
    decoder->imageSizeLimit = (uint32_t)MIN(pixels, decoder->imageSizeLimit);
    avifResult result = avifDecoderSetIOMemory(decoder, file, (size_t)header->file_bytes);
    if (result == AVIF_RESULT_OK)
        result = avifDecoderParse(decoder);
    if (result == AVIF_RESULT_OK)
        result = avifDecoderNextImage(decoder);
    bool sized = result == AVIF_RESULT_OK && decoder->image->width == heif->coded.width &&
                 decoder->image->height == heif->coded.height;
    if (sized) {
        avifRGBImage rgb;
        avifRGBImageSetDefaults(&rgb, decoder->image);
        rgb.depth = 8;
        rgb.pixels = texels;
        rgb.rowBytes = 4 * heif->coded.width;
        result = avifImageYUVToRGB(decoder->image, &rgb);
    }
    avifDecoderDestroy(decoder);
    if (result == AVIF_RESULT_OK)
        return sized || fail_size(error);
    bool lacking =
        result == AVIF_RESULT_NO_CODEC_AVAILABLE || result == AVIF_RESULT_NOT_IMPLEMENTED;
    return fail(error, lacking ? BERTH_ERROR_UNSUPPORTED : BERTH_ERROR_CORRUPT,
                "libavif cannot decode it: %s", avifResultToString(result));
}

static row_decoder *open_decoder(const image_input *input, berth_error *error) {
    return heif_open(input, decode, error);
}

const picture_decoder avif_decoder = {scratch_bytes, open_decoder, .needs_whole_file = true};
