berth_sources(allowances.c finding.c groups.c picture.c planner.c table.c window.c)
