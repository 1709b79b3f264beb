// Nodes and skins.
#include "import/gltf/schema/fields.h"

static void *add_child(const json_visit *visit, void *node) {
    return add_number(visit, &((gltf_node *)node)->children);
}

static void *enter_pose(const json_visit *visit, void *node) {
    if (!placing(visit))
        return NULL;
    gltf_pose *pose =
        PART(((gltf_node *)node)->pose, passing, (gltf_pose){.rotation[3] = 1, .scale = {1, 1, 1}});
    if (pose && visit->key[0] == 'm')
        pose->has_matrix = true;
    return pose;
}

static void *enter_instancing(const json_visit *visit, void *node) {
    return PART(((gltf_node *)node)->instancing, passing,
                (gltf_instancing){NONE, NONE, NONE, NONE});
}

static void *enter_joint(const json_visit *visit, void *skin) {
    gltf_range *joints = &((gltf_skin *)skin)->joints;
    return !joints->count || has_content(visit) ? add_number(visit, joints) : NULL;
}

// NULL unless the asset has content.
static void *enter_details(const json_visit *visit, void *node) {
    uint32_t *number = &((gltf_node *)node)->details;
    if (*number || !has_content(visit))
        return *number ? &DOCUMENT->details.items[*number - 1] : NULL;
    gltf_details *added = APPEND(details, (gltf_details){.camera = NONE, .light = NONE});
    *number = added ? (uint32_t)DOCUMENT->details.count : 0;
    return added;
}

static void *add_node_weight(const json_visit *visit, void *node) {
    gltf_details *details = enter_details(visit, node);
    return details ? add_weight(visit, &details->weights) : NULL;
}

#define DETAIL(text, of, member) \
    VALUE(text, of, gltf_details, member), .lenient = true, .enter = enter_details

static const json_field instancing_fields[] = {
    {VALUE("TRANSLATION", INDEX, gltf_instancing, translation)},
    {VALUE("ROTATION", INDEX, gltf_instancing, rotation)},
    {VALUE("SCALE", INDEX, gltf_instancing, scale)},
    {VALUE("*", INDEX, gltf_instancing, other)},
    {0},
};

const json_field gltf_node_fields[] = {
    {VALUE("mesh", INDEX, gltf_node, mesh)},
    {VALUE("name", TEXT, gltf_node, name), .lenient = true},
    {NUMBERS("children", add_child)},
    {DOUBLES("translation", gltf_pose, translation), .enter = enter_pose},
    {DOUBLES("rotation", gltf_pose, rotation), .enter = enter_pose},
    {DOUBLES("scale", gltf_pose, scale), .enter = enter_pose},
    {DOUBLES("matrix", gltf_pose, matrix), .enter = enter_pose},
    {VALUE("skin", INDEX, gltf_node, skin)},
    {DETAIL("extras", VERBATIM, extras)},
    {DETAIL("camera", INDEX, camera)},
    {LIST("weights", FLOAT, add_node_weight)},
    {EXTENSIONS(
        {OBJECT("KHR_lights_punctual", TABLE({DETAIL("light", INDEX, light)})), .lenient = true},
        {OBJECT("EXT_mesh_gpu_instancing",
                TABLE({OBJECT("attributes", instancing_fields), .enter = enter_instancing}))},
        {OBJECT("KHR_node_visibility", TABLE({VALUE("visible", BOOL, gltf_node, visible)}))})},
    {0},
};

const json_field gltf_skin_fields[] = {
    {NUMBERS("joints", enter_joint)},
    {VALUE("inverseBindMatrices", INDEX, gltf_skin, inverse_binds)},
    {VALUE("name", TEXT, gltf_skin, name), .lenient = true},
    {EXTRAS(gltf_skin, extras)},
    {0},
};
