// The camera planner: turns views of the open scenes into wishes. It knows nothing of the budget.
//
// It works in rounds, and a large one is spread over several updates. Nothing is done while neither
// the cameras nor the scenes change.
#pragma once

#include "stream/survey.h"

#include <berth/files.h>

typedef enum phase {
    PHASE_IDLE,
    PHASE_SURVEY, // find what the cameras see, and wish at once for what is new
    PHASE_ASK,    // each mesh asks for its buffers and textures
    PHASE_WISH,   // each of those is wished for as it was asked, or no longer
} phase;

typedef struct stream_planner {
    engine *engine;
    berth_files *files;
    views views;
    gpu_assets assets;
    world world;
    sightings sightings;
    list_node reloading; // instances

    phase phase;
    bool outdated;
    bool interrupted;           // the round under way took the place of another
    uint32_t round, last_round; // the second is the last that was completed
    uint32_t viewed_round;      // the first since there has been a camera
    uint32_t jump_round;        // the first since it last jumped
    uint32_t swing_round;       // the first since it last swung
    uint32_t first_round_updates;
    uint32_t round_updates, last_round_updates; // in which the camera travelled
    survey survey, lookout;
} stream_planner;

void stream_init(stream_planner *planner, engine *engine, berth_files *files);

// Before engine_halt, and after it.
void stream_close_all(stream_planner *planner);
void stream_free(stream_planner *planner);

// The handle, or 0 if memory ran out. `present` is as for opening_start.
uint64_t stream_open(stream_planner *planner, const char *path, const berth_scene_desc *desc,
                     gpu_asset *present);
void stream_close(stream_planner *planner, instance *instance);
placing stream_place(stream_planner *planner, instance *instance, const berth_transform *copies,
                     uint32_t count);

// For an instance that has content. False if memory ran out.
bool stream_edit(stream_planner *planner, instance *instance, const node_edit *edit);

static inline instance *stream_find(const stream_planner *planner, uint64_t handle) {
    return handle_find(&planner->world.instances, handle);
}

void stream_update(stream_planner *planner);
bool stream_settled(const stream_planner *planner);

// reload.c

// Opens the scene's path again with `desc`. False if memory ran out.
bool stream_reload(stream_planner *planner, instance *scene, const berth_scene_desc *desc);
void stream_review_reloads(stream_planner *planner, int64_t *effort);

// Gives the successor, if it is open, an edit that the scene has just had.
void stream_pass_on_edit(stream_planner *planner, instance *scene, node_edit edit);

// status.c

berth_scene_status stream_status(const stream_planner *planner, const instance *instance);

// Takes NULL.
berth_draws stream_draws(const stream_planner *planner, const instance *instance);
