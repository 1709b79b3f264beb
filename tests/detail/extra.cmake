add_library(detail_starve STATIC detail/starve.cc)
target_link_libraries(detail_starve PRIVATE berth_objects)
list(APPEND area_links detail_starve)
