// Generated inputs for a context.
#pragma once

#include "town.h"

#include <berth/context.h>

// Files that compress about as photos do. From malloc.
void *make_png(uint32_t width, uint32_t height, size_t *size);
void *make_jpeg(uint32_t width, uint32_t height, size_t *size);

// Writes "town.glb", and its images "t0.png" and so on, to the data folder and mounts that.
void mount_town(berth_context *context, town town, uint32_t image_side);
