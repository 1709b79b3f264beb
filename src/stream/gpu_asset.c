#include "stream/gpu_asset.h"

#include "asset/variants.h"

// In the units of a planner's effort.
enum {
    JOIN_EFFORT = 150,
    SUM_EFFORT = 3,
    RESTATE_EFFORT = 16,
    LEAVE_EFFORT = 50,
    ASSET_EFFORT = 30,
    PROMPT_EFFORT = 1000, // of leaving: a small asset is gone when it has been closed
};

// ---- Freeing

void gpu_asset_destroy(gpu_asset *asset) {
    const berth_host *host = asset->owner->engine->host;
    for (uint32_t i = 0; i < asset->ladder_count; i++)
        ladder_free(&asset->ladders[i]);
    mem_free(host, asset->ladders);
    mem_free(host, asset->bundles);
    mem_free(host, (void *)asset->ladder_of);
    edits_free(asset->spare_edits);
    wardrobe_free(&asset->wardrobe);
    page_list_free(&asset->page_draws.list, host);
    draws_free(&asset->draws);
    mem_free(host, asset->buffers);
    mem_free(host, asset->uses);
    asset_sightings_free(&asset->sightings, host);
    mem_free(host, asset->entry.key);
    model_free(asset->model);
    mem_free(host, asset);
}

static void destroy_asset(void *asset) {
    gpu_asset_destroy(asset);
}

static void free_if_unused(gpu_asset *asset) {
    if (asset->stage == ASSET_LEFT && !asset->unreleased && !task_running(&asset->trimming))
        task_dispose(asset->owner->engine, destroy_asset, asset);
}

void gpu_asset_let_go(gpu_asset *asset) {
    asset->unreleased--;
    free_if_unused(asset);
}

void gpu_asset_deposited(void *asset) {
    gpu_asset_let_go(asset);
}

// ---- Trimming

static void trim(task *task) {
    shared_trim(CONTAINER_OF(task, gpu_asset, trimming)->model->asset->shared);
}

static void trimmed(task *task) {
    free_if_unused(CONTAINER_OF(task, gpu_asset, trimming));
}

static uint64_t kept_bytes(const gpu_asset *asset) {
    return asset->model->asset->shared->held_bytes;
}

void gpu_asset_note_kept(gpu_asset *asset) {
    if (kept_bytes(asset) && asset->stage == ASSET_IN_USE)
        list_append(&asset->owner->keeping, &asset->keeping);
}

// While anything loads, the asset that keeps most is spared: a block larger than the limit would
// otherwise be decoded again for each mesh that shares it.
void gpu_assets_trim(gpu_assets *assets, bool all) {
    engine *engine = assets->engine;
    uint64_t total = 0, most = 0;
    const gpu_asset *spared = NULL;
    LIST_FOR_EACH (node, &assets->keeping) {
        const gpu_asset *asset = CONTAINER_OF(node, gpu_asset, keeping);
        uint64_t kept = kept_bytes(asset);
        total += kept;
        if (kept > most && !all && !list_empty(&engine->loads.all)) {
            most = kept;
            spared = asset;
        }
    }
    all = all || total - most > engine->desc.preparation_limit / 2;
    LIST_FOR_EACH (node, &assets->keeping) {
        gpu_asset *asset = CONTAINER_OF(node, gpu_asset, keeping);
        bool complete = asset->draws.count == asset->model->mesh_count;
        if (task_running(&asset->trimming) || !(complete || (all && asset != spared)))
            continue;
        list_remove(node);
        asset->trimming = (task){trim, trimmed};
        task_start(engine, &asset->trimming, BERTH_NEED_NOW, TOP_PRECEDENCE);
    }
}

// ---- Textures

const berth_error *gpu_texture_error(const gpu_asset *asset, uint32_t texture) {
    const scene_texture *joined = asset->uses[texture].user.texture;
    const struct asset *index = asset->model->asset;
    return joined ? resource_error(joined->interest.view.resource)
                  : index->images.items[variants_texture(index, texture)->image].problem;
}

static void count_texture_failure(texture_use *use) {
    gpu_asset *asset = use->owner;
    tally_failure(asset, &use->tally,
                  use->worn ? gpu_texture_error(asset, (uint32_t)(use - asset->uses)) : NULL);
}

static void texture_changed(texture_user *user) {
    texture_use *use = CONTAINER_OF(user, texture_use, user);
    gpu_asset *asset = use->owner;
    const interest *interest = &user->texture->interest;
    const wish *wish = interest->eager.wish.tier ? &interest->eager.wish : &interest->view.wish;
    uint32_t wanted = wish->tier ? wish->finest : NO_RUNG;
    draws_set_texture(&asset->draws, (uint32_t)(use - asset->uses),
                      texture_status(interest->view.resource, &user->texture->terms, wanted));
    tally_progress(asset, &use->tally, interest);
    count_texture_failure(use);
}

void gpu_asset_refresh(gpu_asset *asset) {
    page_draws_refresh(&asset->page_draws, &asset->draws);
    edits *spare = asset->spare_edits;
    if (spare)
        own_draws_follow(&spare->draws, &asset->draws, &(int64_t){PROMPT_EFFORT});
    if (asset->changes_seen == asset->owner->textures.changes)
        return;
    asset->changes_seen = asset->owner->textures.changes;
    for (texture_use *use = asset->unwatched; use; use = use->next_unwatched)
        texture_changed(&use->user);
}

static bool join_texture(gpu_asset *asset, uint32_t index) {
    const model *model = asset->model;
    const asset_texture *given = variants_texture(model->asset, index);
    const asset_image *image = &model->asset->images.items[given->image];
    texture_use *use = &asset->uses[index];
    *use = (texture_use){{.supply.source = image->source, .changed = texture_changed},
                         asset,
                         .worn = wardrobe_uses(&asset->wardrobe, index)};
    if (!image->source) {
        count_texture_failure(use);
        return true;
    }
    berth_image_desc desc = asset_texture_desc(model->asset, given);
    desc.premultiply = model->premultiply;
    if (!textures_join(&asset->owner->textures, &use->user,
                       twin_identity(&model->images[given->image]), &image->header, desc,
                       (compression){model->compress, given->nearest})) {
        use->owner = NULL;
        return false;
    }
    if (use->user.texture->watcher != &use->user) {
        use->next_unwatched = asset->unwatched;
        asset->unwatched = use;
    }
    texture_changed(&use->user);
    return true;
}

// ---- Chores

static void make_busy(gpu_asset *asset) {
    gpu_assets *assets = asset->owner;
    if (!asset->busy)
        list_append(&assets->busy, &asset->node);
    asset->busy = true;
}

void gpu_asset_await(gpu_asset *asset, list_node *instance) {
    if (list_empty(&asset->waiting))
        asset->shared_eager_bytes = asset->joined = 0;
    list_append(&asset->waiting, instance);
    make_busy(asset);
}

chore_result gpu_asset_join(gpu_asset *asset, int64_t *effort) {
    for (; asset->joined < asset->model->texture_count; asset->joined++) {
        const texture_use *use = &asset->uses[asset->joined];
        if (*effort <= 0)
            return CHORE_PAUSED;
        *effort -= use->owner ? SUM_EFFORT : JOIN_EFFORT;
        if (!use->owner && !join_texture(asset, asset->joined))
            return CHORE_FAILED;
        asset->shared_eager_bytes += use->user.texture ? use->user.texture->eager_bytes : 0;
    }
    return CHORE_DONE;
}

uint64_t gpu_asset_others_bytes(const gpu_asset *asset) {
    const gpu_assets *assets = asset->owner;
    return assets->eager_geometry_bytes - asset->eager_bytes +
           sat_sub(assets->textures.eager_bytes, asset->shared_eager_bytes);
}

// Without a camera no radius can apply.
static bool eager_everywhere(const gpu_asset *asset, const uint32_t counts[2]) {
    return counts[!asset->owner->viewed] > 0;
}

// All that restating depends on.
static uint32_t terms_in_effect(const gpu_asset *asset) {
    return asset->wardrobe.changes << 12 | (uint32_t)asset->precedence << 4 |
           (uint32_t)(asset->ladder_count && asset->owner->viewed) << 3 |
           (uint32_t)(!asset->staying) << 2 |
           (uint32_t)eager_everywhere(asset, asset->eager_geometry) << 1 |
           eager_everywhere(asset, asset->eager_textures);
}

void gpu_asset_count(gpu_asset *asset, terms terms, int change) {
    for (size_t i = terms.bounded; i < 2; i++) {
        asset->eager_geometry[i] += (uint32_t)(terms.eager_geometry * change);
        asset->eager_textures[i] += (uint32_t)(terms.eager_textures * change);
    }
    wardrobe_count(&asset->wardrobe, terms.outfit, change);
    asset->staying += (uint32_t)(!terms.unloads * change);
    asset->precedence = MAX(asset->precedence, terms.precedence);
    asset->owner->outdated = true;
    if (terms_in_effect(asset) != asset->restated_terms)
        make_busy(asset);
}

static void restate_texture(gpu_asset *asset, uint32_t index) {
    texture_use *use = &asset->uses[index];
    use->worn = wardrobe_uses(&asset->wardrobe, index);
    if (use->user.texture)
        texture_set_eager(&use->user, use->worn && eager_everywhere(asset, asset->eager_textures),
                          asset->precedence);
    if (use->owner)
        count_texture_failure(use);
}

static void set_eager_bytes(gpu_asset *asset, uint64_t bytes) {
    asset->owner->eager_geometry_bytes += bytes - asset->eager_bytes;
    asset->eager_bytes = bytes;
}

static chore_result restate(gpu_asset *asset, int64_t *effort) {
    const model *model = asset->model;
    if (terms_in_effect(asset) != asset->restated_terms) {
        asset->restated_terms = terms_in_effect(asset);
        asset->cursor = 0;
        bool eager = eager_everywhere(asset, asset->eager_geometry);
        set_eager_bytes(asset, eager ? MIN(model->profile->geometry_bytes, LARGEST_COST) : 0);
    }
    for (; asset->cursor < asset->buffer_count + model->texture_count; asset->cursor++) {
        if ((*effort -= RESTATE_EFFORT) < 0)
            return CHORE_PAUSED;
        if (asset->cursor < asset->buffer_count) {
            gpu_buffer_restate(&asset->buffers[asset->cursor],
                               eager_everywhere(asset, asset->eager_geometry));
            continue;
        }
        restate_texture(asset, asset->cursor - asset->buffer_count);
    }
    asset->busy = false;
    list_append(&asset->owner->idle, &asset->node);
    return CHORE_DONE;
}

// Bundles go before the ladders that they draw on, and those before their buffers.
static chore_result leave(gpu_asset *asset, int64_t *effort) {
    const model *model = asset->model;
    for (; asset->bundle_count; bundle_leave(&asset->bundles[--asset->bundle_count]))
        if ((*effort -= LEAVE_EFFORT) < 0)
            return CHORE_PAUSED;
    uint32_t first_buffer = model->mesh_count, first_texture = first_buffer + asset->buffer_count;
    for (; asset->cursor < first_texture + model->texture_count; asset->cursor++) {
        if ((*effort -= asset->cursor < first_buffer ? SUM_EFFORT : LEAVE_EFFORT) < 0)
            return CHORE_PAUSED;
        mesh_ladder *ladder = asset->cursor < first_buffer ? asset->ladder_of[asset->cursor] : NULL;
        if (ladder && !ladder_leave(ladder, effort))
            return CHORE_PAUSED;
        if (asset->cursor >= first_texture)
            textures_leave(&asset->uses[asset->cursor - first_texture].user);
        else if (asset->cursor >= first_buffer)
            interest_drop(asset->owner->engine,
                          &asset->buffers[asset->cursor - first_buffer].interest);
    }
    list_remove(&asset->node);
    asset->stage = ASSET_LEFT;
    free_if_unused(asset);
    return CHORE_DONE;
}

chore_result gpu_asset_finish_chores(gpu_asset *asset, int64_t *effort) {
    *effort -= ASSET_EFFORT;
    return asset->stage == ASSET_LEAVING ? leave(asset, effort) : restate(asset, effort);
}

void gpu_asset_release(gpu_asset *asset) {
    if (!asset || !catalog_release(&asset->owner->catalog, &asset->entry))
        return;
    asset->stage = ASSET_LEAVING;
    asset->cursor = 0;
    set_eager_bytes(asset, 0);
    list_remove(&asset->keeping);
    asset_sightings_forget(&asset->sightings);
    make_busy(asset);
    leave(asset, &(int64_t){PROMPT_EFFORT});
}

// ---- Beginning

bool gpu_asset_prepare(gpu_asset *asset, source *file, const berth_scene_desc *desc) {
    return asset->model->asset->variants && model_is_current(asset->model, file) &&
           wardrobe_prepare(&asset->wardrobe, desc) &&
           edits_stock(&asset->spare_edits, asset->model);
}

gpu_asset *gpu_asset_create(gpu_assets *assets, model *model, char *key,
                            const cancel_flag *cancel) {
    const berth_host *host = assets->engine->host;
    gpu_asset *made = mem_alloc(host, sizeof *made);
    if (!made) {
        mem_free(host, key);
        model_free(model);
        return NULL;
    }
    *made = (gpu_asset){.entry = {key, 1}, .owner = assets, .model = model};
    list_init(&made->waiting);
    list_init(&made->page_draws.pagings);
    bool complete = draws_init(&made->draws, model) && !is_cancelled(cancel) &&
                    asset_sightings_init(&made->sightings, host, model->mesh_count) &&
                    gpu_buffers_create(made, cancel) && bundles_create(made) &&
                    wardrobe_init(&made->wardrobe, model) &&
                    edits_stock(&made->spare_edits, model) &&
                    mem_table(host, made->uses, model->texture_count);
    if (complete)
        return made;
    gpu_asset_destroy(made);
    return NULL;
}

void gpu_assets_init(gpu_assets *assets, engine *engine) {
    assets->engine = engine;
    assets->next_round = 1;
    catalog_init(&assets->catalog, engine->host);
    twins_init(&assets->twins, engine->host);
    textures_init(&assets->textures, engine);
    interests_init(&assets->buffers);
    list_init(&assets->idle);
    list_init(&assets->busy);
    list_init(&assets->keeping);
    builds_init(&assets->builds, engine);
    list_init(&assets->untended);
    list_init(&assets->untended_bundles);
    list_init(&assets->pagings);
}

void gpu_assets_free(gpu_assets *assets) {
    catalog_free(&assets->catalog);
    twins_free(&assets->twins);
    builds_free(&assets->builds);
}

void gpu_assets_set_viewed(gpu_assets *assets, bool viewed) {
    if (viewed != assets->viewed)
        list_splice(&assets->busy, &assets->idle);
    assets->viewed = viewed;
}

uint32_t gpu_assets_begin_round(gpu_assets *assets) {
    assets->outdated = false;
    return assets->next_round++;
}
