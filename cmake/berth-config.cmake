# berth::berth is the shared library where there is one, and otherwise berth::static.

include(${CMAKE_CURRENT_LIST_DIR}/berth-targets.cmake)
if(NOT TARGET berth::berth)
  add_library(berth::berth INTERFACE IMPORTED)
  target_link_libraries(berth::berth INTERFACE
                        $<IF:$<TARGET_EXISTS:berth::shared>,berth::shared,berth::static>)
endif()
