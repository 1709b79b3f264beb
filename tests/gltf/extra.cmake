# Draco's encoder makes the fixtures for its decoder.
add_library(draco_fixture STATIC gltf/draco_fixture.cc)
target_link_libraries(draco_fixture PUBLIC PkgConfig::draco)
list(APPEND area_links draco_fixture)
