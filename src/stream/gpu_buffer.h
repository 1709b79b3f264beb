// One of an asset's buffers as a resource, and what its meshes ask of it.
#pragma once

#include "base/cancel.h"
#include "stream/mesh_ladder.h"
#include "stream/tally.h"

typedef struct gpu_buffer {
    interest interest;
    wish asked; // in its interest's round
    gpu_asset *owner;
    mesh_ladder *ladder; // NULL if it has one rung
    bool knows_uvs, refused;
    uint8_t refusals; // in `refusals_round`
    uint32_t refusals_round;
    tally tally;
    buffer_facts facts; // the worker's while it loads
    resource resource;
    step step;
    uint64_t cost;
} gpu_buffer;

// On a worker, once it has its sightings: all of an asset's, with their ladders. False if memory
// ran out, or it was cancelled.
bool gpu_buffers_create(gpu_asset *made, const cancel_flag *cancel);

// Wishes for it wherever the cameras are, or no longer.
void gpu_buffer_restate(gpu_buffer *buffer, bool eager);

// What a mesh asks of each of its own buffers, and of its spare if it has one.
typedef struct mesh_wishes {
    wish own, spare;
    gpu_buffer *spare_buffer;
} mesh_wishes;

// For a mesh that covers `area` and is `size` across, in pixels.
mesh_wishes gpu_mesh_wishes(const gpu_asset *asset, uint32_t mesh, tier tier, float area,
                            float size, uint8_t precedence);

// The meshes that use one of the model's buffers.
const uint32_t *gpu_buffer_meshes(const gpu_buffer *buffer, uint32_t *count);

// A negative span is not known.
void gpu_buffer_learn_uvs(gpu_buffer *buffer, const float span[2]);

// Wishes for more at once, or adds one mesh's wish, which may be for nothing, to those of the
// round.
void gpu_buffer_raise(gpu_buffer *buffer, wish wish);
void gpu_buffer_ask(gpu_buffer *buffer, uint32_t round, wish wish);

// At a round's end, for each buffer whose interest is due.
void gpu_buffer_conclude(interest *interest, uint32_t round);
