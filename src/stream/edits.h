// What one instance has changed of its asset's nodes. The asset stays as it is: a mesh gets
// placements of the instance's own when the first of them is edited, and an edited placement leaves
// the asset's tree for a plain list.
#pragma once

#include "stream/own_draws.h"

// All that a host has said of one node.
typedef struct node_edit {
    uint32_t node;
    bool moved, hidden, bounded;
    berth_transform local; // if it is moved
    berth_box bounds;      // if it is bounded: of what it draws, in the scene
} node_edit;

// An edited placement, as a camera is to see it.
typedef struct stray {
    tree_item item; // its id is the mesh
    berth_transform placement;
    bool visible;
} stray;

typedef struct edits {
    const berth_host *host;
    const model *model;
    ARRAY(node_edit) nodes;
    uint32_t *edit_of; // by node, from 1
    ARRAY(edited_mesh *) meshes;
    ARRAY(stray) strays;
    ARRAY(struct ancestor) path; // from a root to the node that is being edited
    berth_box bounds;            // of the asset, and of wherever a stray has been
    float largest_radius;        // likewise
    own_draws draws;

    // Of a reload: the edits that the successor has been given, and the node that the last has got
    // to.
    uint32_t carried, carrying;
} edits;

// Edits that a worker has made for the next instance that needs any, or NULL.
typedef edits *_Atomic spare_edits;

// For a model that has content: the spare, or else new ones. NULL if memory ran out.
edits *edits_take(spare_edits *spare, const model *model);
void edits_free(edits *edits); // takes NULL; on any thread, also after the model is freed

// Whether making or freeing a model's edits, or its first edit of a mesh, could hold up a frame.
bool edits_are_heavy(const model *model);

// On a worker: makes a spare for such a model, with that work done. False if memory ran out.
bool edits_stock(spare_edits *spare, const model *model);

// Takes NULL.
node_edit edits_get(const edits *edits, uint32_t node);

typedef enum editing {
    EDITING_SAME,
    EDITING_CHANGED,
    EDITING_GREW,      // `bounds` or `largest_radius` did too
    EDITING_NO_MEMORY, // it may be half done; the same edit again finishes it
} editing;

// It costs the node's ancestors, and its descendants with their placements.
editing edits_set(edits *edits, const draw_list *list, const node_edit *edit);

// Whether an item of the model's tree has become a stray.
bool edits_replace(const edits *edits, uint32_t item);

// Gives `to` the edits of `from`, as far as the effort goes, for the nodes that its model still
// has. edits_carried then says whether that is all.
editing edits_carry(edits *from, edits *to, const draw_list *list, int64_t *effort);

static inline bool edits_carried(const edits *from) {
    return !from || (from->carried == from->nodes.count && from->carrying == ASSET_NONE);
}

// For another successor. Takes NULL.
void edits_carry_anew(edits *from);

// Numbers change when a file does, so a node is known by its name, if it has one. ASSET_NONE if it
// is gone.
uint32_t edits_same_node(const berth_content *old, uint32_t node, const berth_content *new);
