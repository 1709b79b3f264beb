# The library holds nothing of Assimp. It starts the program berth-assimp, which links it.
berth_feature(ASSIMP)
berth_sources(assimp.c conversion.c converted.c formats.c)

berth_find(assimp)
set(os ${PROJECT_SOURCE_DIR}/src/os/$<IF:$<BOOL:${WIN32}>,windows,posix>)
add_executable(berth_assimp
  program/clips.c program/extras.c program/link.c program/main.c program/materials.c
  program/meshes.c program/morphs.c program/optics.c program/rig.c program/scene.c
  ../number.c ../polygons.c ../triangulate.c
  ../../base/alloc.c ../../base/array.c ../../base/error.c ../../base/map.c ../../base/space.c
  ../../os/host.c ${os}/channel.c ${os}/confinement.c ${os}/pages.c)
add_executable(berth::assimp ALIAS berth_assimp)
set_target_properties(berth_assimp PROPERTIES OUTPUT_NAME berth-assimp EXPORT_NAME assimp
                                              RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(berth_assimp PRIVATE ${PROJECT_SOURCE_DIR}/include
                                                ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(berth_assimp PRIVATE PkgConfig::assimp $<$<BOOL:${UNIX}>:m>)
add_dependencies(berth_objects berth_assimp)
if(BERTH_SANITIZE)
  # The other sanitizers map more than the program allows itself.
  set(sanitizers -fno-sanitize=all -fsanitize=undefined -fno-sanitize-recover=all)
  target_compile_options(berth_assimp PRIVATE ${sanitizers})
  target_link_options(berth_assimp PRIVATE ${sanitizers})
endif()

if(BERTH_INSTALL AND NOT BERTH_TESTS)
  include(GNUInstallDirs)
  set(folder ${CMAKE_INSTALL_FULL_BINDIR})
else()
  set(folder ${PROJECT_BINARY_DIR})
endif()
set_source_files_properties(conversion.c TARGET_DIRECTORY berth_objects PROPERTIES
                            COMPILE_DEFINITIONS ASSIMP_PROGRAM_FOLDER="${folder}")
