// Meshes, shapes, transforms and materials.
#include "fixtures.h"

#include "base/arith.h"

#include <math.h>
#include <stdio.h>

#define TWO_SQUARES                                                                \
    " point3f[] points = [(0,0,0), (1,0,0), (2,0,0), (0,1,0), (1,1,0), (2,1,0)]\n" \
    " int[] faceVertexCounts = [4, 4]\n int[] faceVertexIndices = [0, 1, 4, 3, 1, 2, 5, 4]\n"

// A square bound to /M, whose surface has these inputs, beside these further shaders.
#define PAINTED(primvars, inputs, shaders)                                           \
    "def Mesh 'S' {" SQUARE primvars " rel material:binding = </M>\n }\n"            \
    "def Material 'M' { token outputs:surface.connect = <Surface.outputs:surface>\n" \
    " def Shader 'Surface' { token info:id = 'UsdPreviewSurface'\n" inputs "}\n" shaders "}"

static void primvars_are_welded(void **state) {
    (void)state;
    asset *scene = open_prims(
        "def Mesh 'M' {" TWO_SQUARES
        " texCoord2f[] primvars:map = [(0,0), (1,0), (1,0.25), (0,0.25)] (interpolation = 'faceVarying')\n"
        " int[] primvars:map:indices = [0, 1, 2, 3, 1, 0, 3, 3]\n"
        " normal3f[] normals = [(0,0,1)] (interpolation = 'constant')\n"
        " float[] primvars:heat = [1, 2] (interpolation = 'uniform') }");
    assert_int_equal(scene->accuracy, BERTH_ACCURACY_UPPER_BOUND);
    assert_true(has_warning(scene, "neither loaded nor costed: heat"));
    model_mesh mesh = model_decode(scene, 0);
    assert_int_equal(mesh.vertex_count, 7);
    require(mesh.uvs && mesh.normals);
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        assert_near(mesh.uvs[i * 2 + 1], 1 - mesh.positions[i * 3 + 1] / 4);
        assert_near(mesh.normals[i * 3 + 2], 1);
    }
}

static void display_colours(void **state) {
    (void)state;
    asset *scene = open_prims(
        "def Mesh 'Faces' {" TWO_SQUARES
        " color3f[] primvars:displayColor = [(1,0,0), (0,0,1)] (interpolation = 'uniform') }\n"
        "def 'Group' { color3f[] primvars:displayColor = [(0, 0.5, 0)]\n float[] primvars:displayOpacity = [0.25]\n"
        " def Mesh 'Whole' {" SQUARE " bool doubleSided = 1 } }");
    model_mesh mesh = model_decode(scene, 0);
    assert_int_equal(mesh.vertex_count, 8);
    assert_memory_equal(mesh.colors + 12, ((float[]){1, 0, 0, 1, 0, 0, 1, 1}), 8 * sizeof(float));
    const berth_material *material = material_of(scene, 1);
    assert_memory_equal(material->base_color, ((float[]){0, 0.5F, 0, 0.25F}), 4 * sizeof(float));
    assert_true(material->double_sided && material->alpha == BERTH_ALPHA_BLEND);
}

static void winding_holes_and_bad_faces(void **state) {
    (void)state;
    asset *scene =
        open_prims("def Mesh 'Left' {" TWO_SQUARES
                   " token orientation = 'leftHanded'\n int[] holeIndices = [0] }\n"
                   "def Mesh 'Line' { point3f[] points = [(0,0,0), (1,0,0), (0,1,0)]\n"
                   " int[] faceVertexCounts = [1, 3]\n int[] faceVertexIndices = [0, 0, 1, 2]\n"
                   " normal3f[] normals = [(0,0,1)] }");
    assert_int_equal(scene->accuracy, BERTH_ACCURACY_EXACT);
    assert_true(has_warning(scene, "/Line.normals is left out: it has 1 values for 3 places"));
    double facing[3];
    for (uint32_t i = 0; i < 2; i++) {
        model_mesh mesh = model_decode(scene, i);
        model_area(&mesh, facing);
        assert_near(facing[2], i ? 0.5 : -1);
    }

    scene = open_prims("def Mesh 'M' {" TRIANGLE " int[] faceVertexIndices = [0, 1, -1] }");
    berth_error error;
    assert_null(asset_open_buffer(scene, 0, &(buffer_facts){0}, NULL, &error));
    assert_error(&error, BERTH_ERROR_CORRUPT, "scene.usda: a face uses point -1 of 3");
}

static void faces_of_few_corners_are_costed_exactly(void **state) {
    (void)state;
    asset *scene = open_prims(
        "def Mesh 'M' { point3f[] points = [(0,0,0), (1,0,0), (2,1,0), (2,2,0), (1,2,0), (0,1,0)]\n"
        " int[] faceVertexCounts = [6, 0, 1, 2, 6]\n"
        " int[] faceVertexIndices = [0, 1, 2, 3, 4, 5, 0, 0, 1, 5, 4, 3, 2, 1, 0] }");
    assert_int_equal(scene->accuracy, BERTH_ACCURACY_EXACT);
    assert_int_equal(scene->counts.triangles, 8);
    assert_int_equal(model_decode(scene, 0).index_count, 24);

    scene = open_prims("def Mesh 'M' {" SQUARE " int[] faceVertexCounts = [3] }");
    assert_true(scene->accuracy == BERTH_ACCURACY_INCOMPLETE && !scene->meshes.count);
    assert_true(has_warning(scene, "/M is left out: its faces have 3 corners, but 4 are listed"));
}

static void a_face_belongs_to_the_first_subset_that_lists_it(void **state) {
    (void)state;
    asset *scene = open_prims(
        "def Mesh 'M' {" TWO_SQUARES
        " def GeomSubset 'Right' { int[] indices = [1]\n token familyName = 'materialBind' }\n"
        " def GeomSubset 'Both' { int[] indices = [0, 1]\n token familyName = 'materialBind' } }");
    assert_int_equal(scene->meshes.count, 2);
    for (uint32_t i = 0; i < 2; i++) {
        model_mesh mesh = model_decode(scene, i);
        assert_int_equal(mesh.index_count, 6);
        assert_near(mesh.positions[0], !i);
    }
}

static void subsets_take_their_own_materials(void **state) {
    (void)state;
    asset *scene = open_prims(
        "def Material 'A' {} def Material 'B' {}\n"
        "def Mesh 'M' {" TWO_SQUARES " rel material:binding = </A>\n"
        " def GeomSubset 'Right' { int[] indices = [1, 77]\n rel material:binding = </B> }\n"
        " def GeomSubset 'Other' { int[] indices = [0]\n token familyName = 'physics' } }");
    assert_memory_equal(&scene->counts, (&(asset_counts){1, 1, 6, 4, 2}), sizeof scene->counts);
    assert_int_equal(scene->placements.count, 2);
    for (uint32_t i = 0; i < 2; i++) {
        model_mesh mesh = model_decode(scene, i);
        assert_int_equal(mesh.vertex_count, 4);
        assert_near(mesh.positions[0], !i);
        assert_string_equal(material_of(scene, i)->name, i ? "A" : "B");
    }
}

// Face 0 is a hole, and face 3 goes to the first of the two subsets that list it.
static void subsets_keep_their_faces_values(void **state) {
    (void)state;
    asset *scene = open_prims(
        "def Mesh 'M' { point3f[] points = [(0,0,0), (1,0,0), (0,1,0), (1,1,0)]\n"
        " int[] faceVertexCounts = [4, 3, 3, 3]\n int[] holeIndices = [0]\n"
        " int[] faceVertexIndices = [0,1,3,2, 0,1,2, 0,1,2, 0,1,2]\n"
        " normal3f[] normals = [(0,0,1), (1,0,1), (2,0,1), (3,0,1)] (interpolation = 'uniform')\n"
        " float2[] primvars:st = [(0,0), (1,0), (2,0), (3,0), (4,0), (5,0), (6,0), (7,0), (8,0),"
        " (9,0), (10,0), (11,0), (12,0)] (interpolation = 'faceVarying')\n"
        " def GeomSubset 'A' { int[] indices = [3, 0]\n token familyName = 'materialBind' }\n"
        " def GeomSubset 'B' { int[] indices = [3, 1]\n token familyName = 'materialBind' } }");
    static const uint32_t faces[] = {3, 1, 2};
    assert_int_equal(scene->meshes.count, COUNT_OF(faces));
    for (uint32_t part = 0; part < COUNT_OF(faces); part++) {
        model_mesh mesh = model_decode(scene, part);
        require(mesh.index_count == 3 && mesh.normals && mesh.uvs);
        for (size_t corner = 0; corner < 3; corner++) {
            assert_near(mesh.normals[(size_t)mesh.indices[corner] * 3], faces[part]);
            assert_near(mesh.uvs[(size_t)mesh.indices[corner] * 2], 1 + faces[part] * 3 + corner);
        }
    }
}

static void shapes(void **state) {
    (void)state;
    static const struct {
        const char *prim;
        float half[3], area;
    } cases[] = {
        {"def Cube 'S' { double size = 3 }", {1.5F, 1.5F, 1.5F}, 54},
        {"def Sphere 'S' {}", {1, 1, 1}, 12.566F},
        {"def Cylinder 'S' { token axis = 'X'\n double height = 6 }", {3, 1, 1}, 43.98F},
        {"def Cone 'S' { token axis = 'Y'\n double radius = 2 }", {2, 1, 2}, 30.34F},
        {"def Capsule 'S' {}", {0.5F, 0.5F, 1}, 6.283F},
        {"def Plane 'S' { token axis = 'X'\n double width = 8 }", {0, 1, 4}, 16},
        {"def Plane 'S' { token axis = 'Y'\n double width = 8 }", {4, 0, 1}, 16},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        asset *scene = open_prims(cases[i].prim);
        const float *half = cases[i].half;
        assert_true(scene->counts.meshes == 0 && scene->accuracy == BERTH_ACCURACY_EXACT);
        assert_box(model_bounds(scene), {-half[0], -half[1], -half[2]},
                   {half[0], half[1], half[2]});
        model_mesh mesh = model_decode(scene, 0), triangle = mesh;
        double facing[3];
        assert_true(fabs(model_area(&mesh, facing) / cases[i].area - 1) < 0.01);
        for (triangle.index_count = 3; triangle.indices < mesh.indices + mesh.index_count;
             triangle.indices += 3) {
            const float *normal = mesh.normals + (size_t)*triangle.indices * 3;
            double area = model_area(&triangle, facing);
            assert_true(facing[0] * normal[0] + facing[1] * normal[1] + facing[2] * normal[2] >=
                        0.9 * area - 1e-6);
        }
    }
}

static void transforms_axes_and_units(void **state) {
    (void)state;
    asset *scene = open_prims("def Xform 'Ignored' {" MOVED(
        9, 9,
        9) " def Mesh 'M' {" SQUARE
           " float3 xformOp:translate:pivot = (1, 0, 0)\n float3 xformOp:rotateZXY = (90, 0, 90)\n float xformOp:scaleY = 3\n"
           " matrix4d xformOp:transform = ((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,5,0,1))\n"
           " token[] xformOpOrder = ['!resetXformStack!', 'xformOp:transform', 'xformOp:translate:pivot', "
           "'xformOp:rotateZXY', 'xformOp:scaleY', '!invert!xformOp:translate:pivot'] } }");
    assert_box(model_bounds(scene), {-2, 5, -1}, {1, 5, 0});
    scene = model_open(model_write(
        "z.usda", "#usda 1.0\n(upAxis = 'Z')\ndef Mesh 'M' {" SQUARE MOVED(0, 0, 200) "}"));
    assert_box(model_bounds(scene), {0, 2, -0.01F}, {0.01F, 2, 0});
}

static void which_binding_wins(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"rel material:binding = </Outer>", "Inner"},
        {"rel material:binding = </Outer> (bindMaterialAs = 'strongerThanDescendants')", "Outer"},
        {"rel material:binding:preview = </Outer>", "Outer"},
        {"rel material:binding:full = </Outer>", "Inner"},
        {"rel material:binding:collection:c = [</G.collection:c>, </Outer>] (bindMaterialAs = 'strongerThanDescendants')\n"
         "rel collection:c:includes = </G.collection:d>\n rel collection:d:includes = </G>",
         "Outer"},
        {"rel material:binding:collection:c = [</G.collection:c>, </Outer>] (bindMaterialAs = 'strongerThanDescendants')\n"
         "rel collection:c:includes = </G>\n rel collection:c:excludes = </G/M>",
         "Inner"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[1024];
        snprintf(text, sizeof text,
                 "def Material 'Outer' {} def Material 'Inner' {}\n"
                 "def 'G' { %s\n def Mesh 'M' {" TRIANGLE " rel material:binding = </Inner> } }",
                 cases[i][0]);
        assert_string_equal(material_of(open_prims(text), 0)->name, cases[i][1]);
    }
}

#define COLLECTED(name, material, members)                                                      \
    " rel material:binding:collection:" name " = [</G.collection:" name ">, </" material ">]\n" \
    " rel collection:" name ":includes = " members "\n"

// Each placement's material is a letter of `expected`, or '-' for none.
static void expect_materials(const char *bindings, const char *prims, const char *expected) {
    char text[2048], found[16] = {0};
    snprintf(text, sizeof text,
             "def Material 'A' {} def Material 'B' {}\n"
             "class 'Pair' { def Mesh 'x' {" TRIANGLE "} def Mesh 'y' {" TRIANGLE "} }\n"
             "class 'Nest' { def 'in' (instanceable = true; references = </Pair>) {} }\n"
             "def 'G' { %s %s }",
             bindings, prims);
    asset *scene = open_prims(text);
    require(scene->placements.count < sizeof found);
    for (size_t i = 0; i < scene->placements.count; i++) {
        uint32_t mesh = scene->placements.items[i].mesh;
        found[i] = '-';
        if (scene->meshes.items[mesh].material != ASSET_NONE)
            found[i] = *material_of(scene, mesh)->name;
    }
    assert_string_equal(found, expected);
    assert_int_equal(scene->buffers.count, 2);
}

static void collections_reach_into_instances(void **state) {
    (void)state;
    const char *instances = "def 'I' (instanceable = true; references = </Nest>) {}\n"
                            "def 'J' (instanceable = true; references = </Nest>) {}";
    expect_materials(COLLECTED("c", "A", "</G/J/in/x>"), instances, "--A-");
    expect_materials(COLLECTED("c", "A", "[</G/I/in/y>, </G/J/in/x>]"), instances, "-AA-");
    expect_materials(COLLECTED("c", "A", "</G>") "rel collection:c:excludes = </G/I/in/y>\n"
                                                 "rel material:binding = </B>\n",
                     instances, "ABAA");
    expect_materials(
        COLLECTED("c", "A", "</G/I>") "token collection:c:expansionRule = 'explicitOnly'\n",
        instances, "----");
    expect_materials(COLLECTED("c", "A", "</G/P/kit/y>"),
                     "def PointInstancer 'P' { rel prototypes = <kit>\n int[] protoIndices = [0]\n"
                     " def 'kit' (references = </Pair>) {} }",
                     "-A");
}

static void a_collection_of_an_instance_binds_within_it(void **state) {
    (void)state;
    asset *scene = open_prims("class 'G' {" COLLECTED(
        "c", "G/A",
        "</G/y>") " def Material 'A' {}\n"
                  " def 'Sets' { rel collection:d:includes = </G/x> }\n"
                  " def Mesh 'x' {" TRIANGLE "} def Mesh 'y' {" TRIANGLE "} }\n"
                  "def 'I' (instanceable = true; references = </G>) {}\n"
                  "def 'J' (instanceable = true; references = </G>) {\n"
                  " rel material:binding:collection:d = [</J/Sets.collection:d>, </B>] }\n"
                  "def 'K' (instanceable = true; references = </G>) {} def Material 'B' {}");
    const asset_placement *placed = scene->placements.items;
    assert_int_equal(scene->placements.count, 6);
    for (int i = 1; i < 6; i += 2)
        assert_string_equal(material_of(scene, placed[i].mesh)->name, "A");
    assert_string_equal(material_of(scene, placed[2].mesh)->name, "B");
    assert_int_equal(scene->meshes.items[placed[4].mesh].material, ASSET_NONE);
}

static void collections_are_tried_in_the_order_of_properties(void **state) {
    (void)state;
    const char *pair = "def 'I' (references = </Pair>) {}";
    expect_materials(COLLECTED("c10", "A", "</G>") COLLECTED("c9", "B", "</G>"), pair, "BB");
    expect_materials(COLLECTED("Z", "A", "</G>") COLLECTED("a", "B", "</G>"), pair, "BB");
    expect_materials(
        COLLECTED("a", "A", "</G>")
            COLLECTED("b", "B", "</G>") "reorder properties = ['material:binding:collection:b']\n",
        pair, "BB");
}

static void an_animation_block_lets_a_default_through(void **state) {
    (void)state;
    asset *scene = open_prims("class 'C' { double size = 6 }\n"
                              "def Cube 'S' (inherits = </C>) { double size = AnimationBlock }");
    assert_box(model_bounds(scene), {-3, -3, -3}, {3, 3, 3});
}

static void what_is_not_applied_is_named(void **state) {
    (void)state;
    model_write_png("a.png", 2);
    static const char *const cases[][2] = {
        {"def Cube 'S' { double size.spline = { 1: 2; post held } }", "/S.size: splines are not"},
        {"def Cube 'S' { double size = 1\n double size.spline = { 1: 2 } }", NULL},
        {"class 'C' (clips = { dictionary d = {} }) { def Cube 'S' {} }\n"
         "def 'A' (references = </C/S>) {}",
         "the value clips of /C are not read"},
        {"def Mesh 'M' { token subdivisionScheme = 'catmullClark' }", "not subdivided"},
        {"def Mesh 'M' { token subdivisionScheme = 'none' }", NULL},
        {"def Mesh 'M' { rel skel:blendShapeTargets = <b> }", "rest pose"},
        {"def Skeleton 'S' {}", "rest pose"},
        {"def Xform 'X' { token model:drawMode = 'cards' }", "draw modes"},
        {"def ParticleField3DGaussianSplat 'P' {}", "neither loaded nor costed"},
        {"def PointInstancer 'P' { color3f[] primvars:displayColor = [(1,0,0), (0,1,0)] }",
         "primvars that vary by instance"},
        {"def PointInstancer 'P' { int[] protoIndices = [0] }", "name no prototype"},
        {"def Material 'A' {} def 'G' {" COLLECTED(
             "c", "A", "[]") " pathExpression collection:c:membershipExpression = '//M*' }",
         "/G.collection:c: membership expressions"},
        {"def Cube 'S' { rel material:binding = </S.look> }", "/S.look is not followed"},
        {PAINTED("", " float inputs:roughness.connect = <../N.outputs:out>\n", "def Shader 'N' {}"),
         "the nodes that feed roughness"},
        {PAINTED("", " normal3f inputs:normal.connect = <../T.outputs:rgb>\n",
                 "def Shader 'T' { asset inputs:file = @a.png@\n"
                 " float4 inputs:scale = (2,-2,2,1)\n float4 inputs:bias = (-1,1,-1,0) }"),
         "the bias of the texture for normal"},
        {PAINTED("", " normal3f inputs:normal.connect = <../T.outputs:rgb>\n",
                 "def Shader 'T' { asset inputs:file = @a.png@\n"
                 " float4 inputs:scale = (2,2,2,1)\n float4 inputs:bias = (-1,-1,-1,0) }"),
         NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        asset *scene = open_prims(cases[i][0]);
        if (cases[i][1] ? !has_warning(scene, cases[i][1]) : scene->warnings.count != 0)
            fail_msg("the warnings are wrong for: %s", cases[i][0]);
    }
}

static void preview_surface(void **state) {
    (void)state;
    model_write_png("maps/color.png", 4);
    model_write_png("maps/finish.png", 2);
    asset *scene = open_prims(PAINTED(
        "",
        " color3f inputs:diffuseColor.connect = <../Color.outputs:rgb>\n float inputs:opacity.connect = <../Color.outputs:a>\n"
        " float inputs:opacityThreshold = 0.25\n color3f inputs:emissiveColor = (1, 2, 3)\n"
        " float inputs:roughness.connect = <../Finish.outputs:g>\n float inputs:metallic.connect = <../Finish.outputs:b>\n"
        " normal3f inputs:normal.connect = <../Graph.outputs:bumps>\n",
        " asset inputs:picture = @maps/color.png@\n"
        " def Shader 'Color' { asset inputs:file.connect = </M.inputs:picture>\n token inputs:wrapS = 'mirror'\n"
        "  float4 inputs:scale = (0.5, 1, 1, 1)\n float2 inputs:st.connect = <../Turn.outputs:result> }\n"
        " def Shader 'Turn' { token info:id = 'UsdTransform2d'\n float inputs:rotation = 90\n float2 inputs:scale = (2, 3)\n"
        "  float2 inputs:translation = (5, 7) }\n"
        " def Shader 'Finish' { asset inputs:file = @maps/finish.png@ }\n"
        " def NodeGraph 'Graph' { float3 outputs:bumps.connect = <Map.outputs:rgb>\n def Shader 'Map' { asset inputs:file = @gone.png@ } }\n"
        " def Shader 'Unused' { asset inputs:file = @unused.png@ }\n"));
    const berth_material *material = material_of(scene, 0);
    assert_int_equal(scene->images.count, 3);
    assert_int_equal(material->binding_count, 3);
    assert_string_equal(image_in_role(scene, material, BERTH_ROLE_BASE_COLOR), "maps/color.png");
    assert_string_equal(image_in_role(scene, material, BERTH_ROLE_METALLIC_ROUGHNESS),
                        "maps/finish.png");
    assert_string_equal(image_in_role(scene, material, BERTH_ROLE_NORMAL), "gone.png");
    assert_int_equal(scene->accuracy, BERTH_ACCURACY_INCOMPLETE);
    assert_true(material->alpha == BERTH_ALPHA_MASK && material->alpha_cutoff == 0.25F);
    assert_true(material->base_color[0] == 0.5F && material->emissive[2] == 3 &&
                material->metallic == 1);

    const berth_binding *color = &material->bindings[0];
    assert_int_equal(scene->textures.items[color->texture].usage, BERTH_USAGE_CUTOUT);
    assert_true(color->wrap_u == BERTH_WRAP_MIRROR && color->wrap_v == BERTH_WRAP_REPEAT);
    // In USD (1, 0) goes to (5, 9), and (0, 1) to (2, 7). Here both ends have v upside down.
    const float(*m)[3] = color->uv_transform;
    assert_near(m[0][0] + m[0][1] + m[0][2], 5);
    assert_near(m[1][0] + m[1][1] + m[1][2], 1 - 9);
    assert_near(m[0][2], 2);
    assert_near(m[1][2], 1 - 7);
}

static void udim_sets_and_named_coordinates(void **state) {
    (void)state;
    model_write_png("tile.1001.png", 2);
    model_write_png("tile.1023.png", 4);
    asset *scene = open_prims(PAINTED(
        " texCoord2f[] primvars:st = [(0, 0)]\n texCoord2f[] primvars:second = [(2.5, 2.25)]\n",
        " color3f inputs:diffuseColor.connect = <../Tiles.outputs:rgb>\n",
        " def Shader 'Tiles' { asset inputs:file = @tile.<UDIM>.png@\n float2 inputs:st.connect = <../Read.outputs:result> }\n"
        " def Shader 'Read' { string inputs:varname = 'second' }\n"));
    const berth_material *material = material_of(scene, 0);
    assert_int_equal(material->binding_count, 2);
    assert_int_equal(material->bindings[1].udim, 1023);
    assert_string_equal(scene->images.items[1].name, "tile.1023.png");
    assert_memory_equal(model_decode(scene, 0).uvs, ((float[]){2.5F, -1.25F}), 2 * sizeof(float));
}

static void materialx_documents(void **state) {
    (void)state;
    model_write_png("looks/maps/a&b.png", 2);
    model_write(
        "looks/wood.mtlx",
        "<?xml version='1.0'?>\n<materialx version='1.38' fileprefix='maps/'><!-- <image> -->\n"
        " <nodegraph name='G'><input name='which' type='filename' value='a&amp;b.png'/>\n"
        "  <image name='map'><input name='file' type='filename' interfacename='which'/></image>\n"
        "  <output name='color' nodename='map'/></nodegraph>\n"
        " <image name='unused'><input name='file' type='filename' value='unused.png'/></image>\n"
        " <standard_surface name='S'><input name='base_color' nodegraph='G'/>\n"
        "  <input name='emission_color' type='color3' value='1, 1, 1'/>\n"
        "  <input name='metalness' type='float' value='0.75'/></standard_surface>\n"
        " <surfacematerial name='Wood'><input name='surfaceshader' nodename='S'/></surfacematerial>\n"
        "</materialx>");
    asset *scene = open_prims(
        "def 'A' { def 'Looks' (references = @looks/wood.mtlx@</MaterialX/Materials>) {}\n"
        " def Mesh 'M' {" TRIANGLE " rel material:binding = </A/Looks/Wood> } }\n"
        "def 'B' (references = </A>) {}");
    assert_int_equal(scene->counts.materials, 1);
    assert_int_equal(scene->images.count, 1);
    const berth_material *material = material_of(scene, 1);
    assert_string_equal(image_in_role(scene, material, BERTH_ROLE_BASE_COLOR),
                        "looks/maps/a&b.png");
    assert_true(material->metallic == 0.75F && material->emissive[0] == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MODEL_TEST(primvars_are_welded),
        MODEL_TEST(display_colours),
        MODEL_TEST(winding_holes_and_bad_faces),
        MODEL_TEST(faces_of_few_corners_are_costed_exactly),
        MODEL_TEST(a_face_belongs_to_the_first_subset_that_lists_it),
        MODEL_TEST(subsets_take_their_own_materials),
        MODEL_TEST(subsets_keep_their_faces_values),
        MODEL_TEST(shapes),
        MODEL_TEST(transforms_axes_and_units),
        MODEL_TEST(which_binding_wins),
        MODEL_TEST(collections_reach_into_instances),
        MODEL_TEST(a_collection_of_an_instance_binds_within_it),
        MODEL_TEST(collections_are_tried_in_the_order_of_properties),
        MODEL_TEST(an_animation_block_lets_a_default_through),
        MODEL_TEST(what_is_not_applied_is_named),
        MODEL_TEST(preview_surface),
        MODEL_TEST(udim_sets_and_named_coordinates),
        MODEL_TEST(materialx_documents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
