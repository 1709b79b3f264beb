// An OpenGL context without a window to show, from an EGL or a WGL that is opened at run time.
#pragma once

#include <berth/gl.h>

typedef struct gl_context {
    berth_gl_desc desc; // ready for berth_gl_create
    const char *name;
    void *display, *context, *window; // the last only on Windows
} gl_context;

// Makes a context of GL 3.3 core, or of ES 3.0, current. Returns why there is none, or NULL.
const char *gl_context_open(gl_context *gl, bool es);
void gl_context_close(gl_context *gl);
