berth_sources(cache.c details.c entry.c inputs.c models.c pictures.c trimming.c)
