#include "asset/variants.h"

#include <string.h>

uint32_t variant_named(const char *const *names, size_t name_count, const berth_variant *asked,
                       size_t asked_count) {
    for (size_t i = 0; i < asked_count; i++)
        for (uint32_t v = 0; asked[i].name && v < name_count; v++)
            if (strcmp(asked[i].name, names[v]) == 0)
                return v;
    return ASSET_NONE;
}

void variants_free(asset *asset) {
    asset_variants *variants = asset->variants;
    if (!variants)
        return;
    array_free(asset->host, &variants->names);
    array_free(asset->host, &variants->mappings);
    array_free(asset->host, &variants->materials);
    array_free(asset->host, &variants->textures);
    mem_free(asset->host, variants);
}
