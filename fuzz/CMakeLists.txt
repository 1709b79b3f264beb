# Every fuzz_<name>.c is a libFuzzer target. Its seeds are the fixtures of the sweeps that name it,
# and <name>.dict, if there is one, is its dictionary.

add_library(fuzz_support STATIC support.c)
target_include_directories(fuzz_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_support PUBLIC berth_objects)
add_custom_target(fuzzers)

file(GLOB fuzzers CONFIGURE_DEPENDS fuzz_*.c)
foreach(file ${fuzzers})
  cmake_path(GET file STEM name)
  add_executable(${name} ${file})
  target_link_libraries(${name} PRIVATE fuzz_support)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
