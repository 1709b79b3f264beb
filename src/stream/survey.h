// Walks a scene's tree and notes how large each mesh looks from the cameras.
#pragma once

#include "stream/scene.h"
#include "stream/views.h"

// Meshes that are smaller than these on screen are not worth their memory.
#define SMALLEST_SEEN_PIXELS 1.0F
#define SMALLEST_UNSEEN_PIXELS 4.0F // after weighting

// A mesh stays wanted down to this share of the size at which it becomes so.
#define KEEPING 0.5F

typedef ARRAY(stream_mesh *) mesh_list;

// A camera as seen from one scene.
typedef struct lens {
    camera camera;
    berth_transform to_view;
    bool ahead; // where the camera is going, not where it is
} lens;

typedef struct survey {
    stream_scene *scene;
    uint32_t round;
    uint32_t next_node;
    float scale; // the most that the scene's transform stretches
    lens lenses[BERTH_MAX_VIEWS + 1];
    uint32_t lens_count;
} survey;

// `ahead` may be NULL.
void survey_begin(survey *survey, stream_scene *scene, const views *views, const camera *ahead,
                  uint32_t round);

// Appends meshes that are not listed yet to `candidates`, which has room for all. Takes what it
// does from `*effort`, and returns true when it is done.
bool survey_continue(survey *survey, mesh_list *candidates, int64_t *effort);
