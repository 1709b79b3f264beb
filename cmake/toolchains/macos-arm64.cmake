# arm64 macOS, from the zig on the PATH, which brings the system's headers but no other library.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER zig cc -target aarch64-macos)
set(CMAKE_INSTALL_NAME_TOOL true) # wanted, but used only to install
set(CMAKE_DISABLE_FIND_PACKAGE_PkgConfig ON)
