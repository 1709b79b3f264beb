#include "shapes.h"

#include <float.h>

void model_start(model *model, float plain_u, float plain_v) {
    model->quads = 0;
    model->bounds = (berth_box){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    model->plain_uv[0] = plain_u;
    model->plain_uv[1] = plain_v;
}

// From the diagonals, so that a quad may have two corners in one place.
static point normal_of(const point at[4]) {
    point a = {at[2].x - at[0].x, at[2].y - at[0].y, at[2].z - at[0].z};
    point b = {at[3].x - at[1].x, at[3].y - at[1].y, at[3].z - at[1].z};
    point n = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    float length = sqrtf(n.x * n.x + n.y * n.y + n.z * n.z);
    return (point){n.x / length, n.y / length, n.z / length};
}

void model_quad(model *model, const point corners[4], const float uv[4], rgb color) {
    if (model->quads == MODEL_MOST_QUADS)
        return;
    model_vertex *vertices = &model->vertices[4 * model->quads++];
    point normal = normal_of(corners);
    for (int i = 0; i < 4; i++) {
        vertices[i] = (model_vertex){
            corners[i],
            normal,
            {uv ? uv[i == 1 || i == 2 ? 2 : 0] : model->plain_uv[0],
             uv ? uv[i < 2 ? 3 : 1] : model->plain_uv[1]},
            {[3] = 255},
        };
        rgb_store(color, vertices[i].color);
        const float place[3] = {corners[i].x, corners[i].y, corners[i].z};
        for (int axis = 0; axis < 3; axis++) {
            model->bounds.min[axis] = fminf(model->bounds.min[axis], place[axis]);
            model->bounds.max[axis] = fmaxf(model->bounds.max[axis], place[axis]);
        }
    }
}

static point box_corner(point base, point size, int corner, float height) {
    static const float signs[4][2] = {{-.5F, .5F}, {.5F, .5F}, {.5F, -.5F}, {-.5F, -.5F}};
    return (point){base.x + signs[corner % 4][0] * size.x, base.y + height,
                   base.z + signs[corner % 4][1] * size.z};
}

void box_side(point base, point size, int side, point corners[4]) {
    for (int i = 0; i < 4; i++)
        corners[i] = box_corner(base, size, side + (i == 1 || i == 2), i < 2 ? 0 : size.y);
}

void box_top(point base, point size, point corners[4]) {
    for (int i = 0; i < 4; i++)
        corners[i] = box_corner(base, size, i, size.y);
}

void model_box(model *model, point base, point size, rgb color) {
    point corners[4];
    for (int side = 0; side < 4; side++) {
        box_side(base, size, side, corners);
        model_quad(model, corners, NULL, color);
    }
    box_top(base, size, corners);
    model_quad(model, corners, NULL, color);
}

void model_ring(model *model, point base, float height, float low_radius, float high_radius,
                int sides, rgb color) {
    for (int side = 0; side < sides; side++) {
        point corners[4];
        for (int i = 0; i < 4; i++) {
            float angle = 6.2831853F * (float)(side + (i == 1 || i == 2)) / (float)sides;
            float radius = i < 2 ? low_radius : high_radius;
            corners[i] = (point){base.x + radius * sinf(angle), base.y + (i < 2 ? 0 : height),
                                 base.z + radius * cosf(angle)};
        }
        model_quad(model, corners, NULL, color);
    }
}
