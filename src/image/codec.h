// What each file format provides.
#pragma once

#include "image/excerpt.h"
#include "image/image.h"
#include "image/kernels/kernels.h"

// Work is counted, not timed, so that runs repeat exactly. The unit is roughly a nanosecond.
#define STEP_EFFORT 600000

typedef enum row_result {
    ROW_READY,
    ROW_PENDING, // some work was done; call again
    ROW_END,     // the last row was given before, and every checksum was right
    ROW_FAILED,
} row_result;

// Gives a picture's rows from the top, as straight RGBA8, as RGBA16 if the input is deep, or as RGB
// floats if it is HDR.
typedef struct row_decoder {
    // A row lasts until the next call, and KERNEL_SLACK bytes after it may be read.
    row_result (*next)(struct row_decoder *self, const uint8_t **row, uint64_t *effort,
                       berth_error *error);
    void (*destroy)(struct row_decoder *self);
    const char *flaw; // as a producer's, by ROW_END
} row_decoder;

// An open image. It outlasts the decoder that is given it.
typedef struct image_input {
    const berth_host *host;
    source *source;
    reader *reader;
    image_header header;
    const pixel_kernels *kernels;
    bool wants_inks; // a CMYK picture's rows are to hold its inks, with 0 for none
} image_input;

typedef struct picture_decoder {
    uint64_t (*scratch_bytes)(const image_header *header);
    row_decoder *(*open)(const image_input *input, berth_error *error);
    bool needs_whole_file; // in memory; a copy of it is not part of `scratch_bytes`
} picture_decoder;

// Where one level of some layers lies in a texture file.
typedef struct level_range {
    uint64_t offset, size;
    uint32_t layers;
} level_range;

typedef struct image_codec {
    const char *name;
    bool (*recognise)(const uint8_t *start, size_t size);
    // Sets the size and whatever else differs from one level of RGBA8, upright and with alpha.
    // It may set another codec.
    bool (*probe)(file_excerpt *file, image_header *header, berth_error *error);
    const picture_decoder *decoder; // NULL where the build leaves it out
    // Texture files only: finds the range of `level` that has `layer`, and checks it.
    bool (*locate)(const image_header *header, file_excerpt *file, uint32_t level, uint32_t layer,
                   level_range *range, berth_error *error);
    // Optional: as image_probe_preview.
    bool (*probe_preview)(file_excerpt *file, image_header *header);
} image_codec;

extern const image_codec png_codec, jpeg_codec, webp_codec, ktx2_codec, dds_codec, bmp_codec,
    hdr_codec, tga_codec, gif_codec, avif_codec, heic_codec, cooked_codec;

// For a probe that has set the picture's size, within which the frame lies.
static inline void header_place_frame(image_header *header, frame_place frame) {
    bool covers = frame.width == header->width && frame.height == header->height;
    header->opaque = covers && frame.opaque;
    header->frame = covers ? (frame_place){0} : frame;
}

// Whether an embedded thumbnail is far smaller than its picture, and of the same proportions to
// within a pixel or so. One with black bars is not, nor one from before the picture was cropped.
bool header_is_likeness(const image_header *thumbnail, const image_header *picture);

// The least that an excerpt for `probe` or `locate` holds.
#define PROBE_EXCERPT_BYTES 1024

// Refuses `decoded_bytes` if the file is too small to be granted so many at once.
bool input_may_expand(const image_input *input, uint64_t decoded_bytes, uint64_t free_bytes,
                      berth_error *error);

// What any file may expand to, whatever its size.
#define FREE_EXPANSION (16 * BERTH_MIB)

// In RGBA8. A flat WebP or ETC1S of any size takes a few dozen bytes, and flat textures are in real
// use.
#define FREE_FLAT_EXPANSION (256 * BERTH_MIB)

bool input_open(image_input *input, source *source, const image_header *header, berth_error *error);
void input_close(image_input *input);

// The last steps of a decode that has used the whole file, for the checksum of a zip entry.
step_result input_verify(const image_input *input, berth_error *error);

// The result of a step that found no more room in `band`.
step_result input_hand_over(const band *band, berth_error *error);

// Passes on the result of a step.
step_result input_name_failure(const image_input *input, step_result result, berth_error *error);
