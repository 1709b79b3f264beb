#include "stream/wardrobe.h"

#include "asset/variants.h"
#include "base/arith.h"

bool wardrobe_init(wardrobe *wardrobe, const model *model) {
    const asset *asset = model->asset;
    *wardrobe = (struct wardrobe){model};
    list_init(&wardrobe->worn);
    if (asset->variants)
        wardrobe->outfits =
            mem_zalloc(asset->host, (asset->variants->names.count + 1) * sizeof(void *));
    return wardrobe->outfits || !asset->variants;
}

void wardrobe_free(wardrobe *wardrobe) {
    if (!wardrobe->outfits)
        return;
    const asset *asset = wardrobe->model->asset;
    for (size_t i = 0; i <= asset->variants->names.count; i++)
        outfit_free(wardrobe->outfits[i]);
    mem_free(asset->host, (void *)wardrobe->outfits);
}

static uint32_t variant_of(const wardrobe *wardrobe, const berth_scene_desc *desc) {
    const asset_variants *variants = wardrobe->model->asset->variants;
    return variant_named(variants->names.items, variants->names.count, desc->variants,
                         desc->variant_count);
}

static _Atomic(outfit *) *place_of(const wardrobe *wardrobe, uint32_t variant) {
    return &wardrobe->outfits[MIN(variant, wardrobe->model->asset->variants->names.count)];
}

// A name that is not there is left to the importer, which warns of it. Two workers may make the
// same outfit, so that neither waits.
bool wardrobe_prepare(wardrobe *wardrobe, const berth_scene_desc *desc) {
    uint32_t variant = variant_of(wardrobe, desc);
    if (variant == ASSET_NONE && desc->variant_count)
        return false;
    _Atomic(outfit *) *place = place_of(wardrobe, variant);
    if (variant == wardrobe->model->asset->variants->chosen || *place)
        return true;
    outfit *made = outfit_create(wardrobe->model, variant), *none = NULL;
    if (!atomic_compare_exchange_strong(place, &none, made))
        outfit_free(made);
    return *place != NULL;
}

outfit *wardrobe_find(const wardrobe *wardrobe, const berth_scene_desc *desc) {
    return wardrobe->outfits ? atomic_load(place_of(wardrobe, variant_of(wardrobe, desc))) : NULL;
}

void wardrobe_count(wardrobe *wardrobe, outfit *outfit, int change) {
    uint32_t *wearers = outfit ? &outfit->wearers : &wardrobe->plain_wearers;
    bool was_worn = *wearers;
    *wearers += (uint32_t)change;
    wardrobe->changes += wardrobe->outfits && was_worn != (*wearers > 0);
    if (outfit && !was_worn)
        list_append(&wardrobe->worn, &outfit->node);
    else if (outfit && !*wearers)
        list_remove(&outfit->node);
}

bool outfit_uses(const model *model, const outfit *outfit, uint32_t texture) {
    return outfit ? outfit->numbers[texture] != 0 : texture < model->asset->textures.count;
}

bool wardrobe_uses(const wardrobe *wardrobe, uint32_t texture) {
    bool used = wardrobe_plain_is_worn(wardrobe) && outfit_uses(wardrobe->model, NULL, texture);
    LIST_FOR_EACH (node, &wardrobe->worn)
        used = used || outfit_uses(wardrobe->model, CONTAINER_OF(node, outfit, node), texture);
    return used;
}

const berth_material *outfit_material(const model *model, const outfit *outfit, uint32_t mesh) {
    uint32_t material = outfit->material_of[mesh];
    return material == ASSET_NONE ? &model->default_material
                                  : &model->asset->variants->materials.items[material];
}

void outfit_refresh(outfit *outfit, const draw_list *list, uint64_t changes) {
    if (outfit->changes_seen == changes)
        return;
    outfit->changes_seen = changes;
    outfit->resident_textures = 0;
    for (uint32_t i = 0; i < outfit->texture_count; i++) {
        outfit->statuses[i] = list->textures[outfit->textures[i]];
        outfit->resident_textures += outfit->statuses[i].slot != 0;
    }
}
