#include "import/import.h"

#include "asset/importer.h"
#include "base/arith.h"
#include "import/cooked/cooked.h"

#include <string.h>

static bool recognise_image(const uint8_t *start, size_t size, const char *name) {
    (void)name;
    return image_recognise(start, size);
}

static bool index_image(asset *asset, berth_error *error) {
    asset->lone_image = true;
    uint32_t added = asset_add_image(asset, asset->source, source_name(asset->source), error);
    if (added == ASSET_NONE)
        return false;
    asset_image *image = &asset->images.items[added];
    if (image->problem)
        return fail(error, image->problem->code, "%s", image->problem->message);
    image->path = image->name;
    asset->format = image->header.format;
    return asset_add_texture(asset, (asset_texture){.image = added}, error) != ASSET_NONE;
}

static const importer image_importer = {.recognise = recognise_image, .index = index_image};

extern const importer gltf_importer, usd_importer, obj_importer, ply_importer, stl_importer,
    three_mf_importer, assimp_importer;

// In the order in which they are asked.
static const importer *const importers[] = {
    &cooked_importer,
#ifdef BERTH_HAS_GLTF
    &gltf_importer,
#endif
#ifdef BERTH_HAS_USD
    &usd_importer,
#endif
#ifdef BERTH_HAS_PLY
    &ply_importer,
#endif
#ifdef BERTH_HAS_OBJ
    &obj_importer,
#endif
    &image_importer,
#ifdef BERTH_HAS_STL
    &stl_importer,
#endif
#ifdef BERTH_HAS_3MF
    &three_mf_importer,
#endif
#ifdef BERTH_HAS_ASSIMP
    &assimp_importer,
#endif
};

static bool choose_importer(source *source, const importer **chosen, berth_error *error) {
    uint8_t start[IMPORTER_SNIFF_BYTES];
    size_t size = (size_t)MIN(source_size(source), sizeof start);
    if (!size)
        return fail(error, BERTH_ERROR_CORRUPT, "the file is empty");
    reader *reader = reader_open(source, error);
    bool read = reader && reader_read(reader, 0, start, size, error);
    reader_close(reader);
    if (!read)
        return false;
    static const char lfs_pointer[] = "version https://git-lfs.";
    if (size >= sizeof lfs_pointer && !memcmp(start, lfs_pointer, sizeof lfs_pointer - 1))
        return fail(error, BERTH_ERROR_CORRUPT, "a Git LFS pointer stands in place of the file");
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        *chosen = importers[i];
        if (importers[i]->recognise(start, size, source_name(source)))
            return true;
    }
    return fail(error, BERTH_ERROR_UNSUPPORTED, "not a model or image that this build reads");
}

asset *import_asset(berth_files *files, source *source, const asset_options *given,
                    berth_error *error) {
    asset_options options = *given;
    if (options.importer || choose_importer(source, &options.importer, error))
        return asset_open(files, source, &options, error);
    error_name(error, source_name(source));
    return NULL;
}
