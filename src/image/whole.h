// Rows from a decoder that takes the whole file and decodes it in one call.
#pragma once

#include "image/codec.h"

// Writes the picture as it is coded, neither cropped nor turned, as tightly packed straight RGBA8.
typedef bool whole_decode(const image_header *header, const uint8_t *file, uint8_t *texels,
                          berth_error *error);

// Without the decoder's own.
uint64_t whole_scratch_bytes(coded_size coded);

// The limits hold for what is coded too, which a crop or a grid may hide.
bool whole_may_decode(const image_input *input, uint32_t width, uint32_t height,
                      berth_error *error);

row_decoder *whole_open(const image_input *input, coded_size coded, whole_decode *decode,
                        berth_error *error);
