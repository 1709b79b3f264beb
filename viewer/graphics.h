// OpenGL 3.3 for the viewer, and the files that are built into it.
#pragma once

#define GL_GLEXT_PROTOTYPES
#define GL_SILENCE_DEPRECATION
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>

// Each ends with a zero byte.
extern const unsigned char canvas_glsl[], light_glsl[], mesh_glsl[], shadow_glsl[], sky_glsl[],
    font_ttf[];

// Links a program from sources that hold both stages, under VERTEX and FRAGMENT. `shared` is put
// first, and may be NULL. 0 on failure, after printing why.
GLuint program_build(const unsigned char *shared, const unsigned char *source);
