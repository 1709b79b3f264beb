# What the commands that use a GPU, and the viewer, share.

add_library(berth_cli_gpu STATIC backend.c fit.c scenes.c shared_library.c view_options.c)
target_link_libraries(berth_cli_gpu PUBLIC berth_cli_core ${CMAKE_DL_LIBS} m)
if(BERTH_VULKAN)
  target_sources(berth_cli_gpu PRIVATE vulkan_device.c)
  target_compile_definitions(berth_cli_gpu PRIVATE BERTH_HAS_VULKAN)
  target_include_directories(berth_cli_gpu SYSTEM PRIVATE ${BERTH_VULKAN_HEADERS})
endif()
if(BERTH_GL)
  target_sources(berth_cli_gpu PRIVATE egl_context.c)
  target_compile_definitions(berth_cli_gpu PRIVATE BERTH_HAS_GL)
  target_include_directories(berth_cli_gpu SYSTEM PRIVATE ${BERTH_GL_HEADERS})
endif()
