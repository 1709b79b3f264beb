// OBJ and MTL with one thing wrong at a time.
#include "support/drain.h"
#include "support/pictures.h"
#include "support/sweep.h"

static void faces_and_materials(void **state) {
    (void)state;
    static const char model[] =
        "mtllib a.mtl b.mtl\nv 0 0 0 1 0 0\nv 2 0 0\nv 1 1 0\nv 2 2 \\\n0\nv 0 2e0 0\n"
        "vt 0 1\nvt .5 1\nvn 0 0 1\no a\nusemtl m\nf 1/1/1 2/2/1 3/1/1 4/2/1 5//1\n"
        "g b\nl -1 -2 1\np 3\nusemtl n\nf 1 2 6\nv 3 3 3";
    static const char library[] =
        "newmtl m\nKd 1 0 .5\nd .5\nNs 9\nmap_Kd -s 2 2 -clamp on a.png\nmap_d a.png\n";
    encoded png = png_flat(1, 1, 0);
    sweep_all(&(sweep){.files = {{"a.obj", model, sizeof model - 1},
                                 {"a.mtl", library, sizeof library - 1},
                                 {"a.png", png.bytes, png.size}},
                       .cancel = drain_cancel(),
                       .process = drain_file,
                       .fuzzer = "obj"});
    free(png.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(faces_and_materials)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
