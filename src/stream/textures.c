#include "stream/textures.h"

#include "base/arith.h"
#include "profile/profile.h"
#include "residency/texture.h"

#include <math.h>

// A texture is never asked for smaller than COARSE_SIDE, so that distant ones load once, and never
// given smaller than this.
enum {
    TAIL_SIDE = 16
};

// Eager textures load after eager geometry and before anything streamed.
enum {
    PRIORITY_EAGER_TEXTURE = 240
};

// A mesh's texels are not spread evenly over its outline, so it asks for this many levels more.
static const float SHARPNESS = 1;

// Until a mesh is decoded its UVs are taken to span the texture once.
static const float USUAL_UV_SPAN = 1;

static void show_to_user(const stream_texture *texture, texture_use *use) {
    const resource *resource = texture->claim.resource;
    stream_scene *scene = use->scene;
    berth_texture_status *shown = &scene->textures[use - scene->uses];
    scene->resident_textures -= shown->slot != 0;
    *shown = (berth_texture_status){resource->slot, resource->slot ? resource->level : 0,
                                    texture->asked};
    scene->resident_textures += shown->slot != 0;
    scene_count_failure(scene, &use->failed, resource->error);
}

static void show_to_users(const stream_texture *texture) {
    LIST_FOR_EACH (node, &texture->users)
        show_to_user(texture, CONTAINER_OF(node, texture_use, node));
}

static void texture_changed(claim *claim) {
    show_to_users(CONTAINER_OF(claim, stream_texture, claim));
}

static uint8_t level_within(const resource *resource, uint32_t side) {
    uint32_t level = texture_finest_level(resource);
    for (; level + 1 < MIN(resource->levels, MOST_LEVELS); level++) {
        berth_shape shape = texture_shape(resource, level);
        if (MAX(shape.width, shape.height) <= side)
            break;
    }
    return (uint8_t)MIN(level, MOST_LEVELS - 1);
}

static void describe_levels(stream_texture *texture) {
    const resource *resource = texture->claim.resource;
    berth_shape shape = texture_shape(resource, 0);
    texture->side[0] = (float)shape.width;
    texture->side[1] = (float)shape.height;
    texture->finest = level_within(resource, UINT32_MAX);
    texture->asked = texture->coarse = level_within(resource, COARSE_SIDE);
    texture->tail = level_within(resource, TAIL_SIDE);
}

// The pool's texture for an image, which is made if no scene has it yet.
static stream_texture *find_texture(texture_pool *pool, const asset_image *image,
                                    berth_image_desc desc) {
    engine *engine = pool->engine;
    stream_texture *fresh = mem_zalloc(engine->host, sizeof *fresh);
    if (!fresh || !texture_claim(engine, &fresh->claim, image->source, &image->header, desc)) {
        mem_free(engine->host, fresh);
        return NULL;
    }
    for (claim *other = fresh->claim.resource->claims; other; other = other->next) {
        if (other->changed == texture_changed) {
            claim_drop(engine, &fresh->claim, NULL);
            mem_free(engine->host, fresh);
            return CONTAINER_OF(other, stream_texture, claim);
        }
    }
    fresh->claim.changed = texture_changed;
    list_init(&fresh->users);
    list_append(&pool->all, &fresh->node);
    describe_levels(fresh);
    return fresh;
}

void textures_init(texture_pool *pool, engine *engine) {
    pool->engine = engine;
    list_init(&pool->all);
    list_init(&pool->asked);
}

bool textures_join(texture_pool *pool, stream_scene *scene) {
    const asset *asset = scene->asset;
    for (uint32_t i = 0; i < scene->texture_count; i++) {
        const asset_texture *given = &asset->textures.items[i];
        const asset_image *image = &asset->images.items[given->image];
        texture_use *use = &scene->uses[i];
        use->scene = scene;
        if (!image->source) {
            scene_count_failure(scene, &use->failed, image->problem);
            continue;
        }
        berth_image_desc desc = asset_texture_desc(asset, given);
        desc.premultiply = scene->premultiply;
        use->texture = find_texture(pool, image, desc);
        if (!use->texture)
            return false;
        list_append(&use->texture->users, &use->node);
        show_to_user(use->texture, use);
    }
    return true;
}

void textures_make_eager(stream_scene *scene) {
    for (uint32_t i = 0; i < scene->texture_count; i++)
        if (scene->uses[i].texture)
            scene->uses[i].texture->eager_users++;
}

void textures_leave(texture_pool *pool, stream_scene *scene) {
    for (uint32_t i = 0; i < scene->texture_count; i++) {
        stream_texture *texture = scene->uses[i].texture;
        if (!texture)
            continue;
        list_remove(&scene->uses[i].node);
        texture->eager_users -= scene->eager_textures;
        if (!list_empty(&texture->users))
            continue;
        claim_drop(pool->engine, &texture->claim, "its scene was closed");
        list_remove(&texture->node);
        list_remove(&texture->asked_node);
        mem_free(pool->engine->host, texture);
    }
}

static uint64_t cost_at(const texture_pool *pool, stream_texture *texture, uint32_t level) {
    level = MIN(level, texture->tail);
    if (!texture->costs[level])
        texture->costs[level] = resource_cost(pool->engine, texture->claim.resource, level);
    return texture->costs[level];
}

uint64_t textures_eager_bytes(texture_pool *pool, const stream_scene *scene) {
    uint64_t bytes = 0;
    LIST_FOR_EACH (node, &pool->all) {
        stream_texture *texture = CONTAINER_OF(node, stream_texture, node);
        // The scene has just joined, so any use of its own is the last.
        if (texture->eager_users &&
            CONTAINER_OF(texture->users.previous, texture_use, node)->scene != scene)
            bytes += cost_at(pool, texture, texture->finest);
    }
    return bytes;
}

// A texture whose file is bad keeps what it has, but there is no use in planning more for it.
static bool loadable(const stream_texture *texture) {
    return texture &&
           (!texture->claim.resource->error || resource_may_recover(texture->claim.resource));
}

static void ask(texture_pool *pool, stream_texture *texture, uint8_t level, uint8_t size) {
    if (texture->asked_round != pool->round) {
        texture->asked_round = pool->round;
        texture->size = size;
        list_append(&pool->asked, &texture->asked_node);
        pool->tail_bytes += cost_at(pool, texture, texture->tail);
    } else if (level < texture->asking) {
        pool->asked_bytes -= cost_at(pool, texture, texture->asking);
    } else {
        return;
    }
    texture->asking = level;
    pool->asked_bytes += cost_at(pool, texture, level);
}

void textures_begin_round(texture_pool *pool, uint32_t round) {
    pool->round = round;
    pool->tail_bytes = pool->asked_bytes = 0;
    while (list_pop(&pool->asked))
        continue;
    LIST_FOR_EACH (node, &pool->all) {
        stream_texture *texture = CONTAINER_OF(node, stream_texture, node);
        if (texture->eager_users && loadable(texture))
            ask(pool, texture, texture->finest, 0);
    }
    pool->eager_bytes = pool->asked_bytes;
}

static stream_texture *texture_of(const stream_mesh *mesh, const berth_binding *binding) {
    const stream_scene *scene = mesh->scene;
    stream_texture *texture =
        binding->texture < scene->texture_count ? scene->uses[binding->texture].texture : NULL;
    return mesh->size && loadable(texture) ? texture : NULL;
}

uint64_t textures_new_tails(texture_pool *pool, const stream_mesh *mesh) {
    const berth_material *material = mesh_material(mesh);
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < material->binding_count; i++) {
        stream_texture *texture = texture_of(mesh, &material->bindings[i]);
        if (texture && texture->asked_round != pool->round)
            bytes += cost_at(pool, texture, texture->tail);
    }
    return bytes;
}

// The level at which about one texel falls on each pixel of the mesh.
static uint8_t level_for(const stream_mesh *mesh, const berth_binding *binding,
                         const stream_texture *texture) {
    float span[2] = {USUAL_UV_SPAN, USUAL_UV_SPAN};
    for (uint32_t i = 0; i < mesh->buffer_count && binding->uv_set == 0 && !binding->udim; i++)
        for (int axis = 0; axis < 2 && mesh_buffer(mesh, i)->uv_span[0] >= 0; axis++)
            span[axis] = mesh_buffer(mesh, i)->uv_span[axis];
    float texels = 0;
    for (int axis = 0; axis < 2; axis++) {
        const float *row = binding->uv_transform[axis];
        float across = (fabsf(row[0]) * span[0] + fabsf(row[1]) * span[1]) * texture->side[axis];
        texels = MAX(texels, across);
    }
    float octaves = (float)(mesh->size % PRIORITY_SEEN) / (float)PRIORITY_STEPS_PER_OCTAVE;
    float level = log2f(texels * mesh->scene->priority) - octaves - SHARPNESS;
    return level > (float)texture->finest ? (uint8_t)MIN(level, (float)texture->coarse)
                                          : texture->finest;
}

void textures_ask(texture_pool *pool, const stream_mesh *mesh) {
    const berth_material *material = mesh_material(mesh);
    for (uint32_t i = 0; i < material->binding_count; i++) {
        stream_texture *texture = texture_of(mesh, &material->bindings[i]);
        if (texture && (texture->asked_round != pool->round || texture->asking > texture->finest))
            ask(pool, texture, level_for(mesh, &material->bindings[i], texture), mesh->size);
    }
}

// Loops over this round's eager textures, or over its others.
#define FOR_EACH_ASKED(texture, pool, eager)                                              \
    LIST_FOR_EACH (node, &(pool)->asked)                                                  \
        for (stream_texture * (texture) = CONTAINER_OF(node, stream_texture, asked_node); \
             (texture) && ((texture)->eager_users > 0) == (eager); (texture) = NULL)

static uint64_t bytes_at_drop(texture_pool *pool, bool eager, uint32_t drop) {
    uint64_t bytes = 0;
    FOR_EACH_ASKED (texture, pool, eager)
        bytes += cost_at(pool, texture, texture->asking + drop);
    return bytes;
}

// All lose the same number of levels, and then as many as fit get one back: first those that have
// it already, so that a moving camera does not pass the spare room around.
static uint64_t share_evenly(texture_pool *pool, bool eager, uint64_t room, uint32_t least_drop) {
    uint32_t drop = least_drop;
    uint64_t given;
    while ((given = bytes_at_drop(pool, eager, drop)) > room && drop < MOST_LEVELS)
        drop++;
    for (int pass = 0; pass < 2; pass++) {
        FOR_EACH_ASKED (texture, pool, eager) {
            uint8_t level = (uint8_t)MIN(texture->asking + drop, texture->tail);
            uint8_t finer = (uint8_t)MIN(texture->asking + drop - (drop > least_drop), level);
            const claim *claim = &texture->claim;
            bool has_it = claim->wish.need == BERTH_NEED_NOW && claim->wish.level <= finer;
            if (has_it != (pass == 0))
                continue;
            uint64_t more = sat_sub(cost_at(pool, texture, finer), cost_at(pool, texture, level));
            bool fits = given + more <= room;
            texture->level = fits ? finer : level;
            given += fits ? more : 0;
        }
    }
    return given;
}

static wish wish_for(const texture_pool *pool, const stream_texture *texture) {
    // One that nothing asks for any more keeps its tail for as long as there is room.
    if (texture->asked_round != pool->round && texture->claim.resource->resident)
        return (wish){.need = BERTH_NEED_SOON, .level = texture->coarse};
    if (texture->asked_round != pool->round)
        return (wish){0};
    // On screen, it loads after all but the smallest geometry, and a finer level after any first.
    int base = texture->size < PRIORITY_SEEN ? 0 : PRIORITY_SEEN;
    int priority = base + (texture->size - base) / (texture->claim.resource->resident ? 16 : 4);
    return (wish){.need = BERTH_NEED_NOW,
                  .priority = (uint8_t)(texture->eager_users ? PRIORITY_EAGER_TEXTURE : priority),
                  .worth = UINT8_MAX,
                  .level = texture->level,
                  .flexible = true};
}

void textures_share_out(texture_pool *pool, uint64_t room, uint32_t least_drop) {
    uint64_t streamed_tails = bytes_at_drop(pool, false, MOST_LEVELS);
    pool->given_bytes = share_evenly(pool, true, sat_sub(room, streamed_tails), least_drop);
    pool->given_bytes += share_evenly(pool, false, sat_sub(room, pool->given_bytes), least_drop);

    LIST_FOR_EACH (node, &pool->all) {
        stream_texture *texture = CONTAINER_OF(node, stream_texture, node);
        uint8_t asked = texture->asked_round == pool->round ? texture->asking : texture->coarse;
        if (asked != texture->asked) {
            texture->asked = asked;
            show_to_users(texture);
        }
        claim_wish(pool->engine, &texture->claim, wish_for(pool, texture));
    }
}
