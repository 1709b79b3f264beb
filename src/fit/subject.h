// What a fit knows of one asset, once that has been closed again.
#pragma once

#include "asset/asset.h"
#include "fit/choice.h"
#include "fit/coverage.h"
#include "fit/loss.h"

#include <berth/fit.h>

// Equal for textures that are one, in whichever assets. It has no padding.
typedef struct texture_key {
    uint64_t likeness;
    uint32_t usage;
    float alpha_cutoff;
    uint32_t lone; // a cooked picture is never one with a cooked model's texture
    uint32_t copy; // among equal ones in its asset, which stay apart
} texture_key;

// A way to hold a texture.
typedef struct texture_form {
    uint64_t bytes;
    uint8_t level;
    uint8_t format; // as in berth_image_desc
} texture_form;

typedef struct subject_texture {
    texture_key key;
    const char *name;
    uint32_t image;
    uint64_t texels;     // of its file's largest level
    berth_shape shape;   // of the first form
    texture_form *forms; // the first is the texture as it is
    uint32_t form_count;
    extent extent;
    coverage coverage;
    bool delicate, protect;
    choice *choice; // among its forms, and shared with its equals; set by sharing.c
} subject_texture;

// One geometry, which meshes of several materials may draw.
typedef struct member {
    uint32_t mesh; // the first of them
    extent extent;
    uint64_t triangles;
    struct member_rung {
        uint64_t bytes, triangles;
        float error;
    } * rungs; // from the finest that is coarser than its own; from mem_alloc
    uint32_t rung_count;
} member;

// The meshes that buffers link. Those go only when none is needed, so the members go down their
// rungs together.
typedef struct part {
    const char *name;
    uint64_t bytes;
    member *members; // none if it stays as it is
    uint32_t member_count, mesh_count;
    bool built;    // otherwise the members' rungs are guesses
    choice choice; // among its own bytes, and each member's rung 1, 2 and so on
} part;

typedef struct subject {
    arena arena;
    const berth_error *error; // NULL unless it could not be read
    float diagonal;           // 0 for a picture
    float pixels;             // across; set by fit.c for all but pictures
    subject_texture *textures;
    part *parts;
    uint32_t *mesh_parts; // beside the asset's meshes
    uint32_t texture_count, part_count, mesh_count;
} subject;

// `arena.host` must be set. Errors name the file.
bool subject_measure(subject *self, const asset *asset, const berth_fit_input *input,
                     const berth_profile_desc *desc, berth_error *error);

// Leaves it empty, but for its host.
void subject_free(subject *self);
