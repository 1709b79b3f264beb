#include "vulkan_device.h"

#include "system/shared_library.h"

#include <stdlib.h>
#include <string.h>

// The loader, or on macOS MoltenVK by itself. Homebrew's folder is not one that dlopen searches.
static const char *const loaders[] = {
#ifdef __APPLE__
    "libvulkan.1.dylib",
    "/usr/local/lib/libvulkan.1.dylib",
    "/opt/homebrew/lib/libvulkan.1.dylib",
    "libMoltenVK.dylib",
    "/opt/homebrew/lib/libMoltenVK.dylib",
#elif defined _WIN32
    "vulkan-1.dll",
#else
    "libvulkan.so.1",
#endif
};

// Its macro is among the provisional ones, which vulkan_core.h leaves out.
#define PORTABILITY_SUBSET "VK_KHR_portability_subset"

enum {
    MOST_LISTED = 16
};

static int rank_of(VkPhysicalDeviceType type) {
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU     ? 4
           : type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? 3
           : type == VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU    ? 2
                                                            : 1;
}

static bool find_graphics_family(const vulkan_device *device, VkPhysicalDevice physical,
                                 uint32_t *family) {
    VkQueueFamilyProperties families[MOST_LISTED];
    uint32_t count = MOST_LISTED;
    VULKAN_CALL(device, vkGetPhysicalDeviceQueueFamilyProperties)(physical, &count, families);
    for (*family = 0; *family < count; ++*family)
        if (families[*family].queueFlags & VK_QUEUE_GRAPHICS_BIT)
            return true;
    return false;
}

static bool choose_physical_device(vulkan_device *device) {
    VkPhysicalDevice all[MOST_LISTED];
    uint32_t count = MOST_LISTED, family;
    if (VULKAN_CALL(device, vkEnumeratePhysicalDevices)(device->desc.instance, &count, all) < 0)
        return false;
    int best = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        VULKAN_CALL(device, vkGetPhysicalDeviceProperties)(all[i], &properties);
        if (rank_of(properties.deviceType) > best &&
            find_graphics_family(device, all[i], &family)) {
            best = rank_of(properties.deviceType);
            device->desc.physical_device = all[i];
            device->desc.queue_family = family;
            device->software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
            memcpy(device->name, properties.deviceName, sizeof device->name);
        }
    }
    return best > 0;
}

// The instance's extensions until a physical device is chosen, and then that one's.
static VkResult list_extensions(const vulkan_device *device, uint32_t *count,
                                VkExtensionProperties *all) {
    VkPhysicalDevice physical = device->desc.physical_device;
    return physical ? VULKAN_CALL(device, vkEnumerateDeviceExtensionProperties)(physical, NULL,
                                                                                count, all)
                    : VULKAN_CALL(device, vkEnumerateInstanceExtensionProperties)(NULL, count, all);
}

static bool has_extension(const vulkan_device *device, const char *name) {
    uint32_t count = 0;
    list_extensions(device, &count, NULL);
    VkExtensionProperties *all = calloc(count + 1, sizeof *all);
    bool found = false;
    if (all && list_extensions(device, &count, all) >= 0)
        for (uint32_t i = 0; i < count; i++)
            found |= strcmp(all[i].extensionName, name) == 0;
    free(all);
    return found;
}

static bool create_device(vulkan_device *device) {
    berth_vulkan_desc *desc = &device->desc;
    VkPhysicalDeviceFeatures has;
    VULKAN_CALL(device, vkGetPhysicalDeviceFeatures)(desc->physical_device, &has);
    const char *extensions[2];
    uint32_t count = 0;
    desc->memory_budget = has_extension(device, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    if (desc->memory_budget)
        extensions[count++] = VK_EXT_MEMORY_BUDGET_EXTENSION_NAME;
    // A device that has this must be told that it is known. The adapter needs none of its features.
    if (has_extension(device, PORTABILITY_SUBSET))
        extensions[count++] = PORTABILITY_SUBSET;
    desc->cube_arrays = has.imageCubeArray;

    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = desc->queue_family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkPhysicalDeviceFeatures features = {
        .imageCubeArray = has.imageCubeArray,
        .textureCompressionBC = has.textureCompressionBC,
        .textureCompressionETC2 = has.textureCompressionETC2,
        .textureCompressionASTC_LDR = has.textureCompressionASTC_LDR,
    };
    VkDeviceCreateInfo info = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,  .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,           .enabledExtensionCount = count,
        .ppEnabledExtensionNames = extensions, .pEnabledFeatures = &features};
    VkDevice made;
    if (VULKAN_CALL(device, vkCreateDevice)(desc->physical_device, &info, NULL, &made) < 0)
        return false;
    desc->device = made;
    VULKAN_CALL(device, vkGetDeviceQueue)(made, desc->queue_family, 0, &desc->queue);
    return true;
}

static bool create_instance(vulkan_device *device, VkInstanceCreateInfo info) {
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "berth", .apiVersion = VK_API_VERSION_1_1};
    const char *extensions[MOST_LISTED + 1];
    if (info.enabledExtensionCount > MOST_LISTED)
        return false;
    for (uint32_t i = 0; i < info.enabledExtensionCount; i++)
        extensions[i] = info.ppEnabledExtensionNames[i];
    // Without this the loader hides drivers that are not fully conformant, as MoltenVK is not.
    if (has_extension(device, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
        extensions[info.enabledExtensionCount++] = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
        info.flags |= VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
    info.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
    info.pApplicationInfo = &application;
    info.ppEnabledExtensionNames = extensions;
    VkInstance made;
    if (VULKAN_CALL(device, vkCreateInstance)(&info, NULL, &made) < 0)
        return false;
    device->desc.instance = made;
    return true;
}

const char *vulkan_device_open(vulkan_device *device, const VkInstanceCreateInfo *instance) {
    *device = (vulkan_device){0};
    for (size_t i = 0; !device->desc.get_instance_proc_addr; i++) {
        if (i == sizeof loaders / sizeof *loaders)
            return "the Vulkan loader, libvulkan, is not installed";
        device->desc.get_instance_proc_addr =
            (PFN_vkGetInstanceProcAddr)shared_library_function(loaders[i], "vkGetInstanceProcAddr");
    }
    if (!create_instance(device, instance ? *instance : (VkInstanceCreateInfo){0}))
        return "no Vulkan 1.1 driver is installed";
    if (choose_physical_device(device) && create_device(device))
        return NULL;
    vulkan_device_close(device);
    return "no Vulkan device can be opened";
}

void vulkan_device_close(vulkan_device *device) {
    if (device->desc.device)
        VULKAN_CALL(device, vkDestroyDevice)(device->desc.device, NULL);
    if (device->desc.instance)
        VULKAN_CALL(device, vkDestroyInstance)(device->desc.instance, NULL);
    *device = (vulkan_device){0};
}
