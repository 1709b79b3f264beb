// Materials, textures, samplers and images.
#include "import/gltf/schema/fields.h"

#include <string.h>

static void *add_slot(const json_visit *visit, void *material) {
    const char *name = arena_text(&DOCUMENT->passing, visit->key, strlen(visit->key));
    if (!name) {
        (void)fail_memory(visit->error);
        return NULL;
    }
    extend(&((gltf_material *)material)->slots, DOCUMENT->slots.count);
    return APPEND(slots, (gltf_slot){.name = name,
                                     .texture = NONE,
                                     .transform_uv_set = NONE,
                                     .scale = {1, 1},
                                     .strength = 1});
}

static void *add_extended_slot(const json_visit *visit, void *material) {
    gltf_slot *slot = add_slot(visit, material);
    if (slot)
        slot->extended = true;
    return slot;
}

// Defines the function that notes that a material has some object.
#define NOTER(name, member)                                      \
    static void *name(const json_visit *visit, void *material) { \
        (void)visit;                                             \
        ((gltf_material *)material)->member = true;              \
        return material;                                         \
    }
NOTER(enter_metal_rough, has_metal_rough)
NOTER(enter_unlit, values.unlit)

static void *enter_factors(const json_visit *visit, void *material) {
    return PART(((gltf_material *)material)->factors, passing, asset_default_factors);
}

static void *enter_spec_gloss(const json_visit *visit, void *material) {
    berth_factors *factors = enter_factors(visit, material);
    if (factors)
        factors->specular_glossiness.stated = true;
    return factors ? material : NULL;
}

static const json_field transform_fields[] = {
    {FLOATS("offset", gltf_slot, offset)},
    {VALUE("rotation", FLOAT, gltf_slot, rotation)},
    {FLOATS("scale", gltf_slot, scale)},
    {VALUE("texCoord", INDEX, gltf_slot, transform_uv_set)},
    {0},
};

static const json_field slot_fields[] = {
    {VALUE("index", INDEX, gltf_slot, texture)},
    {VALUE("texCoord", INDEX, gltf_slot, uv_set)},
    {VALUE("scale", FLOAT, gltf_slot, strength), .lenient = true},
    {VALUE("strength", FLOAT, gltf_slot, strength), .lenient = true},
    {EXTENSIONS({OBJECT("KHR_texture_transform", transform_fields)})},
    {0},
};

#define SLOTS(adder) OBJECT("*Texture", slot_fields), .lenient = true, .enter = (adder)

// Any extension's slots are found by their names, however deep they lie.
static const json_field unknown_fields[] = {
    {KEY("extras")},
    {SLOTS(add_extended_slot)},
    {OBJECT("*", unknown_fields), .lenient = true},
    {0},
};

static const json_field metal_rough_fields[] = {
    {FLOATS("baseColorFactor", gltf_material, values.base_color)},
    {VALUE("metallicFactor", FLOAT, gltf_material, values.metallic)},
    {VALUE("roughnessFactor", FLOAT, gltf_material, values.roughness)},
    {SLOTS(add_slot)},
    {OBJECT("extensions", unknown_fields)},
    {0},
};

// A factor of the wrong type keeps its default: it is no reason to refuse a model.
#define FACTOR(text, member) \
    { VALUE(text, FLOAT, berth_factors, member), .lenient = true, .enter = enter_factors }
#define COLOR(text, member) \
    { FLOATS(text, berth_factors, member), .lenient = true, .enter = enter_factors }
#define LAYER(name, ...)                                                                          \
    OBJECT("KHR_materials_" name, TABLE(__VA_ARGS__, {KEY("extras")}, {SLOTS(add_extended_slot)}, \
                                        {OBJECT("*", unknown_fields), .lenient = true})),         \
        .lenient = true

static const json_field material_extension_fields[] = {
    {LAYER("anisotropy", FACTOR("anisotropyStrength", anisotropy),
           FACTOR("anisotropyRotation", anisotropy_rotation))},
    {LAYER("clearcoat", FACTOR("clearcoatFactor", clearcoat),
           FACTOR("clearcoatRoughnessFactor", clearcoat_roughness))},
    {LAYER("diffuse_transmission", FACTOR("diffuseTransmissionFactor", diffuse_transmission),
           COLOR("diffuseTransmissionColorFactor", diffuse_transmission_color))},
    {LAYER("dispersion", FACTOR("dispersion", dispersion))},
    {LAYER("emissive_strength", FACTOR("emissiveStrength", emissive_strength))},
    {LAYER("ior", FACTOR("ior", ior))},
    {LAYER("iridescence", FACTOR("iridescenceFactor", iridescence),
           FACTOR("iridescenceIor", iridescence_ior),
           FACTOR("iridescenceThicknessMinimum", iridescence_thickness_min),
           FACTOR("iridescenceThicknessMaximum", iridescence_thickness_max))},
    {LAYER("pbrSpecularGlossiness", COLOR("diffuseFactor", specular_glossiness.diffuse),
           COLOR("specularFactor", specular_glossiness.specular),
           FACTOR("glossinessFactor", specular_glossiness.glossiness)),
     .enter = enter_spec_gloss},
    {LAYER("sheen", COLOR("sheenColorFactor", sheen_color),
           FACTOR("sheenRoughnessFactor", sheen_roughness))},
    {LAYER("specular", FACTOR("specularFactor", specular),
           COLOR("specularColorFactor", specular_color))},
    {LAYER("transmission", FACTOR("transmissionFactor", transmission))},
    {LAYER("volume", FACTOR("thicknessFactor", thickness),
           FACTOR("attenuationDistance", attenuation_distance),
           COLOR("attenuationColor", attenuation_color))},
    {OBJECT("KHR_materials_unlit", unknown_fields), .enter = enter_unlit},
    {OBJECT("*", unknown_fields), .lenient = true},
    {0},
};

const json_field gltf_material_fields[] = {
    {VALUE("name", TEXT, gltf_material, values.name), .lenient = true},
    {EXTRAS(gltf_material, values.extras)},
    {OBJECT("pbrMetallicRoughness", metal_rough_fields), .enter = enter_metal_rough},
    {FLOATS("emissiveFactor", gltf_material, values.emissive)},
    {VALUE("alphaMode", WORD, gltf_material, alpha), WORDS("OPAQUE", "MASK", "BLEND")},
    {VALUE("alphaCutoff", FLOAT, gltf_material, values.alpha_cutoff)},
    {VALUE("doubleSided", BOOL, gltf_material, values.double_sided)},
    {SLOTS(add_slot)},
    {OBJECT("extensions", material_extension_fields)},
    {0},
};

#define SOURCE(member) TABLE({VALUE("source", INDEX, gltf_texture, member), .lenient = true})

const json_field gltf_texture_fields[] = {
    {VALUE("source", INDEX, gltf_texture, source)},
    {VALUE("sampler", INDEX, gltf_texture, sampler)},
    {EXTENSIONS({OBJECT("EXT_texture_webp", SOURCE(webp_source))},
                {OBJECT("EXT_texture_avif", SOURCE(avif_source))},
                {OBJECT("KHR_texture_basisu", SOURCE(basis_source))},
                {OBJECT("MSFT_texture_dds", SOURCE(dds_source)), .lenient = true},
                {OBJECT("*", SOURCE(other_source)), .lenient = true})},
    {0},
};

const json_field gltf_sampler_fields[] = {
    {VALUE("magFilter", U32, gltf_sampler, mag_filter)},
    {VALUE("minFilter", INDEX, gltf_sampler, min_filter), .lenient = true},
    {VALUE("wrapS", U32, gltf_sampler, wrap_s)},
    {VALUE("wrapT", U32, gltf_sampler, wrap_t)},
    {0},
};

const json_field gltf_image_fields[] = {
    {VALUE("uri", URI, gltf_image, uri)},
    {VALUE("bufferView", INDEX, gltf_image, view)},
    {VALUE("name", TEXT, gltf_image, name), .lenient = true},
    {0},
};
