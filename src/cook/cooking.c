// Opening a file for cooking.
#include "cook/cooking.h"

#include "asset/importer.h"
#include "base/arith.h"
#include "import/import.h"
#include "profile/profile.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Adds the text to the list, unless `seen` has it. It must last as long as the list.
#define push_once(host, seen, list, text, known)                       \
    (((known) = map_insert(host, seen, text, strlen(text))) != NULL && \
     ((known)->number++ || array_push(host, list, text)))

bool cooking_warn(cooking *self, bool incomplete, const char *format, ...) {
    char text[2 * sizeof(berth_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text_make_printable(text);
    const char *kept = arena_text(&self->arena, text, strlen(text));
    map_value *known;
    bool noted = kept && push_once(self->host, &self->seen, &self->warnings, kept, known);
    self->view.warnings = self->warnings.items;
    self->view.warning_count = self->warnings.count;
    self->view.incomplete |= incomplete;
    return noted;
}

bool cooking_add_edition(cooking *self, asset_options options, berth_error *error) {
    asset *asset = import_asset(self->entry.files, self->entry.source, &options, error);
    if (!asset || array_push(self->host, &self->editions, (cooking_edition){asset}))
        return asset != NULL;
    asset_close(asset);
    return fail_memory(error);
}

static bool has_rig(const asset *asset) {
    for (size_t i = 0; i < asset->attributes.count; i++) {
        const asset_attribute *use = &asset->attributes.items[i];
        if (use->morph_target || use->semantic == BERTH_SEMANTIC_JOINTS ||
            use->semantic == BERTH_SEMANTIC_TANGENT)
            return true;
    }
    return false;
}

// One edition serves hosts with nodes and without, unless their meshes differ.
static bool add_default_editions(cooking *self, berth_error *error) {
    asset_options options = self->options;
    options.lists_variants = true;
    berth_error cause;
    bool with_nodes = cooking_add_edition(self, options, &cause);
    const asset *first = with_nodes ? self->editions.items[0].asset : NULL;
    if (!first && (cause.code == BERTH_ERROR_MEMORY || cause.code == BERTH_ERROR_IO))
        return fail(error, cause.code, "%s", cause.message);
    options.nodes = false;
    if ((!first || (first->importer->rigs_on_request && has_rig(first))) &&
        !cooking_add_edition(self, options, error))
        return false;
    cooking_edition *editions = self->editions.items, last = editions[self->editions.count - 1];
    editions[self->editions.count - 1] = editions[0];
    editions[0] = last;
    self->options.nodes = with_nodes;
    bool added =
        with_nodes || cooking_warn(self, true, "its nodes are left out: %s", cause.message);
    for (uint32_t i = 0; added && i < self->editions.count; i++)
        added = array_push(self->host, &self->choices, (form_choice){.edition = i});
    return added || fail_memory(error);
}

// ---- Textures

static const asset_image *image_of(texture_origin origin) {
    return &origin.asset->images.items[origin.texture->image];
}

static berth_image_desc plain_desc(texture_origin origin) {
    berth_image_desc desc = asset_texture_desc(origin.asset, origin.texture);
    desc.premultiply = origin.asset->options.premultiply;
    return desc;
}

berth_image_desc cooking_texture_desc(const cooking *self, size_t texture) {
    berth_image_desc desc = plain_desc(self->origins.items[texture]);
    desc.first_level = self->textures.items[texture].first_level;
    desc.format = self->textures.items[texture].format;
    return desc;
}

static bool add_texture(cooking *self, texture_origin origin, bool compress, berth_error *error) {
    const asset_image *image = image_of(origin);
    berth_image_desc desc = plain_desc(origin);
    berth_cook_texture texture = {image->name, image->path, source_key(image->source),
                                  .usage = desc.usage, .alpha_cutoff = desc.alpha_cutoff};
    texture.format = compress ? image_block_format(&image->header, &desc) : BERTH_FORMAT_RGBA8;
    fingerprint print;
    if (!fingerprint_source(image->source, &print, error)) {
        error_name(error, source_name(image->source));
        return false;
    }
    memcpy(texture.fingerprint, &print, sizeof print);
    return (array_push(self->host, &self->textures, texture) &&
            array_push(self->host, &self->origins, origin)) ||
           fail_memory(error);
}

// Leaves ASSET_NONE for one that cannot be cooked.
static bool number_texture(cooking *self, map *numbers, texture_origin origin, bool compress,
                           uint32_t *number, berth_error *error) {
    const asset_image *image = image_of(origin);
    berth_image_desc desc = plain_desc(origin);
    berth_error cause;
    *number = ASSET_NONE;
    if (!image->source)
        return true;
    if (!image_deliverable(&image->header, &desc, &cause))
        return origin.asset->lone_image
                   ? fail(error, cause.code, "%s", cause.message)
                   : cooking_warn(self, true, "a placeholder stands in for %s: %s", image->name,
                                  cause.message) ||
                         fail_memory(error);
    fingerprint key = {{(uint8_t)desc.usage}};
    fingerprint_add(&key, &desc.alpha_cutoff, sizeof desc.alpha_cutoff);
    fingerprint_add_text(&key, source_key(image->source));
    map_value *known = map_insert(self->host, numbers, &key, sizeof key);
    if (!known)
        return fail_memory(error);
    if (!known->number && !add_texture(self, origin, compress, error))
        return false;
    known->number = OR_DEFAULT(known->number, self->textures.count);
    *number = (uint32_t)known->number - 1;
    if (asset_texture_is_delicate(origin.asset, origin.texture))
        self->textures.items[*number].format = BERTH_FORMAT_RGBA8;
    return true;
}

static bool decide_compression(const cooking *self, const berth_cook_desc *desc, bool *compress,
                               berth_error *error) {
    *compress = desc->compress != BERTH_COMPRESS_NEVER;
    if (desc->compress != BERTH_COMPRESS_WHEN_SHORT)
        return true;
    berth_profile_desc exact = {desc->gpu_budget, self->options.target};
    berth_profile *profile = profile_of_asset(self->editions.items[0].asset, &exact, error);
    *compress =
        profile && sat_add(profile->geometry_bytes, profile->texture_bytes) > profile->budget_bytes;
    berth_profile_free(profile);
    return profile != NULL;
}

static bool list_textures(cooking *self, const berth_cook_desc *desc, berth_error *error) {
    map numbers = {0};
    bool compress, listed = decide_compression(self, desc, &compress, error);
    for (size_t e = 0; listed && e < self->editions.count; e++) {
        const asset *asset = self->editions.items[e].asset;
        uint32_t *own = arena_alloc(&self->arena, variants_texture_count(asset) * sizeof *own);
        self->editions.items[e].textures = own;
        listed = own || fail_memory(error);
        for (uint32_t t = 0; listed && t < variants_texture_count(asset); t++)
            listed =
                number_texture(self, &numbers, (texture_origin){asset, variants_texture(asset, t)},
                               compress, &own[t], error);
    }
    map_free(self->host, &numbers);
    return listed;
}

// ---- The view

static bool list_files_and_warnings(cooking *self) {
    map seen = {0};
    map_value *known;
    bool listed = true;
    for (size_t e = 0; e < self->editions.count; e++) {
        const asset *asset = self->editions.items[e].asset;
        // Of the two default editions, the one without nodes warns of what the other has.
        bool plain = !asset->content && self->options.nodes;
        for (size_t i = 0; listed && i < asset->referenced.count; i++)
            listed = push_once(self->host, &seen, &self->files, asset->referenced.items[i], known);
        for (size_t i = 0; listed && !plain && i < asset->warnings.count; i++)
            listed = cooking_warn(self, false, "%s", asset->warnings.items[i]);
        self->view.incomplete |= asset->accuracy == BERTH_ACCURACY_INCOMPLETE;
    }
    map_free(self->host, &seen);
    return listed;
}

static bool fill_view(cooking *self) {
    const asset *first = self->editions.items[0].asset;
    berth_cooking *view = &self->view;
    view->mesh_rungs = arena_alloc(&self->arena, first->meshes.count * sizeof(uint32_t));
    if (!view->mesh_rungs || !list_files_and_warnings(self))
        return false;
    view->picture = first->lone_image;
    view->mesh_count = first->meshes.count;
    view->textures = self->textures.items;
    view->texture_count = self->textures.count;
    view->files = self->files.items;
    view->file_count = self->files.count;
    for (size_t e = 0; e < self->editions.count; e++)
        view->file_bytes = MAX(view->file_bytes, self->editions.items[e].asset->file_bytes);
    return true;
}

berth_cooking *berth_cook_open(berth_files *files, const char *path, const berth_cook_desc *given,
                               berth_error *error) {
    berth_cook_desc desc = given ? *given : (berth_cook_desc){0};
    entry_file entry;
    if (!entry_file_open(&entry, files, path, error))
        return NULL;
    const berth_host *host = files_host(entry.files);
    berth_error cause;
    cooking *self = mem_alloc(host, sizeof *self);
    // Every level and every index is kept, so these two are for loading to heed.
    desc.target.single_level = desc.target.index16_only = false;
    if (self)
        *self = (cooking){
            .host = host,
            .entry = entry,
            .options = {ASSET_PLACED, desc.target, .premultiply = desc.premultiply, .nodes = true},
            .arena.host = host};
    if ((self || fail_memory(&cause)) && fingerprints_supported(&cause) &&
        add_default_editions(self, &cause) &&
        (cooking_add_variants(self, &desc) || fail_memory(&cause)) &&
        list_textures(self, &desc, &cause) && (fill_view(self) || fail_memory(&cause)))
        return &self->view;
    error_name(&cause, source_name(entry.source));
    if (error)
        *error = cause;
    if (self)
        berth_cook_close(&self->view);
    else
        entry_file_close(&entry);
    return NULL;
}

void berth_cook_close(berth_cooking *view) {
    if (!view)
        return;
    cooking *self = (cooking *)view;
    const berth_host *host = self->host;
    entry_file entry = self->entry;
    for (size_t i = 0; i < self->editions.count; i++)
        asset_close(self->editions.items[i].asset);
    array_free(host, &self->editions);
    array_free(host, &self->choices);
    array_free(host, &self->textures);
    array_free(host, &self->origins);
    array_free(host, &self->files);
    array_free(host, &self->warnings);
    map_free(host, &self->seen);
    arena_free(&self->arena);
    mem_free(host, self);
    entry_file_close(&entry);
}
