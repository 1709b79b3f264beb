#include "system/gl_context.h"

#include "system/shared_library.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <GL/glcorearb.h>

// Of WGL_ARB_create_context and its profiles.
enum {
    MAJOR_VERSION = 0x2091,
    MINOR_VERSION = 0x2092,
    PROFILE_MASK = 0x9126,
    CORE_PROFILE = 1,
    ES_PROFILE = 4
};

typedef HGLRC WINAPI create_with_attributes(HDC surface, HGLRC shared, const int *attributes);

#define WGL(name) ((__typeof__(&(name)))shared_library_function("opengl32.dll", #name))

// The driver gives only what came after OpenGL 1.1, and some drivers give a small number for NULL.
static shared_function find_function(const char *name) {
    PROC found = WGL(wglGetProcAddress)(name);
    return (uintptr_t)found + 1 > 4 ? (shared_function)found
                                    : shared_library_function("opengl32.dll", name);
}

// Windows has no context without a window, but that need not be shown.
static bool open_window(gl_context *gl) {
    gl->window = CreateWindowW(L"STATIC", L"", 0, 0, 0, 1, 1, NULL, NULL, NULL, NULL);
    gl->display = gl->window ? GetDC(gl->window) : NULL;
    PIXELFORMATDESCRIPTOR format = {sizeof format, 1, PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL,
                                    PFD_TYPE_RGBA, 24};
    return gl->display &&
           SetPixelFormat(gl->display, ChoosePixelFormat(gl->display, &format), &format);
}

// It takes a context of the old kind to find the call that makes the new.
static HGLRC create_context(HDC surface, bool es) {
    HGLRC old = WGL(wglCreateContext)(surface), made = NULL;
    if (!old)
        return NULL;
    create_with_attributes *create =
        WGL(wglMakeCurrent)(surface, old)
            ? (create_with_attributes *)find_function("wglCreateContextAttribsARB")
            : NULL;
    if (create)
        made = create(surface, NULL,
                      (int[]){MAJOR_VERSION, 3, MINOR_VERSION, es ? 0 : 3, PROFILE_MASK,
                              es ? ES_PROFILE : CORE_PROFILE, 0});
    WGL(wglMakeCurrent)(NULL, NULL);
    WGL(wglDeleteContext)(old);
    return made;
}

const char *gl_context_open(gl_context *gl, bool es) {
    *gl = (gl_context){.desc.get_proc_address = find_function};
    if (!WGL(wglCreateContext))
        return "opengl32.dll is not installed";
    gl->context = open_window(gl) ? create_context(gl->display, es) : NULL;
    if (!gl->context || !WGL(wglMakeCurrent)(gl->display, gl->context)) {
        gl_context_close(gl);
        return "WGL cannot make an OpenGL 3.3 context";
    }
    gl->name = (const char *)((PFNGLGETSTRINGPROC)find_function("glGetString"))(GL_RENDERER);
    return NULL;
}

void gl_context_close(gl_context *gl) {
    if (gl->context) {
        WGL(wglMakeCurrent)(NULL, NULL);
        WGL(wglDeleteContext)(gl->context);
    }
    if (gl->display)
        ReleaseDC(gl->window, gl->display);
    if (gl->window)
        DestroyWindow(gl->window);
    *gl = (gl_context){0};
}
