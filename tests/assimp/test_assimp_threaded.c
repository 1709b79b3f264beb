// The formats that go through Assimp.
#include "fixtures.h"
#include "os/thread.h"
#include "support/drain.h"
#include "support/model.h"

#include <dirent.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void a_concave_face_is_cut_up_and_exact(void **state) {
    (void)state;
    asset *model = model_open(model_write("a.OFF", off));
    assert_string_equal(model->format, "off");
    assert_int_equal(model->accuracy, BERTH_ACCURACY_EXACT);
    model_mesh mesh = model_decode(model, 0);
    assert_near(model_area(&mesh, (double[3]){0}), 3);
}

static void collada_units_and_placements(void **state) {
    (void)state;
    asset *model = model_open(model_write("a.dae", collada));
    assert_int_equal(model->counts.meshes, 1);
    assert_int_equal(model->counts.instances, 2);
    assert_box(model_bounds(model), {0, 0, 0}, {1, 1, 3});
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

// Versions of Assimp apply neither, one or both, and a rotation may look like neither.
static void fbx_axes_and_unit_apply_once(void **state) {
    (void)state;
    static const struct {
        int right, up, front, front_sign;
        double centimetres;
        berth_box bounds;
    } cases[] = {
        {0, 1, 2, 1, 1, {{0, 0, 0}, {1, 2, 3}}},
        {0, 1, 2, 1, 100, {{0, 0, 0}, {100, 200, 300}}},
        {0, 2, 1, -1, 1, {{0, 0, -2}, {1, 3, 0}}},
        {0, 2, 1, -1, 100, {{0, 0, -200}, {100, 300, 0}}},
        {2, 0, 1, 1, 10, {{0, 0, 0}, {30, 10, 20}}},
        {0, 1, 2, -1, 50, {{0, 0, -150}, {50, 100, 0}}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[sizeof fbx + 256];
        snprintf(
            text, sizeof text,
            "%.*sP: \"CoordAxis\", \"int\", \"\", \"\",%d\nP: \"UpAxis\", \"int\", \"\", \"\",%d\n"
            "P: \"FrontAxis\", \"int\", \"\", \"\",%d\n"
            "P: \"FrontAxisSign\", \"int\", \"\", \"\",%d\n"
            "P: \"UnitScaleFactor\", \"double\", \"\", \"\",%g\n}\n}\n%s",
            (int)(strstr(fbx, "P: ") - fbx), fbx, cases[i].right, cases[i].up, cases[i].front,
            cases[i].front_sign, cases[i].centimetres, strstr(fbx, "Objects:"));
        require(box_is_near(model_bounds(model_open(model_write("a.fbx", text))), cases[i].bounds));
    }
}

static void fbx_specular_color_of_maya_is_color(void **state) {
    (void)state;
    char text[sizeof fbx + 32];
    const char *slot = strstr(fbx, "DiffuseColor");
    snprintf(text, sizeof text, "%.*sMaya|specularColor%s", (int)(slot - fbx), fbx,
             strchr(slot, '"'));
    asset *model = model_open(model_write("a.fbx", text));
    if (!model->textures.count)
        skip(); // Assimp 5.2 drops such a texture
    assert_int_equal(model->textures.items[0].usage, BERTH_USAGE_COLOR);
}

// `text` with its first `old` replaced.
static const char *write_changed(const char *name, const char *text, const char *old,
                                 const char *new) {
    char changed[2048];
    const char *at = strstr(text, old);
    require(at && (size_t)snprintf(changed, sizeof changed, "%.*s%s%s", (int)(at - text), text, new,
                                   at + strlen(old)) < sizeof changed);
    return model_write(name, changed);
}

static void a_rig_without_meshes_is_an_asset(void **state) {
    (void)state;
    const char *paths[] = {
        model_write("a.fbx",
                    "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
                    "Objects: {\nModel: 2, \"Model::Hip\", \"LimbNode\" {\nVersion: 232\n}\n}\n"
                    "Connections: {\nC: \"OO\",2,0\n}\n"),
        model_write(
            "a.dae",
            "<COLLADA version='1.4.1'><library_visual_scenes><visual_scene id='s'>"
            "<node type='JOINT'><node type='JOINT'><translate>0 1 0</translate></node></node>"
            "</visual_scene></library_visual_scenes><scene>"
            "<instance_visual_scene url='#s'/></scene></COLLADA>")};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        asset *model = model_open(paths[i]);
        require(!model->counts.meshes && model->accuracy == BERTH_ACCURACY_EXACT);
        require(has_warning(model, "only nodes or animation"));
    }
}

static void a_collada_color_may_start_with_blanks(void **state) {
    (void)state;
    asset *model = model_open(write_changed(
        "a.dae", collada, "<library_geometries>",
        "<library_effects><effect id='e'><profile_COMMON><technique sid='c'><blinn><diffuse>"
        "<color sid='d'>\r\n\t 0.25 0.5 0.5 1 </color></diffuse></blinn></technique></profile_COMMON>"
        "</effect></library_effects><library_materials><material id='m'><instance_effect url='#e'/>"
        "</material></library_materials><library_geometries>"));
    assert_near(material_of(model, 0)->base_color[0], 0.25);
}

static void what_assimp_lacks_is_not_called_damage(void **state) {
    (void)state;
    model_refused(write_changed("a.fbx", fbx, "7.4.0", "6.1.0"), BERTH_ERROR_UNSUPPORTED,
                  "FBX 6.1 is older than Assimp reads: export it again");
    static const char binary[64] = "Kaydara FBX Binary  \0\x1a\0\xd4\x17";
    model_refused(model_write_bytes("a.fbx", binary, sizeof binary), BERTH_ERROR_UNSUPPORTED,
                  "FBX 6.1");
    model_refused(write_changed("a.fbx", fbx, "7400", "6100"), BERTH_ERROR_UNSUPPORTED,
                  "export it as glTF");
    model_refused(model_write("a.blend", "\x28\xb5\x2f\xfd, as zstd starts"),
                  BERTH_ERROR_UNSUPPORTED, "export it as glTF");
}

static void bad_files(void **state) {
    (void)state;
    model_refused(model_write("a.fbx", "; FBX 7.4.0\nObjects: {"), BERTH_ERROR_CORRUPT,
                  "Assimp cannot read it");
}

static void a_file_past_the_memory_is_refused(void **state) {
    (void)state;
    const char *huge = model_write("huge.off", off);
    require(truncate(huge, (off_t)1 << 40) == 0);
    model_refused(huge, BERTH_ERROR_CANNOT_FIT, "is parsed whole, which would take about");
    model_refused(model_write("a.off", "OFF\n100000000 1 0\n0 0 0\n"), BERTH_ERROR_LIMIT,
                  "Assimp needs over 256 MiB");
}

// Assimp 5.2 never returns from this file, and a version that mends that refuses it.
static void a_runaway_is_an_error(void **state) {
    (void)state;
    berth_error error;
    const char *path = model_write("a.smd", "version 1\nnodes\n0 \"cut short");
    assert_null(model_try(path, (asset_options){ASSET_PLACED}, &error));
    if (error.code != BERTH_ERROR_CORRUPT || !strstr(error.message, "cannot read it"))
        assert_error(&error, BERTH_ERROR_LIMIT, "a.smd: Assimp took more than 16 ms for each KiB");
}

static void raise_soon(void *flag) {
    usleep(100000);
    *(cancel_flag *)flag = true;
}

// With this limit, only being killed ends it.
static void a_cancelled_runaway_is_killed(void **state) {
    (void)state;
    berth_error error;
    berth_files_desc desc = {.host.limits.assimp_ms_per_kib = UINT32_MAX, .unconfined = true};
    berth_files *files = berth_files_create(&desc, &error);
    source *file =
        files ? files_find(files, model_write("a.smd", "version 1\nnodes\n0 \"cut short"), &error)
              : NULL;
    require_ok(file, error);
    for (int round = 0; round < 3; round++) {
        cancel_flag flag = false;
        os_thread raiser;
        require(os_thread_start(&raiser, raise_soon, &flag));
        assert_null(import_asset(files, file, &(asset_options){.cancel = &flag}, &error));
        os_thread_join(&raiser);
        if (error.code != BERTH_ERROR_CORRUPT || !strstr(error.message, "cannot read it"))
            assert_error(&error, BERTH_ERROR_CANCELLED, "a.smd: cancelled");
    }
    source_release(file);
    berth_files_destroy(files);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

// A strip of triangles, of which the one at `i` has its first corner at x = i.
static const char *write_long_strip(uint32_t facets) {
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    require(file);
    fprintf(file, "OFF\n%u %u 0\n", facets + 2, facets);
    for (uint32_t i = 0; i < facets + 2; i++)
        fprintf(file, "%u %u 0\n", i, i % 2);
    for (uint32_t i = 0; i < facets; i++)
        fprintf(file, "3 %u %u %u\n", i, i + 1, i + 2);
    require(fclose(file) == 0);
    const char *path = model_write_bytes("long.off", text, size);
    free(text);
    return path;
}

static int next_descriptor(void) {
    int next = dup(STDIN_FILENO);
    close(next);
    return next;
}

static void decode_all(void *model) {
    berth_error error;
    drain_expect(drain_all_buffers(model, &error), "the mesh is decoded");
}

static void on_four_threads(void (*run)(void *), void *argument) {
    os_thread threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        require(os_thread_start(&threads[i], run, argument));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        os_thread_join(&threads[i]);
}

static void an_open_scene_holds_no_geometry_descriptor_or_process(void **state) {
    (void)state;
    const uint32_t facets = 100000;
    const char *path = write_long_strip(facets);
    int descriptor = next_descriptor();
    berth_error error;
    asset *model = model_try(path, (asset_options){ASSET_PLACED}, &error);
    require_ok(model, error);
    assert_in_range(model_allocator()->live_bytes, 1, 16 * BERTH_KIB);
    assert_in_range(model_allocator()->peak_bytes, 1, 256 * BERTH_KIB);
    assert_int_equal(next_descriptor(), descriptor);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);

    require(unlink(path) == 0);
    model_mesh mesh = model_decode(model, 0);
    assert_int_equal(mesh.index_count, facets * 3);
    for (size_t i = 0; i < facets; i++)
        assert_near(mesh.positions[(size_t)mesh.indices[i * 3] * 3], i);
    on_four_threads(decode_all, model);
}

static void open_a_few(void *files) {
    berth_error error;
    for (int i = 0; i < 5; i++)
        drain_expect(drain_file(files, "a.fbx", NULL, &error), error.message);
}

static void a_host_may_ignore_its_children_and_parse_on_many_threads(void **state) {
    (void)state;
    berth_error error;
    berth_files *files = berth_files_create(NULL, &error);
    berth_mount_desc mount = {.at = "a.fbx", .bytes = fbx, .size = sizeof fbx - 1};
    require_ok(files && berth_files_mount(files, &mount, &error).id, error);
    signal(SIGCHLD, SIG_IGN);
    on_four_threads(open_a_few, files);
    signal(SIGCHLD, SIG_DFL);
    berth_files_destroy(files);
}

// The one child of this process, or 0.
static pid_t only_child(void) {
    DIR *all = opendir("/proc");
    require(all);
    pid_t found = 0;
    for (const struct dirent *entry; (entry = readdir(all));) {
        pid_t number = (pid_t)strtol(entry->d_name, NULL, 10);
        siginfo_t ignored;
        if (number > 0 && waitid(P_PID, (id_t)number, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0) {
            require(!found);
            found = number;
        }
    }
    closedir(all);
    return found;
}

static void open_the_triangle(void *path) {
    berth_error error;
    asset *model = model_try(path, (asset_options){ASSET_PLACED}, &error);
    drain_expect(model && model->counts.triangles == 1, "it has its triangle");
}

static void one_launcher_outlasts_bad_files_threads_and_forks(void **state) {
    (void)state;
    char *good = (char *)model_write("a.fbx", fbx);
    open_the_triangle(good);
    assert_int_equal(only_child(), 0);
    os_thread starter;
    require(os_thread_start(&starter, open_the_triangle, good));
    os_thread_join(&starter);
    pid_t launcher = only_child();
    require(launcher);

    model_refused(model_write("b.fbx", "; FBX 7.4.0\nObjects: {"), BERTH_ERROR_CORRUPT,
                  "cannot read");
    a_runaway_is_an_error(NULL);
    open_the_triangle(good);
    assert_int_equal(only_child(), launcher);

    pid_t copy = fork();
    if (!copy) {
        open_the_triangle(good);
        _Exit(model_teardown(NULL));
    }
    int status;
    require(waitpid(copy, &status, 0) == copy && status == 0);
    open_the_triangle(good);
    assert_int_equal(only_child(), launcher);

    siginfo_t ending;
    require(kill(launcher, SIGKILL) == 0 &&
            waitid(P_PID, (id_t)launcher, &ending, WEXITED | WNOWAIT) == 0);
    open_the_triangle(good);
    require(only_child() && only_child() != launcher);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MODEL_TEST(a_concave_face_is_cut_up_and_exact),
        MODEL_TEST(collada_units_and_placements),
        MODEL_TEST(fbx_axes_units_and_embedded_image),
        MODEL_TEST(fbx_axes_and_unit_apply_once),
        MODEL_TEST(fbx_specular_color_of_maya_is_color),
        MODEL_TEST(a_rig_without_meshes_is_an_asset),
        MODEL_TEST(a_collada_color_may_start_with_blanks),
        MODEL_TEST(what_assimp_lacks_is_not_called_damage),
        MODEL_TEST(bad_files),
        MODEL_TEST(a_file_past_the_memory_is_refused),
        MODEL_TEST(a_runaway_is_an_error),
        MODEL_TEST(one_launcher_outlasts_bad_files_threads_and_forks),
        MODEL_TEST(a_cancelled_runaway_is_killed),
        MODEL_TEST(an_open_scene_holds_no_geometry_descriptor_or_process),
        cmocka_unit_test(a_host_may_ignore_its_children_and_parse_on_many_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
