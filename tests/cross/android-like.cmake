# The sources and branches that an Android build takes, but on musl: neither Debian nor conda-forge
# has Android's own C library.
set(CMAKE_SYSTEM_NAME Android)
set(CMAKE_SYSTEM_VERSION 1) # so that CMake looks for no NDK
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_FLAGS_INIT -D__ANDROID__)
set(CMAKE_LINKER aarch64-linux-gnu-ld CACHE FILEPATH "")
set(CMAKE_OBJCOPY aarch64-linux-gnu-objcopy CACHE FILEPATH "")
set(zig_target aarch64-linux-musl)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/toolchains/zig.cmake)
