// A copy of an asset's draw list with other placements or other materials. Keeping it in step costs
// what has changed.
#pragma once

#include "stream/page_draws.h"

// A mesh's placements as an instance has edited them. An `original` counts them in the model's
// order.
typedef struct edited_mesh {
    uint32_t mesh, shown;
    berth_transform *placements; // those that are shown come first
    uint32_t *nodes, *originals; // beside them
    uint32_t *places, *strays;   // by original; the second from 1, and 0 if it is not edited
} edited_mesh;

typedef struct own_draws {
    // By mesh. Either table may be NULL, as may an entry of the first.
    edited_mesh **meshes;
    const berth_material *const *materials;

    berth_draw *draws;
    uint64_t changes; // of the asset's list, that it has followed
    uint32_t filled;  // draws beyond these are yet to be copied
    page_list pages;
} own_draws;

// Zero it first, and free it even if this fails.
bool own_draws_init(own_draws *own, const model *model);
void own_draws_free(own_draws *own, const berth_host *host);

// The list is then copied anew.
void own_draws_set_materials(own_draws *own, const berth_material *const *materials);

// After a change to what the two tables say of a mesh, but for one within its `placements`.
void own_draws_touch(own_draws *own, const draw_list *list, uint32_t mesh);

// Returns whether it is whole. The effort bounds only the copying of a list that it has never had.
bool own_draws_follow(own_draws *own, const draw_list *list, int64_t *effort);
