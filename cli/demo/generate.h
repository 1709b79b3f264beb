// Writes the demo's files into an existing folder. The same arguments give the same files.
#pragma once

#include <berth/base.h>

#define CITY_FILE "city.gltf"
#define PICTURE_FILE "picture-%u.jpg"

// A city of at least `bytes` on the GPU, about half geometry and half textures. No two meshes or
// textures are alike. 2 GiB gives over 10,000 meshes and 200 textures.
bool generate_city(const char *folder, uint64_t bytes, berth_error *error);

// Numbered from 1.
bool generate_pictures(const char *folder, unsigned count, berth_error *error);
