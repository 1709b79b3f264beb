berth_sources(devices.c log.c policy.c profile.c record.c summary.c)
