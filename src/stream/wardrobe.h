// An asset's outfits, and which of them its instances wear. One that wears none is plain: it has
// the variant that the asset was opened in. A texture is wished for only while something worn uses
// it.
#pragma once

#include "stream/outfit.h"

#include <stdatomic.h>

typedef struct wardrobe {
    const model *model;
    _Atomic(outfit *) *outfits; // by variant, and then the default; NULL if it has no variants
    list_node worn;
    uint32_t plain_wearers;
    uint32_t changes; // to what is worn
} wardrobe;

// Free it even if this fails.
bool wardrobe_init(wardrobe *wardrobe, const model *model);
void wardrobe_free(wardrobe *wardrobe);

// On a worker, for an asset that has variants: makes the outfit for these, unless that is there or
// none is needed. False if it has no such variant, or memory ran out.
bool wardrobe_prepare(wardrobe *wardrobe, const berth_scene_desc *desc);

// After that, or for the variants that the asset was opened in. NULL for plain.
outfit *wardrobe_find(const wardrobe *wardrobe, const berth_scene_desc *desc);

// Counts a wearer in with 1, and out with -1.
void wardrobe_count(wardrobe *wardrobe, outfit *outfit, int change);

static inline bool wardrobe_plain_is_worn(const wardrobe *wardrobe) {
    return wardrobe->plain_wearers || list_empty(&wardrobe->worn);
}

// These take the model's number of a texture. The outfit is NULL for plain.
bool outfit_uses(const model *model, const outfit *outfit, uint32_t texture);
bool wardrobe_uses(const wardrobe *wardrobe, uint32_t texture);

// With the model's numbers of textures.
const berth_material *outfit_material(const model *model, const outfit *outfit, uint32_t mesh);

// Copies its textures' statuses, if `changes` has risen.
void outfit_refresh(outfit *outfit, const draw_list *list, uint64_t changes);
