# Only Assimp's headers are needed here: the library is loaded when a file first calls for it.
berth_find(assimp)
berth_feature(ASSIMP)
berth_sources(assimp.c formats.c materials.c meshes.c parse.c ply.c)

string(REGEX MATCH "^([0-9]+)\\.([0-9]+)" version ${assimp_VERSION})
if(WIN32)
  set(file libassimp-${CMAKE_MATCH_1}.dll)
elseif(APPLE)
  set(file libassimp.${CMAKE_MATCH_1}.dylib)
else()
  set(file libassimp.so.${CMAKE_MATCH_1})
endif()
set(BERTH_ASSIMP_LIBRARY ${file} CACHE STRING "The name or path by which Assimp is loaded")
target_include_directories(berth_objects SYSTEM PRIVATE ${assimp_INCLUDE_DIRS})
target_compile_definitions(berth_objects PRIVATE ASSIMP_LIBRARY="${BERTH_ASSIMP_LIBRARY}"
                           ASSIMP_MAJOR=${CMAKE_MATCH_1} ASSIMP_MINOR=${CMAKE_MATCH_2})
