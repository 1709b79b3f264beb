// The loader that an engine starts with: each thread reads a file whole, decodes it with stb_image,
// makes its mips in linear light, stages it, uploads it and waits.
//
// It is spared parsing the scene, and uploads a buffer file as one buffer.
#pragma once

#include "gpu/vulkan_device.h"

// Returns the device memory that it took, which stays.
uint64_t plain_load(const vulkan_device *device, uint32_t threads, char **paths, size_t count);
