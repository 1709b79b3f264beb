# A host of berth that needs no test library, so that any toolchain can build it.
cmake_minimum_required(VERSION 3.21)
project(portable C)

# This machine's Assimp headers, away from its other ones.
find_path(assimp_headers assimp/scene.h NO_CMAKE_FIND_ROOT_PATH PATHS /usr/include REQUIRED)
file(COPY ${assimp_headers}/assimp DESTINATION headers)
add_library(assimp_stand_in STATIC assimp_stand_in.c)
target_include_directories(assimp_stand_in SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/headers)
add_library(PkgConfig::assimp ALIAS assimp_stand_in)

add_subdirectory(../.. berth EXCLUDE_FROM_ALL)
foreach(kind shared static)
  add_executable(portable_${kind} portable.c)
  target_link_libraries(portable_${kind} PRIVATE berth::${kind})
endforeach()
add_executable(load_models load_models.c)
target_link_libraries(load_models PRIVATE berth::static)
