berth_sources(cooking.c edition.c layout.c part.c variants.c writing.c)
