// Models in the cache. Each has an entry that lists its inputs. If its importer is dear, the entry
// also holds the serialized asset. Its meshes' details have entries of their own.
#pragma once

#include "cache/cache.h"
#include "cache/inputs.h"
#include "detail/detail.h"

// An open asset's tie to the cache.
typedef struct model_tie {
    cache *cache;
    const asset *asset;
    char *path;
    fingerprint key;
    model_inputs inputs;
    bool has_entry; // it had one when it was opened

    // Once its inputs have all been read: then `identity` stands for them and its options.
    atomic_bool identified;
    fingerprint identity;

    // The deposits' own.
    uint64_t checked_ticket; // the inputs were the same after all up to this one were queued
    bool changed;
} model_tie;

// As import_asset, for a placed asset, but from the cache if that has it. `cache` may be NULL.
// `*result` is NULL for an asset that is not cached.
asset *cache_open_asset(cache *cache, berth_files *files, const char *path, source *file,
                        const asset_options *options, model_tie **result, berth_error *error);
void model_tie_close(model_tie *self); // takes NULL

// These two queue a deposit, which reads the asset until it calls `let_go`. They return whether
// they did, and take a NULL tie.
bool cache_deposit_model(model_tie *self, void (*let_go)(void *owner), void *owner);
bool cache_deposit_detail(model_tie *self, uint32_t mesh, const detail *detail,
                          void (*let_go)(void *owner), void *owner);

// Copies a mesh's detail from the cache to a store, a step at a time.
typedef struct detail_fetch detail_fetch;

// NULL if it is not there. It takes a NULL tie.
detail_fetch *detail_fetch_open(model_tie *model, uint32_t mesh, derived_store *store);
// After STEP_FAILED the detail has to be built. STEP_DONE gives it to the caller.
step_result detail_fetch_step(detail_fetch *self, detail **fetched);
void detail_fetch_close(detail_fetch *self); // takes NULL

// ---- For this folder

// The first part of either deposit. Zero it and set `model`.
typedef struct model_deposit {
    deposit base;
    model_tie *model;
    inputs_check check;
    uint64_t last_ticket; // when the check began
} model_deposit;

// STEP_DONE once the inputs are known to be the ones that the deposit was made from.
step_result model_deposit_check(model_deposit *self, berth_error *error);
