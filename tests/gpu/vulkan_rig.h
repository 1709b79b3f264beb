// The Vulkan adapter under the validation layer, with synchronisation validation.
#pragma once

#include "rig.h"

#include <berth/vulkan.h>

typedef struct vulkan_rig {
    rig rig;
    berth_vulkan *adapter;
} vulkan_rig;

// False without a driver or the layer.
bool vulkan_start(void);

// Destroys the device. Returns how many complaints the layer has had since the last close.
int vulkan_finish(void);

berth_vulkan_desc vulkan_host(void);

// NULL `adapter` if it could not be made.
vulkan_rig vulkan_rig_open(berth_vulkan_desc desc, berth_error *error);

// Requires the layer to have been silent.
void vulkan_rig_close(vulkan_rig *rig);
