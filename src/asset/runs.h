// Loops over runs of vertex data and indices. Runs are aligned to their components.
#pragma once

#include "asset/asset.h"

// Whether each of `count` stored indices is below the stream's limit.
bool run_indices_in_range(const asset_stream *stream, const void *stored, size_t count);

// Writes stored indices at the stream's width.
void run_convert_indices(const asset_stream *stream, const void *stored, size_t count, void *out);

// One component of one element, as a shader reads it.
float run_value(const asset_stream *stream, const void *element, uint32_t component);

// A raw value of the stream's type, as a shader reads it.
float run_normalize(const asset_stream *stream, float raw);

typedef struct uv_extent {
    float min[2], max[2];
} uv_extent;

// Widens `extent` by texture coordinates. Those that are not numbers are passed over.
void run_add_uvs(const asset_stream *stream, const void *elements, size_t count, uv_extent *extent);
