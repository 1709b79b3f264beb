#include "graphics.h"

#include <stdio.h>

static void attach_stage(GLuint program, GLenum stage, const unsigned char *shared,
                         const unsigned char *source) {
    const char *parts[] = {"#version 330 core\n",
                           stage == GL_VERTEX_SHADER ? "#define VERTEX\n#define VARYING out\n"
                                                     : "#define FRAGMENT\n#define VARYING in\n",
                           shared ? (const char *)shared : "", (const char *)source};
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, sizeof parts / sizeof *parts, parts, NULL);
    glCompileShader(shader);
    GLint compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[2048];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        fprintf(stderr, "berth view: a shader does not compile: %s\n", log);
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

GLuint program_build(const unsigned char *shared, const unsigned char *source) {
    GLuint program = glCreateProgram();
    attach_stage(program, GL_VERTEX_SHADER, shared, source);
    attach_stage(program, GL_FRAGMENT_SHADER, shared, source);
    glLinkProgram(program);
    GLint linked;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked)
        return program;
    char log[2048];
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    fprintf(stderr, "berth view: a shader does not link: %s\n", log);
    glDeleteProgram(program);
    return 0;
}
