berth_sources(band.c cost.c)
