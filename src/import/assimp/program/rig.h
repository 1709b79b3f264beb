// The numbers of nodes, and skins, for an asset that has content.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "import/assimp/program/link.h"

#include <assimp/scene.h>

// Four joints and weights for each of a mesh's vertices, or NULL.
typedef struct rig_mesh {
    uint32_t skin;
    float *joints, *weights;
} rig_mesh;

typedef ARRAY(const struct aiBone *) rig_skin;

typedef struct rig {
    const struct aiScene *scene;
    rig_mesh *meshes; // by Assimp's number
    ARRAY(rig_skin) skins;
    ARRAY(const struct aiNode *) nodes;
    map numbers; // from a name to its first node, from 1
} rig;

// Nodes are numbered from the root, depth first. The meshes of a node share one skin.
rig rig_find(const struct aiScene *scene, const assimp_request *request);

// These two give ASSIMP_NONE if there is none.
uint32_t rig_node_named(const rig *rig, const char *name, size_t length);
uint32_t rig_skin_of(const rig *rig, const struct aiNode *node);

// Once the nodes have been written.
void rig_write_skins(const rig *rig);
