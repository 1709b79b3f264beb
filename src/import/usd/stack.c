// Finding and reading layers, each once, and stacking them on their sublayers.
#include "import/usd/layer.h"

#include "base/arith.h"
#include "import/file_name.h"
#include "import/usd/package.h"

#include <stdio.h>
#include <string.h>

enum {
    CRATE_SCANNER = 4 << 10,    // small, since a crate's values lie between its large arrays
    DEFLATE_HISTORY = 32 << 10, // what only the reader of a deflated source holds
    TEXT_SCANNER = 64 << 10,
    LONGEST_REFERENCE = 8192
};

typedef ARRAY(const usd_layer *) layer_list;

// The layers that lead to the one being stacked.
typedef struct descent {
    const struct descent *outer;
    const usd_layer *layer;
} descent;

static bool keep_file(usd_store *store, source *file) {
    if (usd_push(store, store->files, file))
        return true;
    source_release(file);
    return false;
}

static bool starts_with(scanner *in, const char *text) {
    return scanner_hold(in, strlen(text)) && usd_after(in->at, text);
}

// Opens the scanner on the file, or on the root layer of the package that the file is.
static bool open_content(usd_store *store, usd_layer *layer, scanner *in, berth_error *error) {
    for (uint32_t depth = 0; depth < store->host->limits.nesting; depth++) {
        if (!scanner_open(in, layer->file, CRATE_SCANNER, store->cancel, error))
            return false;
        if (!starts_with(in, "PK\x03\x04"))
            return !in->failed;
        scanner_close(in);
        *in = (scanner){0};
        source *first = usd_package_root(store->asset, layer->file, error);
        if (!first || !(keep_file(store, first) || fail_memory(error)))
            return false;
        layer->file = first;
    }
    return fail(error, BERTH_ERROR_LIMIT, "packages are nested more than %u deep",
                store->host->limits.nesting);
}

static void parse_content(usd_store *store, usd_layer *layer, scanner *in) {
    layer->crate = starts_with(in, "PXR-USDC");
    // A crate is read to and fro, which a deflated stream could only do by starting over.
    bool whole = layer->crate && source_reader_bytes(layer->file) >= DEFLATE_HISTORY;
    if (whole || !layer->crate)
        scanner_hold(in, whole ? (size_t)in->limit : TEXT_SCANNER);
    scanner_skip_mark(in);
    if (layer->crate)
        crate_parse(store, layer, in);
    else if (starts_with(in, "#usda"))
        usda_parse(store, layer, in);
    else if (strstr(in->at, "<materialx"))
        materialx_parse(store, layer, in);
    else
        scanner_set_error(in, BERTH_ERROR_UNSUPPORTED, "not a USD layer or a MaterialX document");
}

// A layer that could not be read is remembered as one without a root.
static usd_layer *read_layer(usd_store *store, source *file, berth_error *error) {
    usd_layer *layer = usd_copy(store, &(usd_layer){.file = file}, sizeof *layer);
    if (!layer)
        return NULL;
    scanner in = {0};
    if (open_content(store, layer, &in, error)) {
        const char *name = source_name(layer->file);
        layer->folder = usd_intern(store, name, folder_length(name));
        usd_earn(store, source_size(layer->file));
        layer->root = usd_add_spec(store, layer, &store->root);
        parse_content(store, layer, &in);
        if (in.failed)
            layer->root = NULL;
    }
    scanner_close(&in);
    if (usd_field_of(layer->root, FIELD_RELOCATES))
        usd_warn(store, BERTH_ACCURACY_INCOMPLETE, "%s: relocates are not applied",
                 source_name(layer->file));
    return layer;
}

static const char *key_of(usd_store *store, const source *file) {
    return usd_intern(store, source_key(file), strlen(source_key(file)));
}

static bool remember_layer(usd_store *store, const void *kind, const char *key, usd_layer *layer) {
    map_value *slot = layer ? usd_pair_slot(store, &store->layers, kind, key) : NULL;
    if (slot)
        slot->pointer = layer;
    return slot;
}

const char *usd_anchor(usd_store *store, const usd_layer *from, const char *reference) {
    size_t kept = strlen(from->folder);
    for (;;) {
        size_t parent = kept ? kept - 1 : 0;
        while (parent && from->folder[parent - 1] != '/' && from->folder[parent - 1] != '[')
            parent--;
        if (usd_after(reference, "./")) {
            reference += 2;
        } else if (usd_after(reference, "../") && kept && from->folder[kept - 1] == '/' &&
                   from->folder[parent] != '.') {
            reference += 3;
            kept = parent;
        } else {
            break;
        }
    }
    char text[LONGEST_REFERENCE];
    snprintf(text, sizeof text, "%.*s%s", (int)kept, from->folder, reference);
    return usd_intern(store, text, strlen(text));
}

// The store's layers are filed by what was written to name them, and by the bytes that they are.
static const usd_layer *open_layer(usd_store *store, const usd_layer *from, const char *reference) {
    const char *spelling = usd_anchor(store, from, reference);
    usd_layer *layer = usd_pair_find(&store->layers, store, spelling);
    if (!layer && !store->failed) {
        berth_error cause = {0};
        source *file = asset_find_file(store->asset, from->file, reference, &cause);
        if (!file) {
            layer = usd_alloc(store, sizeof *layer);
        } else if (keep_file(store, file)) {
            const char *key = key_of(store, file);
            layer = usd_pair_find(&store->layers, NULL, key);
            if (!layer)
                layer = read_layer(store, file, &cause);
            remember_layer(store, NULL, key, layer);
            if (cause.code)
                error_name(&cause, source_name(file));
        }
        if (cause.code)
            usd_leave_out(store, "a layer", &cause);
        remember_layer(store, store, spelling, layer);
    }
    return layer && layer->root ? layer : NULL;
}

static void add_layers(usd_store *store, layer_list *list, const descent *here, uint32_t depth) {
    for (const descent *outer = here->outer; outer; outer = outer->outer) {
        if (outer->layer == here->layer) {
            usd_warn(store, BERTH_ACCURACY_INCOMPLETE, "%s is its own sublayer: the cycle is cut",
                     source_name(here->layer->file));
            return;
        }
    }
    if (depth > store->host->limits.composition_depth)
        (void)usd_fail(store, BERTH_ERROR_LIMIT, "sublayers are nested more than %u deep",
                       store->host->limits.composition_depth);
    if (!usd_spend(store, 1) || !usd_push(store, list, here->layer))
        return;
    const usd_value *sublayers = usd_field_of(here->layer->root, FIELD_SUBLAYERS);
    for (uint32_t i = 0; i < usd_item_count(sublayers) && usd_spend(store, 1); i++) {
        const char *reference = sublayers->items[i].name;
        const usd_layer *sublayer = reference ? open_layer(store, here->layer, reference) : NULL;
        if (sublayer)
            add_layers(store, list, &(descent){here, sublayer}, depth + 1);
    }
}

static const usd_stack *stack_of(usd_store *store, const usd_layer *layer) {
    usd_stack *stack = usd_pair_find(&store->stacks, layer, NULL);
    if (stack)
        return stack;
    layer_list list = {0};
    add_layers(store, &list, &(descent){NULL, layer}, 0);
    usd_stack made = {usd_copy(store, list.items, list.count * sizeof *list.items), list.count};
    array_free(store->host, &list);
    stack = usd_copy(store, &made, sizeof made);
    map_value *slot = usd_pair_slot(store, &store->stacks, layer, NULL);
    if (!slot || store->failed)
        return NULL;
    slot->pointer = stack;
    return stack;
}

const usd_stack *usd_open_stack(usd_store *store, const usd_layer *from, const char *reference) {
    const usd_layer *layer = open_layer(store, from, reference);
    return layer ? stack_of(store, layer) : NULL;
}

const usd_stack *usd_open_root(usd_store *store, source *file) {
    berth_error cause = {0};
    usd_layer *layer = read_layer(store, file, &cause);
    if (cause.code)
        (void)usd_fail(store, cause.code, "%s", cause.message);
    if (!layer || store->failed || !remember_layer(store, NULL, key_of(store, file), layer) ||
        !remember_layer(store, NULL, key_of(store, layer->file), layer))
        return NULL;
    return stack_of(store, layer);
}
