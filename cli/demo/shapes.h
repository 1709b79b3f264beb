// Builds a mesh of flat-shaded quads.
#pragma once

#include "dice.h"

#include <berth/mesh.h>

// With 16-bit indices. Further quads are dropped.
#define MODEL_MOST_QUADS 8192

typedef struct point {
    float x, y, z;
} point;

typedef struct model_vertex {
    point position, normal;
    float uv[2];
    uint8_t color[4];
} model_vertex;

typedef struct model {
    model_vertex vertices[4 * MODEL_MOST_QUADS];
    uint32_t quads;
    berth_box bounds;
    float plain_uv[2]; // where the texture has no pattern
} model;

void model_start(model *model, float plain_u, float plain_v);

// Corners go counter-clockwise, from the bottom left as seen from outside. The texture shows the
// rectangle `uv` (left, top, right, bottom), or nothing if that is NULL.
void model_quad(model *model, const point corners[4], const float uv[4], rgb color);

// The four sides and the top of an upright box, standing on `base`, without a pattern.
void model_box(model *model, point base, point size, rgb color);

// A ring of `sides` quads round the vertical through `base`.
void model_ring(model *model, point base, float height, float low_radius, float high_radius,
                int sides, rgb color);

// The corners of a box's side, from 0 to 3.
void box_side(point base, point size, int side, point corners[4]);
void box_top(point base, point size, point corners[4]);
