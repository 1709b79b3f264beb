// The outermost object, and what an item of each of its arrays is before it is read.
#include "import/gltf/schema/fields.h"

// Defines the function that adds an item to a top-level array.
#define ADDER(name, array, ...)                                \
    static void *name(const json_visit *visit, void *parent) { \
        (void)parent;                                          \
        return APPEND(array, __VA_ARGS__);                     \
    }

#define CONTENT_ADDER(name, array, ...)                                \
    static void *name(const json_visit *visit, void *parent) {         \
        (void)parent;                                                  \
        return has_content(visit) ? APPEND(array, __VA_ARGS__) : NULL; \
    }

ADDER(add_buffer, buffers, (gltf_buffer){0})
ADDER(add_view, views, (gltf_view){.span.buffer = NONE})
ADDER(add_accessor, accessors, (gltf_accessor){.view = NONE, .type = GLTF_UNKNOWN_TYPE})
ADDER(add_mesh, meshes, (gltf_mesh){0})
ADDER(add_node, nodes, (gltf_node){.mesh = NONE, .skin = NONE, .visible = true})
ADDER(add_skin, skins, (gltf_skin){.inverse_binds = NONE})
ADDER(add_scene, scenes, (gltf_scene){0})
CONTENT_ADDER(add_camera, cameras, (berth_camera){.name = ""})
CONTENT_ADDER(add_light, lights,
              (gltf_light){
                  {.name = "", .color = {1, 1, 1}, .intensity = 1, .outer_angle = 0.78539816F},
                  BERTH_LIGHT_UNKNOWN})
CONTENT_ADDER(add_animation, animations, (gltf_animation){0})
ADDER(add_material, materials,
      (gltf_material){
          .values = {
              .base_color = {1, 1, 1, 1}, .metallic = 1, .roughness = 1, .alpha_cutoff = 0.5F}})
ADDER(add_texture, textures, (gltf_texture){NONE, NONE, NONE, NONE, NONE, NONE})
ADDER(add_sampler, samplers, (gltf_sampler){0})
ADDER(add_image, images, (gltf_image){.view = NONE, .added = NONE})
ADDER(add_variant, variants, "")
ADDER(add_used, used, "")
ADDER(add_required, required, "")

static const json_field variants_fields[] = {
    {OBJECTS("variants", TABLE({KEY("name"), .kind = JSON_TEXT}), add_variant)},
    {0},
};

const json_field gltf_fields[] = {
    {OBJECT("asset", TABLE({VALUE("version", TEXT, gltf, version)},
                           {VALUE("minVersion", TEXT, gltf, min_version)}))},
    {OBJECTS("buffers", gltf_buffer_fields, add_buffer)},
    {OBJECTS("bufferViews", gltf_view_fields, add_view)},
    {OBJECTS("accessors", gltf_accessor_fields, add_accessor)},
    {OBJECTS("meshes", gltf_mesh_fields, add_mesh)},
    {OBJECTS("nodes", gltf_node_fields, add_node)},
    {OBJECTS("skins", gltf_skin_fields, add_skin)},
    {OBJECTS("scenes", TABLE({NUMBERS("nodes", add_number)}, {EXTRAS(gltf_scene, extras)}),
             add_scene)},
    {VALUE("scene", INDEX, gltf, scene)},
    {OBJECTS("materials", gltf_material_fields, add_material)},
    {OBJECTS("textures", gltf_texture_fields, add_texture)},
    {OBJECTS("samplers", gltf_sampler_fields, add_sampler)},
    {OBJECTS("images", gltf_image_fields, add_image)},
    {KEY("extensionsUsed"), .kind = JSON_TEXT, .list = true, .lenient = true, .enter = add_used},
    {KEY("extensionsRequired"), .kind = JSON_TEXT, .list = true, .enter = add_required},
    {OBJECTS("cameras", gltf_camera_fields, add_camera), .lenient = true},
    {OBJECTS("animations", gltf_animation_fields, add_animation), .lenient = true},
    {EXTENSIONS({OBJECT("KHR_materials_variants", variants_fields)},
                {OBJECT("KHR_lights_punctual",
                        TABLE({OBJECTS("lights", gltf_light_fields, add_light), .lenient = true})),
                 .lenient = true})},
    {0},
};
