// Cameras, lights and animations, which only an asset with content has.
#include "import/gltf/schema/fields.h"

static void *enter_orthographic(const json_visit *visit, void *camera) {
    (void)visit;
    ((berth_camera *)camera)->orthographic = true;
    return camera;
}

static void *add_channel(const json_visit *visit, void *animation) {
    extend(&((gltf_animation *)animation)->channels, DOCUMENT->channels.count);
    return APPEND(channels, (gltf_channel){.sampler = NONE, .node = NONE, .property = UINT8_MAX});
}

static void *add_curve(const json_visit *visit, void *animation) {
    extend(&((gltf_animation *)animation)->samplers, DOCUMENT->curves.count);
    return APPEND(curves, (gltf_curve){NONE, NONE});
}

static const json_field projection_fields[] = {
    {VALUE("yfov", FLOAT, berth_camera, fov_y)},
    {VALUE("aspectRatio", FLOAT, berth_camera, aspect)},
    {VALUE("xmag", FLOAT, berth_camera, half_width)},
    {VALUE("ymag", FLOAT, berth_camera, half_height)},
    {VALUE("znear", FLOAT, berth_camera, near_distance)},
    {VALUE("zfar", FLOAT, berth_camera, far_distance)},
    {0},
};

const json_field gltf_camera_fields[] = {
    {VALUE("name", TEXT, berth_camera, name), .lenient = true},
    {EXTRAS(berth_camera, extras)},
    {OBJECT("perspective", projection_fields)},
    {OBJECT("orthographic", projection_fields), .enter = enter_orthographic},
    {0},
};

const json_field gltf_light_fields[] = {
    {VALUE("name", TEXT, gltf_light, values.name), .lenient = true},
    {EXTRAS(gltf_light, values.extras)},
    {VALUE("type", WORD, gltf_light, kind), WORDS("directional", "point", "spot")},
    {FLOATS("color", gltf_light, values.color)},
    {VALUE("intensity", FLOAT, gltf_light, values.intensity)},
    {VALUE("range", FLOAT, gltf_light, values.range)},
    {OBJECT("spot", TABLE({VALUE("innerConeAngle", FLOAT, gltf_light, values.inner_angle)},
                          {VALUE("outerConeAngle", FLOAT, gltf_light, values.outer_angle)}))},
    {0},
};

static const json_field target_fields[] = {
    {VALUE("node", INDEX, gltf_channel, node)},
    {VALUE("path", WORD, gltf_channel, property),
     WORDS("translation", "rotation", "scale", "weights", "pointer")},
    {EXTENSIONS(
        {OBJECT("KHR_animation_pointer", TABLE({VALUE("pointer", TEXT, gltf_channel, pointer)}))})},
    {0},
};

static const json_field curve_fields[] = {
    {VALUE("input", INDEX, gltf_curve, input)},
    {VALUE("output", INDEX, gltf_curve, output)},
    {VALUE("interpolation", WORD, gltf_curve, interpolation),
     WORDS("LINEAR", "STEP", "CUBICSPLINE")},
    {0},
};

const json_field gltf_animation_fields[] = {
    {OBJECTS(
        "channels",
        TABLE({VALUE("sampler", INDEX, gltf_channel, sampler)}, {OBJECT("target", target_fields)}),
        add_channel)},
    {OBJECTS("samplers", curve_fields, add_curve)},
    {VALUE("name", TEXT, gltf_animation, name), .lenient = true},
    {EXTRAS(gltf_animation, extras)},
    {0},
};
