// Putting a material together, for formats whose textures are named by path and whose alpha mode
// is known only once every slot has been seen.
#pragma once

#include "asset/importer.h"

typedef struct draft_slot {
    berth_binding binding; // its texture is filled in at the end
    uint32_t image;
    berth_usage usage;
} draft_slot;

typedef struct material_draft {
    berth_material material;
    ARRAY(draft_slot) slots;
} material_draft;

// A slot with the usage that its role implies; data for BERTH_ROLE_OTHER.
draft_slot draft_slot_for(berth_role role, const char *name, uint32_t image);

// Adds the material and its textures to the asset, and frees the slots either way. The base colour
// of a masked material becomes a cutout.
uint32_t draft_finish(asset *asset, material_draft *draft, berth_error *error);

// The roughness whose highlight is as wide as that of a Phong exponent.
float draft_roughness(float shininess);

// As asset_add_image_file, naming the image by its path from the folder of `entry`.
uint32_t draft_image(asset *asset, const source *entry, source *from, const char *reference,
                     berth_error *error);
