berth_sources(alloc.c array.c error.c handles.c map.c space.c)
