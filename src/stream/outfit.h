// An asset in another of its variants. It has the asset's geometry, and materials, a profile and
// numbers of textures as if the asset had been opened in that variant.
#pragma once

#include "asset/content.h"
#include "stream/own_draws.h"

typedef struct outfit {
    arena arena;
    uint32_t *material_of;            // by mesh: among the variants' materials, or ASSET_NONE
    const berth_material **materials; // by mesh, with the outfit's numbers of textures
    uint32_t texture_count;
    uint32_t *textures; // the model's number for each
    uint32_t *numbers;  // the outfit's for each of the model's, from 1; 0 if it is not used
    berth_profile *profile;
    asset_content content; // if the asset has any

    // The wardrobe's.
    list_node node;
    uint32_t wearers;
    own_draws draws;
    berth_texture_status *statuses;
    uint32_t resident_textures;
    uint64_t changes_seen;
} outfit;

// On a worker. NULL if memory ran out.
outfit *outfit_create(const model *model, uint32_t variant);
void outfit_free(outfit *outfit); // takes NULL
