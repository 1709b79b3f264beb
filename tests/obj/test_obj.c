// OBJ and MTL, and the polygon and number code that it shares with other formats.
#include "base/arith.h"
#include "import/number.h"
#include "support/model.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

typedef struct text {
    FILE *stream;
    char *bytes;
    size_t size;
} text;

static void start_text(text *file) {
    file->stream = open_memstream(&file->bytes, &file->size);
    require(file->stream);
}

static const char *finish_text(text *file) {
    fclose(file->stream);
    const char *path = model_write("made.obj", file->bytes);
    free(file->bytes);
    return path;
}

static void numbers_agree_with_strtod(void **state) {
    (void)state;
    rng random = {1};
    for (int i = 0; i < 20000; i++) {
        char written[64];
        double value =
            rng_between(&random, -1, 1) * pow(10, (double)rng_below(&random, 40) - 20) / 3;
        snprintf(written, sizeof written, i % 2 ? "%.*e" : "%.*f", (int)rng_below(&random, 22),
                 value);
        double ours, theirs = strtod(written, NULL);
        assert_ptr_equal(number_parse(written, &ours), written + strlen(written));
        assert_true(fabs(ours - theirs) <= fabs(theirs) * 1e-15);
    }
    double number;
    assert_string_equal(number_parse("-2e+x", &number), "e+x");
    assert_null(number_parse("-.", &number));
    assert_non_null(number_parse("1e99999999999999999999", &number));
    assert_true(isinf(number) && number_to_float(number) == 0);
}

// Star-shaped outlines are simple, and dented at about every other corner.
static void concave_polygons_keep_their_area(void **state) {
    (void)state;
    rng random = {2};
    text file;
    start_text(&file);
    double areas[120];
    for (size_t n = 0; n < COUNT_OF(areas); n++) {
        int count = 4 + (int)rng_below(&random, n % 8 ? 8 : 300), axis = (int)n % 3;
        double turn = (n % 2 ? 2 : -2) * M_PI / count, radii[304];
        areas[n] = 0;
        fprintf(file.stream, "o %zu\n", n);
        for (int i = 0; i < count; i++) {
            double point[3] = {0};
            radii[i] = rng_between(&random, 0.05F, 1);
            point[(axis + 1) % 3] = radii[i] * cos(turn * i);
            point[(axis + 2) % 3] = radii[i] * sin(turn * i);
            fprintf(file.stream, "v %.8f %.8f %.8f\n", point[0], point[1], point[2]);
        }
        fputs("f", file.stream);
        for (int i = 0; i < count; i++) {
            fprintf(file.stream, " %d", i - count);
            areas[n] += radii[i] * radii[(i + 1) % count] * sin(turn) / 2;
        }
        fputs("\n", file.stream);
    }
    asset *model = model_open(finish_text(&file));
    for (uint32_t n = 0; n < COUNT_OF(areas); n++) {
        model_mesh mesh = model_decode(model, n);
        double facing[3];
        assert_near(model_area(&mesh, facing), fabs(areas[n]));
        assert_near(facing[n % 3], areas[n]);
    }
}

static void a_polygon_with_a_hole(void **state) {
    (void)state;
    asset *model =
        model_open(model_write("a.obj", "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\n"
                                        "v 2 2 0\nv 2 1 0\nf 1 2 3 4 1 5 6 7 8 5"));
    model_mesh mesh = model_decode(model, 0);
    assert_near(model_area(&mesh, (double[3]){0}), 8);
}

static void every_spelling_gives_the_same_mesh(void **state) {
    (void)state;
    static const char *const spellings[] = {
        SQUARE "vt 0 0\nvt 1 0.25\nvn 0 0 1\nf 1/1/1 2/2/1 3/2/1 4/1/1\n",
        ("\xef\xbb\xbfv 0 0 0\r\n# C:\\models\\\r\n\tv\t1. +0 -0 1\r\n\r\nv 1e0 \\\r\n 1 0 # top\r\nv 0 1 -1.#IND00\r\n"
         "vt 0\r\nvt 1 .25 0\r\nvn 0 0 1\r\ns off\r\nf -4/-2/-1 -3/-1/-1 \\\r\n-2/2/1 4/1/1 # last"),
        "f 1/1/1 2/2/1 3/2/1 4/1/1\rv 0 0 0\rv 1 0 0\rv 1 1 0\rv 0 1 0\rvt 0 0\rvt 1 0.25\rvn 0 0 1\r",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        asset *model = model_open(model_write(i ? "a.OBJ" : "unnamed", spellings[i]));
        assert_memory_equal(&model->counts, (&(asset_counts){1, 1, 4, 2, 0}), sizeof model->counts);
        assert_box(model_bounds(model), {0, 0, 0}, {1, 1, 0});
        model_mesh mesh = model_decode(model, 0);
        require(mesh.uvs && mesh.normals && !mesh.colors);
        assert_memory_equal(mesh.uvs, ((float[]){0, 1, 1, 0.75F, 1, 0.75F, 0, 1}),
                            8 * sizeof(float));
        assert_near(mesh.normals[11], 1);
    }
}

static void lines_points_and_colours(void **state) {
    (void)state;
    asset *model = model_open(model_write(
        "a.obj", SQUARE "v 2 2 2 255 0 51\nl 1 2 3\np 4 5\nf 1 2 3\nl 1 4\nf 1 2\nsurf 0 1"));
    static const uint32_t expected[][2] = {
        {BERTH_TOPOLOGY_LINES, 6}, {BERTH_TOPOLOGY_POINTS, 2}, {BERTH_TOPOLOGY_TRIANGLES, 3}};
    for (uint32_t i = 0; i < 3; i++) {
        assert_int_equal(model->meshes.items[i].topology, expected[i][0]);
        assert_int_equal(model_decode(model, i).index_count, expected[i][1]);
    }
    assert_memory_equal(model_decode(model, 1).colors, ((float[]){1, 1, 1, 1, 1, 0, 0.2F, 1}),
                        8 * sizeof(float));
    assert_true(model->counts.triangles == 1 && has_warning(model, "free-form"));
    assert_int_equal(model_decode(model_open(model_write("cloud.obj", SQUARE)), 0).vertex_count, 4);
}

static void bad_files(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {SQUARE "f 1 2 5", "uses vertex 5, but the last is 4"},
        {SQUARE "vt 0 0\nf 1/1 2/2 3/1", "uses texture coordinate 2, but the last is 1"},
        {SQUARE "f 1 2 -5", "line 5: a corner"},
        {SQUARE "\nf 0 1 2", "line 6: a corner"},
        {SQUARE "f 1 2 99999999999999999999", "line 5: a corner"},
        {"v 0.5,1.5,2.5\n", "line 1: a vertex needs three numbers"},
        {"# nothing\n", "no vertices"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        model_refused(model_write("bad.obj", cases[i][0]), BERTH_ERROR_CORRUPT, cases[i][1]);
    model_refused(model_write_bytes("wide.obj", "\xff\xfev\0 \0", 6), BERTH_ERROR_UNSUPPORTED,
                  "UTF-16");
}

static void materials(void **state) {
    (void)state;
    model_write_png("maps/bark and leaf.png", 4);
    model_write_png("maps/n.png", 2);
    model_write(
        "my looks.mtl",
        "newmtl unused\nmap_Kd gone.png\n"
        "newmtl old tree\r\n Kd 0 0 0\r\n map_Kd -s 2 4 -o 0.5 0.25 0 -clamp on maps\\bark and leaf.png \r\n"
        " map_d \"maps/bark and leaf.png\"\r\n NORM -bm 1 maps/n.png\r\n");
    model_write("b.mtl", "newmtl glass\nKd 0.25\nd 0.5\nTr 0.9\nNs 30\nPm 1\nmap_Ke maps/n.png");
    asset *model =
        model_open(model_write("a.obj", "mtllib my looks.mtl\nmtllib b.mtl gone.mtl\n" SQUARE
                                        "usemtl old tree\nf 1 2 3\nusemtl glass\nf 1 3 4\n"
                                        "usemtl old tree\nf 1 2 4\nusemtl none\nf 2 3 4"));
    assert_memory_equal(&model->counts, (&(asset_counts){3, 3, 4, 4, 3}), sizeof model->counts);
    assert_int_equal(model_decode(model, 0).index_count, 6);
    assert_int_equal(model->images.count, 2);
    assert_true(model->accuracy == BERTH_ACCURACY_INCOMPLETE &&
                has_warning(model, "left out: gone.mtl"));
    assert_true(has_warning(model, "no library defines the material 'none'"));

    const berth_material *tree = material_of(model, 0), *glass = material_of(model, 1);
    assert_string_equal(image_in_role(model, tree, BERTH_ROLE_BASE_COLOR),
                        "maps/bark and leaf.png");
    assert_string_equal(image_in_role(model, tree, BERTH_ROLE_NORMAL), "maps/n.png");
    assert_true(tree->alpha == BERTH_ALPHA_MASK && tree->base_color[0] == 1 &&
                tree->binding_count == 2);
    assert_int_equal(model->textures.items[glass->bindings[0].texture].usage,
                     BERTH_USAGE_OPAQUE_COLOR);
    assert_int_equal(tree->bindings[0].wrap_v, BERTH_WRAP_CLAMP);
    assert_memory_equal(tree->bindings[0].uv_transform, ((float[]){2, 0, 0.5F, 0, 4, -3.25F}),
                        6 * sizeof(float));
    assert_memory_equal(glass->base_color, ((float[]){0.25F, 0.25F, 0.25F, 0.5F}),
                        4 * sizeof(float));
    assert_true(glass->alpha == BERTH_ALPHA_BLEND && glass->metallic == 1 &&
                glass->roughness == 0.5F);
}

// Vertex n is at (n, n % 7, 0), and faces take vertices from all over the file.
static const char *write_scattered(uint32_t vertices, double areas[4]) {
    rng random = {3};
    text file;
    start_text(&file);
    for (uint32_t n = 1; n <= vertices; n++) {
        fprintf(file.stream, "v %u %u 0\n", n, n % 7);
        if (n % 100)
            continue;
        uint32_t group = rng_below(&random, 4), a = 1 + rng_below(&random, n),
                 b = n - rng_below(&random, 9);
        fprintf(file.stream, "g %u\nf %u %u -1\n", n <= 400 ? group = n / 100 - 1 : group, a, b);
        areas[group] += fabs(((double)b - a) * ((double)(n % 7) - a % 7) -
                             ((double)(b % 7) - a % 7) * ((double)n - a)) /
                        2;
    }
    return finish_text(&file);
}

static void meshes_are_decoded_by_range(void **state) {
    (void)state;
    double areas[4] = {0};
    asset *model = model_open(write_scattered(30000, areas));
    for (uint32_t group = 0; group < 4; group++) {
        model_mesh mesh = model_decode(model, group);
        assert_true(model_area(&mesh, (double[3]){0}) == areas[group]);
    }
}

static void a_small_mesh_may_use_vertices_from_both_ends(void **state) {
    (void)state;
    text file;
    start_text(&file);
    for (uint32_t n = 1; n <= 5000; n++)
        fprintf(file.stream, "v %u %u 0\nvt %u 0\n", n, n % 7, n);
    fputs("f 5000/5000 1/1 2500/2500\nf 1/1 5000/5000 9\n", file.stream);
    model_mesh mesh = model_decode(model_open(finish_text(&file)), 0);
    static const float across[] = {5000, 1, 2500, 1, 5000, 9};
    assert_int_equal(mesh.index_count, COUNT_OF(across));
    for (size_t i = 0; i < COUNT_OF(across); i++) {
        assert_near(mesh.positions[3 * (size_t)mesh.indices[i]], across[i]);
        assert_near(mesh.uvs[2 * (size_t)mesh.indices[i]], i < 5 ? across[i] : 0);
    }
}

static void profiling_holds_no_more_for_a_larger_file(void **state) {
    (void)state;
    size_t peaks[2];
    for (int i = 0; i < 2; i++) {
        const char *path = write_scattered(i ? 200000 : 20000, (double[4]){0});
        size_t before = model_allocator()->live_bytes;
        model_allocator()->peak_bytes = before;
        berth_error error;
        require_ok(model_try(path, (asset_options){ASSET_COSTED}, &error), error);
        peaks[i] = model_allocator()->peak_bytes - before;
    }
    assert_in_range(peaks[1], 1, peaks[0] + 256);
}

static void decimal_commas(void **state) {
    (void)state;
    model_write("a.mtl", "newmtl m\nKd 0,25 1 1\n");
    asset *model = model_open(model_write(
        "a.obj",
        "mtllib a.mtl\nusemtl m\nv -0,5 0 0,0\nv 1,5e1 0 0\nv 0.5, 2, 0\nvt 0,75 0\nf 1/1 2/1 3/1\n"));
    require(has_warning(model, "commas"));
    assert_box(model_bounds(model), {-0.5F, 0, 0}, {15, 2, 0});
    assert_near(model_decode(model, 0).uvs[0], 0.75);
    assert_near(material_of(model, 0)->base_color[0], 0.25);
}

static void a_comment_may_follow_a_path(void **state) {
    (void)state;
    model_write_png("v1.0 #2.png", 2);
    model_write("a #1.mtl", "newmtl Material #25\nmap_Kd \"v1.0 #2.png\"\t#the skin.png\n");
    asset *model = model_open(model_write(
        "a.obj",
        "mtllib a #1.mtl # materials\nusemtl Material #25\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
    assert_int_equal(model->warnings.count, 0);
    assert_string_equal(image_in_role(model, material_of(model, 0), BERTH_ROLE_BASE_COLOR),
                        "v1.0 #2.png");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MODEL_TEST(decimal_commas),
        MODEL_TEST(a_comment_may_follow_a_path),
        cmocka_unit_test(numbers_agree_with_strtod),
        MODEL_TEST(concave_polygons_keep_their_area),
        MODEL_TEST(a_polygon_with_a_hole),
        MODEL_TEST(every_spelling_gives_the_same_mesh),
        MODEL_TEST(lines_points_and_colours),
        MODEL_TEST(bad_files),
        MODEL_TEST(materials),
        MODEL_TEST(meshes_are_decoded_by_range),
        MODEL_TEST(a_small_mesh_may_use_vertices_from_both_ends),
        MODEL_TEST(profiling_holds_no_more_for_a_larger_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
