// Choosing variants: by the host's wish, or else by the strongest selection anywhere in the graph.
#include "asset/usd/composer.h"

static const usd_path *variant_path(usd_store *store, const usd_node *node, const char *set,
                                    const char *choice) {
    return usd_path_append(store, node->path, PATH_VARIANT,
                           usd_name(store, "{%s=%s}", set, choice));
}

static const char *wished_choice(const usd_composer *composer, const char *set) {
    usd_store *store = composer->store;
    const asset_options *options = &store->asset->options;
    for (size_t i = options->variant_count; i--;) {
        const berth_variant *wish = &options->variants[i];
        if (!wish->name || (wish->set && !usd_is(wish->set, set)) ||
            (wish->prim && (composer->outer || usd_path_parse(store, &store->root, wish->prim) !=
                                                   usd_node_at(composer, 0)->path)))
            continue;
        // The set may be spread over several nodes, not all of which need have the variant.
        for (uint32_t at = 0; at < composer->graph->nodes.count; at++) {
            usd_node variant = *usd_node_at(composer, at);
            if (!(variant.fields >> FIELD_VARIANT_SETS & 1) || !usd_spend(store, 1))
                continue;
            variant.path = variant_path(store, &variant, set, wish->name);
            usd_node_survey(store, &variant);
            if (variant.has_specs) {
                composer->choices_used[i] = true;
                return usd_name(store, "%s", wish->name);
            }
        }
    }
    return NULL;
}

// Sets each node's view to what `path`, in the namespace of `top`, is called there.
static void spread_view(const usd_composer *composer, uint32_t top, const usd_path *path) {
    usd_node *nodes = composer->graph->nodes.items;
    for (uint32_t i = 0; i < composer->graph->nodes.count; i++) {
        const usd_node *parent = i > top ? &nodes[nodes[i].parent] : NULL;
        if (!parent || !parent->view)
            nodes[i].view = i == top ? path : NULL;
        else if (parent->view == parent->path)
            nodes[i].view = nodes[i].path;
        else
            nodes[i].view = usd_map_down(composer->store, &nodes[i].mapping, parent->view);
    }
}

static const char *written_choice(usd_store *store, const usd_node *node, const char *set) {
    for (size_t i = 0; i < node->stack->count && node->view && !node->inert; i++) {
        const usd_value *selections = usd_field_of(
            usd_find_spec(store, node->stack->layers[i], node->view), FIELD_SELECTIONS);
        uint32_t count = usd_spend(store, 1 + usd_item_count(selections) / USD_VISITS_PER_STEP)
                             ? usd_item_count(selections)
                             : 0;
        for (uint32_t k = 0; k < count; k++)
            if (selections->items[k].name == set)
                return selections->items[k].choice;
    }
    return NULL;
}

// A choice that was made for this prim already holds for every node that has the set.
static const char *find_choice(const usd_composer *composer, uint32_t top, const usd_path *path,
                               const char *set) {
    usd_store *store = composer->store;
    const usd_node *nodes = composer->graph->nodes.items;
    for (const usd_path *above; top && (above = usd_map_up(store, &nodes[top].mapping, path));) {
        path = above;
        top = nodes[top].parent;
    }
    const usd_path *outside =
        !top && composer->outer ? usd_map_up(store, &composer->outer_arc->mapping, path) : NULL;
    const char *choice =
        outside ? find_choice(composer->outer, composer->outer_arc->parent, outside, set) : NULL;

    usd_node_order order = {0};
    usd_graph_order(store, composer->graph, &order);
    spread_view(composer, top, path);
    for (size_t i = 0; i < order.count && !choice; i++) {
        const usd_node *node = &nodes[order.items[i]];
        if (node->arc == FIELD_VARIANT_SETS && node->written.name == set && node->view &&
            node->view->plain == node->mapping.target->plain)
            choice = node->written.choice;
    }
    for (size_t i = 0; i < order.count && !choice; i++)
        choice = written_choice(store, &nodes[order.items[i]], set);
    array_free(store->host, &order);
    return choice;
}

static bool has_variant(const usd_composer *composer, uint32_t parent, const char *set) {
    for (uint32_t at = usd_node_at(composer, parent)->first_child; at != NODE_NONE;) {
        const usd_node *child = usd_node_at(composer, at);
        if (child->arc == FIELD_VARIANT_SETS && !child->age && child->written.name == set)
            return true;
        at = child->next_sibling;
    }
    return false;
}

// A set without a selection stays pending, since a later variant may bring one.
static bool add_variant_of(const usd_composer *composer, uint32_t parent) {
    usd_store *store = composer->store;
    usd_list sets = usd_node_arcs(composer, parent, FIELD_VARIANT_SETS);
    bool added = false, waiting = false;
    for (uint32_t i = 0; i < sets.count && !added && !store->failed; i++) {
        const usd_node *node = usd_node_at(composer, parent);
        const char *set = sets.items[i].key;
        if (!set || has_variant(composer, parent, set))
            continue;
        const char *choice = wished_choice(composer, set);
        if (!choice)
            choice = find_choice(composer, parent, node->path->plain, set);
        waiting = true;
        if (!choice || !*choice)
            continue;
        const usd_path *path = variant_path(store, node, set, choice);
        added = usd_add_arc(composer, (usd_node){.stack = node->stack,
                                                 .path = path,
                                                 .mapping = {path, node->path, true},
                                                 .written = {.name = set, .choice = choice},
                                                 .parent = parent,
                                                 .origin = parent,
                                                 .number = i,
                                                 .arc = FIELD_VARIANT_SETS}) != NODE_NONE;
    }
    if (!waiting)
        usd_node_at(composer, parent)->pending &= ~(1U << FIELD_VARIANT_SETS);
    array_free(store->host, &sets);
    return added;
}

bool usd_add_variant(const usd_composer *composer) {
    uint32_t pending = 0;
    for (uint32_t i = 0; i < composer->graph->nodes.count; i++)
        pending |= usd_node_at(composer, i)->pending;
    usd_node_order order = {0};
    if (pending)
        usd_graph_order(composer->store, composer->graph, &order);
    bool added = false;
    for (size_t i = 0; i < order.count && !added; i++)
        if (usd_node_at(composer, order.items[i])->pending >> FIELD_VARIANT_SETS & 1)
            added = add_variant_of(composer, order.items[i]);
    array_free(composer->store->host, &order);
    return added;
}
