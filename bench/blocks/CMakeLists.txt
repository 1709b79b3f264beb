find_library(BERTH_ASTCENC astcenc REQUIRED)
# Without bench_support, which would link the library a second time.
add_executable(bench_blocks main.c loading.c astcenc.cc stb_dxt.c ../support/bench.c
               ../support/without_avx512.c
               ${PROJECT_SOURCE_DIR}/cli/system/egl_context.c
               ${PROJECT_SOURCE_DIR}/cli/system/shared_library.c)
set_target_properties(bench_blocks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
target_compile_definitions(bench_blocks PRIVATE _GNU_SOURCE ASTCENC_DYNAMIC_LIBRARY)
target_include_directories(bench_blocks PRIVATE .. ${PROJECT_SOURCE_DIR}/cli)
target_include_directories(bench_blocks SYSTEM PRIVATE ${BERTH_STB_INCLUDE_DIR})
target_link_options(bench_blocks PRIVATE LINKER:--wrap=kernels_choose)
target_link_libraries(bench_blocks PRIVATE berth_objects ${BERTH_ASTCENC} ${CMAKE_DL_LIBS} m)
