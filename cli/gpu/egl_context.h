// An OpenGL context without a window, from an EGL that is opened at run time.
#pragma once

#include <berth/gl.h>

typedef struct egl_context {
    berth_gl_desc desc; // ready for berth_gl_create
    const char *name;
    void *display, *context;
} egl_context;

// Makes a context of GL 3.3 core, or of ES 3.0, current. Returns why there is none, or NULL.
const char *egl_context_open(egl_context *egl, bool es);
void egl_context_close(egl_context *egl);
