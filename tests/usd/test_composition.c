// Composition arcs and instancing. Each opinion moves a triangle to its own place along X.
#include "fixtures.h"

#include "base/arith.h"

#include <stdio.h>

#define AT(x) "{" MOVED(x, 0, 0) "}\n"
#define PART "def Mesh 'Part' {" TRIANGLE "}\n"

static float first_place(const asset *scene) {
    require(scene->placements.count);
    return scene->placements.items[0].transform.m[0][3];
}

static void strength_of_each_arc(void **state) {
    (void)state;
    static const char *const arcs[] = {"inherits = </Inherited>", "variantSets = 'v'",
                                       "references = </Referenced>", "payload = </Payload>",
                                       "specializes = </Specialized>"};
    for (size_t first = 0; first < COUNT_OF(arcs); first++) {
        char text[2048];
        int length = snprintf(text, sizeof text, "def Xform 'A' (variants = { string v = 'x' }\n");
        for (size_t i = COUNT_OF(arcs); i-- > first;)
            length += snprintf(text + length, sizeof text - (size_t)length, "%s\n", arcs[i]);
        snprintf(text + length, sizeof text - (size_t)length,
                 ") { variantSet 'v' = { 'x' " AT(
                     1) "}" PART "}\n"
                        "class 'Inherited' " AT(0) "over 'Referenced' " AT(2) "over 'Payload' " AT(
                            3) "class 'Specialized' " AT(4));
        assert_near(first_place(open_prims(text)), first);
    }
}

static void sublayers_and_list_edits(void **state) {
    (void)state;
    model_write("parts.usda",
                IN_METRES "over 'One' " AT(1) "over 'Two' " AT(2) "over 'Three' " AT(3));
    model_write("weak/layer.usda", IN_METRES "def Xform 'A' (references = [@../parts.usda@</One>, "
                                             "@../parts.usda@</Two>]) {" PART "}");
    static const struct {
        const char *edit, *prim;
        float place;
    } cases[] = {{"prepend", "Three", 3},
                 {"append", "Three", 1},
                 {"append", "One", 2},
                 {"add", "One", 1},
                 {"delete", "One", 2},
                 {"", "Three", 3},
                 {"reorder", "Two>, @parts.usda@</One", 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[512];
        snprintf(text, sizeof text,
                 "#usda 1.0\n(metersPerUnit = 1; subLayers = [@weak/layer.usda@ (offset = 2)])\n"
                 "over 'A' (%s references = [@./parts.usda@</%s>]) {}",
                 cases[i].edit, cases[i].prim);
        assert_near(first_place(model_open(model_write("root.usda", text))), cases[i].place);
    }
}

static void classes_reach_across_references(void **state) {
    (void)state;
    model_write("inherits.usda",
                "#usda 1.0\n(defaultPrim = 'M')\ndef Xform 'M' (inherits = </Class>) {" MOVED(
                    1, 0, 0) PART "}");
    assert_near(
        first_place(open_prims("def 'A' (references = @inherits.usda@) {}\nclass 'Class' " AT(2))),
        2);

    model_write("special.usda", "#usda 1.0\n(defaultPrim = 'M')\nclass 'Base' " AT(
                                    1) "def Xform 'M' (specializes = </Base>) {" PART "}");
    assert_near(
        first_place(open_prims("def 'A' (references = @special.usda@) {}\nclass 'Base' " AT(2))),
        2);
    assert_near(first_place(open_prims("def 'A' (references = [@special.usda@, </Weaker>]) {}\n"
                                       "class 'Base' " AT(2) "over 'Weaker' " AT(3))),
                3);
}

static void a_base_is_weaker_than_what_specializes_it(void **state) {
    (void)state;
    model_write("kit.usda",
                "#usda 1.0\nover 'Weak' " AT(
                    1) "over 'Strong' { def Xform 'B' (specializes = </Weak>) {" MOVED(2, 0, 0) PART
                "} }\n"
                "def 'M' (specializes = </Strong>) {}");
    assert_near(first_place(open_prims("def 'A' (references = @kit.usda@</M>) {}")), 2);
}

static void a_class_that_is_also_specialized_stays_weakest(void **state) {
    (void)state;
    model_write("kit.usda",
                "#usda 1.0\ndef Xform 'M' (inherits = </Base>) {" MOVED(2, 0, 0) PART "}");
    assert_near(
        first_place(open_prims(
            "def 'A' (references = @kit.usda@</M>; specializes = </Base>) {}\nclass 'Base' " AT(
                1))),
        2);
}

static void a_target_brings_its_ancestors_arcs(void **state) {
    (void)state;
    model_write("asset.usda",
                "#usda 1.0\n(defaultPrim = 'M')\n"
                "def 'M' (variantSets = 'v'; variants = { string v = 'near' }) {\n"
                " variantSet 'v' = { 'near' { over 'Kit' " AT(1) "} 'far' { over 'Kit' " AT(
                    2) "} }\n"
                       " over Xform 'Kit' {" PART "} def 'Use' (references = </M/Kit>) {} }");
    assert_near(first_place(open_prims("def 'A' (references = @asset.usda@</M/Kit>) {}")), 1);
    assert_near(first_place(open_prims(
                    "def 'A' (references = @asset.usda@; variants = { string v = 'far' }) {}")),
                2);
}

static void the_host_chooses_variants(void **state) {
    (void)state;
    const char *path =
        model_write("root.usda", IN_METRES
                    "class 'M' (variantSets = ['v', 'w']; variants = { string v = 'near' }) {"
                    " variantSet 'v' = { 'near' " AT(1) "'far' " AT(
                        2) "}" PART "}\n"
                           "def Xform 'A' (inherits = </M>) {} def Xform 'B' (inherits = </M>) {}");
    static const struct {
        berth_variant wish;
        float places[2];
    } cases[] = {
        {{NULL, NULL, "far"}, {2, 2}}, {{"/B", "v", "far"}, {1, 2}}, {{NULL, "w", "far"}, {1, 1}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        berth_error error;
        asset *scene =
            model_try(path, (asset_options){ASSET_PLACED, .variants = &cases[i].wish, 1}, &error);
        require_ok(scene, error);
        for (int k = 0; k < 2; k++)
            assert_near(scene->placements.items[k].transform.m[0][3], cases[i].places[k]);
        assert_int_equal(has_warning(scene, "has no variant w=far"), i == 2);
    }
}

static void what_counts_and_what_is_drawn(void **state) {
    (void)state;
    asset *scene = open_prims(
        "over 'Over' {" PART "} class 'Class' {" PART "} def 'Off' (active = false) {" PART "}"
        "def Xform 'Hidden' { token visibility = 'invisible'\n" PART "}"
        "def Scope 'Proxy' { token purpose = 'proxy'\n" PART "}"
        "def Scope 'Render' { token purpose = 'render'\n" MOVED(5, 0, 0) PART
        "}"
        "def BasisCurves 'Hair' {} def DomeLight 'Sky' { asset inputs:texture:file = @a.hdr@ }");
    assert_true(has_warning(scene, "the images of lights"));
    assert_memory_equal(&scene->counts, (&(asset_counts){3, 3, 9, 3, 0}), sizeof scene->counts);
    assert_int_equal(scene->placements.count, 1);
    assert_near(first_place(scene), 0);
    assert_true(has_warning(scene, "BasisCurves prims are neither loaded nor costed"));
}

static void instances_share_a_prototype(void **state) {
    (void)state;
    asset *scene = open_prims(
        "class 'Kit' {" PART "} def Material 'Red' {}\n"
        "def Xform 'A' (instanceable = true; references = </Kit>) { over 'Part' " AT(
            50) "}\n"
                "def Xform 'B' (instanceable = true; references = </Kit>) { rel material:binding = </Red>\n" MOVED(
                    2, 0, 0) "}\n"
                             "def Xform 'Plain' (references = </Kit>) " AT(4));
    assert_memory_equal(&scene->counts, (&(asset_counts){2, 3, 6, 2, 1}), sizeof scene->counts);
    assert_box(model_bounds(scene), {0, 0, 0}, {5, 1, 0});
    assert_string_equal(material_of(scene, scene->placements.items[1].mesh)->name, "Red");
    assert_int_equal(scene->meshes.items[scene->placements.items[0].mesh].material, ASSET_NONE);
    assert_int_equal(scene->buffers.count, 1);
}

typedef struct tangle {
    const char *prims, *library; // the second is lib.usda
    uint64_t meshes, instances, materials;
} tangle;

// The counts are OpenUSD's.
static void expect_tangles(const tangle *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char text[1024];
        snprintf(text, sizeof text, "#usda 1.0\n%s", OR_DEFAULT(cases[i].library, ""));
        model_write("lib.usda", text);
        asset_counts counts = open_prims(cases[i].prims)->counts;
        if (counts.meshes != cases[i].meshes || counts.instances != cases[i].instances ||
            counts.materials != cases[i].materials)
            fail_msg("the counts are wrong for: %s", cases[i].prims);
    }
}

static void specializes_among_other_arcs(void **state) {
    (void)state;
    static const tangle cases[] = {
        {"class 'A' {}\n def 'B' { def Mesh 'p' (specializes = </A>) {}\n }\n"
         "def 'C' (variants = { string v = 'x' }; variantSets = 'v') {"
         " variantSet 'v' = { 'x' (specializes = [</A>, </B>]) {} } }",
         NULL, 2, 2},
        {"def 'A' {}\n def 'B' { class 'q' (specializes = [</A/p>, </A>]) { def Mesh 'q' {}\n }\n }\n"
         "def 'C' (specializes = [</A>, </B>]) {}",
         NULL, 0, 0},
        {"def 'A' { def 'r' { def Mesh 'r' {}\n }\n }\n def 'E' (payload = @lib.usda@</F>) {}",
         "def 'B' (inherits = </A>) {}\n"
         "def 'F' (variants = { string v = 'x' }; variantSets = 'v') {"
         " variantSet 'v' = { 'x' (variantSets = 'v') {"
         " variantSet 'v' = { 'x' { def 'r' (specializes = </B>) {}\n } } } } }",
         1, 1},
    };
    expect_tangles(cases, COUNT_OF(cases));
}

static void an_implied_class_maps_only_what_its_arcs_do(void **state) {
    (void)state;
    static const tangle cases[] = {
        {"def 'B' { def Material 'm' {}\n over 'q' { rel material:binding = </B/m>\n }\n }\n"
         "def 'X' (references = @lib.usda@</C>) {}",
         "def 'C' (inherits = </B>) { def Mesh 'q' {}\n }", 1, 1, 1},
        {"def 'B' { def Material 'm' {}\n over 'q' { over 'q' { rel material:binding = </B/m>\n }\n }\n }\n"
         "def Mesh 'C' (references = @lib.usda@</D/q>) {}",
         "over 'C' (variants = { string v = 'x' }; variantSets = 'v') {"
         " variantSet 'v' = { 'x' (inherits = </B>) {} } }\n"
         "over 'D' (variants = { string v = 'x' }; variantSets = 'v') { def 'q' {}\n"
         " variantSet 'v' = { 'x' (references = </C/q>) {} } }",
         1, 1, 0},
    };
    expect_tangles(cases, COUNT_OF(cases));
}

static void arcs_into_instances(void **state) {
    (void)state;
    static const tangle cases[] = {
        {"over 'A' { def 'r' (instanceable = true) { def 'q' { def Mesh 'm' {}\n }\n }\n }\n"
         "def 'B' { def 'r' (specializes = </A>) {}\n }\n"
         "def 'E' (references = [</B>, </B/r/r>]) {}",
         NULL, 2, 2},
        // The instance silences the variant on C, whose selection counts all the same.
        {"class 'A' { def 'q' (variants = { string w = 'no' }; variantSets = 'w') {"
         " variantSet 'w' = { 'yes' { def Mesh 'm' {}\n }\n 'no' {} } }\n }\n"
         "def 'C' (variants = { string v = 'x' }; variantSets = 'v') {"
         " variantSet 'v' = { 'x' (variantSets = 'v') { variantSet 'v' = { 'x' {"
         " def 'p' (instanceable = true; references = </A>) {"
         " over 'q' (variants = { string w = 'yes' }) {}\n }\n } } } } }",
         NULL, 1, 1},
    };
    expect_tangles(cases, COUNT_OF(cases));

    asset *scene = open_prims("class 'A' { def 'q' {" PART "} }\n"
                              "class 'B' (specializes = </A>) { over 'q' {} }\n"
                              "def 'F' (instanceable = true; references = </B/q>) {}");
    assert_int_equal(scene->placements.count, 0);
    assert_true(has_warning(scene, "the instance /F lacks the children of /A/q"));
}

static void instances_are_told_apart_by_their_outermost_arcs(void **state) {
    (void)state;
    // Only X's selection reaches the variant set that lies above the target.
    static const tangle cases[] = {
        {"class 'K' (variants = { string v = 'a' }; variantSets = 'v') {"
         " variantSet 'v' = { 'a' { over 'kit' {}\n }\n 'b' { over 'kit' {}\n } }\n"
         " def 'kit' { def Mesh 'm' {}\n }\n def 'use' (instanceable = true; references = </K/kit>) {}\n }\n"
         "def 'X' (references = </K>; variants = { string v = 'b' }) {}\n"
         "def 'Y' (references = </K>) {}",
         NULL, 3, 4},
    };
    expect_tangles(cases, COUNT_OF(cases));
}

static void point_instancers(void **state) {
    (void)state;
    asset *scene = open_prims("def PointInstancer 'Many' (inactiveIds = [13]) {" MOVED(
        0, 0,
        7) " rel prototypes = [<Kits/One>, </Nowhere>]\n int[] protoIndices = [0, 0, 0, 0, 1, 9]\n"
           " int64[] ids = [10, 11, 12, 13, 14, 15]\n int64[] invisibleIds = [12]\n"
           " point3f[] positions = [(0,0,0), (0,10,0), (99,0,0), (99,0,0), (99,0,0), (99,0,0)]\n"
           " quath[] orientations = [(1,0,0,0), (0,0,0,1), (1,0,0,0), (1,0,0,0), (1,0,0,0), (1,0,0,0)]\n"
           " float3[] scales = [(1,1,1), (2,2,2), (1,1,1), (1,1,1), (1,1,1), (1,1,1)]\n"
           " over Xform 'Kits' {" MOVED(99, 0, 0) " def Xform 'One' {" MOVED(1, 0, 0) PART "} } }");
    assert_memory_equal(&scene->counts, (&(asset_counts){1, 3, 3, 1, 0}), sizeof scene->counts);
    assert_box(model_bounds(scene), {-4, 0, 7}, {2, 10, 7});
    assert_true(has_warning(scene, "/Nowhere is named as a prototype"));
}

static void gaps_are_named_and_the_rest_is_read(void **state) {
    (void)state;
    model_write("loop.usda", "#usda 1.0\n(subLayers = [@loop.usda@])\ndef 'L' {}");
    model_write("broken.usda", "#usda 1.0\ndef {");
    model_write("moved.usda", "#usda 1.0\n(relocates = { </L/a>: </L/b> })\ndef 'L' {}");
    static const char *const cases[][2] = {
        {"def 'A' (references = @gone.usda@) {}", "a layer is left out: gone.usda"},
        {"def 'A' (payload = @broken.usda@) {}", "broken.usda: line 2"},
        {"def 'A' (references = @loop.usda@</L>) {}", "loop.usda is its own sublayer"},
        {"def 'A' (references = @moved.usda@) {}", "has no defaultPrim"},
        {"def 'A' (references = @moved.usda@</L>) {}", "relocates are not applied"},
        {"def 'A' (references = </Gone>) {}", "has no prim /Gone"},
        {"def 'A' (references = </B>) {} def 'B' (inherits = </A>) {}", "from /B to /A"},
        {"def 'A' { def 'a' (references = </A>) {} }", "closes a cycle"},
        {"def 'A' (references = </B/b>) {} def 'B' (references = </A/a>) {}", "closes a cycle"},
        {"def PointInstancer 'A' { rel prototypes = </A>\n int[] protoIndices = [0] }",
         "a prototype of itself"},
        {"def 'A' (variantSets = 'v'; variants = { string v = '`${V}`' }) {}", "is not evaluated"},
        {"def 'A' (clips = { dictionary d = {} }) {}", "value clips are not read"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[512];
        snprintf(text, sizeof text, PART "%s", cases[i][0]);
        asset *scene = open_prims(text);
        assert_int_equal(scene->placements.count, 1);
        assert_int_equal(scene->accuracy, BERTH_ACCURACY_INCOMPLETE);
        if (!has_warning(scene, cases[i][1]))
            fail_msg("no warning holds: %s", cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MODEL_TEST(strength_of_each_arc),
        MODEL_TEST(sublayers_and_list_edits),
        MODEL_TEST(classes_reach_across_references),
        MODEL_TEST(a_target_brings_its_ancestors_arcs),
        MODEL_TEST(a_base_is_weaker_than_what_specializes_it),
        MODEL_TEST(a_class_that_is_also_specialized_stays_weakest),
        MODEL_TEST(the_host_chooses_variants),
        MODEL_TEST(what_counts_and_what_is_drawn),
        MODEL_TEST(instances_share_a_prototype),
        MODEL_TEST(specializes_among_other_arcs),
        MODEL_TEST(an_implied_class_maps_only_what_its_arcs_do),
        MODEL_TEST(arcs_into_instances),
        MODEL_TEST(instances_are_told_apart_by_their_outermost_arcs),
        MODEL_TEST(point_instancers),
        MODEL_TEST(gaps_are_named_and_the_rest_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
