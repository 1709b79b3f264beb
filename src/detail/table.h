// A detail as it is stored: a table of its rungs, pages and patches. The patches' bytes lie
// elsewhere. docs/cooked-format.md specifies it.
#pragma once

#include "derived/wire.h"
#include "detail/detail.h"

// `offsets` are where the patches will lie, or NULL if that is where they do.
void detail_write_table(wire *wire, const detail *detail, const uint64_t *offsets);

// For a mesh that suits. Its patches must lie within `patch_bytes`, and the caller says where that
// is. It has only the rungs that the asset's target takes. Errors give the cause alone.
detail *detail_read_table(wire *wire, const asset *asset, const asset_mesh *mesh,
                          uint64_t patch_bytes, berth_error *error);

// Whether the asset was cooked with the detail of a mesh that suits.
bool detail_is_cooked(const asset *asset, uint32_t mesh);

// Errors name the file.
detail *detail_read_cooked(const asset *asset, uint32_t mesh, berth_error *error);

// In the store.
uint64_t detail_patch_bytes(const asset *asset, const asset_mesh *mesh, const detail_patch *patch);
