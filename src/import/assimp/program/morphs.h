// Morph targets, which Assimp gives as whole meshes and berth as differences.
#pragma once

#include <assimp/mesh.h>

#include <berth/mesh.h>

// Whether it has targets, and each has all its vertices. Otherwise none is written.
bool morphs_are_whole(const struct aiMesh *mesh);

// For welding: three floats for each vertex, which are equal for those that are alike in all
// targets. NULL if the mesh has no target, or one without all its positions.
float *morphs_mark_vertices(const struct aiMesh *mesh);

// Makes the bounds hold each target at any weight from 0 to 1.
void morphs_widen(const struct aiMesh *mesh, berth_box *bounds);

// Writes the targets' records, and says whether they all have normals.
bool morphs_announce(const struct aiMesh *mesh);

// Writes their arrays, for the marks that welding has left.
void morphs_write(const struct aiMesh *mesh, const float *marks, uint32_t count, bool normals);
