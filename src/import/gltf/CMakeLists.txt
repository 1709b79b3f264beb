berth_feature(GLTF yajl)
berth_sources(accessors.c buffers.c clips.c content.c draco.c excerpt.c gloss.c gltf.c json.c json_census.c
              json_walk.c materials.c meshes.c meshopt.c nodes.c restart.c arrays.c
              schema/content.c schema/data.c schema/fields.c schema/materials.c schema/meshes.c
              schema/nodes.c schema/root.c)

if(BERTH_DRACO)
  berth_feature(DRACO draco)
  berth_sources(draco_shim.cc)
endif()
