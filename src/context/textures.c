// The host's own streamed textures, which it wants by their size on screen.
#include "context/context.h"

#include <berth/texture.h>

#include <string.h>

// A size must fall by this factor before less is wanted, so that one that trembles loads nothing.
static const float CLEAR_FALL = 1.4F;

// Beyond any screen.
static const float MOST_PIXELS = 1 << 20;

enum {
    REVIEWS_PER_UPDATE = 64
};

static const berth_error unrecorded = {BERTH_ERROR_MEMORY, "out of memory"};

typedef struct host_texture {
    berth_scene_state state;
    berth_texture_desc desc;
    float pixels;
    probe probe;
    supply supply;
    claim claim;
    texture_terms terms;
    berth_error error;
    uint64_t handle;
    struct host_texture *successor; // which loads its file again, and then takes its handle
    list_node reloading;
    char path[];
} host_texture;

static void state_wish(host_texture *texture) {
    const texture_terms *terms = &texture->terms;
    float priority = plain_priority(texture->desc.priority), size = texture->pixels * priority;
    texture_need need = texture_need_of(TIER_FLOORS, precedence_of(priority), size * size,
                                        texture->pixels / MAX(terms->side[0], terms->side[1]), 1);
    claim_wish(texture->probe.engine, &texture->claim,
               size > 0 ? texture_wish(texture->claim.resource, terms, need)
                        : texture_kept_wish(terms));
}

static void free_texture(host_texture *texture) {
    engine *engine = texture->probe.engine;
    if (texture->claim.resource)
        texture_withdraw(texture->claim.resource, &texture->supply);
    claim_drop(engine, &texture->claim, "closed");
    source_release(texture->supply.source);
    mem_free(engine->host, texture);
}

static void report(host_texture *texture, const berth_error *error) {
    if (error && !texture->error.code)
        log_line(texture->probe.engine->host, BERTH_LOG_WARNING, "%s", error->message);
    if (error)
        texture->error = *error;
    else
        texture->error.code = BERTH_OK;
}

static void texture_changed(claim *claim) {
    report(CONTAINER_OF(claim, host_texture, claim), resource_error(claim->resource));
}

static void probed(probe *probe, source *found, const berth_error *error) {
    host_texture *texture = CONTAINER_OF(probe, host_texture, probe);
    texture->supply.source = found;
    if (texture->state == BERTH_SCENE_CLOSED) {
        free_texture(texture);
        return;
    }
    const berth_texture_desc *given = &texture->desc;
    berth_image_desc desc = {.usage = given->usage,
                             .alpha_cutoff = given->alpha_cutoff,
                             .premultiply = given->premultiply,
                             .file_colors = given->file_colors,
                             .keep_depth = given->keep_depth,
                             .keep_grey = given->keep_grey};
    resource *resource =
        found ? texture_find(probe->engine, source_key(found), &texture->supply, &probe->header,
                             desc, (compression){given->compress, given->nearest})
              : NULL;
    texture->state = resource ? BERTH_SCENE_OPEN : BERTH_SCENE_FAILED;
    if (!resource) {
        report(texture, OR_DEFAULT(error, &unrecorded));
        return;
    }
    claim_attach(&texture->claim, resource);
    texture_changed(&texture->claim);
    texture->terms = texture_terms_of(resource);
    state_wish(texture);
}

// NULL if memory ran out.
static host_texture *start_texture(berth_context *context, const char *path,
                                   const berth_texture_desc *desc) {
    engine *engine = &context->engine;
    size_t path_size = strlen(path) + 1;
    host_texture *made = mem_zalloc(engine->host, sizeof *made + path_size);
    if (!made)
        return NULL;
    made->state = BERTH_SCENE_OPENING;
    made->desc = *desc;
    made->probe = (probe){engine, context->files, memcpy(made->path, path, path_size), probed};
    made->claim.changed = texture_changed;
    if (!probe_start(&made->probe, BERTH_NEED_NOW, precedence_of(plain_priority(desc->priority)))) {
        free_texture(made);
        return NULL;
    }
    workers_kick(engine->workers);
    context_wake(context);
    return made;
}

static void close_texture(host_texture *texture);

// The caller takes the successor, if there is one.
static host_texture *end_reload(host_texture *texture) {
    host_texture *next = texture->successor;
    texture->successor = NULL;
    list_remove(&texture->reloading);
    return next;
}

berth_texture berth_texture_open(berth_context *context, const char *path,
                                 const berth_texture_desc *desc) {
    host_texture *made =
        start_texture(context, OR_DEFAULT(path, ""), desc ? desc : &(berth_texture_desc){0});
    if (!made)
        return (berth_texture){0};
    uint64_t id = made->handle = handle_add(context->engine.host, &context->textures, made);
    if (!id)
        close_texture(made);
    return (berth_texture){id};
}

static void set_pixels(host_texture *texture, float pixels) {
    texture->pixels = pixels;
    if (texture->state == BERTH_SCENE_OPEN)
        state_wish(texture);
}

static berth_texture_status status_of(const host_texture *texture) {
    return texture->state == BERTH_SCENE_OPEN
               ? texture_status(texture->claim.resource, &texture->terms,
                                texture->claim.wish.finest)
               : (berth_texture_status){0};
}

bool berth_texture_reload(berth_context *context, berth_texture texture) {
    host_texture *found = context_find(context, &context->textures, texture.id, __func__);
    host_texture *next = found ? start_texture(context, found->path, &found->desc) : NULL;
    if (!next)
        return false;
    close_texture(end_reload(found));
    next->handle = found->handle;
    next->pixels = found->pixels;
    found->successor = next;
    list_append(&context->reloading_textures, &found->reloading);
    context_wake(context);
    return true;
}

// Once the engine has settled, the new has all that it will get beside the old.
static bool has_caught_up(const engine *engine, const host_texture *texture) {
    berth_texture_status old = status_of(texture), new = status_of(texture->successor);
    return !old.slot || (new.slot &&new.level <= MAX(old.level, new.wanted_level)) ||
           engine_settled(engine);
}

void textures_review_reloads(berth_context *context) {
    list_node *all = &context->reloading_textures, *node = all->next;
    for (int i = 0; i < REVIEWS_PER_UPDATE && node != all; i++) {
        host_texture *texture = CONTAINER_OF(node, host_texture, reloading),
                     *next = texture->successor;
        node = node->next;
        if (next->error.code) {
            texture->error = next->error;
            close_texture(end_reload(texture));
        } else if (next->state == BERTH_SCENE_OPEN && has_caught_up(&context->engine, texture)) {
            handle_replace(&context->textures, texture->handle, end_reload(texture));
            close_texture(texture);
        }
    }
}

void berth_texture_want(berth_context *context, berth_texture texture, float pixels) {
    host_texture *found = context_find(context, &context->textures, texture.id, __func__);
    if (found && !(pixels >= 0))
        context_misused(context, __func__, "the size is negative or not a number");
    if (!found || !(pixels >= 0) ||
        (pixels <= found->pixels && pixels * CLEAR_FALL > found->pixels))
        return;
    set_pixels(found, MIN(pixels, MOST_PIXELS));
    if (found->successor)
        set_pixels(found->successor, found->pixels);
    context_wake(context);
}

berth_texture_info berth_texture_query(berth_context *context, berth_texture texture) {
    const host_texture *found = handle_find(&context->textures, texture.id);
    berth_texture_info info = {found ? found->state : BERTH_SCENE_CLOSED};
    info.reloading = found && found->successor;
    if (found && found->error.code)
        info.error = &found->error;
    if (info.state == BERTH_SCENE_OPEN) {
        info.status = status_of(found);
        info.shape = texture_shape(found->claim.resource, 0);
    }
    return info;
}

static void close_texture(host_texture *texture) {
    if (!texture)
        return;
    close_texture(end_reload(texture));
    texture->state = BERTH_SCENE_CLOSED;
    if (probe_cancel(&texture->probe))
        free_texture(texture);
}

void berth_texture_close(berth_context *context, berth_texture texture) {
    if (context_find(context, &context->textures, texture.id, __func__))
        close_texture(handle_remove(&context->textures, texture.id));
    context_wake(context);
}

void textures_close(berth_context *context) {
    for (size_t i = 0; i < context->textures.entries.count; i++)
        close_texture(context->textures.entries.items[i].object);
    array_free(context->engine.host, &context->textures.entries);
}
