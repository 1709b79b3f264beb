// An instance is an asset at any number of transforms, with a policy and radii of its own. It is
// what a host knows as a scene. It owns no GPU data.
#pragma once

#include "stream/edits.h"
#include "stream/gpu_asset.h"
#include "stream/spec.h"
#include "stream/world.h"

typedef struct instance {
    berth_scene_state state;
    struct opening *opening; // until it has its asset
    gpu_asset *asset;        // with a hold
    list_node waiting;       // on the asset, until it is routed
    const berth_error *error;

    berth_preset preset;
    bool preload;
    float priority;
    // Meshes are wanted from within the first, and stay so within the second. 0 for no bound.
    float load_radius, reach;
    terms terms;
    berth_profile profile; // the model's, with the instance's own policy; once routed

    berth_transform *copies;
    uint32_t copy_count, copy_capacity;
    berth_transform only; // where `copies` points while one is enough

    uint32_t first_round; // that can have seen it
    plot plot;
    edits *edits; // NULL until a node is first edited

    scene_spec *spec;
    scene_spec *home;                         // its first, in whose block it lies
    struct instance *successor, *predecessor; // while one is reloaded by the other
    list_node reloading;                      // while it has a successor
    const berth_error *reload_error;
    uint32_t reloads;
} instance;

// It is in no world yet. NULL if memory ran out.
instance *instance_create(const berth_host *host, const char *path, const berth_scene_desc *desc);
void instance_destroy(const berth_host *host, instance *instance);

static inline void instance_set_opening(instance *instance, struct opening *opening) {
    instance->opening = opening;
}

// Takes over a hold on the asset, and waits to be routed.
void instance_adopt(instance *instance, gpu_asset *asset);

// Decides its policy, once its asset has joined. It is then open, or failed.
void instance_route(instance *instance);

void instance_fail(const berth_host *host, instance *instance, const berth_error *error);

typedef enum placing {
    PLACING_SAME,
    PLACING_MOVED,
    PLACING_NO_MEMORY,
} placing;

placing instance_place(const berth_host *host, instance *instance, const berth_transform *copies,
                       uint32_t count);

// NULL unless it is open, and was opened with `nodes`.
const berth_content *instance_content(const instance *instance);

editing instance_edit(instance *instance, const node_edit *edit);

// The draws that it does not share with its asset, or NULL.
own_draws *instance_own_draws(const instance *instance);

// Whether the two draw the same, but for their edits.
static inline bool instance_is_like(const instance *a, const instance *b) {
    return a->asset == b->asset && a->state == b->state && a->terms.outfit == b->terms.outfit;
}

// As edits_carry, to its successor, which is open.
editing instance_carry_edits(instance *scene, int64_t *effort);

// They part when the successor is destroyed, which follows either of the last two.
void instance_set_successor(instance *scene, instance *next);
void instance_refuse_successor(const berth_host *host, instance *scene, const berth_error *cause);
void instance_take_over(const berth_host *host, instance *scene);
