berth_find(zlib)
list(APPEND area_links PkgConfig::zlib)
