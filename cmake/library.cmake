# The libraries that hosts link, made from berth_objects. Both export berth_ names only.

get_target_property(berth_dependencies berth_objects LINK_LIBRARIES)
list(FILTER berth_dependencies EXCLUDE REGEX "^::@") # CMake's notes of which folder linked what
get_target_property(berth_files berth_objects SOURCES)
if(berth_files MATCHES "\\.cc(;|$)")
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER cxx_runtime INCLUDE REGEX "c\\+\\+")
  list(APPEND berth_dependencies ${cxx_runtime})
endif()

# The same as linker flags, for hosts of the installed static library.
set(berth_link_flags ${CMAKE_THREAD_LIBS_INIT})
foreach(dependency ${berth_dependencies})
  set(libraries ${dependency})
  if(dependency STREQUAL "Threads::Threads")
    continue()
  elseif(TARGET ${dependency})
    get_target_property(libraries ${dependency} INTERFACE_LINK_LIBRARIES)
  endif()
  foreach(library ${libraries})
    cmake_path(GET library PARENT_PATH folder)
    if(folder AND NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
      list(APPEND berth_link_flags -L${folder})
    endif()
    string(REGEX REPLACE "^.*/lib([^/.]*)\\.[^/]*$" "\\1" name ${library})
    list(APPEND berth_link_flags -l${name})
  endforeach()
endforeach()
list(REMOVE_DUPLICATES berth_link_flags)

# Hidden visibility means nothing in an archive. So the objects are first linked into one, whose
# other symbols are then made local. A section for each function lets a host still drop the unused.
target_compile_options(berth_objects PRIVATE -fno-lto
                       $<$<NOT:$<BOOL:${WIN32}>>:-ffunction-sections -fdata-sections>)
set_target_properties(berth_objects PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
set(prelinked ${PROJECT_BINARY_DIR}/berth${CMAKE_C_OUTPUT_EXTENSION})
set(prelink ${CMAKE_LINKER} -r -o ${prelinked} $<TARGET_OBJECTS:berth_objects>)
if(NOT APPLE) # whose linker does so by itself
  # With section groups, the host's copy of a C++ inline function would displace our local one.
  # Windows's have no section to remove. There they stay global, and merge as they were meant to.
  set(kept berth_*)
  if(WIN32)
    list(APPEND kept _Z* .refptr._Z*)
  endif()
  list(TRANSFORM kept PREPEND --keep-global-symbol=)
  list(APPEND prelink COMMAND ${CMAKE_OBJCOPY} --remove-section=.group --wildcard ${kept} ${prelinked})
endif()
add_custom_command(OUTPUT ${prelinked} COMMAND ${prelink}
                   DEPENDS berth_objects $<TARGET_OBJECTS:berth_objects>
                   COMMAND_EXPAND_LISTS VERBATIM COMMENT "Prelinking berth")

add_library(berth STATIC ${prelinked})
set_target_properties(berth PROPERTIES LINKER_LANGUAGE C EXPORT_NAME static)
list(TRANSFORM berth_dependencies REPLACE "(.+)" "$<BUILD_INTERFACE:\\1>" OUTPUT_VARIABLE in_build)
list(TRANSFORM berth_link_flags REPLACE "(.+)" "$<INSTALL_INTERFACE:\\1>" OUTPUT_VARIABLE installed)
target_link_libraries(berth PRIVATE ${in_build} ${installed})
add_library(berth::static ALIAS berth)
set(berth_libraries berth)

if(BERTH_SHARED)
  target_compile_definitions(berth_objects PRIVATE BERTH_BUILDING_DLL)
  add_library(berth_shared SHARED $<TARGET_OBJECTS:berth_objects>)
  target_link_libraries(berth_shared PRIVATE ${berth_dependencies})
  # Until 1.0, each minor version may change the ABI.
  set_target_properties(berth_shared PROPERTIES
    LINKER_LANGUAGE C OUTPUT_NAME berth EXPORT_NAME shared VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  if(NOT APPLE AND NOT WIN32)
    target_link_options(berth_shared PRIVATE
                        LINKER:-z,defs,--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
  endif()
  if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    target_link_options(berth_shared PRIVATE -static-libgcc) # or hosts would have to ship its DLL
  endif()
  add_library(berth::shared ALIAS berth_shared)
  list(APPEND berth_libraries berth_shared)
endif()

foreach(library ${berth_libraries})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()
if(BERTH_SHARED AND BUILD_SHARED_LIBS)
  add_library(berth::berth ALIAS berth_shared)
else()
  add_library(berth::berth ALIAS berth)
endif()
