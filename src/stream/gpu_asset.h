// An asset's GPU data: a resource for each of its buffers, and its use of each texture. All its
// instances share it. Whatever must be done to all of them is a chore, spread over updates.
#pragma once

#include "residency/task.h"
#include "stream/builds.h"
#include "stream/catalog.h"
#include "stream/edits.h"
#include "stream/gpu_buffer.h"
#include "stream/sighting.h"
#include "stream/textures.h"
#include "stream/wardrobe.h"

typedef struct texture_use {
    texture_user user;
    gpu_asset *owner;
    tally tally;
    struct texture_use *next_unwatched;
    bool worn; // by the variant of some instance
} texture_use;

// What one instance asks of its asset, wherever the cameras are.
typedef struct terms {
    bool eager_geometry, eager_textures;
    bool bounded; // it has a load radius, which then bounds what is eager too
    bool unloads; // it has an unload radius
    uint8_t precedence;
    outfit *outfit; // NULL for the variant that the asset was opened in
} terms;

typedef enum asset_stage {
    ASSET_IN_USE,
    ASSET_LEAVING,
    ASSET_LEFT, // it is freed once no load or task uses it
} asset_stage;

struct gpu_asset {
    catalog_entry entry;
    struct gpu_assets *owner;
    model *model;
    gpu_buffer *buffers; // the model's, and then the spares
    uint32_t buffer_count, ladder_count, bundle_count;
    mesh_ladder *ladders, **ladder_of; // the second by mesh
    bundle *bundles;
    texture_use *uses;
    asset_sightings sightings;
    draw_list draws;
    page_draws page_draws;
    wardrobe wardrobe;
    spare_edits spare_edits;

    asset_stage stage;
    bool busy;
    list_node node;              // among those with chores, or those without
    list_node keeping;           // among those whose importers keep decoded data
    list_node waiting;           // instances that are yet to be routed
    uint32_t joined;             // textures that have been looked at for the waiting instances
    uint64_t shared_eager_bytes; // of those
    uint32_t cursor;             // of restating or leaving
    uint32_t restated_terms;
    uint32_t unreleased; // buffers, pages and bundles that a claim or a load still uses, and builds
    task trimming;

    // Counts of its instances. The pairs are of those that are not bounded, and of all.
    uint32_t eager_geometry[2], eager_textures[2], staying;
    uint8_t precedence;   // 0 until the first is open
    uint64_t eager_bytes; // of geometry, as last restated

    texture_use *unwatched;
    uint64_t changes_seen;
    uint64_t coming_bytes, there_bytes;
    uint32_t unfinished; // builds, bundles, pages and passes over them
    berth_code last_build_failure;
    uint32_t learnt_round; // the first that knows all that loading has shown
    uint32_t failures;
    berth_error error; // the first
};

typedef struct gpu_assets {
    engine *engine;
    catalog catalog;
    twins twins;
    scene_textures textures;
    interests buffers;
    list_node idle, busy, keeping;
    builds builds;
    list_node untended, pagings; // of ladders, and of all that have pages
    list_node untended_bundles;
    uint64_t eager_geometry_bytes;
    bool viewed;
    uint32_t next_round;
    bool outdated; // something has changed that the next round should know
} gpu_assets;

void gpu_assets_init(gpu_assets *assets, engine *engine);
void gpu_assets_free(gpu_assets *assets); // once all have left
void gpu_assets_set_viewed(gpu_assets *assets, bool viewed);

// Returns the number of the round that begins.
uint32_t gpu_assets_begin_round(gpu_assets *assets);

// Has workers free what importers keep only to decode faster: all of it, or else that of assets
// that are wholly resident, and the rest once it passes half of the preparation limit.
void gpu_assets_trim(gpu_assets *assets, bool all);

// A load may have left decoded data with its importer.
void gpu_asset_note_kept(gpu_asset *asset);

// On a worker. The first takes over the model and the key, also when it fails, and gives one hold.
// The second is for an asset that nobody else has seen.
gpu_asset *gpu_asset_create(gpu_assets *assets, model *model, char *key, const cancel_flag *cancel);
void gpu_asset_destroy(gpu_asset *asset);

// On a worker, for a reload: whether the asset is still that of `file`, and can be had in these
// variants. It is then ready for them.
bool gpu_asset_prepare(gpu_asset *asset, source *file, const berth_scene_desc *desc);

// Takes NULL. After the last hold, it leaves.
void gpu_asset_release(gpu_asset *asset);

// Has the instance with this node wait for the asset's textures.
void gpu_asset_await(gpu_asset *asset, list_node *instance);

// Counts an instance in with 1, and out with -1.
void gpu_asset_count(gpu_asset *asset, terms terms, int change);

typedef enum chore_result {
    CHORE_DONE,
    CHORE_PAUSED,
    CHORE_FAILED, // memory ran out
} chore_result;

// The chores of the first busy asset. While instances wait, it joins, and they are routed when that
// is done. Then it does the rest, after which it is no longer busy.
chore_result gpu_asset_join(gpu_asset *asset, int64_t *effort);
chore_result gpu_asset_finish_chores(gpu_asset *asset, int64_t *effort);

// Once it has joined: what the other assets hold eagerly, without what this one shares.
uint64_t gpu_asset_others_bytes(const gpu_asset *asset);

// Brings its textures' statuses, its progress and its failures up to date.
void gpu_asset_refresh(gpu_asset *asset);

// Why one of the model's textures cannot be had, or NULL; once the asset has joined.
const berth_error *gpu_texture_error(const gpu_asset *asset, uint32_t texture);

// Counts one of `unreleased` out, which may free the asset.
void gpu_asset_let_go(gpu_asset *asset);
void gpu_asset_deposited(void *asset); // the same, for the cache to call

static inline gpu_buffer *gpu_mesh_buffer(const gpu_asset *asset, uint32_t mesh, uint32_t i) {
    return &asset->buffers[model_mesh_buffer(asset->model, mesh, i)];
}

// NULL unless the mesh has one.
static inline gpu_buffer *gpu_mesh_spare(const gpu_asset *asset, uint32_t mesh) {
    bool has = asset->model->meshes[mesh].housing == HOUSING_SPARE;
    return has ? asset->ladder_of[mesh]->buffer : NULL;
}
