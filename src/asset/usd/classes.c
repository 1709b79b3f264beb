// Inherits and specializes. A class that a referenced prim names is also looked for, under the
// name that it would have there, in each stack of layers on the way to the root.
#include "asset/usd/composer.h"

static uint32_t child_at_site(const usd_composer *composer, uint32_t parent, const usd_node *site) {
    uint32_t at = usd_node_at(composer, parent)->first_child;
    while (at != NODE_NONE && (usd_node_at(composer, at)->stack != site->stack ||
                               usd_node_at(composer, at)->path != site->path))
        at = usd_node_at(composer, at)->next_sibling;
    return at;
}

// The node that has this one's children: its lifted copy, if there is one.
static uint32_t in_effect(const usd_composer *composer, uint32_t node) {
    uint32_t at = usd_node_at(composer, node)->arc == FIELD_SPECIALIZES
                      ? usd_node_at(composer, 0)->first_child
                      : NODE_NONE;
    while (at != NODE_NONE &&
           !(usd_node_at(composer, at)->lifted && usd_node_at(composer, at)->origin == node))
        at = usd_node_at(composer, at)->next_sibling;
    return at == NODE_NONE ? node : at;
}

void usd_lift_class(const usd_composer *composer, uint32_t node) {
    usd_node copy = *usd_node_at(composer, node);
    copy.parent = copy.age = 0;
    copy.origin = node;
    copy.lifted = true;
    copy.inert = false;
    if (child_at_site(composer, 0, &copy) == NODE_NONE)
        usd_add_arc(composer, copy, true);
    else
        usd_note_classes(composer, node);
}

// Of two arcs that imply the same specializes at the root, the stronger gives it its place.
static bool gives_way(const usd_composer *composer, uint32_t existing, const usd_node *arc) {
    if (arc->arc != FIELD_SPECIALIZES || arc->parent || !arc->origin)
        return false;
    usd_node_order order = {0};
    usd_graph_order(composer->store, composer->graph, &order);
    usd_node *nodes = composer->graph->nodes.items;
    bool weaker = order.count && nodes[arc->origin].rank < nodes[nodes[existing].origin].rank;
    for (uint32_t at = existing; weaker && at < order.count; at++) {
        if (usd_hangs_under(nodes, at, existing)) {
            nodes[at].inert = true;
            nodes[at].pending &= PENDING_IMPLIED;
        }
    }
    array_free(composer->store->host, &order);
    return weaker;
}

// Returns the node for the class, which may have been there already.
static uint32_t add_class(const usd_composer *composer, usd_node arc) {
    const usd_node *parent = usd_node_at(composer, arc.parent);
    const usd_node *origin = usd_node_at(composer, arc.origin);
    arc.stack = parent->stack;
    const usd_path *variant = parent->path;
    while (variant->parent && variant->kind != PATH_VARIANT)
        variant = variant->parent;
    // A class beside a prim in a variant is looked for in that variant.
    if (variant->parent && usd_path_within(arc.path, variant->plain))
        arc.path = usd_path_move(composer->store, arc.path, variant->plain, variant);
    uint32_t existing = child_at_site(composer, arc.parent, &arc);
    if (existing != NODE_NONE && !gives_way(composer, existing, &arc))
        return existing;

    // Where it would add nothing, it still carries the class on towards the root.
    bool to_be_lifted = arc.arc == FIELD_SPECIALIZES && (arc.parent || composer->outer);
    arc.inert = to_be_lifted || (origin->stack == arc.stack && origin->path == arc.path);
    uint32_t added = usd_add_arc(composer, arc, !arc.inert);
    if (added != NODE_NONE && to_be_lifted && !composer->outer)
        usd_lift_class(composer, added);
    return added;
}

void usd_add_classes(const usd_composer *composer, uint32_t node, usd_field field) {
    const usd_node *holder = usd_node_at(composer, node);
    const usd_path *target = holder->path->plain;
    usd_list arcs = usd_arcs_at(composer->store, holder->stack, holder->path, field);
    for (uint32_t i = 0; i < arcs.count && !composer->store->failed; i++) {
        const usd_path *class = arcs.items[i].item.path;
        if (class && class->parent && class->kind == PATH_PRIM)
            add_class(composer, (usd_node){.path = class->plain,
                                           .mapping = {class->plain, target, true},
                                           .parent = node,
                                           .origin = node,
                                           .number = i,
                                           .arc = field});
    }
    array_free(composer->store->host, &arcs);
}

// The prim that names a chain of classes. A class that lies inside an inherited one starts a chain
// of its own.
static uint32_t start_of_chain(const usd_composer *composer, uint32_t at) {
    const usd_node *nodes = composer->graph->nodes.items;
    for (at = usd_unlifted(nodes, at); usd_is_class_arc(nodes[at].arc);) {
        uint32_t class = at;
        at = usd_heir(nodes, at, &class);
        const usd_path *inherited = nodes[at].path;
        for (uint32_t i = 0; i < nodes[at].age && inherited->parent; i++)
            inherited = inherited->parent;
        if (usd_path_within(nodes[class].path, inherited))
            break;
    }
    return at;
}

void usd_note_classes(const usd_composer *composer, uint32_t added) {
    bool brings_nodes = usd_node_at(composer, added)->first_child != NODE_NONE;
    if (brings_nodes || usd_is_class_arc(usd_node_at(composer, added)->arc))
        usd_node_at(composer, start_of_chain(composer, added))->pending |= PENDING_IMPLIED;
}

static uint32_t implied_by(const usd_composer *composer, uint32_t parent, uint32_t class) {
    uint32_t at = usd_node_at(composer, parent)->first_child;
    while (at != NODE_NONE &&
           (usd_node_at(composer, at)->origin != class || usd_node_at(composer, at)->lifted))
        at = usd_node_at(composer, at)->next_sibling;
    return at;
}

static uint32_t add_implied(const usd_composer *composer, uint32_t class, uint32_t to,
                            const usd_mapping *transfer) {
    usd_store *store = composer->store;
    const usd_node *model = usd_node_at(composer, class);
    usd_node arc = {.path = usd_map_up(store, transfer, model->path),
                    .mapping = {usd_map_up(store, transfer, model->mapping.source),
                                usd_map_up(store, transfer, model->mapping.target), true},
                    .parent = to,
                    .origin = class,
                    .number = model->number,
                    .arc = model->arc};
    if (!arc.path)
        return NODE_NONE;
    // A class may come from an ancestor of the arc's target, which the transfer does not move.
    usd_mapping own = {arc.path, usd_node_at(composer, to)->path->plain, true};
    if (!arc.mapping.source || !arc.mapping.target)
        arc.mapping = own;
    else if (usd_map_up(store, &arc.mapping, own.source) != own.target)
        arc.mapping.exception = usd_copy(store, &own, sizeof own);
    return add_class(composer, arc);
}

// Repeats under `to` the classes that hang under `from`.
static void imply(const usd_composer *composer, uint32_t from, uint32_t to,
                  const usd_mapping *transfer, bool first) {
    uint32_t at = usd_node_at(composer, in_effect(composer, from))->first_child;
    for (; at != NODE_NONE && usd_spend(composer->store, 1);
         at = usd_node_at(composer, at)->next_sibling) {
        const usd_node *holder = usd_node_at(composer, from), *class = usd_node_at(composer, at);
        bool same_chain = first && usd_is_class_arc(holder->arc) && holder->age == class->age;
        if (!usd_is_class_arc(class->arc) || same_chain)
            continue;
        uint32_t implied = implied_by(composer, to, at);
        if (implied == NODE_NONE)
            implied = add_implied(composer, at, to, transfer);
        if (implied != NODE_NONE)
            imply(composer, at, in_effect(composer, implied), transfer, false);
    }
}

void usd_imply_classes(const usd_composer *composer, uint32_t node) {
    usd_mapping transfer = usd_node_at(composer, node)->mapping;
    transfer.keeps_others = true;
    if (node)
        imply(composer, node, usd_node_at(composer, node)->parent, &transfer, true);
}
