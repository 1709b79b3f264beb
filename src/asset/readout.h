// Geometry and keyframes as plain arrays for the host. From any thread; errors name the file.
#pragma once

#include "asset/content.h"
#include "asset/importer.h"

berth_geometry *readout_geometry(const asset *asset, uint32_t mesh, berth_error *error);
berth_keys *readout_keys(const asset *asset, uint32_t clip, berth_error *error);

// What the two have in common.

// Owns all that is handed over, which may outlive the asset and its files.
typedef struct readout {
    union {
        berth_geometry geometry;
        berth_keys keys;
    };
    const float *uvs; // of a surface: the first set, if it has one
    berth_host host;
    arena arena;
} readout;

// As readout_geometry, with texture coordinates in place of skinning. Free its `geometry`.
readout *readout_surface(const asset *asset, uint32_t mesh, berth_error *error);

// Has `fill` make number `index` of the `count` things of a kind.
readout *readout_make(const asset *asset, const char *kind, uint32_t index, size_t count,
                      bool (*fill)(readout *out, const struct asset *asset, uint32_t index,
                                   berth_error *error),
                      berth_error *error);

// These three are NULL on an error.
void *readout_alloc(readout *out, uint64_t count, size_t size, berth_error *error);

// Elements as the importer gives them, from mem_alloc.
void *readout_stored(const asset *asset, array_reader *reader, const asset_array *array,
                     berth_error *error);

// Such elements as a shader reads them, packed. It passes a NULL on.
float *readout_floats(readout *out, const asset_array *array, const void *stored,
                      berth_error *error);
