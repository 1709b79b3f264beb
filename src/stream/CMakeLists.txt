berth_sources(draws.c planner.c scene.c survey.c textures.c tree.c views.c)
