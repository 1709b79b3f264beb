#include "stream/textures.h"

#include "profile/profile.h"

// A texture is never asked for smaller than COARSE_SIDE, so that distant ones load once, and never
// given smaller than this.
enum {
    TAIL_SIDE = 16
};

// Eager textures are ranked as if each were drawn this many pixels across, so they lose detail down
// to one size.
static const float EAGER_PIXELS = 1024;

texture_terms texture_terms_of(const resource *resource) {
    berth_shape shape = texture_shape(resource, 0);
    uint32_t tail = texture_rung_within(resource, TAIL_SIDE);
    tail += rung_is_lossy(resource, tail + 1);
    return (texture_terms){{(float)shape.width, (float)shape.height},
                           (uint8_t)texture_rung_within(resource, COARSE_SIDE),
                           (uint8_t)tail,
                           berth_shape_bytes(texture_shape(resource, tail))};
}

wish texture_wish(const resource *resource, const texture_terms *terms, texture_need need) {
    float level = -log2f(need.sharpness);
    uint32_t rung =
        texture_rung_at(resource, level > 0 ? (uint32_t)MIN(level, (float)MOST_RUNGS) : 0);
    return (wish){.tier = need.tier,
                  .priority = floor_priority(need.tier, need.area, terms->tail_bytes),
                  .floor = terms->tail,
                  .finest = (uint8_t)MIN(rung, terms->coarse),
                  .precedence = need.precedence,
                  .weight = need.weight};
}

wish texture_kept_wish(const texture_terms *terms) {
    return (wish){TIER_KEPT, PRIORITIES / 2, terms->coarse, terms->coarse, USUAL_PRECEDENCE};
}

berth_texture_status texture_status(const resource *resource, const texture_terms *terms,
                                    uint32_t wanted_rung) {
    return (berth_texture_status){
        resource->slot, resource->slot ? rung_level(resource, resource->rung) : 0,
        rung_level(resource, MIN(wanted_rung, terms->coarse)),
        resource->slot ? texture_shape(resource, resource->rung).format : BERTH_FORMAT_RGBA8};
}

// ---- Sharing

static void note_change(scene_texture *texture) {
    texture->owner->changes++;
    if (texture->watcher)
        texture->watcher->changed(texture->watcher);
}

static void texture_changed(claim *claim) {
    note_change(CONTAINER_OF(claim, scene_texture, interest.view));
}

void textures_init(scene_textures *textures, engine *engine) {
    textures->engine = engine;
    interests_init(&textures->interests);
}

static scene_texture *texture_claiming(const resource *resource) {
    LIST_FOR_EACH (node, &resource->claims)
        if (CONTAINER_OF(node, claim, node)->changed == texture_changed)
            return CONTAINER_OF(node, scene_texture, interest.view.node);
    return NULL;
}

bool textures_join(scene_textures *textures, texture_user *user, const char *identity,
                   const image_header *header, berth_image_desc desc, compression compression) {
    engine *engine = textures->engine;
    scene_texture *fresh = mem_zalloc(engine->host, sizeof *fresh);
    resource *resource =
        fresh ? texture_find(engine, identity, &user->supply, header, desc, compression) : NULL;
    user->texture = resource ? texture_claiming(resource) : NULL;
    if (!resource || user->texture) {
        mem_free(engine->host, fresh);
    } else {
        *fresh = (scene_texture){.interest.view.changed = texture_changed,
                                 .owner = textures,
                                 .terms = texture_terms_of(resource),
                                 .watcher = user};
        interest_attach(&fresh->interest, resource);
        user->texture = fresh;
    }
    if (user->texture)
        user->texture->users++;
    return user->texture != NULL;
}

void textures_leave(texture_user *user) {
    scene_texture *texture = user->texture;
    if (!texture)
        return;
    engine *engine = texture->owner->engine;
    if (texture->watcher == user)
        texture->watcher = NULL;
    texture_set_eager(user, false, 0);
    texture_withdraw(texture->interest.view.resource, &user->supply);
    user->texture = NULL;
    if (--texture->users)
        return;
    interest_drop(engine, &texture->interest);
    mem_free(engine->host, texture);
}

// ---- Wishing

void texture_set_eager(texture_user *user, bool eager, uint8_t precedence) {
    scene_texture *texture = user->texture;
    scene_textures *owner = texture->owner;
    claim *claim = &texture->interest.eager;
    texture->eager_users += (uint32_t)eager - user->eager;
    user->eager = eager;
    wish wish = {0};
    if (texture->eager_users) {
        float side = MAX(texture->terms.side[0], texture->terms.side[1]);
        wish = texture_wish(claim->resource, &texture->terms,
                            texture_need_of(TIER_EAGER, MAX(precedence, claim->wish.precedence),
                                            EAGER_AREA, EAGER_PIXELS / side, INFINITY));
    }
    if (wish.tier == claim->wish.tier && wish.precedence == claim->wish.precedence)
        return;
    owner->eager_bytes -= texture->eager_bytes;
    texture->eager_bytes =
        wish.tier ? berth_shape_bytes(texture_shape(claim->resource, wish.finest)) : 0;
    owner->eager_bytes += texture->eager_bytes;
    claim_wish(owner->engine, claim, wish);
    note_change(texture);
}

void texture_raise(scene_texture *texture, texture_need need) {
    interest *interest = &texture->interest;
    interest_raise(texture->owner->engine, &texture->owner->interests, interest,
                   texture_wish(interest->view.resource, &texture->terms, need));
    if (interest->view.resource->bid.outdated)
        note_change(texture);
}

static texture_need both_needs(texture_need a, texture_need b) {
    texture_need both = a.tier > b.tier || (a.tier == b.tier && a.area > b.area) ? a : b;
    both.precedence = MAX(a.precedence, b.precedence);
    both.sharpness = MAX(a.sharpness, b.sharpness);
    both.weight = a.weight + b.weight;
    return both;
}

void texture_ask(scene_texture *texture, uint32_t round, texture_need need) {
    bool first = interest_note_round(&texture->owner->interests, &texture->interest, round);
    texture->need = first ? need : both_needs(texture->need, need);
}

void texture_conclude(interest *interest, uint32_t round) {
    scene_texture *texture = CONTAINER_OF(interest, scene_texture, interest);
    scene_textures *owner = texture->owner;
    if (interest_is_asked(interest, round))
        interest_state(owner->engine, &owner->interests, interest,
                       texture_wish(interest->view.resource, &texture->terms, texture->need));
    else
        claim_wish(owner->engine, &interest->view, texture_kept_wish(&texture->terms));
    if (interest->view.resource->bid.outdated)
        note_change(texture);
}
