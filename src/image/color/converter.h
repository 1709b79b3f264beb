// Turns a tagged picture's rows into sRGB, through Little CMS.
#pragma once

#include "image/codec.h"

typedef struct color_converter color_converter;

#ifdef BERTH_HAS_COLOR
#define CONVERTS_COLOR true
#else
#define CONVERTS_COLOR false
#endif

// The most that is held, with Little CMS's own blocks, by a converter and by a decoder of
// `decoder_bytes` that is opened after it.
uint64_t converter_scratch_bytes(const image_header *header, uint64_t decoder_bytes);

// Leaves `*converter` NULL if the picture is sRGB after all, or if its tag is of no use, which sets
// `*flaw`. Only a failed read or allocation is an error.
bool converter_open(const image_input *input, color_converter **converter, const char **flaw,
                    berth_error *error);
void converter_close(color_converter *converter); // takes NULL

// A row as decoders give it, but of inks for CMYK. The result is such a row too, with its alpha.
const uint8_t *converter_row(color_converter *converter, const uint8_t *row, uint32_t width);

// Of one row.
uint64_t converter_effort(const color_converter *converter, uint32_t width);

// The ICC profile that a tag's primaries and gamma stand for. Writes it only if it fits, and
// returns its size, or 0 if they are absurd.
size_t converter_write_profile(const color_tag *tag, void *bytes, size_t capacity);
