// A scene streamed onto a Vulkan device of the host's own, as the camera turns. It has no window or
// pipeline, so each frame only binds the buffers that a renderer would draw.
//
//   example_stream_vulkan FOLDER city.gltf
#include <berth/berth.h>
#include <berth/vulkan.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void require(bool succeeded, const char *message) {
    if (!succeeded) {
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

#define VK(call) require((call) >= VK_SUCCESS, #call " failed")

// The first device, and its first queue family that draws.
static berth_vulkan_desc open_device(void) {
    berth_vulkan_desc host = {vkGetInstanceProcAddr};
    VK(vkCreateInstance(&(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO}, NULL,
                        &host.instance));
    VK(vkEnumeratePhysicalDevices(host.instance, &(uint32_t){1}, &host.physical_device));
    require(host.physical_device, "there is no Vulkan device");
    VkQueueFamilyProperties families[8] = {0};
    vkGetPhysicalDeviceQueueFamilyProperties(host.physical_device, &(uint32_t){8}, families);
    while (!(families[host.queue_family].queueFlags & VK_QUEUE_GRAPHICS_BIT))
        require(++host.queue_family < 8, "the device cannot draw");
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = host.queue_family, 1, &(float){1}};
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                                 &queue};
    VK(vkCreateDevice(host.physical_device, &device, NULL, &host.device));
    vkGetDeviceQueue(host.device, host.queue_family, 0, &host.queue);
    return host;
}

// Handles are asked for anew each frame, since the adapter may have moved them.
static void record_frame(VkCommandBuffer commands, const berth_vulkan *vulkan, berth_draws draws) {
    VK(vkBeginCommandBuffer(
        commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    for (size_t i = 0; i < draws.count; i++) {
        const berth_draw *draw = &draws.draws[i];
        for (uint32_t binding = 0; draw->placement_count && binding < draw->attribute_count;
             binding++) {
            const berth_attribute *array = &draw->attributes[binding];
            VkBuffer buffer = berth_vulkan_get(vulkan, array->slot).buffer;
            if (!array->morph_target)
                vkCmdBindVertexBuffers(commands, binding, 1, &buffer, &array->offset);
        }
    }
    VK(vkEndCommandBuffer(commands));
}

int main(int argc, char **argv) {
    require(argc == 3, "usage: example_stream_vulkan FOLDER MODEL");
    berth_vulkan_desc host = open_device();
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    host.queue_family};
    VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandBufferCount = 1};
    VkCommandBuffer commands;
    VK(vkCreateCommandPool(host.device, &pool, NULL, &one.commandPool));
    VK(vkAllocateCommandBuffers(host.device, &one, &commands));
    VkSubmitInfo frame = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, &commands};

    berth_error error;
    berth_vulkan *vulkan = berth_vulkan_create(&host, &error);
    require(vulkan, error.message);
    berth_desc desc = {.gpu_budget = 64 * BERTH_MIB, .gpu = berth_vulkan_gpu(vulkan), .threads = 2};
    berth_context *context = berth_create(&desc, &error);
    require(context && berth_mount(context, argv[1], &error), error.message);
    berth_scene scene = berth_scene_open(context, argv[2], NULL);

    for (int degrees = 0; degrees < 360; degrees += berth_settled(context) ? 30 : 0) {
        float angle = (float)degrees * 3.14159F / 180;
        berth_set_views(context, &(berth_view){{0, 2, 0}, {cosf(angle), 0, sinf(angle)}}, 1);
        berth_update(context);
        require(berth_vulkan_sync(vulkan, context, &error), error.message);
        record_frame(commands, vulkan, berth_scene_draws(context, scene));
        VK(vkQueueSubmit(host.queue, 1, &frame, VK_NULL_HANDLE));
        VK(vkQueueWaitIdle(host.queue));
        berth_wait(context, 1);
    }
    berth_scene_status status = berth_scene_query(context, scene);
    require(!status.error, status.error ? status.error->message : "");
    printf("%" PRIu32 " meshes and %" PRIu32 " textures in %" PRIu32 " allocations\n",
           status.resident_meshes, status.resident_textures,
           berth_vulkan_get_stats(vulkan).allocations);

    berth_destroy(context);
    berth_vulkan_destroy(vulkan);
    vkDestroyCommandPool(host.device, one.commandPool, NULL);
    vkDestroyDevice(host.device, NULL);
    vkDestroyInstance(host.instance, NULL);
    return 0;
}
