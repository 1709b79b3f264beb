#include "stream/bundle.h"

#include "residency/estimate.h"
#include "stream/gpu_asset.h"

#include <string.h>

enum {
    LEAST_MEMBERS = 8,
    LARGEST_ROOT = 4096, // bytes
    ROOT_ALIGNMENT = 16,
    MOST_TURNS = 3,
    REBIDDING_UPDATES = 8, // within which its members have bid anew
};

// What its members' roots would cost one by one, as a share of the bundle's cost. From the
// first it is wished for, and from the second it saves enough to push other floors out on its way.
static const float WORTHWHILE_SHARE = 0.5F, URGENT_SHARE = 2;

typedef enum need {
    NEED_NONE,
    NEED_STAND_IN, // until a finer rung arrives
    NEED_ROOT,     // it was granted no more
} need;

static engine *engine_of(const bundle *self) {
    return self->owner->owner->engine;
}

static const asset *index_of(const bundle *self) {
    return self->owner->model->asset;
}

static const asset_mesh *mesh_of(const bundle *self, uint32_t member) {
    return &index_of(self)->meshes.items[self->members[member]->mesh];
}

static const detail *detail_of(const bundle *self, uint32_t member) {
    return self->members[member]->built->detail;
}

// ---- Producing

typedef struct bundle_producer {
    producer base;
    const bundle *bundle;
    size_t sent;
    uint8_t bytes[]; // gathered by the first step
} bundle_producer;

static bool gather_root(bundle_producer *self, uint32_t member, berth_error *error) {
    const bundle *bundle = self->bundle;
    const detail *detail = detail_of(bundle, member);
    band place = {self->bytes + bundle->offsets[member],
                  (size_t)align_up(detail->rungs[0].bytes, ROOT_ALIGNMENT), .row_alignment = 1,
                  .offset_alignment = ROOT_ALIGNMENT};
    producer *root = detail_open_rung(index_of(bundle), mesh_of(bundle, member), detail, 0, error);
    step_result result = root ? STEP_PAUSED : STEP_FAILED;
    while (result == STEP_PAUSED)
        result = root->step(root, &place, error);
    if (root)
        root->destroy(root);
    return result == STEP_DONE;
}

static step_result step_bundle(producer *base, band *band, berth_error *error) {
    bundle_producer *self = (bundle_producer *)base;
    const bundle *bundle = self->bundle;
    for (uint32_t i = 0; !self->sent && i < bundle->count; i++)
        if (bundle->offsets[i] != ASSET_NONE && !gather_root(self, i, error))
            return STEP_FAILED;
    size_t size = MIN((size_t)bundle->bytes - self->sent, band_room(band) & ~(size_t)3);
    memcpy(band_add_bytes(band, self->sent, size), self->bytes + self->sent, size);
    self->sent += size;
    return self->sent == bundle->bytes ? STEP_DONE : STEP_FILLED;
}

static void destroy_producer(producer *base) {
    mem_free(index_of(((bundle_producer *)base)->bundle)->host, base);
}

// ---- The recipe

static const bundle *bundle_of(const resource *resource) {
    return CONTAINER_OF(resource, const bundle, resource);
}

static berth_resource_desc describe_bundle(const resource *resource, uint32_t rung) {
    (void)rung;
    return (berth_resource_desc){BERTH_RESOURCE_BUFFER, bundle_of(resource)->bytes};
}

static void estimate_bundle(const engine *engine, const resource *resource, uint32_t rung,
                            estimate *estimate) {
    (void)engine, (void)rung;
    estimate->scratch_bytes = sizeof(bundle_producer) + estimate->desc.bytes + MEM_OVERHEAD +
                              detail_producer_bytes(index_of(bundle_of(resource)));
    estimate->bands = (band_needs){ASSET_LEAST_BAND, estimate->desc.bytes};
}

static producer *open_bundle(resource *resource, uint32_t rung, uint64_t *bytes,
                             const cancel_flag *cancel, berth_error *error) {
    (void)rung, (void)bytes, (void)cancel;
    const bundle *self = bundle_of(resource);
    bundle_producer *made = mem_zalloc(index_of(self)->host, sizeof *made + self->bytes);
    if (!made)
        return (void)fail_memory(error), NULL;
    made->base = (producer){step_bundle, destroy_producer};
    made->bundle = self;
    return &made->base;
}

static void release_bundle(engine *engine, resource *resource) {
    (void)engine;
    gpu_asset_let_go(bundle_of(resource)->owner);
}

static bool bundle_is_ready(const resource *resource, uint32_t rung) {
    (void)rung;
    return bundle_of(resource)->formed;
}

static const recipe bundle_recipe = {describe_bundle, estimate_bundle, open_bundle, release_bundle,
                                     .ready = bundle_is_ready};

// ---- Following

static void count_unfinished(bundle *self) {
    const resource *resource = &self->resource;
    bool coming = resource->bid.granted < resource->rung && !resource_error(resource);
    bool unfinished = coming || resource->bid.outdated || list_linked(&self->tending);
    self->owner->unfinished += (uint32_t)unfinished - self->unfinished;
    self->unfinished = unfinished;
}

static void tend_later(bundle *self) {
    if (self->owner->stage == ASSET_IN_USE && !list_linked(&self->tending))
        list_append(&self->owner->owner->untended_bundles, &self->tending);
    count_unfinished(self);
}

static wavering *wavering_of(bundle *self) {
    uint32_t round = self->owner->owner->next_round;
    uint64_t budget = engine_of(self)->ledger.budget;
    if (self->wavering.round != round || self->wavering.budget != budget)
        self->wavering = (wavering){round, budget};
    return &self->wavering;
}

static void note_turn(bundle *self, bool lends, bool granted) {
    uint64_t update = engine_of(self)->counts.frames;
    if (lends)
        self->lending_update = update;
    if (granted || !self->claim.wish.tier)
        return;
    wavering_of(self)->oustings++;
    wavering_of(self)->self_oustings += update - self->lending_update <= REBIDDING_UPDATES;
}

static void bundle_changed(claim *claim) {
    bundle *self = CONTAINER_OF(claim, bundle, claim);
    const resource *resource = &self->resource;
    bool granted = resource->bid.granted == 0;
    bool lends = granted && resource->slot, awaits_builds = granted && !self->formed;
    bool turned = lends != self->lends;
    bool changed =
        turned || awaits_builds != self->awaits_builds || resource->slot != self->shown_slot;
    if (turned)
        note_turn(self, lends, granted);
    self->lends = lends;
    self->awaits_builds = awaits_builds;
    self->shown_slot = resource->slot;
    for (uint32_t i = 0; changed && i < self->count; i++)
        ladder_follow_bundle(self->members[i], turned);
    if (turned)
        tend_later(self);
    count_unfinished(self);
}

// A grant that is in doubt leaves the need as it was.
static need need_of(const resource *resource, need before) {
    const bid *bid = &resource->bid;
    if (bid->outdated || list_linked(&bid->ladder.news))
        return before;
    if (bid->granted + 1U >= resource->desc.rungs)
        return NEED_ROOT;
    return resource_resident(resource) ? NEED_NONE : NEED_STAND_IN;
}

void bundle_follow_member(const mesh_ladder *ladder) {
    bundle *self = ladder->membership.bundle;
    if (!self)
        return;
    const gpu_buffer *buffer = ladder->buffer;
    member_state *state = &self->states[ladder->membership.index], now = {0};
    wish wish = greater_wish(buffer->interest.view.wish, buffer->interest.eager.wish);
    bool rootless = ladder->stage == LADDER_FIXED ||
                    (self->formed && self->offsets[ladder->membership.index] == ASSET_NONE);
    if (wish.tier && !rootless && !resource_error(&buffer->resource))
        now = (member_state){(uint16_t)rank_of(wish.tier, wish.priority), wish.precedence,
                             (uint8_t)need_of(&buffer->resource, state->need)};
    uint64_t unbuilt = self->unbuilt;
    if (ladder->stage != LADDER_GUESSED)
        self->unbuilt &= ~(UINT64_C(1) << ladder->membership.index);
    bool changed = now.need != state->need || (self->claim.wish.tier && now.rank != state->rank);
    *state = now;
    if (changed || (unbuilt && !self->unbuilt))
        tend_later(self);
}

coarse_draw bundle_root(const mesh_ladder *ladder) {
    const bundle *self = ladder->membership.bundle;
    uint32_t member = ladder->membership.index;
    if (!self || !self->resource.slot || self->offsets[member] == ASSET_NONE ||
        !self->states[member].rank)
        return (coarse_draw){0};
    const detail_rung *root = detail_of(self, member)->rungs;
    return (coarse_draw){self->resource.slot, root->size, root->error, self->offsets[member]};
}

// ---- Tending

static void form(bundle *self) {
    self->bytes = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        uint64_t bytes = self->members[i]->built ? detail_of(self, i)->rungs[0].bytes : UINT64_MAX;
        self->offsets[i] = bytes <= LARGEST_ROOT ? (uint32_t)self->bytes : ASSET_NONE;
        self->bytes += bytes <= LARGEST_ROOT ? align_up(bytes, ROOT_ALIGNMENT) : 0;
        if (bytes > LARGEST_ROOT)
            self->states[i] = (member_state){0};
    }
    self->formed = true;
    resource_set_rungs(engine_of(self), &self->resource, &self->step, &self->cost, 1);
}

// Above 1 where each buffer is padded, or where they are counted.
static float share_of(bundle *self, uint32_t members) {
    const engine *engine = engine_of(self);
    if (engine->desc.gpu.max_resources)
        return (float)members * MOST_MEMBERS;
    berth_resource_desc typical = {BERTH_RESOURCE_BUFFER, div_up(self->bytes, self->count)};
    return (float)members * (float)measure_cost(engine, &typical) /
           (float)resource_cost(engine, &self->resource, 0);
}

// Once wished for, it stays so for as long as any member draws from it. Its rank rests on what the
// members wish and not on what they were granted, which it would in turn change.
static wish wish_for(bundle *self) {
    uint32_t wanted = 0, in_need = 0, best = 0, precedence = 0;
    for (const member_state *at = self->states; at < self->states + self->count; at++) {
        wanted += at->rank > 0;
        in_need += at->need >= (self->lends ? NEED_STAND_IN : NEED_ROOT);
        best = MAX(best, at->rank);
        precedence = MAX(precedence, at->precedence);
    }
    const wavering *turns = wavering_of(self);
    bool stays = wanted && self->claim.wish.tier && turns->withdrawals >= MOST_TURNS;
    if ((!in_need && !stays) || turns->self_oustings >= MOST_TURNS ||
        (!self->claim.wish.tier && share_of(self, in_need) < WORTHWHILE_SHARE))
        return (wish){0};
    float share = share_of(self, wanted);
    wish wish = {(uint8_t)rank_tier(best), scaled_floor_priority(best, share),
                 .precedence = (uint8_t)precedence};
    if (self->lends || share >= URGENT_SHARE)
        return wish;
    // Where it could not stay as a floor, coming back another way would never end.
    if (turns->oustings)
        return (struct wish){0};
    wish.priority = wish.tier == TIER_FLOORS ? PRIORITIES - 1 : PRIORITIES / 2 - 1;
    wish.tier = MIN(wish.tier, TIER_AROUND);
    return wish;
}

bool bundle_tend(bundle *self) {
    engine *engine = engine_of(self);
    if (!self->formed && !self->unbuilt)
        form(self);
    wish wish = wish_for(self);
    // With room, nothing may be built, and a member can look refused until it has been judged.
    if (wish.tier && !self->claim.wish.tier && !engine_grants_are_final(engine, TIER_EAGER))
        return false;
    list_remove(&self->tending);
    wavering_of(self)->withdrawals += self->claim.wish.tier && !wish.tier;
    claim_wish(engine, &self->claim, wish);
    if (!wish.tier && !self->owner->staying)
        resource_evict(engine, &self->resource, "beyond the unload radius");
    count_unfinished(self);
    return true;
}

// ---- Beginning and ending

static bool may_join(const mesh_ladder *ladder) {
    const asset *asset = ladder->buffer->owner->model->asset;
    return !ladder->spare && !detail_is_large(asset, &asset->meshes.items[ladder->mesh]);
}

static void init_bundle(bundle *self, gpu_asset *asset) {
    self->owner = asset;
    self->claim.changed = bundle_changed;
    resource_init(&self->resource,
                  (resource_desc){&bundle_recipe, "roots", source_name(index_of(self)->source),
                                  &self->step, &self->cost, 1, .stands_in = true});
    claim_attach(&self->claim, &self->resource);
    asset->unreleased++;
}

static void join(bundle *self, mesh_ladder *ladder) {
    ladder->membership = (membership){self, self->count};
    self->unbuilt |= (uint64_t)(ladder->stage == LADDER_GUESSED) << self->count;
    self->members[self->count++] = ladder;
    self->bytes += align_up(self->owner->model->meshes[ladder->mesh].root_bytes, ROOT_ALIGNMENT);
}

// In the order of the asset's tree, so that members are seen together.
bool bundles_create(gpu_asset *asset) {
    const model *model = asset->model;
    uint64_t candidates = 0, joined = 0;
    for (uint32_t i = 0; i < asset->ladder_count; i++)
        candidates += may_join(&asset->ladders[i]);
    uint64_t count = candidates < LEAST_MEMBERS ? 0 : div_up(candidates, MOST_MEMBERS);
    if (count && !mem_table(model->asset->host, asset->bundles, count))
        return false;
    for (uint32_t i = 0; count && i < model->tree.item_count; i++) {
        mesh_ladder *ladder = asset->ladder_of[model->tree.items[i].id];
        if (!ladder || ladder->membership.bundle || !may_join(ladder))
            continue;
        uint32_t number = (uint32_t)(joined++ * count / candidates);
        if (number == asset->bundle_count)
            init_bundle(&asset->bundles[asset->bundle_count++], asset);
        join(&asset->bundles[number], ladder);
    }
    return true;
}

void bundle_leave(bundle *self) {
    list_remove(&self->tending);
    self->claim.changed = NULL;
    self->lends = self->awaits_builds = false;
    claim_drop(engine_of(self), &self->claim, "its scene was closed");
}
