#include "asset/usd/composer.h"

#include "base/arith.h"

void usd_root_graph(usd_store *store, const usd_stack *stack, usd_graph *graph) {
    usd_graph_add(store, graph,
                  (usd_node){.stack = stack,
                             .path = &store->root,
                             .parent = NODE_NONE,
                             .origin = NODE_NONE,
                             .arc = FIELD_IGNORED,
                             .has_specs = true});
}

usd_list usd_node_arcs(const usd_composer *composer, uint32_t node, usd_field field) {
    const usd_node *site = usd_node_at(composer, node);
    usd_list list = {0};
    for (size_t i = site->stack->count; i--;) {
        const usd_spec *spec = usd_find_spec(composer->store, site->stack->layers[i], site->path);
        usd_list_apply(composer->store, &list, spec, field, NULL);
    }
    return list;
}

static const char *stack_name(const usd_stack *stack) {
    return source_name(stack->layers[0]->file);
}

// Whether a node above `parent` is the target, lies within it or holds it.
static bool closes_cycle(const usd_composer *composer, uint32_t parent, const usd_node *target) {
    for (uint32_t at = parent; at != NODE_NONE; at = usd_node_at(composer, at)->parent) {
        const usd_node *above = usd_node_at(composer, at);
        if (above->stack == target->stack && (usd_path_within(above->path, target->path) ||
                                              usd_path_within(target->path, above->path)))
            return true;
    }
    return false;
}

static bool is_awaited(const usd_composer *composer, const usd_node *target) {
    for (; composer->outer; composer = composer->outer)
        if (composer->outer_arc->stack == target->stack &&
            composer->outer_arc->path == target->path)
            return true;
    return false;
}

static void report_cycle(const usd_composer *composer, const usd_node *arc) {
    usd_store *store = composer->store;
    const usd_node *from = usd_node_at(composer, arc->parent);
    if (arc->origin == arc->parent) // else the class that implied it says so, if it is one too
        usd_warn(store, BERTH_ACCURACY_INCOMPLETE,
                 "%s: the arc from %s to %s in %s closes a cycle and is left out",
                 stack_name(from->stack), usd_path_text(store, from->path),
                 usd_path_text(store, arc->path), stack_name(arc->stack));
}

// The graph that `path` has from the arcs of its ancestors.
static void descend_to(const usd_composer *ancestors, const usd_path *path, usd_graph *graph) {
    usd_store *store = ancestors->store;
    if (!path->parent) {
        usd_root_graph(store, ancestors->outer_arc->stack, graph);
        return;
    }
    usd_graph parent = {0};
    usd_composer composer = *ancestors;
    composer.graph = &parent;
    descend_to(ancestors, path->parent, &parent);
    usd_compose(&composer);
    usd_graph_descend(store, &parent, path->name, false, graph);
    array_free(store->host, &parent.nodes);
}

// Adds the target of an arc that is not a root prim, under which its ancestors' arcs hang.
static uint32_t add_with_ancestors(const usd_composer *composer, const usd_node *arc,
                                   uint32_t depth) {
    usd_store *store = composer->store;
    usd_graph branch = {0};
    descend_to(&(usd_composer){store, NULL, composer->choices_used, composer, arc, depth},
               arc->path, &branch);
    for (size_t i = 1; i < branch.nodes.count && !store->failed; i++) {
        usd_node *node = &branch.nodes.items[i];
        if (!node->inert &&
            (closes_cycle(composer, arc->parent, node) ||
             (node->parent && branch.nodes.items[node->parent].rank == NODE_NONE))) {
            if (node->has_specs)
                report_cycle(composer, arc);
            node->inert = true;
            node->rank = NODE_NONE;
            usd_node_survey(store, node);
        }
    }
    uint32_t added =
        store->failed ? NODE_NONE : usd_graph_graft(store, composer->graph, *arc, &branch);
    array_free(store->host, &branch.nodes);
    return added;
}

uint32_t usd_add_arc(const usd_composer *composer, usd_node node) {
    usd_store *store = composer->store;
    uint32_t depth = composer->depth + 1;
    for (uint32_t at = node.parent; at; at = usd_node_at(composer, at)->parent)
        depth++;
    if (depth > store->host->limits.composition_depth) {
        (void)usd_fail(store, BERTH_ERROR_LIMIT, "arcs are nested more than %u deep",
                       store->host->limits.composition_depth);
        return NODE_NONE;
    }
    bool leads_away = node.arc != FIELD_VARIANT_SETS && !node.inert;
    if (leads_away && (closes_cycle(composer, node.parent, &node) || is_awaited(composer, &node))) {
        report_cycle(composer, &node);
        return NODE_NONE;
    }
    usd_node_survey(store, &node);
    uint32_t added = leads_away && node.path->length > 1
                         ? add_with_ancestors(composer, &node, depth)
                         : usd_graph_add(store, composer->graph, node);
    if (added != NODE_NONE)
        usd_note_classes(composer, added);
    return added;
}

static const usd_path *default_prim(usd_store *store, const usd_stack *stack) {
    const char *name = usd_value_name(usd_field_of(stack->layers[0]->root, FIELD_DEFAULT_PRIM));
    const usd_path *path = name ? usd_path_parse(store, &store->root, name) : NULL;
    if (!path)
        usd_warn(store, BERTH_ACCURACY_INCOMPLETE,
                 "%s is left out: it is referenced without a prim path, and has no defaultPrim",
                 stack_name(stack));
    return path;
}

static void add_references(const usd_composer *composer, uint32_t parent, usd_field field) {
    usd_store *store = composer->store;
    usd_list arcs = usd_node_arcs(composer, parent, field);
    for (uint32_t i = 0; i < arcs.count && !store->failed; i++) {
        const usd_entry *arc = &arcs.items[i];
        const usd_node *from = usd_node_at(composer, parent);
        if (!arc->key && !arc->item.path && field == FIELD_PAYLOADS)
            continue; // how old crates say that there is none
        const usd_stack *stack =
            arc->key ? usd_open_stack(store, arc->layer, arc->item.name) : from->stack;
        const usd_path *path =
            !stack ? NULL : OR_DEFAULT(arc->item.path, default_prim(store, stack));
        if (!path || !path->parent || path->kind == PATH_PROPERTY)
            continue;
        usd_add_arc(composer, (usd_node){.stack = stack,
                                         .path = path->plain,
                                         .mapping = {path->plain, from->path->plain, !arc->key},
                                         .written = arc->item,
                                         .parent = parent,
                                         .origin = parent,
                                         .number = i,
                                         .arc = field});
    }
    array_free(store->host, &arcs);
}

// Classes are implied from the leaves up; all else is followed in the order of adding.
static uint32_t take_pending(const usd_composer *composer, uint32_t task) {
    uint32_t count = (uint32_t)composer->graph->nodes.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = task == PENDING_IMPLIED ? count - 1 - i : i;
        if (usd_node_at(composer, at)->pending & task) {
            usd_node_at(composer, at)->pending &= ~task;
            return at;
        }
    }
    return NODE_NONE;
}

static bool follow_one(const usd_composer *composer) {
    static const usd_field tasks[] = {FIELD_REFERENCES, FIELD_PAYLOADS, FIELD_INHERITS,
                                      FIELD_IGNORED, FIELD_SPECIALIZES};
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        uint32_t node = take_pending(composer, 1U << tasks[i]);
        if (node == NODE_NONE)
            continue;
        if (1U << tasks[i] == PENDING_IMPLIED)
            usd_imply_classes(composer, node);
        else if (usd_is_class_arc(tasks[i]))
            usd_add_classes(composer, node, tasks[i]);
        else
            add_references(composer, node, tasks[i]);
        return true;
    }
    return usd_add_variant(composer);
}

static void report_empty_references(const usd_composer *composer) {
    usd_node *nodes = composer->graph->nodes.items;
    size_t count = composer->graph->nodes.count;
    for (size_t i = 0; i < count; i++)
        nodes[i].rank = nodes[i].has_specs;
    for (size_t i = count; i-- > 1;) {
        nodes[nodes[i].parent].rank |= nodes[i].rank;
        if (!nodes[i].rank && !nodes[i].age &&
            (nodes[i].arc == FIELD_REFERENCES || nodes[i].arc == FIELD_PAYLOADS))
            usd_warn(composer->store, BERTH_ACCURACY_INCOMPLETE,
                     "%s has no prim %s, which is referenced", stack_name(nodes[i].stack),
                     usd_path_text(composer->store, nodes[i].path));
    }
}

void usd_compose(const usd_composer *composer) {
    bool followed = false;
    while (usd_spend(composer->store, composer->graph->nodes.count / USD_VISITS_PER_STEP) &&
           follow_one(composer))
        followed = true;
    if (followed && !composer->outer)
        report_empty_references(composer);
}
