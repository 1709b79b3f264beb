// PLY and STL with one thing wrong at a time.
#include "support/drain.h"
#include "support/pictures.h"
#include "support/sweep.h"

#define SWEEP(kind, text, ...)                                                      \
    sweep_all(&(sweep){.files = {{"a." kind, text, sizeof(text) - 1}, __VA_ARGS__}, \
                       .cancel = drain_cancel(),                                    \
                       .process = drain_file,                                       \
                       .fuzzer = kind})

static void ply(void **state) {
    (void)state;
    static const char polygons[] =
        "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\n"
        "property float s\nproperty float red\nelement face 3\n"
        "property list uchar int vertex_indices\nelement material 1\nproperty float opacity\n"
        "end_header\n0 0 0 1\n2 0 1 0\n1 1 0 9\n2 2 1 1\n0 2 0 1\n5 0 1 2 3 4\n2 0 1 1 4\n.5";
    static const char textured[] =
        "ply\nformat ascii 1.0\ncomment TextureFile a.png\ncomment TextureFile a.png\n"
        "element face 2\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n"
        "property int texnumber\nproperty uchar red\nelement vertex 3\nproperty float x\n"
        "end_header\n3 0 1 2 6 0 0 1 0 1 1 1 9\n4 0 2 1 0 0 0 9\n1\n2\n3\n";
    static const char scan[] =
        "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty float x\n"
        "property uchar y\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n"
        "\n\0\0\0\0\0\0\0\0\1\0\0\0\0\2\3\0\0\0\0\1\0\0\0\2\0\0\0\3\2\0\0\0\1\0\0\0\0\0\0\0";
    static const char strips[] =
        "ply\nformat binary_big_endian 1.0\nelement vertex 3\nproperty char x\n"
        "property list char char a\nelement tristrips 2\nproperty list short char vertex_indices\n"
        "end_header\n\0\0\1\1\7\2\0\0\5\0\1\2\0\xff\0\3\2\1\0";
    encoded png = png_flat(1, 1, 0);
    SWEEP("ply", polygons, {0});
    SWEEP("ply", textured, {"a.png", png.bytes, png.size});
    SWEEP("ply", scan, {0});
    SWEEP("ply", strips, {0});
    free(png.bytes);
}

static void stl(void **state) {
    (void)state;
    static const char text[] =
        "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 1 1 0\n"
        "vertex 0 1 0\nendloop\nendfacet\nendsolid a\nsolid facet normal 0 0 1 vertex 0 0 0 "
        "vertex 1 1 0 vertex 0 1 0 endfacet";
    static const char binary[84 + 2 * 50 + 2] = {'C', 'O',      'L',        'O',        'R',
                                                 '=', [80] = 2, [111] = 63, [127] = 63, [132] = 31};
    SWEEP("stl", text, {0});
    SWEEP("stl", binary, {0});
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ply), cmocka_unit_test(stl)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
