// 3MF with one thing wrong at a time.
#include "fixtures.h"
#include "packed.h"
#include "source/fixtures.h"
#include "support/pictures.h"
#include "support/sweep.h"

static void model_part(void **state) {
    (void)state;
    static const char model[] = MODEL(
        PROPERTIES SQUARE(
            "id='1' pid='5'", "",
            "pid='6' p1='0' p2='1'") "<!-- <a> --><object id='2'>"
                                     "<component objectid='1' p:path='/3D/3dmodel.model'/></object>",
        "<item objectid='2' transform='1 0 0 0 1 0 0 0 1 2 3 4'/>");
    sweep_all(&(sweep){.files = {{"a.model", model, sizeof model - 1}},
                       .cancel = drain_cancel(),
                       .process = drain_as_3mf,
                       .fuzzer = "3mf"});
}

static void package(void **state) {
    (void)state;
    encoded png = png_flat(1, 1, 0);
    blob zip = make_zip(
        FILES({"_rels/.rels", "<Relationship Target='/a' Type='/3dmodel'/>"},
              {"a", MODEL(PROPERTIES SQUARE("id='1' pid='8'", "", ""), "<item objectid='1'/>"),
               .deflated = true},
              {"3D/Textures/a b.png", png.bytes, png.size}));
    sweep_all(&(sweep){.files = {{"a.3mf", zip.bytes, zip.size}},
                       .cancel = drain_cancel(),
                       .process = drain_file});
    free(zip.bytes);
    free(png.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(model_part), cmocka_unit_test(package)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
