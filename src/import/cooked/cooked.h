// The importer of the serialized asset.
#pragma once

#include "asset/importer.h"
#include "derived/form.h"

extern const importer cooked_importer;

// Its `index` for a payload from the cache, whose images are files as their source had them.
// `looked_up` are the files that FORM_LOOKED_UP counts; an absent one is NULL.
bool cooked_index(asset *asset, source *payload, source *const *looked_up, size_t looked_up_count,
                  berth_error *error);

// The edition that the asset's options ask for, or NULL on an error.
const form_edition *cooked_choose_edition(asset *asset, const form_directory *directory,
                                          berth_error *error);

// For an asset that has the materials and textures of every variant. False if memory ran out.
bool cooked_choose_materials(asset *asset, const form_places *places, arena *passing);

// An image whose floor is in `data`, and whose rest is there too or in the cooked picture `apart`.
// That is not opened until it is needed. `twin` counts the asset's earlier images of this
// fingerprint, which stay apart from it.
source *cooked_image_source(source *data, source *apart, const form_image *image, const char *name,
                            uint64_t twin, berth_error *error);
