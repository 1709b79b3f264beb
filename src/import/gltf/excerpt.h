// A part of a glTF buffer, read at once, from which several arrays are then taken.
#pragma once

#include "import/gltf/data.h"

// Large enough that slow storage is asked seldom, and small enough to stay in a core's cache.
#define EXCERPT_BYTES (256 * BERTH_KIB)

// Zero it.
typedef struct gltf_excerpt {
    uint8_t *bytes;
    size_t capacity;
    gltf_span held;
} gltf_excerpt;

// Where an array lies in its buffer, from its first byte to its last. It must have a view.
gltf_span gltf_array_span(const gltf *document, const asset_array *array);

// Whether it is read as it lies: it has a view, and is neither compressed nor sparse.
bool gltf_array_is_plain(const gltf *document, const asset_array *array);

// All the arrays of one of the asset's buffers, if they lie close enough together to be one
// excerpt. Otherwise its length is 0.
gltf_span gltf_compact_span(const asset *asset, uint32_t buffer);

// NULL unless it holds all of the span.
const uint8_t *excerpt_find(const gltf_excerpt *self, gltf_span span);

bool excerpt_read(gltf_excerpt *self, gltf_input *input, gltf_span span, berth_error *error);
