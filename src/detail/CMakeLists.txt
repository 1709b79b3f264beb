berth_sources(build.c cell.c cluster.c collapse.c cut.c detail.c distance.c draft.c intake.c
              levels.c patch.c producer.c reduce.c sorter.c spill.c stand_in.c table.c vertex.c
              walls.c workbench.c)

if(BERTH_MESHOPT)
  # meshoptimizer ships no pkg-config file.
  find_path(BERTH_MESHOPT_HEADERS meshoptimizer.h REQUIRED)
  find_library(BERTH_MESHOPT_LIBRARY meshoptimizer REQUIRED)
  target_include_directories(berth_objects SYSTEM PUBLIC ${BERTH_MESHOPT_HEADERS})
  berth_feature(MESHOPT)
  berth_sources(simplify_shim.cc)
  target_link_libraries(berth_objects PUBLIC ${BERTH_MESHOPT_LIBRARY})
endif()
