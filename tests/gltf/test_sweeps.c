// glTF with one thing wrong at a time.
#include "fixtures.h"

#include "gltf/animated.h"
#include "support/sweep.h"

static void sweep_glb(glb *glb, glb_form form, sweep_file beside) {
    size_t size;
    uint8_t *bytes = glb_finish(glb, form, &size);
    sweep_all(&(sweep){.files = {{"a.glb", bytes, size}, beside},
                       .cancel = drain_cancel(),
                       .process = drain_file,
                       .fuzzer = "gltf"});
    free(bytes);
}

static void materials_and_files(void **state) {
    (void)state;
    glb *glb = glb_create();
    glb_material(glb, glb_texture(glb, 1, 1, 0));
    glb_add(glb, "materials",
            "{\"extensions\":{\"x\":{\"aTexture\":{\"index\":%u,\"extensions\":{"
            "\"KHR_texture_transform\":{\"scale\":[1,2]}}}}}}",
            glb_texture_file(glb, "b%20.png"));
    glb_add(glb, "accessors", "{\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}");
    add_mesh(glb, "\"POSITION\":0",
             "\"material\":0,\"extensions\":{\"KHR_materials_variants\":{\"mappings\":["
             "{\"material\":1,\"variants\":[0]}]}}");
    size_t size;
    uint8_t *png = glb_png(1, 1, 0, &size);
    sweep_glb(glb, GLB_DATA_URI, (sweep_file){"b .png", png, size});
    free(png);
}

static void accessors_and_nodes(void **state) {
    (void)state;
    glb *glb = glb_create();
    glb_accessor(glb, (uint8_t[]){0, 1, 2}, 3, 5121, 3, "SCALAR");
    glb_add(glb, "accessors",
            "{\"bufferView\":%u,\"componentType\":5122,\"count\":3,\"type\":\"VEC3\",\"sparse\":{"
            "\"count\":2,\"indices\":{\"bufferView\":0,\"componentType\":5121},"
            "\"values\":{\"bufferView\":1,\"byteOffset\":2}}}",
            glb_view(glb, (int16_t[12]){1, 2, 3}, 24, 8));
    add_mesh(glb, "\"POSITION\":1,\"TEXCOORD_0\":1,\"_A\":0",
             "\"indices\":0,\"targets\":[{\"POSITION\":1}]");
    glb_accessor(glb, (uint8_t[]){0, 1, 255, 2, 0, 1}, 6, 5121, 6, "SCALAR");
    add_mesh(glb, "\"POSITION\":1", "\"indices\":2,\"mode\":2,\"material\":-1");
    glb_member(glb, "\"extensionsUsed\":[\"KHR_mesh_primitive_restart\"]");
    glb_root(glb,
             glb_add(glb, "nodes", "{\"children\":[1],\"mesh\":0,\"skin\":0,\"scale\":[1,2,3]}"));
    glb_add(glb, "nodes",
            "{\"mesh\":0,\"extensions\":{\"EXT_mesh_gpu_instancing\":{\"attributes\":{"
            "\"SCALE\":1}}}}");
    glb_add(glb, "skins", "{\"joints\":[1]}");
    sweep_glb(glb, GLB_BINARY, (sweep_file){0});
}

static void skins_and_clips(void **state) {
    (void)state;
    sweep_glb(animated_glb(WEIGHTS_OF_BODY, (float[]){0, 1}), GLB_BINARY, (sweep_file){0});
}

static void meshopt(void **state) {
    (void)state;
    glb *glb = glb_create();
    add_meshopt_triangles(glb, 1, "KHR_meshopt_compression", 0);
    sweep_glb(glb, GLB_BINARY, (sweep_file){0});
}

static void draco(void **state) {
    (void)state;
    glb *glb = glb_create();
    add_draco_grid(glb, 3, DRACO_WITH_UVS, 0);
    sweep_glb(glb, GLB_BINARY, (sweep_file){0});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(materials_and_files),
        cmocka_unit_test(accessors_and_nodes),
        cmocka_unit_test(skins_and_clips),
        cmocka_unit_test(meshopt),
        cmocka_unit_test(draco),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
