// A cooked picture's payload: a description, then its levels as a GPU takes them, smallest first.
#pragma once

#include "image/image.h"

enum {
    COOKED_DESCRIPTION_BYTES = 48,
    COOKED_TAIL_SIDE = 16, // the levels up to this lie among a model's floors
};

typedef struct cooked_picture {
    berth_shape shape;
    bool linear; // it is colour, but not sRGB
    bool premultiplied, opaque, grey;
    float block_error; // as a producer's
} cooked_picture;

// What `desc` makes of an image.
cooked_picture cooked_picture_of(const image_header *header, const berth_image_desc *desc);

void cooked_describe(const cooked_picture *picture, uint8_t bytes[COOKED_DESCRIPTION_BYTES]);

// A level holds each layer or slice in turn, with no padding between rows.
uint64_t cooked_level_offset(berth_shape shape, uint32_t level);
uint64_t cooked_level_bytes(berth_shape shape, uint32_t level);

static inline uint64_t cooked_payload_bytes(berth_shape shape) {
    return cooked_level_offset(shape, 0) + cooked_level_bytes(shape, 0);
}

// The start of the payload that is enough for its header and its tail.
uint64_t cooked_floor_bytes(berth_shape shape);

// Probes the payload of a file that is sealed.
bool cooked_probe_sealed(source *file, image_header *header, berth_error *error);
