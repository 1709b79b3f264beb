// Inherits and specializes. A class that a referenced prim names is also looked for, under the
// name that it would have there, in each stack of layers on the way to the root.
#include "asset/usd/composer.h"

// Fills in the site from the mapping, and adds the arc unless the graph has that site already.
static uint32_t add_class(const usd_composer *composer, usd_node arc) {
    const usd_node *parent = usd_node_at(composer, arc.parent);
    const usd_node *origin = usd_node_at(composer, arc.origin);
    arc.stack = parent->stack;
    arc.path = usd_map_down(composer->store, &arc.mapping, parent->path);
    if (!arc.path)
        return NODE_NONE;
    const usd_path *variant = parent->path;
    while (variant->parent && variant->kind != PATH_VARIANT)
        variant = variant->parent;
    // A class beside a prim in a variant is looked for in that variant.
    if (variant->parent && usd_path_within(arc.path, variant->plain))
        arc.path = usd_path_move(composer->store, arc.path, variant->plain, variant);
    for (uint32_t at = parent->first_child; at != NODE_NONE;) {
        const usd_node *sibling = usd_node_at(composer, at);
        if (sibling->stack == arc.stack && sibling->path == arc.path)
            return at;
        at = sibling->next_sibling;
    }
    // Where it would add nothing, it still carries the class on towards the root.
    arc.inert =
        arc.path == parent->path || (origin->stack == arc.stack && origin->path == arc.path);
    return usd_add_arc(composer, arc, !arc.inert);
}

void usd_add_classes(const usd_composer *composer, uint32_t node, usd_field field) {
    const usd_node *holder = usd_node_at(composer, node);
    usd_list arcs = usd_arcs_at(composer->store, holder->stack, holder->path, field);
    for (uint32_t i = 0; i < arcs.count && !composer->store->failed; i++) {
        const usd_path *class = arcs.items[i].item.path;
        if (class && class->parent && class->kind == PATH_PRIM)
            add_class(composer,
                      (usd_node){
                          .mapping = {class->plain, usd_node_at(composer, node)->path->plain, true},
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
    while (usd_is_class_arc(nodes[at].arc)) {
        uint32_t class = at;
        for (uint32_t age = nodes[at].age; usd_is_class_arc(nodes[at].arc) && nodes[at].age == age;
             at = nodes[at].parent)
            class = at;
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

// Repeats under `to` the classes that hang under `from`.
static void imply(const usd_composer *composer, uint32_t from, uint32_t to,
                  const usd_mapping *transfer, bool first) {
    usd_store *store = composer->store;
    uint32_t at = usd_node_at(composer, from)->first_child;
    for (; at != NODE_NONE && usd_spend(store, 1); at = usd_node_at(composer, at)->next_sibling) {
        const usd_node *holder = usd_node_at(composer, from), *class = usd_node_at(composer, at);
        bool same_chain = first && usd_is_class_arc(holder->arc) && holder->age == class->age;
        if (!usd_is_class_arc(class->arc) || same_chain)
            continue;
        usd_node arc = {.mapping = {usd_map_up(store, transfer, class->mapping.source),
                                    usd_map_up(store, transfer, class->mapping.target), true},
                        .parent = to,
                        .origin = at,
                        .number = class->number,
                        .arc = class->arc};
        // A class that comes from an ancestor of the arc's target is carried by its own name.
        if (!usd_path_within(class->mapping.target, transfer->source->plain))
            arc.mapping = (usd_mapping){usd_map_up(store, transfer, class->path),
                                        usd_node_at(composer, to)->path->plain, true};
        uint32_t implied =
            arc.mapping.source && arc.mapping.target ? add_class(composer, arc) : NODE_NONE;
        if (implied != NODE_NONE)
            imply(composer, at, implied, transfer, false);
    }
}

void usd_imply_classes(const usd_composer *composer, uint32_t node) {
    usd_mapping transfer = usd_node_at(composer, node)->mapping;
    transfer.keeps_others = true;
    if (node)
        imply(composer, node, usd_node_at(composer, node)->parent, &transfer, true);
}
