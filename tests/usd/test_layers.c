// The text, crate and package forms of a layer, and the limits on what they may ask for.
#include "fixtures.h"
#include "support/drain.h"

#include "import/usd/value.h"
#include "source/fixtures.h"

#include <lz4.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void expect_strip(const asset *scene, const char *format) {
    assert_string_equal(scene->format, format);
    assert_memory_equal(&scene->counts, (&(asset_counts){2, 2, 68, 64, 2}), sizeof scene->counts);
    assert_int_equal(scene->accuracy, BERTH_ACCURACY_EXACT);
    assert_int_equal(scene->buffers.count, 1);
    assert_box(model_bounds(scene), {-31, 0, 3}, {1, 2, 3});
    assert_string_equal(image_in_role(scene, material_of(scene, 1), BERTH_ROLE_BASE_COLOR),
                        "a.png");
}

static void crates_of_each_version(void **state) {
    (void)state;
    model_write_png("a.png", 4);
    for (uint8_t minor = 3; minor <= 8; minor++) {
        encoded crate = crate_of_strip(minor);
        expect_strip(model_open(model_write_bytes("named_as_text.usda", crate.bytes, crate.size)),
                     "usdc");
        crate.bytes[9] = 99;
        model_refused(model_write_bytes("new.usdc", crate.bytes, crate.size),
                      BERTH_ERROR_UNSUPPORTED, "crate version 0.99.0 is newer");
        free(crate.bytes);
    }
}

static void a_crate_is_read_by_range(void **state) {
    (void)state;
    encoded crate = crate_of_strip(8);
    const char *path = model_write_bytes("long.usdc", crate.bytes, crate.size);
    free(crate.bytes);
    require(truncate(path, 64 * BERTH_MIB) == 0);
    model_allocator()->peak_bytes = 0;
    assert_int_equal(model_open(path)->counts.meshes, 2);
    assert_in_range(model_allocator()->peak_bytes, 1, 128 * BERTH_KIB);
}

static void packed_integers_that_repeat(void **state) {
    (void)state;
    enum {
        COUNT = 1100,
        CHANGE = 600,
        CODES = 4 // after the commonest difference, which is none
    };
    char packed[CODES + COUNT / 4 + 2] = {
        [CODES] = 1, [CODES + CHANGE / 4] = 1, [CODES + COUNT / 4] = 3, 2};
    char file[256] = {0};
    int size = LZ4_compress_default(packed, file + 9, sizeof packed, sizeof file - 9);
    file[0] = (char)(size + 1);
    berth_files *files = berth_files_create(&(berth_files_desc){.unconfined = true}, NULL);
    require(files);
    berth_error error;
    source *bytes = files_find(files, model_write_bytes("sizes", file, (size_t)size + 9), &error);
    require_ok(bytes, error);
    uint32_t *sizes = usd_read_integers(
        &(usd_value){bytes, .count = COUNT, .width = 1, VALUE_PACKED, SCALAR_INT}, NULL, &error);
    require_ok(sizes, error);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(sizes[i], i < CHANGE ? 3 : 5);
    mem_free(source_host(bytes), sizes);
    source_release(bytes);
    berth_files_destroy(files);
}

static void packages(void **state) {
    (void)state;
    encoded crate = crate_of_strip(8), png = png_flat(8, 8, 0);
    for (int deflated = 0; deflated < 2; deflated++) {
        blob inner = make_zip(FILES({"strip.usdc", crate.bytes, crate.size, deflated},
                                    {"a.png", png.bytes, png.size}));
        asset *scene = model_open(model_write_bytes("inner.usdz", inner.bytes, inner.size));
        expect_strip(scene, "usdz");
        assert_int_equal(scene->file_bytes, inner.size);

        blob outer = make_zip(
            FILES({"root.usda", IN_METRES "def 'A' (references = @0/inner.usdz@) {}\n"
                                          "def 'B' (references = @0/inner.usdz[strip.usdc]@) {}"},
                  {"0/inner.usdz", inner.bytes, inner.size}));
        scene = model_open(model_write_bytes("outer.usdz", outer.bytes, outer.size));
        assert_int_equal(scene->counts.meshes, 2);
        assert_int_equal(scene->images.count, 1);
        assert_string_equal(scene->images.items[0].name, "0/inner.usdz[a.png]");
        assert_int_equal(scene->images.items[0].header.width, 8);
        free(inner.bytes);
        free(outer.bytes);
    }
    free(crate.bytes);
    free(png.bytes);
}

static asset *try_package(const packed_file *files, berth_error *error) {
    blob zip = make_zip(files);
    const char *path = model_write_bytes("by hand.usdz", zip.bytes, zip.size);
    free(zip.bytes);
    return model_try(path, (asset_options){ASSET_PLACED}, error);
}

static void packages_that_were_zipped_by_hand(void **state) {
    (void)state;
    berth_error error;
    asset *scene =
        try_package(FILES({"m/", ""}, {"__MACOSX/._root.usda", "x"},
                          {"m/0/part.usda", IN_METRES "def Cube 'A' {}"},
                          {"m/root.usda", IN_METRES "def 'B' (references = @0/part.usda@</A>) {}",
                           .deflated = true}),
                    &error);
    require_ok(scene, error);
    require(scene->placements.count == 1 && has_warning(scene, "m/root.usda, is not its first"));
    assert_null(try_package(FILES({"a.png", "x"}, {"a.usda", "x"}, {"b.usdc", "x"}), &error));
    assert_error(&error, BERTH_ERROR_CORRUPT, "could be a.usda or b.usdc");
    assert_null(try_package(FILES({"a.png", "x"}), &error));
    assert_error(&error, BERTH_ERROR_CORRUPT, "holds no USD layer");
}

static void text_as_people_write_it(void **state) {
    (void)state;
    asset *scene = model_open(model_write(
        "odd.usda",
        "\xef\xbb\xbf#usda 1.0\r\n(\r\n\t\"\"\"A \"note\"\r\n{ on lines\"\"\"; metersPerUnit=1e0\r\n"
        " customLayerData = { dictionary d = { int[] a = [1, 2]\n asset b = @@@x@y@@@ } }\r\n)\r\n"
        "reorder rootPrims = ['M\xc3\xbc']\n"
        "/* def Mesh 'No' { */ def Mesh \"M\\xc3\\274\" (doc = 'it\\'s'; permission = public) { // }\r\n"
        " reorder properties = ['points']; custom uniform string[] notes = [']', '}']\n"
        " bool[] flags = [true, false]; float f = -inf; double s.spline = { bezier, 1: 2; pre (0, 1) }\n"
        " point3f[] points.timeSamples = { 9: [(9, 9, 9)], -1.5: [(0,0,0), # ] (7,7,7)\n"
        "   (+2., 0, -0), (2E0, .3e1, 0), (1, 4, 0), (0, 3, 0), (0, 1.5e+00, 0),], 12: None, }\n"
        " int[] faceVertexCounts = None\n int[] faceVertexCounts.timeSamples = { 0: [6] }\n"
        " int[] faceVertexIndices = [ 0,1,2,3,4,5 ] (customData = { string k = ')' })\n rel nothing\n}"));
    assert_string_equal(scene->meshes.items[0].name, "M\xc3\xbc");
    model_mesh mesh = model_decode(scene, 0);
    assert_near(model_area(&mesh, (double[3]){0}), 7);
    assert_int_equal(scene->warnings.count, 0);
}

static void bad_text_names_the_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"def Mesh 'A' {\n int a = \n}", "line 4: expected a value"},
        {"def Mesh 'A' {\n", "line 3: expected }, but the file ends"},
        {"def 'A {\n}", "line 2: expected a closing quote"},
        {"def 'A' { float3 a = (1,5, 2,5, 0) }", "line 2: expected )"},
        {"def 'A' { float3[] a = [(1, 2)] }", "to fit its type"},
        {"float a = 1", "expected def, over or class"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[256];
        snprintf(text, sizeof text, "#usda 1.0\n%s", cases[i][0]);
        model_refused(model_write("bad.usda", text), BERTH_ERROR_CORRUPT, cases[i][1]);
    }
}

// Writes the header, then `pattern` with n and n + 1 for each n below `count`, then `end`.
static const char *write_repeated(const char *pattern, int count, const char *end) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    require(stream);
    fputs(IN_METRES, stream);
    for (int i = 0; i < count; i++)
        fprintf(stream, pattern, i, i + 1);
    fputs(end, stream);
    fclose(stream);
    const char *path = model_write("repeated.usda", text);
    free(text);
    return path;
}

static void large_arrays_are_only_located(void **state) {
    (void)state;
    char *points = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&points, &size);
    require(stream);
    fputs(
        "def Mesh 'M' { int[] faceVertexCounts = [3]\n int[] faceVertexIndices = [0, 1, 59999]\n point3f[] points = [",
        stream);
    for (int i = 0; i < 60000; i++)
        fprintf(stream, "(%d.25, -%d.125, 1e-3), ", i, i % 7);
    fputs("] }", stream);
    fclose(stream);
    asset *scene = open_prims(points);
    free(points);
    assert_in_range(model_allocator()->peak_bytes, 0, size / 8);
    assert_int_equal(scene->counts.vertices, 60000);
    assert_box(model_bounds(scene), {0.25F, -6.125F, 0.001F}, {59999.25F, -0.125F, 0.001F});
}

static void limits(void **state) {
    (void)state;
    model_refused(write_repeated("def 'P%d_%d' {", 300, ""), BERTH_ERROR_LIMIT,
                  "nested more than 256");
    model_refused(write_repeated("def 'P%d' (references = </P%d>) {}\n", 70, ""), BERTH_ERROR_LIMIT,
                  "arcs are nested more than 64");
    model_refused(
        write_repeated("class 'P%1$d' { def 'a' (instanceable = true; references = </P%2$d>) {}\n"
                       "def 'b' (instanceable = true; references = </P%2$d>) {} }\n",
                       40, "class 'P40' { def Cube 'c' {} } def 'All' (references = </P0>) {}"),
        BERTH_ERROR_LIMIT, "more than 16777216 placements");
    model_refused(write_repeated("def 'P%1$d' { def 'a' (references = </P%2$d>) {}\n"
                                 "def 'b' (references = </P%2$d>) {} }\n",
                                 40, "def 'P40' {}"),
                  BERTH_ERROR_LIMIT, "expands to more than 2048 times");
    assert_in_range(model_allocator()->peak_bytes, 0, 512 * BERTH_MIB);
}

// Each subset has one face, and the rest of them are left to the mesh.
static const char *write_divided_mesh(int faces, int subsets) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    require(stream);
    fputs(IN_METRES "class GeomSubset 'S' { token familyName = 'materialBind' }\n"
                    "def Mesh 'M' { point3f[] points = [(0,0,0), (1,0,0), (0,1,0)]\n",
          stream);
    for (int corners = 0; corners < 2; corners++) {
        fprintf(stream, "int[] faceVertex%s = [", corners ? "Indices" : "Counts");
        for (int i = 0; i < faces; i++)
            fputs(corners ? "0,1,2," : "3,", stream);
        fputs("]\n", stream);
    }
    for (int i = 0; i < subsets; i++)
        fprintf(stream, "def 's%1$d' (inherits = </S>) { int[] indices = [%1$d] }\n", i);
    fputs("}", stream);
    fclose(stream);
    const char *path = model_write("divided.usda", text);
    free(text);
    return path;
}

static void subsets_read_their_mesh_once_between_them(void **state) {
    (void)state;
    const size_t faces = 50000, subsets = 5000;
    asset *scene = model_open(write_divided_mesh((int)faces, (int)subsets));
    assert_int_equal(scene->buffers.count, subsets + 1);
    watched_allocator *memory = model_allocator();
    size_t idle = memory->live_bytes;
    for (uint32_t i = 0; i <= subsets; i++) {
        size_t before = memory->live_bytes;
        memory->peak_bytes = before;
        berth_error error;
        buffer_facts facts;
        uint8_t *bytes = drain_buffer(scene, i, 4096, &facts, &error);
        require_ok(bytes, error);
        free(bytes);
        assert_int_equal(facts.index_count, i < subsets ? 3 : (faces - subsets) * 3);
        assert_int_equal(memory->peak_bytes - before > faces, i == 0 || i == subsets);
    }
    assert_int_equal(memory->live_bytes, idle);
}

static void a_count_past_the_ratio(void **state) {
    (void)state;
    encoded crate = crate_of_strip(8);
    uint8_t *sizes = memmem(crate.bytes, crate.size, "\x10\0\0\0\0\0\0\0", 8); // 16 faces
    require(sizes);
    sizes[3] = 0x40;
    model_refused(model_write_bytes("bomb.usdc", crate.bytes, crate.size), BERTH_ERROR_LIMIT,
                  "unpacks to more than 2048 times");
    free(crate.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MODEL_TEST(crates_of_each_version),
        MODEL_TEST(a_crate_is_read_by_range),
        MODEL_TEST(packed_integers_that_repeat),
        MODEL_TEST(packages),
        MODEL_TEST(packages_that_were_zipped_by_hand),
        MODEL_TEST(text_as_people_write_it),
        MODEL_TEST(bad_text_names_the_line),
        MODEL_TEST(large_arrays_are_only_located),
        MODEL_TEST(limits),
        MODEL_TEST(subsets_read_their_mesh_once_between_them),
        MODEL_TEST(a_count_past_the_ratio),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
