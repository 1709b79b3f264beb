berth_sources(choice.c cooked.c image_source.c)
