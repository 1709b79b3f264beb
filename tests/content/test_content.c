// Nodes, skins, clips and geometry, read without a context.
#include "base/space.h"
#include "gltf/animated.h"
#include "gltf/fixtures.h"
#include "import/affine.h"

#include <berth/berth.h>

#include <math.h>

static berth_content *content;
static berth_error error;

static int close_content(void **state) {
    (void)state;
    berth_content_close(content);
    content = NULL;
    return 0;
}

static void open_content(const char *path) {
    close_content(NULL);
    require_ok(content = berth_content_open(NULL, path, NULL, &error), error);
}

static void open_animated(const char *target, float last_time) {
    open_content(glb_write(animated_glb(target, (float[]){1, last_time}), "a.glb"));
}

static void open_text(const char *name, const char *text) {
    open_content(scratch_write(name, text, strlen(text)));
}

static void nodes_keep_the_order_and_the_links_of_the_file(void **state) {
    (void)state;
    open_animated(WEIGHTS_OF_BODY, 3);
    assert_int_equal(content->warning_count, 0);
    assert_int_equal(berth_find_node(content, "Body"), 2);
    assert_int_equal(berth_find_node(content, "body"), BERTH_NONE);
    const berth_node *hand = &content->nodes[0], *arm = hand + 1, *body = hand + 2;
    assert_true(hand->parent == 1 && arm->first_child == 0 && arm->parent == BERTH_NONE);
    assert_true(hand->local.m[0][3] == 1 && hand->world.m[0][3] == 2 && arm->scale[1] == 2);
    assert_string_equal(hand->extras, "{\"a\":[1]}");
    assert_true(content->cameras[hand->camera].fov_y == 0.5F && arm->camera == BERTH_NONE);
    assert_true(content->lights[arm->light].kind == BERTH_LIGHT_SPOT &&
                content->lights[0].range == 9);
    assert_true(content->cameras[0].forward[2] == -1 && content->lights[0].forward[2] == -1);
    assert_true(body->placement_count == 1 && content->placements[body->first_placement].node == 2);
    assert_true(body->weight_count == 1 && body->weights[0] == 1);
    assert_string_equal(content->meshes[0].name, "Skin");
    assert_string_equal(content->meshes[0].target_names[0], "Smile");
    assert_true(content->meshes[0].weights[0] == 0.25F);
    const berth_skin *skin = &content->skins[body->skin];
    assert_true(skin->joint_count == 2 && skin->joints[0] == 1 && skin->joints[1] == 0);
    assert_true(skin->inverse_binds[1].m[0][0] == 2 && skin->inverse_binds[1].m[1][3] == 7);
}

static void keys_and_geometry_outlive_their_content(void **state) {
    open_animated(WEIGHTS_OF_BODY, 3);
    assert_true(content->clips[berth_find_clip(content, "Wave")].seconds == 3);
    berth_keys *keys = berth_read_keys(content, 0, &error);
    berth_geometry *geometry = berth_read_geometry(content, 0, &error);
    require_ok(keys && geometry, error);
    assert_null(berth_read_keys(content, 1, &error));
    assert_error(&error, BERTH_ERROR_ARGUMENT, "a.glb: there is no number 1 among the 1 clips");
    close_content(state);

    const berth_channel *turn = &keys->channels[0], *smile = turn + 1;
    assert_true(keys->channel_count == 2 && turn->property == BERTH_PROPERTY_ROTATION);
    assert_true(turn->key_count == 2 && turn->components == 4 && turn->times[1] == 3);
    assert_true(turn->values[3] == 1 && turn->values[5] == -1);
    assert_true(smile->node == 2 && smile->components == 1 &&
                smile->interpolation == BERTH_INTERPOLATION_STEP);
    assert_true(geometry->topology == BERTH_TOPOLOGY_TRIANGLES && geometry->index_count == 6);
    assert_memory_equal(geometry->indices, ((uint32_t[]){0, 1, 2, 1, 3, 2}), 24);
    assert_true(geometry->positions[9] == 1 && geometry->weights[1] == 0.5F);
    assert_true(geometry->joints[1] == 1 && geometry->joint_count == 2);
    berth_keys_free(keys);
    berth_geometry_free(geometry);
}

static void bad_clips_and_skins_name_their_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"\"node\":7,\"path\":\"weights\"", "no number 7 among the 3 nodes"},
        {"\"node\":0,\"path\":\"scale\"", "do not match"},
        {"\"node\":0,\"path\":\"colour\"", "path is unknown"},
        {"\"path\":\"pointer\"", "no pointer"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_animated(cases[i][0], 3);
        require(content->warning_count == 1 && strstr(content->warnings[0], cases[i][1]));
        assert_int_equal(content->clips[0].channel_count, 1);
    }
    open_animated(WEIGHTS_OF_BODY, 0.5F);
    assert_null(berth_read_keys(content, 0, &error));
    assert_error(&error, BERTH_ERROR_CORRUPT, "a.glb: clip 'Wave' has keys out of order");
    open_animated(WEIGHTS_OF_BODY, NAN);
    assert_null(berth_read_keys(content, 0, &error));
    assert_error(&error, BERTH_ERROR_CORRUPT, "not finite");

    glb *glb = animated_glb(WEIGHTS_OF_BODY, (float[]){0, 1});
    glb_add(glb, "skins", "{\"joints\":[0,3]}");
    assert_null(berth_content_open(NULL, glb_write(glb, "a.glb"), NULL, &error));
    assert_error(&error, BERTH_ERROR_CORRUPT, "joint 1 of skin 1 is node 3");
}

static void all_that_can_have_extras_has_them(void **state) {
    (void)state;
    static const char *const of_meshes[] = {"{\"a\":[{}],\"targetNames\":[\"Smile\",1],\"b\":2}",
                                            "7", "[{\"targetNames\":null},[3]]", "null"};
    for (size_t i = 0; i < COUNT_OF(of_meshes); i++) {
        char text[1024];
        snprintf(
            text, sizeof text,
            "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"extras\":0},{\"extras\":1}],\"scene\":1,"
            "\"accessors\":[{\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],"
            "\"meshes\":[{\"extras\":%s,\"primitives\":[{\"attributes\":{\"POSITION\":0},"
            "\"targets\":[{}]}]}],\"materials\":[{\"extras\":{\"aTexture\":2}},{}],\"nodes\":[{}],"
            "\"skins\":[{\"joints\":[0],\"extras\":3}],\"cameras\":[{\"extras\":4}],"
            "\"animations\":[{\"extras\":5}],"
            "\"extensions\":{\"KHR_lights_punctual\":{\"lights\":[{\"extras\":6}]}}}",
            of_meshes[i]);
        open_text("a.gltf", text);
        assert_string_equal(content->meshes[0].extras, of_meshes[i]);
        assert_string_equal(content->meshes[0].target_names[0], i ? "" : "Smile");
    }
    assert_string_equal(content->extras, "1");
    assert_string_equal(content->materials[0].extras, "{\"aTexture\":2}");
    assert_null(content->materials[1].extras);
    assert_string_equal(content->skins[0].extras, "3");
    assert_string_equal(content->cameras[0].extras, "4");
    assert_string_equal(content->clips[0].extras, "5");
    assert_string_equal(content->lights[0].extras, "6");
}

// The JSON is read in chunks of 64 KiB, so each value is slid across the end of the first.
static void extras_are_verbatim_wherever_they_lie(void **state) {
    (void)state;
    static const char *const values[] = {
        "{\"a\": [1,{\"b\":\"}\\\"\"}]}", "[ ]", "\"x\"", "-12.5", "true", "null"};
    static char text[66000];
    for (size_t v = 0; v < COUNT_OF(values); v++) {
        for (int padding = 65455; padding < 65500; padding++) {
            snprintf(
                text, sizeof text,
                "{\"asset\":{\"version\":\"2.0\"},%*s\"nodes\":[{\"extras\" :\r\n\t%s ,\"name\":\"n\"},{\"extras\":%s}]}",
                padding, "", values[v], values[v]);
            open_text("a.gltf", text);
            assert_string_equal(content->nodes[0].extras, values[v]);
            assert_string_equal(content->nodes[1].extras, values[v]);
        }
    }
}

static void a_matrix_splits_into_parts_that_make_it_again(void **state) {
    (void)state;
    rng rng = {3};
    for (int round = 0; round < 2000; round++) {
        double parts[10];
        for (int i = 0; i < 10; i++)
            parts[i] = rng_between(&rng, 0.2F, 3) * (rng_below(&rng, 2) ? 1.0F : -1.0F);
        affine made = affine_from_parts(parts, parts + 3, parts + 7);
        berth_transform whole = affine_round(&made), inverse;
        float split[10];
        transform_split(&whole, split, split + 3, split + 7);
        for (int i = 0; i < 10; i++)
            parts[i] = split[i];
        made = affine_from_parts(parts, parts + 3, parts + 7);
        require(transform_invert(&whole, &inverse));
        berth_transform again = affine_round(&made), unit = transform_multiply(&inverse, &again);
        for (int i = 0; i < 12; i++)
            assert_float_equal(unit.m[i / 4][i % 4], (i % 5 ? 0.0F : 1.0F), 1e-4F);
    }
}

static double area_of_mesh(uint32_t mesh) {
    berth_geometry *geometry = berth_read_geometry(content, mesh, &error);
    require_ok(geometry, error);
    double area = 0;
    for (uint32_t i = 0; i < geometry->index_count; i += 3) {
        const float *a = geometry->positions + (size_t)3 * geometry->indices[i];
        const float *b = geometry->positions + (size_t)3 * geometry->indices[i + 1];
        const float *c = geometry->positions + (size_t)3 * geometry->indices[i + 2];
        area += ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
    }
    berth_geometry_free(geometry);
    return area;
}

static void other_formats_have_nodes_and_geometry(void **state) {
    (void)state;
    open_text("a.obj", "o Floor\nv 0 0 0\nv 2 0 0\nv 2 3 0\nv 0 3 0\nf 1 2 3 4\n");
    assert_int_equal(berth_find_node(content, "Floor"), content->placements[0].node);
    assert_true(area_of_mesh(0) == 6);

    open_text(
        "a.stl",
        "solid s\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 2 0\nendloop\nendfacet\nendsolid\n");
    assert_true(content->node_count == 1 && area_of_mesh(0) == 2);

    open_text(
        "a.usda",
        "#usda 1.0\n(metersPerUnit = 2)\n"
        "class \"Kind\" { def Mesh \"Part\" { int[] faceVertexCounts = [3]\n int[] faceVertexIndices = [0,1,2]\n"
        " point3f[] points = [(0,0,0),(4,0,0),(0,1,0)] } }\n"
        "def Xform \"Room\" { def Xform \"Door\" (instanceable = true\n references = </Kind>) {\n"
        " double3 xformOp:translate = (3,0,0)\n uniform token[] xformOpOrder = [\"xformOp:translate\"] } }\n");
    assert_int_equal(content->node_count, 2);
    const berth_node *door = &content->nodes[berth_find_node(content, "Door")];
    assert_int_equal(door->parent, berth_find_node(content, "Room"));
    assert_true(door->local.m[0][3] == 3 && door->world.m[0][3] == 6 && door->placement_count == 1);
    assert_true(area_of_mesh(0) == 2);

    open_text(
        "a.x",
        "xof 0303txt 0032\nFrame Room { Frame Door { FrameTransformMatrix { 1.0,0.0,0.0,0.0,0.0,1.0,0.0,0.0,0.0,0.0,1.0,0.0,3.0,0.0,0.0,1.0;; }\n"
        "Mesh { 3; 0.0;0.0;0.0;, 4.0;0.0;0.0;, 0.0;1.0;0.0;; 1; 3;0,1,2;; } } }\n");
    door = &content->nodes[content->placements[0].node];
    assert_string_equal(door->name, "Door");
    assert_string_equal(content->nodes[door->parent].name, "Room");
    assert_true(door->translation[0] == 3 && fabs(area_of_mesh(0)) == 2);
}

static void assimp_gives_skins_and_clips(void **state) {
    (void)state;
    open_text("a.smd",
              "version 1\nnodes\n0 \"Hip\" -1\n1 \"Knee\" 0\nend\nskeleton\n"
              "time 0\n0 0 0 0 0 0 0\n1 2 0 0 0 0 0\ntime 25\n0 0 0 0 0 0 0\n1 5 0 0 0 0 0\nend\n"
              "triangles\nskin\n0 0 0 0 0 0 1 0 0 1 0 1\n0 4 0 0 0 0 1 0 0 1 1 1\n"
              "0 0 1 0 0 0 1 0 0 2 0 0.25 1 0.75\nend\n");
    uint32_t knee = berth_find_node(content, "Knee");
    require(content->skin_count == 1 && content->clip_count == 1);
    const berth_skin *skin = &content->skins[content->nodes[content->placements[0].node].skin];
    berth_geometry *geometry = berth_read_geometry(content, 0, &error);
    berth_keys *keys = berth_read_keys(content, 0, &error);
    require_ok(geometry && keys, error);
    float pulls[3] = {0}, moved_to = 0;
    for (size_t i = 0; i < 12; i++)
        pulls[i / 4] += skin->joints[geometry->joints[i]] == knee ? geometry->weights[i] : 0;
    assert_true(pulls[0] == 0 && pulls[1] == 1 && pulls[2] == 0.75F);
    assert_true(skin->inverse_binds[geometry->joints[4]].m[0][3] == -2);
    for (uint32_t i = 0; i < keys->channel_count; i++)
        if (keys->channels[i].node == knee &&
            keys->channels[i].property == BERTH_PROPERTY_TRANSLATION)
            moved_to = keys->channels[i].values[3];
    assert_true(moved_to == 5 && content->clips[0].seconds == 1);
    berth_geometry_free(geometry);
    berth_keys_free(keys);
}

static void compressed_geometry_is_decoded(void **state) {
    (void)state;
    glb *glb = glb_create();
    add_meshopt_triangles(glb, 2, "EXT_meshopt_compression", 0);
    add_draco_grid(glb, 4, DRACO_WITH_UVS, 0);
    open_content(glb_write(glb, "a.glb"));
    for (int round = 0; round < 2; round++) {
        berth_geometry *second = berth_read_geometry(content, 1, &error);
        berth_geometry *grid = berth_read_geometry(content, 2, &error);
        require_ok(second && grid, error);
        assert_memory_equal(second->positions, ((float[]){1, 0, 0, 1, 1, 0, 1, 2, 0}), 36);
        assert_true(grid->vertex_count == 16 && grid->index_count == 54);
        berth_geometry_free(second);
        berth_geometry_free(grid);
    }
}

#define TEST(name) cmocka_unit_test_teardown(name, close_content)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(nodes_keep_the_order_and_the_links_of_the_file),
        TEST(keys_and_geometry_outlive_their_content),
        TEST(bad_clips_and_skins_name_their_cause),
        TEST(all_that_can_have_extras_has_them),
        TEST(extras_are_verbatim_wherever_they_lie),
        TEST(a_matrix_splits_into_parts_that_make_it_again),
        TEST(other_formats_have_nodes_and_geometry),
        TEST(assimp_gives_skins_and_clips),
        TEST(compressed_geometry_is_decoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
