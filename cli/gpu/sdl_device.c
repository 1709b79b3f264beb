#include "sdl_device.h"

#include <SDL3/SDL_hints.h>
#include <SDL3/SDL_init.h>
#include <stdio.h>

#ifdef __APPLE__
#define LIBRARY "libSDL3.0.dylib"
#elif defined _WIN32
#define LIBRARY "SDL3.dll"
#else
#define LIBRARY "libSDL3.so.0"
#endif

shared_function sdl_function(const char *name) {
    return shared_library_function(LIBRARY, name);
}

const char *sdl_device_open(sdl_device *device, bool debug) {
    *device = (sdl_device){0};
    if (!SDL_CALL(InitSubSystem))
        return LIBRARY " is not installed";
#define LOAD(result, name, parameters) device->desc.functions.name = SDL_CALL(name);
    BERTH_SDL_FUNCTIONS(LOAD)

    // SDL's events would otherwise take over the signals that end the tool.
    SDL_CALL(SetHint)(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
#ifdef __linux__
    SDL_CALL(SetHint)(SDL_HINT_VIDEO_DRIVER, "offscreen");
#endif
    SDL_GPUShaderFormat any =
        SDL_GPU_SHADERFORMAT_SPIRV | SDL_GPU_SHADERFORMAT_DXBC | SDL_GPU_SHADERFORMAT_MSL;
    if (SDL_CALL(InitSubSystem)(SDL_INIT_VIDEO))
        device->desc.device = SDL_CALL(CreateGPUDevice)(any, debug, NULL);
    if (device->desc.device)
        return NULL;
    snprintf(device->problem, sizeof device->problem, "%s", SDL_CALL(GetError)());
    return device->problem;
}

void sdl_device_close(sdl_device *device) {
    if (device->desc.device)
        SDL_CALL(DestroyGPUDevice)(device->desc.device);
    if (device->desc.functions.GetError)
        SDL_CALL(Quit)();
    *device = (sdl_device){0};
}
