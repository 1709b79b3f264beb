// What the decoders of AVIF and HEIC share.
#pragma once

#include "base/error.h"
#include "image/whole.h"
#include "os/library.h"

static inline row_decoder *heif_open(const image_input *input, whole_decode *decode,
                                     berth_error *error) {
    const heif_details *heif = &input->header.heif;
    return whole_may_decode(input, heif->tile_width, heif->tile_height, error)
               ? whole_open(input, heif->coded, decode, error)
               : NULL;
}

// The pixels that a codec holds for a picture: with a border, and in whole blocks.
static inline uint64_t padded_pixels(uint32_t width, uint32_t height) {
    return ((uint64_t)width + 256) * ((uint64_t)height + 256);
}

// Declares a pointer, under the function's own name, to that of the library named by LIBRARY.
// Clears `found` if it is missing.
#define IMPORT(name)                                                                  \
    __typeof__(name) *(name) = (__typeof__(name))os_library_function(LIBRARY, #name); \
    found = found && (name)

#define fail_library(error) fail(error, BERTH_ERROR_UNSUPPORTED, "cannot load %s", LIBRARY)

#define fail_size(error) \
    fail(error, BERTH_ERROR_CORRUPT, "its headers and its image data differ in size")
