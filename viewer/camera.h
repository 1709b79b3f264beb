// A camera that orbits its focus, or flies and takes the focus along.
#pragma once

#include "linear.h"

#include <berth/scene.h>

#define CAMERA_FOV_Y 0.8F

typedef struct camera {
    vec3 focus;
    float distance;
    float yaw, pitch; // in radians; at zero it looks along -Z
} camera;

// Takes in the whole box.
camera camera_framing(const berth_box *box, float aspect);
camera camera_between(vec3 eye, vec3 focus);

vec3 camera_eye(const camera *camera);

void camera_orbit(camera *camera, float yaw, float pitch);
void camera_turn(camera *camera, float yaw, float pitch);

// Moves right, up and forward, in multiples of the distance to the focus.
void camera_move(camera *camera, vec3 amounts);

berth_view camera_view(const camera *camera, int width, int height);

// From the world to clip space, deep enough for all of `box`.
mat4 camera_matrix(const camera *camera, float aspect, const berth_box *box);
