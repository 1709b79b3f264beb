# A host of berth that needs no test library, so that any toolchain can build it.
cmake_minimum_required(VERSION 3.21)
project(portable C)

add_subdirectory(../.. berth EXCLUDE_FROM_ALL)
foreach(kind shared static)
  add_executable(portable_${kind} portable.c)
  target_link_libraries(portable_${kind} PRIVATE berth::${kind})
endforeach()
