// What a host is told of an instance.
#include "base/space.h"
#include "stream/planner.h"

// Not yet 1, since more may turn out to be wanted.
static const float NEARLY_DONE = 0.99F;

static bool surveyed(const stream_planner *planner, const instance *instance) {
    return planner->last_round >= MAX(instance->first_round, planner->viewed_round) &&
           (planner->views.count > 0) == planner->assets.viewed;
}

// Other instances may be keeping its meshes resident.
static bool beyond_unload_radius(const stream_planner *planner, const instance *instance) {
    return instance->terms.unloads && planner->assets.viewed &&
           (!instance->plot.near_round || instance->plot.near_round < planner->last_round);
}

static bool is_shown(const stream_planner *planner, const instance *instance) {
    return instance->copy_count && !beyond_unload_radius(planner, instance);
}

static void refresh(const instance *instance) {
    gpu_asset *asset = instance->asset;
    gpu_asset_refresh(asset);
    if (instance->terms.outfit)
        outfit_refresh(instance->terms.outfit, &asset->draws, asset->owner->textures.changes);
}

static uint32_t texture_count(const instance *instance) {
    const outfit *outfit = instance->terms.outfit;
    return outfit ? outfit->texture_count : (uint32_t)instance->asset->model->asset->textures.count;
}

static float share(uint64_t part, uint64_t whole) {
    return whole ? (float)((double)part / (double)whole) : 1;
}

static float coverage_of(const stream_planner *planner, const instance *instance) {
    const draw_list *draws = &instance->asset->draws;
    if (!surveyed(planner, instance))
        return 0;
    if (!planner->assets.viewed)
        return instance->terms.eager_geometry ? share(draws->count, draws->model->mesh_count) : 1;
    return instance->plot.seen_round >= planner->last_round
               ? share(draws->resident_area, draws->wanted_area)
               : 1;
}

static uint32_t absent_meshes(const stream_planner *planner, const instance *instance) {
    const draw_list *draws = &instance->asset->draws;
    if (!planner->assets.viewed)
        return instance->terms.eager_geometry ? draws->model->mesh_count - draws->count : 0;
    return instance->plot.seen_round >= planner->last_round
               ? (uint32_t)sat_sub(draws->absent, instance->asset->page_draws.rootless_in_view)
               : 0;
}

static float progress_of(const stream_planner *planner, const instance *instance) {
    const gpu_asset *asset = instance->asset;
    bool streams = (!instance->terms.eager_geometry && asset->model->mesh_count) ||
                   (!instance->terms.eager_textures && texture_count(instance));
    if (!surveyed(planner, instance) || (streams && !planner->assets.viewed))
        return 0;
    bool final = !asset->coming_bytes && !asset->unfinished && !asset->busy &&
                 planner->last_round >= MAX(asset->learnt_round, planner->jump_round) &&
                 engine_decided(planner->engine, TIER_EAGER);
    uint64_t wanted_bytes = asset->there_bytes + asset->coming_bytes;
    return final ? 1 : wanted_bytes ? MIN(share(asset->there_bytes, wanted_bytes), NEARLY_DONE) : 0;
}

berth_scene_status stream_status(const stream_planner *planner, const instance *instance) {
    berth_scene_status status = {.state = instance->state,
                                 .error = instance->error,
                                 .reloading = instance->successor != NULL,
                                 .reloads = instance->reloads,
                                 .reload_error = instance->reload_error};
    if (instance->profile.name)
        status.profile = &instance->profile;
    if (instance->state != BERTH_SCENE_OPEN)
        return status;
    const gpu_asset *asset = instance->asset;
    const outfit *outfit = instance->terms.outfit;
    refresh(instance);
    if (is_shown(planner, instance)) {
        status.resident_meshes = asset->draws.count + asset->page_draws.rootless;
        status.reduced_meshes = asset->draws.reduced + asset->page_draws.rootless;
        status.worst_error_pixels =
            MAX(draws_worst_pixels(&asset->draws), asset->page_draws.list.worst_pixels);
    }
    status.absent_meshes = absent_meshes(planner, instance);
    status.error = asset->failures ? &asset->error : NULL;
    status.content = instance_content(instance);
    status.bounds = asset->model->bounds;
    status.meshes = asset->model->mesh_count;
    status.textures = texture_count(instance);
    status.resident_textures = outfit ? outfit->resident_textures : asset->draws.resident_textures;
    status.failures = asset->failures;
    status.coverage = coverage_of(planner, instance);
    status.progress = progress_of(planner, instance);
    return status;
}

berth_draws stream_draws(const stream_planner *planner, const instance *instance) {
    if (!instance || instance->state != BERTH_SCENE_OPEN)
        return (berth_draws){.transform = TRANSFORM_IDENTITY};
    refresh(instance);
    const draw_list *list = &instance->asset->draws;
    own_draws *own = instance_own_draws(instance);
    if (own) {
        own_draws_follow(own, list, &(int64_t){INT64_MAX});
        page_draws_refresh_own(&instance->asset->page_draws, list, own);
    }
    const page_list *paged = own ? &own->pages : &instance->asset->page_draws.list;
    const berth_draw *whole = own ? own->draws : list->draws;
    size_t count = paged->in_use ? paged->draws.count : list->count;
    return (berth_draws){paged->in_use ? paged->draws.items : whole,
                         is_shown(planner, instance) ? count : 0,
                         instance->terms.outfit ? instance->terms.outfit->statuses : list->textures,
                         texture_count(instance),
                         instance->copies[0],
                         instance->copies,
                         instance->copy_count};
}
