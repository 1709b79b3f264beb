// A Vulkan device without a window, from a loader that is opened at run time.
#pragma once

#include <berth/vulkan.h>

typedef struct vulkan_device {
    berth_vulkan_desc desc; // ready for berth_vulkan_create
    bool software;          // its heap's stated size then means nothing
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
} vulkan_device;

// Takes the fastest kind of device there is. `instance` gives layers, extensions and a `pNext`
// chain, or is NULL. Returns why there is no device, or NULL.
const char *vulkan_device_open(vulkan_device *device, const VkInstanceCreateInfo *instance);
void vulkan_device_close(vulkan_device *device);

// A function of the instance or of its device.
#define VULKAN_CALL(device, name) \
    ((PFN_##name)(device)->desc.get_instance_proc_addr((device)->desc.instance, #name))
