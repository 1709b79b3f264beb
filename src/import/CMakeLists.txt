berth_sources(affine.c content_file.c import.c number.c scanner.c words.c)
# What the importers of polygon formats share.
berth_sources(batches.c draft.c file_name.c polygons.c spooled.c triangulate.c)
add_subdirectory(cooked)

foreach(format gltf usd obj ply stl 3mf assimp)
  string(TOUPPER BERTH_${format} option)
  if(${option})
    add_subdirectory(${format})
  endif()
endforeach()
