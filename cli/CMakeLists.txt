# core/ is what any command, and the viewer, may use, and system/ is all that knows the OS. Each other
# file is a command or part of one.

berth_find(yajl)
add_library(berth_cli_core STATIC
  core/arguments.c core/asset_options.c core/devices.c core/file_kind.c core/help.c core/inputs.c
  core/json.c core/json_file.c core/output_file.c core/overwrite.c
  core/pictures.c core/process.c core/suggest.c core/terminal.c core/text.c
  system/exchange.c system/shared_library.c system/$<IF:$<BOOL:${WIN32}>,windows,posix>.c)
target_include_directories(berth_cli_core PUBLIC .)
target_compile_definitions(berth_cli_core PUBLIC _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_link_libraries(berth_cli_core PUBLIC berth::berth PkgConfig::yajl Threads::Threads ${CMAKE_DL_LIBS})

add_subdirectory(gpu)

add_executable(berth_tool
  check.c
  commands.c
  completion.c
  cook.c
  devices.c
  gpu/recording.c
  load.c load/run.c load/tour.c
  machine.c
  main.c
  manual.c
  memory.c
  prewarm.c
  nodes.c profile.c
  view.c
)
set_target_properties(berth_tool PROPERTIES OUTPUT_NAME berth
                                            RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(berth_tool PRIVATE berth_cli_gpu)
# Binding Draco's shared library is a quarter of the time that the tool takes for a small file.
option(BERTH_STATIC_DRACO "On Linux, link the tool to Draco's archive where there is one" ON)
string(REGEX REPLACE "\\.so$" ".a" draco_archive "${BERTH_draco_LIBRARY}")
if(BERTH_STATIC_DRACO AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND EXISTS "${draco_archive}")
  target_link_libraries(berth_tool PRIVATE berth ${draco_archive})
  target_link_options(berth_tool PRIVATE LINKER:--as-needed)
endif()
if(WIN32)
  enable_language(RC)
  target_sources(berth_tool PRIVATE system/windows.rc)
  target_sources(berth_cli_core PRIVATE system/console.c)
  target_link_libraries(berth_cli_core PUBLIC pthread)
endif()
if(BERTH_GLTF AND BERTH_JPEG)
  target_sources(berth_tool PRIVATE demo.c demo/architecture.c demo/folder.c demo/generate.c
                                    demo/paint.c demo/shapes.c)
  target_compile_definitions(berth_tool PRIVATE BERTH_HAS_DEMO)
  target_link_libraries(berth_tool PRIVATE PkgConfig::libjpeg)
endif()
add_subdirectory(cook)
add_subdirectory(report)
add_subdirectory(survey)
