// An asset with what placing and drawing it need. It is made on a worker, and then immutable.
#pragma once

#include "asset/asset.h"
#include "stream/tree.h"
#include "stream/twins.h"

#include <berth/scene.h>

// Where a mesh's coarser rungs are.
typedef enum housing {
    HOUSING_NONE,   // the mesh has one rung
    HOUSING_OWN,    // its rungs are those of its one buffer
    HOUSING_SHARED, // likewise, and an earlier mesh is the same but for its material
    HOUSING_SPARE,  // in a buffer of their own
} housing;

typedef struct model_mesh {
    uint64_t share_bytes;                // its buffers', each divided among the meshes that use it
    uint32_t first_buffer, buffer_count; // in `mesh_buffers`
    // What its wishes need is here, so that a round touches neither the asset nor its ladder.
    uint32_t material;
    float diagonal;      // in its own units, and never 0
    uint16_t root_bytes; // as guessed
    uint8_t housing;
    bool shares_buffers;
} model_mesh;

typedef struct model {
    asset *asset;
    berth_profile *profile; // without a policy, which is an instance's
    twins *twins;
    struct model_tie *tie; // to the cache, or NULL; its opener sets it
    bool premultiply;
    berth_compress compress;
    berth_detail detail;
    uint64_t digest; // of those of its files that could change unnoticed

    uint32_t mesh_count, buffer_count;
    uint32_t texture_count; // with those that only other variants use
    model_mesh *meshes;
    uint32_t *mesh_buffers;
    uint32_t *buffer_meshes, *buffer_mesh_starts;
    berth_transform *placements; // by mesh
    uint32_t *placement_starts;
    // NULL unless the asset has content: beside `placements`; and where in those each of the
    // content's placements is, and each of the tree's items.
    uint32_t *placement_nodes, *placement_of, *item_placements;
    twin *images; // beside the asset's
    tree tree;    // its items' ids are meshes
    berth_box bounds;
    berth_material default_material;
} model;

// Takes over the asset, also when it fails. Errors name the file.
model *model_build(asset *asset, twins *twins, bool premultiply, berth_compress compress,
                   berth_detail detail, const cancel_flag *cancel, berth_error *error);
void model_free(model *model); // takes NULL

// Of the model's asset, or of a copy of that with other textures.
berth_profile *model_profile(const model *model, const asset *asset, berth_error *error);

// Whether opening `file` anew would give the same: it looks each of the model's references up
// again.
bool model_is_current(const model *model, source *file);

static inline uint32_t model_mesh_buffer(const model *model, uint32_t mesh, uint32_t i) {
    return model->mesh_buffers[model->meshes[mesh].first_buffer + i];
}

static inline const berth_material *model_material(const model *model, uint32_t mesh) {
    uint32_t material = model->meshes[mesh].material;
    return material == ASSET_NONE ? &model->default_material
                                  : &model->asset->materials.items[material];
}
