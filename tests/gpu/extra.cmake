# The tool's way to a device, and a seat between the adapters and the engine: see script.h.
add_library(gpu_devices STATIC ${PROJECT_SOURCE_DIR}/cli/system/egl_context.c
            ${PROJECT_SOURCE_DIR}/cli/system/shared_library.c ${PROJECT_SOURCE_DIR}/cli/gpu/vulkan_device.c)
if(BERTH_SDL AND BERTH_SDL_HEADERS)
  target_sources(gpu_devices PRIVATE ${PROJECT_SOURCE_DIR}/cli/gpu/sdl_device.c)
endif()
target_include_directories(gpu_devices PUBLIC ${PROJECT_SOURCE_DIR}/cli)
target_link_libraries(gpu_devices PUBLIC test_support ${CMAKE_DL_LIBS})
foreach(call next_command acknowledge set_slack spare_bytes get_stats)
  target_link_options(gpu_devices INTERFACE LINKER:--wrap=berth_${call})
endforeach()
set(area_links gpu_devices)
