#include "stream/instance.h"

#include "asset/content.h"
#include "base/space.h"
#include "profile/profile.h"

#include <string.h>

// With one radius given, the other lies a little apart, so that a trembling camera loads nothing.
static const float REACH_OF_LOAD_RADIUS = 1.1F, LOAD_RADIUS_OF_REACH = 0.98F;

static const berth_error unrecorded = {BERTH_ERROR_MEMORY, "out of memory"};

instance *instance_create(const berth_host *host, const char *path, const berth_scene_desc *desc) {
    scene_spec *spec = spec_create(host, path, desc, sizeof(instance));
    if (!spec)
        return NULL;
    instance *made = spec_block(spec);
    float priority = plain_priority(desc->priority);
    float load = MAX(desc->load_radius, 0), unload = MAX(desc->unload_radius, 0);
    *made = (instance){
        .state = BERTH_SCENE_OPENING,
        .preset = desc->preset,
        .preload = desc->preload,
        .priority = priority,
        .load_radius = load > 0 ? load : unload * LOAD_RADIUS_OF_REACH,
        .reach = unload > 0 ? MAX(unload, load) : load * REACH_OF_LOAD_RADIUS,
        .terms = {.bounded = load > 0 || unload > 0,
                  .unloads = unload > 0,
                  .precedence = precedence_of(priority)},
        .copies = &made->only,
        .copy_count = 1,
        .copy_capacity = 1,
        .only = TRANSFORM_IDENTITY,
        .spec = spec_hold(spec),
        .home = spec,
    };
    return made;
}

static void forget_error(const berth_host *host, const berth_error **error) {
    if (*error != &unrecorded)
        mem_free(host, *error);
    *error = NULL;
}

static void destroy_edits(void *edits) {
    edits_free(edits);
}

void instance_destroy(const berth_host *host, instance *instance) {
    list_remove(&instance->waiting);
    if (instance->state == BERTH_SCENE_OPEN)
        gpu_asset_count(instance->asset, instance->terms, -1);
    if (instance->predecessor) {
        instance->predecessor->successor = NULL;
        list_remove(&instance->predecessor->reloading);
    }
    if (instance->edits && edits_are_heavy(instance->asset->model))
        task_dispose(instance->asset->owner->engine, destroy_edits, instance->edits);
    else
        edits_free(instance->edits);
    gpu_asset_release(instance->asset);
    forget_error(host, &instance->error);
    forget_error(host, &instance->reload_error);
    spec_release(host, instance->spec);
    if (instance->copies != &instance->only)
        mem_free(host, instance->copies);
    spec_release(host, instance->home);
}

void instance_adopt(instance *instance, gpu_asset *asset) {
    instance->opening = NULL;
    instance->asset = asset;
    gpu_asset_await(asset, &instance->waiting);
}

void instance_fail(const berth_host *host, instance *instance, const berth_error *error) {
    berth_error *copy = mem_alloc(host, sizeof *copy);
    if (copy) {
        *copy = *error;
        if (instance->asset)
            error_name(copy, instance->asset->model->profile->name);
    }
    list_remove(&instance->waiting);
    instance->opening = NULL;
    instance->state = BERTH_SCENE_FAILED;
    instance->error = copy ? copy : &unrecorded;
    log_line(host, BERTH_LOG_WARNING, "%s", instance->error->message);
}

// What a successor need not find room beside, since it takes its place.
static uint64_t replaced_bytes(const instance *next) {
    const instance *old = next->predecessor;
    if (!old || old->state != BERTH_SCENE_OPEN || old->asset == next->asset)
        return 0;
    return sat_add(old->terms.eager_geometry ? old->profile.geometry_bytes : 0,
                   old->terms.eager_textures ? old->profile.texture_bytes : 0);
}

void instance_route(instance *instance) {
    gpu_asset *asset = instance->asset;
    const engine *engine = asset->owner->engine;
    uint64_t budget = engine->ledger.budget,
             taken_bytes = sat_sub(gpu_asset_others_bytes(asset), replaced_bytes(instance));
    berth_profile *profile = &instance->profile;
    outfit *outfit = instance->terms.outfit =
        wardrobe_find(&asset->wardrobe, &instance->spec->desc);
    *profile = outfit ? *outfit->profile : *asset->model->profile;
    profile_route(profile,
                  &(berth_profile_desc){MAX(budget, 1), engine->desc.gpu.target, instance->preset,
                                        engine->desc.rules},
                  taken_bytes);
    profile_log(engine->host, profile);

    uint64_t bytes = sat_add(profile->geometry_bytes, profile->texture_bytes);
    if (instance->preset == BERTH_PRESET_FULL_LOAD && sat_add(bytes, taken_bytes) > budget) {
        berth_error error;
        error_set(&error, BERTH_ERROR_CANNOT_FIT,
                  "a full load takes %.1f MiB, but the budget leaves %.1f MiB; let it stream",
                  (double)bytes / BERTH_MIB, (double)sat_sub(budget, taken_bytes) / BERTH_MIB);
        instance_fail(engine->host, instance, &error);
        return;
    }
    // No camera ever looks at a lone image.
    bool lone = asset->model->asset->lone_image, whole = instance->preload || lone;
    instance->terms.bounded &= !lone;
    instance->terms.eager_geometry = whole || !profile->policy.stream_geometry;
    instance->terms.eager_textures = whole || !profile->policy.stream_textures;
    instance->state = BERTH_SCENE_OPEN;
    instance->first_round = asset->owner->next_round;
    list_remove(&instance->waiting);
    gpu_asset_count(asset, instance->terms, 1);
}

placing instance_place(const berth_host *host, instance *instance, const berth_transform *copies,
                       uint32_t count) {
    size_t size = count * sizeof *copies;
    if (count == instance->copy_count &&
        (!count || memcmp((const char *)copies, (const char *)instance->copies, size) == 0))
        return PLACING_SAME;
    if (count > instance->copy_capacity) {
        uint32_t capacity = MAX(count, instance->copy_capacity / 2 * 3);
        berth_transform *grown = mem_alloc(host, (uint64_t)capacity * sizeof *grown);
        if (!grown)
            return PLACING_NO_MEMORY;
        if (instance->copies != &instance->only)
            mem_free(host, instance->copies);
        instance->copies = grown;
        instance->copy_capacity = capacity;
    }
    // A host may hand back some of the transforms that it was given.
    if (count)
        memmove(instance->copies, copies, size);
    instance->copy_count = count;
    return PLACING_MOVED;
}

const berth_content *instance_content(const instance *instance) {
    const asset_content *content =
        instance->state == BERTH_SCENE_OPEN ? instance->asset->model->asset->content : NULL;
    if (content && instance->terms.outfit)
        content = &instance->terms.outfit->content;
    return content ? &content->view : NULL;
}

own_draws *instance_own_draws(const instance *instance) {
    return instance->edits          ? &instance->edits->draws
           : instance->terms.outfit ? &instance->terms.outfit->draws
                                    : NULL;
}

static bool begin_editing(instance *instance) {
    if (instance->edits)
        return true;
    instance->edits = edits_take(&instance->asset->spare_edits, instance->asset->model);
    if (instance->edits && instance->terms.outfit)
        own_draws_set_materials(&instance->edits->draws, instance->terms.outfit->materials);
    return instance->edits != NULL;
}

editing instance_edit(instance *instance, const node_edit *edit) {
    return begin_editing(instance) ? edits_set(instance->edits, &instance->asset->draws, edit)
                                   : EDITING_NO_MEMORY;
}

editing instance_carry_edits(instance *scene, int64_t *effort) {
    instance *next = scene->successor;
    if (edits_carried(scene->edits))
        return EDITING_SAME;
    next->first_round = next->asset->owner->next_round;
    return begin_editing(next) ? edits_carry(scene->edits, next->edits, &next->asset->draws, effort)
                               : EDITING_NO_MEMORY;
}

void instance_set_successor(instance *scene, instance *next) {
    scene->successor = next;
    next->predecessor = scene;
    edits_carry_anew(scene->edits);
}

void instance_refuse_successor(const berth_host *host, instance *scene, const berth_error *cause) {
    forget_error(host, &scene->reload_error);
    berth_error *copy = mem_alloc(host, sizeof *copy);
    scene->reload_error = copy ? memcpy(copy, cause, sizeof *copy) : &unrecorded;
    log_line(host, BERTH_LOG_WARNING, "not reloaded: %s", cause->message);
}

#define TRADE(type, member)           \
    do {                              \
        type kept = scene->member;    \
        scene->member = next->member; \
        next->member = kept;          \
    } while (0)

void instance_take_over(const berth_host *host, instance *scene) {
    instance *next = scene->successor;
    forget_error(host, &scene->error);
    forget_error(host, &scene->reload_error);
    bool same = instance_is_like(scene, next);
    scene->reloads += !same;
    scene->profile = next->profile;
    scene->first_round = next->first_round;
    TRADE(berth_scene_state, state);
    TRADE(gpu_asset *, asset);
    TRADE(terms, terms);
    if (!same)
        TRADE(edits *, edits);
    TRADE(scene_spec *, spec);
}
