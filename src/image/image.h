// From an encoded image to bands of its mip chain.
#pragma once

#include "cost/band.h"
#include "image/color/tag.h"
#include "image/details.h"
#include "source/source.h"

#include <berth/image.h>

// What the file's headers say. Plain data, independent of how the image will be used.
typedef struct image_header {
    const char *format; // static
    uint32_t width, height;
    uint32_t orientation;
    bool basis;         // to be transcoded
    bool premultiplied; // as stored
    const char *flaw;   // static: how the headers break their format, to no harm; or NULL
    bool preview;       // it describes a likeness of the file's picture

    // The rest is for src/image alone.
    bool opaque, grey;
    bool sealed; // the rest is about the file's payload
    bool deep;   // its decoder can give 16 bits a channel; in an image_input, it is to
    color_tag color;
    frame_place frame;
    const struct image_codec *codec;
    uint64_t file_bytes;
    berth_shape stored; // what the file holds, in the format that it is delivered in
    union {
        png_details png;
        jpeg_details jpeg;
        webp_details webp;
        gif_details gif;
        heif_details heif;
        texture_details texture;
        raster_details raster;
        supplied_details supplied;
    };
} image_header;

static inline bool usage_has_opacity(berth_usage usage) {
    return usage == BERTH_USAGE_COLOR || usage == BERTH_USAGE_CUTOUT;
}

static inline bool usage_is_color(berth_usage usage) {
    return usage_has_opacity(usage) || usage == BERTH_USAGE_OPAQUE_COLOR;
}

// The bytes that image_recognise wants to see, if the file has that many.
#define IMAGE_SIGNATURE_BYTES 32

// Whether a file that starts so is an image. TGA has no signature, so ask this last.
bool image_recognise(const uint8_t *start, size_t size);

// Errors name the source, here and in the producer's steps.
bool image_probe(source *source, image_header *header, berth_error *error);

typedef struct probe_options {
    // To reach an image in a deflated model, all that comes before it is inflated.
    const cancel_flag *cancel;
    bool file_colors; // it will not be converted, so its colour profile need not be looked into
} probe_options;

bool image_probe_as(source *source, probe_options options, image_header *header,
                    berth_error *error);

// A preview of stored levels has the picture's own header, and is to start so many levels later.
#define PREVIEW_LEVELS 3

// Makes a probed header that of a preview: a likeness that takes far less time than the picture.
// False if there is none, and the header is then of no use.
bool image_probe_preview(source *source, image_header *header);

// Whether a change to its pixels is all but sure to change the size or the last bytes of the file.
bool image_end_shows_changes(const image_header *header);

// As berth_image_color_profile.
bool image_color_profile(source *source, const image_header *header, void *bytes, size_t capacity,
                         size_t *size, berth_error *error);

// The next eleven are pure and cheap.

// Clears the settings that change nothing for this image, and cuts the crop off at its edges.
berth_image_desc image_plain_desc(const image_header *header, berth_image_desc desc);

// Whether its colours may differ from the file's own values.
bool image_converts(const image_header *header, const berth_image_desc *desc);

// Whether the file brings its own mips and says that they are sRGB.
bool image_has_color_mips(const image_header *header);

// The simplest usage that delivers the same bytes as `usage`, unless they are premultiplied.
berth_usage image_plain_usage(const image_header *header, berth_usage usage);

// How many values of first_level give different results; at least 1. A higher one acts as the last.
uint32_t image_start_levels(const image_header *header, const berth_image_desc *desc);

// What will be delivered, and so what it costs.
berth_shape image_shape(const image_header *header, const berth_image_desc *desc);

// The block format that berth would choose for `desc`'s usage, target and first level, or RGBA8 if
// there is none or it would save nothing. Asking for it in desc.format gets it.
berth_format image_block_format(const image_header *header, const berth_image_desc *desc);

// Whether delivering it is more than copying, and all of that is berth's own work.
bool image_is_worked_out(const image_header *header, const berth_image_desc *desc);

// Whether it has the shape of a look-up table: a ramp, or the slices of a cube side by side.
bool image_is_table(const image_header *header);

// At least all that the producer holds, with its reader and the codec's own blocks.
uint64_t image_scratch_bytes(const source *source, const image_header *header,
                             const berth_image_desc *desc);

band_needs image_band_needs(const image_header *header, const berth_image_desc *desc,
                            uint32_t row_alignment, uint32_t offset_alignment);

// Fails with BERTH_ERROR_UNSUPPORTED if the target cannot be given this image: a block format that
// it lacks, or no stored level that is small enough. A crop may be refused too. Cause alone.
bool image_deliverable(const image_header *header, const berth_image_desc *desc,
                       berth_error *error);

// Retains the source and copies the rest.
producer *image_open(source *source, const image_header *header, const berth_image_desc *desc,
                     berth_error *error);

typedef bool image_receiver(void *user, const berth_region *region);

// As berth_image_decode.
bool image_decode(source *source, const image_header *header, const berth_image_desc *desc,
                  image_receiver *receive, void *user, berth_error *error);
