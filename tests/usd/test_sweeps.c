// USD with one thing wrong at a time.
#include "fixtures.h"

#include "source/fixtures.h"
#include "support/drain.h"
#include "support/sweep.h"

#define TEXT(name, text) \
    { name, text, sizeof(text) - 1 }

static void arcs(void **state) {
    (void)state;
    sweep_all(&(sweep){
        .files =
            {TEXT(
                 "a.usda",
                 "#usda 1.0\n(subLayers=[@b.usda@])\nclass'C'{def Plane'c'{}}\n"
                 "def'A'(prepend references=@b.usda@</B/b>(offset=1);variantSets='v';variants={string v='x'})"
                 "{variantSet'v'={'x'(specializes=</C>){}}}\n"
                 "def'I'(instanceable=true;delete payload=</A>;append payload=</A>){}\n"
                 "def PointInstancer'P'(inactiveIds=[1]){rel prototypes=</I>\nint[]protoIndices=[0,0]\n"
                 "point3f[]positions.timeSamples={0:[(1,2,3),(4,5,6)]}}"),
             TEXT("b.usda",
                  "#usda 1.0\nover'B'(variantSets='w';variants={string w='y'})"
                  "{variantSet'w'={'y'{def Xform'b'(inherits=</C>){" MOVED(1, 2, 3) "}}}}")},
        .cancel = drain_cancel(),
        .process = drain_file,
        .fuzzer = "usda"});
}

static void meshes_and_materials(void **state) {
    (void)state;
    encoded png = png_flat(1, 1, 0);
    sweep_all(&(sweep){
        .files =
            {TEXT(
                 "a.usda",
                 "#usda 1.0\ndef Mesh'M'{point3f[]points=[(0,0,0),(2,0,0),(1,1,0),(2,2,0),(0,2,0),(3,3,3)]\n"
                 "int[]faceVertexCounts=[5,3]\nint[]faceVertexIndices=[0,1,2,3,4,0,1,5]\n"
                 "float2[]primvars:st=[(0,1)](interpolation='uniform')\nint[]primvars:st:indices=[0,0]\n"
                 "rel material:binding:collection:c=[</M.collection:c>,</X>]\nrel collection:c:includes=</M/S>\n"
                 "def GeomSubset'S'{int[]indices=[1]\nrel material:binding=</L>}}\n"
                 "def Material'L'{token outputs:surface.connect=<S.outputs:s>\n"
                 "def'S'{asset inputs:normal=@a.png@}}\n"
                 "def'X'(references=@x.mtlx@</MaterialX/Materials/X>){}"),
             TEXT("x.mtlx",
                  "<materialx><a name='S'><input name='b' type='filename' value='a.png'/></a>"
                  "<material name='X'><input name='s' nodename='S'/></material></materialx>"),
             {"a.png", png.bytes, png.size}},
        .cancel = drain_cancel(),
        .process = drain_file,
        .fuzzer = "usda"});
    free(png.bytes);
}

static void crates(void **state) {
    (void)state;
    for (uint8_t minor = 3; minor <= 8; minor += 5) {
        encoded crate = crate_of_strip(minor);
        sweep_all(&(sweep){.files = {{"a.usdc", crate.bytes, crate.size}},
                           .cancel = drain_cancel(),
                           .process = drain_file,
                           .fuzzer = "usdc",
                           .stride = minor == 8 ? 1 : 3});
        free(crate.bytes);
    }
}

static void packages(void **state) {
    (void)state;
    blob inner = make_zip(FILES({"b.usda", "#usda 1.0\ndef Mesh'M'{" TRIANGLE "}"}));
    blob outer = make_zip(FILES({"a.usda", "#usda 1.0\n(subLayers=[@b.usdz@])"},
                                {"b.usdz", inner.bytes, inner.size}));
    sweep_all(&(sweep){.files = {{"a.usdz", outer.bytes, outer.size}},
                       .cancel = drain_cancel(),
                       .process = drain_file,
                       .fuzzer = "usdc"});
    free(inner.bytes);
    free(outer.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(arcs),
                                       cmocka_unit_test(meshes_and_materials),
                                       cmocka_unit_test(crates), cmocka_unit_test(packages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
