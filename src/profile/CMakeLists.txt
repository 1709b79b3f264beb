berth_sources(devices.c file.c log.c policy.c profile.c record.c summary.c)
