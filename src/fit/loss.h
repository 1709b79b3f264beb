// What a change loses, with no camera to say how things are seen. The unit is a pixel that is about
// a pixel off, as the camera planner's is.
#pragma once

#include <berth/mesh.h>

// How something lies on its asset, in units of the asset's diagonal.
typedef struct extent {
    float area;  // that it covers from a typical side, over all placements
    float grain; // the side of a texture's finest texel; or what one of a mesh's units measures
} extent;

#define CONTRAST_LEVELS 16

// For each level of a texture, the mean square of a channel's error, in codes.
typedef struct contrast {
    float halving[CONTRAST_LEVELS]; // when the next level is shown in its place
    float blocks[CONTRAST_LEVELS];  // when it is compressed
} contrast;

// What a texture is taken to have until it is measured.
contrast loss_typical_contrast(void);

// An asset of the set's typical size is taken to be this many pixels across.
#define TYPICAL_PIXELS 1024.0F

// How many pixels across an asset is taken to be, beside others of `typical` size.
float loss_pixels_across(float diagonal, float typical);

// How much a texture in this role shows, with a base colour as 1.
float loss_role_weight(berth_role role);

// Of a texture from `level` down. Blocks spoil a `delicate` one, and so does halving.
float loss_of_texture(extent extent, float pixels, const contrast *contrast, uint32_t level,
                      bool blocks, bool delicate);

// `error` is in the mesh's units.
float loss_of_mesh(extent extent, float pixels, float error);
