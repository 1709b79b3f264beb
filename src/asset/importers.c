// The formats of this build, in the order in which they are asked.
#include "asset/importer.h"

#include "base/arith.h"

static bool recognise_image(const uint8_t *start, size_t size, const char *name) {
    (void)name;
    return image_recognise(start, size);
}

static bool index_image(asset *asset, berth_error *error) {
    uint32_t added = asset_add_image(asset, asset->source, source_name(asset->source), error);
    if (added == ASSET_NONE)
        return false;
    asset_image *image = &asset->images.items[added];
    if (image->problem)
        return fail(error, image->problem->code, "%s", image->problem->message);
    image->path = image->name;
    asset->format = image->header.format;
    asset->lone_image = true;
    return asset_add_texture(asset, (asset_texture){.image = added}, error) != ASSET_NONE;
}

static const importer image_importer = {.recognise = recognise_image, .index = index_image};

extern const importer gltf_importer, usd_importer, obj_importer, assimp_importer;

static const importer *const importers[] = {
#ifdef BERTH_HAS_GLTF
    &gltf_importer,
#endif
#ifdef BERTH_HAS_USD
    &usd_importer,
#endif
#ifdef BERTH_HAS_OBJ
    &obj_importer,
#endif
    &image_importer,
#ifdef BERTH_HAS_ASSIMP
    &assimp_importer,
#endif
};

const importer *importer_for(const uint8_t *start, size_t size, const char *name) {
    for (size_t i = 0; i < COUNT_OF(importers); i++)
        if (importers[i]->recognise(start, size, name))
            return importers[i];
    return NULL;
}
