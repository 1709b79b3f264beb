// Building a mesh's rungs just as cooking will, so that their bytes can be promised.
#pragma once

#include "detail/detail.h"

// `*made` is NULL for a mesh that turns out to have none. The caller frees it. Errors name the
// file.
bool rungs_build(const asset *asset, const asset_mesh *mesh, derived_store *store, detail **made,
                 berth_error *error);
