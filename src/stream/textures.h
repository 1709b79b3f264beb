// The scenes' textures, each once however many assets use it, and the wishes for them.
#pragma once

#include "residency/texture.h"
#include "stream/interest.h"

#include <berth/scene.h>

// What wishing for a texture needs to know of it.
typedef struct texture_terms {
    float side[2];        // of its first level
    uint8_t coarse, tail; // rungs: the coarsest that is asked for, and the coarsest that is given
    uint64_t tail_bytes;
} texture_terms;

texture_terms texture_terms_of(const resource *resource);

// How some things on screen, or near it, use a texture.
typedef struct texture_need {
    uint8_t tier, precedence;
    float area;      // in pixels, of the largest in that tier
    float sharpness; // the share of the first level's side that is wanted
    float weight;    // as a wish's
} texture_need;

// Of one thing, on which a texel of the first level spans `texel_pixels`. It wants its texels finer
// than pixels by `margin`, a factor that may be INFINITY.
static inline texture_need texture_need_of(tier tier, uint8_t precedence, float area,
                                           float texel_pixels, float margin) {
    // Beyond this many pixels to a texel, a texture is no more in need. From inside a mesh's bounds
    // the figure means little, and would outweigh all else.
    const float most_magnification = 8;
    return (texture_need){(uint8_t)tier, precedence, area,
                          isinf(margin) ? margin : texel_pixels * margin,
                          area * MIN(texel_pixels, most_magnification)};
}

wish texture_wish(const resource *resource, const texture_terms *terms, texture_need need);

// For one that nothing asks for any more: it keeps a coarse level for as long as there is room.
wish texture_kept_wish(const texture_terms *terms);

typedef struct scene_texture {
    interest interest;
    struct scene_textures *owner;
    texture_terms terms;
    texture_need need; // in its interest's round
    struct texture_user *watcher;
    uint32_t users, eager_users;
    uint64_t eager_bytes; // while it has eager users
} scene_texture;

// One asset's use of one.
typedef struct texture_user {
    scene_texture *texture; // NULL if the image could not be read
    supply supply;
    bool eager;
    // Only one user is told of changes, so that a change costs the same however many there are. The
    // others look when `scene_textures.changes` has risen.
    void (*changed)(struct texture_user *user);
} texture_user;

typedef struct scene_textures {
    engine *engine;
    interests interests;
    uint64_t eager_bytes;
    uint64_t changes;
} scene_textures;

void textures_init(scene_textures *textures, engine *engine);

// Set `changed` and `supply.source` first. False if memory ran out.
bool textures_join(scene_textures *textures, texture_user *user, const char *identity,
                   const image_header *header, berth_image_desc desc, compression compression);
void textures_leave(texture_user *user);

void texture_set_eager(texture_user *user, bool eager, uint8_t precedence);

// Wishes for more at once, or adds to what this round asks.
void texture_raise(scene_texture *texture, texture_need need);
void texture_ask(scene_texture *texture, uint32_t round, texture_need need);

// At a round's end, for each whose interest is due.
void texture_conclude(interest *interest, uint32_t round);

berth_texture_status texture_status(const resource *resource, const texture_terms *terms,
                                    uint32_t wanted_rung);
