berth_sources(picture.c plan.c window.c)
