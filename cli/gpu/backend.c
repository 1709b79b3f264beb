#include "backend.h"

#include "core/process.h"
#include "core/terminal.h"

#ifdef BERTH_HAS_VULKAN
#include "vulkan_device.h"
#endif
#ifdef BERTH_HAS_GL
#include "system/gl_context.h"
#endif
#ifdef BERTH_HAS_SDL
#include "sdl_device.h"
#endif

#include <stdlib.h>

struct backend {
    const struct driver *driver;
    const arguments *arguments;
    const char *name, *device;
    uint32_t threads;
    berth_error error;
#ifdef BERTH_HAS_VULKAN
    vulkan_device vulkan_device;
    berth_vulkan *vulkan;
#endif
#ifdef BERTH_HAS_GL
    gl_context gl_context;
    berth_gl *gl;
#endif
#ifdef BERTH_HAS_SDL
    sdl_device sdl_device;
    berth_sdl *sdl;
#endif
};

// Only `open` and `sync` are always there.
typedef struct driver {
    const char *(*open)(backend *backend); // why it cannot, or NULL
    bool (*sync)(backend *backend, berth_context *context);
    void (*describe)(const backend *backend, berth_desc *desc);
    bool (*wait)(backend *backend, uint32_t timeout_ms);
    void (*close)(backend *backend); // also after a failed open
    uint64_t (*allocations)(const backend *backend);
} driver;

#ifdef BERTH_HAS_VULKAN
static const char *open_vulkan(backend *backend) {
    const char *problem = vulkan_device_open(&backend->vulkan_device, NULL);
    if (problem)
        return problem;
    backend->device = backend->vulkan_device.name;
    backend->vulkan_device.desc.host.log = terminal_log(false);
    backend->vulkan = berth_vulkan_create(&backend->vulkan_device.desc, &backend->error);
    return backend->vulkan ? NULL : backend->error.message;
}

static bool sync_vulkan(backend *backend, berth_context *context) {
    return berth_vulkan_sync(backend->vulkan, context, &backend->error);
}

static void describe_vulkan(const backend *backend, berth_desc *desc) {
    fit_gpu(backend->arguments, desc, berth_vulkan_gpu(backend->vulkan),
            backend->vulkan_device.software ? UINT64_MAX : berth_vulkan_budget(backend->vulkan));
}

static bool wait_for_vulkan(backend *backend, uint32_t timeout_ms) {
    return berth_vulkan_wait(backend->vulkan, timeout_ms);
}

static uint64_t count_allocations(const backend *backend) {
    return berth_vulkan_get_stats(backend->vulkan).allocations_made;
}

static void close_vulkan(backend *backend) {
    berth_vulkan_destroy(backend->vulkan);
    vulkan_device_close(&backend->vulkan_device);
}
#endif

#ifdef BERTH_HAS_GL
static const char *open_gl(backend *backend) {
    const char *problem = gl_context_open(&backend->gl_context, false);
    if (problem)
        return problem;
    backend->device = backend->gl_context.name;
    backend->gl_context.desc.host.log = terminal_log(false);
    backend->gl = berth_gl_create(&backend->gl_context.desc, &backend->error);
    return backend->gl ? NULL : backend->error.message;
}

static bool sync_gl(backend *backend, berth_context *context) {
    return berth_gl_sync(backend->gl, context, &backend->error);
}

static void describe_gl(const backend *backend, berth_desc *desc) {
    fit_gpu(backend->arguments, desc, berth_gl_gpu(backend->gl), UINT64_MAX);
}

static bool wait_for_gl(backend *backend, uint32_t timeout_ms) {
    return berth_gl_wait(backend->gl, timeout_ms);
}

static void close_gl(backend *backend) {
    berth_gl_destroy(backend->gl);
    gl_context_close(&backend->gl_context);
}
#endif

#ifdef BERTH_HAS_SDL
static const char *open_sdl(backend *backend) {
    berth_sdl_desc *desc = &backend->sdl_device.desc;
    const char *problem = sdl_device_open(&backend->sdl_device, false);
    if (problem)
        return problem;
    backend->device = desc->functions.GetGPUDeviceDriver(desc->device);
    desc->host.log = terminal_log(false);
    backend->sdl = berth_sdl_create(desc, &backend->error);
    return backend->sdl ? NULL : backend->error.message;
}

static bool sync_sdl(backend *backend, berth_context *context) {
    return berth_sdl_sync(backend->sdl, context, &backend->error);
}

static void describe_sdl(const backend *backend, berth_desc *desc) {
    fit_gpu(backend->arguments, desc, berth_sdl_gpu(backend->sdl), UINT64_MAX);
}

static bool wait_for_sdl(backend *backend, uint32_t timeout_ms) {
    (void)timeout_ms;
    return berth_sdl_wait(backend->sdl);
}

static void close_sdl(backend *backend) {
    berth_sdl_destroy(backend->sdl);
    sdl_device_close(&backend->sdl_device);
}
#endif

static const char *open_null(backend *backend) {
    backend->device = "no GPU";
    return NULL;
}

static bool sync_null(backend *backend, berth_context *context) {
    (void)backend;
    berth_null_sync(context);
    return true;
}

enum {
    VULKAN,
    GL,
    SDL,
    NONE
};

static const char *const names[] = {
    [VULKAN] = "vulkan", [GL] = "gl", [SDL] = "sdl", [NONE] = "null", NULL};

static const driver drivers[] = {
#ifdef BERTH_HAS_VULKAN
    [VULKAN] = {open_vulkan, sync_vulkan, describe_vulkan, wait_for_vulkan, close_vulkan,
                count_allocations},
#endif
#ifdef BERTH_HAS_GL
    [GL] = {open_gl, sync_gl, describe_gl, wait_for_gl, close_gl},
#endif
#ifdef BERTH_HAS_SDL
    [SDL] = {open_sdl, sync_sdl, describe_sdl, wait_for_sdl, close_sdl},
#endif
    [NONE] = {open_null, sync_null},
};

const option option_backend = {
    "backend", OPTION_CHOICE, "API",
    "load onto this (default: vulkan where there is a device, else null)", names};

backend *backend_open(const arguments *arguments) {
    static bool warned; // the demo opens several
    for (uint64_t choice = option_number(arguments, &option_backend, VULKAN);; choice = NONE) {
        backend *backend = must_have(calloc(1, sizeof *backend));
        backend->driver = &drivers[choice];
        backend->arguments = arguments;
        backend->name = names[choice];
        backend->threads = fit_threads(arguments);
        const char *problem =
            backend->driver->open ? backend->driver->open(backend) : "this build leaves it out";
        if (!problem)
            return backend;
        bool asked = option_given(arguments, &option_backend);
        if (asked)
            report_error("cannot use the %s backend: %s", backend->name, problem);
        else if (!warned)
            report_warning("using the null backend, not Vulkan: %s", problem);
        warned = true;
        backend_close(backend);
        if (asked)
            return NULL;
    }
}

void backend_close(backend *backend) {
    if (backend && backend->driver->close)
        backend->driver->close(backend);
    free(backend);
}

const char *backend_name(const backend *backend) {
    return backend->name;
}

const char *backend_device(const backend *backend) {
    return backend->device;
}

uint64_t backend_allocations(const backend *backend) {
    return backend->driver->allocations ? backend->driver->allocations(backend) : 0;
}

void backend_describe(const backend *backend, berth_desc *desc) {
    desc->threads = backend->threads;
    if (backend->driver->describe)
        backend->driver->describe(backend, desc);
}

bool backend_frame(backend *backend, berth_context *context) {
    berth_update(context);
    if (backend->driver->sync(backend, context))
        return true;
    report_error("%s", backend->error.message);
    return false;
}

void backend_wait(backend *backend, berth_context *context, uint32_t timeout_ms) {
    if (!backend->driver->wait || !backend->driver->wait(backend, timeout_ms))
        berth_wait(context, timeout_ms);
}
