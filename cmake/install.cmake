# Installation, the files by which other builds find berth, and the Debian package. Every path in
# them is relative, so an installed tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS ${berth_libraries} EXPORT berth INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/berth TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs/ TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/berth)
install(EXPORT berth NAMESPACE berth:: FILE berth-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(berth-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/berth-config.cmake ${PROJECT_BINARY_DIR}/berth-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig ${prefix_from_pkgconfig})
file(RELATIVE_PATH libdir_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH includedir_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(BERTH_SHARED)
  list(JOIN berth_link_flags " " private_flags)
else()
  list(JOIN berth_link_flags " " public_flags)
endif()
configure_file(cmake/berth.pc.in berth.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/berth.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Installs what the tool prints when it is run with the remaining arguments.
function(install_tool_output destination)
  set(file ${PROJECT_BINARY_DIR}/printed/${destination})
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${file} COMMAND berth_tool ${ARGN} > ${file} DEPENDS berth_tool)
  string(JOIN _ name berth ${ARGN})
  add_custom_target(${name} ALL DEPENDS ${file})
  cmake_path(GET destination PARENT_PATH folder)
  install(FILES ${file} DESTINATION ${folder})
endfunction()

if(BERTH_TOOLS)
  install(TARGETS berth_tool)
  if(TARGET berth_view)
    install(TARGETS berth_view)
  endif()
  if(NOT CMAKE_CROSSCOMPILING)
    install_tool_output(${CMAKE_INSTALL_MANDIR}/man1/berth.1 man)
    install_tool_output(${CMAKE_INSTALL_DATADIR}/bash-completion/completions/berth completion bash)
    install_tool_output(${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions/_berth completion zsh)
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The berth project")
  set(CPACK_PACKAGE_DESCRIPTION "The berth library, its headers and its command-line tool.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  # These are loaded on first use, so no binary names them.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libassimp5, libvulkan1, libegl1")
  include(CPack)
endif()
