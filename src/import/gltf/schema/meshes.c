// Meshes, their primitives and their morph targets.
#include "import/gltf/schema/fields.h"
#include "import/number.h"

#include <string.h>

static void *add_primitive(const json_visit *visit, void *mesh) {
    extend(&((gltf_mesh *)mesh)->primitives, DOCUMENT->primitives.count);
    return APPEND(
        primitives,
        (gltf_primitive){.indices = NONE, .material = NONE, .mode = 4, .draco_view = NONE});
}

static bool name_custom(const json_visit *visit, asset_attribute *attribute) {
    asset *asset = DOCUMENT->asset;
    size_t length = strlen(visit->key);
    map_value *known = map_insert(asset->host, &DOCUMENT->custom_names, visit->key, length);
    if (known && !known->number) {
        if (asset->custom_names.count > UINT8_MAX)
            return fail(visit->error, BERTH_ERROR_LIMIT, "more than 256 custom attribute names");
        const char *name = arena_text(&asset->arena, visit->key, length);
        if (name && array_push(asset->host, &asset->custom_names, name))
            known->number = asset->custom_names.count;
    }
    if (!known || !known->number)
        return fail_memory(visit->error);
    attribute->semantic = BERTH_SEMANTIC_CUSTOM;
    attribute->set = (uint8_t)(known->number - 1);
    return true;
}

static bool name_attribute(const json_visit *visit, asset_attribute *attribute) {
    static const char *const names[] = {"POSITION", "NORMAL",  "TANGENT", "TEXCOORD_",
                                        "COLOR_",   "JOINTS_", "WEIGHTS_"};
    for (uint8_t semantic = 0; semantic < (uint8_t)COUNT_OF(names); semantic++) {
        const char *name = names[semantic], *rest = visit->key;
        while (*name && *name == *rest)
            name++, rest++;
        if (*name)
            continue;
        bool numbered = name[-1] == '_';
        unsigned set = 0, digits = 0;
        for (; numbered && digits < 2 && is_digit(*rest); digits++)
            set = set * 10 + (unsigned)(*rest++ - '0');
        if (*rest || (numbered && !digits))
            break;
        attribute->semantic = semantic & 7U;
        attribute->set = (uint8_t)set;
        return true;
    }
    return name_custom(visit, attribute);
}

static void *add_any_attribute(const json_visit *visit, gltf_primitive *primitive,
                               uint16_t morph_target) {
    asset_attribute attribute = {.morph_target = morph_target};
    extend(&primitive->attributes, DOCUMENT->attributes.count);
    return name_attribute(visit, &attribute) ? APPEND(attributes, attribute) : NULL;
}

static void *add_attribute(const json_visit *visit, void *primitive) {
    return add_any_attribute(visit, primitive, 0);
}

static void *add_draco_attribute(const json_visit *visit, void *primitive) {
    return add_any_attribute(visit, primitive, GLTF_DRACO_ID);
}

static void *add_target_attribute(const json_visit *visit, void *primitive) {
    return add_any_attribute(visit, primitive, ((gltf_primitive *)primitive)->targets);
}

static void *add_target(const json_visit *visit, void *primitive) {
    if (++((gltf_primitive *)primitive)->targets < GLTF_DRACO_ID)
        return primitive;
    error_set(visit->error, BERTH_ERROR_LIMIT, "more than %u morph targets", GLTF_DRACO_ID - 1);
    return NULL;
}

static void *add_mapping(const json_visit *visit, void *primitive) {
    extend(&((gltf_primitive *)primitive)->mappings, DOCUMENT->mappings.count);
    return APPEND(mappings, (gltf_mapping){.material = NONE});
}

static void *add_mapped_variant(const json_visit *visit, void *mapping) {
    return add_number(visit, &((gltf_mapping *)mapping)->variants);
}

#define ATTRIBUTES(...) TABLE({VALUE("*", INDEX, asset_attribute, array), .enter = __VA_ARGS__})

static const json_field draco_fields[] = {
    {VALUE("bufferView", INDEX, gltf_primitive, draco_view)},
    {OBJECT("attributes", ATTRIBUTES(add_draco_attribute))},
    {0},
};

static const json_field mapping_fields[] = {
    {VALUE("material", INDEX, gltf_mapping, material)},
    {NUMBERS("variants", add_mapped_variant)},
    {0},
};

static const json_field primitive_fields[] = {
    {OBJECT("attributes", ATTRIBUTES(add_attribute))},
    {VALUE("indices", INDEX, gltf_primitive, indices)},
    {VALUE("material", INDEX, gltf_primitive, material)},
    {VALUE("mode", U32, gltf_primitive, mode)},
    {OBJECTS("targets", ATTRIBUTES(add_target_attribute, .strays = true), add_target)},
    {EXTENSIONS({OBJECT("KHR_draco_mesh_compression", draco_fields)},
                {OBJECT("KHR_materials_variants",
                        TABLE({OBJECTS("mappings", mapping_fields, add_mapping)}))})},
    {0},
};

// Of the mesh that is being read. NULL unless the asset has content.
static void *enter_details(const json_visit *visit, void *record) {
    (void)record;
    size_t mesh = DOCUMENT->meshes.count - 1, count = DOCUMENT->mesh_details.count;
    if (count && DOCUMENT->mesh_details.items[count - 1].mesh == mesh)
        return &DOCUMENT->mesh_details.items[count - 1];
    return has_content(visit) ? APPEND(mesh_details, (gltf_mesh_details){mesh}) : NULL;
}

static void *add_mesh_weight(const json_visit *visit, void *mesh) {
    gltf_mesh_details *details = enter_details(visit, mesh);
    return details ? add_weight(visit, &details->weights) : NULL;
}

static void *add_target_name(const json_visit *visit, void *mesh) {
    gltf_mesh_details *details = enter_details(visit, mesh);
    if (!details)
        return NULL;
    extend(&details->names, DOCUMENT->names.count);
    return APPEND(names, "");
}

const json_field gltf_mesh_fields[] = {
    {OBJECTS("primitives", primitive_fields, add_primitive)},
    {VALUE("name", TEXT, gltf_mesh, name), .lenient = true},
    {LIST("weights", FLOAT, add_mesh_weight)},
    {VALUE("extras", VERBATIM, gltf_mesh_details, extras), .enter = enter_details,
     .fields = TABLE(
         {OBJECT("extras", TABLE({LIST("targetNames", TEXT, add_target_name)})), .lenient = true})},
    {0},
};
