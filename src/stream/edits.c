#include "stream/edits.h"

#include "asset/content.h"
#include "base/arith.h"
#include "base/space.h"

#include <stdatomic.h>
#include <string.h>

enum {
    HEAVY_MODEL = 1024, // meshes, nodes and placements
    HEAVY_MESH = 256,   // placements
    // In the units of a planner's effort.
    EDIT_EFFORT = 30,
    NODE_EFFORT = 5,
    PLACEMENT_EFFORT = 20,
};

// A node with all that its ancestors make of it.
typedef struct ancestor {
    berth_transform world;
    uint32_t node;
    bool moved, hidden;
} ancestor;

static const berth_content *content_in(const edits *edits) {
    return &edits->model->asset->content->view;
}

static edits *create(const model *model) {
    const berth_host *host = model->asset->host;
    edits *made = mem_alloc(host, sizeof *made);
    if (!made)
        return NULL;
    *made =
        (edits){host,
                model,
                .bounds = model->bounds,
                .largest_radius = model->tree.node_count ? model->tree.nodes[0].largest_radius : 0,
                .draws.meshes = mem_zalloc(host, (uint64_t)model->mesh_count * sizeof(void *)),
                .carrying = ASSET_NONE};
    if (made->draws.meshes && own_draws_init(&made->draws, model) &&
        mem_table(host, made->edit_of, content_in(made)->node_count))
        return made;
    edits_free(made);
    return NULL;
}

edits *edits_take(spare_edits *spare, const model *model) {
    edits *taken = atomic_exchange(spare, NULL);
    return taken ? taken : create(model);
}

void edits_free(edits *edits) {
    if (!edits)
        return;
    const berth_host *host = edits->host;
    for (size_t i = 0; i < edits->meshes.count; i++)
        mem_free(host, edits->meshes.items[i]);
    own_draws_free(&edits->draws, host);
    const void *blocks[] = {edits->nodes.items,
                            edits->edit_of,
                            (const void *)edits->draws.meshes,
                            (const void *)edits->meshes.items,
                            edits->strays.items,
                            edits->path.items,
                            edits};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        mem_free(host, blocks[i]);
}

// NULL if nothing was ever said of the node.
static node_edit *find_edit(const edits *edits, uint32_t node) {
    return edits && edits->edit_of[node] ? &edits->nodes.items[edits->edit_of[node] - 1] : NULL;
}

node_edit edits_get(const edits *edits, uint32_t node) {
    const node_edit *found = find_edit(edits, node);
    return found ? *found : (node_edit){node};
}

// ---- Placements

// Its tables follow it.
static edited_mesh *own_mesh(edits *edits, uint32_t mesh) {
    if (edits->draws.meshes[mesh])
        return edits->draws.meshes[mesh];
    const model *model = edits->model;
    uint32_t first = model->placement_starts[mesh],
             count = model->placement_starts[mesh + 1] - first;
    edited_mesh *own =
        mem_alloc(edits->host,
                  sizeof *own + count * (uint64_t)(sizeof(berth_transform) + 4 * sizeof(uint32_t)));
    if (!own || !array_push(edits->host, &edits->meshes, own)) {
        mem_free(edits->host, own);
        return NULL;
    }
    berth_transform *placements = (berth_transform *)(own + 1);
    uint32_t *numbers = (uint32_t *)(placements + count);
    *own = (edited_mesh){mesh,
                         count,
                         placements,
                         numbers,
                         numbers + count,
                         numbers + (size_t)2 * count,
                         numbers + (size_t)3 * count};
    memcpy(placements, model->placements + first, count * sizeof *placements);
    memcpy(own->nodes, model->placement_nodes + first, count * sizeof *own->nodes);
    for (uint32_t i = 0; i < count; i++) {
        own->originals[i] = own->places[i] = i;
        own->strays[i] = 0;
    }
    return edits->draws.meshes[mesh] = own;
}

// Trades places with the one at the edge of those that are shown.
static void set_shown(edited_mesh *own, uint32_t original, bool shown) {
    uint32_t from = own->places[original], node = own->nodes[from];
    if ((from < own->shown) == shown)
        return;
    uint32_t to = shown ? own->shown++ : --own->shown;
    own->placements[from] = own->placements[to];
    own->nodes[from] = own->nodes[to];
    own->originals[from] = own->originals[to];
    own->places[own->originals[from]] = from;
    own->nodes[to] = node;
    own->originals[to] = original;
    own->places[original] = to;
}

static bool same_bytes(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

// An instanced or skinned placement is not where its node is, and keeps its offset from it.
static berth_transform follow(const berth_transform *placement, const berth_node *node,
                              const ancestor *now) {
    berth_transform to_node;
    if (!now->moved)
        return *placement;
    if (same_bytes(placement, &node->world, sizeof *placement) ||
        !transform_invert(&node->world, &to_node))
        return now->world;
    berth_transform offset = transform_multiply(&to_node, placement);
    return transform_multiply(&now->world, &offset);
}

static bool restate_placement(edits *edits, const draw_list *list, uint32_t index,
                              const ancestor *now) {
    const model *model = edits->model;
    const berth_content *content = content_in(edits);
    const berth_placement *given = &content->placements[index];
    edited_mesh *own = own_mesh(edits, given->mesh);
    uint32_t original = model->placement_of[index] - model->placement_starts[given->mesh];
    if (!own || (!own->strays[original] && !array_push(edits->host, &edits->strays, (stray){0})))
        return false;
    uint32_t shown = own->shown;
    bool first = !own->strays[original];
    if (first)
        own->strays[original] = (uint32_t)edits->strays.count;
    set_shown(own, original, !now->hidden);
    berth_transform *transform = &own->placements[own->places[original]];
    *transform = follow(&given->transform, &content->nodes[now->node], now);
    // A list of pages has copies of their placements.
    if (first || shown != own->shown || list->meshes[given->mesh].paged)
        own_draws_touch(&edits->draws, list, given->mesh);

    const node_edit *edit = find_edit(edits, now->node);
    berth_box box = edit && edit->bounded
                        ? edit->bounds
                        : box_transform(&content->meshes[given->mesh].bounds, transform);
    stray *stray = &edits->strays.items[own->strays[original] - 1];
    stray->placement = *transform;
    stray->visible = !now->hidden && tree_add(&(tree){&stray->item}, &box, given->mesh);
    if (stray->visible) {
        box_add_box(&edits->bounds, &box);
        edits->largest_radius = MAX(edits->largest_radius, stray->item.largest_radius);
    }
    return true;
}

// ---- Nodes

// Works out the path's entry at `depth` from the one before it.
static void inherit(edits *edits, size_t depth) {
    ancestor *now = &edits->path.items[depth], *parent = depth ? now - 1 : NULL;
    const berth_node *node = &content_in(edits)->nodes[now->node];
    const node_edit *edit = find_edit(edits, now->node);
    const berth_transform *local = edit && edit->moved ? &edit->local : &node->local;
    now->moved = (edit && edit->moved) || (parent && parent->moved);
    now->hidden = (edit && edit->hidden) || (parent && parent->hidden);
    now->world = !now->moved ? node->world
                 : parent    ? transform_multiply(&parent->world, local)
                             : *local;
}

static bool find_ancestors(edits *edits, uint32_t node) {
    const berth_node *nodes = content_in(edits)->nodes;
    size_t count = 0;
    for (uint32_t at = nodes[node].parent; at != ASSET_NONE; at = nodes[at].parent)
        count++;
    if (!array_reserve(edits->host, &edits->path, count))
        return false;
    edits->path.count = count;
    for (uint32_t at = nodes[node].parent; count--; at = nodes[at].parent)
        edits->path.items[count].node = at;
    for (size_t depth = 0; depth < edits->path.count; depth++)
        inherit(edits, depth);
    return true;
}

// Goes through the branch under `top` from `*at`, which is ASSET_NONE once that is done. Without
// recursion, since a file may chain any number of nodes. False if memory ran out.
static bool restate_branch(edits *edits, const draw_list *list, uint32_t top, uint32_t *at,
                           int64_t *effort) {
    const berth_node *nodes = content_in(edits)->nodes;
    if (!find_ancestors(edits, *at))
        return false;
    do {
        const berth_node *node = &nodes[*at];
        size_t depth = edits->path.count;
        if (!array_push(edits->host, &edits->path, (ancestor){.node = *at}))
            return false;
        inherit(edits, depth);
        for (uint32_t i = 0; i < node->placement_count; i++)
            if (!restate_placement(edits, list, node->first_placement + i,
                                   &edits->path.items[depth]))
                return false;
        *effort -= NODE_EFFORT + PLACEMENT_EFFORT * (int64_t)node->placement_count;
        for (*at = node->first_child; *at == ASSET_NONE;) {
            uint32_t left = edits->path.items[--edits->path.count].node;
            if (left == top)
                return true;
            *at = nodes[left].next_sibling;
        }
    } while (*effort > 0);
    return true;
}

static bool same_edit(const node_edit *a, const node_edit *b) {
    return a->moved == b->moved && a->hidden == b->hidden && a->bounded == b->bounded &&
           (!a->moved || same_bytes(&a->local, &b->local, sizeof a->local)) &&
           (!a->bounded || same_bytes(&a->bounds, &b->bounds, sizeof a->bounds));
}

static editing record(edits *edits, const node_edit *edit) {
    node_edit before = edits_get(edits, edit->node);
    if (same_edit(&before, edit))
        return EDITING_SAME;
    if (!edits->edit_of[edit->node]) {
        if (!array_push(edits->host, &edits->nodes, before))
            return EDITING_NO_MEMORY;
        edits->edit_of[edit->node] = (uint32_t)edits->nodes.count;
    }
    *find_edit(edits, edit->node) = *edit;
    return EDITING_CHANGED;
}

editing edits_set(edits *edits, const draw_list *list, const node_edit *edit) {
    node_edit before = edits_get(edits, edit->node);
    editing recorded = record(edits, edit);
    if (recorded != EDITING_CHANGED)
        return recorded;
    berth_box bounds = edits->bounds;
    float radius = edits->largest_radius;
    if (!restate_branch(edits, list, edit->node, &(uint32_t){edit->node}, &(int64_t){INT64_MAX})) {
        *find_edit(edits, edit->node) = before;
        return EDITING_NO_MEMORY;
    }
    return radius == edits->largest_radius && same_bytes(&bounds, &edits->bounds, sizeof bounds)
               ? EDITING_CHANGED
               : EDITING_GREW;
}

bool edits_replace(const edits *edits, uint32_t item) {
    const model *model = edits->model;
    uint32_t mesh = model->tree.items[item].id;
    const edited_mesh *own = edits->draws.meshes[mesh];
    return own && own->strays[model->item_placements[item] - model->placement_starts[mesh]];
}

// ---- Large models

bool edits_are_heavy(const model *model) {
    const asset_content *content = model->asset->content;
    return content &&
           model->mesh_count + content->nodes.count + content->placements.count >= HEAVY_MODEL;
}

bool edits_stock(spare_edits *spare, const model *model) {
    if (*spare || !edits_are_heavy(model))
        return true;
    edits *made = create(model), *none = NULL;
    bool whole = made != NULL;
    for (uint32_t mesh = 0; whole && mesh < model->mesh_count; mesh++)
        if (model->placement_starts[mesh + 1] - model->placement_starts[mesh] >= HEAVY_MESH)
            whole = own_mesh(made, mesh) != NULL;
    if (!whole || !atomic_compare_exchange_strong(spare, &none, made))
        edits_free(made);
    return whole;
}

// ---- Reloads

uint32_t edits_same_node(const berth_content *old, uint32_t node, const berth_content *new) {
    const char *name = old->nodes[node].name;
    if (node < new->node_count && strcmp(new->nodes[node].name, name) == 0)
        return node;
    return berth_find_node(new, name);
}

void edits_carry_anew(edits *from) {
    if (!from)
        return;
    from->carried = 0;
    from->carrying = ASSET_NONE;
}

editing edits_carry(edits *from, edits *to, const draw_list *list, int64_t *effort) {
    editing result = EDITING_SAME;
    for (; !edits_carried(from) && *effort > 0; *effort -= EDIT_EFFORT) {
        bool begins = from->carrying == ASSET_NONE;
        from->carried += begins;
        node_edit edit = from->nodes.items[from->carried - 1];
        edit.node = edits_same_node(content_in(from), edit.node, content_in(to));
        editing recorded = !begins                   ? EDITING_CHANGED
                           : edit.node == ASSET_NONE ? EDITING_SAME
                                                     : record(to, &edit);
        if (recorded == EDITING_SAME)
            continue;
        from->carrying = begins ? edit.node : from->carrying;
        if (recorded == EDITING_NO_MEMORY ||
            !restate_branch(to, list, edit.node, &from->carrying, effort))
            return EDITING_NO_MEMORY;
        result = EDITING_GREW;
    }
    return result;
}
