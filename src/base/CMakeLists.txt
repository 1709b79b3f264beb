berth_sources(alloc.c array.c error.c map.c space.c)
