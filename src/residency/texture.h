// Images as resources. All who want the same image prepared in the same way share one. A texture's
// rungs are the levels that it can start at, each followed by a lossy one if it may be compressed.
#pragma once

#include "image/image.h"
#include "residency/resource.h"

// A user's own way to a texture's bytes. Users of equal images each bring one, so that the texture
// neither depends on the file of one who has left, nor keeps it alive.
typedef struct supply {
    list_node node;
    source *source; // the user keeps it until it has withdrawn
} supply;

// When a user would have a texture compressed. Users who differ in that get textures of their own.
typedef struct compression {
    berth_compress when; // by default, as the context says
    bool nearest;        // it is pixel art
} compression;

// Finds or makes the texture, whose rung 0 is desc.first_level, and adds the supply to it. Attach a
// claim before anything else is done. `identity` is equal for equal images, and desc.target is the
// engine's. A texture that can never load comes back failed. NULL if memory ran out.
resource *texture_find(engine *engine, const char *identity, supply *supply,
                       const image_header *header, berth_image_desc desc, compression compression);

// Before the user's claim is dropped.
void texture_withdraw(resource *resource, supply *supply);

// Its image has changed and kept its identity. Those who have it keep it, and nobody else gets it.
void texture_disown(engine *engine, resource *resource);

const image_header *texture_header(const resource *resource);
berth_shape texture_shape(const resource *resource, uint32_t rung);

// The finest such rung that starts at `level` or later, and the finest of at most `side` texels a
// side. Each is of the last level if there is none.
uint32_t texture_rung_at(const resource *resource, uint32_t level);
uint32_t texture_rung_within(const resource *resource, uint32_t side);

// What a picture would get, without making a texture: the finest rung from `level` on whose whole
// peak, with its bytes on the GPU, is within the preparation limit.
typedef struct texture_forecast {
    uint32_t rung;
    bool reduced; // it is of a later level
    berth_shape shape;
    uint64_t cost, peak;
} texture_forecast;

// Errors give the cause alone.
bool texture_foresee(const engine *engine, source *source, const image_header *header,
                     berth_image_desc desc, compression compression, uint32_t level,
                     texture_forecast *forecast, berth_error *error);
