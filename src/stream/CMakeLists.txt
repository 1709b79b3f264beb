berth_sources(builds.c bundle.c catalog.c draws.c edits.c gpu_asset.c gpu_buffer.c instance.c
              interest.c lens.c mesh_ladder.c model.c opening.c outfit.c own_draws.c page_draws.c
              paging.c planner.c reload.c sighting.c spec.c status.c survey.c tally.c textures.c
              tree.c twins.c views.c wardrobe.c world.c)
