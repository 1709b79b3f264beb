// The cameras, and where they are heading.
#pragma once

#include <berth/scene.h>

// A view with its defaults filled in and its axes made orthonormal.
typedef struct camera {
    float position[3];
    float axes[3][3]; // right, up, forward
    // Pixels per unit at distance 1, or at any distance if it is orthographic.
    float focal;
    // A point is outside a side by |x| * cosine - z * sine - half_extent; likewise for y.
    float cosine[2], sine[2], half_extent[2];
    float far_distance;
    float screen_area;
    bool orthographic;
} camera;

typedef struct views {
    camera cameras[BERTH_MAX_VIEWS];
    uint32_t count;
    bool changed; // since the last views_advance

    float last_position[3];
    float last_step;
    float velocity[3], speed; // per update, smoothed; the speed is of the path, not of the vector
    uint32_t straight_steps;
} views;

// A view that is not finite is left out.
void views_set(views *views, const berth_view *given, size_t count);

typedef enum motion {
    MOTION_NONE,
    MOTION_SMOOTH,
    MOTION_JUMP,
} motion;

// Call once an update.
motion views_advance(views *views);

// The first camera a little further along its way. False if it is going nowhere in particular.
bool views_ahead(const views *views, camera *ahead);
