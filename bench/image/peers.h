// Other decoders. Each makes RGBA8 of the whole picture, and no mips.
#pragma once

#include <berth/base.h>

typedef struct encoded_picture {
    const uint8_t *bytes;
    size_t size;
    uint32_t width, height;
    uint8_t *texels; // room for the result
} encoded_picture;

typedef struct peer {
    const char *name, *format;
    void (*decode)(const encoded_picture *picture);
} peer;

// Ends with one that has no name.
extern const peer peers[];
