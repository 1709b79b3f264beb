// Vectors and matrices for drawing.
#pragma once

#include <berth/mesh.h>

#include <math.h>

typedef struct vec3 {
    float x, y, z;
} vec3;

// Rows, applied to column vectors.
typedef struct mat4 {
    float m[4][4];
} mat4;

static inline vec3 vec3_from(const float values[3]) {
    return (vec3){values[0], values[1], values[2]};
}

// a + b * factor
static inline vec3 vec3_step(vec3 a, vec3 b, float factor) {
    return (vec3){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline float vec3_dot(vec3 a, vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline float vec3_length(vec3 a) {
    return sqrtf(vec3_dot(a, a));
}

static inline vec3 vec3_unit(vec3 a) {
    return vec3_step((vec3){0}, a, 1 / vec3_length(a));
}

static inline vec3 vec3_cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline vec3 box_centre(const berth_box *box) {
    return vec3_step((vec3){0}, vec3_step(vec3_from(box->min), vec3_from(box->max), 1), .5F);
}

static inline vec3 box_size(const berth_box *box) {
    return vec3_step(vec3_from(box->max), vec3_from(box->min), -1);
}

static inline mat4 mat4_from(const berth_transform *transform) {
    mat4 result = {.m[3][3] = 1};
    for (int i = 0; i < 12; i++)
        result.m[i / 4][i % 4] = transform->m[i / 4][i % 4];
    return result;
}

static inline mat4 mat4_product(const mat4 *outer, const mat4 *inner) {
    mat4 result = {0};
    for (int i = 0; i < 16; i++)
        for (int k = 0; k < 4; k++)
            result.m[i / 4][i % 4] += outer->m[i / 4][k] * inner->m[k][i % 4];
    return result;
}

// One coordinate of a transformed point.
static inline float mat4_row_at(const mat4 *matrix, int row, vec3 point) {
    return vec3_dot(vec3_from(matrix->m[row]), point) + matrix->m[row][3];
}

// From the world to a frame at `eye` that looks down its -Z axis, with +Y upwards.
static inline mat4 mat4_looking(vec3 eye, vec3 forward) {
    vec3 right = vec3_unit(vec3_cross(forward, (vec3){0, 1, 0})), up = vec3_cross(right, forward);
    return (mat4){{{right.x, right.y, right.z, -vec3_dot(right, eye)},
                   {up.x, up.y, up.z, -vec3_dot(up, eye)},
                   {-forward.x, -forward.y, -forward.z, vec3_dot(forward, eye)},
                   {0, 0, 0, 1}}};
}
