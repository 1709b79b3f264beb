target_sources(berth_tool PRIVATE parallel.c patterns.c survey.c walk.c)
