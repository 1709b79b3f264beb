#include "stream/mesh_ladder.h"

#include "base/space.h"
#include "detail/table.h"
#include "stream/gpu_asset.h"
#include "stream/paging.h"

// Without a camera, a model is taken to be this many pixels across.
static const float EAGER_PIXELS = 1024;

static gpu_asset *asset_of(const mesh_ladder *ladder) {
    return ladder->buffer->owner;
}

static const asset *index_of(const mesh_ladder *ladder) {
    return asset_of(ladder)->model->asset;
}

static const asset_mesh *mesh_of(const mesh_ladder *ladder) {
    return &index_of(ladder)->meshes.items[ladder->mesh];
}

static bool has_wide_indices(const mesh_ladder *ladder) {
    const asset_mesh *mesh = mesh_of(ladder);
    const asset_array *last = asset_mesh_array(index_of(ladder), mesh, mesh->attribute_count - 1);
    return last->indices && last->component == BERTH_COMPONENT_U32 &&
           index_of(ladder)->options.target.index16_only;
}

static void size_for_no_camera(mesh_ladder *ladder) {
    const model *model = asset_of(ladder)->model;
    float pixels = EAGER_PIXELS * ladder->diagonal / MAX(box_diagonal(&model->bounds), FLT_MIN);
    for (uint32_t i = model->placement_starts[ladder->mesh];
         i < model->placement_starts[ladder->mesh + 1]; i++) {
        float size = MIN(pixels * transform_stretch(&model->placements[i]), EAGER_PIXELS);
        ladder->eager_size = MAX(size, ladder->eager_size);
        ladder->eager_area += size * size;
    }
}

// A table that cannot be read is left to a build, which tells why. So is a spare's, since its root
// would be loaded as well as the whole mesh.
static void take_cooked_rungs(mesh_ladder *ladder, resource_desc *desc) {
    if (ladder->spare || !detail_is_cooked(index_of(ladder), ladder->mesh))
        return;
    detail *cooked = detail_read_cooked(index_of(ladder), ladder->mesh, NULL);
    if (cooked && !cooked->rung_count) {
        ladder->stage = LADDER_FIXED;
        desc->rungs = 1;
        detail_free(cooked);
    } else if (cooked && (ladder->built = built_rungs_create(ladder, cooked, false))) {
        ladder->stage = LADDER_BUILT;
        ladder->unpaged = ladder->built->paging;
        desc->steps = ladder->built->steps;
        desc->costs = ladder->built->costs;
        desc->held_rung = (uint8_t)cooked->rung_count;
        desc->rungs = (uint8_t)(cooked->rung_count + 1);
    }
}

void ladder_init(mesh_ladder *ladder, gpu_buffer *buffer, uint32_t mesh, bool spare,
                 resource_desc *desc) {
    *ladder = (mesh_ladder){buffer, mesh, .spare = spare};
    ladder->diagonal = buffer->owner->model->meshes[mesh].diagonal;
    // The vertices of a mesh that is decoded whole are not known until it has been tried.
    ladder->too_wide = has_wide_indices(ladder) && !mesh_of(ladder)->decoded_whole;
    size_for_no_camera(ladder);
    for (uint32_t guess = 0; guess < DETAIL_GUESSES; guess++)
        ladder->guessed_errors[guess] =
            detail_guess(index_of(ladder), mesh_of(ladder), guess).error;
    desc->steps = ladder->steps;
    desc->costs = ladder->costs;
    desc->rungs = DETAIL_GUESSES + 1;
    desc->stands_in = spare;
    take_cooked_rungs(ladder, desc);
}

built_rungs *built_rungs_create(mesh_ladder *ladder, detail *detail, bool stand_in) {
    const berth_host *host = index_of(ladder)->host;
    size_t rungs = detail->rung_count + 1;
    built_rungs *made = mem_zalloc(host, sizeof *made + rungs * (sizeof(step) + sizeof(uint64_t)));
    if (!made) {
        detail_free(detail);
        return NULL;
    }
    made->detail = detail;
    made->stand_in = stand_in;
    made->costs = (uint64_t *)(made->steps + rungs);
    if (asset_of(ladder)->model->detail != BERTH_DETAIL_PAGES || !detail->page_count ||
        !detail->rung_count)
        return made;
    made->paging = paging_create(ladder, detail);
    if (made->paging)
        return made;
    built_rungs_free(host, made);
    return NULL;
}

void built_rungs_free(const berth_host *host, built_rungs *rungs) {
    if (!rungs)
        return;
    paging_free(host, rungs->paging);
    detail_free(rungs->detail);
    mem_free(host, rungs);
}

void ladder_free(mesh_ladder *ladder) {
    built_rungs_free(index_of(ladder)->host, ladder->built);
    built_rungs_free(index_of(ladder)->host, ladder->arrived);
}

// ---- The recipe

// A detail counts its rungs from the root, and a resource from the other end.
static uint32_t from_root(const mesh_ladder *ladder, uint32_t rung) {
    return (ladder->built ? ladder->built->detail->rung_count : DETAIL_GUESSES) - rung;
}

static const detail_rung *built_rung(const mesh_ladder *ladder, uint32_t rung) {
    return &ladder->built->detail->rungs[from_root(ladder, rung)];
}

uint64_t ladder_bytes(const mesh_ladder *ladder, uint32_t rung) {
    return ladder->built
               ? built_rung(ladder, rung)->bytes
               : detail_guess(index_of(ladder), mesh_of(ladder), from_root(ladder, rung)).bytes;
}

float ladder_error(const mesh_ladder *ladder, uint32_t rung) {
    return ladder->built ? built_rung(ladder, rung)->convex_error
                         : ladder->guessed_errors[from_root(ladder, rung)];
}

producer *ladder_open(const mesh_ladder *ladder, uint32_t rung, berth_error *error) {
    return detail_open_rung(index_of(ladder), mesh_of(ladder), ladder->built->detail,
                            from_root(ladder, rung), error);
}

static bool spare_is_needed(const mesh_ladder *ladder) {
    return ladder->refused || ladder->too_wide;
}

wish ladder_temper(const mesh_ladder *ladder, wish wish) {
    if (ladder->spare &&
        (ladder->stage == LADDER_FIXED || (!ladder->built && !spare_is_needed(ladder))))
        return (struct wish){0};
    // Building would add to the pressure on memory that asks for less.
    uint32_t finest = ladder->built ? wish.finest : 0;
    if (ladder->spare || ladder->too_wide)
        finest = MAX(finest, 1);
    if (ladder->built && ladder->paged)
        finest = MAX(finest, paging_finest_rung(ladder->built->paging));
    // The root stays, so that the mesh does not blink when it is refused again.
    if (ladder->spare && !spare_is_needed(ladder))
        finest = wish.floor;
    wish.finest = (uint8_t)MIN(finest, wish.floor);
    wish.floor_is_lent = bundle_lends_to(ladder->membership);
    return wish;
}

// ---- Wishes

wish ladder_wish(const model_mesh *mesh, tier tier, float area, float size) {
    return (wish){
        .tier = (uint8_t)tier,
        .priority = floor_priority(tier, tier == TIER_EAGER ? EAGER_AREA : area, mesh->root_bytes),
        .floor = MOST_RUNGS - 1,
        .weight = TYPICAL_ERROR_SHARE * area * size / mesh->diagonal};
}

wish ladder_own_wish(const mesh_ladder *ladder, wish coarse) {
    uint8_t priority = priority_of_gain(coarse.weight * ladder->guessed_errors[DETAIL_GUESSES - 1],
                                        asset_of(ladder)->model->meshes[ladder->mesh].share_bytes);
    return upgrade_wish(coarse.tier, priority, coarse.precedence);
}

// ---- Changes

static void tend_later(mesh_ladder *ladder) {
    if (asset_of(ladder)->stage == ASSET_IN_USE)
        list_append(&asset_of(ladder)->owner->untended, &ladder->tending);
}

static void rebid_later(mesh_ladder *ladder) {
    ladder->rebid = true;
    tend_later(ladder);
}

bool ladder_needs_building(const mesh_ladder *ladder) {
    uint32_t granted = ladder->buffer->resource.bid.granted;
    bool needed = granted && granted != NO_RUNG && (!ladder->spare || spare_is_needed(ladder));
    return ladder->stage == LADDER_GUESSED && !ladder->arrived && !ladder->build &&
           (needed || bundle_awaits(ladder->membership)) && asset_of(ladder)->stage == ASSET_IN_USE;
}

// With room after all, a first build is not worth finishing.
static bool builds_in_vain(const mesh_ladder *ladder) {
    const resource *resource = &ladder->buffer->resource;
    return ladder->build && !ladder->built && !resource->rung && !resource->bid.granted &&
           !bundle_awaits(ladder->membership);
}

const uint32_t *ladder_meshes(const mesh_ladder *ladder, uint32_t *count) {
    *count = 1;
    return ladder->spare ? &ladder->mesh : gpu_buffer_meshes(ladder->buffer, count);
}

static void show(mesh_ladder *ladder) {
    gpu_asset *asset = asset_of(ladder);
    const resource *resource = &ladder->buffer->resource;
    coarse_draw *drawn = &ladder->resident;
    if (!resource->rung)
        *drawn = (coarse_draw){0};
    else if (resource->rung == NO_RUNG)
        *drawn = bundle_root(ladder);
    else if (resource->rung != FORMER_RUNG)
        *drawn = (coarse_draw){resource->slot, built_rung(ladder, resource->rung)->size,
                               built_rung(ladder, resource->rung)->error};
    drawn->granted = resource->bid.granted != NO_RUNG ||
                     (bundle_lends_to(ladder->membership) && bundle_root(ladder).slot);
    drawn->lagging = resource->bid.granted < resource->rung;
    uint32_t count;
    const uint32_t *meshes = ladder_meshes(ladder, &count);
    for (uint32_t i = 0; i < count; i++)
        draws_set_coarse(&asset->draws, meshes[i], *drawn);
}

void ladder_follow_resource(mesh_ladder *ladder) {
    const resource *resource = &ladder->buffer->resource;
    const berth_error *error = resource_error(resource);
    bundle_follow_member(ladder);
    show(ladder);
    if (error && error->code == BERTH_ERROR_UNSUPPORTED && !ladder->too_wide &&
        has_wide_indices(ladder)) {
        ladder->too_wide = true;
        rebid_later(ladder);
    }
    if (ladder->arrived || ladder->unpaged || builds_in_vain(ladder))
        tend_later(ladder);
    builds_follow(&asset_of(ladder)->owner->builds, ladder);
}

void ladder_follow_bundle(mesh_ladder *ladder, bool lending_changed) {
    show(ladder);
    if (lending_changed)
        rebid_later(ladder);
    builds_follow(&asset_of(ladder)->owner->builds, ladder);
}

// With a camera, rounds give the scale of the meshes that it sees.
void ladder_follow_cameras(mesh_ladder *ladder) {
    gpu_asset *asset = asset_of(ladder);
    uint32_t count;
    const uint32_t *meshes = ladder_meshes(ladder, &count);
    for (uint32_t i = 0; i < count; i++)
        if (!asset->owner->viewed || !asset->draws.meshes[meshes[i]].area)
            draws_set_scale(&asset->draws, meshes[i],
                            asset->owner->viewed ? 0 : ladder->eager_size / ladder->diagonal);
}

void ladder_count_refusal(mesh_ladder *ladder, int change) {
    bool needed = spare_is_needed(ladder);
    ladder->refused += (uint32_t)change;
    if (needed != spare_is_needed(ladder))
        rebid_later(ladder);
}

void ladder_set_paged(mesh_ladder *ladder, bool paged) {
    ladder->paged = paged;
    rebid_later(ladder);
}

void ladder_receive(mesh_ladder *ladder, built_rungs *rungs) {
    const berth_host *host = index_of(ladder)->host;
    if (rungs && rungs->detail->rung_count) {
        built_rungs_free(host, ladder->arrived);
        ladder->arrived = rungs;
    } else {
        if (!ladder->built && !ladder->arrived && !(rungs && rungs->stand_in))
            ladder->stage = LADDER_FIXED;
        built_rungs_free(host, rungs);
    }
    tend_later(ladder);
}

static void adopt(mesh_ladder *ladder, engine *engine) {
    built_rungs *old = ladder->built, *rungs = ladder->built = ladder->arrived;
    ladder->arrived = NULL;
    ladder->stage = LADDER_BUILT;
    resource_set_rungs(engine, &ladder->buffer->resource, rungs->steps, rungs->costs,
                       rungs->detail->rung_count + 1);
    built_rungs_free(engine->host, old);
    gpu_buffer_learn_uvs(gpu_mesh_buffer(asset_of(ladder), ladder->mesh, 0),
                         rungs->detail->uv_span);
    if (rungs->paging)
        paging_start(rungs->paging);
}

void ladder_tend(mesh_ladder *ladder) {
    engine *engine = asset_of(ladder)->owner->engine;
    resource *resource = &ladder->buffer->resource;
    if (ladder->unpaged)
        paging_start(ladder->built->paging);
    ladder->unpaged = false;
    if (ladder->arrived && !resource->load)
        adopt(ladder, engine);
    else if (ladder->stage == LADDER_FIXED && resource->desc.rungs > 1)
        resource_set_rungs(engine, resource, ladder->steps, ladder->costs, 1);
    else if (ladder->rebid)
        resource_rebid(engine, resource);
    ladder->rebid = false;
    if (bundle_lends_to(ladder->membership) && resource->rung + 1 == resource->desc.rungs &&
        !resource->load)
        resource_evict(engine, resource, "its root is in a bundle");
    if (builds_in_vain(ladder))
        builds_cancel(ladder->build);
}

bool ladder_leave(mesh_ladder *ladder, int64_t *effort) {
    list_remove(&ladder->tending);
    builds_follow(&asset_of(ladder)->owner->builds, ladder);
    if (ladder->build)
        builds_cancel(ladder->build);
    return !ladder->built || !ladder->built->paging || paging_leave(ladder->built->paging, effort);
}
