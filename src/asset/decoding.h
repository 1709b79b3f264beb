// Meshes that cannot be read by range: decoded whole, or in pieces where their importer can.
#pragma once

#include "asset/importer.h"

// Each scratch figure includes what is decoded. Free that also after a failure.
uint64_t decoding_scratch_bytes(const asset *asset, const asset_mesh *mesh);
bool decoding_whole(const asset *asset, const asset_mesh *mesh, decoded_mesh *out,
                    berth_error *error);

// 1 for a mesh that cannot be divided, or that is read by range.
uint32_t decoding_piece_count(const asset *asset, const asset_mesh *mesh);
uint64_t decoding_piece_scratch_bytes(const asset *asset, const asset_mesh *mesh);
bool decoding_piece(const asset *asset, const asset_mesh *mesh, uint32_t piece, decoded_mesh *out,
                    berth_error *error);

// Leaves it zeroed, but for `cancel`.
void decoding_free(const asset *asset, const asset_mesh *mesh, decoded_mesh *decoded);
