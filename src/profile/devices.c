#include "base/arith.h"

#include <berth/profile.h>

#include <string.h>

#define MOBILE_FORMATS (BERTH_FAMILY_PLAIN | BERTH_FAMILY_ETC2 | BERTH_FAMILY_ASTC)

static const berth_device devices[] = {
    {"desktop", 1024 * BERTH_MIB, {0}, "the default: every format, any size"},
    {"macos", 1024 * BERTH_MIB, {0}, "as desktop"},
    {"ios-high", 512 * BERTH_MIB, {.families = MOBILE_FORMATS}, "a recent iPhone or iPad"},
    {"visionos", 512 * BERTH_MIB, {.families = MOBILE_FORMATS}, "as ios-high"},
    {"ios-low", 256 * BERTH_MIB, {.families = MOBILE_FORMATS}, "an older iPhone or iPad"},
    {"headset",
     384 * BERTH_MIB,
     {.families = MOBILE_FORMATS},
     "a standalone headset: a sixteenth of its 6 GiB of shared memory"},
    {"arm-board",
     128 * BERTH_MIB,
     {.max_texture_side = 4096, .families = BERTH_FAMILY_PLAIN | BERTH_FAMILY_ETC2},
     "a small OpenGL ES 3 board: a sixteenth of its 2 GiB of shared memory"},
};

const berth_device *berth_devices(size_t *count) {
    *count = COUNT_OF(devices);
    return devices;
}

const berth_device *berth_device_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        if (!strcmp(devices[i].name, name))
            return &devices[i];
    return NULL;
}
