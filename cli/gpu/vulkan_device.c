#include "vulkan_device.h"

#include "shared_library.h"

#include <stdlib.h>
#include <string.h>

#ifdef __APPLE__
#define LOADER "libvulkan.1.dylib"
#else
#define LOADER "libvulkan.so.1"
#endif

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

static bool has_extension(const vulkan_device *device, const char *name) {
    PFN_vkEnumerateDeviceExtensionProperties list =
        VULKAN_CALL(device, vkEnumerateDeviceExtensionProperties);
    uint32_t count = 0;
    list(device->desc.physical_device, NULL, &count, NULL);
    VkExtensionProperties *all = calloc(count + 1, sizeof *all);
    bool found = false;
    if (all && list(device->desc.physical_device, NULL, &count, all) >= 0)
        for (uint32_t i = 0; i < count; i++)
            found |= strcmp(all[i].extensionName, name) == 0;
    free(all);
    return found;
}

static bool create_device(vulkan_device *device) {
    berth_vulkan_desc *desc = &device->desc;
    VkPhysicalDeviceFeatures has;
    VULKAN_CALL(device, vkGetPhysicalDeviceFeatures)(desc->physical_device, &has);
    const char *extension = VK_EXT_MEMORY_BUDGET_EXTENSION_NAME;
    desc->memory_budget = has_extension(device, extension);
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
        .pQueueCreateInfos = &queue,           .enabledExtensionCount = desc->memory_budget,
        .ppEnabledExtensionNames = &extension, .pEnabledFeatures = &features};
    VkDevice made;
    if (VULKAN_CALL(device, vkCreateDevice)(desc->physical_device, &info, NULL, &made) < 0)
        return false;
    desc->device = made;
    VULKAN_CALL(device, vkGetDeviceQueue)(made, desc->queue_family, 0, &desc->queue);
    return true;
}

const char *vulkan_device_open(vulkan_device *device, const VkInstanceCreateInfo *instance) {
    *device = (vulkan_device){0};
    device->desc.get_instance_proc_addr =
        (PFN_vkGetInstanceProcAddr)shared_library_function(LOADER, "vkGetInstanceProcAddr");
    if (!device->desc.get_instance_proc_addr)
        return LOADER " is not installed";

    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "berth", .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info = instance ? *instance : (VkInstanceCreateInfo){0};
    info.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
    info.pApplicationInfo = &application;
    VkInstance made;
    if (VULKAN_CALL(device, vkCreateInstance)(&info, NULL, &made) < 0)
        return "no Vulkan 1.1 driver is installed";
    device->desc.instance = made;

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
