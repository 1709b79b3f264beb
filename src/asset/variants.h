// The variants of an asset that differ from it only in their materials, as a glTF's do. With them a
// scene changes variant without the file being read again.
#pragma once

#include "asset/asset.h"

// The variant is ASSET_NONE for the material that a mesh has by default.
typedef struct variant_mapping {
    uint32_t mesh, variant, material;
} variant_mapping;

typedef struct asset_variants {
    ARRAY(const char *) names;
    uint32_t chosen;                 // the asset's own, or ASSET_NONE
    ARRAY(variant_mapping) mappings; // in the order of their meshes, each default first
    ARRAY(berth_material) materials; // beside the asset's, and all with their bindings
    ARRAY(asset_texture) textures;   // that those bind; the asset's own come first
} asset_variants;

// The first of `names` that is asked for, or ASSET_NONE.
uint32_t variant_named(const char *const *names, size_t name_count, const berth_variant *asked,
                       size_t asked_count);

void variants_free(asset *asset); // if it has any

// With those that only other variants use.
static inline uint32_t variants_texture_count(const asset *asset) {
    return (uint32_t)(asset->variants ? asset->variants->textures.count : asset->textures.count);
}

static inline const asset_texture *variants_texture(const asset *asset, uint32_t texture) {
    return texture < asset->textures.count ? &asset->textures.items[texture]
                                           : &asset->variants->textures.items[texture];
}
