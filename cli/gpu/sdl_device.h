// An SDL GPU device without a window, from an SDL3 that is loaded when it is asked for.
#pragma once

#include "system/shared_library.h"

#include <berth/sdl.h>

typedef struct sdl_device {
    berth_sdl_desc desc;
    char problem[256];
} sdl_device;

// NULL if SDL3 is not installed.
shared_function sdl_function(const char *name);

// Returns why it cannot, or NULL. With `debug`, SDL checks its calls and turns on validation.
const char *sdl_device_open(sdl_device *device, bool debug);

// Also after a failed open.
void sdl_device_close(sdl_device *device);

#define SDL_CALL(name) ((__typeof__(&SDL_##name))sdl_function("SDL_" #name))
