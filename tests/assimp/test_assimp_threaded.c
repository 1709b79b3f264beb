// The formats that go through Assimp.
#include "os/thread.h"
#include "support/drain.h"
#include "support/model.h"
#include "support/sweep.h"

#include <unistd.h>

static const char stl[] =
    "solid a\n"
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 1 1 0\nendloop\nendfacet\n"
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 1 0\nvertex 0 1 0\nendloop\nendfacet\n"
    "endsolid a\n";

#define PLY(comment, vertices, face)                                         \
    "ply\nformat ascii 1.0\n" comment "element vertex " #vertices            \
    "\nproperty float x\nproperty float y\n"                                 \
    "property float z\nproperty float s\nproperty float t\nelement face 1\n" \
    "property list uchar int vertex_indices\nend_header\n"                   \
    "0 0 0 0 0.25\n2 0 0 1 0\n1 1 0 0 0\n2 2 0 1 1\n0 2 0 0 1\n" face "\n"

// A triangle, in inches with Z up, whose material has a PNG of one texel embedded.
static const char fbx[] =
    "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
    "GlobalSettings: {\nProperties70: {\n"
    "P: \"UpAxis\", \"int\", \"Integer\", \"\",2\nP: \"FrontAxis\", \"int\", \"Integer\", \"\",1\n"
    "P: \"FrontAxisSign\", \"int\", \"Integer\", \"\",-1\n"
    "P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",2.54\n}\n}\n"
    "Objects: {\n"
    "Geometry: 1, \"Geometry::\", \"Mesh\" {\nVertices: *9 {\na: 0,0,0,100,0,0,0,200,300\n}\n"
    "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n"
    "LayerElementMaterial: 0 {\nMappingInformationType: \"AllSame\"\n"
    "ReferenceInformationType: \"IndexToDirect\"\nMaterials: *1 {\na: 0\n}\n}\n"
    "Layer: 0 {\nLayerElement: {\nType: \"LayerElementMaterial\"\nTypedIndex: 0\n}\n}\n}\n"
    "Model: 2, \"Model::A\", \"Mesh\" {\nVersion: 232\n}\n"
    "Material: 3, \"Material::Paint\", \"\" {\nShadingModel: \"phong\"\n}\n"
    "Texture: 4, \"Texture::T\", \"\" {\nRelativeFilename: \"C:\\art\\dot.png\"\n}\n"
    "Video: 5, \"Video::V\", \"Clip\" {\nRelativeFilename: \"C:\\art\\dot.png\"\nContent: , "
    "\"iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==\"\n}\n}\n"
    "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\nC: \"OO\",3,2\nC: \"OP\",4,3, \"DiffuseColor\"\nC: \"OO\",5,4\n}\n";

static bool assimp_is_loaded(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    require(maps);
    bool found = false;
    for (char line[1024]; fgets(line, sizeof line, maps);)
        found = found || strstr(line, "libassimp");
    fclose(maps);
    return found;
}

// This test comes first.
static void the_library_is_loaded_on_first_use(void **state) {
    (void)state;
    model_open(model_write("a.obj", "v 0 0 0"));
    model_refused(model_write("a.txt", "no model"), BERTH_ERROR_UNSUPPORTED, "");
    const char *huge = model_write("huge.stl", stl);
    require(truncate(huge, (off_t)1 << 40) == 0);
    model_refused(huge, BERTH_ERROR_CANNOT_FIT, "is parsed whole, which would take about");
    assert_false(assimp_is_loaded());

    asset *model = model_open(model_write("a.STL", stl));
    assert_true(assimp_is_loaded());
    assert_string_equal(model->format, "stl");
    assert_int_equal(model->accuracy, BERTH_ACCURACY_EXACT);
    assert_int_equal(model_decode(model, 0).vertex_count, 4);
}

static void ply_with_a_concave_face(void **state) {
    (void)state;
    model_write_png("skin.png", 2);
    asset *model = model_open(
        model_write("named.wrongly", PLY("comment TextureFile skin.png\n", 5, "5 0 1 2 3 4")));
    model_mesh mesh = model_decode(model, 0);
    assert_near(model_area(&mesh, (double[3]){0}), 3);
    require(mesh.uvs);
    assert_near(mesh.uvs[1], 0.75);
    assert_string_equal(image_in_role(model, material_of(model, 0), BERTH_ROLE_BASE_COLOR),
                        "skin.png");
}

static void fbx_axes_units_and_embedded_image(void **state) {
    (void)state;
    asset *model = model_open(model_write("a.fbx", fbx));
    assert_box(model_bounds(model), {0, 0, -5.08F}, {2.54F, 7.62F, 0});
    assert_string_equal(material_of(model, 0)->name, "Paint");
    assert_string_equal(image_in_role(model, material_of(model, 0), BERTH_ROLE_BASE_COLOR),
                        "dot.png");
    assert_int_equal(model->images.items[0].header.width, 1);
}

static void bad_files(void **state) {
    (void)state;
    model_refused(model_write("a.ply", PLY("", 2000000000, "3 0 1 2")), BERTH_ERROR_CORRUPT,
                  "fewer than the 2000000000 records");
    model_refused(model_write("a.ply", PLY("", 5, "")), BERTH_ERROR_CORRUPT, "truncated");
    static const char binary[] =
        "ply\nformat binary_big_endian 1.0\nelement vertex 3\nproperty uchar x\n"
        "property uchar y\nproperty uchar z\nelement face 1\nproperty list ushort uchar vertex_indices\n"
        "end_header\n\0\0\0\1\0\0\0\1\0\0\3\0\1\2";
    assert_int_equal(
        model_open(model_write_bytes("a.ply", binary, sizeof binary - 1))->counts.triangles, 1);
    model_refused(model_write_bytes("a.ply", binary, sizeof binary - 2), BERTH_ERROR_CORRUPT,
                  "truncated");
    size_t whole_facets = (size_t)(strstr(stl, "endsolid") - stl);
    assert_int_equal(model_open(model_write_bytes("a.stl", stl, whole_facets))->accuracy,
                     BERTH_ACCURACY_INCOMPLETE);
    model_refused(model_write("a.ply", PLY("", 5, "3 0 1 9")), BERTH_ERROR_CORRUPT,
                  "uses point 9 of 5");
    model_refused(model_write("a.ply", "ply\nformat ascii 1.0\nelement"), BERTH_ERROR_CORRUPT,
                  "header has no end");
    model_refused(model_write("a.ply", "ply\nformat ascii 1.0\nelement vertex 0\nend_header=\n"),
                  BERTH_ERROR_CORRUPT, "header has no end");
    model_refused(model_write("a.fbx", "; FBX 7.4.0\nObjects: {"), BERTH_ERROR_CORRUPT,
                  "Assimp cannot read it");
}

// Counts how often the model is opened.
static void *open_counted(void *opens, const char *path, uint64_t *size) {
    *size = sizeof stl - 1;
    return strcmp(path, "a.stl") == 0 ? (atomic_fetch_add((atomic_int *)opens, 1), opens) : NULL;
}

static bool read_counted(void *opens, void *file, uint64_t offset, void *bytes, size_t size) {
    (void)opens, (void)file;
    memcpy(bytes, stl + offset, size);
    return true;
}

static void close_counted(void *opens, void *file) {
    (void)opens, (void)file;
}

static void decode_once(void *model) {
    berth_error error;
    drain_expect(drain_all_buffers(model, &error), "the mesh is decoded");
}

static void decode_and_trim(void *model) {
    for (int i = 0; i < 20; i++) {
        decode_once(model);
        asset_trim(model);
    }
}

static void on_four_threads(void (*run)(void *), asset *model) {
    os_thread threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        require(os_thread_start(&threads[i], run, model));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        os_thread_join(&threads[i]);
}

static void a_trimmed_copy_is_rebuilt_once(void **state) {
    (void)state;
    atomic_int opens = 0;
    berth_error error;
    berth_files *files = berth_files_create(NULL, &error);
    berth_mount_desc mount = {.file_system = {open_counted, read_counted, close_counted},
                              .user = &opens};
    require_ok(files && berth_files_mount(files, &mount, &error).id, error);
    source *file = files_find(files, "a.stl", &error);
    asset *model = file ? asset_open(files, file, &(asset_options){ASSET_PLACED}, &error) : NULL;
    require_ok(model, error);

    opens = 0;
    decode_once(model);
    assert_int_equal(opens, 0);
    asset_trim(model);
    decode_once(model);
    int one_parse = atomic_exchange(&opens, 0);
    assert_true(one_parse > 0);
    asset_trim(model);
    on_four_threads(decode_once, model);
    assert_int_equal(opens, one_parse);
    on_four_threads(decode_and_trim, model);
    asset_close(model);
    source_release(file);
    berth_files_destroy(files);
}

// No byte is altered past the first, since Assimp 5.2 leaks on a damaged STL and crashes on some
// FBX.
static void failed_allocations_and_reads(void **state) {
    (void)state;
    sweep_all(&(sweep){
        .files = {{"a.stl", stl, sizeof stl - 1}}, .process = drain_file, .stride = sizeof stl});
    sweep_all(&(sweep){
        .files = {{"a.fbx", fbx, sizeof fbx - 1}}, .process = drain_file, .stride = sizeof fbx});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MODEL_TEST(the_library_is_loaded_on_first_use),
        MODEL_TEST(ply_with_a_concave_face),
        MODEL_TEST(fbx_axes_units_and_embedded_image),
        MODEL_TEST(bad_files),
        cmocka_unit_test(a_trimmed_copy_is_rebuilt_once),
        cmocka_unit_test(failed_allocations_and_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
