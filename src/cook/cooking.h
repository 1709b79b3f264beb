// A file that is open for cooking.
#pragma once

#include "asset/asset.h"
#include "derived/form.h"

#include <berth/cook.h>

// The asset under one choice of variants.
typedef struct cooking_edition {
    asset *asset;
    uint32_t *textures; // for each of the asset's: which of the cooking's it is, or ASSET_NONE
} cooking_edition;

typedef struct texture_origin {
    const asset *asset;
    const asset_texture *texture;
} texture_origin;

typedef struct cooking {
    berth_cooking view;
    const berth_host *host;
    entry_file entry;
    asset_options options;
    ARRAY(cooking_edition) editions; // the default first
    ARRAY(form_choice) choices;
    ARRAY(berth_cook_texture) textures;
    ARRAY(texture_origin) origins; // beside them
    ARRAY(const char *) files;
    ARRAY(const char *) warnings;
    map seen; // warnings
    arena arena;
} cooking;

// Both are false only if memory ran out.

// Records it once. The file's name is left out, as it is from an asset's warnings.
bool cooking_warn(cooking *self, bool incomplete, const char *format, ...) PRINTF_LIKE(3);

// Opens an edition for each variant that the default one offers, and for `desc`'s choice.
bool cooking_add_variants(cooking *self, const berth_cook_desc *desc);

// Errors name the file. It has no choice yet.
bool cooking_add_edition(cooking *self, asset_options options, berth_error *error);

// With the host's choices.
berth_image_desc cooking_texture_desc(const cooking *self, size_t texture);
