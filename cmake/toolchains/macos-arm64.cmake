# arm64 macOS, from the zig on the PATH, which brings the system's headers. BERTH_SYSROOT may name a
# folder of libraries.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_INSTALL_NAME_TOOL true) # wanted, but used only to install
set(zig_target aarch64-macos)
include(${CMAKE_CURRENT_LIST_DIR}/zig.cmake)
