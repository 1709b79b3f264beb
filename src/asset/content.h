// An asset's nodes, skins and clips. It has them only if its options ask.
#pragma once

#include "asset/asset.h"

#include <berth/content.h>

// A channel without its keys, and the arrays that hold them.
typedef struct content_channel {
    berth_channel described;
    asset_array times, values;
} content_channel;

// Importers fill in the arrays. Texts and lists lie in the asset's arena.
typedef struct asset_content {
    berth_content view; // set by content_finish
    asset *asset;
    entry_file entry; // of one that the host opened itself
    ARRAY(berth_node) nodes;
    ARRAY(berth_placement) placements;
    ARRAY(berth_mesh) meshes; // an importer adds all or none, and sets only their morph targets
    ARRAY(berth_skin) skins;
    ARRAY(berth_camera) cameras;
    ARRAY(berth_light) lights;
    ARRAY(berth_clip) clips;
    ARRAY(uint32_t) first_channels; // beside the clips
    ARRAY(content_channel) channels;
    const char *extras;
    uint32_t *by_name; // an open hash table of nodes, from 1
    size_t name_mask;
} asset_content;

static inline const asset_content *content_of(const berth_content *view) {
    return (const asset_content *)view;
}

bool content_create(asset *asset, berth_error *error);
void content_free(asset *asset); // if it has any

// With no skin, camera or light, and with its parts taken from `local`. The name is not copied.
berth_node content_node(const char *name, uint32_t parent, const berth_transform *local,
                        const berth_transform *world);

// The parents must form no cycle by the end of the import. ASSET_NONE on an error.
uint32_t content_add_node(asset *asset, const berth_node *node, berth_error *error);

// A node's placements must follow each other. For ASSET_NONE, a node is made up.
bool content_place(asset *asset, berth_placement placement, berth_error *error);

// Links the nodes, and fills in the view.
bool content_finish(asset *asset, berth_error *error);
