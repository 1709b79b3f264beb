# The library that hosts link.

add_library(berth STATIC)
add_library(berth::berth ALIAS berth)
target_include_directories(berth PUBLIC include)
target_link_libraries(berth PRIVATE berth_objects)
