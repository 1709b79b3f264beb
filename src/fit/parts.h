// An asset's geometry as the parts that can be coarsened, and their rungs.
#pragma once

#include "derived/store.h"
#include "fit/subject.h"

// How a mesh's placements stretch it, over the asset's diagonal.
typedef struct mesh_scale {
    float largest, squares; // the second is their sum
} mesh_scale;

// Fills in the subject's parts, with their exact bytes and guesses at their rungs.
bool parts_find(subject *self, const asset *asset, const mesh_scale *scales, bool protect,
                berth_error *error);

// Replaces a member's guesses by its true rungs, which may be none. Errors name the file.
bool member_build(member *member, const asset *asset, derived_store *store, berth_error *error);

// The rung that a member has at a rung of its part, which is not the first.
const struct member_rung *member_at(const member *member, uint32_t rung);

// Makes the part's `choice` from its members' rungs. False if memory ran out.
bool part_weigh(part *part, subject *subject);
