// The directory and the index.
#include "derived/form.h"

#include "asset/importer.h"
#include "base/arith.h"

enum {
    MOST_COMPONENTS = 16, // of a matrix
    TEXT_BYTES = 4,       // these are the least that each takes
    IMAGE_BYTES = 10,
    TEXTURE_BYTES = 10,
    BINDING_BYTES = 49,
    MATERIAL_BYTES = 52,
    ATTRIBUTE_BYTES = 8,
    MESH_BYTES = 49,
    PLACEMENT_BYTES = 52,
};

void form_pass_texts(wire *wire, const char **texts, size_t count) {
    for (size_t i = 0; texts && i < count; i++)
        wire_text(wire, &texts[i]);
}

static void pass_range(wire *wire, form_range *range) {
    wire_u64(wire, &range->offset);
    wire_u64(wire, &range->size);
}

static void pass_choice(wire *wire, form_choice *choice, size_t editions) {
    wire_index(wire, &choice->edition, editions);
    wire_count(wire, &choice->variant_count, 3 * TEXT_BYTES);
    berth_variant *variants =
        wire_list(wire, choice->variants, choice->variant_count, sizeof *variants);
    choice->variants = variants;
    for (uint32_t i = 0; variants && i < choice->variant_count; i++) {
        wire_text_or_null(wire, &variants[i].prim);
        wire_text_or_null(wire, &variants[i].set);
        wire_text(wire, &variants[i].name);
    }
}

void form_pass_directory(wire *wire, form_directory *directory) {
    WIRE_ARRAY(wire, &directory->references, TEXT_BYTES);
    form_pass_texts(wire, directory->references.items, directory->references.count);
    WIRE_ARRAY(wire, &directory->editions, 5 * sizeof(uint64_t));
    for (size_t i = 0; i < directory->editions.count; i++) {
        pass_range(wire, &directory->editions.items[i].index);
        pass_range(wire, &directory->editions.items[i].content);
        wire_u64(wire, &directory->editions.items[i].details);
    }
    WIRE_ARRAY(wire, &directory->choices, 2 * sizeof(uint32_t));
    for (size_t i = 0; i < directory->choices.count; i++)
        pass_choice(wire, &directory->choices.items[i], directory->editions.count);
}

void form_directory_free(const berth_host *host, form_directory *directory) {
    array_free(host, &directory->references);
    array_free(host, &directory->editions);
    array_free(host, &directory->choices);
}

void form_places_free(const berth_host *host, form_places *places) {
    array_free(host, &places->warnings);
    array_free(host, &places->images);
    array_free(host, &places->arrays);
    array_free(host, &places->detail_bytes);
    array_free(host, &places->variant_names);
    array_free(host, &places->mappings);
    array_free(host, &places->keys);
    array_free(host, &places->key_offsets);
}

static void pass_image(wire *wire, form_image *image) {
    wire_text(wire, &image->name);
    WIRE_SMALL(wire, image->place, FORM_LOOKED_UP);
    if (image->place == FORM_LOST) {
        WIRE_SMALL(wire, image->code, BERTH_ERROR_LIMIT);
        wire_expect(wire, image->code >= BERTH_ERROR_NOT_FOUND && image->code != BERTH_ERROR_IO);
        wire_text(wire, &image->problem);
        return;
    }
    wire_bytes(wire, &image->print, sizeof image->print);
    wire_u64(wire, &image->size);
    pass_range(wire, &image->floor);
    if (image->place == FORM_WITHIN)
        wire_u64(wire, &image->rest);
    else
        wire_u32(wire, &image->file);
}

static void pass_texture(wire *wire, asset_texture *texture, size_t images) {
    wire_index(wire, &texture->image, images);
    WIRE_SMALL(wire, texture->usage, BERTH_USAGE_OPAQUE_COLOR);
    WIRE_FLOATS(wire, texture->alpha_cutoff);
    wire_bool(wire, &texture->nearest);
}

static void pass_binding(wire *wire, berth_binding *binding, size_t textures) {
    WIRE_SMALL(wire, binding->role, BERTH_ROLE_OTHER);
    wire_text(wire, &binding->name);
    wire_index(wire, &binding->texture, textures);
    wire_u32(wire, &binding->uv_set);
    WIRE_FLOATS(wire, binding->uv_transform);
    wire_u32(wire, &binding->udim);
    WIRE_SMALL(wire, binding->wrap_u, BERTH_WRAP_MIRROR);
    WIRE_SMALL(wire, binding->wrap_v, BERTH_WRAP_MIRROR);
    wire_bool(wire, &binding->nearest);
    WIRE_SMALL(wire, binding->min_filter, BERTH_FILTER_LINEAR_MIP_LINEAR);
    WIRE_FLOATS(wire, binding->strength);
}

static void pass_factors(wire *wire, berth_factors *factors) {
    WIRE_FLOATS(wire, factors->anisotropy);
    WIRE_FLOATS(wire, factors->anisotropy_rotation);
    WIRE_FLOATS(wire, factors->clearcoat);
    WIRE_FLOATS(wire, factors->clearcoat_roughness);
    WIRE_FLOATS(wire, factors->diffuse_transmission);
    WIRE_FLOATS(wire, factors->diffuse_transmission_color);
    WIRE_FLOATS(wire, factors->dispersion);
    WIRE_FLOATS(wire, factors->emissive_strength);
    WIRE_FLOATS(wire, factors->ior);
    WIRE_FLOATS(wire, factors->iridescence);
    WIRE_FLOATS(wire, factors->iridescence_ior);
    WIRE_FLOATS(wire, factors->iridescence_thickness_min);
    WIRE_FLOATS(wire, factors->iridescence_thickness_max);
    WIRE_FLOATS(wire, factors->sheen_color);
    WIRE_FLOATS(wire, factors->sheen_roughness);
    WIRE_FLOATS(wire, factors->specular);
    WIRE_FLOATS(wire, factors->specular_color);
    WIRE_FLOATS(wire, factors->transmission);
    WIRE_FLOATS(wire, factors->thickness);
    wire_unbounded(wire, &factors->attenuation_distance);
    WIRE_FLOATS(wire, factors->attenuation_color);
    wire_bool(wire, &factors->specular_glossiness.stated);
    wire_bool(wire, &factors->specular_glossiness.used);
    WIRE_FLOATS(wire, factors->specular_glossiness.diffuse);
    WIRE_FLOATS(wire, factors->specular_glossiness.specular);
    WIRE_FLOATS(wire, factors->specular_glossiness.glossiness);
}

static void pass_material(wire *wire, berth_material *material, size_t textures) {
    wire_text(wire, &material->name);
    WIRE_FLOATS(wire, material->base_color);
    WIRE_FLOATS(wire, material->emissive);
    WIRE_FLOATS(wire, material->metallic);
    WIRE_FLOATS(wire, material->roughness);
    WIRE_SMALL(wire, material->alpha, BERTH_ALPHA_BLEND);
    WIRE_FLOATS(wire, material->alpha_cutoff);
    wire_bool(wire, &material->double_sided);
    wire_bool(wire, &material->unlit);
    bool has_factors = material->factors != &asset_default_factors;
    wire_bool(wire, &has_factors);
    berth_factors *factors = wire_list(wire, material->factors, has_factors, sizeof *factors);
    if (factors)
        pass_factors(wire, factors);
    wire_count(wire, &material->binding_count, BINDING_BYTES);
    berth_binding *bindings =
        wire_list(wire, material->bindings, material->binding_count, sizeof *bindings);
    for (uint32_t i = 0; bindings && i < material->binding_count; i++)
        pass_binding(wire, &bindings[i], textures);
    if (wire->reading) {
        material->factors = OR_DEFAULT(factors, &asset_default_factors);
        material->bindings = bindings;
    }
}

void form_pass_arrays(wire *wire, asset_array *arrays, uint64_t *offsets, size_t count) {
    for (size_t i = 0; i < count && !wire->failure; i++) {
        asset_array *array = &arrays[i];
        wire_u64(wire, &offsets[i]);
        wire_u32(wire, &array->count);
        WIRE_SMALL(wire, array->component, BERTH_COMPONENT_U32);
        WIRE_SMALL(wire, array->components, MOST_COMPONENTS);
        wire_bool(wire, &array->normalized);
        wire_bool(wire, &array->indices);
        bool wide = array->component == BERTH_COMPONENT_U32;
        wire_expect(wire, array->indices ? array->components == 1 &&
                                               (wide || array->component == BERTH_COMPONENT_U16)
                                         : array->components && array->count);
        if (wire->reading) {
            array->stored = array->component;
            array->index_limit = array->indices ? UINT32_MAX : 0;
        }
    }
}

static void pass_attribute(wire *wire, const asset *asset, asset_attribute *attribute) {
    wire_index(wire, &attribute->array, asset->arrays.count);
    uint8_t semantic = wire_small(wire, attribute->semantic, BERTH_SEMANTIC_INDEX);
    if (wire->reading)
        attribute->semantic = semantic & 0x7fU;
    WIRE_SMALL(wire, attribute->set, UINT8_MAX);
    wire_u16(wire, &attribute->morph_target);
    wire_expect(wire,
                semantic != BERTH_SEMANTIC_CUSTOM || attribute->set < asset->custom_names.count);
}

// What the rest of berth takes for granted of a mesh.
static void check_attributes(wire *wire, const asset *asset, const asset_mesh *mesh) {
    const asset_attribute *attributes = &asset->attributes.items[mesh->first_attribute];
    uint32_t vertices = asset_mesh_array(asset, mesh, 0)->count;
    wire_expect(wire, attributes->semantic == BERTH_SEMANTIC_POSITION && !attributes->morph_target);
    for (uint32_t a = 0; a < mesh->attribute_count; a++) {
        asset_array *array = asset_mesh_array(asset, mesh, a);
        berth_semantic semantic = attributes[a].semantic;
        wire_expect(
            wire, array->indices == (semantic == BERTH_SEMANTIC_INDEX) &&
                      (semantic != BERTH_SEMANTIC_POSITION || array->components == 3) &&
                      (array->indices ? a + 1 == mesh->attribute_count : array->count >= vertices));
        if (wire->reading && array->indices)
            array->index_limit = MIN(array->index_limit, vertices);
    }
}

// Each mesh's attributes follow those of the one before.
static void pass_meshes(wire *wire, asset *asset, form_places *places) {
    WIRE_ARRAY(wire, &asset->attributes, ATTRIBUTE_BYTES);
    for (size_t i = 0; i < asset->attributes.count; i++)
        pass_attribute(wire, asset, &asset->attributes.items[i]);
    WIRE_ARRAY(wire, &asset->meshes, MESH_BYTES - ATTRIBUTE_BYTES);
    uint32_t first = 0;
    for (size_t i = 0; i < asset->meshes.count && !wire->failure; i++) {
        asset_mesh *mesh = &asset->meshes.items[i];
        wire_text(wire, &mesh->name);
        WIRE_SMALL(wire, mesh->topology, BERTH_TOPOLOGY_POINTS);
        wire_index_or_none(wire, &mesh->material, asset->materials.count);
        WIRE_FLOATS(wire, mesh->bounds);
        wire_u32(wire, &mesh->attribute_count);
        mesh->first_attribute = first;
        if (wire_expect(wire, mesh->attribute_count && range_within(first, mesh->attribute_count,
                                                                    asset->attributes.count)))
            check_attributes(wire, asset, mesh);
        first += mesh->attribute_count;
    }
    WIRE_ARRAY(wire, &places->detail_bytes, sizeof(uint32_t));
    for (size_t i = 0; i < places->detail_bytes.count; i++)
        wire_u32(wire, &places->detail_bytes.items[i]);
    wire_expect(wire, places->detail_bytes.count <= asset->meshes.count);
}

static void pass_variants(wire *wire, const asset *asset, form_places *places) {
    WIRE_ARRAY(wire, &places->variant_names, TEXT_BYTES);
    form_pass_texts(wire, places->variant_names.items, places->variant_names.count);
    WIRE_ARRAY(wire, &places->mappings, 3 * sizeof(uint32_t));
    for (size_t i = 0; i < places->mappings.count; i++) {
        variant_mapping *mapping = &places->mappings.items[i];
        wire_index(wire, &mapping->mesh, asset->meshes.count);
        wire_index_or_none(wire, &mapping->variant, places->variant_names.count);
        wire_index_or_none(wire, &mapping->material, asset->materials.count);
        wire_expect(wire, mapping->variant == ASSET_NONE ? !i || mapping->mesh > mapping[-1].mesh
                                                         : i && mapping->mesh == mapping[-1].mesh);
    }
}

static void pass_summary(wire *wire, asset *asset, form_places *places) {
    wire_text(wire, &asset->format);
    WIRE_SMALL(wire, asset->accuracy, BERTH_ACCURACY_INCOMPLETE);
    wire_u64(wire, &asset->counts.meshes);
    wire_u64(wire, &asset->counts.instances);
    wire_u64(wire, &asset->counts.vertices);
    wire_u64(wire, &asset->counts.triangles);
    wire_u64(wire, &asset->counts.materials);
    WIRE_ARRAY(wire, &places->warnings, TEXT_BYTES);
    form_pass_texts(wire, places->warnings.items, places->warnings.count);
}

void form_pass_index(wire *wire, asset *asset, form_places *places) {
    pass_summary(wire, asset, places);
    WIRE_ARRAY(wire, &places->images, IMAGE_BYTES);
    for (size_t i = 0; i < places->images.count; i++)
        pass_image(wire, &places->images.items[i]);
    WIRE_ARRAY(wire, &asset->textures, TEXTURE_BYTES);
    for (size_t i = 0; i < asset->textures.count; i++)
        pass_texture(wire, &asset->textures.items[i], places->images.count);
    WIRE_ARRAY(wire, &asset->materials, MATERIAL_BYTES);
    for (size_t i = 0; i < asset->materials.count; i++)
        pass_material(wire, &asset->materials.items[i], asset->textures.count);

    WIRE_ARRAY(wire, &asset->custom_names, TEXT_BYTES);
    form_pass_texts(wire, asset->custom_names.items, asset->custom_names.count);
    WIRE_ARRAY(wire, &asset->arrays, FORM_ARRAY_BYTES);
    if (wire->reading && !array_reserve(wire->host, &places->arrays, asset->arrays.count))
        wire->failure = BERTH_ERROR_MEMORY;
    form_pass_arrays(wire, asset->arrays.items, places->arrays.items, asset->arrays.count);
    pass_meshes(wire, asset, places);
    pass_variants(wire, asset, places);

    WIRE_ARRAY(wire, &asset->placements, PLACEMENT_BYTES);
    for (size_t i = 0; i < asset->placements.count; i++) {
        wire_index(wire, &asset->placements.items[i].mesh, asset->meshes.count);
        WIRE_FLOATS(wire, asset->placements.items[i].transform);
    }
}
