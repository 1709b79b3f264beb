// Cooking into memory, and comparing what comes of it with its source.
#pragma once

#include "asset/asset.h"
#include "support/glb.h"

#include <berth/cook.h>

// From malloc.
typedef struct cooked_file {
    uint8_t *bytes;
    size_t size, capacity;
} cooked_file;

// For berth_cook_output.write, with a zeroed cooked_file as the user.
bool cooked_file_write(void *file, uint64_t offset, const void *bytes, size_t size);

// These require success. The first closes the cooking, and the others give a scratch file's path.
cooked_file cook_to_memory(berth_cooking *cooking, uint32_t threads);
const char *cook_to_file(berth_cooking *cooking);
const char *cook_path(const char *path, berth_cook_desc desc);

berth_cooking *open_cooking(const char *path, berth_cook_desc desc);

#define EXACT ((berth_cook_desc){.compress = BERTH_COMPRESS_NEVER})
#define DESKTOP ((berth_cook_desc){berth_device_find("desktop")->target})

// Requires equal geometry, texels, materials, placements, variants and, if they have it, content.
void assert_same_asset(const asset *a, const asset *b);

// Opens both, with and without nodes, and requires that.
void assert_same_files(const char *source, const char *cooked, asset_options options);

// Two grids, each with its texture, and variants "red" and "blue" that give the first another.
glb *varied_glb(uint32_t grid_side, uint32_t texture_side);
