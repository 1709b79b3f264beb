// From Assimp's scene to the records of a converted one.
#pragma once

#include "base/alloc.h"
#include "import/assimp/program/rig.h"

#include <assimp/scene.h>

// One of Assimp's meshes gives one of ours for each kind of face that it has.
#define FACE_KINDS 3

// The records of one kind that have been written.
typedef struct numbering {
    uint32_t *numbers; // by Assimp's own; ASSIMP_NONE until written
    uint32_t count;
} numbering;

void convert_scene(const struct aiScene *scene, const assimp_request *request);

// With its slots, and those of its embedded images that are new.
void convert_material(const struct aiScene *scene, const struct aiMaterial *material,
                      numbering *embedded);

// False if the mesh has no faces of this kind.
bool convert_mesh(const struct aiMesh *mesh, uint32_t kind, uint32_t material,
                  const rig_mesh *skinning, const assimp_request *request);

// Each follows the nodes that it is about. The first writes nothing if there is nothing to say.
void convert_extras(const struct aiMetadata *properties);
void convert_clip(const rig *rig, const struct aiAnimation *clip);
void convert_cameras(const rig *rig, bool is_fbx, float unit); // the file's, in metres
void convert_lights(const rig *rig);
