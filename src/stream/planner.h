// The camera planner: turns views of the open scenes into wishes that fit the budget together.
//
// A plan is made in rounds, and a large one is spread over several updates. Nothing is done while
// neither the cameras, the scenes nor the room change.
#pragma once

#include "stream/survey.h"
#include "stream/textures.h"

typedef enum phase {
    PHASE_IDLE,
    PHASE_SURVEY,   // find what the cameras see
    PHASE_RANK,     // give each candidate mesh a priority
    PHASE_SORT,     // order them by it
    PHASE_CHOOSE,   // take them, best first, while they fit
    PHASE_WITHDRAW, // let go of the rest, before anything asks for their room
    PHASE_WISH,
} phase;

// What the planner must reckon with besides its scenes.
typedef struct stream_conditions {
    uint64_t reserved_bytes; // of the budget, for others
    uint32_t pressure;       // how many samples running the machine has been short of memory
} stream_conditions;

// From this pressure on, geometry that is not on screen leaves; before it, only fine levels do.
enum {
    PRESSURE_SHEDS_GEOMETRY = 2
};

typedef struct stream_planner {
    engine *engine;
    views views;
    texture_pool textures;
    list_node scenes;
    size_t mesh_count; // of all scenes
    uint64_t eager_geometry_bytes;
    mesh_list candidates, sorted;

    stream_conditions conditions;
    uint64_t budget, slack; // as the plan assumes them
    uint64_t room;
    bool outdated, learnt, interrupted;

    phase phase;
    uint32_t round;
    size_t cursor, kept;
    list_node *next_scene;
    survey survey;
    uint32_t priority_starts[256];
    uint64_t seen_bytes; // of all the meshes that are on screen or eager
    uint64_t chosen_bytes, unseen_bytes, refused_bytes;

    uint64_t wanted_bytes, shortfall_bytes; // of the last whole plan
} stream_planner;

void stream_init(stream_planner *planner, engine *engine);
void stream_free(stream_planner *planner); // once every scene is removed

// Adding takes two steps, since how a scene is routed depends on what it shares. The first gives
// the bytes that the other scenes hold eagerly, and is false if memory ran out. Set the scene's
// eager flags before the second. Either way, stream_remove takes the scene out and releases it.
bool stream_introduce(stream_planner *planner, stream_scene *scene, uint64_t *eager_bytes);
void stream_admit(stream_planner *planner, stream_scene *scene);
void stream_remove(stream_planner *planner, stream_scene *scene);

// Trims scenes once what their assets keep between loads passes half of the preparation limit.
// Returns whether it did.
bool stream_limit_kept(stream_planner *planner);

void stream_update(stream_planner *planner, stream_conditions conditions);
bool stream_settled(const stream_planner *planner);
