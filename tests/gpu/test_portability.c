// The tool's way to a device, on a driver that claims to be only a portability subset.
#include "gpu/vulkan_device.h"
#include "support/check.h"
#include "system/shared_library.h"

#include <dlfcn.h>
#include <string.h>

#define SUBSET "VK_KHR_portability_subset"

static PFN_vkGetInstanceProcAddr find_real;
static VkInstance found_in;
static bool subset_enabled;

static VkResult list_only_the_subset(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                                     VkExtensionProperties *all) {
    (void)physical, (void)layer;
    if (all)
        all[0] = (VkExtensionProperties){SUBSET, 1};
    *count = 1;
    return VK_SUCCESS;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *callbacks, VkDevice *made) {
    subset_enabled =
        info->enabledExtensionCount == 1 && strcmp(info->ppEnabledExtensionNames[0], SUBSET) == 0;
    VkDeviceCreateInfo plain = *info;
    plain.enabledExtensionCount = 0;
    return ((PFN_vkCreateDevice)find_real(found_in, "vkCreateDevice"))(physical, &plain, callbacks,
                                                                       made);
}

static PFN_vkVoidFunction find(VkInstance instance, const char *name) {
    found_in = instance;
    if (strcmp(name, "vkEnumerateDeviceExtensionProperties") == 0)
        return (PFN_vkVoidFunction)list_only_the_subset;
    return strcmp(name, "vkCreateDevice") == 0 ? (PFN_vkVoidFunction)create_device
                                               : find_real(instance, name);
}

// The linker takes this instead of the tool's.
shared_function shared_library_function(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_NOW), *symbol = handle ? dlsym(handle, name) : NULL;
    memcpy(&find_real, &symbol, sizeof symbol);
    return symbol ? (shared_function)find : NULL;
}

// The device stays open, since a driver that is unloaded is seen to leak.
int main(void) {
    static vulkan_device device;
    if (vulkan_device_open(&device, NULL))
        return EXIT_SKIPPED;
    if (!subset_enabled)
        print_error(SUBSET " was not enabled\n");
    return !subset_enabled;
}
