// Runs a producer as the engine would, and checks what every decode owes it: each texel once, in
// aligned regions that stay inside their band; no more memory than was estimated; no leak.
#pragma once

#include "image/image.h"
#include "support/pictures.h"

typedef struct decode_options {
    berth_image_desc desc;
    size_t band_bytes; // 512 KiB, within the producer's needs
    uint32_t row_alignment, offset_alignment;
    berth_limits limits;
    const berth_decoder *decoder; // the host's
    bool preview;                 // without one it fails, and sets no error
} decode_options;

typedef struct chain {
    image_header header;
    berth_shape shape;
    uint8_t *levels[32]; // tightly packed, slice after slice
    size_t steps, bands, regions;
    const char *flaw; // the producer's
    uint64_t estimate;
    float block_error;
    uint64_t peak; // what libraries take from malloc counts only under AddressSanitizer
} chain;

bool try_decode(encoded file, const decode_options *options, chain *chain, berth_error *error);

// These require success, and failure of this kind.
chain decode(encoded file, decode_options options);
void assert_refused(encoded file, decode_options options, berth_code code, const char *text);

void chain_free(chain *chain);

// The header alone.
image_header probe(encoded file);

uint32_t level_width(const chain *chain, uint32_t level);
uint32_t level_height(const chain *chain, uint32_t level);
size_t level_bytes(const chain *chain, uint32_t level);

void assert_chains_equal(const chain *a, const chain *b);

// Requires every level to be within one code of mips worked out in double precision from `texels`.
void assert_mips_of(const chain *chain, const uint8_t *texels, uint32_t width, uint32_t height,
                    const berth_image_desc *desc);

// Level 0 as RGBA8, by libpng, libjpeg or libwebp. From malloc.
uint8_t *oracle_texels(encoded file, const char *format);
