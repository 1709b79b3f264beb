// Images alone: read a header, or decode a whole mip chain band by band. Safe from any thread.
#ifndef BERTH_IMAGE_H
#define BERTH_IMAGE_H

#include "cost.h"
#include "files.h"

// Decides how mips are filtered, and whether a texture is sRGB: colour is, unless its file says
// that it is linear, and data and normals never are. The full-size level is the file's own pixels,
// unless it is premultiplied, or is colour whose file says that it is not sRGB.
typedef enum berth_usage {
    BERTH_USAGE_COLOR,  // sRGB: averaged in linear light, weighted by alpha
    BERTH_USAGE_DATA,   // each channel averaged by itself
    BERTH_USAGE_NORMAL, // RGB kept at unit length
    BERTH_USAGE_CUTOUT, // as colour, with alpha scaled so that the cutoff covers the same share
    // sRGB whose alpha is data, not opacity: it neither weights the mips nor premultiplies.
    BERTH_USAGE_OPAQUE_COLOR,
} berth_usage;

// Part of a picture, in pixels of its full size and after any turning. It is cut off at the
// picture's edges, and a width or height of 0 reaches to them.
typedef struct berth_crop {
    uint32_t x, y, width, height;
} berth_crop;

typedef struct berth_image_desc {
    berth_usage usage;
    float alpha_cutoff;   // for cutouts; 0 means 0.5
    bool premultiply;     // colour and cutout only; in linear light, unless `in_gamma`
    bool orient;          // turn it upright, as EXIF or KTXorientation says
    uint32_t first_level; // counted from the largest level that the target takes
    berth_target target;
    // What an image of RGBA8 texels is encoded into, if not left so: BC7, ASTC_4X4, BC5 (red and
    // green), BC4 (red), BC1 (with holes where alpha is under the cutoff) or BC1_RGB. A Basis
    // texture heeds only BC7, in place of BC1.
    berth_format format;
    // Keeps the file's own values, which are otherwise converted to sRGB for the colour usages.
    bool file_colors;
    bool in_gamma; // `premultiply` scales the sRGB codes, for a host that blends those
    // For data that is not encoded into blocks: a 16-bit PNG comes as RGBA16 or R16, and an opaque
    // grey picture as R8 or R16. The shape says what the file gave.
    bool keep_depth, keep_grey;
    // Is delivered as if it were the whole picture. Not for a file whose levels are passed through.
    berth_crop crop;
} berth_image_desc;

typedef struct berth_image_info {
    // By content: "png", "jpeg", "webp", "avif", "heic", "gif", "ktx2", "dds", "tga", "bmp", "hdr",
    // or the name of the host's decoder.
    const char *format;
    uint32_t width, height; // as stored
    uint32_t orientation;   // as EXIF numbers it: 1 is upright, up to 8
    berth_shape shape;      // as delivered
    bool premultiplied;     // as delivered: on request, or because the file is
    uint64_t gpu_bytes;     // the payload of `shape`
    uint64_t scratch_bytes; // never less than decoding holds, the codec's own blocks included
    bool color_tagged;      // it has an ICC profile, or names a colour space other than sRGB
} berth_image_info;

// A file, for the length of one call of a decoder's `probe`.
typedef struct berth_decoder_file {
    uint64_t size;
    // Reads exactly `size` bytes. If it fails, so should the probe: berth knows the cause.
    bool (*read)(const struct berth_decoder_file *file, uint64_t offset, void *bytes, size_t size);
} berth_decoder_file;

typedef struct berth_decoder_header {
    uint32_t width, height;
    uint32_t orientation;                  // 1: as EXIF numbers it
    bool opaque;                           // the alpha that `decode` writes is ignored
    uint64_t scratch_bytes;                // the most that `decode` allocates
    uint64_t profile_offset, profile_size; // of an ICC profile that lies in the file in one piece
} berth_decoder_header;

// A format that the host decodes, for berth_host.decoders. All three functions are needed, and are
// called on any thread that does berth's work, several at once. `error` is zeroed, and may be given
// a code and a cause.
typedef struct berth_decoder {
    const char *name;
    // By a file's first 32 bytes, or all of a shorter one.
    bool (*recognise)(void *user, const uint8_t *start, size_t size);
    bool (*probe)(void *user, const berth_decoder_file *file, berth_decoder_header *header,
                  berth_error *error);
    // Writes tightly packed RGBA8 with straight alpha, from the top. The size is the probe's: fail
    // if the file now has another.
    bool (*decode)(void *user, const void *file, size_t file_size, uint32_t width, uint32_t height,
                   uint8_t *texels, berth_error *error);
    void *user;
} berth_decoder;

// Reads headers only, so decoding may still fail. `files` and `desc` may be NULL, here and below.
BERTH_API bool berth_image_probe(berth_files *files, const char *path, const berth_image_desc *desc,
                                 berth_image_info *info, berth_error *error);

// The ICC profile that the file holds, unchecked, or one made from the colour space that it names.
// Sets `*size`, to 0 if there is none, and fills in `bytes` only if that is within `capacity`.
BERTH_API bool berth_image_color_profile(berth_files *files, const char *path, void *bytes,
                                         size_t capacity, size_t *size, berth_error *error);

// Gives `receive` every texel of the probed shape once, on this thread, with levels interleaved.
// A region's bytes last until `receive` returns; false stops with BERTH_ERROR_CANCELLED. A late
// checksum can fail after regions were delivered.
BERTH_API bool berth_image_decode(berth_files *files, const char *path,
                                  const berth_image_desc *desc,
                                  bool (*receive)(void *user, const berth_region *region),
                                  void *user, berth_error *error);

#endif
