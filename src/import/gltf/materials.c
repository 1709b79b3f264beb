// From materials, textures and images to the asset's.
#include "asset/variants.h"
#include "base/arith.h"
#include "import/gltf/data.h"
#include "import/gltf/gloss.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static source *open_image(gltf *document, const gltf_image *image, const char *name,
                          berth_error *error) {
    if (image->uri.present)
        return gltf_open_uri(document, &image->uri, name, error);
    if (image->view == ASSET_NONE || document->views.items[image->view].meshopt) {
        error_set(error, BERTH_ERROR_CORRUPT, "%s: has neither a uri nor a plain bufferView", name);
        return NULL;
    }
    const gltf_span *span = &document->views.items[image->view].span;
    const gltf_buffer *buffer = &document->buffers.items[span->buffer];
    if (buffer->source)
        return source_slice(buffer->source, buffer->start + span->offset, span->length, name,
                            error);
    error_set(error, buffer->problem->code, "%s: %s", name, buffer->problem->message);
    return NULL;
}

// An image's number in the asset, where it is added on first use.
static uint32_t add_image(gltf *document, uint32_t index, berth_error *error) {
    if (!gltf_has(document, images, index, error))
        return ASSET_NONE;
    gltf_image *image = &document->images.items[index];
    if (image->added != ASSET_NONE)
        return image->added;
    if (!image->uri.present && image->view != ASSET_NONE &&
        !gltf_check_view(document, image->view, 0, 0, error))
        return ASSET_NONE;

    const char *name = image->name;
    if (image->uri.text && !json_is_data_uri(image->uri.text))
        name = gltf_uri_path(document, &image->uri);
    else if (!name || !*name)
        name = arena_format(&document->passing, "image%u", index);
    if (!name) {
        (void)fail_memory(error);
        return ASSET_NONE;
    }
    berth_error cause;
    source *bytes = open_image(document, image, name, &cause);
    image->added = bytes ? asset_add_image(document->asset, bytes, name, error)
                         : asset_add_lost_image(document->asset, name, &cause, error);
    source_release(bytes);
    return image->added;
}

static bool probe_dds(gltf *document, gltf_image *image, berth_error *error) {
    const asset_options *options = &document->asset->options;
    image->probed = true;
    if (!image->uri.present && image->view != ASSET_NONE &&
        !gltf_check_view(document, image->view, 0, 0, error))
        return false;
    berth_error cause = {0};
    image_header header;
    source *bytes = open_image(document, image, "a DDS", &cause);
    berth_image_desc desc = {.target = options->target, .premultiply = options->premultiply};
    image->suits_target =
        bytes && image_probe_as(bytes, (probe_options){options->cancel, true}, &header, &cause) &&
        image_deliverable(&header, &desc, &cause);
    source_release(bytes);
    return cause.code != BERTH_ERROR_MEMORY || fail_memory(error);
}

// A DDS takes the place of its fallback only if it can be loaded. A target that names no format
// has not said that it takes blocks.
static bool probe_all_dds(gltf *document, berth_error *error) {
    for (size_t i = 0; document->asset->options.target.families && i < document->textures.count;
         i++) {
        uint32_t dds = document->textures.items[i].dds_source;
        if (dds < document->images.count && !document->images.items[dds].probed &&
            !probe_dds(document, &document->images.items[dds], error))
            return false;
    }
    return true;
}

// The best of a texture's images that the build and the target take, or else any.
static uint32_t choose_image(const gltf *document, const gltf_texture *texture) {
    uint32_t dds = texture->dds_source;
    const uint32_t ranked[] = {
        dds < document->images.count && document->images.items[dds].suits_target ? dds : ASSET_NONE,
        document->asset->options.target.transcoder.transcode ? texture->basis_source : ASSET_NONE,
#ifdef BERTH_HAS_WEBP
        texture->webp_source,
#endif
#ifdef BERTH_HAS_AVIF
        texture->avif_source,
#endif
        texture->source,
        texture->basis_source,
        texture->webp_source,
        dds,
        texture->avif_source,
        texture->other_source,
    };
    for (size_t i = 0; i < COUNT_OF(ranked); i++)
        if (ranked[i] != ASSET_NONE)
            return ranked[i];
    return ASSET_NONE;
}

static bool uses_spec_gloss(const gltf_material *material) {
    return material->factors && material->factors->specular_glossiness.used;
}

// The two models of a surface, of which a material may state both.
typedef enum workflow {
    WORKFLOW_EITHER,
    WORKFLOW_METAL_ROUGH,
    WORKFLOW_SPEC_GLOSS,
    WORKFLOW_COUNT
} workflow;

static workflow workflow_of(const gltf_material *material, const gltf_slot *slot) {
    if (!material->factors || !material->factors->specular_glossiness.stated)
        return WORKFLOW_EITHER;
    if (!strcmp(slot->name, "diffuseTexture") || !strcmp(slot->name, "specularGlossinessTexture"))
        return WORKFLOW_SPEC_GLOSS;
    return !strcmp(slot->name, "baseColorTexture") ||
                   !strcmp(slot->name, "metallicRoughnessTexture")
               ? WORKFLOW_METAL_ROUGH
               : WORKFLOW_EITHER;
}

static bool is_left_out(const gltf_material *material, const gltf_slot *slot) {
    return workflow_of(material, slot) ==
           (uses_spec_gloss(material) ? WORKFLOW_METAL_ROUGH : WORKFLOW_SPEC_GLOSS);
}

static berth_role role_of(const gltf_material *material, const gltf_slot *slot) {
    static const char *const core[] = {[BERTH_ROLE_BASE_COLOR] = "baseColorTexture",
                                       [BERTH_ROLE_METALLIC_ROUGHNESS] = "metallicRoughnessTexture",
                                       [BERTH_ROLE_NORMAL] = "normalTexture",
                                       [BERTH_ROLE_OCCLUSION] = "occlusionTexture",
                                       [BERTH_ROLE_EMISSIVE] = "emissiveTexture"};
    if (uses_spec_gloss(material) && !strcmp(slot->name, "diffuseTexture"))
        return BERTH_ROLE_BASE_COLOR;
    for (size_t role = 0; !slot->extended && role < COUNT_OF(core); role++)
        if (!strcmp(slot->name, core[role]))
            return (berth_role)role;
    return BERTH_ROLE_OTHER;
}

// Slots are named by convention, so this serves extensions that are yet to be written too.
static berth_usage usage_of(const char *slot) {
    static const char *const colors[] = {"emissiveTexture", "diffuseTexture",
                                         "specularGlossinessTexture"};
    if (strstr(slot, "normal") || strstr(slot, "Normal"))
        return BERTH_USAGE_NORMAL;
    for (size_t i = 0; i < COUNT_OF(colors); i++)
        if (!strcmp(slot, colors[i]))
            return BERTH_USAGE_COLOR;
    return strstr(slot, "color") || strstr(slot, "Color") ? BERTH_USAGE_COLOR : BERTH_USAGE_DATA;
}

static asset_texture texture_for(const gltf_material *material, const gltf_slot *slot) {
    asset_texture texture = {.usage = usage_of(slot->name)};
    if (texture.usage != BERTH_USAGE_COLOR)
        return texture;
    // Any other alpha is ignored, or holds something else, such as sheen's roughness.
    if ((material->alpha != BERTH_ALPHA_MASK && material->alpha != BERTH_ALPHA_BLEND) ||
        role_of(material, slot) != BERTH_ROLE_BASE_COLOR)
        return (asset_texture){.usage = BERTH_USAGE_OPAQUE_COLOR};
    // The cutoff applies to the texture's alpha times the factor's.
    const berth_material *values = &material->values;
    if (material->alpha == BERTH_ALPHA_MASK && values->alpha_cutoff > 0 &&
        values->alpha_cutoff <= values->base_color[3]) {
        texture.usage = BERTH_USAGE_CUTOUT;
        texture.alpha_cutoff = values->alpha_cutoff / values->base_color[3];
    }
    return texture;
}

static berth_wrap wrap_of(uint32_t mode) {
    return mode == 33071 ? BERTH_WRAP_CLAMP : mode == 33648 ? BERTH_WRAP_MIRROR : BERTH_WRAP_REPEAT;
}

static berth_filter filter_of(uint32_t mode) {
    if (mode >= 9984 && mode <= 9987)
        return (berth_filter)(BERTH_FILTER_NEAREST_MIP_NEAREST + (mode - 9984));
    return mode == 9728   ? BERTH_FILTER_NEAREST
           : mode == 9729 ? BERTH_FILTER_LINEAR
                          : BERTH_FILTER_UNSTATED;
}

static berth_binding binding_for(const gltf_material *material, const gltf_slot *slot,
                                 const gltf_sampler *sampler, uint32_t texture) {
    // Counter-clockwise with V pointing down. Early texts of the extension had the signs swapped.
    float sine = sinf(slot->rotation), cosine = cosf(slot->rotation);
    return (berth_binding){
        .role = role_of(material, slot),
        .name = slot->name,
        .texture = texture,
        .uv_set = slot->transform_uv_set != ASSET_NONE ? slot->transform_uv_set : slot->uv_set,
        .uv_transform = {{cosine * slot->scale[0], sine * slot->scale[1], slot->offset[0]},
                         {-sine * slot->scale[0], cosine * slot->scale[1], slot->offset[1]}},
        .wrap_u = wrap_of(sampler->wrap_s),
        .wrap_v = wrap_of(sampler->wrap_t),
        .nearest = sampler->mag_filter == 9728,
        .min_filter = filter_of(sampler->min_filter),
        .strength = slot->strength,
    };
}

// Lists the slot's image, and binds it unless it serves only another variant or workflow.
static bool add_slot(gltf *document, gltf_material *material, const gltf_slot *slot,
                     berth_binding *bindings, berth_error *error) {
    if (slot->texture == ASSET_NONE)
        return true;
    if (!gltf_has(document, textures, slot->texture, error))
        return false;
    const gltf_texture *texture = &document->textures.items[slot->texture];
    if (texture->sampler != ASSET_NONE && !gltf_has(document, samplers, texture->sampler, error))
        return false;
    uint32_t image = choose_image(document, texture);
    if (image == ASSET_NONE)
        return asset_warn(document->asset, BERTH_ACCURACY_INCOMPLETE, "texture %u has no image",
                          slot->texture);
    asset_texture use = texture_for(material, slot);
    use.image = add_image(document, image, error);
    if (use.image == ASSET_NONE || (material->hidden && !material->shown) ||
        is_left_out(material, slot))
        return use.image != ASSET_NONE;

    // An atlas that blended and opaque materials share stays one texture.
    if (use.usage == BERTH_USAGE_OPAQUE_COLOR && document->images.items[image].blended)
        use.usage = BERTH_USAGE_COLOR;
    uint32_t added = asset_add_texture(document->asset, use, error);
    gltf_sampler sampler = {0};
    if (texture->sampler != ASSET_NONE)
        sampler = document->samplers.items[texture->sampler];
    bindings[material->values.binding_count++] = binding_for(material, slot, &sampler, added);
    return added != ASSET_NONE;
}

// The author's own fallback is a better equivalent than any that is worked out, unless it is a
// stub.
static void choose_workflow(const gltf *document, gltf_material *material) {
    bool textured[WORKFLOW_COUNT] = {0}, gloss_mapped = false;
    for (uint32_t i = 0; i < material->slots.count; i++) {
        const gltf_slot *slot = &document->slots.items[material->slots.first + i];
        textured[workflow_of(material, slot)] = true;
        gloss_mapped |= !strcmp(slot->name, "specularGlossinessTexture");
    }
    if (material->has_metal_rough &&
        (textured[WORKFLOW_METAL_ROUGH] ||
         !(textured[WORKFLOW_SPEC_GLOSS] || document->requires_spec_gloss)))
        return;
    material->factors->specular_glossiness.used = true;
    gloss_to_metal_rough(material->factors, gloss_mapped, &material->values);
}

static void settle_values(const gltf *document, gltf_material *material) {
    berth_material *values = &material->values;
    values->alpha = material->alpha <= BERTH_ALPHA_BLEND ? material->alpha : BERTH_ALPHA_OPAQUE;
    values->factors = OR_DEFAULT(material->factors, &asset_default_factors);
    for (int channel = 0; channel < 3; channel++)
        values->emissive[channel] *= values->factors->emissive_strength;
    if (values->factors->specular_glossiness.stated)
        choose_workflow(document, material);
}

// Numbers that are out of range are reported by add_slot.
static void mark_blended(gltf *document, const gltf_material *material) {
    for (uint32_t i = 0; i < material->slots.count; i++) {
        const gltf_slot *slot = &document->slots.items[material->slots.first + i];
        if (slot->texture >= document->textures.count || is_left_out(material, slot) ||
            texture_for(material, slot).usage != BERTH_USAGE_COLOR)
            continue;
        uint32_t image = choose_image(document, &document->textures.items[slot->texture]);
        if (image < document->images.count)
            document->images.items[image].blended = true;
    }
}

static bool add_material(gltf *document, gltf_material *material, berth_error *error) {
    berth_material *values = &material->values;
    berth_binding *bindings =
        arena_alloc(&document->passing, (uint64_t)material->slots.count * sizeof *bindings);
    if (!bindings)
        return fail_memory(error);
    values->bindings = bindings;
    for (uint32_t i = 0; i < material->slots.count; i++)
        if (!add_slot(document, material, &document->slots.items[material->slots.first + i],
                      bindings, error))
            return false;
    return asset_add_material(document->asset, values, error) != ASSET_NONE;
}

// For the other variants. They are added to the asset as if they were shown, and taken out again.
static bool add_hidden_materials(gltf *document, berth_error *error) {
    asset *asset = document->asset;
    asset_variants *variants = asset->variants;
    size_t own_count = asset->textures.count;
    asset_texture *own = arena_alloc(&document->passing, own_count * sizeof *own);
    if (!own || !array_reserve(asset->host, &variants->materials, asset->materials.count))
        return fail_memory(error);
    for (size_t i = 0; i < own_count; i++)
        own[i] = asset->textures.items[i];
    for (size_t i = 0; i < document->materials.count; i++) {
        gltf_material *material = &document->materials.items[i];
        bool hidden = material->hidden && !material->shown;
        material->shown = true;
        material->values.binding_count = 0;
        if (hidden && !add_material(document, material, error))
            return false;
        variants->materials.items[variants->materials.count++] =
            asset->materials.items[hidden ? --asset->materials.count : i];
    }
    for (size_t i = 0; i < asset->textures.count; i++) {
        if (!array_push(asset->host, &variants->textures, asset->textures.items[i]))
            return fail_memory(error);
        if (i < own_count)
            asset->textures.items[i] = own[i];
    }
    asset->textures.count = own_count;
    return true;
}

// Fallbacks and other images that nothing loads are among the asset's files all the same.
static bool count_unused_images(gltf *document, berth_error *error) {
    for (size_t i = 0; i < document->images.count; i++) {
        const gltf_image *image = &document->images.items[i];
        if (image->added != ASSET_NONE || !image->uri.text)
            continue;
        berth_error cause;
        source *file = gltf_open_uri(document, &image->uri, "", &cause);
        source_release(file);
        if (!file && cause.code == BERTH_ERROR_MEMORY)
            return fail_memory(error);
    }
    return true;
}

bool gltf_add_materials(gltf *document, berth_error *error) {
    document->asset->counts.materials = document->materials.count;
    if (!probe_all_dds(document, error))
        return false;
    for (size_t i = 0; i < document->materials.count; i++) {
        gltf_material *material = &document->materials.items[i];
        settle_values(document, material);
        if (material->values.alpha != BERTH_ALPHA_OPAQUE)
            mark_blended(document, material);
    }
    for (size_t i = 0; i < document->materials.count; i++)
        if (!add_material(document, &document->materials.items[i], error))
            return false;
    return (!document->asset->variants || add_hidden_materials(document, error)) &&
           count_unused_images(document, error);
}
