// The cameras, and where they are heading.
#pragma once

#include <berth/scene.h>

// A view with its defaults filled in and its axes made orthonormal.
typedef struct camera {
    float position[3];
    berth_transform from_world; // its rows are right, up and forward
    // Pixels per unit at distance 1, or at any distance if it is orthographic.
    float focal;
    // A point is outside a side by |x| * cosine - z * sine - half_extent; likewise for y.
    float cosine[2], sine[2], half_extent[2];
    float far_distance;
    float screen_area;
    float texture_weight;
    bool orthographic;
    bool ahead;     // where a camera is going, not where it is
    bool panoramic; // it keeps turning, so all that is around it counts as seen
} camera;

typedef struct views {
    camera cameras[BERTH_MAX_VIEWS];
    uint32_t count;
    bool changed;                      // since the last views_advance
    berth_view given[BERTH_MAX_VIEWS]; // what the cameras were made from

    float last_position[3];
    float last_step;
    float velocity[3], speed; // per update, smoothed; the speed is of the path, not of the vector
    uint32_t straight_steps;

    float last_swing[3];   // the direction in which the last swing ended
    uint32_t swings, calm; // those that have followed closely on one another, and updates since
} views;

// A view that is not finite is left out, and so are those beyond BERTH_MAX_VIEWS.
void views_set(views *views, const berth_view *given, size_t count);

typedef enum motion {
    MOTION_NONE,
    MOTION_SMOOTH,
    MOTION_JUMP,
} motion;

// Call once an update.
motion views_advance(views *views);

// Whether the camera has begun to turn, but does not yet count as turning.
bool views_swinging(const views *views);

// Whether its latest steps went one way.
bool views_travelling(const views *views);

// Whether another update would change nothing.
bool views_settled(const views *views);

// The cameras to plan for: those given, and the first a little further along its way if it is going
// somewhere. Returns their count.
uint32_t views_list(const views *views, camera cameras[BERTH_MAX_VIEWS + 1]);
