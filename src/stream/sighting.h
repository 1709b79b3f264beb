// How the cameras see a mesh, over all its placements in all instances, and the wishes that follow.
#pragma once

#include "base/alloc.h"
#include "base/list.h"

#include <stdint.h>

struct gpu_asset;

typedef enum sight {
    SIGHT_NONE,
    SIGHT_IN_REACH, // within an unload radius, but not wanted
    SIGHT_EAGER,    // within the radius of an instance whose geometry is eager
    SIGHT_AROUND,
    SIGHT_SEEN,
} sight;

// In pixels. What is off screen is weighted down.
typedef struct view_of_mesh {
    float area;         // with its instances' priorities
    float texture_area; // and with the views' weights for textures
    float detail;       // its largest diameter, with those weights alone
    float size;         // its largest diameter, with no weight
    uint8_t sight;
    uint8_t precedence;
    bool eager_textures; // it is within the radius of an instance whose textures are
} view_of_mesh;

typedef struct sighting {
    uint32_t round;
    float shown_area;  // in a frustum, unweighted
    view_of_mesh seen; // in `round`
    view_of_mesh held; // what its wishes rest on; it follows only clear changes
    float uv_span[2];
    bool knows_uvs;
    bool listed;
    bool raised; // since it last asked
} sighting;

// One asset's. They are listed in an array, so that a pass can fetch ahead.
typedef struct asset_sightings {
    sighting *of;     // each mesh
    uint32_t *listed; // the meshes that are in sight, or were when they last asked
    uint32_t count, asked;
    list_node node;
} asset_sightings;

// The assets that have meshes listed.
typedef struct sightings {
    list_node listed, due;
} sightings;

void sightings_init(sightings *sightings);

// Free them even if this fails.
bool asset_sightings_init(asset_sightings *sightings, const berth_host *host, uint32_t meshes);
void asset_sightings_free(asset_sightings *sightings, const berth_host *host);

static inline void asset_sightings_forget(asset_sightings *sightings) {
    list_remove(&sightings->node);
}

// The extent of a mesh's texture coordinates decides the levels of its textures.
void sighting_learn_uvs(sighting *sighting, const float span[2]);

// Adds one placement as one camera sees it. A mesh that is new or much larger is wished for at
// once. Returns the effort that this took.
int sighting_note(sightings *sightings, struct gpu_asset *asset, uint32_t mesh, uint32_t round,
                  const view_of_mesh *view, float shown_area);

// For a lookout: the same, in any phase of the round, but only if the mesh is new or much larger.
int sighting_spot(sightings *sightings, struct gpu_asset *asset, uint32_t mesh, uint32_t round,
                  const view_of_mesh *view);

// After the survey: the first makes all due, and the second has them ask for their buffers and
// textures. It takes what it does from `*effort`, and returns whether it is done.
void sightings_fall_due(sightings *sightings);
bool sightings_ask(sightings *sightings, uint32_t round, int64_t *effort);
