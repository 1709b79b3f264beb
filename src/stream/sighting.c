#include "stream/sighting.h"

#include "base/prefetch.h"
#include "stream/gpu_asset.h"

enum {
    ASSET_EFFORT = 20,
    MESH_EFFORT = 3,
    BUFFER_EFFORT = 14,
    LADDER_EFFORT = 6,
    TEXTURE_EFFORT = 1,
    COLD_TEXTURE_EFFORT = 25, // for the first mesh to ask
    WISH_EFFORT = 5,          // for a texture that is wished for at once
    RAISING_FACTOR = 2,       // a wish that changes also costs a bid
    FETCH_AHEAD = 8,          // meshes
};

// A diameter must change by this factor to count, so that a trembling camera changes nothing.
static const float CLEAR_CHANGE = 1.4F;

// A mesh's texels are not spread evenly over its outline, so it asks for a level more.
static const float SHARPNESS = 2;

// Until a mesh is decoded its UVs are taken to span the texture once.
static const float USUAL_UV_SPAN = 1;

void sightings_init(sightings *sightings) {
    list_init(&sightings->listed);
    list_init(&sightings->due);
}

bool asset_sightings_init(asset_sightings *sightings, const berth_host *host, uint32_t meshes) {
    return mem_table(host, sightings->of, meshes) && mem_table(host, sightings->listed, meshes);
}

void asset_sightings_free(asset_sightings *sightings, const berth_host *host) {
    mem_free(host, sightings->of);
    mem_free(host, sightings->listed);
}

void sighting_learn_uvs(sighting *sighting, const float span[2]) {
    sighting->uv_span[0] = span[0];
    sighting->uv_span[1] = span[1];
    sighting->knows_uvs = true;
}

static tier tier_of(sight sight) {
    static const tier tiers[] = {
        [SIGHT_EAGER] = TIER_EAGER, [SIGHT_AROUND] = TIER_AROUND, [SIGHT_SEEN] = TIER_FLOORS};
    return tiers[sight];
}

// How many texels of the first level lie across the mesh.
static float texels_across(const sighting *sighting, const berth_binding *binding,
                           const scene_texture *texture) {
    const float *span = sighting->knows_uvs && binding->uv_set == 0 && !binding->udim
                            ? sighting->uv_span
                            : (const float[]){USUAL_UV_SPAN, USUAL_UV_SPAN};
    float texels = 1;
    for (int axis = 0; axis < 2; axis++) {
        const float *row = binding->uv_transform[axis];
        float across = fabsf(row[0]) * span[0] + fabsf(row[1]) * span[1];
        texels = MAX(across * texture->terms.side[axis], texels);
    }
    return texels;
}

typedef enum manner {
    MANNER_ASK,   // for the end of the round
    MANNER_RAISE, // at once
    MANNER_HURRY, // at once, and judged before the floors of smaller things
} manner;

// Each of these returns the effort taken. Only asking needs the round.

static void want_buffer(gpu_buffer *buffer, manner manner, uint32_t round, wish wish) {
    if (manner == MANNER_ASK)
        gpu_buffer_ask(buffer, round, wish);
    else
        gpu_buffer_raise(buffer, wish);
    if (manner == MANNER_HURRY)
        resource_hurry(buffer->owner->owner->engine, &buffer->resource);
}

static int want_buffers(gpu_asset *asset, uint32_t index, manner manner, uint32_t round) {
    const view_of_mesh *view = &asset->sightings.of[index].held;
    const model_mesh *mesh = &asset->model->meshes[index];
    mesh_wishes wishes = gpu_mesh_wishes(asset, index, tier_of(view->sight), view->area, view->size,
                                         view->precedence);
    for (uint32_t i = 0; i < mesh->buffer_count; i++)
        want_buffer(gpu_mesh_buffer(asset, index, i), manner, round, wishes.own);
    if (wishes.spare_buffer)
        want_buffer(wishes.spare_buffer, manner, round, wishes.spare);
    return BUFFER_EFFORT * (int)mesh->buffer_count + (mesh->housing ? LADDER_EFFORT : 0);
}

static int want_material(const gpu_asset *asset, const sighting *sighting,
                         const berth_material *material, manner manner, uint32_t round) {
    const view_of_mesh *view = &sighting->held;
    int effort = 0;
    for (uint32_t i = 0; i < material->binding_count; i++) {
        const berth_binding *binding = &material->bindings[i];
        scene_texture *texture = binding->texture < asset->model->texture_count
                                     ? asset->uses[binding->texture].user.texture
                                     : NULL;
        if (!texture)
            continue;
        bool asks = manner == MANNER_ASK;
        bool warm =
            asks ? texture->interest.round == round : texture->interest.view.wish.tier > TIER_KEPT;
        effort += (warm ? TEXTURE_EFFORT : COLD_TEXTURE_EFFORT) + (asks ? 0 : WISH_EFFORT);
        texture_need need = texture_need_of(
            tier_of(MAX(view->sight, SIGHT_EAGER)), view->precedence, view->texture_area,
            view->detail / texels_across(sighting, binding, texture),
            view->eager_textures ? INFINITY : SHARPNESS);
        if (asks)
            texture_ask(texture, round, need);
        else
            texture_raise(texture, need);
        if (manner == MANNER_HURRY)
            resource_hurry(asset->owner->engine, texture->interest.view.resource);
    }
    return effort;
}

static int want_textures(const gpu_asset *asset, uint32_t mesh, manner manner, uint32_t round) {
    const sighting *sighting = &asset->sightings.of[mesh];
    const view_of_mesh *view = &sighting->held;
    if (!view->eager_textures && (view->sight < SIGHT_EAGER || !(view->detail > 0)))
        return 0;
    int effort =
        wardrobe_plain_is_worn(&asset->wardrobe)
            ? want_material(asset, sighting, model_material(asset->model, mesh), manner, round)
            : 0;
    LIST_FOR_EACH (node, &asset->wardrobe.worn)
        effort += want_material(
            asset, sighting, outfit_material(asset->model, CONTAINER_OF(node, outfit, node), mesh),
            manner, round);
    return effort;
}

static void list_mesh(sightings *sightings, asset_sightings *all, uint32_t mesh) {
    all->of[mesh].listed = true;
    all->listed[all->count++] = mesh;
    if (!list_linked(&all->node))
        list_append(&sightings->listed, &all->node);
}

// Far beyond any tremble: to twice the diameter.
static bool has_grown(const sighting *sighting, const view_of_mesh *view) {
    return view->sight > sighting->held.sight || view->area > 4 * sighting->held.area;
}

static int raise_wishes(gpu_asset *asset, uint32_t mesh, manner manner) {
    sighting *sighting = &asset->sightings.of[mesh];
    sighting->held = sighting->seen;
    sighting->raised = true;
    return RAISING_FACTOR *
           (want_buffers(asset, mesh, manner, 0) + want_textures(asset, mesh, manner, 0));
}

static void add_view(sightings *sightings, gpu_asset *asset, uint32_t mesh, uint32_t round,
                     const view_of_mesh *view, float shown_area) {
    sighting *sighting = &asset->sightings.of[mesh];
    view_of_mesh *seen = &sighting->seen;
    if (sighting->round != round) {
        sighting->round = round;
        sighting->shown_area = shown_area;
        *seen = *view;
        if (!sighting->listed)
            list_mesh(sightings, &asset->sightings, mesh);
    } else {
        sighting->shown_area += shown_area;
        *seen = (view_of_mesh){seen->area + view->area,
                               seen->texture_area + view->texture_area,
                               MAX(seen->detail, view->detail),
                               MAX(seen->size, view->size),
                               MAX(seen->sight, view->sight),
                               MAX(seen->precedence, view->precedence),
                               seen->eager_textures || view->eager_textures};
    }
}

int sighting_note(sightings *sightings, gpu_asset *asset, uint32_t mesh, uint32_t round,
                  const view_of_mesh *view, float shown_area) {
    add_view(sightings, asset, mesh, round, view, shown_area);
    const sighting *sighting = &asset->sightings.of[mesh];
    return has_grown(sighting, &sighting->seen) ? raise_wishes(asset, mesh, MANNER_RAISE) : 0;
}

// It may have asked in this round already, and the round's end must not undo the raise.
int sighting_spot(sightings *sightings, gpu_asset *asset, uint32_t mesh, uint32_t round,
                  const view_of_mesh *view) {
    if (!has_grown(&asset->sightings.of[mesh], view))
        return 0;
    add_view(sightings, asset, mesh, round, view, 0);
    int effort = raise_wishes(asset, mesh, MANNER_HURRY);
    bool shares = asset->model->meshes[mesh].shares_buffers;
    return effort + want_buffers(asset, mesh, MANNER_ASK, shares ? round : EVERY_ROUND) +
           want_textures(asset, mesh, MANNER_ASK, round);
}

// ---- Asking

static float steadied(float seen, float held, float factor) {
    return seen > held * factor || held > seen * factor ? seen : held;
}

// Returns whether that changes what it wants of its buffers.
static bool hold(sighting *sighting, uint32_t round) {
    view_of_mesh seen = sighting->round == round ? sighting->seen : (view_of_mesh){0};
    const view_of_mesh *held = &sighting->held;
    bool fresh = seen.sight != held->sight || sighting->raised;
    if (!fresh) {
        seen.area = steadied(seen.area, held->area, CLEAR_CHANGE * CLEAR_CHANGE);
        seen.texture_area =
            steadied(seen.texture_area, held->texture_area, CLEAR_CHANGE * CLEAR_CHANGE);
        seen.detail = steadied(seen.detail, held->detail, CLEAR_CHANGE);
        seen.size = steadied(seen.size, held->size, CLEAR_CHANGE);
    }
    bool changed = fresh || seen.area != held->area || seen.size != held->size ||
                   seen.precedence != held->precedence;
    sighting->held = seen;
    sighting->raised = false;
    return changed;
}

static int withdraw_from_buffers(gpu_asset *asset, uint32_t index) {
    uint32_t count = asset->model->meshes[index].buffer_count;
    gpu_buffer *spare = gpu_mesh_spare(asset, index);
    for (uint32_t i = 0; i < count; i++)
        interest_withdraw(&asset->owner->buffers, &gpu_mesh_buffer(asset, index, i)->interest);
    if (spare)
        interest_withdraw(&asset->owner->buffers, &spare->interest);
    return BUFFER_EFFORT * (int)count;
}

static int ask(gpu_asset *asset, uint32_t index, uint32_t round) {
    sighting *sighting = &asset->sightings.of[index];
    const model_mesh *mesh = &asset->model->meshes[index];
    bool changed = hold(sighting, round), seen = sighting->held.sight == SIGHT_SEEN;
    draws_set_area(&asset->draws, index, seen ? (uint32_t)MIN(sighting->shown_area, 1e9F) : 0);
    if (mesh->housing && asset->owner->viewed)
        draws_set_scale(&asset->draws, index, seen ? sighting->seen.size / mesh->diagonal : 0);
    sighting->listed = sighting->held.sight != SIGHT_NONE;
    if (!sighting->listed)
        return MESH_EFFORT + (mesh->shares_buffers ? 0 : withdraw_from_buffers(asset, index));
    int effort = MESH_EFFORT + want_textures(asset, index, MANNER_ASK, round);
    if (mesh->shares_buffers)
        return effort + want_buffers(asset, index, MANNER_ASK, round);
    return changed ? effort + want_buffers(asset, index, MANNER_ASK, EVERY_ROUND) : effort;
}

static bool ask_in_asset(gpu_asset *asset, uint32_t round, int64_t *effort) {
    asset_sightings *all = &asset->sightings;
    while (all->asked < all->count) {
        if (*effort <= 0)
            return false;
        if (all->asked + FETCH_AHEAD < all->count) {
            uint32_t later = all->listed[all->asked + FETCH_AHEAD];
            PREFETCH(all->of[later]);
            PREFETCH(asset->model->meshes[later]);
            PREFETCH(asset->draws.meshes[later]);
        }
        uint32_t mesh = all->listed[all->asked];
        *effort -= ask(asset, mesh, round);
        if (all->of[mesh].listed)
            all->asked++;
        else
            all->listed[all->asked] = all->listed[--all->count];
    }
    *effort -= ASSET_EFFORT;
    all->asked = 0;
    return true;
}

void sightings_fall_due(sightings *sightings) {
    // A round may have been cut short in the middle of an asset.
    if (!list_empty(&sightings->due))
        CONTAINER_OF(sightings->due.next, asset_sightings, node)->asked = 0;
    list_splice(&sightings->due, &sightings->listed);
}

bool sightings_ask(sightings *sightings, uint32_t round, int64_t *effort) {
    while (!list_empty(&sightings->due)) {
        gpu_asset *asset = CONTAINER_OF(sightings->due.next, gpu_asset, sightings.node);
        if (!ask_in_asset(asset, round, effort))
            return false;
        list_remove(&asset->sightings.node);
        if (asset->sightings.count)
            list_append(&sightings->listed, &asset->sightings.node);
    }
    return true;
}
