// What each format's probe keeps for its decoder.
#pragma once

#include "image/swizzle.h"

// A chunk's place in the file. No chunk is at offset 0, so that stands for none.
typedef struct png_chunk {
    uint64_t offset;
    uint32_t size; // of its data
} png_chunk;

typedef struct png_details {
    uint8_t bit_depth, color_type;
    bool interlaced;
    png_chunk palette, transparency, exif, data;
} png_details;

typedef struct jpeg_details {
    uint8_t components;
    uint8_t across[4], down[4]; // each component's sampling factors
    bool many_scans;            // so that every coefficient is held until the last one
    bool arithmetic;
    uint64_t start, end; // in the file, which holds more around a thumbnail
    uint64_t exif_offset;
    uint32_t exif_size;
} jpeg_details;

typedef struct webp_details {
    // What libwebp is given: the file, less whatever trails it, or the chunks of its first frame.
    uint64_t offset, size;
    bool lossless;

    // Of the part that is lossless, if any: the picture, or a lossy one's alpha.
    uint32_t coded_width; // less than the picture's if palette indices are packed
    uint32_t tiles;       // the pixels of the small pictures that steer its decoding
    uint32_t groups, cache_colors;
} webp_details;

typedef struct gif_details {
    uint64_t palette_offset, data_offset;
    uint32_t colors;
    bool interlaced, keyed;
    uint8_t key; // the transparent index
} gif_details;

// A picture as it is coded, which may be more than is shown.
typedef struct coded_size {
    uint32_t width, height;
    uint32_t left, top; // of what is shown
} coded_size;

typedef struct heif_details {
    coded_size coded;
    uint32_t tile_width, tile_height; // the same, unless it is a grid
    uint32_t thumbnail;               // the number of that item, or 0
    uint32_t half_bytes;              // that a pixel takes as planes
    bool deep;                        // more than 8 bits
} heif_details;

typedef struct supplied_details {
    const struct berth_decoder *decoder;
    uint64_t scratch_bytes;
} supplied_details;

// Where an animation's first frame lies in the picture. Zero if it is all of it.
typedef struct frame_place {
    uint32_t x, y, width, height;
    bool opaque;
} frame_place;

typedef enum raster_coding {
    RASTER_PLAIN,
    RASTER_PADDED, // each row to a multiple of four bytes
    RASTER_BMP_RUNS,
    RASTER_TGA_RUNS,
    RASTER_RGBE,
} raster_coding;

typedef struct raster_details {
    raster_coding coding;
    uint32_t bits; // of a stored pixel
    uint64_t data_offset;
    texel_swizzle colors; // of the pixels, or of the palette's entries
    uint32_t palette_offset, palette_first, palette_count;
    bool indexed;
    bool black_and_white; // in place of a palette
    bool bottom_up, right_to_left;
    bool alpha_may_be_unused; // and is, if it is zero throughout
} raster_details;

typedef enum texture_compression {
    TEXTURE_RAW,
    TEXTURE_ZSTD,
    TEXTURE_ZLIB,
} texture_compression;

typedef struct texture_details {
    uint32_t data_offset; // DDS: where the first level starts
    uint32_t held_levels; // DDS: in each layer, with any past the last that its size allows
    texture_compression compression;
    uint64_t history_bytes; // the most that a zstd frame may look back
    texel_swizzle swizzle;
    char unmet_swizzle[5]; // a KTXswizzle that the format does not let berth apply, or empty
    bool states_transfer;  // stored.srgb is the file's word, which holds for colour

    float block_error; // cooked only: as its producer's was

    // Basis only.
    bool uastc;                           // as opposed to ETC1S
    uint64_t global_offset, global_bytes; // ETC1S: BasisLZ's global data
    uint16_t endpoint_count, selector_count;
} texture_details;
