# Writes berth_revision.h, with a hash of all that decides what the library derives from a file.
# Include it once the library has its options. The build then runs it as a script.

if(CMAKE_SCRIPT_MODE_FILE)
  file(STRINGS ${LIST} lines ENCODING UTF-8)
  list(POP_FRONT lines hashes)
  foreach(file ${lines})
    file(SHA1 ${file} hash)
    string(APPEND hashes ${hash})
  endforeach()
  string(SHA1 hash "${hashes}")
  file(WRITE ${HEADER} "#define BERTH_REVISION \"${hash}\"\n")
  return()
endif()

set(deriving "")
foreach(part base source cost image asset derived import detail cook cache)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS src/${part}/*.[ch] src/${part}/*.inc src/${part}/*.cc)
  list(APPEND deriving ${files})
endforeach()
get_target_property(settings berth_objects INTERFACE_COMPILE_DEFINITIONS)
foreach(module libjpeg libwebp libavif libheif lcms2 draco assimp)
  list(APPEND settings ${${module}_VERSION})
endforeach()
if(BERTH_MESHOPT)
  list(APPEND deriving ${BERTH_MESHOPT_HEADERS}/meshoptimizer.h)
endif()
string(SHA1 settings "${settings}")

set(folder ${PROJECT_BINARY_DIR}/revision)
list(JOIN deriving "\n" lines)
file(CONFIGURE OUTPUT ${folder}/list CONTENT "@settings@\n@lines@\n" @ONLY)
add_custom_command(OUTPUT ${folder}/berth_revision.h DEPENDS ${folder}/list ${deriving}
                   COMMAND ${CMAKE_COMMAND} -DLIST=${folder}/list
                           -DHEADER=${folder}/berth_revision.h -P ${CMAKE_CURRENT_LIST_FILE}
                   VERBATIM)
add_custom_target(berth_revision DEPENDS ${folder}/berth_revision.h)
add_dependencies(berth_objects berth_revision)
add_dependencies(berth_generated berth_revision)
set_source_files_properties(src/derived/revision.c PROPERTIES INCLUDE_DIRECTORIES ${folder})
