// The cameras and lights of FBX and Collada.
#include "assimp/fixtures.h"
#include "gltf/fixtures.h"

#include <math.h>

#define DEGREES (3.14159265F / 180)

// In centimetres. "post" is placed twice, and "twin" has two lights.
static const char lit_collada[] =
    "<COLLADA version='1.4.1'><asset><unit meter='0.01'/></asset><library_cameras>"
    "<camera id='wide' name='w'><optics><technique_common><perspective><yfov>40</yfov>"
    "<aspect_ratio>1.5</aspect_ratio><znear>10</znear><zfar>500</zfar></perspective>"
    "</technique_common></optics></camera>"
    "<camera id='vague' name='v'><optics><technique_common><perspective><yfov>40</yfov></perspective>"
    "</technique_common></optics></camera></library_cameras><library_lights>"
    "<light id='sun'><technique_common><directional><color>2 4 1</color></directional>"
    "</technique_common></light>"
    "<light id='bulb'><technique_common><point><color>1 1 1</color></point>"
    "</technique_common></light></library_lights>"
    "<library_nodes><node id='post'><instance_light url='#bulb'/></node></library_nodes>"
    "<library_visual_scenes><visual_scene id='s'>"
    "<node id='a'><instance_camera url='#wide'/><instance_light url='#sun'/></node>"
    "<node id='b'><instance_camera url='#vague'/><instance_node url='#post'/></node>"
    "<node id='c'><instance_node url='#post'/></node>"
    "<node id='twin'><instance_light url='#sun'/><instance_light url='#bulb'/></node>"
    "</visual_scene></library_visual_scenes>"
    "<scene><instance_visual_scene url='#s'/></scene></COLLADA>";

static const asset *open_with_nodes(const char *name, const char *text) {
    const char *path = scratch_write(name, text, strlen(text));
    return asset_of(open_path(path, &(asset_options){.nodes = true}));
}

static const berth_node *node_named(const berth_content *content, const char *name) {
    uint32_t node = berth_find_node(content, name);
    require(node != BERTH_NONE);
    return &content->nodes[node];
}

static void an_fbx_aims_along_axes_of_its_own(void **state) {
    (void)state;
    const berth_content *content = &open_with_nodes("a.fbx", lit_fbx)->content->view;
    require(content->camera_count == 1 && content->light_count == 1);
    assert_int_equal(node_named(content, "Eye")->camera, 0);
    assert_int_equal(node_named(content, "Eye")->light, BERTH_NONE);
    assert_int_equal(node_named(content, "Lamp")->light, 0);

    const berth_camera *camera = content->cameras;
    assert_memory_equal(camera->forward, ((float[]){1, 0, 0}), 12);
    assert_float_equal(camera->fov_y, 2 * atanf(0.5F), 1e-5F);
    assert_float_equal(camera->aspect, 2, 0);
    assert_float_equal(camera->near_distance, 0.1F, 1e-6F);
    assert_float_equal(camera->far_distance, 40, 1e-4F);

    const berth_light *light = content->lights;
    assert_true(light->kind == BERTH_LIGHT_SPOT && light->intensity == 2);
    assert_memory_equal(light->forward, ((float[]){0, -1, 0}), 12);
    assert_memory_equal(light->color, ((float[]){1, 0.5F, 0}), 12);
    assert_float_equal(light->inner_angle, 15 * DEGREES, 1e-5F);
    assert_float_equal(light->outer_angle, 30 * DEGREES, 1e-5F);
}

static void a_collada_camera_has_its_angle_or_none(void **state) {
    (void)state;
    const berth_content *content = &open_with_nodes("a.dae", lit_collada)->content->view;
    require(content->camera_count == 2 && node_named(content, "a")->camera == 0);
    assert_memory_equal(content->cameras[0].forward, ((float[]){0, 0, -1}), 12);
    assert_float_equal(content->cameras[0].fov_y, 40 * DEGREES, 1e-5F);
    assert_float_equal(content->cameras[0].far_distance, 5, 1e-5F);
    assert_true(content->cameras[1].fov_y == 0);
}

static void lights_of_one_name_take_its_nodes_or_are_warned_of(void **state) {
    (void)state;
    const asset *asset = open_with_nodes("a.dae", lit_collada);
    const berth_content *content = &asset->content->view;
    require(content->light_count == 5 && node_named(content, "a")->light == 0);
    assert_true(content->lights->kind == BERTH_LIGHT_DIRECTIONAL &&
                content->lights->intensity == 4);
    assert_memory_equal(content->lights->color, ((float[]){0.5F, 1, 0.25F}), 12);
    assert_int_equal(content->nodes[node_named(content, "b")->first_child].light, 1);
    assert_int_equal(content->nodes[node_named(content, "c")->first_child].light, 2);
    assert_int_equal(node_named(content, "twin")->light, BERTH_NONE);
    assert_true(has_warning(asset, "is on no node"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_fbx_aims_along_axes_of_its_own),
        cmocka_unit_test(a_collada_camera_has_its_angle_or_none),
        cmocka_unit_test(lights_of_one_name_take_its_nodes_or_are_warned_of)};
    return cmocka_run_group_tests(tests, NULL, close_opened);
}
