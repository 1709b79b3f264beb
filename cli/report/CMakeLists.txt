target_sources(berth_tool PRIVATE advice.c baseline.c changes.c comparisons.c describe.c
                                  fitting.c images.c inspect.c judge.c lines.c matching.c page.c
                                  timeline.c)

# The files of page/ become arrays in a header, such as page_css.
file(GLOB parts CONFIGURE_DEPENDS page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
set(arrays "")
foreach(part ${parts})
  cmake_path(GET part FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} name)
  file(READ ${part} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  string(APPEND arrays "static const unsigned char ${name}[] = {${bytes}0};\n")
endforeach()
file(CONFIGURE OUTPUT page_parts.h CONTENT "${arrays}")
target_include_directories(berth_tool PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
