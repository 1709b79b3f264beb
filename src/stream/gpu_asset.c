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

// ---- Progress and failures

static void count_failure(gpu_asset *asset, tally *tally, const berth_error *error) {
    if (tally->failed == (error != NULL))
        return;
    tally->failed = error != NULL;
    if (!error) {
        asset->failures--;
        return;
    }
    berth_error named = *error;
    error_name(&named, source_name(asset->model->asset->source));
    if (!asset->failures++)
        asset->error = named;
    // What is wrong before anything is loaded, its profile has warned of.
    if (asset->precedence)
        log_line(asset->owner->engine->host, BERTH_LOG_WARNING, "%s", named.message);
}

static void count_progress(gpu_asset *asset, tally *tally, const interest *interest) {
    *(tally->there ? &asset->there_bytes : &asset->coming_bytes) -= tally->bytes;
    standing standing = interest_standing(interest);
    const bid *bid = &interest->view.resource->bid;
    uint64_t bytes = standing == STANDING_COMING || standing == STANDING_THERE
                         ? sat_sub(bid->wanted_bytes, bid->short_bytes) + 1
                         : 0;
    tally->bytes = bytes & (2 * LARGEST_COST - 1);
    tally->there = standing == STANDING_THERE;
    *(tally->there ? &asset->there_bytes : &asset->coming_bytes) += tally->bytes;
}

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

// ---- Buffers

static const gpu_buffer *buffer_of(const resource *resource) {
    return CONTAINER_OF(resource, const gpu_buffer, resource);
}

static uint32_t index_of(const gpu_buffer *buffer) {
    return (uint32_t)(buffer - buffer->owner->buffers);
}

static bool is_spare(const gpu_buffer *buffer) {
    return index_of(buffer) >= buffer->owner->model->buffer_count;
}

const uint32_t *gpu_buffer_meshes(const gpu_buffer *buffer, uint32_t *count) {
    const model *model = buffer->owner->model;
    const uint32_t *starts = model->buffer_mesh_starts + index_of(buffer);
    *count = starts[1] - starts[0];
    return model->buffer_meshes + starts[0];
}

static berth_resource_desc describe_buffer(const resource *resource, uint32_t rung) {
    const gpu_buffer *buffer = buffer_of(resource);
    const asset *asset = buffer->owner->model->asset;
    return (berth_resource_desc){BERTH_RESOURCE_BUFFER,
                                 rung ? ladder_bytes(buffer->ladder, rung)
                                      : asset->buffers.items[index_of(buffer)].bytes};
}

static void estimate_buffer(const engine *engine, const resource *resource, uint32_t rung,
                            estimate *estimate) {
    (void)engine;
    const gpu_buffer *buffer = buffer_of(resource);
    estimate->scratch_bytes =
        rung ? detail_producer_bytes(buffer->owner->model->asset)
             : asset_buffer_scratch_bytes(buffer->owner->model->asset, index_of(buffer));
    estimate->bands = (band_needs){ASSET_LEAST_BAND, estimate->desc.bytes};
}

static producer *open_buffer(resource *resource, uint32_t rung, uint64_t *bytes,
                             const cancel_flag *cancel, berth_error *error) {
    gpu_buffer *buffer = CONTAINER_OF(resource, gpu_buffer, resource);
    if (rung)
        return ladder_open(buffer->ladder, rung, error);
    producer *producer = asset_open_buffer(buffer->owner->model->asset, index_of(buffer),
                                           &buffer->facts, cancel, error);
    if (producer)
        *bytes = buffer->facts.bytes;
    return producer;
}

static void release_buffer(engine *engine, resource *resource) {
    (void)engine;
    gpu_asset_let_go(buffer_of(resource)->owner);
}

static float error_of_buffer(const resource *resource, uint32_t rung) {
    return rung ? ladder_error(buffer_of(resource)->ladder, rung) : 0;
}

static wish temper_buffer(const resource *resource, wish wish) {
    return ladder_temper(buffer_of(resource)->ladder, wish);
}

static bool buffer_is_ready(const resource *resource, uint32_t rung) {
    return !rung || buffer_of(resource)->ladder->built;
}

static const recipe buffer_recipe = {describe_buffer, estimate_buffer, open_buffer, release_buffer};
static const recipe ladder_recipe = {
    describe_buffer,         estimate_buffer,         open_buffer, release_buffer, error_of_buffer,
    .temper = temper_buffer, .ready = buffer_is_ready};

// Returns whether that was news.
static bool note_uvs(gpu_buffer *buffer, const float span[2]) {
    if (buffer->knows_uvs || span[0] < 0)
        return false;
    buffer->knows_uvs = true;
    uint32_t count;
    const uint32_t *meshes = gpu_buffer_meshes(buffer, &count);
    for (uint32_t i = 0; i < count; i++)
        sighting_learn_uvs(&buffer->owner->sightings.of[meshes[i]], span);
    return true;
}

void gpu_buffer_learn_uvs(gpu_buffer *buffer, const float span[2]) {
    gpu_asset *asset = buffer->owner;
    if (note_uvs(buffer, span) && asset->model->texture_count && asset->owner->viewed) {
        asset->learnt_round = asset->owner->next_round;
        asset->owner->outdated = true;
    }
}

// Whether the meshes that use one of the model's buffers can be drawn without it.
static bool has_stand_ins(const gpu_buffer *buffer) {
    uint32_t count;
    const mesh_ladder *ladder = buffer->owner->ladder_of[*gpu_buffer_meshes(buffer, &count)];
    return ladder && ladder->stage != LADDER_FIXED;
}

// A mesh's spare is wished for while any of its own buffers is refused. That wish moves the shares,
// which can have the buffer granted, and so on; after so many turns in one round, the spare stays.
enum {
    MOST_REFUSALS = 2
};

static void count_refusal(gpu_buffer *buffer) {
    const resource *resource = &buffer->resource;
    bool refused = resource->bid.ladder.count && resource->bid.granted == NO_RUNG;
    uint32_t round = buffer->owner->owner->next_round;
    if (buffer->refusals_round != round)
        buffer->refusals = 0;
    buffer->refusals_round = round;
    if (refused == buffer->refused || (!refused && buffer->refusals > MOST_REFUSALS))
        return;
    buffer->refusals = (uint8_t)(buffer->refusals + refused);
    buffer->refused = refused;
    uint32_t count;
    const uint32_t *meshes = gpu_buffer_meshes(buffer, &count);
    for (uint32_t i = 0; i < count; i++)
        if (buffer->owner->ladder_of[meshes[i]])
            ladder_count_refusal(buffer->owner->ladder_of[meshes[i]], refused ? 1 : -1);
}

static void count_buffer_failure(gpu_buffer *buffer) {
    const resource *resource = &buffer->resource;
    const berth_error *error = resource_error(resource);
    uint64_t bytes = resource->bid.wanted_bytes,
             budget = buffer->owner->owner->engine->ledger.budget;
    berth_error too_large;
    if (buffer->ladder && buffer->ladder->too_wide && buffer->ladder->stage != LADDER_FIXED &&
        error && error->code == BERTH_ERROR_UNSUPPORTED)
        error = NULL;
    if (!error && bytes > budget && resource->bid.short_bytes && !has_stand_ins(buffer)) {
        error_set(&too_large, BERTH_ERROR_CANNOT_FIT,
                  "mesh '%s' takes %.1f MiB, more than the whole budget of %.1f MiB",
                  resource->desc.name, (double)bytes / BERTH_MIB, (double)budget / BERTH_MIB);
        error = &too_large;
    }
    count_failure(buffer->owner, &buffer->tally, error);
}

static void buffer_changed(claim *claim) {
    gpu_buffer *buffer = CONTAINER_OF(claim, gpu_buffer, interest.view);
    gpu_asset *asset = buffer->owner;
    const resource *resource = &buffer->resource;
    bool exact = resource->rung == 0;
    if (exact)
        gpu_buffer_learn_uvs(buffer, buffer->facts.uv_span);
    // A rung that replaces another is listed before that is taken out, and so keeps its place.
    if (buffer->ladder && !exact)
        ladder_follow_resource(buffer->ladder);
    if (!is_spare(buffer))
        draws_set_buffer(&asset->draws, index_of(buffer),
                         (drawn_buffer){exact ? &buffer->facts : NULL, exact ? resource->slot : 0,
                                        resource->bid.granted == 0});
    if (buffer->ladder && exact)
        ladder_follow_resource(buffer->ladder);
    if (!buffer->ladder)
        count_refusal(buffer);
    count_progress(asset, &buffer->tally, &buffer->interest);
    count_buffer_failure(buffer);
    if (kept_bytes(asset) && asset->stage == ASSET_IN_USE)
        list_append(&asset->owner->keeping, &asset->keeping);
}

mesh_wishes gpu_mesh_wishes(const gpu_asset *asset, uint32_t mesh, tier tier, float area,
                            float size, uint8_t precedence) {
    const model_mesh *given = &asset->model->meshes[mesh];
    mesh_wishes wishes = {.spare_buffer = gpu_mesh_spare(asset, mesh)};
    if (!tier)
        return wishes;
    wishes.own = given->housing
                     ? ladder_wish(given, tier, area, size)
                     : (wish){(uint8_t)tier, floor_priority(tier, area, given->share_bytes)};
    wishes.own.precedence = precedence;
    if (wishes.spare_buffer) {
        wishes.spare = wishes.own;
        wishes.own = ladder_own_wish(asset->ladder_of[mesh], wishes.spare);
    }
    return wishes;
}

void gpu_buffer_raise(gpu_buffer *buffer, wish wish) {
    gpu_assets *assets = buffer->owner->owner;
    interest_raise(assets->engine, &assets->buffers, &buffer->interest, wish);
    count_progress(buffer->owner, &buffer->tally, &buffer->interest);
}

void gpu_buffer_ask(gpu_buffer *buffer, uint32_t round, wish wish) {
    if (!interest_note_round(&buffer->owner->owner->buffers, &buffer->interest, round)) {
        float weight = buffer->asked.weight + wish.weight;
        wish = greater_wish(buffer->asked, wish);
        wish.weight = weight;
    }
    buffer->asked = wish;
}

void gpu_buffer_conclude(interest *interest, uint32_t round) {
    gpu_buffer *buffer = CONTAINER_OF(interest, gpu_buffer, interest);
    gpu_asset *asset = buffer->owner;
    gpu_assets *assets = asset->owner;
    if (interest_is_asked(interest, round)) {
        interest_state(assets->engine, &assets->buffers, interest, buffer->asked);
    } else {
        claim_wish(assets->engine, &interest->view, (wish){0});
        if (!asset->staying && assets->viewed && !interest->eager.wish.tier)
            resource_evict(assets->engine, &buffer->resource, "beyond the unload radius");
    }
    if (buffer->resource.bid.outdated)
        count_progress(asset, &buffer->tally, interest);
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
    count_failure(asset, &use->tally,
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
    count_progress(asset, &use->tally, interest);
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

// The greatest of those of the meshes that use it.
static wish eager_wish(const gpu_asset *asset, const gpu_buffer *buffer) {
    uint32_t count;
    const uint32_t *meshes =
        buffer->ladder ? ladder_meshes(buffer->ladder, &count) : gpu_buffer_meshes(buffer, &count);
    wish best = {0};
    for (uint32_t i = 0; i < count; i++) {
        const mesh_ladder *ladder = asset->ladder_of[meshes[i]];
        mesh_wishes wishes =
            gpu_mesh_wishes(asset, meshes[i], TIER_EAGER, ladder ? ladder->eager_area : EAGER_AREA,
                            ladder ? ladder->eager_size : 0, asset->precedence);
        wish wish = is_spare(buffer) ? wishes.spare : wishes.own;
        best = wish.priority >= best.priority ? wish : best;
    }
    return best;
}

static void restate_buffer(gpu_asset *asset, gpu_buffer *buffer) {
    gpu_assets *assets = asset->owner;
    wish wish = eager_everywhere(asset, asset->eager_geometry) ? eager_wish(asset, buffer)
                                                               : (struct wish){0};
    if (buffer->ladder)
        ladder_follow_cameras(buffer->ladder);
    claim_wish(assets->engine, &buffer->interest.eager, wish);
    count_progress(asset, &buffer->tally, &buffer->interest);
    // The next round sees whether it is now beyond every unload radius.
    if (!asset->staying && (resource_resident(&buffer->resource) || buffer->resource.load)) {
        interest_list(&assets->buffers, &buffer->interest);
        assets->outdated = true;
    }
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
            restate_buffer(asset, &asset->buffers[asset->cursor]);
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

static void init_buffer(gpu_asset *made, uint32_t index, uint32_t mesh, bool laddered) {
    const asset *asset = made->model->asset;
    gpu_buffer *buffer = &made->buffers[index];
    *buffer = (gpu_buffer){{.view.changed = buffer_changed}, .owner = made};
    resource_desc desc = {laddered ? &ladder_recipe : &buffer_recipe,
                          asset->meshes.items[mesh].name,
                          source_name(asset->source),
                          &buffer->step,
                          &buffer->cost,
                          1};
    if (laddered) {
        buffer->ladder = made->ladder_of[mesh] = &made->ladders[made->ladder_count++];
        ladder_init(buffer->ladder, buffer, mesh, is_spare(buffer), &desc);
    }
    resource_init(&buffer->resource, desc);
    interest_attach(&buffer->interest, &buffer->resource);
}

static bool create_buffers(gpu_asset *made, const cancel_flag *cancel) {
    const model *model = made->model;
    uint32_t counts[HOUSING_SPARE + 1] = {0};
    for (uint32_t mesh = 0; mesh < model->mesh_count; mesh++)
        counts[model->meshes[mesh].housing]++;
    made->unreleased = made->buffer_count = model->buffer_count + counts[HOUSING_SPARE];
    const berth_host *host = model->asset->host;
    uint64_t ladders = (uint64_t)counts[HOUSING_OWN] + counts[HOUSING_SPARE];
    made->buffers = mem_alloc(host, (uint64_t)made->buffer_count * sizeof *made->buffers);
    made->ladders = mem_alloc(host, ladders * sizeof *made->ladders);
    if (!made->buffers || !made->ladders || !mem_table(host, made->ladder_of, model->mesh_count))
        return false;
    for (uint32_t i = 0; i < model->buffer_count && !is_cancelled(cancel); i++) {
        uint32_t mesh = model->asset->buffers.items[i].first_mesh;
        init_buffer(made, i, mesh, model->meshes[mesh].housing == HOUSING_OWN);
    }
    for (uint32_t mesh = 0, spare = model->buffer_count;
         mesh < model->mesh_count && !is_cancelled(cancel); mesh++) {
        if (model->meshes[mesh].housing == HOUSING_SPARE)
            init_buffer(made, spare++, mesh, true);
        else if (model->meshes[mesh].housing == HOUSING_SHARED)
            made->ladder_of[mesh] = gpu_mesh_buffer(made, mesh, 0)->ladder;
    }
    return !is_cancelled(cancel);
}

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
    bool complete = !is_cancelled(cancel) && draws_init(&made->draws, model) &&
                    create_buffers(made, cancel) && bundles_create(made) &&
                    wardrobe_init(&made->wardrobe, model) &&
                    edits_stock(&made->spare_edits, model) &&
                    mem_table(host, made->uses, model->texture_count) &&
                    asset_sightings_init(&made->sightings, host, model->mesh_count);
    for (uint32_t i = 0; complete && i < made->ladder_count; i++)
        if (made->ladders[i].built)
            note_uvs(made->ladders[i].buffer, made->ladders[i].built->detail->uv_span);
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
