#include "camera.h"

#define STEEPEST 1.55F

static vec3 camera_forward(const camera *camera) {
    float level = cosf(camera->pitch);
    return (vec3){-sinf(camera->yaw) * level, sinf(camera->pitch), -cosf(camera->yaw) * level};
}

camera camera_framing(const berth_box *box, float aspect) {
    camera framed = {box_centre(box), .yaw = .5F, .pitch = -.3F};
    mat4 view = mat4_looking(framed.focus, camera_forward(&framed));
    float slope = tanf(CAMERA_FOV_Y / 2) * .92F;
    for (int i = 0; i < 8; i++) {
        vec3 corner = {(i & 1 ? box->max : box->min)[0], (i & 2 ? box->max : box->min)[1],
                       (i & 4 ? box->max : box->min)[2]};
        float spread = fmaxf(fabsf(mat4_row_at(&view, 0, corner)) / aspect,
                             fabsf(mat4_row_at(&view, 1, corner)));
        framed.distance = fmaxf(framed.distance, spread / slope + mat4_row_at(&view, 2, corner));
    }
    if (!(framed.distance > 0))
        framed.distance = 1;
    return framed;
}

camera camera_between(vec3 eye, vec3 focus) {
    vec3 sight = vec3_step(focus, eye, -1);
    camera made = {focus, vec3_length(sight)};
    camera_orbit(&made, atan2f(-sight.x, -sight.z), atan2f(sight.y, hypotf(sight.x, sight.z)));
    return made;
}

vec3 camera_eye(const camera *camera) {
    return vec3_step(camera->focus, camera_forward(camera), -camera->distance);
}

void camera_orbit(camera *camera, float yaw, float pitch) {
    camera->yaw += yaw;
    camera->pitch = fmaxf(-STEEPEST, fminf(camera->pitch + pitch, STEEPEST));
}

void camera_turn(camera *camera, float yaw, float pitch) {
    vec3 eye = camera_eye(camera);
    camera_orbit(camera, yaw, pitch);
    camera->focus = vec3_step(eye, camera_forward(camera), camera->distance);
}

void camera_move(camera *camera, vec3 amounts) {
    mat4 axes = mat4_looking((vec3){0}, camera_forward(camera));
    const float along[3] = {amounts.x, amounts.y, -amounts.z};
    for (int axis = 0; axis < 3; axis++)
        camera->focus =
            vec3_step(camera->focus, vec3_from(axes.m[axis]), along[axis] * camera->distance);
}

berth_view camera_view(const camera *camera, int width, int height) {
    vec3 eye = camera_eye(camera), forward = camera_forward(camera);
    return (berth_view){.position = {eye.x, eye.y, eye.z},
                        .forward = {forward.x, forward.y, forward.z},
                        .fov_y = CAMERA_FOV_Y,
                        .width = (uint32_t)width,
                        .height = (uint32_t)height};
}

mat4 camera_matrix(const camera *camera, float aspect, const berth_box *box) {
    vec3 eye = camera_eye(camera);
    float near = camera->distance / 100, zoom = 1 / tanf(CAMERA_FOV_Y / 2);
    float far = vec3_length(vec3_step(box_centre(box), eye, -1)) + vec3_length(box_size(box)) +
                camera->distance;
    mat4 projection = {{{zoom / aspect},
                        {0, zoom},
                        {0, 0, (far + near) / (near - far), 2 * far * near / (near - far)},
                        {0, 0, -1}}};
    mat4 view = mat4_looking(eye, camera_forward(camera));
    return mat4_product(&projection, &view);
}
