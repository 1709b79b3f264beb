# run.sh runs each program bench_<name> that is added here, or the script <name>.sh or <name>.py if
# there is one. Benchmarks use the public API only, but for blocks/ and the choice of AVX2.

add_library(bench_support STATIC support/bench.c support/slow_storage.c)
target_include_directories(bench_support PUBLIC .)
target_compile_definitions(bench_support PUBLIC _GNU_SOURCE)
target_link_libraries(bench_support PUBLIC berth Threads::Threads m)

# berth_bench(NAME SOURCE... [MODULES PKG_CONFIG_MODULE...])
function(berth_bench name)
  cmake_parse_arguments(PARSE_ARGV 1 bench "" "" MODULES)
  add_executable(bench_${name} ${bench_UNPARSED_ARGUMENTS})
  target_link_libraries(bench_${name} PRIVATE bench_support)
  foreach(module ${bench_MODULES})
    berth_find(${module})
    target_link_libraries(bench_${name} PRIVATE PkgConfig::${module})
  endforeach()
endfunction()

find_path(BERTH_STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
add_subdirectory(blocks)
add_subdirectory(context)
berth_bench(image image/main.c image/peers.c image/stb_image.c MODULES libjpeg libpng libwebp spng)
target_include_directories(bench_image SYSTEM PRIVATE ${BERTH_STB_INCLUDE_DIR})
# The same without AVX-512, for image.py.
add_executable(image_avx2 image/main.c image/peers.c image/stb_image.c support/bench.c
               support/without_avx512.c)
target_compile_definitions(image_avx2 PRIVATE _GNU_SOURCE)
target_include_directories(image_avx2 PRIVATE .)
target_include_directories(image_avx2 SYSTEM PRIVATE ${BERTH_STB_INCLUDE_DIR})
target_link_options(image_avx2 PRIVATE LINKER:--wrap=kernels_choose)
target_link_libraries(image_avx2 PRIVATE berth_objects PkgConfig::libjpeg PkgConfig::libpng
                      PkgConfig::libwebp PkgConfig::spng m)
berth_bench(gallery gallery/main.c)
berth_bench(basis basis/main.c)
berth_bench(gltf gltf/main.c gltf/tinygltf.cc MODULES tinygltf yajl)
# Debian's Draco exports a copy of tinygltf with another layout, so the real one must come first.
target_link_options(bench_gltf PRIVATE LINKER:--push-state,--no-as-needed,-ltinygltf,--pop-state)
berth_bench(vulkan_load vulkan_load.c plain_loader.c MODULES stb)
target_link_libraries(bench_vulkan_load PRIVATE berth_cli_gpu)
berth_bench(detail detail/main.c detail/scan.c MODULES libpng)
target_link_libraries(bench_detail PRIVATE ${BERTH_MESHOPT_LIBRARY})
berth_bench(fit halve.c)
berth_bench(cooked cooked/main.c)
berth_bench(models models/main.c)
berth_bench(closing models/closing.c)
berth_bench(mounts mounts.c)
berth_bench(storage storage.c)
