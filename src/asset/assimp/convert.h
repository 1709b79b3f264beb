// From Assimp's scene to the asset's materials and meshes.
#pragma once

#include "asset/assimp/parse.h"

// One of Assimp's meshes gives one of ours for each kind of face that it has.
#define ASSIMP_KINDS 3

// Adds a material with its textures, those in the file included. `embedded` has an image for each
// of the scene's textures, or ASSET_NONE until it is first used.
uint32_t assimp_add_material(asset *asset, const struct aiScene *scene, uint32_t material,
                             uint32_t *embedded, berth_error *error);

// Fills in all but the material and origin, with exact counts, for which the mesh is decoded once.
// The counts are zero if it has no faces of this kind.
bool assimp_describe_mesh(const berth_host *host, const struct aiMesh *mesh, uint32_t kind,
                          whole_mesh *described, berth_error *error);

uint32_t assimp_attribute_count(const struct aiMesh *mesh); // without the indices
uint64_t assimp_scratch_bytes(const struct aiMesh *mesh);
bool assimp_decode_mesh(const berth_host *host, const struct aiMesh *mesh, uint32_t kind,
                        uint32_t most_vertices, decoded_mesh *out, berth_error *error);
