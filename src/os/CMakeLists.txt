berth_sources(host.c posix/file.c posix/pages.c posix/thread.c)
