#include "system/gl_context.h"

#include "system/shared_library.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#define CALL(egl, type, name) ((PFN##type##PROC)(egl)->desc.get_proc_address(#name))

static EGLDisplay open_display(const gl_context *egl) {
    PFNEGLGETPLATFORMDISPLAYPROC get = CALL(egl, EGLGETPLATFORMDISPLAY, eglGetPlatformDisplay);
    EGLDisplay display = get ? get(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL) : NULL;
    return display && CALL(egl, EGLINITIALIZE, eglInitialize)(display, NULL, NULL) ? display : NULL;
}

const char *gl_context_open(gl_context *egl, bool es) {
    *egl = (gl_context){0};
    egl->desc.get_proc_address =
        (PFNEGLGETPROCADDRESSPROC)shared_library_function("libEGL.so.1", "eglGetProcAddress");
    if (!egl->desc.get_proc_address)
        return "libEGL.so.1 is not installed";
    egl->display = open_display(egl);
    if (!egl->display)
        return "EGL has no surfaceless platform";

    const EGLint desktop_version[] = {EGL_CONTEXT_MAJOR_VERSION,
                                      3,
                                      EGL_CONTEXT_MINOR_VERSION,
                                      3,
                                      EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                      EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                      EGL_NONE};
    const EGLint es_version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    PFNEGLCREATECONTEXTPROC create = CALL(egl, EGLCREATECONTEXT, eglCreateContext);
    if (CALL(egl, EGLBINDAPI, eglBindAPI)(es ? EGL_OPENGL_ES_API : EGL_OPENGL_API))
        egl->context =
            create(egl->display, EGL_NO_CONFIG_KHR, NULL, es ? es_version : desktop_version);
    if (!egl->context ||
        !CALL(egl, EGLMAKECURRENT, eglMakeCurrent)(egl->display, NULL, NULL, egl->context)) {
        gl_context_close(egl);
        return "EGL cannot make an OpenGL 3.3 context";
    }
    egl->name = (const char *)CALL(egl, GLGETSTRING, glGetString)(GL_RENDERER);
    return NULL;
}

void gl_context_close(gl_context *egl) {
    if (egl->context) {
        CALL(egl, EGLMAKECURRENT, eglMakeCurrent)(egl->display, NULL, NULL, NULL);
        CALL(egl, EGLDESTROYCONTEXT, eglDestroyContext)(egl->display, egl->context);
    }
    if (egl->display)
        CALL(egl, EGLTERMINATE, eglTerminate)(egl->display);
    *egl = (gl_context){0};
}
