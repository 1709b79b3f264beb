list(APPEND area_links berth_cli_core)
