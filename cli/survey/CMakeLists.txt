target_sources(berth_tool PRIVATE parallel.c survey.c walk.c)
