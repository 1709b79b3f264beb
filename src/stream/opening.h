// Getting an instance its asset, on a worker: one that is open already if it is still current, and
// otherwise a new one.
#pragma once

#include "stream/instance.h"

#include <berth/files.h>

// Copies the path and the variants. The instance then adopts an asset, or fails. False if memory
// ran out. `present` is the asset of a scene that is being reloaded, or NULL.
bool opening_start(instance *instance, gpu_assets *assets, berth_files *files, gpu_asset *present);

// Before the instance is destroyed.
void opening_cancel(struct opening *opening);
