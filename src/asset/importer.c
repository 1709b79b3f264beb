// The calls with which an importer fills in an asset.
#include "asset/importer.h"

#include "asset/content.h"
#include "base/arith.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_WARNING = 1024
};

static uint32_t none_for_memory(berth_error *error) {
    (void)fail_memory(error);
    return ASSET_NONE;
}

static const char *keep_text(asset *asset, const char *text) {
    return text && *text ? arena_text(&asset->arena, text, strlen(text)) : "";
}

static bool may_add(const asset *asset, size_t count, uint32_t limit, const char *kind,
                    berth_error *error) {
    return may_go_on(asset->options.cancel, error) &&
           (count < limit || fail(error, BERTH_ERROR_LIMIT, "more than %u %s", limit, kind));
}

bool asset_warn(asset *asset, berth_accuracy accuracy, const char *format, ...) {
    asset->accuracy = MAX(asset->accuracy, accuracy);
    char text[LONGEST_WARNING] = "further warnings are left out";
    if (asset->warnings.count < ASSET_MOST_WARNINGS) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        text_make_printable(text);
    }
    map_value *seen = map_insert(asset->host, &asset->seen.warnings, text, strlen(text));
    if (!seen || seen->number)
        return seen != NULL;
    seen->number = 1;
    const char *kept = keep_text(asset, text);
    return kept && array_push(asset->host, &asset->warnings, kept);
}

// Notes a file that is not the asset's own, by its key, with its name.
static bool count_file(asset *asset, source *file) {
    const char *key = source_key(file);
    // The entries of a package are in its size already.
    const char *name = source_name(file), *own_name = source_name(asset->source);
    size_t length = strlen(own_name);
    if (!strcmp(key, source_key(asset->source)) ||
        (!strncmp(name, own_name, length) && name[length] == '['))
        return true;
    map_value *seen = map_insert(asset->host, &asset->seen.files, key, strlen(key));
    if (!seen || seen->number)
        return seen != NULL;
    asset->file_bytes = sat_add(asset->file_bytes, source_size(file));
    name = keep_text(asset, name);
    if (!name || !array_push(asset->host, &asset->referenced, name))
        return false;
    seen->number = asset->referenced.count;
    return true;
}

// Not from the source's name: that of a slice is whatever the asset calls it.
const char *asset_path_of(const asset *asset, const source *file) {
    const char *key = source_key(file);
    const map_value *seen = map_find(&asset->seen.files, key, strlen(key));
    return seen && seen->number ? asset->referenced.items[seen->number - 1] : NULL;
}

source *asset_look_up(asset *asset, source *from, const char *reference, bool *respelled,
                      berth_error *error) {
    if (!may_go_on(asset->options.cancel, error))
        return NULL;
    source *file = files_resolve(asset->files, from, reference, respelled, error);
    asset->read_failed |= !file && error->code == BERTH_ERROR_IO;
    if (asset->options.depth != ASSET_PLACED)
        return file;
    const char *kept = keep_text(asset, reference);
    if (!kept || !array_push(asset->host, &asset->lookups, (asset_lookup){from, file, kept})) {
        source_release(file);
        (void)fail_memory(error);
        return NULL;
    }
    source_retain(from);
    return file ? source_retain(file) : NULL;
}

source *asset_find_file(asset *asset, source *from, const char *reference, berth_error *error) {
    bool respelled = false;
    source *file = asset_look_up(asset, from, reference, &respelled, error);
    if (!file)
        return NULL;
    if (count_file(asset, file) &&
        (!respelled ||
         asset_warn(asset, BERTH_ACCURACY_EXACT, "%s: found as %s", reference, source_name(file))))
        return file;
    source_release(file);
    (void)fail_memory(error);
    return NULL;
}

bool asset_offer_variant(asset *asset, berth_variant offer) {
    if (!asset->options.lists_variants)
        return true;
    const char **texts[] = {&offer.prim, &offer.set, &offer.name};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (*texts[i] && !(*texts[i] = keep_text(asset, *texts[i])))
            return false;
    return array_push(asset->host, &asset->offers, offer);
}

// The slot of the image with this key: its index plus one, or zero if it is new.
static map_value *image_slot(asset *asset, const char *key, berth_error *error) {
    if (!may_add(asset, asset->images.count, asset->host->limits.objects, "images", error))
        return NULL;
    map_value *slot = map_insert(asset->host, &asset->seen.images, key, strlen(key));
    if (!slot)
        (void)fail_memory(error);
    return slot;
}

// `cause` is NULL for an image that can be read.
static uint32_t push_image(asset *asset, map_value *slot, asset_image image,
                           const berth_error *cause, berth_error *error) {
    if (cause) {
        berth_error *problem = NULL;
        if (cause->code != BERTH_ERROR_MEMORY)
            problem = arena_alloc(&asset->arena, sizeof *problem);
        if (!problem || !asset_warn(asset, BERTH_ACCURACY_INCOMPLETE, "%s", cause->message))
            return none_for_memory(error);
        *problem = *cause;
        asset->read_failed |= cause->code == BERTH_ERROR_IO;
        image.problem = problem;
        image.source = NULL;
    }
    image.name = keep_text(asset, image.name);
    if (!image.name || !array_push(asset->host, &asset->images, image))
        return none_for_memory(error);
    if (image.source)
        source_retain(image.source);
    slot->number = asset->images.count;
    return (uint32_t)slot->number - 1;
}

uint32_t asset_add_lost_image(asset *asset, const char *name, const berth_error *cause,
                              berth_error *error) {
    map_value *slot = image_slot(asset, cause->message, error);
    if (!slot)
        return ASSET_NONE;
    if (slot->number)
        return (uint32_t)slot->number - 1;
    return push_image(asset, slot, (asset_image){.name = name}, cause, error);
}

uint32_t asset_add_image(asset *asset, source *bytes, const char *name, berth_error *error) {
    if (asset->lookups.count && asset->lookups.items[asset->lookups.count - 1].found == bytes)
        asset->lookups.items[asset->lookups.count - 1].image = true;
    map_value *slot = image_slot(asset, source_key(bytes), error);
    if (!slot)
        return ASSET_NONE;
    if (slot->number)
        return (uint32_t)slot->number - 1;
    asset_image image = {.name = name ? name : source_name(bytes),
                         .source = bytes,
                         .file_bytes = source_size(bytes),
                         .path = asset_path_of(asset, bytes)};
    berth_error cause;
    bool probed = image_probe_as(bytes, (probe_options){asset->options.cancel, !asset->lone_image},
                                 &image.header, &cause);
    return push_image(asset, slot, image, probed ? NULL : &cause, error);
}

uint32_t asset_add_texture(asset *asset, asset_texture texture, berth_error *error) {
    // Usages that give the same mips are one texture. Colour stays apart from data, since a scene
    // may be premultiplied.
    const asset_image *image = &asset->images.items[texture.image];
    berth_usage plain =
        image->source ? image_plain_usage(&image->header, texture.usage) : texture.usage;
    if (usage_is_color(plain) == usage_is_color(texture.usage))
        texture.usage = plain;
    if (texture.usage != BERTH_USAGE_CUTOUT)
        texture.alpha_cutoff = 0;
    map_value *slot =
        map_insert(asset->host, &asset->seen.textures, &texture, offsetof(asset_texture, nearest));
    if (slot && !slot->number && array_push(asset->host, &asset->textures, texture))
        slot->number = asset->textures.count;
    return slot && slot->number ? (uint32_t)slot->number - 1 : none_for_memory(error);
}

const berth_factors asset_default_factors = {
    .diffuse_transmission_color = {1, 1, 1},
    .emissive_strength = 1,
    .ior = 1.5F,
    .iridescence_ior = 1.3F,
    .iridescence_thickness_min = 100,
    .iridescence_thickness_max = 400,
    .specular = 1,
    .specular_color = {1, 1, 1},
    .attenuation_distance = INFINITY,
    .attenuation_color = {1, 1, 1},
    .specular_glossiness = {.diffuse = {1, 1, 1, 1}, .specular = {1, 1, 1}, .glossiness = 1},
};

berth_material asset_default_material(void) {
    return (berth_material){.name = "",
                            .base_color = {1, 1, 1, 1},
                            .roughness = 1,
                            .alpha_cutoff = 0.5F,
                            .factors = &asset_default_factors};
}

berth_binding asset_binding(berth_role role, const char *name, uint32_t texture) {
    return (berth_binding){.role = role,
                           .name = name,
                           .texture = texture,
                           .uv_transform = {{1, 0, 0}, {0, 1, 0}},
                           .strength = 1};
}

static const berth_factors *keep_factors(asset *asset, const berth_factors *factors) {
    if (!factors || factors == &asset_default_factors)
        return &asset_default_factors;
    berth_factors *kept = arena_alloc(&asset->arena, sizeof *kept);
    return kept ? memcpy(kept, factors, sizeof *kept) : NULL;
}

uint32_t asset_add_material(asset *asset, const berth_material *material, berth_error *error) {
    if (!may_add(asset, asset->materials.count, asset->host->limits.objects, "materials", error))
        return ASSET_NONE;
    berth_material copy = *material;
    berth_binding *bindings =
        arena_alloc(&asset->arena, (uint64_t)material->binding_count * sizeof *bindings);
    copy.name = keep_text(asset, material->name);
    copy.bindings = bindings;
    copy.factors = keep_factors(asset, material->factors);
    if (!bindings || !copy.name || !copy.factors)
        return none_for_memory(error);
    for (uint32_t i = 0; i < material->binding_count; i++) {
        bindings[i] = material->bindings[i];
        asset->textures.items[bindings[i].texture].nearest |= bindings[i].nearest;
        bindings[i].name = keep_text(asset, bindings[i].name);
        if (!bindings[i].name)
            return none_for_memory(error);
    }
    if (!array_push(asset->host, &asset->materials, copy))
        return none_for_memory(error);
    return (uint32_t)asset->materials.count - 1;
}

uint32_t asset_add_array(asset *asset, asset_array array, berth_error *error) {
    if (!may_add(asset, asset->arrays.count, ASSET_NONE - 1, "vertex streams", error))
        return ASSET_NONE;
    if (!array_push(asset->host, &asset->arrays, array))
        return none_for_memory(error);
    return (uint32_t)asset->arrays.count - 1;
}

uint32_t asset_add_mesh(asset *asset, const asset_mesh *mesh, berth_error *error) {
    if (!may_add(asset, asset->meshes.count, asset->host->limits.objects, "meshes", error) ||
        !may_add(asset, asset->attributes.count, ASSET_NONE - 1, "vertex attributes", error))
        return ASSET_NONE;
    if (!array_push(asset->host, &asset->meshes, *mesh))
        return none_for_memory(error);
    return (uint32_t)asset->meshes.count - 1;
}

// printf would take a tenth of the time that a profile does.
const char *asset_invent_name(asset *asset, size_t number) {
    char text[32], *at = text + sizeof text;
    do
        *--at = (char)('0' + number % 10);
    while (number /= 10);
    static const char prefix[] = {'m', 'e', 's', 'h'};
    at = memcpy(at - sizeof prefix, prefix, sizeof prefix);
    return arena_text(&asset->arena, at, (size_t)(text + sizeof text - at));
}

static bool add_attribute(asset *asset, asset_attribute attribute, asset_array array,
                          berth_error *error) {
    attribute.array = asset_add_array(asset, array, error);
    return attribute.array != ASSET_NONE &&
           (array_push(asset->host, &asset->attributes, attribute) || fail_memory(error));
}

static bool add_floats(asset *asset, const whole_mesh *mesh, asset_attribute attribute,
                       uint8_t components, berth_error *error) {
    asset_array array = {
        .count = mesh->vertex_count, .component = BERTH_COMPONENT_F32, .components = components};
    return add_attribute(asset, attribute, array, error);
}

#define ATTRIBUTE(name, ...) ((asset_attribute){.semantic = BERTH_SEMANTIC_##name, __VA_ARGS__})

static bool add_whole_attributes(asset *asset, const whole_mesh *mesh, berth_error *error) {
    if (!may_add(asset, mesh->uv_sets, UINT8_MAX, "sets of texture coordinates", error) ||
        !add_floats(asset, mesh, ATTRIBUTE(POSITION, .set = 0), 3, error) ||
        (mesh->normals && !add_floats(asset, mesh, ATTRIBUTE(NORMAL, .set = 0), 3, error)))
        return false;
    for (uint8_t set = 0; set < (uint8_t)mesh->uv_sets; set++)
        if (!add_floats(asset, mesh, ATTRIBUTE(TEXCOORD, .set = set), 2, error))
            return false;
    if (mesh->colors && !add_floats(asset, mesh, ATTRIBUTE(COLOR, .set = 0), 4, error))
        return false;
    if (mesh->tangents && !add_floats(asset, mesh, ATTRIBUTE(TANGENT, .set = 0), 4, error))
        return false;
    if (mesh->skinned && (!add_floats(asset, mesh, ATTRIBUTE(JOINTS, .set = 0), 4, error) ||
                          !add_floats(asset, mesh, ATTRIBUTE(WEIGHTS, .set = 0), 4, error)))
        return false;
    for (uint32_t t = 1; t <= mesh->targets; t++)
        if (!add_floats(asset, mesh, ATTRIBUTE(POSITION, .morph_target = (uint16_t)t), 3, error) ||
            (mesh->target_normals &&
             !add_floats(asset, mesh, ATTRIBUTE(NORMAL, .morph_target = (uint16_t)t), 3, error)))
            return false;
    asset_array indices = {.count = mesh->index_count,
                           .index_limit = mesh->vertex_count,
                           .stored = BERTH_COMPONENT_U32,
                           .components = 1,
                           .indices = true};
    return !mesh->index_count || add_attribute(asset, ATTRIBUTE(INDEX, .set = 0), indices, error);
}

uint32_t asset_add_whole_mesh(asset *asset, const whole_mesh *mesh, berth_error *error) {
    bool named = mesh->name && *mesh->name;
    asset_mesh added = {.name = named ? keep_text(asset, mesh->name)
                                      : asset_invent_name(asset, asset->meshes.count),
                        .bounds = mesh->bounds,
                        .first_attribute = (uint32_t)asset->attributes.count,
                        .material = mesh->material,
                        .origin = mesh->origin,
                        .topology = (uint8_t)mesh->topology,
                        .decoded_whole = !mesh->read_by_range};
    if (!added.name)
        return none_for_memory(error);
    if (mesh->has_twin) {
        added.first_attribute = asset->meshes.items[mesh->twin].first_attribute;
        added.attribute_count = asset->meshes.items[mesh->twin].attribute_count;
    } else if (add_whole_attributes(asset, mesh, error)) {
        added.attribute_count = (uint32_t)asset->attributes.count - added.first_attribute;
    } else {
        return ASSET_NONE;
    }
    return asset_add_mesh(asset, &added, error);
}

bool asset_place_at(asset *asset, uint32_t node, uint32_t mesh, const berth_transform *transform,
                    berth_error *error) {
    return may_add(asset, asset->placements.count, asset->host->limits.placements, "placements",
                   error) &&
           (array_push(asset->host, &asset->placements, (asset_placement){*transform, mesh}) ||
            fail_memory(error)) &&
           (!asset->content ||
            content_place(asset, (berth_placement){*transform, mesh, node}, error));
}

bool asset_place(asset *asset, uint32_t mesh, const berth_transform *transform,
                 berth_error *error) {
    return asset_place_at(asset, ASSET_NONE, mesh, transform, error);
}
