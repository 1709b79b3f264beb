# Compiler settings and helpers for every folder.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
  endif()
endif()

if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers
                      $<$<BOOL:${BERTH_WERROR}>:-Werror>)
endif()
if(CMAKE_C_COMPILER_ID MATCHES "Clang")
  # In C an enumerator is an int, and here it is how a constant is named.
  add_compile_options(-Wno-enum-float-conversion)
endif()
if(BERTH_SANITIZE)
  add_compile_options(-fsanitize=${BERTH_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${BERTH_SANITIZE})
  # Such a build is only for tests.
  set(BERTH_SHARED OFF)
  set(BERTH_INSTALL OFF)
endif()

find_package(Threads REQUIRED)

# Depends on each target that writes a source or header, for `make lint`, which builds no other.
add_custom_target(berth_generated)

# Adds files of the current folder to the library.
function(berth_sources)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  target_sources(berth_objects PRIVATE ${ARGN})
endfunction()

# Modules whose pkg-config files mislead, each with a header as berth includes it. Draco's paths may
# be relative, and yajl's name the folder of its headers in place of the one above.
set(berth_header_of_draco draco/compression/decode.h)
set(berth_header_of_yajl yajl/yajl_parse.h)

# Points PkgConfig::<module> at the header and the library, taking its paths only as hints.
function(berth_locate module header)
  pkg_get_variable(pc_folder ${module} pcfiledir)
  list(TRANSFORM ${module}_INCLUDE_DIRS APPEND /.. OUTPUT_VARIABLE parents)
  find_path(BERTH_${module}_HEADERS ${header} REQUIRED
            HINTS ${${module}_INCLUDE_DIRS} ${parents} ${pc_folder}/../../include)
  find_library(BERTH_${module}_LIBRARY ${module} REQUIRED
               HINTS ${${module}_LIBRARY_DIRS} ${pc_folder}/..)
  set_target_properties(PkgConfig::${module} PROPERTIES
                        INTERFACE_INCLUDE_DIRECTORIES ${BERTH_${module}_HEADERS}
                        INTERFACE_LINK_LIBRARIES ${BERTH_${module}_LIBRARY})
endfunction()

# Finds a pkg-config module as the target PkgConfig::<module>.
macro(berth_find module)
  if(NOT TARGET PkgConfig::${module})
    find_package(PkgConfig REQUIRED QUIET)
    pkg_check_modules(${module} QUIET IMPORTED_TARGET GLOBAL ${module})
    if(NOT ${module}_FOUND)
      message(FATAL_ERROR "pkg-config cannot find ${module}. Install its development files, or turn "
                          "off the option that needs it: docs/install.md lists them.")
    endif()
    if(berth_header_of_${module})
      berth_locate(${module} ${berth_header_of_${module}})
    endif()
  endif()
endmacro()

# Turns on an optional part of the library: defines BERTH_HAS_<name> and links the given modules.
function(berth_feature name)
  target_compile_definitions(berth_objects PUBLIC BERTH_HAS_${name})
  foreach(module ${ARGN})
    berth_find(${module})
    target_link_libraries(berth_objects PUBLIC PkgConfig::${module})
  endforeach()
endfunction()

# Likewise for a module that is loaded on first use, and not linked. BERTH_<name>_LIBRARY is the
# file of the major version that berth was built against; outside the system's folders, its path.
function(berth_late_feature name module)
  berth_find(${module})
  list(GET ${module}_LINK_LIBRARIES 0 linked)
  file(REAL_PATH ${linked} file)
  string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" file ${file})
  string(REGEX REPLACE "(\\.[0-9]+)[.0-9]*\\.dylib$" "\\1.dylib" file ${file})
  if(WIN32)
    set(file ${module}.dll)
  elseif(file MATCHES "^(/usr)?/lib")
    cmake_path(GET file FILENAME file)
  endif()
  set(BERTH_${name}_LIBRARY ${file} CACHE STRING "The shared library to load for ${name}")
  berth_feature(${name})
  target_compile_definitions(berth_objects PRIVATE BERTH_${name}_LIBRARY="${BERTH_${name}_LIBRARY}")
  target_include_directories(berth_objects SYSTEM PRIVATE ${${module}_INCLUDE_DIRS})
  target_link_libraries(berth_objects PUBLIC ${CMAKE_DL_LIBS})
endfunction()
