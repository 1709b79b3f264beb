// Choosing variants: by the host's wish, or else by the strongest selection anywhere in the graph.
#include "import/usd/composer.h"

static const usd_path *variant_path(usd_store *store, const usd_path *owner, const char *set,
                                    const char *choice) {
    return usd_path_append(store, owner, PATH_VARIANT, usd_name(store, "{%s=%s}", set, choice));
}

// Sets each node's view to what `path`, in the namespace of `top`, is called there.
static void spread_view(const usd_composer *composer, uint32_t top, const usd_path *path) {
    usd_node *nodes = composer->graph->nodes.items;
    usd_spend(composer->store, composer->graph->nodes.count / USD_VISITS_PER_STEP);
    for (uint32_t i = 0; i < composer->graph->nodes.count; i++)
        nodes[i].view = i > top    ? usd_map(composer->store, usd_inverse(nodes[i].mapping),
                                             nodes[nodes[i].parent].view)
                        : i == top ? path
                                   : NULL;
}

// Where the node's layers keep what its view names.
static const usd_path *stored_view(usd_store *store, const usd_node *node) {
    const usd_path *variant = usd_first_path(node);
    return node->arc == FIELD_VARIANT_SETS && usd_path_within(node->view, variant->plain)
               ? usd_path_move(store, node->view, variant->plain, variant)
               : node->view;
}

// As in OpenUSD, a view is measured without its variants, so a variant's selections outlast it.
static bool is_heard(const usd_node *node, const usd_path *path) {
    return path && (!node->inert || path->length < node->heard_above);
}

static const char *written_choice(usd_store *store, const usd_node *node, const char *set) {
    const usd_path *path = is_heard(node, node->view) ? stored_view(store, node) : NULL;
    for (size_t i = 0; path && i < node->stack->count; i++) {
        const usd_value *selections =
            usd_field_of(usd_find_spec(store, node->stack->layers[i], path), FIELD_SELECTIONS);
        uint32_t count = usd_spend(store, 1 + usd_item_count(selections) / USD_VISITS_PER_STEP)
                             ? usd_item_count(selections)
                             : 0;
        for (uint32_t k = 0; k < count; k++)
            if (selections->items[k].name == set)
                return selections->items[k].choice;
    }
    return NULL;
}

// The set may be spread over several nodes, not all of which need have the variant.
static bool has_such_variant(const usd_composer *composer, const char *set, const char *choice) {
    for (uint32_t at = 0; at < composer->graph->nodes.count && usd_spend(composer->store, 1);
         at++) {
        usd_node variant = *usd_node_at(composer, at);
        if (!variant.view)
            continue;
        variant.path =
            variant_path(composer->store, stored_view(composer->store, &variant), set, choice);
        usd_node_survey(composer->store, &variant);
        if (usd_contributes(&variant))
            return true;
    }
    return false;
}

static const char *wished_choice(const usd_composer *composer, const char *set) {
    usd_store *store = composer->store;
    const asset_options *options = &store->asset->options;
    const usd_path *prim = usd_node_at(composer, 0)->view;
    if (options->lists_variants &&
        !asset_offer_variant(store->asset,
                             (berth_variant){prim ? usd_path_text(store, prim) : "", set}))
        usd_fail_memory(store);
    for (size_t i = options->variant_count; i--;) {
        const berth_variant *wish = &options->variants[i];
        if (wish->name && (!wish->set || usd_is(wish->set, set)) &&
            (!wish->prim || (prim && usd_path_parse(store, &store->root, wish->prim) == prim)) &&
            has_such_variant(composer, set, wish->name)) {
            composer->choices_used[i] = true;
            return usd_name(store, "%s", wish->name);
        }
    }
    return NULL;
}

static const usd_path *owning_prim(const usd_path *path) {
    while (path->kind == PATH_VARIANT)
        path = path->parent;
    return path;
}

// A choice that was made for this prim already holds for every node that has the set. As in
// OpenUSD, one made on a prim that itself lies within a variant does not count.
static const char *find_choice(const usd_composer *composer, const usd_node_order *order,
                               uint32_t top, const usd_path *path, const char *set) {
    usd_store *store = composer->store;
    const usd_node *nodes = composer->graph->nodes.items;
    // Selections are looked for from as near the root as the path can be carried.
    const usd_path *at_root = usd_map(store, usd_mapping_to_root(store, nodes, top), path);
    if (at_root) {
        path = at_root;
        top = 0;
    }
    for (const usd_path *above; top && (above = usd_map(store, nodes[top].mapping, path));) {
        path = above;
        top = nodes[top].parent;
    }
    spread_view(composer, top, path);
    const char *choice = wished_choice(composer, set);
    for (size_t i = 0; i < order->count && !choice; i++) {
        const usd_node *node = &nodes[order->items[i]];
        if (node->arc == FIELD_VARIANT_SETS && node->written.name == set &&
            node->view == owning_prim(node->written.path))
            choice = node->written.choice;
    }
    for (size_t i = 0; i < order->count && !choice; i++)
        choice = written_choice(store, &nodes[order->items[i]], set);
    if (choice && *choice == '`')
        usd_warn(store, BERTH_ACCURACY_INCOMPLETE,
                 "the expression %s, which selects a variant, is not evaluated", choice);
    return choice && *choice ? choice : NULL;
}

static bool has_variant(const usd_composer *composer, uint32_t parent, const usd_path *owner,
                        const char *set) {
    for (uint32_t at = usd_node_at(composer, parent)->first_child; at != NODE_NONE;) {
        const usd_node *child = usd_node_at(composer, at);
        if (child->arc == FIELD_VARIANT_SETS && child->written.path == owner &&
            child->written.name == set)
            return true;
        at = child->next_sibling;
    }
    return false;
}

static bool is_within_new_class(const usd_composer *composer, uint32_t at) {
    for (; at; at = usd_node_at(composer, at)->parent) {
        const usd_node *node = usd_node_at(composer, at);
        if (usd_is_class_arc(node->arc) && !node->age && !node->inert)
            return true;
    }
    return false;
}

// `owner` has the sets: it is the node's path or an ancestor. `*waiting` is set if one of them is
// left without a variant, since a later variant may bring a selection.
static bool add_variant_at(const usd_composer *composer, const usd_node_order *order,
                           uint32_t parent, const usd_path *owner, bool *waiting) {
    usd_store *store = composer->store;
    const usd_node node = *usd_node_at(composer, parent);
    if (!is_heard(&node, owner))
        return false;
    usd_list sets = usd_arcs_at(store, node.stack, owner, FIELD_VARIANT_SETS);
    uint32_t age = node.path->plain->length - owner->plain->length;
    bool added = false;
    for (uint32_t i = 0; i < sets.count && !added && usd_spend(store, 1); i++) {
        const char *set = sets.items[i].key;
        if (!set || has_variant(composer, parent, owner, set))
            continue;
        *waiting = true;
        const char *choice = find_choice(composer, order, parent, owner->plain, set);
        if (!choice)
            continue;
        const usd_path *variant = variant_path(store, owner, set, choice);
        usd_node arc = {.stack = node.stack,
                        .path = usd_path_move(store, node.path, owner, variant),
                        .mapping = USD_SAME_PATHS,
                        .written = {.name = set, .path = owner, .choice = choice},
                        .parent = parent,
                        .origin = parent,
                        .number = i,
                        .age = age,
                        .arc = FIELD_VARIANT_SETS};
        added =
            usd_add_arc(composer, arc, age && is_within_new_class(composer, parent)) != NODE_NONE;
    }
    array_free(store->host, &sets);
    return added;
}

// Outermost first. Those beyond a variant that is heard were seen to when it was chosen.
static bool add_ancestral_variant(const usd_composer *composer, const usd_node_order *order,
                                  uint32_t node, const usd_path *owner, bool *waiting) {
    if (!owner || !owner->parent)
        return false;
    return ((owner->kind != PATH_VARIANT || !is_heard(usd_node_at(composer, node), owner)) &&
            add_ancestral_variant(composer, order, node, owner->parent, waiting)) ||
           add_variant_at(composer, order, node, owner, waiting);
}

static bool add_first_variant(const usd_composer *composer, const usd_node_order *order,
                              uint32_t task) {
    for (size_t i = 0; i < order->count; i++) {
        uint32_t at = order->items[i];
        const usd_node *node = usd_node_at(composer, at);
        bool waiting = false;
        if (node->pending & task &&
            (task == PENDING_ANCESTRAL
                 ? add_ancestral_variant(composer, order, at, node->path->parent, &waiting)
                 : add_variant_at(composer, order, at, node->path, &waiting)))
            return true;
        if (!waiting)
            usd_node_at(composer, at)->pending &= ~task;
    }
    return false;
}

bool usd_add_variant(const usd_composer *composer) {
    uint32_t pending = 0;
    for (uint32_t i = 0; i < composer->graph->nodes.count; i++)
        pending |= usd_node_at(composer, i)->pending;
    usd_node_order order = {0};
    if (pending)
        usd_graph_order(composer->store, composer->graph, &order);
    bool added = add_first_variant(composer, &order, PENDING_ANCESTRAL) ||
                 add_first_variant(composer, &order, 1U << FIELD_VARIANT_SETS);
    array_free(composer->store->host, &order);
    return added;
}
