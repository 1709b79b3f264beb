berth_sources(affine.c asset.c buffer.c importer.c importers.c layout.c number.c runs.c
              shared.c)
# What the importers of polygon formats share.
berth_sources(draft.c file_name.c polygons.c triangulate.c window.c)
# At -O2 GCC leaves loops of unknown length scalar.
set_source_files_properties(runs.c TARGET_DIRECTORY berth_objects PROPERTIES
                            COMPILE_OPTIONS "$<$<C_COMPILER_ID:GNU>:-ftree-vectorize;-funroll-loops>")

foreach(format gltf usd obj assimp)
  string(TOUPPER BERTH_${format} option)
  if(${option})
    add_subdirectory(${format})
  endif()
endforeach()
