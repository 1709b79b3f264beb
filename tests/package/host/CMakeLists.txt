# A project of someone else's, which takes berth from an installed package or from a git URL.
cmake_minimum_required(VERSION 3.21)
project(host C)

if(BERTH_URL)
  include(FetchContent)
  FetchContent_Declare(berth GIT_REPOSITORY ${BERTH_URL} GIT_TAG ${BERTH_COMMIT})
  FetchContent_MakeAvailable(berth)
else()
  find_package(berth 0.1 REQUIRED)
endif()

install(PROGRAMS $<TARGET_FILE:berth::assimp> TYPE BIN)

add_executable(host host.c)
target_link_libraries(host PRIVATE berth::berth m)
add_executable(host_static host.c)
target_link_libraries(host_static PRIVATE berth::static m)
