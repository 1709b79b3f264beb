#include "stream/gpu_buffer.h"

#include "stream/gpu_asset.h"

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

// ---- The recipe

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

// ---- Following its resource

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
    tally_failure(buffer->owner, &buffer->tally, error);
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
    tally_progress(asset, &buffer->tally, &buffer->interest);
    count_buffer_failure(buffer);
    gpu_asset_note_kept(asset);
}

// ---- Wishing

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
    tally_progress(buffer->owner, &buffer->tally, &buffer->interest);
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
        tally_progress(asset, &buffer->tally, interest);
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

void gpu_buffer_restate(gpu_buffer *buffer, bool eager) {
    gpu_asset *asset = buffer->owner;
    gpu_assets *assets = asset->owner;
    wish wish = eager ? eager_wish(asset, buffer) : (struct wish){0};
    if (buffer->ladder)
        ladder_follow_cameras(buffer->ladder);
    claim_wish(assets->engine, &buffer->interest.eager, wish);
    tally_progress(asset, &buffer->tally, &buffer->interest);
    // The next round sees whether it is now beyond every unload radius.
    if (!asset->staying && (resource_resident(&buffer->resource) || buffer->resource.load)) {
        interest_list(&assets->buffers, &buffer->interest);
        assets->outdated = true;
    }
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
    if (laddered && buffer->ladder->built)
        note_uvs(gpu_mesh_buffer(made, mesh, 0), buffer->ladder->built->detail->uv_span);
}

bool gpu_buffers_create(gpu_asset *made, const cancel_flag *cancel) {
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
