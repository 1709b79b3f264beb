#include "stream/views.h"

#include "base/arith.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const float DEFAULT_FOV = 1.0471976F, WIDEST_FOV = 3.1F;
static const float HEAVIEST = 1024; // of textures
static const float SMOOTHING = 1.0F / 8;
static const float JUMP_FACTOR = 8;     // a step this many times the last one is a teleport
static const float STRAIGHTNESS = 0.8F; // of the recent path, for it to count as travel
static const float UPDATES_AHEAD = 30;
static const float SWING_COSINE = 0.966F; // 15 degrees

enum {
    STEPS_OF_TRAVEL = 8,    // straight ones running; a tremble never has so many
    SWINGS_OF_A_GLANCE = 2, // a cut to another direction is one
    SWINGS_OF_TURNING = 7,
    CALM_UPDATES = 20, // without a swing, after which the turning is over
};

static float length_of(const float v[3]) {
    return (float)sqrt((double)v[0] * v[0] + (double)v[1] * v[1] + (double)v[2] * v[2]);
}

static bool normalize(float v[3]) {
    float length = length_of(v);
    if (!(length > FLT_MIN && length <= FLT_MAX))
        return false;
    for (int i = 0; i < 3; i++)
        v[i] /= length;
    return true;
}

static float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(float out[3], const float a[3], const float b[3]) {
    out[0] = a[1] * b[2] - a[2] * b[1];
    out[1] = a[2] * b[0] - a[0] * b[2];
    out[2] = a[0] * b[1] - a[1] * b[0];
}

static void set_axes(camera *camera, const berth_view *view) {
    float axes[3][3], *right = axes[0], *up = axes[1], *forward = axes[2];
    memcpy(forward, view->forward, sizeof view->forward);
    if (!normalize(forward))
        memcpy(forward, (float[3]){0, 0, -1}, sizeof view->forward);
    // Looking straight along `up` leaves the roll open; any will do.
    const float *ups[] = {view->up, (float[3]){0, 1, 0}, (float[3]){0, 0, -1}};
    for (size_t i = 0; i < COUNT_OF(ups); i++) {
        cross(right, forward, ups[i]);
        if (normalize(right))
            break;
    }
    cross(up, right, forward);
    for (int row = 0; row < 3; row++) {
        memcpy(camera->from_world.m[row], axes[row], sizeof axes[row]);
        camera->from_world.m[row][3] = -dot(axes[row], view->position);
    }
}

static void set_lens(camera *camera, const berth_view *view) {
    float height = (float)OR_DEFAULT(view->height, 1080);
    float width = view->width ? (float)view->width : height * 16 / 9;
    float extents[2] = {width / 2, height / 2};
    float fov = view->fov_y > 0 ? MIN(view->fov_y, WIDEST_FOV) : DEFAULT_FOV;
    camera->orthographic = view->ortho_height > 0;
    camera->focal = camera->orthographic ? height / view->ortho_height : extents[1] / tanf(fov / 2);
    for (int i = 0; i < 2; i++) {
        float angle = camera->orthographic ? 0 : atanf(extents[i] / camera->focal);
        camera->cosine[i] = cosf(angle);
        camera->sine[i] = sinf(angle);
        camera->half_extent[i] = camera->orthographic ? extents[i] / camera->focal : 0;
    }
    camera->far_distance = view->far_distance > 0 ? view->far_distance : FLT_MAX;
    camera->screen_area = width * height;
    float weight = view->texture_weight;
    camera->texture_weight = weight > 0 ? MIN(weight, HEAVIEST) : weight < 0 ? 0 : 1;
}

void views_set(views *views, const berth_view *given, size_t count) {
    if (count == views->count &&
        (!count || memcmp((const char *)given, (char *)views->given, count * sizeof *given) == 0))
        return;
    camera cameras[BERTH_MAX_VIEWS];
    uint32_t kept = 0;
    // Zeroed whole, padding too, so that cameras can be compared as bytes.
    memset(cameras, 0, sizeof cameras);
    for (size_t i = 0; i < count && kept < BERTH_MAX_VIEWS; i++) {
        if (!isfinite(length_of(given[i].position)))
            continue;
        views->given[kept] = given[i];
        memcpy(cameras[kept].position, given[i].position, sizeof given[i].position);
        set_axes(&cameras[kept], &given[i]);
        set_lens(&cameras[kept++], &given[i]);
    }
    views->changed |= kept != views->count ||
                      memcmp((char *)cameras, (char *)views->cameras, sizeof cameras) != 0;
    memcpy(views->cameras, cameras, sizeof cameras);
    views->count = kept;
}

static bool turning(const views *views) {
    return views->swings >= SWINGS_OF_TURNING;
}

// Returns whether the camera has stopped turning.
static bool count_swings(views *views) {
    const float *forward = views->cameras[0].from_world.m[2];
    if (views->count && dot(forward, views->last_swing) < SWING_COSINE) {
        memcpy(views->last_swing, forward, sizeof views->last_swing);
        views->swings = MIN(views->swings + 1, SWINGS_OF_TURNING);
        views->calm = 0;
    }
    if (++views->calm <= CALM_UPDATES)
        return false;
    bool stopped = views->swings >= SWINGS_OF_A_GLANCE;
    views->swings = views->calm = 0;
    return stopped;
}

bool views_settled(const views *views) {
    return !views->changed && views->swings < SWINGS_OF_A_GLANCE;
}

bool views_swinging(const views *views) {
    return views->swings >= SWINGS_OF_A_GLANCE && !turning(views);
}

bool views_travelling(const views *views) {
    return views->count && views->straight_steps >= STEPS_OF_TRAVEL;
}

motion views_advance(views *views) {
    bool stopped_turning = count_swings(views);
    if (!views->changed)
        return stopped_turning ? MOTION_SMOOTH : MOTION_NONE;
    views->changed = false;

    float step[3];
    for (int i = 0; i < 3; i++) {
        step[i] = views->cameras[0].position[i] - views->last_position[i];
        views->last_position[i] = views->cameras[0].position[i];
    }
    float length = length_of(step);
    bool jump = length > JUMP_FACTOR * MAX(views->last_step, views->speed) || !isfinite(length);
    views->last_step = isfinite(length) ? length : 0;
    if (jump) {
        memset(views->velocity, 0, sizeof views->velocity);
        views->speed = 0;
        views->straight_steps = 0;
        return MOTION_JUMP;
    }
    for (int i = 0; i < 3; i++)
        views->velocity[i] += (step[i] - views->velocity[i]) * SMOOTHING;
    views->speed += (length - views->speed) * SMOOTHING;
    bool straight = length_of(views->velocity) > STRAIGHTNESS * views->speed;
    views->straight_steps = straight ? MIN(views->straight_steps + 1, STEPS_OF_TRAVEL) : 0;
    return MOTION_SMOOTH;
}

uint32_t views_list(const views *views, camera cameras[BERTH_MAX_VIEWS + 1]) {
    for (uint32_t i = 0; i < views->count; i++) {
        cameras[i] = views->cameras[i];
        cameras[i].panoramic = turning(views) && !cameras[i].orthographic;
    }
    if (!views_travelling(views))
        return views->count;
    camera *ahead = &cameras[views->count];
    *ahead = views->cameras[0];
    ahead->ahead = true;
    for (int row = 0; row < 3; row++)
        ahead->from_world.m[row][3] -=
            dot(ahead->from_world.m[row], views->velocity) * UPDATES_AHEAD;
    return views->count + 1;
}
