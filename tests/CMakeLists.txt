# Every tests/<area>/test_<name>.c is a cmocka program, run as <area>.<name>, and every
# test_<name>.py a unittest script. Other C files in an area are shared by its programs, and those
# in support/ by all. Tests named *_threaded also run under ThreadSanitizer. An area that needs more
# says so in its own extra.cmake, through `area_links`.

set(test_modules cmocka libpng libjpeg libwebp libzstd zlib)
foreach(module ${test_modules})
  berth_find(${module})
endforeach()
list(TRANSFORM test_modules PREPEND PkgConfig::)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_compile_definitions(_GNU_SOURCE)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC berth_objects ${test_modules})
add_custom_target(threaded_tests)
add_custom_target(sweep_tests)

# Versions of Mesa map one index of shaders at different sizes. The system's X server would cut it
# short under a test that runs on conda-forge's.
set(test_environment
    MESA_SHADER_CACHE_DISABLE=true
    BERTH_SOURCE_DIR=${PROJECT_SOURCE_DIR}
    BERTH_TOOL=${PROJECT_BINARY_DIR}/berth
    BERTH_RELEASE_TOOL=${BERTH_RELEASE_FOLDER}/berth
    BERTH_CORPUS=${PROJECT_SOURCE_DIR}/../shared/corpus
    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support
    PYTHONDONTWRITEBYTECODE=1)

function(add_area area)
  set(area_links test_support)
  include(${area}/extra.cmake OPTIONAL)
  file(GLOB tests CONFIGURE_DEPENDS ${area}/test_*.c ${area}/test_*.py)
  file(GLOB shared CONFIGURE_DEPENDS ${area}/*.c)
  list(FILTER shared EXCLUDE REGEX "/test_[^/]*$")
  if(shared)
    add_library(${area}_support STATIC ${shared})
    target_link_libraries(${area}_support PUBLIC ${area_links})
    set(area_links ${area}_support)
  endif()

  foreach(file ${tests})
    string(REGEX REPLACE ".*/test_(.*)\\.[a-z]+$" "${area}.\\1" name ${file})
    if(file MATCHES "\\.py$")
      add_test(NAME ${name} COMMAND Python3::Interpreter ${file})
      set_tests_properties(${name} PROPERTIES LABELS script)
    else()
      add_executable(${name} ${file})
      target_link_libraries(${name} PRIVATE ${area_links})
      add_test(NAME ${name} COMMAND ${name})
    endif()
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" SKIP_RETURN_CODE 77
                                            TIMEOUT 300)
    if(name MATCHES "_threaded$")
      set_tests_properties(${name} PROPERTIES LABELS threaded)
      add_dependencies(threaded_tests ${name})
    elseif(name MATCHES "sweeps$")
      add_dependencies(sweep_tests ${name})
    endif()
  endforeach()
endfunction()

file(GLOB areas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*)
list(TRANSFORM areas REPLACE "/.*" "")
list(REMOVE_DUPLICATES areas)
if(BERTH_TEST_AREAS)
  set(areas ${BERTH_TEST_AREAS})
endif()
foreach(area ${areas})
  add_area(${area})
endforeach()
